//! What is constant about Autohand.

use crate::discover::AgentSpec;

pub const NAME: &str = "autohand";

pub static SPEC: AgentSpec = AgentSpec {
    name: NAME,
    home: |context| context.location("AUTOHAND_HOME", ".autohand"),
    has_registry: true,
    ..AgentSpec::DEFAULT
};
