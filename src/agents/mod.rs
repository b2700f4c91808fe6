//! A folder for each agent, with all that is particular to it.

mod agent;
mod antigravity;
mod autohand;
mod claude;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod grok;
mod kimi;
mod opencode;
mod pi;
mod process_only;
mod qwen;
mod vibe;

use crate::discover::AgentSpec;
use crate::hook::HookProtocol;

pub use agent::Agent;
#[cfg(fuzzing)]
pub use codex::literal::to_json as script_literal_to_json;
#[cfg(fuzzing)]
pub use opencode::log::Runs as OpencodeRuns;

/// A fresh set for one collector, so that an agent's reader may remember what it has looked up.
pub fn all() -> Vec<Box<dyn Agent>> {
    let mut agents: Vec<Box<dyn Agent>> = vec![
        Box::new(claude::Claude::default()),
        Box::new(codex::Codex::default()),
        Box::new(opencode::Opencode::original()),
        Box::new(gemini::Gemini::default()),
        Box::new(pi::Pi),
        Box::new(autohand::Autohand),
        Box::new(copilot::Copilot),
        Box::new(qwen::Qwen),
        Box::new(vibe::Vibe),
        Box::new(kimi::Kimi),
        Box::new(opencode::Opencode::kilo()),
        Box::new(grok::Grok),
        Box::new(cline::Cline),
        Box::new(antigravity::Antigravity),
        Box::new(cursor::Cursor),
    ];
    agents.extend(
        process_only::SPECS
            .iter()
            .map(|spec| Box::new(process_only::ProcessOnly(spec)) as _),
    );
    agents
}

pub fn specs() -> Vec<&'static AgentSpec> {
    all().iter().map(|agent| agent.spec()).collect()
}

/// The protocol of each agent that has a hook.
pub fn hooks() -> Vec<&'static dyn HookProtocol> {
    all().iter().filter_map(|agent| agent.hook()).collect()
}

/// An unknown agent that runs the plugin has taken it as one for Claude Code, and is answered so.
pub const FALLBACK_HOOK: &dyn HookProtocol = &claude::hook::ClaudeHook;

pub fn find(name: &str) -> Option<Box<dyn Agent>> {
    all().into_iter().find(|agent| agent.spec().name == name)
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::discover::recognition::Purpose::{self, Server, Session};

    fn recognised(executable: &str, line: &str) -> Option<(&'static str, Purpose)> {
        let words: Vec<_> = line.split(' ').collect();
        specs().iter().find_map(|spec| {
            let rule = &spec.process;
            Some((
                spec.name,
                rule.purpose(&words[rule.first_argument(Path::new(executable), &words)?..])?,
            ))
        })
    }

    #[test]
    fn an_agent_is_known_however_it_was_installed() {
        for (executable, line, agent, purpose) in [
            (
                "/nix/store/a/bin/.codex-wrapped",
                "/nix/store/a/bin/codex",
                "codex",
                Session,
            ),
            (
                "/opt/codex-aarch64-apple-darwin",
                "cx -c a=b app-server",
                "codex",
                Server,
            ),
            (
                "/nix/store/a/bin/..opencode-wrapped-wrapped",
                "opencode",
                "opencode",
                Session,
            ),
            (
                "/nix/store/a/bin/.opencode-wrapped_",
                "opencode -m session",
                "opencode",
                Session,
            ),
            (
                "/lib/opencode-ai/bin/opencode.exe",
                "opencode serve",
                "opencode",
                Server,
            ),
            (
                "/bin/node",
                "node --require a.js /bin/gemini --include-directories skills",
                "gemini",
                Session,
            ),
            (
                "/bin/node-22",
                "node /nix/store/a/bin/.gemini-wrapped -y",
                "gemini",
                Session,
            ),
            (
                "/bin/nodejs",
                "node /lib/@google/gemini-cli/bundle/gemini.js -p mcp",
                "gemini",
                Session,
            ),
            ("/opt/gemini", "/opt/gemini /opt/gemini", "gemini", Session),
            ("/bin/node", "pi-rpc", "pi", Session),
            ("pi", "pi", "pi", Session),
            ("kimi-code", "kimi-code", "kimi", Session),
            (
                "/bin/bun",
                "bun run /lib/pi-coding-agent/dist/bundle/cli.js",
                "pi",
                Session,
            ),
            (
                "/bin/node",
                "node --expose-gc /lib/@qwen-code/qwen-code/cli.js -p mcp",
                "qwen",
                Session,
            ),
            (
                "/bin/node",
                "agent --use-system-ca /share/cursor-agent/versions/1/index.js",
                "cursor",
                Session,
            ),
            ("/bin/amp.exe", "amp threads continue T-1", "amp", Session),
            ("/bin/kiro-cli", "kiro-cli chat hello", "kiro", Session),
            ("/bin/goose", "goose session -r -n list", "goose", Session),
            ("/bin/goose", "goose run -t hello", "goose", Session),
            (
                "/bin/.cline",
                "cline --cline-hub-daemon --cwd /",
                "cline",
                Server,
            ),
            (
                "/bin/python3.11",
                "python -m aider cart.py",
                "aider",
                Session,
            ),
        ] {
            assert_eq!(
                recognised(executable, line),
                Some((agent, purpose)),
                "{line}"
            );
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
            (
                "/bin/node",
                "agent /share/cursor-agent/versions/1/index.js login",
            ),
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
