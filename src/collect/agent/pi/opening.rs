//! What the start of a pi session says about the process that opened it.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use jiff::{SignedDuration, Timestamp};

use super::FORMAT;
use crate::collect::agent::inference::{Opening, Seat, Trace};
use crate::collect::agent::scanned::Log;
use crate::collect::log::Part;
use crate::collect::survey::Survey;
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::session::Needs;

/// Nobody types a prompt in this time, so it was on the command line.
const TYPING: SignedDuration = SignedDuration::from_millis(600);
/// A terminal takes longer than this to set up.
const SCREEN: SignedDuration = SignedDuration::from_millis(100);
const FIRST_ROWS: usize = 8;

pub fn traces(survey: &Survey, logs: &[Log], seats: &[Seat]) -> Vec<Trace> {
    let has_terminal = seats.iter().any(|seat| seat.drawn.is_some());
    let trace = |log: &Log| {
        let mut trace = Trace { maker: maker(&log.id), ..log.trace() };
        let is_sibling = |other: &Log| trace.maker.is_some() && maker(&other.id) == trace.maker;
        if logs.iter().any(|other| other.began < log.began && is_sibling(other)) {
            trace.opening = Opening::Later;
        } else if has_terminal && let Some((ready, prompted)) = first_times(&log.path) {
            // How long it took to load is a gauge of how slow the machine was.
            let loading = ready.duration_since(log.began);
            let pause = prompted.duration_since(ready);
            if pause < TYPING.max(loading) {
                trace.opening = Opening::First;
            }
            trace.is_abandoned = pause < SCREEN.max(loading / 2)
                && trace.rested.is_some()
                && !was_prompted_after(survey, log, prompted);
        }
        trace
    };
    logs.iter().map(trace).collect()
}

/// An id is a UUIDv7 with a counter after its time. Each process starts that at random.
fn maker(id: &str) -> Option<String> {
    id.get(14..23).filter(|counter| counter.starts_with('7')).map(String::from)
}

/// When the model had been chosen, and when the first prompt came.
fn first_times(path: &Path) -> Option<(Timestamp, Timestamp)> {
    let mut ready = None;
    for line in BufReader::new(file::open(path).ok()?.0.take(MIB)).split(b'\n').take(FIRST_ROWS).skip(1) {
        let (is_message, time) =
            json::with_line(&line.ok()?, |row| (row.get("type").is("message"), row.get("timestamp").time()))?;
        if is_message {
            return ready.zip(time);
        }
        ready = time;
    }
    None
}

fn was_prompted_after(survey: &Survey, log: &Log, first: Timestamp) -> bool {
    let story = survey.readers.logs.story(Part::whole(&log.path), &FORMAT, Needs::PROMPT);
    story.ok().and_then(|story| story.prompted).is_some_and(|last| last.duration_since(first) > TYPING)
}
