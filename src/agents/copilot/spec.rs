//! What is constant about GitHub Copilot CLI.

use std::path::Path;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

pub const NAME: &str = "copilot";
pub const HOME_VARIABLE: &str = "COPILOT_HOME";
const DEFAULT_HOME: &str = ".copilot";
/// The folder in the home that has a folder for each session.
pub const SESSIONS_FOLDER: &str = "session-state";
/// The log in a session's folder.
pub const EVENTS_FILE: &str = "events.jsonl";

const PATH: Names = &["path", "file_path"];
const PATCH: Names = &["input", "patchText"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("bash", &["command"], &["cwd"]).in_bash(),
        Tool::shell("powershell", &["command"], &["cwd"]).in_powershell(),
        Tool::write("create", PATH),
        Tool::edit("edit", PATH),
        Tool::patch("apply_patch", PATCH),
        Tool::read("view", PATH),
        Tool::read("str_replace_editor", PATH).when("command", "view"),
        Tool::write("str_replace_editor", PATH).when("command", "create"),
        Tool::edit("str_replace_editor", PATH),
        Tool::subagent("task"),
        Tool::question("ask_user"),
        // A plugin's hook is told Claude Code's names of tools, with Copilot's arguments. `Bash`
        // also stands for `powershell`.
        Tool::shell("Bash", &["command"], &["cwd"]),
        Tool::write("Write", PATH),
        Tool::edit("Edit", PATH).or_patch(PATCH),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, DEFAULT_HOME),
    variables: &[SessionVariable::id("COPILOT_AGENT_SESSION_ID")],
    headless_flags: &["-p", "--prompt"],
    row_marks: &[
        r#""type":"session."#,
        r#""type":"user."#,
        r#""type":"assistant."#,
        r#""type":"system."#,
        r#""type":"hook."#,
    ],
    tools: TOOLS,
    process: ProcessRule {
        executables: &["copilot"],
        servers: &["--acp", "--headless", "--server"],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The command that resumes the session in `<home>/session-state/<id>`.
pub fn resume(context: &Context, folder: &Path) -> Option<ResumeCommand> {
    let home = folder.parent()?.parent()?;
    let command = ResumeCommand::from_anywhere("copilot --resume={id}");
    Some(command.in_profile(context, HOME_VARIABLE, home, DEFAULT_HOME))
}
