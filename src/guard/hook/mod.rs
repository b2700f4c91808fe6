//! The agents' hook protocols: what each one asks, and how findings are put to it.
//!
//! No reply allows, which would skip the user's own permission prompt.

mod call;
mod claude;
mod codex;
mod copilot;
mod gemini;
mod grok;
mod host;
mod input;
mod installed;
mod kimi;
mod notice;
mod opencode;
mod pi;
mod plugin;
mod protocol;
mod qwen;
mod setup;
mod vibe;

pub use call::{Moment, Tool};
pub use input::read_input;
pub use installed::{HookArguments, Problem};

use std::path::PathBuf;

use self::call::HookCall;
use self::installed::Inspection;
use self::notice::{Decision, Notice};
use self::protocol::Protocol;
use super::check::Verdict;
use super::finding::{Finding, Kind};
use crate::agents;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::input::{Fault, json};
use crate::os::context::Context;

vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code";
        Codex = "codex", "Codex, which can't ask, and so denies";
        Gemini = "gemini", "Gemini CLI";
        Qwen = "qwen", "Qwen Code";
        Copilot = "copilot", "GitHub Copilot CLI";
        Opencode = "opencode", "opencode 1 and 2";
        Kilo = "kilo", "Kilo";
        Pi = "pi", "pi";
        Kimi = "kimi", "Kimi Code";
        Vibe = "vibe", "Mistral Vibe";
        Grok = "grok", "Grok Build";
        Auto = "auto", "whichever agent runs it, as in the plugin";
    }
}

pub struct Installation {
    /// The file in which the printed settings work.
    pub pasted: Result<PathBuf, Problem>,
    pub plugin: Result<(), Problem>,
}

impl Hook {
    fn protocol(self) -> &'static Protocol {
        match self {
            Self::Claude => &claude::PROTOCOL,
            Self::Codex => &codex::PROTOCOL,
            Self::Gemini => &gemini::PROTOCOL,
            Self::Qwen => &qwen::PROTOCOL,
            Self::Copilot => &copilot::PROTOCOL,
            Self::Opencode => &opencode::PROTOCOL,
            Self::Kilo => &opencode::KILO,
            Self::Pi => &pi::PROTOCOL,
            Self::Kimi => &kimi::PROTOCOL,
            Self::Vibe => &vibe::PROTOCOL,
            Self::Grok => &grok::PROTOCOL,
            Self::Auto => &plugin::PROTOCOL,
        }
    }

    pub fn parse_call(self, input: &str) -> Result<Option<HookCall>, Fault> {
        (self.protocol().parse)(&json::object(input)?)
    }

    /// The hook that is to answer. There is none if another agent runs it, as Copilot runs a project's settings for
    /// Claude Code.
    pub fn for_host(self, context: &Context) -> Option<Self> {
        let Some(host) = host::agent(context) else {
            return Some(self);
        };
        Self::parse(host.agent())
            .ok()
            .filter(|hook| self == *hook || self == Self::Auto)
    }

    /// Whether the agent asks once for each hook that has a question.
    pub fn repeats_questions(self) -> bool {
        self == Self::Copilot
    }

    /// How it is installed for this user. `None` if the agent has no home.
    pub fn installation(
        self,
        context: &Context,
        read_arguments: HookArguments,
    ) -> Option<Installation> {
        let setup = &self.protocol().setup;
        let folder = (setup.folder)(context)
            .or_else(|| (agents::find(self.word())?.spec().home)(context))?;
        let inspection = Inspection {
            context,
            agent: self.word(),
            folder,
            read_arguments,
        };
        Some(Installation {
            pasted: (setup.pasted)(&inspection),
            plugin: setup
                .plugin
                .as_ref()
                .map_or(Err(Problem::Absent), |plugin| (plugin.check)(&inspection)),
        })
    }

    /// The commands that install the plugin in a clone, for an agent that takes one.
    pub fn plugin_commands(self) -> Option<&'static str> {
        Some(self.protocol().setup.plugin.as_ref()?.commands)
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
        let must_stop = fail_on.is_some()
            && findings
                .iter()
                .any(|finding| finding.kind == Kind::WorkAtRisk);
        let should_ask = must_stop || findings.iter().any(|finding| is_asked_for(finding.kind));
        let decision =
            match should_ask && !call.is_unattended && (self.protocol().is_attended)(call, context)
            {
                true => Decision::Ask,
                false if must_stop => Decision::Deny,
                false => Decision::Tell,
            };
        let notice = Notice::of(call.moment, &findings, &verdict.doubts, decision);
        notice
            .map(|notice| format!("{}\n", (self.protocol().reply)(call.moment, notice)))
            .unwrap_or_default()
    }

    pub fn settings(self, program: &str) -> String {
        (self.protocol().setup.settings)(&format!("{program} guard --hook {}", self.word()))
    }

    pub fn advice(self) -> &'static str {
        self.protocol().setup.advice
    }

    pub fn failure_code(self) -> u8 {
        self.protocol().failure_code
    }
}
