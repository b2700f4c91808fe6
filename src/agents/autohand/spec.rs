//! What is constant about Autohand.

use crate::discover::AgentSpec;

pub static SPEC: AgentSpec = AgentSpec {
    name: "autohand",
    home: |context| context.location("AUTOHAND_HOME", ".autohand"),
    has_registry: true,
    ..AgentSpec::DEFAULT
};
