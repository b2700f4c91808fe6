//! What is constant about Kimi Code.

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

const HOME_VARIABLE: &str = "KIMI_CODE_HOME";

/// The tool that a question to the user is shown as.
pub const QUESTION_TOOL: &str = "AskUserQuestion";
const PATH: Names = &["path", "file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("Bash", &["command"], &["cwd"]).in_bash(),
        Tool::append("Write", PATH),
        Tool::write("Write", PATH),
        Tool::edit("Edit", PATH),
        Tool::read("Read", PATH),
        // The wait for an answer is a request of its own.
        Tool::question(QUESTION_TOOL).with_gate(Gate::Open),
        Tool::task_list("TodoList"),
        Tool::subagent("Agent"),
        Tool::subagent("AgentSwarm"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "kimi",
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, ".kimi-code"),
    row_marks: &[
        r#""type":"metadata""#,
        r#""type":"turn."#,
        r#""type":"context."#,
        r#""type":"config."#,
        r#""type":"tools."#,
        r#""type":"permission."#,
    ],
    tools: TOOLS,
    process: ProcessRule {
        executables: &["kimi"],
        // On Windows a title leaves the command line as it is.
        scripts: &["kimi-code/main.mjs"],
        titles: &["kimi-code"],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

pub fn resume(context: &Context) -> ResumeCommand {
    ResumeCommand::new("kimi -S {id}").inherit_variable(context, HOME_VARIABLE)
}
