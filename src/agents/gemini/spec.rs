//! What is constant about Gemini CLI.

use std::path::Path;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Tool, Tools};

pub const NAME: &str = "gemini";
const HOME_VARIABLE: &str = "GEMINI_CLI_HOME";
/// Under its sandbox on macOS, Gemini has this second home.
pub const SANDBOX_HOME: &str = ".cache/.gemini";

pub const SHELL_TOOL: &str = "run_shell_command";

const TOOLS: Tools = Tools {
    list: &[
        Tool::write("write_file", &["file_path"]).dropping_at_sign(),
        Tool::edit("replace", &["file_path"]).dropping_at_sign(),
        Tool::shell(SHELL_TOOL, &["command"], &["dir_path", "directory"]),
        Tool::read("read_file", &["file_path", "absolute_path"]).needs_no_approval(),
        Tool::subagent("invoke_agent"),
        Tool::question("ask_user"),
        Tool::other("read_many_files").needs_no_approval(),
        Tool::other("list_directory").needs_no_approval(),
        Tool::other("glob").needs_no_approval(),
        Tool::other("grep_search").needs_no_approval(),
        Tool::task_list("write_todos"),
    ],
    gate: Gate::Possible,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| {
        Some(
            context
                .path_var_or_in_home(HOME_VARIABLE, "")?
                .join(".gemini"),
        )
    },
    headless_flags: &["-p", "--prompt"],
    row_marks: &[
        r#""sessionId""#,
        r#""$set""#,
        r#""$patch""#,
        r#""type":"user""#,
        r#""type":"gemini""#,
        r#""type":"info""#,
    ],
    tools: TOOLS,
    process: ProcessRule {
        executables: &["gemini"],
        scripts: &["gemini", "gemini-cli/gemini.js", "gemini-cli/dist/index.js"],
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
            "-w",
            "--worktree",
            "-o",
            "--output-format",
            "--approval-mode",
            "--policy",
            "--admin-policy",
            "--allowed-mcp-server-names",
            "--allowed-tools",
            "--session-file",
            "--session-id",
            "--include-directories",
        ],
        utilities: &[
            "mcp",
            "extensions",
            "extension",
            "skills",
            "skill",
            "hooks",
            "hook",
            "gemma",
            "models",
            "-v",
            "-l",
            "--list-extensions",
            "--list-models",
            "--list-sessions",
            "--delete-session",
        ],
        servers: &["--acp", "--experimental-acp"],
        relaunches: true,
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The command that resumes the session in `chat`.
pub fn resume(context: &Context, chat: &Path) -> ResumeCommand {
    let is_sandboxed = context
        .in_home(SANDBOX_HOME)
        .is_some_and(|home| chat.starts_with(home));
    let command = if is_sandboxed {
        "gemini --sandbox --resume {id}"
    } else {
        "gemini --resume {id}"
    };
    ResumeCommand::new(command).inherit_variable(context, HOME_VARIABLE)
}
