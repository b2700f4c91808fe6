//! What is constant about Autohand.

use crate::discover::AgentSpec;

pub static SPEC: AgentSpec = AgentSpec {
    name: "autohand",
    home: |context| context.path_var_or_in_home("AUTOHAND_HOME", ".autohand"),
    has_registry: true,
    ..AgentSpec::DEFAULT
};
