//! Claude Code, which keeps a record for each process in `<profile>/sessions/<pid>.json`.

mod background;
mod finder;
mod history;
pub mod hook;
pub mod installation;
mod profiles;
mod record;
mod rows;
mod spec;
mod teammate;
mod transcript;
mod unrecorded;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use self::finder::Finder;
use self::spec::{BY_ID, BY_SOCKET, NAME, PID_VARIABLE, SOCKET_VARIABLE, SPEC, socket_pid};
use self::transcript::Conversation;
use super::Agent;
use crate::discover::recognition::AgentProcess;
use crate::discover::{
    AgentSpec, Evidence, Findings, Request, Resume, Scan, SessionReport, Variable,
};
use crate::hook::HookProtocol;
use crate::input::registry::{self, Record};
use crate::input::{Fault, file};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Lookups, Session, Source};
use crate::transcript::Format;
use crate::transcript::Transcript;

#[derive(Default)]
pub struct Claude {
    finder: Arc<Finder>,
}

impl Agent for Claude {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::ClaudeHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&rows::OWN, &rows::SUBAGENT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let registries = profiles::registries(scan.context);
        let mut findings = self.recorded(scan, request, &registries);
        if teammate::may_run(&registries) {
            let recorded = std::mem::take(&mut findings.reports);
            for found in unrecorded::processes(scan, &recorded) {
                let teammate = teammate::report(scan, request, &found, &recorded, &mut findings);
                findings.reports.extend(teammate);
            }
            findings.reports.splice(..0, recorded);
        }
        if request.lookups.contains(Lookups::CALLER) && scan.sandbox().is_none() {
            findings
                .reports
                .extend(unrecorded::caller(scan, &findings.reports));
        }
        findings
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since, &self.finder)
    }

    fn strays(&self, scan: &Scan, request: &Request, listed: &[SessionReport]) -> Findings {
        let mut findings = Findings::default();
        for found in unrecorded::processes(scan, listed) {
            if let Some(teammate) = teammate::report(scan, request, &found, listed, &mut findings) {
                findings.reports.push(teammate);
                continue;
            }
            let AgentProcess { pid, process, .. } = found;
            // In a container with a home of its own, its record is there.
            let (registries, name) = unrecorded::in_container(pid).unwrap_or_default();
            let mut recorded = self
                .read_registries(scan, &registries, |_| Ok(vec![name.clone()]))
                .reports;
            recorded.retain(|report| matches!(report.evidence, Evidence::Elsewhere { ticks, .. } if Some(ticks) == process.start_ticks));
            if recorded.is_empty() && request.lookups.contains(Lookups::STRAYS) {
                recorded.push(SessionReport::of_process(NAME, pid, process));
            }
            findings.reports.append(&mut recorded);
        }
        findings
    }

    fn has_subagent_in(
        &self,
        _: &Session,
        transcript: &dyn Transcript,
        tree: &Path,
    ) -> Result<bool, Fault> {
        Ok(transcript::subagent_worktrees(transcript.path())?
            .iter()
            .any(|own| file::resolve(own) == tree))
    }

    fn explain_missing(&self, context: &Context, listed: &[Pid]) -> Option<String> {
        unrecorded::explain(context, listed)
    }
}

impl Claude {
    fn recorded(&self, scan: &Scan, request: &Request, registries: &[PathBuf]) -> Findings {
        if let Some(focus) = &request.focus {
            // Records are named by pid, so the caller's can usually be opened without a search.
            let names = likely_names(scan.context, focus);
            let nearby = self.read_registries(scan, registries, |_| Ok(names.clone()));
            let is_found = |variable: &Variable| {
                let value = scan.context.text_var(variable.name);
                value.is_none_or(|value| {
                    nearby
                        .reports
                        .iter()
                        .any(|report| (variable.names)(value, report))
                })
            };
            if is_found(&BY_SOCKET) && is_found(&BY_ID) {
                return nearby;
            }
        }
        self.read_registries(scan, registries, |directory| {
            registry::names(directory, record::is_record_name)
        })
    }

    fn read_registries(
        &self,
        scan: &Scan,
        registries: &[PathBuf],
        list: impl Fn(&Path) -> Result<Vec<String>, Fault>,
    ) -> Findings {
        let mut findings = Findings::default();
        for directory in registries {
            let resume = profiles::resume(scan.context, directory);
            let parse = |found: Record<'_>| {
                let report = record::parse(&found, |domain| scan.table.is_local_domain(domain))?;
                Ok(report.map(|report| self.complete(scan, report, &resume)))
            };
            let reports = list(directory).and_then(|names| {
                registry::read(directory, &names, scan.now, &mut findings.warnings, parse)
            });
            findings.add(Source::new(NAME, Some(directory), SPEC.statuses), reports);
            findings.directories.push(directory.clone());
        }
        findings
    }

    fn complete(&self, scan: &Scan, mut report: SessionReport, resume: &Resume) -> SessionReport {
        if let Some(expected) = finder::expected(&report) {
            background::bridge_handover(&mut report, &expected, scan.now);
            let transcript =
                Conversation::new(scan.log(&expected, &rows::OWN), &self.finder, &report);
            report.transcript = Some(Arc::new(transcript));
        }
        SessionReport {
            resume: Some(resume.clone()),
            ..report
        }
    }
}

fn likely_names(context: &Context, focus: &[Pid]) -> Vec<String> {
    let hinted = [
        context.text_var(PID_VARIABLE).and_then(Pid::parse),
        context.text_var(SOCKET_VARIABLE).and_then(socket_pid),
    ];
    let mut pids: Vec<Pid> = focus
        .iter()
        .copied()
        .chain(hinted.into_iter().flatten())
        .collect();
    pids.sort();
    pids.dedup();
    pids.iter().map(|pid| format!("{pid}.json")).collect()
}
