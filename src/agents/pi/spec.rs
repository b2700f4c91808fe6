//! What is constant about pi.

use std::path::PathBuf;

use crate::discover::recognition::{ProcessRule, Proof};
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::input::file::{self, MIB};
use crate::input::json;
use crate::os::context::Context;
use crate::session::Status;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

pub const NAME: &str = "pi";
pub const HOME_VARIABLE: &str = "PI_CODING_AGENT_DIR";
/// This variable names one directory that holds the sessions of all projects, side by side.
pub const SESSIONS_VARIABLE: &str = "PI_CODING_AGENT_SESSION_DIR";
pub const ID_VARIABLE: &str = "PI_SESSION_ID";
pub const FILE_VARIABLE: &str = "PI_SESSION_FILE";
/// The folder in the home that has a folder for each project.
pub const SESSIONS_FOLDER: &str = "sessions";

const PATH: Names = &["path", "file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("bash", &["command"], &[]).in_bash(),
        Tool::shell("powershell", &["command"], &[]).in_powershell(),
        Tool::write("write", PATH).dropping_at_sign(),
        Tool::edit("edit", PATH).dropping_at_sign(),
        Tool::read("read", PATH),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| {
        context
            .path_var(SESSIONS_VARIABLE)
            .or_else(|| settings_home(context))
    },
    // Only extensions ask for approval, and the log does not show that.
    statuses: &[Status::Idle, Status::Busy],
    variables: &[SessionVariable::id(ID_VARIABLE)],
    row_marks: &[r#""type":"session"#, r#""type":"message""#, r#""parentId""#],
    tools: TOOLS,
    process: ProcessRule {
        executables: &["pi"],
        scripts: &[
            "pi-coding-agent/cli.js",
            "pi-coding-agent/rpc-entry.js",
            "pi",
        ],
        titles: &["pi", "pi-rpc"],
        options_with_value: &[
            "--provider",
            "--model",
            "--api-key",
            "--system-prompt",
            "--append-system-prompt",
            "--mode",
            "--session",
            "--session-id",
            "--fork",
            "--session-dir",
            "--agent-dir",
            "-n",
            "--name",
            "--models",
            "-t",
            "--tools",
            "-xt",
            "--exclude-tools",
            "--thinking",
            "-e",
            "--extension",
            "--skill",
            "--prompt-template",
            "--theme",
            "--use-theme",
            "--tui-mode",
            "-p",
            "--print",
        ],
        utilities: &[
            "install",
            "remove",
            "uninstall",
            "update",
            "list",
            "config",
            "auth",
            "mcp",
            "-v",
            "--export",
            "--list-models",
        ],
        proof: Proof::FileBeside("package.json"),
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The one directory that holds the sessions of all projects, if a variable or a setting names one.
pub fn flat_directory(context: &Context) -> Option<PathBuf> {
    if let Some(directory) = context.path_var(SESSIONS_VARIABLE) {
        return Some(directory);
    }
    let contents = file::read(&settings_home(context)?.join("settings.json"), MIB).ok()?;
    let settings = json::object(&contents.text).ok()?;
    context.configured_path(&settings.get("sessionDir").exact()?)
}

/// The directory with pi's settings. The sessions are in it too, unless they have been moved.
pub fn settings_home(context: &Context) -> Option<PathBuf> {
    context.path_var_or_in_home(HOME_VARIABLE, ".pi/agent")
}

pub fn resume(context: &Context) -> ResumeCommand {
    ResumeCommand::new("pi --session {id}")
        .inherit_variable(context, HOME_VARIABLE)
        .inherit_variable(context, SESSIONS_VARIABLE)
}
