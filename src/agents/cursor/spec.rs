//! What is constant about Cursor.

use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Resume};

pub static SPEC: AgentSpec = AgentSpec {
    name: "cursor",
    home: |context| context.in_home(".cursor"),
    process: Rule {
        scripts: &["cursor-agent/index.js", "cursor-cli/index.js"],
        valued: &[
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
        ..Rule::NONE
    },
    statuses: &[],
    row_marks: &[r#""role""#, r#""turn_ended""#],
    ..AgentSpec::DEFAULT
};

pub fn resume() -> Resume {
    Resume::new("cursor-agent --resume {id}")
}
