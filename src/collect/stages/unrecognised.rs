//! Says which logs were not understood: in one warning for each agent, and in its source's state.

use std::collections::BTreeMap;

use crate::base::error::Warning;
use crate::discover::{Findings, Scan, SessionReport, unrecognised};
use crate::session::{SourceState, Status};

pub fn report(scan: &Scan, findings: &mut Findings) {
    let says_nothing = |report: &&SessionReport| {
        report.is_running()
            && report
                .summary
                .as_ref()
                .is_some_and(|summary| summary.status == Status::Unknown)
    };
    let running = findings.reports.iter().filter(says_nothing);
    findings.unrecognised.extend(running.filter_map(|report| {
        unrecognised::check(
            scan.spec(&report.agent)?,
            report.transcript.as_ref()?.path(),
        )
    }));

    let mut by_agent: BTreeMap<_, Vec<_>> = BTreeMap::new();
    findings
        .unrecognised
        .iter()
        .for_each(|log| by_agent.entry(log.agent).or_default().push(log));
    for (agent, logs) in by_agent {
        let version = logs[0]
            .version
            .as_ref()
            .map(|version| format!(" {version}"))
            .unwrap_or_default();
        let more = if logs.len() > 1 {
            format!(", as have {} more", logs.len() - 1)
        } else {
            String::new()
        };
        let cause = format!("it has a form of {agent}{version} that squadrant doesn't know{more}");
        let warning = Warning {
            is_partial: true,
            ..Warning::new(&logs[0].path, cause)
        };
        for source in findings
            .sources
            .iter_mut()
            .filter(|source| source.name == agent && source.state == SourceState::Ok)
        {
            (source.state, source.note) = (SourceState::Unrecognised, Some(warning.to_string()));
        }
        findings.warnings.push(warning);
    }
}
