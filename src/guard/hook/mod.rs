//! The agents' hook protocols: what each one asks, and how findings are put to it.
//!
//! No reply allows, which would skip the user's own permission prompt.

mod call;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod host;
mod input;
mod notice;
mod protocol;
mod qwen;

pub use call::{Moment, Tool};

use self::call::HookCall;
use self::notice::{Decision, Notice};
use self::protocol::Protocol;
use super::check::Verdict;
use super::finding::{Finding, Kind};
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::input::{Fault, json};
use crate::os::context::Context;

pub use self::input::read_input;
vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code";
        Codex = "codex", "Codex, which can't ask, and so denies";
        Gemini = "gemini", "Gemini CLI";
        Qwen = "qwen", "Qwen Code";
        Copilot = "copilot", "GitHub Copilot CLI";
    }
}

impl Hook {
    fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Qwen => &qwen::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
        }
    }

    pub fn parse_call(self, input: &str) -> Result<Option<HookCall>, Fault> {
        (self.protocol().parse)(&json::object(input)?)
    }

    /// Whether another agent runs the hook, as Copilot runs a project's settings for Claude Code.
    pub fn is_foreign(self, context: &Context) -> bool {
        host::agent(context).is_some_and(|host| host.agent() != self.word())
    }

    /// The hook's output, which is empty if there is nothing to say. It asks about the kinds in `fail_on`, and
    /// without those never stops.
    pub fn reply(
        self,
        call: &HookCall,
        verdict: &Verdict,
        fail_on: Option<&[Kind]>,
        context: &Context,
    ) -> String {
        let fail_on = fail_on.filter(|_| call.moment == Moment::BeforeTool);
        let is_asked_for = |kind| fail_on.is_some_and(|kinds| kinds.contains(&kind));
        let is_news = |finding: &&Finding| match finding.kind {
            Kind::WorkAtRisk => call.moment == Moment::BeforeTool,
            kind => !finding.is_routine || is_asked_for(kind),
        };
        let findings: Vec<_> = verdict.findings.iter().filter(is_news).collect();
        let must_stop = fail_on.is_some() && findings.iter().any(|finding| finding.kind == Kind::WorkAtRisk);
        let should_ask = must_stop || findings.iter().any(|finding| is_asked_for(finding.kind));
        let decision = match should_ask && !call.is_unattended && (self.protocol().is_attended)(call, context)
        {
            true => Decision::Ask,
            false if must_stop => Decision::Deny,
            false => Decision::Tell,
        };
        let notice = Notice::of(call.moment, &findings, &verdict.doubts, decision);
        notice.map(|notice| format!("{}\n", (self.protocol().reply)(call.moment, notice))).unwrap_or_default()
    }

    pub fn settings(self, program: &str) -> String {
        (self.protocol().settings)(&format!("{program} guard --hook {}", self.word()))
    }

    pub fn setup(self) -> &'static str {
        self.protocol().setup
    }

    pub fn failure_code(self) -> u8 {
        self.protocol().failure_code
    }
}
