//! What is constant about Antigravity.

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, ResumeCommand};
use crate::session::Status;

pub static SPEC: AgentSpec = AgentSpec {
    name: "antigravity",
    home: |context| context.in_home(".gemini/antigravity-cli"),
    // A request for approval is not logged.
    statuses: &[Status::Idle, Status::Busy],
    row_marks: &[r#""step_index""#],
    process: ProcessRule {
        executables: &["agy"],
        ..ProcessRule::NONE
    },
    ..AgentSpec::DEFAULT
};

pub fn resume() -> ResumeCommand {
    ResumeCommand::new("agy --conversation {id}")
}
