//! What is constant about Claude Code.

use std::path::Path;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, SessionVariable, VariableKind};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::Status;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

pub const NAME: &str = "claude";
pub const HOME_VARIABLE: &str = "CLAUDE_CONFIG_DIR";
pub const DEFAULT_HOME: &str = ".claude";
pub const SOCKET_VARIABLE: &str = "CLAUDE_CODE_MESSAGING_SOCKET";
pub const PID_VARIABLE: &str = "CLAUDE_PID";
pub const ID_VARIABLE: &str = "CLAUDE_CODE_SESSION_ID";

pub const BY_SOCKET: SessionVariable = SessionVariable {
    name: SOCKET_VARIABLE,
    kind: VariableKind::Other,
    names_session: |path, report| report.address.as_deref() == Some(Path::new(path)),
};
pub const BY_ID: SessionVariable = SessionVariable::id(ID_VARIABLE);
const VARIABLES: &[SessionVariable] = &[
    BY_SOCKET,
    SessionVariable {
        name: SOCKET_VARIABLE,
        kind: VariableKind::Other,
        names_session: |path, report| report.pid.is_some() && report.pid == socket_pid(path),
    },
    SessionVariable::pid(PID_VARIABLE),
    BY_ID,
];

const PATH: Names = &["file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::write("Write", PATH),
        Tool::edit("Edit", PATH),
        Tool::edit("MultiEdit", PATH),
        Tool::edit("NotebookEdit", &["notebook_path"]),
        Tool::shell("Bash", &["command"], &["cwd"]).in_bash(),
        Tool::shell("Monitor", &["command"], &["cwd"]).in_bash(),
        Tool::shell("PowerShell", &["command"], &["cwd"]).in_powershell(),
        Tool::remove_worktree("ExitWorktree", &[]),
        Tool::read("Read", PATH),
        Tool::subagent("Agent"),
        Tool::subagent("Task"),
        Tool::question("AskUserQuestion"),
        Tool::task_list("TodoWrite"),
    ],
    gate: Gate::Possible,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, DEFAULT_HOME),
    statuses: &[Status::Idle, Status::Busy, Status::Shell, Status::Waiting],
    variables: VARIABLES,
    has_registry: true,
    sandbox: |context, _| sandbox(context),
    row_marks: &[
        r#""type":"user""#,
        r#""type":"assistant""#,
        r#""type":"summary""#,
        r#""type":"file-history-"#,
        r#""type":"attachment""#,
        r#""type":"system""#,
        r#""type":"progress""#,
        r#"-mode""#,
        r#"-title""#,
        r#""type":"mode""#,
        r#""type":"queue-"#,
        r#""type":"last-prompt""#,
        r#""type":"agent-"#,
    ],
    tools: TOOLS,
    process: ProcessRule {
        executables: &["claude"],
        scripts: &["claude", "claude-code/cli.js"],
        titles: &["claude"],
        options_with_value: &[
            "-p",
            "--print",
            "-r",
            "--resume",
            "-n",
            "--name",
            "-w",
            "--worktree",
            "--model",
            "--agent",
            "--settings",
            "--add-dir",
            "--agent-id",
            "--agent-name",
            "--agent-type",
            "--team-name",
            "--parent-session-id",
        ],
        utilities: &[
            "agents",
            "attach",
            "auth",
            "auto-mode",
            "bg-pty-host",
            "bg-spare",
            "config",
            "daemon",
            "doctor",
            "gateway",
            "import",
            "install",
            "kill",
            "logs",
            "mcp",
            "plugin",
            "plugins",
            "purge",
            "remote-control",
            "respawn",
            "rm",
            "setup-token",
            "stop",
            "update",
            "upgrade",
            "-v",
            "--bg-pty-host",
            "--bg-spare",
            "--chrome-native-host",
            "rg",
            "ugrep",
            "bfs",
        ],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

fn sandbox(context: &Context) -> Option<&'static str> {
    match context.text_var("SANDBOX_RUNTIME") {
        Some("1") => Some("Claude Code's sandbox hides other processes"),
        _ => None,
    }
}

/// The pid in a socket's default name. A socket may be called anything else.
pub fn socket_pid(path: &str) -> Option<Pid> {
    Pid::parse(path.rsplit('/').next()?.strip_suffix(".sock")?)
}
