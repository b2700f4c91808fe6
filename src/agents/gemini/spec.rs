//! What is constant about Gemini CLI.

use super::chat;
use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};
use crate::os::context::Context;

pub const NAME: &str = "gemini";
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| Some(context.location(HOME_VARIABLE, "")?.join(".gemini")),
    headless_flags: &["-p", "--prompt"],
    formats: &[&chat::FORMAT],
    process: Rule {
        executables: &["gemini"],
        scripts: &["gemini", "gemini-cli/gemini.js", "gemini-cli/dist/index.js"],
        valued: &[
            "-m", "--model", "-p", "--prompt", "-i", "--prompt-interactive", "-r", "--resume", "-e",
            "--extensions", "-w", "--worktree", "-o", "--output-format", "--approval-mode", "--policy",
            "--admin-policy", "--allowed-mcp-server-names", "--allowed-tools", "--session-file",
            "--session-id", "--include-directories",
        ],
        utilities: &[
            "mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models", "-v",
            "-l", "--list-extensions", "--list-models", "--list-sessions", "--delete-session",
        ],
        relaunches: true,
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

pub fn resume(context: &Context) -> Resume {
    Resume::new("gemini --resume {id}").with(context, HOME_VARIABLE)
}
