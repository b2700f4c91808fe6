//! The agents' hook protocols: what each one asks, and how findings are put to it.
//!
//! No reply allows, which would skip the user's own permission prompt, and none denies.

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
pub use self::input::read_input;
use self::notice::Notice;
use self::protocol::Protocol;
use super::judge::Finding;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::input::{Fault, json};
use crate::os::context::Context;

/// With these, an agent asks before it overwrites a file that any peer wrote or holds.
const ASKING_FLAGS: &str = "--tier coordinate --fail-on file_collision,claim_conflict";

vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code";
        Codex = "codex", "Codex, which can be warned but can't ask";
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

    /// The hook's output, which is empty if there is nothing to say.
    pub fn reply(self, call: &HookCall, findings: &[Finding], should_ask: bool, context: &Context) -> String {
        let protocol = self.protocol();
        let can_ask = || call.moment == Moment::BeforeTool && !call.is_unattended;
        let asks = should_ask && can_ask() && (protocol.is_attended)(call, context);
        match Notice::of(call.moment, findings, asks) {
            Some(notice) => format!("{}\n", (protocol.reply)(call.moment, notice)),
            None => String::new(),
        }
    }

    pub fn settings(self, program: &str) -> String {
        (self.protocol().settings)(&format!("{program} guard --hook {} {ASKING_FLAGS}", self.word()))
    }

    pub fn setup(self) -> &'static str {
        self.protocol().setup
    }

    pub fn failure_code(self) -> u8 {
        self.protocol().failure_code
    }
}
