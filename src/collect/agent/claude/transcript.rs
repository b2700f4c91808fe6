//! Finds a Claude session's transcripts, and reads its details from their tails.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, PoisonError};

use jiff::Timestamp;
use memchr::memmem;

use crate::base::text;
use crate::collect::agent::transcript::{Transcript, stop_if, texts, with_row};
use crate::input::json::Object;
use crate::input::{Fault, file, lines};
use crate::session::{Details, Needs, Session};

/// How many subagents are read, the most recently active first. Together they get one tail's worth.
const MAX_SUBAGENTS: usize = 16;

/// Claude logs these as the user's messages, though nobody typed them.
const NOT_TYPED: &[&str] = &[
    "<command-",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<system-reminder",
    "<ide_",
    "[Request interrupted",
];

/// Finds `<profile>/projects/<slug of the cwd>/<id>.jsonl`, wherever it has moved.
#[derive(Default)]
pub struct Finder {
    /// For each `projects` directory that had to be searched, its transcripts by file name.
    indexes: Mutex<HashMap<PathBuf, HashMap<String, PathBuf>>>,
}

impl Finder {
    /// The session's own transcript, then its subagents'.
    pub fn find(&self, session: &Session) -> Option<Vec<Transcript>> {
        let id = session.id.as_deref().filter(|id| file::is_file_name(id))?;
        let projects = session.record.as_ref()?.parent()?.with_file_name("projects");
        let name = format!("{id}.jsonl");
        let expected =
            session.cwd.as_ref().and_then(|cwd| Transcript::at(projects.join(slug(cwd)).join(&name)));
        let own = expected.or_else(|| Transcript::at(self.search(projects, &name)?))?;

        let is_subagent = |name: &str| name.starts_with("agent-") && name.ends_with(".jsonl");
        let subagents = file::children(&own.path.with_file_name(id).join("subagents"), is_subagent);
        let mut transcripts: Vec<_> = subagents.into_iter().filter_map(Transcript::at).collect();
        transcripts.sort_by(|a, b| (b.modified, &b.path).cmp(&(a.modified, &a.path)));
        transcripts.truncate(MAX_SUBAGENTS);
        transcripts.insert(0, own);
        Some(transcripts)
    }

    fn search(&self, projects: PathBuf, name: &str) -> Option<PathBuf> {
        let mut indexes = self.indexes.lock().unwrap_or_else(PoisonError::into_inner);
        let index = indexes.entry(projects).or_insert_with_key(|projects| {
            let projects = file::children(projects, |_| true);
            let transcripts =
                projects.iter().flat_map(|project| file::children(project, |name| name.ends_with(".jsonl")));
            transcripts.filter_map(|path| Some((path.file_name()?.to_str()?.to_owned(), path))).collect()
        });
        index.get(name).cloned()
    }
}

/// Each UTF-16 unit that is no ASCII letter or digit becomes a dash. Claude ends a slug of over 200
/// characters with a hash, so those are found by the search.
fn slug(cwd: &Path) -> String {
    let to_char =
        |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    cwd.to_string_lossy().encode_utf16().map(to_char).collect()
}

pub fn details(transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
    let [own, subagents @ ..] = transcripts else { return Err(Fault::Absent) };
    let mut tail = Tail::new(needs);
    lines::backwards(&own.path, lines::TAIL, |line| stop_if(tail.take(line)))?;
    if tail.wants_writes {
        tail.wants_summary = false;
        for subagent in subagents {
            let share = lines::TAIL / subagents.len() as u64;
            tail.spellings.clear();
            // One that can't be read costs only its own writes.
            let _ = lines::backwards(&subagent.path, share, |line| stop_if(tail.take(line)));
        }
    }
    Ok(tail.finish())
}

/// Gathers details from lines that come newest first.
pub struct Tail {
    wants_summary: bool,
    wants_writes: bool,
    details: Details,
    /// Claude repeats the prompt now and then, which helps when the message itself is out of reach.
    repeated_prompt: Option<String>,
    writes: Vec<(Option<Timestamp>, PathBuf)>,
    /// The paths of those in this transcript, as its lines spell them.
    spellings: HashSet<Vec<u8>>,
}

/// Most lines are of no interest and many are huge, so a line is parsed only if it has a telling word.
struct Words {
    user: memmem::Finder<'static>,
    assistant: memmem::Finder<'static>,
    tool_result: memmem::Finder<'static>,
    last_prompt: memmem::Finder<'static>,
    tool_use_result: memmem::Finder<'static>,
    file_path: memmem::Finder<'static>,
    notebook_path: memmem::Finder<'static>,
}

static WORDS: LazyLock<Words> = LazyLock::new(|| Words {
    user: memmem::Finder::new(r#""user""#),
    assistant: memmem::Finder::new(r#""assistant""#),
    tool_result: memmem::Finder::new(r#""tool_result""#),
    last_prompt: memmem::Finder::new(r#""lastPrompt""#),
    tool_use_result: memmem::Finder::new(r#""toolUseResult""#),
    file_path: memmem::Finder::new(r#""filePath""#),
    notebook_path: memmem::Finder::new(r#""notebook_path""#),
});

impl Tail {
    pub fn new(needs: Needs) -> Self {
        Self {
            wants_summary: needs.contains(Needs::SUMMARY),
            wants_writes: needs.contains(Needs::WRITES),
            details: Details::default(),
            repeated_prompt: None,
            writes: Vec::new(),
            spellings: HashSet::new(),
        }
    }

    /// Says whether all that is wanted has been found.
    pub fn take(&mut self, line: &[u8]) -> bool {
        if self.wants_writes {
            self.take_write(line);
        }
        if self.wants_summary {
            let has = |word: &memmem::Finder| word.find(line).is_some();
            let may_be_reply = self.details.model.is_none() && has(&WORDS.assistant);
            let may_be_prompt = self.details.instruction.is_none()
                && (has(&WORDS.user) && !has(&WORDS.tool_result) || has(&WORDS.last_prompt));
            if may_be_reply || may_be_prompt {
                with_row(line, |row| self.summarise(row));
            }
            self.wants_summary = self.details.model.is_none() || self.details.instruction.is_none();
        }
        !self.wants_summary && !self.wants_writes
    }

    /// Most writes go to a file that a later one went to, and those need no parsing.
    fn take_write(&mut self, line: &[u8]) {
        let Some(spelling) = named_file(line).filter(|spelling| !self.spellings.contains(*spelling)) else {
            return;
        };
        if let Some(write) = with_row(line, write).flatten() {
            self.writes.push(write);
            self.spellings.insert(spelling.to_owned());
        }
    }

    fn summarise(&mut self, row: &Object<'_>) {
        let (details, message) = (&mut self.details, row.get("message").object());
        match row.get("type").exact().as_deref() {
            _ if row.get("isSidechain").is_true() => {}
            // Claude's own error messages come from the model "<synthetic>".
            Some("assistant") if details.model.is_none() && !message.get("model").is("<synthetic>") => {
                let usage = message.get("usage").object();
                let inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
                details.model = message.get("model").text();
                details.context_tokens =
                    inputs.iter().filter_map(|input| usage.get(input).count()).reduce(i64::saturating_add);
            }
            Some("user") if details.instruction.is_none() => {
                details.instruction = typed_prompt(row, &message)
            }
            Some("last-prompt") if self.repeated_prompt.is_none() => {
                self.repeated_prompt = row.get("lastPrompt").text()
            }
            _ => {}
        }
    }

    pub fn finish(mut self) -> Details {
        self.writes.sort_by_key(|(time, _)| Reverse(*time));
        Details {
            instruction: self.details.instruction.or(self.repeated_prompt),
            paths_written: self.wants_writes.then(|| self.writes.into_iter().map(|(_, path)| path).collect()),
            ..self.details
        }
    }
}

fn typed_prompt(row: &Object<'_>, message: &Object<'_>) -> Option<String> {
    let origin = row.get("origin").object().get("kind");
    if row.get("isMeta").is_true()
        || row.get("isCompactSummary").is_true()
        || !(origin.is_null() || origin.is("human"))
    {
        return None;
    }
    let mut parts = texts(message.get("content"));
    parts.retain(|part| !NOT_TYPED.iter().any(|opening| part.trim_start().starts_with(opening)));
    text::clean(&parts.join(" "))
}

/// The field in which a tool's result names a file, unless the tool only read it.
fn named_file(line: &[u8]) -> Option<&[u8]> {
    let result = &line[WORDS.tool_use_result.find(line)?..];
    if result.starts_with(br#""toolUseResult":{"type":"text","file":"#) {
        return None;
    }
    let field = &result[WORDS.file_path.find(result).or_else(|| WORDS.notebook_path.find(result))?..];
    // Two quotes are the key's, and two the path's.
    let mut quotes = memchr::memchr_iter(b'"', field).filter(|at| *at == 0 || field[at - 1] != b'\\');
    Some(&field[..quotes.nth(3)?])
}

/// The time and file of a write that succeeded. The tool call itself may have been denied.
fn write(row: &Object<'_>) -> Option<(Option<Timestamp>, PathBuf)> {
    let result = row.get("toolUseResult").object();
    let path = result.get("filePath").path().or_else(|| result.get("notebook_path").path())?;
    // Code lookups and plans name a file too.
    (result.get("operation").is_null() && result.get("plan").is_null())
        .then(|| (row.get("timestamp").time(), path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_counts_utf16_units() {
        assert_eq!(slug(Path::new("/a/é_🚀.b")), "-a------b");
    }
}
