//! Claude Code, which keeps a record for each of its processes.

mod background;
mod finder;
mod history;
pub mod hook;
pub mod installation;
mod messages;
mod profiles;
mod prompts;
mod record;
mod registry;
mod requests;
mod results;
mod rows;
mod spec;
mod subagents;
mod tasks;
mod teammate;
mod transcript;
mod unrecorded;

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use self::finder::TranscriptFinder;
use self::registry::{RecordNames, RegistryReader};
use self::spec::{NAME, SPEC};
use super::Agent;
use crate::discover::recognition::AgentProcess;
use crate::discover::{AgentSpec, Evidence, Findings, ReadRequest, Scan, SessionReport};
use crate::hook::HookProtocol;
use crate::input::{Fault, file};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Lookups, Session};
use crate::transcript::{LogFormat, Transcript};

#[derive(Default)]
pub struct Claude {
    finder: Arc<TranscriptFinder>,
}

impl Agent for Claude {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::ClaudeHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        &[&rows::SESSION, &rows::SUBAGENT]
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let registries = profiles::registries(scan.context);
        let mut findings = self.reader(scan).read_requested(request, &registries);
        if teammate::has_teams(&registries) {
            teammate::add_all(scan, request, &mut findings);
        }
        if request.lookups.contains(Lookups::CALLER) && scan.sandbox().is_none() {
            let caller = unrecorded::caller(scan, &findings.reports);
            findings.reports.extend(caller);
        }
        findings
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since, &self.finder)
    }

    fn strays(&self, scan: &Scan, request: &ReadRequest, listed: &[SessionReport]) -> Findings {
        let mut findings = Findings::default();
        for found in unrecorded::processes(scan, listed) {
            if let Some(teammate) = teammate::report(scan, request, &found, listed, &mut findings) {
                findings.reports.push(teammate);
                continue;
            }
            let mut reports = self.reports_in_container(scan, &found);
            if reports.is_empty() && request.lookups.contains(Lookups::STRAYS) {
                reports.push(SessionReport::from_process(NAME, found.pid, found.process));
            }
            findings.reports.append(&mut reports);
        }
        findings
    }

    fn has_subagent_in(
        &self,
        _session: &Session,
        transcript: &dyn Transcript,
        tree: &Path,
    ) -> Result<bool, Fault> {
        let worktrees = subagents::worktrees(transcript.path())?;
        Ok(worktrees.iter().any(|path| file::resolve(path) == tree))
    }

    fn explain_missing(&self, context: &Context, listed: &[Pid]) -> Option<String> {
        unrecorded::explain(context, listed)
    }
}

impl Claude {
    fn reader<'a>(&'a self, scan: &'a Scan) -> RegistryReader<'a> {
        RegistryReader {
            scan,
            finder: &self.finder,
        }
    }

    /// The record of a process in a container that has a home of its own.
    fn reports_in_container(&self, scan: &Scan, found: &AgentProcess<'_>) -> Vec<SessionReport> {
        let Some((registries, name)) = unrecorded::place_in_container(found.pid) else {
            return Vec::new();
        };
        let names = RecordNames::Only(&[name]);
        let mut reports = self.reader(scan).read(&registries, names).reports;
        // An earlier process in the container may have had the same pid.
        reports.retain(|report| match report.evidence {
            Evidence::Elsewhere { ticks, .. } => found.process.start_ticks == Some(ticks),
            _ => false,
        });
        reports
    }
}
