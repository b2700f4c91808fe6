//! What is constant about Kimi Code.

use super::wire;
use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};
use crate::os::context::Context;

pub const NAME: &str = "kimi";
const HOME_VARIABLE: &str = "KIMI_CODE_HOME";

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.location(HOME_VARIABLE, ".kimi-code"),
    row_marks: &[
        r#""type":"metadata""#,
        r#""type":"turn."#,
        r#""type":"context."#,
        r#""type":"config."#,
        r#""type":"tools."#,
        r#""type":"permission."#,
    ],
    formats: &[&wire::FORMAT],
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
