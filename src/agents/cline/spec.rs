//! What is constant about Cline.

use std::path::PathBuf;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Tool, Tools};

const HOME_VARIABLE: &str = "CLINE_DIR";
const DEFAULT_HOME: &str = ".cline";
const DATA_VARIABLE: &str = "CLINE_DATA_DIR";

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("run_commands", &[], &["cwd"]),
        Tool::edit("editor", &["path"]),
        Tool::subagent("spawn_agent"),
        Tool::question("ask_question"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "cline",
    home: |context| {
        context
            .path_var(DATA_VARIABLE)
            .or_else(|| context.path_var_or_in_home(HOME_VARIABLE, DEFAULT_HOME))
    },
    tools: TOOLS,
    process: ProcessRule {
        executables: &["cline"],
        options_with_value: &[
            "-c",
            "--cwd",
            "-P",
            "--provider",
            "-k",
            "--key",
            "-m",
            "--model",
            "-s",
            "--system",
            "-t",
            "--timeout",
            "--id",
            "--config",
            "--data-dir",
            "--hooks-dir",
            "--auto-approve",
            "--thinking",
            "--compaction",
        ],
        utilities: &[
            "auth",
            "config",
            "plugin",
            "skill",
            "connect",
            "mcp",
            "doctor",
            "history",
            "h",
            "hook",
            "schedule",
            "hub",
            "dashboard",
            "update",
            "version",
            "kanban",
            "-V",
            "--update",
            "--kanban",
        ],
        servers: &["--cline-hub-daemon", "--acp"],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// The directory that has a folder for each session.
pub fn sessions_directory(context: &Context) -> Option<PathBuf> {
    if let Some(sessions) = context.path_var("CLINE_SESSION_DATA_DIR") {
        return Some(sessions);
    }
    if let Some(data) = context.path_var(DATA_VARIABLE) {
        return Some(data.join("sessions"));
    }
    let home = context.path_var_or_in_home(HOME_VARIABLE, DEFAULT_HOME)?;
    Some(home.join("data/sessions"))
}

pub fn resume(context: &Context) -> ResumeCommand {
    ResumeCommand::new("cline --id {id}")
        .inherit_variable(context, HOME_VARIABLE)
        .inherit_variable(context, DATA_VARIABLE)
}
