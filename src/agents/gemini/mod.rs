//! Gemini CLI, which starts a chat in `tmp/<project>/chats` for each session, and records no pid.

mod chat;
mod history;
mod hook;
mod inputs;
pub mod installation;
mod projects;
pub(super) mod response;
mod served;
mod spec;
mod switches;
mod terminals;
pub(super) mod tokens;
mod transcript;

use jiff::Timestamp;

use self::inputs::InputCache;
use self::spec::SPEC;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;
use crate::transcript::LogFormat;

#[derive(Default)]
pub struct Gemini {
    inputs: InputCache,
}

impl Agent for Gemini {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::GeminiHook)
    }

    fn formats(&self) -> &'static [&'static LogFormat] {
        const FORMATS: &[&LogFormat] = &[&chat::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        processes::read_if_installed(&SPEC, scan, |_, findings| {
            let mut reports = terminals::read(scan, request, &self.inputs, findings);
            let served = served::read(scan, request, &self.inputs, &reports, findings);
            reports.extend(served);
            for report in &mut reports {
                if let Some(chat) = &report.record {
                    report.resume = Some(spec::resume(scan.context, chat));
                }
            }
            reports
        })
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}
