//! Qwen Code, which keeps a record in `sessions` for each session, except for a headless run.

mod chat;
mod headless;
mod history;
mod hook;
mod installation;
mod interactive;
mod record;
mod requests;
mod spec;
mod transcript;

use std::path::Path;

use jiff::Timestamp;

use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::session::Session;
use crate::transcript::{LogFormat, Transcript};

pub struct Qwen;

impl Agent for Qwen {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::QwenHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&chat::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let findings = processes::read_if_installed(&SPEC, scan, |home, findings| {
            let projects = spec::projects_folder(scan.context, home);
            let mut reports = record::read_all(scan, &home.join("sessions"), findings);
            for report in &mut reports {
                if report.found_process().is_some() {
                    interactive::read_status(scan, request, &projects, report, findings);
                }
            }
            let headless_runs = headless::read(scan, request, &projects, &reports, findings);
            reports.extend(headless_runs);
            reports
        });
        findings.with_resume(spec::resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }

    fn has_subagent_in(
        &self,
        session: &Session,
        _transcript: &dyn Transcript,
        tree: &Path,
    ) -> Result<bool, Fault> {
        match file::read(&tree.join(spec::WORKTREE_MARK), MIB) {
            Ok(mark) => Ok(session.has_id(mark.text.trim())),
            Err(Fault::Absent) => Ok(false),
            Err(fault) => Err(fault),
        }
    }
}
