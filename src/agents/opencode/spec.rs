//! What is constant about opencode, and about Kilo, which is a fork of it.

use std::path::{Path, PathBuf};

use crate::discover::recognition::{ProcessRule, Proof};
use crate::discover::{AgentSpec, RequestLog, ResumeCommand, SessionVariable};
use crate::os::context::Context;
use crate::transcript::tools::{Gate, Names, Tool, Tools};

const DATA_VARIABLE: &str = "XDG_DATA_HOME";
const DEFAULT_DATA: &str = ".local/share";
pub const SESSION_ID_PREFIX: &str = "ses_";

const OPTIONS_WITH_VALUE: &[&str] = &[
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

pub const BASH_TOOL: &str = "bash";
pub const QUESTION_TOOL: &str = "question";
const PATH: Names = &["filePath", "path"];

/// The tools of opencode 1, OpenCode 2 and Kilo. The gates are those of OpenCode 2: once let
/// through, a command has a process, and a tool for files ends at once. The others log when they
/// ask.
pub const TOOLS: Tools = Tools {
    list: &[
        shell(BASH_TOOL),
        shell("shell"),
        shell("background_process"),
        Tool::write("write", PATH).with_gate(Gate::Possible).brief(),
        Tool::edit("edit", PATH).with_gate(Gate::Possible).brief(),
        Tool::edit("multiedit", PATH),
        Tool::patch("apply_patch", &["patchText"]).brief(),
        Tool::patch("patch", &["patchText"]).with_gate(Gate::Possible),
        Tool::read("read", PATH).with_gate(Gate::Possible).brief(),
        Tool::subagent("task").brief(),
        Tool::subagent("subagent").needs_no_approval(),
        Tool::question(QUESTION_TOOL),
        Tool::other("glob").needs_no_approval(),
        Tool::other("grep").needs_no_approval(),
        Tool::other("list").brief(),
        Tool::other("skill").brief(),
        Tool::task_list("todowrite").brief(),
    ],
    gate: Gate::Unobservable,
};

const fn shell(name: &'static str) -> Tool {
    Tool::shell(name, &["command"], &["workdir", "cwd"]).with_gate(Gate::Possible)
}

/// What differs between opencode and Kilo.
pub struct Flavor {
    pub spec: AgentSpec,
    /// The variable that chooses another database.
    pub database_variable: &'static str,
    resume_command: &'static str,
}

pub static OPENCODE: Flavor = Flavor {
    spec: AgentSpec {
        name: "opencode",
        home: |context| data_directory(context, "opencode"),
        variables: &[
            SessionVariable::id("OPENCODE_SESSION_ID"),
            SessionVariable::pid("OPENCODE_PID"),
        ],
        tools: TOOLS,
        process: ProcessRule {
            executables: &["opencode"],
            options_with_value: OPTIONS_WITH_VALUE,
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
            ..ProcessRule::NONE
        },
        request_log: RequestLog::Own,
        ..AgentSpec::DEFAULT
    },
    database_variable: "OPENCODE_DB",
    resume_command: "opencode -s {id}",
};

pub static KILO: Flavor = Flavor {
    spec: AgentSpec {
        name: "kilo",
        home: |context| data_directory(context, "kilo"),
        variables: &[SessionVariable::pid("KILO_PID")],
        tools: TOOLS,
        process: ProcessRule {
            executables: &["kilo"],
            options_with_value: OPTIONS_WITH_VALUE,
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
            proof: Proof::OpenFile("kilo/log/opencode.log"),
            ..ProcessRule::NONE
        },
        request_log: RequestLog::Own,
        ..AgentSpec::DEFAULT
    },
    database_variable: "KILO_DB",
    resume_command: "kilo -s {id}",
};

fn data_directory(context: &Context, agent: &str) -> Option<PathBuf> {
    Some(
        context
            .path_var_or_in_home(DATA_VARIABLE, DEFAULT_DATA)?
            .join(agent),
    )
}

impl Flavor {
    /// How a session in this database is resumed.
    pub fn resume(&self, context: &Context, database: &Path) -> Option<ResumeCommand> {
        let resume = ResumeCommand::from_anywhere(self.resume_command);
        let agent = self.spec.name;
        let has_usual_name = database.ends_with(format!("{agent}/{agent}.db"));
        if has_usual_name {
            let data_home = database.parent()?.parent()?;
            Some(resume.in_profile(context, DATA_VARIABLE, data_home, DEFAULT_DATA))
        } else {
            let resume = resume.inherit_variable(context, DATA_VARIABLE);
            Some(resume.set_variable(self.database_variable, database))
        }
    }
}
