//! Settles what became of a request for approval. The log has the request, and only the database the answer.

use jiff::{SignedDuration, Timestamp};

use super::run::Run;
use super::spec::TOOLS;
use crate::discover::waiting::Screen;
use crate::session::Status;
use crate::transcript::{Call, Gate, LogSummary};

/// A call may be stored a moment after it has asked.
const STORING: SignedDuration = SignedDuration::from_millis(500);

/// The summary of a run's turn. `stored` is the database's, if that could be read.
pub fn settled(run: &Run, stored: Option<LogSummary>, now: Timestamp) -> LogSummary {
    let mut summary = run.summary();
    let refused = match run.asked.zip(stored) {
        Some((asked, stored)) if stored.status == Status::Busy => {
            summary.pending = stored
                .pending
                .into_iter()
                .map(|call| gated(call, asked, &summary))
                .collect();
            None
        }
        Some((asked, stored)) if stored.ended >= Some(asked) => stored.ended,
        _ => run.refused(now),
    };
    match refused {
        None => summary,
        ended => LogSummary {
            status: Status::Idle,
            word: None,
            since: ended,
            ended,
            pending: Vec::new(),
            ..summary
        },
    }
}

fn gated(mut call: Call, asked: Timestamp, logged: &LogSummary) -> Call {
    // An edit goes on until the language server has seen it.
    let mut writes = logged
        .writes
        .iter()
        .flatten()
        .take_while(|write| write.time >= Some(asked));
    call.is_approved |= writes.any(|write| {
        call.subject
            .as_ref()
            .is_some_and(|file| write.path.ends_with(file))
    });
    if call.gate == Gate::Open {
        let is_asked_about = call
            .time
            .is_some_and(|time| time.duration_since(asked) < STORING);
        call.gate = if is_asked_about && call.command.is_some() {
            Gate::Approval
        } else {
            Gate::Possible
        };
        call.time = call.time.max(Some(asked));
    }
    call
}

/// Only a call that can run for long without a process needs the terminal to tell.
pub fn screen(summary: &LogSummary) -> Screen {
    let mut calls = summary.pending.iter().filter(|call| call.may_be_held());
    if calls.all(|call| {
        call.command.is_some()
            || call
                .tool
                .as_deref()
                .is_some_and(|tool| TOOLS.is_brief(tool))
    }) {
        Screen::Unhelpful
    } else {
        Screen::Animated
    }
}
