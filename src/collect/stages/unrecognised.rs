//! Reports the logs that were not understood: in one warning for each agent, and in its source.

use std::collections::BTreeMap;

use crate::base::error::Warning;
use crate::discover::unrecognised::{self, UnrecognisedLog};
use crate::discover::{Findings, Scan, SessionReport};
use crate::session::{SourceState, Status};

pub fn warn(scan: &Scan, findings: &mut Findings) {
    for report in &findings.reports {
        if let Some(log) = check_log(scan, report) {
            findings.unrecognised.push(log);
        }
    }

    let mut by_agent: BTreeMap<&str, Vec<&UnrecognisedLog>> = BTreeMap::new();
    for log in &findings.unrecognised {
        by_agent.entry(log.agent).or_default().push(log);
    }
    for (agent, logs) in by_agent {
        let warning = make_warning(logs[0], logs.len() - 1);
        for source in &mut findings.sources {
            if source.name == agent && source.state == SourceState::Ok {
                source.state = SourceState::Unrecognised;
                source.note = Some(warning.to_string());
            }
        }
        findings.warnings.push(warning);
    }
}

/// Checks the form of a running session's log, if that log has given no status.
fn check_log(scan: &Scan, report: &SessionReport) -> Option<UnrecognisedLog> {
    let summary = report.summary.as_ref()?;
    if !report.is_running() || summary.status != Status::Unknown {
        return None;
    }
    let spec = scan.spec(&report.agent)?;
    unrecognised::check(spec, report.transcript.as_ref()?.path())
}

fn make_warning(log: &UnrecognisedLog, other_logs: usize) -> Warning {
    let writer = match &log.version {
        Some(version) => format!("{} {version}", log.agent),
        None => log.agent.to_owned(),
    };
    let mut cause = format!("it has a form of {writer} that squadrant doesn't know");
    if other_logs > 0 {
        cause += &format!(", as have {other_logs} more");
    }
    Warning {
        is_partial: true,
        ..Warning::new(&log.path, cause)
    }
}
