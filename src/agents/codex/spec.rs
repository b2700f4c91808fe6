//! What is constant about Codex.

use std::path::PathBuf;

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Variable};
use crate::os::Pid;
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Tool, ToolKind, Tools};

pub const NAME: &str = "codex";
pub const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
pub const HOME_VARIABLE: &str = "CODEX_HOME";
pub const DEFAULT_HOME: &str = ".codex";

pub const PATCH_TOOL: &str = "apply_patch";
pub const SHELL_TOOL: &str = "exec_command";

/// A command that is let through has a process, and a patch is applied at once. No other tool
/// shows whether it has been approved.
const TOOLS: Tools = Tools {
    list: &[
        Tool::patch(PATCH_TOOL, &["command", "input"]).with_gate(Gate::Possible),
        // The hook is told of every shell tool under this name.
        shell("Bash"),
        shell(SHELL_TOOL).only_in_log(),
        shell("shell").only_in_log(),
        shell("shell_command").only_in_log(),
        Tool::new("exec", ToolKind::Script),
        Tool::new("wait", ToolKind::Poll),
        Tool::new("write_stdin", ToolKind::Poll),
        Tool::question("request_user_input"),
        Tool::other("request_user_input_async").needs_no_approval(),
        Tool::other("update_plan").needs_no_approval(),
        Tool::other("view_image").needs_no_approval(),
        Tool::other("wait_agent").needs_no_approval(),
    ],
    gate: Gate::Doubtful,
};

const fn shell(name: &'static str) -> Tool {
    Tool::shell(name, &["command", "cmd"], &["workdir"]).with_gate(Gate::Possible)
}

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home,
    variables: &[Variable::id(THREAD_VARIABLE)],
    headless_flags: &["exec", "e"],
    // Codex starts this with the first script.
    helpers: &["codex-code-mode-host"],
    sandbox: |_, table| {
        let is_inside = table
            .program(Pid::INIT)
            .is_some_and(|init| init.name() == "codex-linux-sandbox");
        is_inside.then_some("Codex's sandbox hides other processes")
    },
    row_marks: &[
        r#""session_meta""#,
        r#""event_msg""#,
        r#""response_item""#,
        r#""turn_context""#,
    ],
    tools: TOOLS,
    // npm's launcher, `node …/codex`, fits no rule.
    process: Rule {
        executables: &["codex", "codex-*"],
        valued: &[
            "-c",
            "--config",
            "-m",
            "--model",
            "-p",
            "--profile",
            "-s",
            "--sandbox",
            "-a",
            "--ask-for-approval",
            "-C",
            "--cd",
            "-i",
            "--image",
            "--enable",
            "--disable",
            "--add-dir",
            "--local-provider",
        ],
        utilities: &[
            "codex-linux-sandbox",
            "codex-execve-wrapper",
            "codex-code-mode-host",
            "apply_patch",
        ],
        servers: &["app-server", "mcp-server"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

/// Any one home is reason enough to look. A held lock's path then shows which home it is in.
fn home(context: &Context) -> Option<PathBuf> {
    let chosen = context.path_var(HOME_VARIABLE);
    let usual = || {
        context
            .in_home(DEFAULT_HOME)
            .filter(|home| chosen.is_none() || home.is_dir())
    };
    chosen
        .clone()
        .filter(|home| home.is_dir())
        .or_else(usual)
        .or(chosen)
}
