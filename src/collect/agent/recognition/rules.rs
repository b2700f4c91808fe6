//! The table of how each agent's processes look.

use super::rule::{Proof, Rule};

/// The launchers of npm packages, such as `node …/codex`, fit no rule.
pub const AGENTS: &[Rule] = &[
    Rule {
        agent: "codex",
        executables: "codex codex-*",
        valued: "-c --config -m --model -p --profile -s --sandbox -a --ask-for-approval -C --cd -i --image \
                 --enable --disable --add-dir --local-provider",
        utilities: "codex-linux-sandbox codex-execve-wrapper apply_patch",
        servers: "app-server mcp-server",
        ..Rule::NONE
    },
    Rule {
        agent: "opencode",
        executables: "opencode",
        valued: OPENCODE_OPTIONS,
        utilities: "attach agent auth completion console db debug export generate github import mcp models plug \
                    plugin pr providers session stats uninstall upgrade x -v --attach",
        servers: "serve web acp",
        ..Rule::NONE
    },
    Rule {
        agent: "gemini",
        executables: "gemini",
        scripts: "gemini gemini-cli/gemini.js gemini-cli/dist/index.js",
        valued: "-m --model -p --prompt -i --prompt-interactive -r --resume -e --extensions -w --worktree -o \
                 --output-format --approval-mode --policy --admin-policy --allowed-mcp-server-names \
                 --allowed-tools --session-file --session-id --include-directories",
        utilities: "mcp extensions extension skills skill hooks hook gemma models -v -l --list-extensions \
                    --list-models --list-sessions --delete-session",
        relaunches: true,
        ..Rule::NONE
    },
    Rule {
        agent: "pi",
        executables: "pi",
        scripts: "pi-coding-agent/cli.js pi-coding-agent/rpc-entry.js pi",
        titles: "pi pi-rpc",
        valued: "--provider --model --api-key --system-prompt --append-system-prompt --mode --session --session-id \
                 --fork --session-dir --agent-dir -n --name --models -t --tools -xt --exclude-tools --thinking -e \
                 --extension --skill --prompt-template --theme --use-theme --tui-mode -p --print",
        utilities: "install remove uninstall update list config auth mcp -v --export --list-models",
        proof: Proof::Beside("package.json"),
        ..Rule::NONE
    },
];

const OPENCODE_OPTIONS: &str =
    "-m --model -s --session --agent --prompt --port --hostname --log-level --cors --mdns-domain";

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
            ("/nix/store/a/bin/.opencode-wrapped_", "opencode -m session", "opencode", Session),
            ("/lib/opencode-ai/bin/opencode.exe", "opencode serve", "opencode", Server),
            ("/bin/node", "node --require a.js /bin/gemini --include-directories skills", "gemini", Session),
            ("/bin/node-22", "node /nix/store/a/bin/.gemini-wrapped --acp", "gemini", Session),
            ("/bin/nodejs", "node /lib/@google/gemini-cli/bundle/gemini.js -p mcp", "gemini", Session),
            ("/opt/gemini", "/opt/gemini /opt/gemini", "gemini", Session),
            ("/bin/node", "pi-rpc", "pi", Session),
            ("/bin/bun", "bun run /lib/pi-coding-agent/dist/bundle/cli.js", "pi", Session),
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
        ] {
            assert_eq!(recognised(executable, line), None, "{line}");
        }
    }
}
