//! The plugin that several agents share. Its hook answers as the agent that runs it would have it.

use super::protocol::{self, Protocol};
use super::setup::Setup;
use super::{claude, qwen};

/// Those of Claude Code, whose names Copilot and Grok take too, then Codex's and Qwen Code's.
const TOOLS: &str = "^(Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor|PowerShell|apply_patch|write_file|edit|notebook_edit|run_shell_command|monitor)$";

/// An agent that is not recognised has taken a plugin for Claude Code, and is answered as that.
pub const PROTOCOL: Protocol = Protocol {
    setup: Setup {
        settings: |command| protocol::settings(qwen::EVENTS, TOOLS, &format!("{command} || true")),
        advice: "these are the plugin's hooks, which serve Claude Code, Codex, Copilot and Qwen Code",
        ..Setup::DEFAULT
    },
    failure_code: 0,
    ..claude::PROTOCOL
};
