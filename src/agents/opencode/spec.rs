//! What is constant about opencode, and about Kilo, which is a fork of it.

use std::path::Path;

use crate::discover::recognition::{Proof, Rule};
use crate::discover::{AgentSpec, Resume, Variable};
use crate::os::context::Context;

const DATA_VARIABLE: &str = "XDG_DATA_HOME";
const DEFAULT_DATA: &str = ".local/share";
const OPENCODE_OPTIONS: &[&str] = &[
    "-m",
    "--model",
    "-s",
    "--session",
    "--agent",
    "--prompt",
    "--port",
    "--hostname",
    "--log-level",
    "--cors",
    "--mdns-domain",
];

pub struct Flavor {
    pub spec: AgentSpec,
    pub database_variable: &'static str,
    resume: &'static str,
}

pub static OPENCODE: Flavor = Flavor {
    spec: AgentSpec {
        name: "opencode",
        home: |context| {
            Some(
                context
                    .location(DATA_VARIABLE, DEFAULT_DATA)?
                    .join("opencode"),
            )
        },
        variables: &[
            Variable::id("OPENCODE_SESSION_ID"),
            Variable::pid("OPENCODE_PID"),
        ],
        process: Rule {
            executables: &["opencode"],
            valued: OPENCODE_OPTIONS,
            utilities: &[
                "attach",
                "agent",
                "auth",
                "completion",
                "console",
                "db",
                "debug",
                "export",
                "generate",
                "github",
                "import",
                "mcp",
                "models",
                "plug",
                "plugin",
                "pr",
                "providers",
                "session",
                "stats",
                "uninstall",
                "upgrade",
                "x",
                "api",
                "service",
                "reload",
                "pair",
                "-v",
                "--attach",
            ],
            servers: &["serve", "web", "acp"],
            ..Rule::NONE
        },
        ..AgentSpec::DEFAULT
    },
    database_variable: "OPENCODE_DB",
    resume: "opencode -s {id}",
};

pub static KILO: Flavor = Flavor {
    spec: AgentSpec {
        name: "kilo",
        home: |context| Some(context.location(DATA_VARIABLE, DEFAULT_DATA)?.join("kilo")),
        variables: &[Variable::pid("KILO_PID")],
        process: Rule {
            executables: &["kilo"],
            valued: OPENCODE_OPTIONS,
            utilities: &[
                "attach",
                "agent",
                "auth",
                "cloud",
                "completion",
                "config",
                "console",
                "db",
                "debug",
                "export",
                "github",
                "help",
                "import",
                "mcp",
                "models",
                "plugin",
                "pr",
                "profile",
                "remote",
                "roll-call",
                "session",
                "stats",
                "uninstall",
                "upgrade",
                "worktree",
                "-v",
                "--attach",
            ],
            servers: &["serve", "web", "acp", "daemon"],
            proof: Proof::Holds("kilo/log/opencode.log"),
            ..Rule::NONE
        },
        ..AgentSpec::DEFAULT
    },
    database_variable: "KILO_DB",
    resume: "kilo -s {id}",
};

impl Flavor {
    /// How a session in this database is resumed.
    pub fn resume(&self, context: &Context, database: &Path) -> Option<Resume> {
        let resume = Resume::from_anywhere(self.resume);
        Some(
            if database.ends_with(format!("{0}/{0}.db", self.spec.name)) {
                resume.in_profile(
                    context,
                    DATA_VARIABLE,
                    database.ancestors().nth(2)?,
                    DEFAULT_DATA,
                )
            } else {
                resume
                    .with(context, DATA_VARIABLE)
                    .setting(self.database_variable, database)
            },
        )
    }
}
