//! The entry points of the fuzzers in `fuzz/`: one for each parser that is written here.

use std::io::Read;
use std::path::Path;

use jiff::Timestamp;
use serde::Deserialize;

use crate::agents::{self, OpencodeRuns};
use crate::base::path;
use crate::base::vocabulary::Vocabulary;
use crate::base::{secret, text};
use crate::collect::remote::reply;
use crate::copies::history::History;
use crate::copies::record::Record;
use crate::guard::hook::Hook;
use crate::input::edit::TextChange;
use crate::input::sqlite::wal;
use crate::input::{Fault, git_diff, git_patch, git_status, json, lines, ssh_config};
use crate::os::procfs::{self, StatUnits};
use crate::os::{Pid, darwin, darwin_socket, nt, nt_command_line, usage};
use crate::output::template::Template;
use crate::recover::{merge, replay, repository, vanished};
use crate::session::column::SESSION_COLUMNS;
use crate::session::condition::{Condition, ConditionContext};
use crate::session::{Fields, Session};
use crate::shell::machine::{Machine, Presence};
use crate::shell::program::Program;
use crate::shell::programs::find::{Find, Node};
use crate::shell::{evaluate, parse, patch};
use crate::supervisors::wolfpack::read_reply;
use crate::transcript::ledger::{Ledger, ParentTotals};
use crate::transcript::{Fold, question, typed};
use crate::usage::prices::PriceList;
use crate::usage::row as usage_row;
use crate::work::ownership::{self, Claim, Evidence, FileChange, Write, WriteKind};

/// Wolfpack's frames.
pub fn broker(bytes: &[u8]) {
    if let Ok(reply) = read_reply(bytes) {
        assert!(json::object(&reply).is_ok());
    }
}

/// A process's stat line.
pub fn stat(bytes: &[u8]) {
    procfs::parse_stat(
        bytes,
        StatUnits {
            booted: Timestamp::UNIX_EPOCH,
            ticks_per_second: 100,
            page_bytes: 4096,
        },
    );
    crate::os::container::parse_mounts(&String::from_utf8_lossy(bytes));
    usage::procfs::parse_listener(&String::from_utf8_lossy(bytes));
}

/// What macOS says of a process and of a socket.
pub fn darwin(bytes: &[u8]) {
    darwin::parse_process(&padded(bytes));
    darwin::was_locked(u32::from_ne_bytes(padded(bytes)));
    assert!(darwin::arguments(bytes).len() + darwin::environment(bytes).count() <= bytes.len());
    assert!(bytes.starts_with(darwin::c_text(bytes.iter().copied()).as_encoded_bytes()));
    darwin_socket::parse(&padded(bytes));
}

/// What Windows says of its processes, handles and sockets; a command line; and a path.
pub fn windows(bytes: &[u8]) {
    nt::parse_processes(bytes, 0);
    nt::parse_process_handles(bytes);
    nt::parse_system_handles(bytes, Pid::INIT);
    nt::parse_tcp_table(bytes, &nt::IPV4_ROW);
    nt::parse_tcp_table(bytes, &nt::IPV6_ROW);
    nt::timestamp(u64::from_ne_bytes(padded(bytes)));

    let text = String::from_utf8_lossy(bytes);
    assert!(nt_command_line::split(&text).concat().len() <= text.len());
    let (directory, path) = text.split_once('\n').unwrap_or((&text, ""));
    let spelled = path::respell(path::join(Path::new(directory), Path::new(path)));
    assert_eq!(
        path::respell(spelled.clone()).as_os_str(),
        spelled.as_os_str()
    );
    crate::os::drives::find_drive(&text, 'C');
}

fn padded<const SIZE: usize>(bytes: &[u8]) -> [u8; SIZE] {
    std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0))
}

/// A log's requests, of which no count may be negative; a price file; and another host's part.
pub fn usage(bytes: &[u8]) {
    for agent in agents::all() {
        let mut ledger = Ledger::default();
        for format in agent.formats() {
            for line in bytes.split(|byte| *byte == b'\n') {
                ledger.take((format.parse)(line, Fields::ACCOUNT));
            }
        }
        for line in agent.parse_requests(bytes) {
            ledger.take(line);
        }
        for request in ledger.settle(&mut ParentTotals::default()) {
            let tokens = request.tokens;
            let counts = [
                tokens.input,
                tokens.cache_write,
                tokens.cache_read,
                tokens.output,
            ];
            assert!(counts.iter().all(|count| *count >= 0));
        }
    }
    let text = String::from_utf8_lossy(bytes);
    let mut parts = vec![usage_row::parse_part(&json::object(&text).unwrap_or_default()); 2];
    if let Ok(prices) = PriceList::parse(&text) {
        prices.prompt_limits();
        prices.fill_in(&mut parts);
    }
    for row in usage_row::merge(parts, &[]) {
        assert!(row.cost.is_none_or(f64::is_finite));
    }
}

/// The tail of a transcript, which must come apart into exactly its lines.
pub fn transcript(bytes: &[u8]) {
    let mut expected = bytes
        .rsplit(|byte| *byte == b'\n')
        .filter(|line| !line.is_empty());
    let read_at = |buffer: &mut [u8], offset: u64| (&bytes[offset as usize..]).read_exact(buffer);
    let scanned = lines::scan(0..bytes.len() as u64, u64::MAX, 7, read_at, |line, _| {
        assert_eq!(Some(line), expected.next());
        std::ops::ControlFlow::Continue(())
    });
    assert!(scanned.is_ok() && expected.next().is_none());
    let mut forwards = Vec::new();
    let split = lines::split(bytes.take(bytes.len() as u64), 7, |line| {
        forwards.extend([line, b"\n"].concat());
        std::ops::ControlFlow::Continue(())
    });
    assert!(split.is_ok() && forwards.starts_with(bytes) && forwards.len() <= bytes.len() + 1);
    for format in agents::all().iter().flat_map(|agent| agent.formats()) {
        (format.parse)(bytes, Fields::all());
        // With the commits, an output is searched for those, and is no longer kept as an error.
        (format.parse)(bytes, Fields::all() - Fields::COMMITS);
        let mut fold = Fold::new(format.gives);
        for line in bytes.rsplit(|byte| *byte == b'\n') {
            if fold.take(&(format.parse)(line, fold.wanted())).is_break() {
                break;
            }
        }
    }
}

/// opencode's log.
pub fn log(bytes: &[u8]) {
    let mut runs = OpencodeRuns::default();
    for line in bytes.split(|byte| *byte == b'\n') {
        runs.take_line(line);
    }
}

/// SQLite's write-ahead log. No page may be placed beyond what has been committed.
pub fn wal(bytes: &[u8]) {
    let Some((header, frames)) = bytes.split_first_chunk() else {
        return;
    };
    let Some(mut index) = wal::WalIndex::new(*header) else {
        return;
    };
    let frame_size = index.frame_size();
    let mut indexer = index.indexer();
    for frame in frames.chunks(frame_size) {
        if !indexer.add_frame(frame) {
            break;
        }
    }
    assert!(index.end() <= bytes.len() as u64);
    assert!(index.locate(0).is_none_or(|offset| offset < index.end()));
}

/// A machine that has an answer to every question, so that no branch is left out.
struct OneFile;

impl Machine for OneFile {
    fn matches(&mut self, _: &Path, _: &str) -> Vec<String> {
        vec!["a".to_owned()]
    }

    fn output(&mut self, _: &Program<'_>) -> Option<String> {
        Some("a\n".to_owned())
    }

    fn variable(&self, _: &str) -> Option<String> {
        Some("a b".to_owned())
    }

    fn presence(&self, path: &Path) -> Presence {
        if path.ends_with("a") {
            Presence::File
        } else {
            Presence::Directory
        }
    }
}

/// A shell command, alone and inside a hook's input.
pub fn shell(bytes: &[u8]) {
    let script = String::from_utf8_lossy(bytes);
    assert!(!parse::unfinished(&script).0.is_empty());
    evaluate::logged(&script, "/nowhere".as_ref());
    evaluate::planned(&script, "/nowhere".as_ref(), &mut OneFile);
    patch::edits(&script);
    let words: Vec<_> = script.split(' ').collect();
    let metadata = std::fs::metadata("/").unwrap();
    Find::parse(&words).visit(&Node {
        path: "./a",
        depth: 1,
        metadata: &metadata,
    });
    for hook in Hook::all() {
        let _ = hook.parse_call(&script);
    }
}

/// A host's reply, whose rows can be nobody's but that host's, and an ssh config.
pub fn host(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    for session in reply::parse_sessions(&text, "box", true)
        .unwrap_or_default()
        .sessions
    {
        assert!(session.other_host() == Some("box") && !session.is_self);
    }
    ssh_config::parse(&text);
}

/// A message's tags and closing question, and the arguments in a model's script.
pub fn words(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert!(text.contains(typed::after_injected(&text)));
    assert!(question::closing_question(&text).is_none_or(|question| !question.contains('\n')));
    agents::script_literal_to_json(&text);
}

/// The text cleaner, whose result must be safe and short.
pub fn text(bytes: &[u8]) {
    let raw = String::from_utf8_lossy(bytes);
    assert!(!text::escape(&raw).contains(text::is_unsafe));
    if let Some(cleaned) = text::clean(&raw) {
        assert!(!cleaned.contains(text::is_unsafe) && cleaned.chars().count() <= 200);
        // A clamp or a mask changes what follows a name, so a second cleaning may mask more.
        assert!(
            text::clean(&cleaned).is_some_and(|again| again == cleaned || again.contains("***"))
        );
    }
}

/// What a terminal's control program answers, and the kernel's table of sockets.
pub fn terminal(bytes: &[u8]) {
    crate::terminal::fuzz(&String::from_utf8_lossy(bytes));
    crate::os::sockets::parse_socket(bytes);
    let _ = crate::os::connections::unix_diag::parse(bytes, &mut std::collections::HashMap::new());
}

/// The JSON scanner, which must agree with serde_json on what is valid, and on each value.
pub fn json(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let scanned = json::object(&text);
    let whole = serde::de::IgnoredAny::deserialize(&mut serde_json::Deserializer::from_str(&text));
    if !matches!(
        scanned,
        Err(Fault::Shape(_) | Fault::TooDeep | Fault::TooManyMembers)
    ) {
        assert_eq!(scanned.is_ok(), whole.is_ok());
    }
    let count = json::with_line(bytes, |row| row.fields().count());
    let Ok(scanned) = scanned else { return };
    assert_eq!(count, Some(scanned.fields().count()));
    for (key, value) in serde_json::from_str::<serde_json::Map<_, _>>(&text).unwrap_or_default() {
        assert_eq!(scanned.get(&key).exact().as_deref(), value.as_str());
        assert_eq!(
            scanned.get(&key).items().map(|items| items.len()),
            value.as_array().map(Vec::len)
        );
    }
}

/// A template.
pub fn template(bytes: &[u8]) {
    let _ = Template::parse(&String::from_utf8_lossy(bytes));
}

/// A test of `--where`.
pub fn condition(bytes: &[u8]) {
    let setting = ConditionContext {
        now: Timestamp::UNIX_EPOCH,
        zone: jiff::tz::TimeZone::UTC,
        home: Some("/h".into()),
        cwd: Some("/h".into()),
        tree: Some("/h".into()),
        usual_values: |_| vec!["usual"],
    };
    let parsed = Condition::parse(&String::from_utf8_lossy(bytes), SESSION_COLUMNS, &setting);
    if let Ok(condition) = parsed {
        condition.holds(&Session::default());
    }
}

/// The masker, which may only replace parts of a text, and must find a key wherever one is added.
pub fn secret(bytes: &[u8]) {
    let raw = String::from_utf8_lossy(bytes);
    let masked = secret::mask(&raw);
    let mut original = raw.chars();
    assert!(
        masked
            .chars()
            .filter(|c| *c != '*')
            .all(|kept| original.any(|c| c == kept))
    );
    const BODY: &str = "MADEUP0123456789abcdefMADEUP";
    assert!(raw.contains(BODY) || !secret::mask(&format!("{raw} ghp_{BODY}")).contains(BODY));
}

/// The search's prefilter, which reads any bytes as lines of JSON.
pub fn prefilter(bytes: &[u8]) {
    let passes = crate::transcript::prefilter::lets_through(bytes, "ab");
    assert!(passes || memchr::memmem::find(bytes, b"ab").is_none());
}

/// The ownership of lines, on a file's old and new text and some edits, which zero bytes part.
pub fn owners(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let texts: Vec<_> = text.split('\0').collect();
    let [old, new, edits @ ..] = &texts[..] else {
        return;
    };
    let kind = |texts: &[&str]| match *texts {
        [old, new] => TextChange::Replace {
            old: old.into(),
            new: new.into(),
        },
        _ => TextChange::Overwrite(texts.concat()),
    };
    let kinds: Vec<_> = edits
        .chunks(2)
        .map(|texts| WriteKind::Edit(kind(texts)))
        .collect();
    let write = |(index, kind)| Write {
        claim: Claim {
            session: index % 3,
            written_at: Timestamp::UNIX_EPOCH,
            is_inferred: false,
        },
        kind,
        is_exact: true,
        is_last_change: false,
        has_created_file: false,
        is_after_base: index % 2 == 0,
    };
    let evidence = Evidence {
        writes: kinds.iter().enumerate().map(write).collect(),
        ..Evidence::default()
    };
    let change = FileChange {
        texts: Some((old.as_bytes(), new.as_bytes())),
        ..FileChange::default()
    };
    ownership::of(&change, &evidence).owners();
}

/// A journal of the copies, and the merge of three texts that zero bytes part.
pub fn copies(bytes: &[u8]) {
    let mut history = History::default();
    for record in Record::parse_all(bytes) {
        for version in history.take(record) {
            version.file.path.to_path();
        }
    }
    if let [base, lost, present] = Vec::from_iter(bytes.split(|byte| *byte == 0))[..] {
        let merge =
            |base, lost, present| merge::merge(base, lost, present, merge::OnConflict::Mark);
        merge(base, lost, present);
        assert_eq!(merge(base, lost, base).text, lost);
        assert_eq!(merge(base, base, present).text, present);
        vanished::between(Some(base), Some(lost), Some(present));
        assert!(
            vanished::between(Some(base), Some(lost), Some(lost))
                .fates
                .is_empty()
        );
        replay::replace(base, &text::lossy(lost), &text::lossy(present));
    }
}

/// What git prints.
pub fn git(bytes: &[u8]) {
    git_status::parse_status(bytes);
    git_diff::parse_changes(bytes);
    git_diff::parse_versions(bytes);
    git_diff::hunks(bytes);
    repository::fuzz(bytes);
    git_diff::parse_index_entries(bytes);
    crate::work::worktrees::parse_list(bytes);
    let mut reader = git_patch::PatchReader::default();
    for line in bytes.split_inclusive(|byte| *byte == b'\n') {
        reader.take_line(line);
    }
    reader.finish();
}
