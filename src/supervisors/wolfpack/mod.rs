//! Wolfpack, which runs agents in terminals of its own.
//!
//! Wolfpack's identity file names the terminals, but keeps some that have ended. Only its broker
//! knows which ones run.

mod broker;
mod entry;
mod identity_file;
mod spec;
mod status;

pub use spec::{NON_AGENT_KINDS, STATUSES, VARIABLES};

use std::collections::{HashMap, HashSet};
use std::path::Path;

use self::broker::Answer;
use self::spec::NAME;
use crate::discover::{Evidence, Findings, Scan, SessionReport};
use crate::input::Fault;
use crate::os::System;
use crate::session::Source;
use crate::session::SourceState;

#[cfg(fuzzing)]
pub use broker::read_reply;

/// The reader of Wolfpack's terminals, which is kept from one listing to the next.
#[derive(Default)]
pub struct Wolfpack {
    /// The terminals of the last listing, which are repeated while the broker fails to answer.
    last_terminals: Option<Vec<SessionReport>>,
}

impl Wolfpack {
    /// A session for each terminal, whether or not an agent runs in it.
    pub fn read(&mut self, scan: &Scan) -> Findings {
        let mut findings = Findings::default();
        if System::CURRENT == System::Windows {
            findings.sources.push(Source {
                state: SourceState::Unsupported,
                note: Some("Wolfpack is not read on Windows".to_owned()),
                ..Source::new(NAME, None, STATUSES)
            });
            return findings;
        }
        let path = identity_file::locate(scan.context, &mut findings);
        let recorded = read_recorded(path.as_deref(), &mut findings);
        let answer = broker::ask(scan.context, &mut findings);

        findings.reports = match (answer, &self.last_terminals) {
            // The file alone says neither which terminals run nor which agents are in them.
            (Answer::Failed, Some(last_terminals)) => last_terminals.clone(),
            (answer, _) => join(recorded, answer),
        };
        self.last_terminals = Some(findings.reports.clone());

        status::add_reported_statuses(scan, &mut findings);
        if !findings.reports.is_empty()
            && let Some(directory) = path.as_deref().and_then(Path::parent)
        {
            findings.watched_directories.push(directory.to_owned());
        }
        findings
    }
}

/// Reads the terminals in the identity file, and lists that as a source.
fn read_recorded(path: Option<&Path>, findings: &mut Findings) -> Vec<SessionReport> {
    let recorded = match path {
        Some(path) => identity_file::read(path, &mut findings.warnings),
        None => Err(Fault::Absent),
    };
    let source = Source {
        note: Some("identity file".to_owned()),
        ..Source::new(NAME, path, STATUSES)
    };
    findings.add_source_with_reports(source, recorded);
    std::mem::take(&mut findings.reports)
}

/// Joins the file's terminals with the broker's. In Wolfpack's memory mode only the broker has any.
fn join(mut recorded: Vec<SessionReport>, answer: Answer) -> Vec<SessionReport> {
    for terminal in &mut recorded {
        terminal.evidence = evidence_if_unlisted(&answer);
    }
    let Answer::Listed(mut listed) = answer else {
        return recorded;
    };

    let listed_by_key: HashMap<_, _> = listed.iter().map(|live| (live.key, live)).collect();
    for terminal in &mut recorded {
        if let Some(live) = listed_by_key.get(&terminal.key) {
            entry::merge_from_broker(terminal, live);
        }
    }

    let recorded_keys: HashSet<_> = recorded.iter().map(|terminal| terminal.key).collect();
    listed.retain(|live| !recorded_keys.contains(&live.key));
    recorded.append(&mut listed);
    recorded
}

/// What the broker's answer says about a terminal that is not in it.
fn evidence_if_unlisted(answer: &Answer) -> Evidence {
    match answer {
        Answer::Listed(_) => Evidence::Ended("Wolfpack's broker no longer lists it"),
        Answer::Refused => Evidence::Ended("Wolfpack's broker is not running"),
        Answer::Failed => Evidence::Unverifiable("Wolfpack's broker gave no usable answer"),
        Answer::Absent => Evidence::Unverifiable("there is no Wolfpack broker to ask"),
    }
}
