//! The agents that are known by their process alone.

use std::path::PathBuf;

use super::Agent;
use crate::discover::recognition::{ProcessRule, Proof};
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::os::context::Context;

const WITHOUT_STATUS: AgentSpec = AgentSpec {
    statuses: &[],
    ..AgentSpec::DEFAULT
};

pub static SPECS: &[AgentSpec] = &[
    AgentSpec {
        name: "amp",
        home: |context| in_data_home(context, "amp"),
        process: ProcessRule {
            executables: &["amp"],
            scripts: &["amp"],
            options_with_value: &[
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
            session_commands: &[
                "last",
                "l",
                "threads/continue/*",
                "threads/c/*",
                "t/continue/*",
                "t/c/*",
            ],
            servers: &["--no-tui"],
            proof: Proof::OpenFile("amp/logs/cli.log"),
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "droid",
        home: |context| {
            // The variable replaces the user's home, and not the `.factory` in it.
            let user_home = context.path_var_or_in_home("FACTORY_HOME_OVERRIDE", "")?;
            Some(user_home.join(".factory"))
        },
        process: ProcessRule {
            executables: &["droid"],
            options_with_value: &[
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
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "auggie",
        home: |context| context.in_home(".augment"),
        process: ProcessRule {
            scripts: &["auggie", "auggie/augment.mjs"],
            options_with_value: &[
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
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "kiro",
        home: |context| context.in_home(".kiro"),
        process: ProcessRule {
            executables: &["kiro-cli"],
            options_with_value: &["--agent", "--model", "--resume-id"],
            session_commands: &["chat/*"],
            servers: &["acp"],
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "goose",
        home: |context| in_data_home(context, "goose"),
        process: ProcessRule {
            executables: &["goose"],
            options_with_value: &[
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
            session_commands: &["session", "s", "run/*"],
            servers: &["acp", "serve", "mcp"],
            proof: Proof::OpenFile("sessions/sessions.db"),
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "crush",
        home: |context| in_data_home(context, "crush"),
        process: ProcessRule {
            executables: &["crush"],
            options_with_value: &[
                "-c",
                "--cwd",
                "-D",
                "--data-dir",
                "-s",
                "--session",
                "-H",
                "--host",
            ],
            session_commands: &["run/*"],
            servers: &["server"],
            proof: Proof::OpenFile("crush.db"),
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
    AgentSpec {
        name: "aider",
        home: |context| context.in_home(".aider"),
        process: ProcessRule {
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
            ..ProcessRule::NONE
        },
        ..WITHOUT_STATUS
    },
];

fn in_data_home(context: &Context, name: &str) -> Option<PathBuf> {
    let data_home = context.path_var_or_in_home("XDG_DATA_HOME", ".local/share")?;
    Some(data_home.join(name))
}

/// The reader that gives a row, with no id and no status, for each of an agent's processes.
pub struct ProcessOnly(pub &'static AgentSpec);

impl Agent for ProcessOnly {
    fn spec(&self) -> &'static AgentSpec {
        self.0
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        processes::read_if_installed(self.0, scan, |_, findings| {
            processes::find_sessions(self.0, scan, request, findings)
                .into_iter()
                .map(|(report, _)| report)
                .collect()
        })
    }
}
