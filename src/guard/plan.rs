//! What the caller is about to do, as it was written.

use std::path::{Path, PathBuf};

use crate::base::path;
use crate::base::text;
use crate::hook::TIER_VARIABLE;
use crate::os::System;
use crate::shell::effect::{Effect, Files, GitCommand, GitStep, HeadMove, Verb};
use crate::shell::target::Target;
use crate::shell::value::Location;
use crate::transcript::tools::{ToolInput, ToolKind};

pub struct Plan {
    /// The caller's directory.
    pub cwd: PathBuf,
    /// What a tool does that is no shell.
    pub effects: Vec<Effect>,
    pub command: String,
    /// Whether the command is POSIX shell text. PowerShell's and cmd's is not read.
    pub is_posix: bool,
    /// Where the command starts.
    pub directory: PathBuf,
    /// The tool's name.
    tool: &'static str,
}

impl Plan {
    /// The `targets` are relative to `cwd`.
    pub fn new(cwd: PathBuf, targets: Vec<Target>, command: &str) -> Self {
        let anchor = |target: Target| {
            let is_in_home = target.path.starts_with("~");
            let path = if is_in_home {
                target.path.clone()
            } else {
                path::join(&cwd, &target.path)
            };
            Effect::File(Target { path, ..target })
        };
        Self {
            effects: targets.into_iter().map(anchor).collect(),
            command: command.to_owned(),
            is_posix: true,
            directory: cwd.clone(),
            tool: "",
            cwd,
        }
    }

    /// The plan for a call that a hook is told of.
    pub fn for_tool(cwd: PathBuf, tool: &ToolInput, system: System) -> Self {
        let mut plan = Self::new(cwd, Vec::new(), "");
        match (tool.kind, &tool.command) {
            (ToolKind::Shell, Some(command)) => {
                plan.command.clone_from(command);
                plan.is_posix = tool.shell.is_posix(system);
                plan.directory.extend(&tool.directory);
            }
            (ToolKind::Write | ToolKind::Edit, _) if !tool.files.is_empty() => {
                plan = Self::new(plan.cwd, tool.files.clone(), "");
            }
            (ToolKind::RemoveWorktree, _) => {
                let name = tool.files.first().map_or(Path::new("."), |file| &file.path);
                plan.effects.push(worktree_removal(&plan.cwd, name));
            }
            // The arguments are cut short, or have a form that is not known.
            (kind, _) if kind.may_write() => plan.effects.push(Effect::Unseen {
                directory: Location::Unknown,
                is_git: false,
            }),
            _ => {}
        }
        plan.tool = tool.name;
        plan
    }

    /// The call in a few words, with no secret in them.
    pub fn describe(&self) -> Option<String> {
        if !self.command.is_empty() {
            return text::clean(&self.command);
        }
        let mut words = vec![self.tool.to_owned()];
        for target in self.effects.iter().flat_map(Effect::targets).take(5) {
            words.push(text::show_path(
                target.path.strip_prefix(&self.cwd).unwrap_or(&target.path),
            ));
        }
        text::clean(&words.join(" "))
    }

    /// The way through for a command that the user has agreed to.
    pub fn is_waved_through(&self) -> bool {
        let first = self.command.split_whitespace().next().unwrap_or_default();
        first.strip_prefix(TIER_VARIABLE).is_some_and(|rest| {
            rest.replace(['"', '\'', ';'], "")
                .eq_ignore_ascii_case("=passive")
        })
    }
}

fn worktree_removal(cwd: &Path, name: &Path) -> Effect {
    let step = GitStep {
        pathspecs: vec![path::in_shell(name)],
        ..GitStep::new(Verb::RemoveTree { is_forced: true }, Files::AllAndIgnored)
    };
    Effect::Git(GitCommand {
        name: "git worktree".to_owned(),
        directory: cwd.to_owned(),
        steps: vec![step],
        reach: None,
        head: HeadMove::Stays,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agents;
    use crate::input::json;

    /// The agents' tools whose commands the guard reads on a system.
    fn tools_read_on(system: System) -> Vec<String> {
        let call = json::object(r#"{"input": {"command": "rm notes"}}"#).unwrap();
        let mut names = Vec::new();
        for hook in agents::hooks() {
            let spec = hook.spec();
            for tool in spec.tools.guarded() {
                let input = spec.tools.parse_input(tool.name, call.get("input"));
                let plan = Plan::for_tool(PathBuf::new(), &input, system);
                if tool.kind == ToolKind::Shell && plan.is_posix {
                    names.push(format!("{} {}", spec.name, tool.name));
                }
            }
        }
        names.sort();
        names
    }

    #[test]
    fn on_windows_only_the_commands_for_git_bash_are_read() {
        #[rustfmt::skip]
        let expected = [
            "claude Bash", "claude Monitor", "copilot bash", "kimi Bash", "pi bash",
            "vibe git_bash",
        ];
        assert_eq!(tools_read_on(System::Windows), expected);
        let on_linux = tools_read_on(System::Linux);
        assert!(on_linux.contains(&"codex Bash".to_owned()));
        assert!(!on_linux.contains(&"claude PowerShell".to_owned()));
    }
}
