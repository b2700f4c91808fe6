//! What is constant about Grok Build.

use std::path::Path;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Tool, Tools, USUAL_DIRECTORY, USUAL_PATH};

const HOME_VARIABLE: &str = "GROK_HOME";

pub const SHELL_TOOL: &str = "run_terminal_command";

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell(SHELL_TOOL, &["command"], USUAL_DIRECTORY),
        Tool::shell("monitor", &["command"], USUAL_DIRECTORY),
        Tool::write("write", USUAL_PATH),
        Tool::write("search_replace", USUAL_PATH).when("old_string", ""),
        Tool::edit("search_replace", USUAL_PATH),
        Tool::edit("hashline_edit", USUAL_PATH),
        Tool::read("read_file", USUAL_PATH),
        Tool::subagent("spawn_subagent"),
        Tool::question("ask_user_question"),
        Tool::question("exit_plan_mode"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "grok",
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, ".grok"),
    variables: &[SessionVariable::id("GROK_SESSION_ID")],
    headless_flags: &["-p", "--single", "--prompt-file", "--prompt-json"],
    row_marks: &[r#""sessionUpdate""#],
    has_subagent_sessions: true,
    tools: TOOLS,
    // Grok's utilities, and other programs of this name, hold no session's file.
    process: ProcessRule {
        executables: &["grok", "grok-*"],
        options_with_value: &["-p", "--single", "-r", "--resume", "-m", "--model"],
        servers: &["agent", "leader"],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::WithSubagentSessions,
    ..AgentSpec::DEFAULT
};

pub fn resume(context: &Context) -> ResumeCommand {
    ResumeCommand::new("grok --resume {id}").inherit_variable(context, HOME_VARIABLE)
}

/// Grok's home, given a session's folder, which is `<home>/sessions/<directory>/<id>`.
pub fn home_of_session(folder: &Path) -> Option<&Path> {
    folder.ancestors().nth(3)
}
