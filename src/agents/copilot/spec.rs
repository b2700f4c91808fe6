//! What is constant about GitHub Copilot CLI.

use std::path::Path;

use super::events;
use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume, Variable};
use crate::os::context::Context;

pub const NAME: &str = "copilot";
pub const HOME_VARIABLE: &str = "COPILOT_HOME";
pub const SESSIONS: &str = "session-state";
pub const EVENTS: &str = "events.jsonl";

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.location(HOME_VARIABLE, ".copilot"),
    variables: &[Variable::id("COPILOT_AGENT_SESSION_ID")],
    headless_flags: &["-p", "--prompt"],
    row_marks: &[
        r#""type":"session."#,
        r#""type":"user."#,
        r#""type":"assistant."#,
        r#""type":"system."#,
        r#""type":"hook."#,
    ],
    formats: &[&events::FORMAT, &events::PROCESS_LOG],
    process: Rule {
        executables: &["copilot"],
        servers: &["--acp", "--headless", "--server"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

/// How the session in `<home>/session-state/<id>` is resumed.
pub fn resume(context: &Context, folder: &Path) -> Option<Resume> {
    let home = folder.ancestors().nth(2)?;
    Some(Resume::from_anywhere("copilot --resume={id}").in_profile(
        context,
        HOME_VARIABLE,
        home,
        ".copilot",
    ))
}
