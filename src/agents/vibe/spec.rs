//! What is constant about Mistral Vibe.

use std::path::Path;

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, RequestLog, ResumeCommand};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

const HOME_VARIABLE: &str = "VIBE_HOME";
const DEFAULT_HOME: &str = ".vibe";
/// Where Vibe saves sessions and locks, within its home. A setting can name another root.
pub const DEFAULT_ROOT: &str = "logs/session";
/// The folder, within a root, that has a folder for each session.
pub const SESSIONS_FOLDER: &str = "unified";

/// The tool that a question to the user is shown as.
pub const QUESTION_TOOL: &str = "ask_user_question";
const PATH: Names = &["path", "file_path"];

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("bash", &["command"], &["cwd"]),
        Tool::shell("git_bash", &["command"], &["cwd"]).in_bash(),
        Tool::shell("powershell", &["command"], &["cwd"]).in_powershell(),
        Tool::shell("process.start", &["command"], &["cwd"]),
        Tool::write("write_file", PATH),
        Tool::edit("edit", PATH),
        Tool::edit("search_replace", PATH),
        Tool::read("read_file", PATH),
        Tool::task_list("vibe.todo"),
        Tool::subagent("task"),
        Tool::subagent("agents.spawn"),
        Tool::question("ui.ask_user_question").needs_no_approval(),
    ],
    gate: Gate::Open,
};

/// The name by which the model knows a tool: `bash` for `file_system.bash`.
pub fn short_tool_name(name: &str) -> &str {
    name.trim_start_matches("file_system.")
}

pub static SPEC: AgentSpec = AgentSpec {
    name: "vibe",
    home: |context| context.path_var_or_in_home(HOME_VARIABLE, DEFAULT_HOME),
    headless_flags: &["-p", "--prompt", "--prompt-file"],
    has_subagent_sessions: true,
    tools: TOOLS,
    process: ProcessRule {
        executables: &["vibe-rs", "vibe-acp", "vibe-app-server"],
        scripts: &["vibe", "vibe-acp", "vibe-app-server"],
        titles: &["vibe-app-server"],
        ..ProcessRule::NONE
    },
    request_log: RequestLog::Own,
    ..AgentSpec::DEFAULT
};

/// How the session in `folder`, which is `<root>/unified/<id>`, is resumed.
pub fn resume(context: &Context, folder: &Path) -> Option<ResumeCommand> {
    let resume = ResumeCommand::new("vibe --resume {id}");
    let root = folder.parent()?.parent()?;
    if root.ends_with(DEFAULT_ROOT) {
        let home = root.parent()?.parent()?;
        Some(resume.in_profile(context, HOME_VARIABLE, home, DEFAULT_HOME))
    } else {
        Some(resume.inherit_variable(context, HOME_VARIABLE))
    }
}
