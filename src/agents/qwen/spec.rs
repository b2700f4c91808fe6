//! What is constant about Qwen Code.

use std::path::{Path, PathBuf};

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Tool, Tools};

pub const NAME: &str = "qwen";
const HOME_VARIABLE: &str = "QWEN_HOME";
const RUNTIME_VARIABLE: &str = "QWEN_RUNTIME_DIR";
pub const ID_VARIABLE: &str = "QWEN_CODE_SESSION_ID";
/// A file in a worktree, which holds the id of the session that made the tree.
pub const WORKTREE_MARK: &str = ".qwen-session";
/// The `kind` of a session that has no terminal interface.
pub const HEADLESS_KIND: &str = "headless";

const TOOLS: Tools = Tools {
    list: &[
        Tool::write("write_file", &["file_path"]),
        Tool::edit("edit", &["file_path"]),
        Tool::edit("notebook_edit", &["notebook_path"]),
        Tool::shell("run_shell_command", &["command"], &["directory"]),
        Tool::shell("monitor", &["command"], &["directory"]),
        Tool::remove_worktree("exit_worktree", &["name"]),
        Tool::read("read_file", &["file_path", "absolute_path"]).needs_no_approval(),
        // A sub-agent's calls may ask, but its spinner turns meanwhile.
        Tool::subagent("agent"),
        Tool::subagent("task"),
        Tool::question("ask_user_question"),
        Tool::other("list_directory").needs_no_approval(),
        Tool::other("glob").needs_no_approval(),
        Tool::other("grep_search").needs_no_approval(),
        Tool::task_list("todo_write").needs_no_approval(),
        Tool::other("tool_search").needs_no_approval(),
    ],
    gate: Gate::Possible,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, ".qwen"),
    variables: &[SessionVariable::id(ID_VARIABLE)],
    headless_flags: &["-p", "--prompt", "--input-format"],
    row_marks: &[
        r#""type":"user""#,
        r#""type":"assistant""#,
        r#""type":"system""#,
    ],
    tools: TOOLS,
    process: ProcessRule {
        scripts: &["qwen-code/cli.js"],
        options_with_value: &[
            "-m",
            "--model",
            "-p",
            "--prompt",
            "-i",
            "--prompt-interactive",
            "-r",
            "--resume",
            "-e",
            "--extensions",
            "-o",
            "--output-format",
            "--input-format",
            "--approval-mode",
            "--auth-type",
            "--session-id",
            "--worktree",
            "--proxy",
            "--fallback-model",
            "--system-prompt",
            "--append-system-prompt",
            "--output-style",
            "--channel",
            "--mcp-config",
            "--add-dir",
            "--include-directories",
            "--allowed-tools",
            "--core-tools",
            "--exclude-tools",
            "--allowed-mcp-server-names",
            "--openai-api-key",
            "--openai-base-url",
            "--openai-logging-dir",
            "--json-fd",
            "--json-file",
            "--input-file",
            "--max-session-turns",
            "--max-subagent-depth",
            "--sandbox-image",
        ],
        utilities: &[
            "auth",
            "board",
            "channel",
            "extensions",
            "hooks",
            "mcp",
            "review",
            "sandbox",
            "sessions",
            "update",
            "-v",
            "-l",
            "--list-extensions",
        ],
        servers: &["serve", "--acp"],
        relaunches: true,
        ..ProcessRule::NONE
    },
    worktree_marks: &[WORKTREE_MARK],
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The folder that has a folder for each project.
pub fn projects_folder(context: &Context, home: &Path) -> PathBuf {
    match context.path_var(RUNTIME_VARIABLE) {
        Some(runtime) => runtime.join("projects"),
        None => home.join("projects"),
    }
}

pub fn resume(context: &Context) -> ResumeCommand {
    ResumeCommand::new("qwen --resume {id}")
        .inherit_variable(context, HOME_VARIABLE)
        .inherit_variable(context, RUNTIME_VARIABLE)
}
