//! The table of how each agent's processes look.

use super::rule::{Proof, Rule};

/// The launchers of npm packages, such as `node …/codex`, fit no rule.
pub const AGENTS: &[Rule] = &[
    Rule {
        agent: "codex",
        executables: &["codex", "codex-*"],
        valued: &[
            "-c", "--config", "-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a",
            "--ask-for-approval", "-C", "--cd", "-i", "--image", "--enable", "--disable", "--add-dir",
            "--local-provider",
        ],
        utilities: &["codex-linux-sandbox", "codex-execve-wrapper", "apply_patch"],
        servers: &["app-server", "mcp-server"],
        ..Rule::NONE
    },
    Rule {
        agent: "opencode",
        executables: &["opencode"],
        valued: OPENCODE_OPTIONS,
        utilities: &[
            "attach", "agent", "auth", "completion", "console", "db", "debug", "export", "generate",
            "github", "import", "mcp", "models", "plug", "plugin", "pr", "providers", "session", "stats",
            "uninstall", "upgrade", "x", "-v", "--attach",
        ],
        servers: &["serve", "web", "acp"],
        ..Rule::NONE
    },
    Rule {
        agent: "gemini",
        executables: &["gemini"],
        scripts: &["gemini", "gemini-cli/gemini.js", "gemini-cli/dist/index.js"],
        valued: &[
            "-m", "--model", "-p", "--prompt", "-i", "--prompt-interactive", "-r", "--resume", "-e",
            "--extensions", "-w", "--worktree", "-o", "--output-format", "--approval-mode", "--policy",
            "--admin-policy", "--allowed-mcp-server-names", "--allowed-tools", "--session-file",
            "--session-id", "--include-directories",
        ],
        utilities: &[
            "mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models", "-v",
            "-l", "--list-extensions", "--list-models", "--list-sessions", "--delete-session",
        ],
        relaunches: true,
        ..Rule::NONE
    },
    Rule {
        agent: "pi",
        executables: &["pi"],
        scripts: &["pi-coding-agent/cli.js", "pi-coding-agent/rpc-entry.js", "pi"],
        titles: &["pi", "pi-rpc"],
        valued: &[
            "--provider", "--model", "--api-key", "--system-prompt", "--append-system-prompt", "--mode",
            "--session", "--session-id", "--fork", "--session-dir", "--agent-dir", "-n", "--name",
            "--models", "-t", "--tools", "-xt", "--exclude-tools", "--thinking", "-e", "--extension",
            "--skill", "--prompt-template", "--theme", "--use-theme", "--tui-mode", "-p", "--print",
        ],
        utilities: &[
            "install", "remove", "uninstall", "update", "list", "config", "auth", "mcp", "-v", "--export",
            "--list-models",
        ],
        proof: Proof::Beside("package.json"),
        ..Rule::NONE
    },
    Rule {
        agent: "copilot",
        executables: &["copilot"],
        servers: &["--acp", "--headless", "--server"],
        ..Rule::NONE
    },
    Rule {
        agent: "qwen",
        scripts: &["qwen-code/cli.js"],
        valued: &[
            "-m", "--model", "-p", "--prompt", "-i", "--prompt-interactive", "-r", "--resume", "-e",
            "--extensions", "-o", "--output-format", "--input-format", "--approval-mode", "--auth-type",
            "--session-id", "--worktree", "--proxy", "--fallback-model", "--system-prompt",
            "--append-system-prompt", "--output-style", "--channel", "--mcp-config", "--add-dir",
            "--include-directories", "--allowed-tools", "--core-tools", "--exclude-tools",
            "--allowed-mcp-server-names", "--openai-api-key", "--openai-base-url", "--openai-logging-dir",
            "--json-fd", "--json-file", "--input-file", "--max-session-turns", "--max-subagent-depth",
            "--sandbox-image",
        ],
        utilities: &[
            "auth", "board", "channel", "extensions", "hooks", "mcp", "review", "sandbox", "sessions",
            "update", "-v", "-l", "--list-extensions",
        ],
        servers: &["serve", "--acp"],
        relaunches: true,
        ..Rule::NONE
    },
    Rule {
        agent: "vibe",
        executables: &["vibe-rs", "vibe-acp", "vibe-app-server"],
        scripts: &["vibe", "vibe-acp", "vibe-app-server"],
        titles: &["vibe-app-server"],
        ..Rule::NONE
    },
    Rule { agent: "kimi", titles: &["kimi-code"], ..Rule::NONE },
    Rule {
        agent: "kilo",
        executables: &["kilo"],
        valued: OPENCODE_OPTIONS,
        utilities: &[
            "attach", "agent", "auth", "cloud", "completion", "config", "console", "db", "debug", "export",
            "github", "help", "import", "mcp", "models", "plugin", "pr", "profile", "remote", "roll-call",
            "session", "stats", "uninstall", "upgrade", "worktree", "-v", "--attach",
        ],
        servers: &["serve", "web", "acp", "daemon"],
        proof: Proof::Holds("kilo/log/opencode.log"),
        ..Rule::NONE
    },
    Rule {
        agent: "cursor",
        scripts: &["cursor-agent/index.js", "cursor-cli/index.js"],
        valued: &["-m", "--model", "--resume", "--output-format", "--api-key", "--workspace"],
        utilities: &[
            "login", "logout", "status", "whoami", "about", "update", "upgrade", "mcp", "models",
            "create-chat", "generate-rule", "install-shell-integration", "uninstall-shell-integration", "-v",
            "--list-models",
        ],
        servers: &["worker", "worker-server", "acp"],
        ..Rule::NONE
    },
    Rule {
        agent: "amp",
        executables: &["amp"],
        scripts: &["amp"],
        valued: &[
            "-x", "--execute", "-m", "--mode", "-l", "--label", "--visibility", "--settings-file",
            "--log-level", "--log-file", "--mcp-config", "--features", "--executor", "--attach", "--project",
            "--title",
        ],
        commands: &["last", "l", "threads/continue/*", "threads/c/*", "t/continue/*", "t/c/*"],
        servers: &["--no-tui"],
        proof: Proof::Holds("amp/logs/cli.log"),
        ..Rule::NONE
    },
    Rule {
        agent: "droid",
        executables: &["droid"],
        valued: &[
            "-r", "--resume", "-w", "--worktree", "--fork", "--cwd", "--auto", "--settings",
            "--append-system-prompt",
        ],
        utilities: &["search", "find", "update", "mcp", "plugin", "computer", "doctor", "help", "-v"],
        servers: &["daemon", "--input-format"],
        ..Rule::NONE
    },
    Rule {
        agent: "auggie",
        scripts: &["auggie", "auggie/augment.mjs"],
        valued: &["-i", "--instruction", "-m", "--model", "-r", "--resume", "-w", "--workspace-root"],
        utilities: &[
            "login", "logout", "token", "account", "mcp", "model", "models", "tools", "rules", "plugin",
            "upgrade", "session", "-V",
        ],
        servers: &["--mcp", "--acp"],
        ..Rule::NONE
    },
    Rule {
        agent: "kiro",
        executables: &["kiro-cli"],
        valued: &["--agent", "--model", "--resume-id"],
        commands: &["chat/*"],
        servers: &["acp"],
        ..Rule::NONE
    },
    Rule {
        agent: "goose",
        executables: &["goose"],
        valued: &[
            "-n", "--name", "--session-id", "--id", "--path", "--max-turns", "--max-tool-repetitions",
            "--with-extension", "--with-builtin", "--with-streamable-http-extension", "--container",
            "--provider", "--model", "--system",
        ],
        commands: &["session", "s", "run/*"],
        servers: &["acp", "serve", "mcp"],
        proof: Proof::Holds("sessions/sessions.db"),
        ..Rule::NONE
    },
    Rule {
        agent: "crush",
        executables: &["crush"],
        valued: &["-c", "--cwd", "-D", "--data-dir", "-s", "--session", "-H", "--host"],
        commands: &["run/*"],
        servers: &["server"],
        proof: Proof::Holds("crush.db"),
        ..Rule::NONE
    },
    Rule {
        agent: "cline",
        executables: &["cline"],
        valued: &[
            "-c", "--cwd", "-P", "--provider", "-k", "--key", "-m", "--model", "-s", "--system", "-t",
            "--timeout", "--id", "--config", "--data-dir", "--hooks-dir", "--auto-approve", "--thinking",
            "--compaction",
        ],
        utilities: &[
            "auth", "config", "plugin", "skill", "connect", "mcp", "doctor", "history", "h", "hook",
            "schedule", "hub", "dashboard", "update", "version", "kanban", "-V", "--update", "--kanban",
        ],
        servers: &["--cline-hub-daemon", "--acp"],
        ..Rule::NONE
    },
    Rule {
        agent: "aider",
        scripts: &["aider"],
        utilities: &[
            "--list-models", "--models", "--upgrade", "--update", "--just-check-update", "--show-repo-map",
            "--shell-completions",
        ],
        ..Rule::NONE
    },
];

/// Its records list it, so this is only for finding one that has none.
pub const CLAUDE: &[Rule] = &[Rule {
    agent: "claude",
    executables: &["claude"],
    scripts: &["claude", "claude-code/cli.js"],
    titles: &["claude"],
    valued: &[
        "-p", "--print", "-r", "--resume", "-n", "--name", "-w", "--worktree", "--model", "--agent",
        "--settings", "--add-dir",
    ],
    utilities: &[
        "agents", "attach", "auth", "auto-mode", "bg-pty-host", "bg-spare", "config", "daemon", "doctor",
        "gateway", "import", "install", "kill", "logs", "mcp", "plugin", "plugins", "purge",
        "remote-control", "respawn", "rm", "setup-token", "stop", "update", "upgrade", "-v", "--bg-pty-host",
        "--bg-spare", "--chrome-native-host", "rg", "ugrep", "bfs",
    ],
    ..Rule::NONE
}];

const OPENCODE_OPTIONS: &[&str] = &[
    "-m", "--model", "-s", "--session", "--agent", "--prompt", "--port", "--hostname", "--log-level",
    "--cors", "--mdns-domain",
];

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::super::Role::{self, Server, Session};
    use super::*;

    fn recognised(executable: &str, line: &str) -> Option<(&'static str, Role)> {
        let words: Vec<_> = line.split(' ').collect();
        AGENTS.iter().find_map(|rule| {
            Some((rule.agent, rule.role(&words[rule.first_argument(Path::new(executable), &words)?..])?))
        })
    }

    #[test]
    fn an_agent_is_known_however_it_was_installed() {
        for (executable, line, agent, role) in [
            ("/nix/store/a/bin/.codex-wrapped", "/nix/store/a/bin/codex", "codex", Session),
            ("/opt/codex-aarch64-apple-darwin", "cx -c a=b app-server", "codex", Server),
            ("/nix/store/a/bin/..opencode-wrapped-wrapped", "opencode", "opencode", Session),
            ("/nix/store/a/bin/.opencode-wrapped_", "opencode -m session", "opencode", Session),
            ("/lib/opencode-ai/bin/opencode.exe", "opencode serve", "opencode", Server),
            ("/bin/node", "node --require a.js /bin/gemini --include-directories skills", "gemini", Session),
            ("/bin/node-22", "node /nix/store/a/bin/.gemini-wrapped --acp", "gemini", Session),
            ("/bin/nodejs", "node /lib/@google/gemini-cli/bundle/gemini.js -p mcp", "gemini", Session),
            ("/opt/gemini", "/opt/gemini /opt/gemini", "gemini", Session),
            ("/bin/node", "pi-rpc", "pi", Session),
            ("/bin/bun", "bun run /lib/pi-coding-agent/dist/bundle/cli.js", "pi", Session),
            ("/bin/node", "node --expose-gc /lib/@qwen-code/qwen-code/cli.js -p mcp", "qwen", Session),
            ("/bin/node", "agent --use-system-ca /share/cursor-agent/versions/1/index.js", "cursor", Session),
            ("/bin/amp.exe", "amp threads continue T-1", "amp", Session),
            ("/bin/kiro-cli", "kiro-cli chat hello", "kiro", Session),
            ("/bin/goose", "goose session -r -n list", "goose", Session),
            ("/bin/goose", "goose run -t hello", "goose", Session),
            ("/bin/.cline", "cline --cline-hub-daemon --cwd /", "cline", Server),
            ("/bin/python3.11", "python -m aider cart.py", "aider", Session),
        ] {
            assert_eq!(recognised(executable, line), Some((agent, role)), "{line}");
        }
    }

    #[test]
    fn launchers_utilities_and_namesakes_are_not() {
        for (executable, line) in [
            ("/bin/node", "node /bin/codex"),
            ("/bin/codex", "codex-linux-sandbox sh"),
            ("/bin/codex", "codex exec --help"),
            ("/bin/vim", "gemini gemini"),
            ("/bin/node", "node serve.js gemini"),
            ("/bin/node", "node /bin/gemini -m x mcp list"),
            ("/opt/gemini", "/opt/gemini /opt/gemini mcp"),
            ("/bin/bun", "bun /lib/pi-coding-agent/dist/cli.js install x"),
            ("/bin/node", "node /lib/other/dist/cli.js"),
            ("/bin/node", "node"),
            ("/bin/node", "node /bin/qwen"),
            ("/bin/node", "node /bin/cline"),
            ("/bin/python3", "python /bin/kimi"),
            ("/bin/agent", "agent"),
            ("/bin/node", "agent /srv/index.js"),
            ("/bin/node", "agent /share/cursor-agent/versions/1/index.js login"),
            ("/bin/kiro", "kiro"),
            ("/bin/kiro-cli-chat", "kiro-cli-chat chat"),
            ("/bin/amp", "amp threads list"),
            ("/bin/goose", "goose session list"),
            ("/bin/goose", "goose postgres up"),
            ("/bin/crush", "crush logs -f"),
        ] {
            assert_eq!(recognised(executable, line), None, "{line}");
        }
    }
}
