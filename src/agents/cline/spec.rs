//! What is constant about Cline.

use crate::discover::AgentSpec;
use crate::discover::recognition::Rule;
use crate::transcript::tools::{Gate, Tool, Tools};

const TOOLS: Tools = Tools {
    list: &[
        Tool::shell("run_commands", &[], &["cwd"]),
        Tool::edit("editor", &["path"]),
        Tool::subagent("spawn_agent"),
        Tool::question("ask_question"),
    ],
    gate: Gate::Open,
};

pub static SPEC: AgentSpec = AgentSpec {
    name: "cline",
    home: |context| {
        context
            .path_var("CLINE_DATA_DIR")
            .or_else(|| context.location("CLINE_DIR", ".cline"))
    },
    tools: TOOLS,
    process: Rule {
        executables: &["cline"],
        valued: &[
            "-c",
            "--cwd",
            "-P",
            "--provider",
            "-k",
            "--key",
            "-m",
            "--model",
            "-s",
            "--system",
            "-t",
            "--timeout",
            "--id",
            "--config",
            "--data-dir",
            "--hooks-dir",
            "--auto-approve",
            "--thinking",
            "--compaction",
        ],
        utilities: &[
            "auth",
            "config",
            "plugin",
            "skill",
            "connect",
            "mcp",
            "doctor",
            "history",
            "h",
            "hook",
            "schedule",
            "hub",
            "dashboard",
            "update",
            "version",
            "kanban",
            "-V",
            "--update",
            "--kanban",
        ],
        servers: &["--cline-hub-daemon", "--acp"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};
