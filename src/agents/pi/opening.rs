//! Tells from the start of a pi session how its process came to open it.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::discover::pairing::{LogCandidate, OrderInProcess, ProcessFacts, SessionFacts};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::session::Fields;

/// Nobody types a prompt faster than this, so an earlier one was on the command line.
const MIN_TYPING_TIME: SignedDuration = SignedDuration::from_millis(600);
/// A terminal takes longer than this to set up, so an earlier prompt is that of a one-shot run.
const MIN_TERMINAL_SETUP_TIME: SignedDuration = SignedDuration::from_millis(100);
/// The first prompt is among this many rows.
const STARTUP_ROWS: usize = 8;
/// Where a UUID has its version, and the counter that follows that.
const VERSION_AND_COUNTER: Range<usize> = 14..23;

pub fn session_facts(logs: &[LogCandidate], processes: &[ProcessFacts]) -> Vec<SessionFacts> {
    let any_has_terminal = processes
        .iter()
        .any(|process| process.last_output.is_some());
    let mut sessions = Vec::new();
    for log in logs {
        let mut facts = log.facts();
        facts.creator_mark = process_mark(&log.id).map(String::from);
        if has_earlier_sibling(log, logs) {
            facts.order = OrderInProcess::Later;
        } else if any_has_terminal {
            judge_by_timing(log, &mut facts);
        }
        sessions.push(facts);
    }
    sessions
}

/// The part of an id that all sessions of one process share. An id is a UUIDv7 with a counter after
/// its time, and each process starts that counter at random.
fn process_mark(id: &str) -> Option<&str> {
    id.get(VERSION_AND_COUNTER)
        .filter(|mark| mark.starts_with('7'))
}

/// Whether the process that opened `log` had opened another of the `logs` before.
fn has_earlier_sibling(log: &LogCandidate, logs: &[LogCandidate]) -> bool {
    let Some(mark) = process_mark(&log.id) else {
        return false;
    };
    logs.iter()
        .any(|other| other.began < log.began && process_mark(&other.id) == Some(mark))
}

/// Tells from how soon the first prompt came whether the session began with its process, and
/// whether that was a one-shot run which is over.
fn judge_by_timing(log: &LogCandidate, facts: &mut SessionFacts) {
    let Some(times) = read_startup_times(log.transcript.path()) else {
        return;
    };
    // The time that pi took to load is a gauge of how slow the machine was.
    let loading = times.ready.duration_since(log.began);
    let pause = times.first_prompt.duration_since(times.ready);
    if pause < MIN_TYPING_TIME.max(loading) {
        facts.order = OrderInProcess::First;
    }
    let was_one_shot = pause < MIN_TERMINAL_SETUP_TIME.max(loading / 2);
    facts.has_process_exited =
        was_one_shot && facts.idle_since.is_some() && !has_later_prompt(log, times.first_prompt);
}

struct StartupTimes {
    /// When the model had been chosen, which is the last thing logged before the prompt.
    ready: Timestamp,
    first_prompt: Timestamp,
}

fn read_startup_times(path: &Path) -> Option<StartupTimes> {
    let (file, _metadata) = file::open(path).ok()?;
    let lines = BufReader::new(file.take(MIB)).split(b'\n');
    let mut previous_time = None;
    // The first row is the header.
    for line in lines.take(STARTUP_ROWS).skip(1) {
        let (is_message, time) = json::with_line(&line.ok()?, |row| {
            (row.get("type").is("message"), row.get("timestamp").time())
        })?;
        if is_message {
            return Some(StartupTimes {
                ready: previous_time?,
                first_prompt: time?,
            });
        }
        previous_time = time;
    }
    None
}

fn has_later_prompt(log: &LogCandidate, first_prompt: Timestamp) -> bool {
    let Ok(summary) = log.transcript.summary(Fields::PROMPT) else {
        return false;
    };
    summary
        .prompted
        .is_some_and(|last_prompt| last_prompt.duration_since(first_prompt) > MIN_TYPING_TIME)
}
