//! Wolfpack, which runs agents in terminals of its own.
//!
//! Its identity file names the terminals but is pruned lazily. Only its broker knows which ones run.

mod broker;
mod entry;
mod spec;
mod status;

pub use spec::{OTHER_KINDS, STATUSES, VARIABLES};

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use broker::Answer;

use self::entry::{parse_entries, versioned};
use self::spec::{LIMIT, NAME};
use crate::base::error::Warning;
use crate::discover::{Evidence, Findings, Scan, SessionReport};
use crate::input::{Fault, file, json};
use crate::os::context::Context;
use crate::session::Source;

#[cfg(fuzzing)]
pub use broker::read_reply;

#[derive(Default)]
pub struct Wolfpack {
    /// The terminals of the last listing, which stand while the broker is silent.
    last: Option<Vec<SessionReport>>,
}

impl Wolfpack {
    /// A session for each terminal, whether or not an agent runs in it.
    pub fn read(&mut self, scan: &Scan) -> Findings {
        let mut findings = Findings::default();
        let path = identity_file(scan.context, &mut findings);
        let recorded = path
            .as_deref()
            .ok_or(Fault::Absent)
            .and_then(|path| read_identities(path, &mut findings.warnings));
        findings.add(
            Source {
                note: Some("identity file".to_owned()),
                ..Source::new(NAME, path.as_deref(), STATUSES)
            },
            recorded,
        );

        let answer = broker::ask(scan.context, &mut findings);
        let recorded = std::mem::take(&mut findings.reports);
        findings.reports = match (answer, &self.last) {
            // The file alone says neither which terminals run nor which agents are in them.
            (Answer::Failed, Some(last)) => last.clone(),
            (answer, _) => join(recorded, answer),
        };
        self.last = Some(findings.reports.clone());
        if findings
            .reports
            .iter()
            .any(|terminal| !matches!(terminal.evidence, Evidence::Ended(_)))
        {
            status::fill(scan, &mut findings);
        }
        if !findings.reports.is_empty() {
            findings
                .directories
                .extend(path.as_deref().and_then(Path::parent).map(PathBuf::from));
        }
        findings
    }
}

/// Sessions are not given `WOLFPACK_DEV_DIR`, so from inside one the config is what leads to the file.
fn identity_file(context: &Context, findings: &mut Findings) -> Option<PathBuf> {
    let mut configured = || {
        let path = context.in_home(".wolfpack/config.json")?;
        let dev_dir = file::read(&path, LIMIT).and_then(|contents| {
            let config = json::object(&contents.text)?;
            // Wolfpack ignores the whole config unless it has a port.
            let has_port = config
                .get("port")
                .count()
                .is_some_and(|port| (1..=65_535).contains(&port));
            let dev_dir = config
                .get("devDir")
                .exact()
                .and_then(|dir| context.configured_path(&dir))
                .filter(|_| has_port);
            dev_dir.ok_or(Fault::Shape(
                "it needs an absolute devDir and a port from 1 to 65535",
            ))
        });
        findings.or_warn(&path, dev_dir)
    };
    context
        .path_var("WOLFPACK_SESSION_IDENTITY_PATH")
        .or_else(|| {
            let dev_dir = context
                .path_var("WOLFPACK_DEV_DIR")
                .or_else(&mut configured)
                .or_else(|| context.in_home("Dev"))?;
            Some(dev_dir.join(".wolfpack/session-identities.json"))
        })
}

fn read_identities(path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<SessionReport>, Fault> {
    let contents = file::read(path, LIMIT)?;
    let entries = versioned(&contents.text)?
        .items()
        .ok_or(Fault::Shape("it has no list of sessions"))?;
    Ok(parse_entries(
        &entries,
        path,
        Some(contents.uid),
        warnings,
        entry::from_identity,
    ))
}

/// Joins the file's terminals with the broker's. In memory mode only the broker has them.
fn join(mut recorded: Vec<SessionReport>, answer: Answer) -> Vec<SessionReport> {
    let (listed, unlisted) = match answer {
        Answer::Listed(terminals) => (
            terminals,
            Evidence::Ended("Wolfpack's broker no longer lists it"),
        ),
        Answer::Failed => (
            Vec::new(),
            Evidence::Unverifiable("Wolfpack's broker gave no usable answer"),
        ),
        Answer::Refused => (
            Vec::new(),
            Evidence::Ended("Wolfpack's broker is not running"),
        ),
        Answer::Absent => (
            Vec::new(),
            Evidence::Unverifiable("there is no Wolfpack broker to ask"),
        ),
    };
    let running: HashMap<_, _> = listed
        .iter()
        .map(|terminal| (terminal.key, terminal))
        .collect();
    for terminal in &mut recorded {
        terminal.evidence = unlisted;
        if let Some(live) = running.get(&terminal.key) {
            entry::complete(terminal, live);
        }
    }
    let known: HashSet<_> = recorded.iter().map(|terminal| terminal.key).collect();
    recorded.extend(
        listed
            .into_iter()
            .filter(|terminal| !known.contains(&terminal.key)),
    );
    recorded
}
