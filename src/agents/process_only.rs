//! The agents that are known by their process alone.

use std::path::PathBuf;

use super::Agent;
use crate::discover::recognition::{Proof, Rule};
use crate::discover::{AgentSpec, Findings, Request, Scan, processes};
use crate::os::context::Context;

const WITHOUT_STATUS: AgentSpec = AgentSpec {
    statuses: &[],
    ..AgentSpec::DEFAULT
};

pub static SPECS: &[AgentSpec] = &[
    AgentSpec {
        name: "amp",
        home: |context| in_data_home(context, "amp"),
        process: Rule {
            executables: &["amp"],
            scripts: &["amp"],
            valued: &[
                "-x",
                "--execute",
                "-m",
                "--mode",
                "-l",
                "--label",
                "--visibility",
                "--settings-file",
                "--log-level",
                "--log-file",
                "--mcp-config",
                "--features",
                "--executor",
                "--attach",
                "--project",
                "--title",
            ],
            commands: &[
                "last",
                "l",
                "threads/continue/*",
                "threads/c/*",
                "t/continue/*",
                "t/c/*",
            ],
            servers: &["--no-tui"],
            proof: Proof::Holds("amp/logs/cli.log"),
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "droid",
        home: |context| {
            // The variable replaces the user's home, and not the `.factory` in it.
            let user_home = context.location("FACTORY_HOME_OVERRIDE", "")?;
            Some(user_home.join(".factory"))
        },
        process: Rule {
            executables: &["droid"],
            valued: &[
                "-r",
                "--resume",
                "-w",
                "--worktree",
                "--fork",
                "--cwd",
                "--auto",
                "--settings",
                "--append-system-prompt",
            ],
            utilities: &[
                "search", "find", "update", "mcp", "plugin", "computer", "doctor", "help", "-v",
            ],
            servers: &["daemon", "--input-format"],
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "auggie",
        home: |context| context.in_home(".augment"),
        process: Rule {
            scripts: &["auggie", "auggie/augment.mjs"],
            valued: &[
                "-i",
                "--instruction",
                "-m",
                "--model",
                "-r",
                "--resume",
                "-w",
                "--workspace-root",
            ],
            utilities: &[
                "login", "logout", "token", "account", "mcp", "model", "models", "tools", "rules",
                "plugin", "upgrade", "session", "-V",
            ],
            servers: &["--mcp", "--acp"],
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "kiro",
        home: |context| context.in_home(".kiro"),
        process: Rule {
            executables: &["kiro-cli"],
            valued: &["--agent", "--model", "--resume-id"],
            commands: &["chat/*"],
            servers: &["acp"],
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "goose",
        home: |context| in_data_home(context, "goose"),
        process: Rule {
            executables: &["goose"],
            valued: &[
                "-n",
                "--name",
                "--session-id",
                "--id",
                "--path",
                "--max-turns",
                "--max-tool-repetitions",
                "--with-extension",
                "--with-builtin",
                "--with-streamable-http-extension",
                "--container",
                "--provider",
                "--model",
                "--system",
            ],
            commands: &["session", "s", "run/*"],
            servers: &["acp", "serve", "mcp"],
            proof: Proof::Holds("sessions/sessions.db"),
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "crush",
        home: |context| in_data_home(context, "crush"),
        process: Rule {
            executables: &["crush"],
            valued: &[
                "-c",
                "--cwd",
                "-D",
                "--data-dir",
                "-s",
                "--session",
                "-H",
                "--host",
            ],
            commands: &["run/*"],
            servers: &["server"],
            proof: Proof::Holds("crush.db"),
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "aider",
        home: |context| context.in_home(".aider"),
        process: Rule {
            scripts: &["aider"],
            utilities: &[
                "--list-models",
                "--models",
                "--upgrade",
                "--update",
                "--just-check-update",
                "--show-repo-map",
                "--shell-completions",
            ],
            ..Rule::NONE
        },
        ..WITHOUT_STATUS
    },
];

fn in_data_home(context: &Context, name: &str) -> Option<PathBuf> {
    let data_home = context.location("XDG_DATA_HOME", ".local/share")?;
    Some(data_home.join(name))
}

/// The reader that gives a row, with no id and no status, for each of an agent's processes.
pub struct ProcessOnly(pub &'static AgentSpec);

impl Agent for ProcessOnly {
    fn spec(&self) -> &'static AgentSpec {
        self.0
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(self.0, scan, |_, findings| {
            processes::sessions(self.0, scan, request, findings)
                .into_iter()
                .map(|(report, _)| report)
                .collect()
        })
    }
}
