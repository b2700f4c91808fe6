//! Wolfpack, which runs agents in terminals of its own.
//!
//! Its identity file names the terminals but is pruned lazily. Only its broker knows which ones run.

mod broker;
mod entry;
mod status;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use broker::Answer;
#[cfg(fuzzing)]
pub use broker::read_reply;

use crate::base::error::Warning;
use crate::collect::claim::{Claim, Evidence};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::collect::whoami::{Family, Variable};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Json, Object};
use crate::os::context::Context;
use crate::session::{Source, Status, Supervision, Supervisor};

const NAME: &str = "wolfpack";
const LIMIT: u64 = 16 * MIB;

/// The kinds of session that are no agent.
pub const OTHER_KINDS: &[&str] = &["shell", "custom"];

pub const STATUSES: &[Status] = &[Status::Idle, Status::Busy, Status::Waiting];

pub const FAMILY: Family = Family {
    name: NAME,
    is_supervisor: true,
    variables: &[
        Variable {
            name: "WOLFPACK_SESSION_ID",
            names: |id, claim| terminal(claim).is_some_and(|terminal| terminal.id.as_deref() == Some(id)),
        },
        Variable {
            name: "WOLFPACK_SESSION_NAME",
            names: |name, claim| {
                terminal(claim).is_some_and(|terminal| terminal.name.as_deref() == Some(name))
            },
        },
    ],
};

/// A session's place in Wolfpack, if it has one.
fn terminal(claim: &Claim) -> Option<&Supervision> {
    claim.supervision.as_deref().filter(|by| by.supervisor == Some(Supervisor::Wolfpack))
}

#[derive(Default)]
pub struct Wolfpack {
    /// The terminals of the last look, which stand while the broker is silent.
    last: Option<Vec<Claim>>,
}

impl Wolfpack {
    /// A session for each terminal, whether or not an agent runs in it.
    pub fn read(&mut self, survey: &Survey) -> Reading {
        let mut reading = Reading::default();
        let path = identity_file(survey.context, &mut reading);
        let recorded = path
            .as_deref()
            .ok_or(Fault::Absent)
            .and_then(|path| read_identities(path, &mut reading.warnings));
        reading.add(
            Source { note: Some("identity file".to_owned()), ..Source::new(NAME, path.as_deref(), STATUSES) },
            recorded,
        );

        let answer = broker::ask(survey.context, &mut reading);
        let recorded = std::mem::take(&mut reading.claims);
        reading.claims = match (answer, &self.last) {
            // The file alone says neither which terminals run nor which agents are in them.
            (Answer::Failed, Some(last)) => last.clone(),
            (answer, _) => join(recorded, answer),
        };
        self.last = Some(reading.claims.clone());
        if reading.claims.iter().any(|terminal| !matches!(terminal.evidence, Evidence::Ended(_))) {
            status::fill(survey, &mut reading);
        }
        if !reading.claims.is_empty() {
            reading.directories.extend(path.as_deref().and_then(Path::parent).map(PathBuf::from));
        }
        reading
    }
}

/// Sessions are not given `WOLFPACK_DEV_DIR`, so from inside one the config is what leads to the file.
fn identity_file(context: &Context, reading: &mut Reading) -> Option<PathBuf> {
    let mut configured = || {
        let path = context.in_home(".wolfpack/config.json")?;
        let dev_dir = file::read(&path, LIMIT).and_then(|contents| {
            let config = json::object(&contents.text)?;
            // Wolfpack ignores the whole config unless it has a port.
            let has_port = config.get("port").count().is_some_and(|port| (1..=65_535).contains(&port));
            let dev_dir = config
                .get("devDir")
                .exact()
                .and_then(|dir| context.configured_path(&dir))
                .filter(|_| has_port);
            dev_dir.ok_or(Fault::Shape("it needs an absolute devDir and a port from 1 to 65535"))
        });
        reading.or_warn(&path, dev_dir)
    };
    context.path_var("WOLFPACK_SESSION_IDENTITY_PATH").or_else(|| {
        let dev_dir = context
            .path_var("WOLFPACK_DEV_DIR")
            .or_else(&mut configured)
            .or_else(|| context.in_home("Dev"))?;
        Some(dev_dir.join(".wolfpack/session-identities.json"))
    })
}

fn read_identities(path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<Claim>, Fault> {
    let contents = file::read(path, LIMIT)?;
    let entries = versioned(&contents.text)?.items().ok_or(Fault::Shape("it has no list of sessions"))?;
    Ok(parse_entries(&entries, path, Some(contents.uid), warnings, entry::from_identity))
}

/// The `sessions` of one of Wolfpack's state files.
fn versioned(text: &str) -> Result<Json<'_>, Fault> {
    let top = json::object(text)?;
    if top.get("schemaVersion").count() == Some(1) {
        Ok(top.get("sessions"))
    } else {
        Err(Fault::NewerVersion)
    }
}

/// A bad entry costs only itself, and all of them together one warning.
fn parse_entries(
    entries: &[Json<'_>],
    origin: &Path,
    uid: Option<u32>,
    warnings: &mut Vec<Warning>,
    parse: fn(&Object<'_>) -> Option<Claim>,
) -> Vec<Claim> {
    let parsed = entries.iter().filter_map(|entry| parse(&entry.object()));
    let claims: Vec<_> =
        parsed.map(|claim| Claim { record: Some(origin.to_owned()), uid, ..claim }).collect();
    if claims.len() < entries.len() {
        let cause = format!(
            "skipped {} of {} entries, for want of a session id",
            entries.len() - claims.len(),
            entries.len()
        );
        warnings.push(Warning { is_partial: true, ..Warning::new(origin, cause) });
    }
    claims
}

/// Joins the file's terminals with the broker's. In memory mode only the broker has them.
fn join(mut recorded: Vec<Claim>, answer: Answer) -> Vec<Claim> {
    let (listed, unlisted) = match answer {
        Answer::Listed(terminals) => (terminals, Evidence::Ended("Wolfpack's broker no longer lists it")),
        Answer::Failed => (Vec::new(), Evidence::Unverifiable("Wolfpack's broker gave no usable answer")),
        Answer::Refused => (Vec::new(), Evidence::Ended("Wolfpack's broker is not running")),
        Answer::Absent => (Vec::new(), Evidence::Unverifiable("there is no Wolfpack broker to ask")),
    };
    let running: HashMap<_, _> = listed.iter().map(|terminal| (terminal.key, terminal)).collect();
    for terminal in &mut recorded {
        terminal.evidence = unlisted;
        if let Some(live) = running.get(&terminal.key) {
            entry::complete(terminal, live);
        }
    }
    let known: HashSet<_> = recorded.iter().map(|terminal| terminal.key).collect();
    recorded.extend(listed.into_iter().filter(|terminal| !known.contains(&terminal.key)));
    recorded
}
