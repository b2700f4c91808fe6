//! What is constant about Grok Build.

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Variable};
use crate::transcript::tools::{Gate, Tool, Tools, USUAL_DIRECTORY, USUAL_PATH};

pub const HOME_VARIABLE: &str = "GROK_HOME";

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("run_terminal_command", &["command"], USUAL_DIRECTORY),
        Tool::shell("monitor", &["command"], USUAL_DIRECTORY),
        Tool::write("write", USUAL_PATH),
        Tool::edit("search_replace", USUAL_PATH),
        Tool::read("read_file", USUAL_PATH),
        Tool::subagent("spawn_subagent"),
        Tool::question("ask_user_question"),
        Tool::question("exit_plan_mode"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "grok",
    home: |context| context.location(HOME_VARIABLE, ".grok"),
    variables: &[Variable::id("GROK_SESSION_ID")],
    headless_flags: &["-p", "--single", "--prompt-file", "--prompt-json"],
    row_marks: &[r#""sessionUpdate""#],
    tools: TOOLS,
    // Its utilities, and other programs of this name, hold no session's file.
    process: Rule {
        executables: &["grok", "grok-*"],
        valued: &["-p", "--single", "-r", "--resume", "-m", "--model"],
        servers: &["agent", "leader"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};
