//! What the start of a pi session says about the process that opened it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use crate::discover::pairing::{LogCandidate, Opening, ProcessFacts, SessionFacts};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::session::Fields;

/// Nobody types a prompt in this time, so it was on the command line.
const TYPING: SignedDuration = SignedDuration::from_millis(600);
/// A terminal takes longer than this to set up.
const SCREEN: SignedDuration = SignedDuration::from_millis(100);
const FIRST_ROWS: usize = 8;

pub fn session_facts(logs: &[LogCandidate], processes: &[ProcessFacts]) -> Vec<SessionFacts> {
    let has_terminal = processes.iter().any(|process| process.drawn.is_some());
    let facts = |log: &LogCandidate| {
        let mut facts = SessionFacts {
            maker: maker(&log.id),
            ..log.facts()
        };
        let is_sibling =
            |other: &LogCandidate| facts.maker.is_some() && maker(&other.id) == facts.maker;
        if logs
            .iter()
            .any(|other| other.began < log.began && is_sibling(other))
        {
            facts.opening = Opening::Later;
        } else if has_terminal && let Some((ready, prompted)) = first_times(log.transcript.path()) {
            // How long it took to load is a gauge of how slow the machine was.
            let loading = ready.duration_since(log.began);
            let pause = prompted.duration_since(ready);
            if pause < TYPING.max(loading) {
                facts.opening = Opening::First;
            }
            facts.is_abandoned = pause < SCREEN.max(loading / 2)
                && facts.rested.is_some()
                && !was_prompted_after(log, prompted);
        }
        facts
    };
    logs.iter().map(facts).collect()
}

/// An id is a UUIDv7 with a counter after its time. Each process starts that at random.
fn maker(id: &str) -> Option<String> {
    id.get(14..23)
        .filter(|counter| counter.starts_with('7'))
        .map(String::from)
}

/// When the model had been chosen, and when the first prompt came.
fn first_times(path: &Path) -> Option<(Timestamp, Timestamp)> {
    let mut ready = None;
    for line in BufReader::new(file::open(path).ok()?.0.take(MIB))
        .split(b'\n')
        .take(FIRST_ROWS)
        .skip(1)
    {
        let (is_message, time) = json::with_line(&line.ok()?, |row| {
            (row.get("type").is("message"), row.get("timestamp").time())
        })?;
        if is_message {
            return ready.zip(time);
        }
        ready = time;
    }
    None
}

fn was_prompted_after(log: &LogCandidate, first: Timestamp) -> bool {
    let summary = log.transcript.summary(Fields::PROMPT);
    summary
        .ok()
        .and_then(|summary| summary.prompted)
        .is_some_and(|last| last.duration_since(first) > TYPING)
}
