//! Asks the sessions' logs whose a draft's lines were, and who changed the file afterwards.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::draft::{self, Draft, Source, Timelines};
use super::rule::{Change, Means};
use super::vanished::Work;
use crate::copies::record::Intent;
use crate::input::edit::TextChange;
use crate::input::git_patch::is_text;
use crate::input::git_status::StatusEntry;
use crate::os::context::Context;
use crate::session::{Query, column};
use crate::shell::target::Action;
use crate::work::attribution::Attribution;
use crate::work::files::{ChangedFile, Comparison, FileTimes};
use crate::work::ownership::{self, Claim, FileChange, WriteKind};

/// A file that changes this soon after a call that names it has been changed by that call.
const NAMED_WITHIN: SignedDuration = SignedDuration::from_secs(5);
/// The same for a call that names nothing, and that no log has.
const UNNAMED_WITHIN: SignedDuration = SignedDuration::from_secs(1);

/// No log is read until one is needed, and the ended sessions' only after the running ones'.
pub struct Witness<'a> {
    context: &'a Context,
    since: Timestamp,
    /// The files and times about which the logs are read.
    probes: Vec<ChangedFile>,
    attribution: Option<Attribution<'a>>,
    has_ended_sessions: bool,
}

impl<'a> Witness<'a> {
    /// Will read the writes since a time to the files of `timelines`, and to all under `tops`.
    pub fn new(
        context: &'a Context,
        timelines: &Timelines,
        tops: &[PathBuf],
        since: Timestamp,
    ) -> Self {
        let mut probes = Vec::new();
        for top in tops {
            let mut probe = probe(top, None, since);
            probe.status.is_directory = true;
            probes.push(probe);
        }
        for (path, drafts) in timelines {
            let times = drafts
                .iter()
                .flat_map(|draft| [draft.written_at, draft.seen_at]);
            for time in times.chain(draft::write_time(path)) {
                probes.push(probe(path, Some(time), since));
            }
        }
        Self {
            context,
            since,
            probes,
            attribution: None,
            has_ended_sessions: false,
        }
    }

    fn running(&mut self) -> &mut Attribution<'a> {
        self.attribution.get_or_insert_with(|| {
            let query = Query {
                columns: vec![column::NAME, column::STATUS],
                ..Query::default()
            };
            let mut attribution = Attribution::of_running(self.context, query);
            attribution.read(&self.probes);
            attribution
        })
    }

    pub fn everyone(&mut self) -> &Attribution<'a> {
        self.running();
        if !self.has_ended_sessions
            && let Some(attribution) = &mut self.attribution
        {
            self.has_ended_sessions = true;
            attribution.add_ended(self.since);
            attribution.read(&self.probes);
        }
        self.running()
    }

    /// The sessions whose logs have been read, if any have.
    pub fn into_attribution(self) -> Option<Attribution<'a>> {
        self.attribution
    }

    /// The owner of each of these pieces of a draft's work. `texts` are the commit's and the draft's.
    pub fn owners(
        &mut self,
        path: &Path,
        draft: &Draft,
        texts: [Option<&[u8]>; 2],
        pieces: &[Work],
    ) -> BTreeMap<Work, Option<Claim>> {
        let mut file = probe(path, Some(draft.written_at), self.since);
        file.until = Some(draft.seen_at);
        if let Some(root) = &draft.site.root {
            file.tree = root.as_path().into();
        }
        let owners = find_owners(self.running(), &file, texts, pieces);
        if self.has_ended_sessions || owners.values().all(Option::is_some) {
            return owners;
        }
        find_owners(self.everyone(), &file, texts, pieces)
    }

    /// How the file came to lack a draft's contents. `time` is when it was next written, if known.
    pub fn change(&mut self, path: &Path, draft: &Draft, time: Option<Timestamp>) -> Change {
        let by_hand = Change {
            means: Means::Hand,
            session: None,
        };
        if draft.source == Source::Log {
            return by_hand;
        }
        let attribution = self.running();
        let id = draft.call.as_ref().and_then(|call| call.session.as_deref());
        let caller = id.and_then(|id| {
            attribution
                .sessions()
                .iter()
                .position(|session| session.has_id(id))
        });
        if id.is_some() && caller.is_none() && !self.has_ended_sessions {
            self.everyone();
            return self.change(path, draft, time);
        }
        let attribution = self.running();
        let by_caller = |means| Change {
            means,
            session: caller,
        };
        if let Some(means) = named_means(draft, time) {
            return by_caller(means);
        }
        let Some(time) = time else {
            return by_caller(Means::Program);
        };
        if let Some(change) = logged_change(attribution, path, time) {
            return change;
        }
        let mut programs = attribution.programs().iter();
        let is_call_logged =
            programs.any(|run| Some(run.session) == caller && run.period.covers(draft.seen_at));
        if !is_call_logged && time.duration_since(draft.seen_at) <= UNNAMED_WITHIN {
            return by_caller(Means::Program);
        }
        by_hand
    }
}

/// What the call after a copy did to the file, if that call named it and then changed it.
pub fn named_means(draft: &Draft, time: Option<Timestamp>) -> Option<Means> {
    let is_soon = time.is_some_and(|time| time.duration_since(draft.seen_at) <= NAMED_WITHIN);
    match draft.intent? {
        Intent::Remove if is_soon || time.is_none() => Some(Means::Discard),
        _ if !is_soon => None,
        Intent::Edit => Some(Means::EditTool),
        Intent::Rewrite => Some(Means::Rewrite),
        Intent::Overwrite | Intent::Remove => Some(Means::Overwrite),
    }
}

/// The logged call during which a file got this time.
fn logged_change(attribution: &Attribution<'_>, path: &Path, time: Timestamp) -> Option<Change> {
    let mut writes = attribution
        .writes_under(path)
        .flat_map(|(_, writes)| writes);
    if let Some(write) = writes.find(|write| write.period.covers(time)) {
        return Some(Change {
            means: means_of(&write.kind),
            session: Some(write.session),
        });
    }
    let run = attribution
        .programs()
        .iter()
        .find(|run| run.period.covers(time))?;
    Some(Change {
        means: Means::Program,
        session: Some(run.session),
    })
}

pub fn means_of(kind: &WriteKind) -> Means {
    match kind {
        _ if kind.removes() => Means::Discard,
        WriteKind::Edit(TextChange::Replace { .. }) | WriteKind::Chmod => Means::EditTool,
        WriteKind::Command(command) if command.action != Action::Replace => Means::Rewrite,
        WriteKind::Edit(_) | WriteKind::Tool | WriteKind::Command(_) => Means::Overwrite,
    }
}

fn find_owners(
    attribution: &Attribution<'_>,
    file: &ChangedFile,
    [base, draft]: [Option<&[u8]>; 2],
    pieces: &[Work],
) -> BTreeMap<Work, Option<Claim>> {
    let texts = (base.unwrap_or_default(), draft.unwrap_or_default());
    let change = FileChange {
        texts: (is_text(texts.0) && is_text(texts.1)).then_some(texts),
        has_new_contents: true,
        is_new: base.is_none(),
        is_deleted: draft.is_none(),
        ..FileChange::default()
    };
    let ownership = ownership::of(&change, &attribution.evidence(file));
    let any_owner = ownership.claims().next();
    let mut owners = BTreeMap::new();
    for piece in pieces {
        let (side, line) = match (piece, &ownership.lines) {
            (Work::Added(line), Some(lines)) => (&lines.new, *line),
            (Work::Removed(line), Some(lines)) => (&lines.old, *line),
            _ => {
                owners.insert(*piece, any_owner);
                continue;
            }
        };
        // Where equal lines repeat, the two comparisons may take different ones for changed.
        owners.insert(
            *piece,
            if side.is_changed(line) {
                side.claims[line]
            } else {
                any_owner
            },
        );
    }
    owners
}

/// Stands for a file as it was at a time, so that the logs are read for it.
fn probe(path: &Path, time: Option<Timestamp>, since: Timestamp) -> ChangedFile {
    ChangedFile {
        tree: Path::new("/").into(),
        path: path.to_owned(),
        status: StatusEntry::untracked(path.to_owned()),
        comparison: Arc::new(Comparison::Uncommitted(None)),
        times: time.map(|time| FileTimes {
            written: time,
            changed: time,
            born: None,
        }),
        since,
        until: None,
    }
}
