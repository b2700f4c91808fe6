//! What is constant about Mistral Vibe.

use std::path::Path;

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

pub const NAME: &str = "vibe";
const HOME_VARIABLE: &str = "VIBE_HOME";
pub const SESSIONS: &str = "unified";

const PATH: Names = &["path", "file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("bash", &["command"], &["cwd"]),
        Tool::shell("process.start", &["command"], &["cwd"]),
        Tool::write("write_file", PATH),
        Tool::edit("edit", PATH),
        Tool::edit("search_replace", PATH),
        Tool::read("read_file", PATH),
        Tool::subagent("task"),
    ],
    gate: Gate::Open,
};

/// The name by which the model knows a tool: `bash` for `file_system.bash`.
pub fn short_tool_name(name: &str) -> &str {
    name.trim_start_matches("file_system.")
}

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.location(HOME_VARIABLE, ".vibe"),
    headless_flags: &["-p", "--prompt", "--prompt-file"],
    tools: TOOLS,
    process: Rule {
        executables: &["vibe-rs", "vibe-acp", "vibe-app-server"],
        scripts: &["vibe", "vibe-acp", "vibe-app-server"],
        titles: &["vibe-app-server"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

/// How the session in `<home>/logs/session/unified/<id>`, or in a folder that a setting names, is resumed.
pub fn resume(context: &Context, folder: &Path) -> Option<Resume> {
    let resume = Resume::new("vibe --resume {id}");
    Some(match folder.ancestors().nth(2)?.ends_with("logs/session") {
        true => resume.in_profile(context, HOME_VARIABLE, folder.ancestors().nth(4)?, ".vibe"),
        false => resume.with(context, HOME_VARIABLE),
    })
}
