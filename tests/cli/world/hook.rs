//! The guard's hook, as Claude Code and Codex run it before a shell command.

use super::*;

impl World {
    /// Writes the hook's input to `~/input`.
    pub fn hook_input(&self, session: &str, command: &str) {
        let input = json!({
            "hook_event_name": "PreToolUse",
            "session_id": session,
            "cwd": self.shop,
            "tool_name": "Bash",
            "tool_input": {"command": command},
        });
        self.write("input", input.to_string());
    }

    /// What the hook says to a session that has no log.
    #[track_caller]
    pub fn hook(&self, command: &str) -> String {
        self.hook_with("", command)
    }

    /// The same after some shell text, such as a variable.
    #[track_caller]
    pub fn hook_with(&self, prefix: &str, command: &str) -> String {
        self.hook_input("unknown", command);
        self.sh(&format!("{prefix} $SQ guard --hook claude <~/input"))
            .quiet()
            .stdout
    }

    /// Brings all lost work back.
    #[track_caller]
    pub fn recover(&self) {
        self.sh("$SQ recover --patch >~/patch && git apply ~/patch")
            .exits(0);
    }
}

impl Talk<'_> {
    /// What the hook says before the session runs a command.
    #[track_caller]
    pub fn hook(&mut self, command: &str) -> String {
        self.world.hook_input(&self.id, command);
        let hook = format!("$SQ guard --hook {} <~/input", self.agent);
        self.sh(&hook).exits(0).stdout
    }

    /// Runs a command after the hook, which must not stop it.
    #[track_caller]
    pub fn run_guarded(&mut self, command: &str) -> &mut Self {
        let reply = self.hook(command);
        assert!(!is_stop(&reply), "{command}: {reply}");
        self.run(command)
    }
}

pub fn is_stop(reply: &str) -> bool {
    reply.contains("permissionDecision")
}
