//! A Codex thread's rollout: its first line says what the thread is, and its tail where it stands.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use memchr::memmem;

use crate::base::time;
use crate::collect::agent::Transcript;
use crate::collect::agent::scanned::Turn;
use crate::collect::agent::transcript::{first_row, gather, keep_first, prompt, stop_if, with_row};
use crate::collect::health::START_TOLERANCE;
use crate::input::json::Object;
use crate::input::{Fault, file, lines};
use crate::session::{Details, Evidence, Needs, Session, Status};

/// A thread's id is a UUIDv7, which starts with its time in milliseconds.
pub fn created(id: &str) -> Option<Timestamp> {
    let digits: String = id.chars().filter(|c| *c != '-').take(13).collect();
    time::from_millis(
        i64::from_str_radix(digits.strip_suffix('7').filter(|time| time.len() == 12)?, 16).ok()?,
    )
}

pub fn is_named_for(path: &Path, id: &str) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".jsonl"));
    name.is_some_and(|name| name.starts_with("rollout-") && name.ends_with(id))
}

/// Rollouts are filed by the local date of their creation, which is within a day of the one in UTC.
pub fn find(home: &Path, id: &str) -> Option<PathBuf> {
    let created = created(id)?;
    let days = [0, -24, 24]
        .into_iter()
        .filter_map(|hours| created.checked_add(SignedDuration::from_hours(hours)).ok());
    let mut directories = days.map(|day| home.join(day.strftime("sessions/%Y/%m/%d").to_string()));
    directories
        .find_map(|directory| file::children(&directory, |name| is_named_for(Path::new(name), id)).pop())
}

pub fn fill(path: &Path, session: &mut Session) -> Result<(), Fault> {
    first_row(path, |row| {
        let meta = row.get("type").is("session_meta").then(|| row.get("payload").object())?;
        session.cwd = meta.get("cwd").path().or(session.cwd.take());
        session.own_name = meta.get("agent_nickname").text();
        session.parent = meta.get("parent_thread_id").text();
        session.kind = meta.get("thread_source").text();
        session.entrypoint = meta.get("originator").text();
        session.version = meta.get("cli_version").text();
        session.started_at = session.started_at.or(meta.get("timestamp").time());
        Some(())
    })?;
    let mut tail = Tail::default();
    let is_whole = lines::backwards(path, lines::TAIL, |line| tail.take(line))?;
    session.cwd = tail.cwd.take().or(session.cwd.take());
    let mut turn = tail.finish(is_whole);
    let predates_host = |time: Option<Timestamp>| match (session.evidence, time) {
        (Evidence::Seen(host), Some(time)) => host.started.duration_since(time) > START_TOLERANCE,
        _ => false,
    };
    // Resuming a thread that was killed in mid-turn writes no end to that turn.
    if turn.status == Status::Busy
        && predates_host(turn.last_active)
        && Transcript::at(path.to_owned()).is_some_and(|file| predates_host(file.modified))
    {
        turn = Turn { status: Status::Unknown, may_be_waiting: false, ..turn };
        session.add_note("its last turn was cut off before this process started");
    }
    turn.apply(session);
    Ok(())
}

/// Finds the state of the last turn in lines that come newest first.
#[derive(Default)]
pub struct Tail {
    turn: Turn,
    /// Whether the newest step of the turn is a tool call, once a step has been seen.
    ends_in_call: Option<bool>,
    /// A resumed thread can run in another directory than it began in.
    cwd: Option<PathBuf>,
}

impl Tail {
    pub fn take(&mut self, line: &[u8]) -> ControlFlow<()> {
        let has = |word: &str| memmem::find(line, word.as_bytes()).is_some();
        let is_open = self.turn.word.is_none();
        if is_open && (self.ends_in_call.is_none() || has("\"event_msg\"")) || has("\"turn_context\"") {
            with_row(line, |row| self.take_row(row));
        }
        stop_if(self.turn.word.is_some() && self.cwd.is_some())
    }

    fn take_row(&mut self, row: &Object<'_>) {
        let payload = row.get("payload").object();
        let (event, time) = (payload.get("type").text().unwrap_or_default(), row.get("timestamp").time());
        keep_first(&mut self.turn.last_active, || time);
        match row.get("type").exact().as_deref() {
            Some("turn_context") => keep_first(&mut self.cwd, || payload.get("cwd").path()),
            Some("response_item") => keep_first(&mut self.ends_in_call, || Some(event.ends_with("_call"))),
            Some("event_msg")
                if self.turn.word.is_none()
                    && (event.starts_with("task_") || event.starts_with("turn_"))
                    && event != "turn_diff" =>
            {
                self.turn.status = match event.as_str() {
                    "task_started" => Status::Busy,
                    "task_complete" | "turn_aborted" => Status::Idle,
                    _ => Status::Unknown,
                };
                (self.turn.word, self.turn.since) = (Some(event), time);
            }
            _ => {}
        }
    }

    fn finish(mut self, is_whole: bool) -> Turn {
        // A long turn pushes its own start out of the tail.
        if self.turn.word.is_none() && !is_whole && self.ends_in_call.is_some() {
            self.turn.status = Status::Busy;
        }
        Turn {
            may_be_waiting: self.turn.status == Status::Busy && self.ends_in_call == Some(true),
            ..self.turn
        }
    }
}

pub fn details(transcripts: &[Transcript], needs: Needs) -> Result<Details, Fault> {
    gather(transcripts, needs, |row, details| {
        if row.get("type").is("response_item") {
            return;
        }
        let payload = row.get("payload").object();
        let item = payload.get("item").object();
        let tokens =
            |usage: &str| payload.get("info").object().get(usage).object().get("total_tokens").count();
        match (payload.get("type").exact().as_deref(), item.get("type").exact().as_deref()) {
            _ if row.get("type").is("turn_context") => {
                keep_first(&mut details.model, || payload.get("model").text())
            }
            (Some("token_count"), _) => {
                keep_first(&mut details.total_tokens, || tokens("total_token_usage"));
                keep_first(&mut details.context_tokens, || tokens("last_token_usage"));
            }
            (Some("item_completed"), Some("UserMessage")) => {
                keep_first(&mut details.instruction, || prompt(item.get("content")))
            }
            (Some("item_completed"), Some("FileChange")) if item.get("status").is("completed") => {
                details.add_writes(item.get("changes").object().fields().flat_map(|(path, change)| {
                    change.object().get("move_path").path().into_iter().chain([path.into()])
                }));
            }
            _ => {}
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_version_7_id_has_a_time() {
        assert_eq!(
            created("018f0000-0001-7000-8000-000000000000").unwrap().as_millisecond(),
            0x018f_0000_0001
        );
        assert_eq!(created("018f0000-0001-4000-8000-000000000000"), None);
        assert_eq!(created("é7"), None);
    }
}
