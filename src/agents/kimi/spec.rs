//! What is constant about Kimi Code.

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

const HOME_VARIABLE: &str = "KIMI_CODE_HOME";

/// The tool that a question to the user is shown as.
pub const QUESTION_TOOL: &str = "AskUserQuestion";
const PATH: Names = &["path", "file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("Bash", &["command"], &["cwd"]),
        Tool::write("Write", PATH),
        Tool::edit("Edit", PATH),
        Tool::read("Read", PATH),
        Tool::subagent("Agent"),
        Tool::subagent("AgentSwarm"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "kimi",
    home: |context| context.location(HOME_VARIABLE, ".kimi-code"),
    row_marks: &[
        r#""type":"metadata""#,
        r#""type":"turn."#,
        r#""type":"context."#,
        r#""type":"config."#,
        r#""type":"tools."#,
        r#""type":"permission."#,
    ],
    tools: TOOLS,
    process: Rule {
        executables: &["kimi"],
        titles: &["kimi-code"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

pub fn resume(context: &Context) -> Resume {
    Resume::new("kimi -S {id}").with(context, HOME_VARIABLE)
}
