//! What is constant about Codex.

use std::path::{Path, PathBuf};

use super::paths;
use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::os::context::Context;
use crate::os::{Pid, ProcessTable};
use crate::session::Session;
use crate::transcript::tools::{Gate, Tool, ToolKind, Tools};

pub const NAME: &str = "codex";
pub const THREAD_VARIABLE: &str = "CODEX_THREAD_ID";
pub const HOME_VARIABLE: &str = "CODEX_HOME";
pub const DEFAULT_HOME: &str = ".codex";

pub const PATCH_TOOL: &str = "apply_patch";
pub const SHELL_TOOL: &str = "exec_command";
/// The name under which the question whether to carry out a plan is shown. Codex has no such tool.
pub const PLAN_REQUEST: &str = "plan";

/// A command that is let through has a process, and a patch is applied at once. No other tool
/// shows whether it has been approved.
const TOOLS: Tools = Tools {
    list: &[
        Tool::patch(PATCH_TOOL, &["command", "input"]).with_gate(Gate::Possible),
        // The hook is told of every shell tool under this name, even if it runs PowerShell.
        shell("Bash"),
        shell(SHELL_TOOL).only_in_log(),
        shell("shell").only_in_log(),
        shell("shell_command").only_in_log(),
        Tool::new("exec", ToolKind::Script),
        Tool::new("wait", ToolKind::Poll),
        Tool::new("write_stdin", ToolKind::Poll),
        Tool::subagent("spawn_agent"),
        Tool::question("request_user_input"),
        Tool::other("request_user_input_async").needs_no_approval(),
        Tool::task_list("update_plan").needs_no_approval(),
        Tool::other("view_image").needs_no_approval(),
        Tool::other("wait_agent").needs_no_approval(),
    ],
    gate: Gate::Unobservable,
};

const fn shell(name: &'static str) -> Tool {
    Tool::shell(name, &["command", "cmd"], &["workdir"]).with_gate(Gate::Possible)
}

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home,
    variables: &[SessionVariable::id(THREAD_VARIABLE)],
    headless_flags: &["exec", "e"],
    // Codex starts this helper with the first script.
    helpers: &["codex-code-mode-host"],
    sandbox: |_, table| explain_sandbox(table),
    row_marks: &[
        r#""session_meta""#,
        r#""event_msg""#,
        r#""response_item""#,
        r#""turn_context""#,
    ],
    has_subagent_sessions: true,
    tools: TOOLS,
    // npm's launcher, `node …/codex`, fits no rule.
    process: ProcessRule {
        executables: &["codex", "codex-*"],
        options_with_value: &[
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
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The home that the variable names, unless that is missing and the default one exists. Any home is
/// reason enough to look for processes, since the path of a held lock shows which home it is in.
fn home(context: &Context) -> Option<PathBuf> {
    let Some(chosen) = context.path_var(HOME_VARIABLE) else {
        return context.in_home(DEFAULT_HOME);
    };
    if !chosen.is_dir()
        && let Some(default) = context.in_home(DEFAULT_HOME)
        && default.is_dir()
    {
        return Some(default);
    }
    Some(chosen)
}

/// Says why no other process can be seen, if the caller is in Codex's sandbox.
fn explain_sandbox(table: &ProcessTable) -> Option<&'static str> {
    if table.program(Pid::INIT)?.name() == "codex-linux-sandbox" {
        Some("Codex's sandbox hides other processes")
    } else {
        None
    }
}

/// The command that resumes a thread. A sub-agent has none, since only its parent can resume it.
pub fn resume(context: &Context, session: &Session, rollout: &Path) -> Option<ResumeCommand> {
    if session.kind.as_deref() == Some("subagent") {
        return None;
    }
    let home = paths::home_of(rollout)?;
    let command = if paths::is_archived(rollout) {
        "codex unarchive {id} && codex resume {id}"
    } else {
        "codex resume {id}"
    };
    Some(ResumeCommand::from_anywhere(command).in_profile(
        context,
        HOME_VARIABLE,
        home,
        DEFAULT_HOME,
    ))
}
