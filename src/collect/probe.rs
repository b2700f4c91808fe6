//! Checks what a source claims against the process table and the file system.

use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::path::Path;

use jiff::SignedDuration;

use super::claim::{Claim, Evidence};
use super::health;
use super::survey::Survey;
use crate::base::parallel;
use crate::os::Lookup;
use crate::session::{Hosting, Needs, ProcessState, SocketMode, SocketState};

pub fn all(survey: &Survey, stale_after: SignedDuration, claims: &mut Vec<Claim>) {
    parallel::for_each(claims, 16, |claim| {
        process(survey, claim);
        if survey.needs.contains(Needs::SIGNALS) {
            socket(claim);
            claim.signals.freshness = health::freshness(claim, survey.now, stale_after, || {
                survey.readers.driver_of(&claim.agent, claim.hosting)?.last_write(claim)
            });
            claim.notes.splice(..0, health::notes(claim, survey.now, stale_after));
        }
    });
    claims.retain(|claim| !has_left(claim));
}

/// An agent that exits between the reading of its record and the probe has taken the record along.
fn has_left(claim: &Claim) -> bool {
    !claim.is_running()
        && claim.hosting != Hosting::Terminal
        && claim.record.as_ref().is_some_and(|record| record.try_exists().is_ok_and(|exists| !exists))
}

/// Sets the `process` signal.
fn process(survey: &Survey, claim: &mut Claim) {
    if let Some(reason) = survey.sandbox().filter(|_| claim.seen().is_none()) {
        claim.evidence = Evidence::Unverifiable(reason);
    }
    let lookup = match (claim.evidence, claim.pid) {
        (Evidence::Unverifiable(_) | Evidence::Ended(_), _) | (_, None) => Lookup::Gone,
        (Evidence::Seen(process), _) => Lookup::Found(process),
        (_, Some(pid)) => survey.table.process(pid),
    };
    claim.signals.process = health::process_state(claim.evidence, lookup);
    claim.signals.found = lookup.found().filter(|_| claim.is_verified());
}

/// Sets the `socket` signal. Connecting could disturb the agent, so the socket is only looked at.
fn socket(claim: &mut Claim) {
    let Some(address) = &claim.address else { return };
    let signals = &mut claim.signals;
    (signals.socket, signals.socket_mode) = match examine(address) {
        // A process that is out of sight may have a `/tmp` of its own.
        (SocketState::Missing, _) if signals.process == ProcessState::Unknown => (SocketState::Unknown, None),
        examined => examined,
    };
}

fn examine(address: &Path) -> (SocketState, Option<SocketMode>) {
    if !address.is_absolute() {
        return (SocketState::Unknown, None);
    }
    match fs::metadata(address) {
        Ok(found) if found.file_type().is_socket() => {
            (SocketState::Present, Some(SocketMode(found.mode() & 0o777)))
        }
        Ok(_) => (SocketState::Invalid, None),
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => (SocketState::Missing, None),
            ErrorKind::PermissionDenied => (SocketState::Unknown, None),
            _ => (SocketState::Invalid, None),
        },
    }
}
