//! Codex, whose processes hold a lock on `thread-writer-locks/<id>.lock` for each of their threads.
//!
//! A thread is Codex's word for a session, and a rollout is its log. The threads usually run in one
//! daemon that all terminals share. The processes in the terminals hold no lock then.

mod call;
mod client;
mod event;
mod history;
mod hook;
mod installation;
pub mod literal;
mod lock;
mod output;
mod pairing;
mod paths;
mod replaced;
mod requests;
mod rollout;
mod running;
mod spec;
mod thread;
mod titles;
mod transcript;

use jiff::Timestamp;

use self::spec::{NAME, SPEC, THREAD_VARIABLE};
use self::titles::TitleCache;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::os::Pid;
use crate::session::{Fields, Session};
use crate::transcript::LogFormat;

#[derive(Default)]
pub struct Codex {
    titles: TitleCache,
}

impl Agent for Codex {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::CodexHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&rollout::FORMAT];
        FORMATS
    }

    #[cfg(fuzzing)]
    fn parse_requests(&self, bytes: &[u8]) -> Vec<crate::transcript::Line> {
        let parse = rollout::parser_for(crate::session::Fields::ACCOUNT);
        bytes.split(|byte| *byte == b'\n').map(parse).collect()
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        let mut findings = processes::read_if_installed(&SPEC, scan, |home, findings| {
            let mut reports = running::find(scan, request, home, findings);
            if request.fields.contains(Fields::TITLE) {
                self.titles.name_threads(&mut reports, findings);
            }
            client::infer_terminals(scan, request, &mut reports);
            replaced::mark(scan, request, &mut reports);
            reports
        });
        if scan.context.var(THREAD_VARIABLE).is_some() && scan.sandbox().is_some() {
            // The sandbox's first process stands in for the daemon, which can't be seen from there.
            findings.daemons.push((Pid::INIT, NAME));
        }
        findings
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        let mut findings = history::read(scan, request, since);
        if request.fields.contains(Fields::TITLE) {
            let mut reports = std::mem::take(&mut findings.reports);
            self.titles.name_threads(&mut reports, &mut findings);
            findings.reports = reports;
        }
        findings
    }

    fn client_of(
        &self,
        session: &Session,
        everyone: &[&Session],
        title_of: &mut dyn FnMut(Pid) -> Option<String>,
    ) -> Result<Pid, &'static str> {
        client::find_process_showing(session, everyone, title_of)
    }
}
