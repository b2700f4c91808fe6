//! What is constant about Antigravity.

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};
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

pub fn resume() -> Resume {
    Resume::new("agy --conversation {id}")
}
