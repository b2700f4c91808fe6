//! What is constant about Cursor.

use crate::discover::recognition::ProcessRule;
use crate::discover::{AgentSpec, ResumeCommand};

pub static SPEC: AgentSpec = AgentSpec {
    name: "cursor",
    home: |context| context.in_home(".cursor"),
    process: ProcessRule {
        scripts: &["cursor-agent/index.js", "cursor-cli/index.js"],
        options_with_value: &[
            "-m",
            "--model",
            "--resume",
            "--output-format",
            "--api-key",
            "--workspace",
        ],
        utilities: &[
            "login",
            "logout",
            "status",
            "whoami",
            "about",
            "update",
            "upgrade",
            "mcp",
            "models",
            "create-chat",
            "generate-rule",
            "install-shell-integration",
            "uninstall-shell-integration",
            "-v",
            "--list-models",
        ],
        servers: &["worker", "worker-server", "acp"],
        ..ProcessRule::NONE
    },
    statuses: &[],
    row_marks: &[r#""role""#, r#""turn_ended""#],
    ..AgentSpec::DEFAULT
};

pub fn resume() -> ResumeCommand {
    ResumeCommand::new("cursor-agent --resume {id}")
}
