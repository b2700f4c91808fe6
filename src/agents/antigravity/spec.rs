//! What is constant about Antigravity.

use crate::discover::AgentSpec;
use crate::discover::recognition::Rule;
use crate::session::Status;

pub static SPEC: AgentSpec = AgentSpec {
    name: "antigravity",
    home: |context| context.in_home(".gemini/antigravity-cli"),
    // A request for approval is not logged.
    statuses: &[Status::Idle, Status::Busy],
    row_marks: &[r#""step_index""#],
    process: Rule {
        executables: &["agy"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};
