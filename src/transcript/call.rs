//! A call of a tool, as a log records it.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use super::tasks::{self, TaskChange};
use super::tools::{self, Gate, ToolKind, ToolShell, Tools};
use crate::base::path::{is_of_windows, respell};
use crate::base::text;
use crate::input::edit::Edit;
use crate::input::json::Json;
use crate::os::System;
use crate::session::Fields;
use crate::shell::effect::{Effect, Effects};
use crate::shell::evaluate;
use crate::shell::target::Target;

/// Who has made a call.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Caller {
    /// The model whose log this is.
    #[default]
    Model,
    /// The user, who has typed a shell command.
    User,
    /// A sub-agent that writes to its parent's log, with the id of the call that started it.
    Subagent(Option<String>),
}

/// A call of a tool. The texts are whole, and not safe to show.
#[derive(Clone, Debug, Default)]
pub struct Call {
    /// The id by which the call's result refers to it. Empty if the log gives none.
    pub id: String,
    pub tool: Option<String>,
    pub kind: ToolKind,
    pub shell: ToolShell,
    pub command: Option<String>,
    /// Where the command runs, if not in the session's directory.
    pub directory: Option<PathBuf>,
    /// The files that the call reads or writes, as its kind says.
    pub paths: Vec<PathBuf>,
    /// What the call does to their text. Empty unless [`Fields::EDITS`] was wanted.
    pub edits: Vec<Edit>,
    /// What the call is about, for people: the question, a file, an address or a pattern.
    pub subject: Option<String>,
    /// The arguments as one text. `None` unless [`Fields::DETAILS`] was wanted, and the tool's kind
    /// doesn't say what the call did.
    pub arguments: Option<String>,
    /// What the call does to the model's list of tasks, unless it fails.
    pub tasks: Option<TaskChange>,
    pub caller: Caller,
    pub gate: Gate,
    pub is_approved: bool,
    /// When the call was made, if its line has another time.
    pub time: Option<Timestamp>,
    /// The cache of [`Call::effects`], since a growing log is folded again for each listing.
    pub effects: OnceLock<Effects>,
}

impl Call {
    /// A call of one of an agent's `tools`. Most arguments are left out, and so are the contents of
    /// files unless those are `wanted`.
    pub fn new(
        id: Json<'_>,
        tool: Json<'_>,
        arguments: Json<'_>,
        tools: &Tools,
        wanted: Fields,
    ) -> Self {
        Self::named(id, tool.text(), arguments, tools, wanted)
    }

    /// Like [`Call::new`], for a tool whose name in the log is not the one to show.
    pub fn named(
        id: Json<'_>,
        tool: Option<String>,
        arguments: Json<'_>,
        tools: &Tools,
        wanted: Fields,
    ) -> Self {
        let name = tool.as_deref().unwrap_or_default();
        let input = tools.parse_input(name, arguments);
        let mut edits = Vec::new();
        if wanted.contains(Fields::EDITS) && matches!(input.kind, ToolKind::Write | ToolKind::Edit)
        {
            edits = tools.parse_edits(name, arguments);
        }
        let speaks_for_itself = input.speaks_for_itself();
        let mut call = Self {
            id: id.string().unwrap_or_default(),
            tool,
            kind: input.kind,
            shell: input.shell,
            command: input.command,
            directory: input.directory,
            paths: input.files.into_iter().map(|file| file.path).collect(),
            edits,
            subject: input.subject,
            gate: input.gate,
            ..Self::default()
        };
        if !speaks_for_itself {
            call.read_details(arguments, wanted);
        }
        call
    }

    /// Takes from the `arguments` what is `wanted` of a call that has no command or file.
    pub fn read_details(&mut self, arguments: Json<'_>, wanted: Fields) {
        let mut tasks = None;
        if self.kind == ToolKind::TaskList {
            tasks = tools::listed_tasks(arguments);
        }
        if wanted.contains(Fields::DETAILS) {
            self.arguments = Some(match &tasks {
                Some(tasks) if !tasks.is_empty() => tasks::describe(tasks),
                _ => tools::describe_arguments(arguments),
            });
        }
        self.tasks = tasks.map(TaskChange::Replace);
    }

    /// A request to the user, which some agents log beside the call that it is about.
    pub fn request(id: Json<'_>, tool: Json<'_>, arguments: Json<'_>, gate: Gate) -> Self {
        Self {
            gate,
            ..Self::new(id, tool, arguments, &Tools::NONE, Fields::empty())
        }
    }

    /// The same call, as one of the tool with this name.
    pub fn with_tool(self, name: &str, tools: &Tools) -> Self {
        Self {
            tool: Some(name.to_owned()),
            kind: tools.kind(name),
            shell: tools.shell(name),
            gate: tools.gate(name),
            ..self
        }
    }

    /// The files that a write or edit tool has written if it succeeds.
    pub fn writes(&self) -> &[PathBuf] {
        if matches!(self.kind, ToolKind::Write | ToolKind::Edit) {
            &self.paths
        } else {
            &[]
        }
    }

    /// Where a shell command starts. The path is empty for the session's own directory.
    pub fn start_directory(&self) -> &Path {
        self.directory.as_deref().unwrap_or(Path::new(""))
    }

    /// What a shell command does, judged by its text alone: the files that it ran on have changed.
    pub fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| self.effects_on(self.system()))
    }

    /// Whether the command is one that [`Self::effects`] can read, and not PowerShell's.
    pub fn is_posix(&self) -> bool {
        self.shell.is_posix(self.system())
    }

    /// The system that the call ran on. WSL reads the logs of Windows too.
    fn system(&self) -> System {
        if is_of_windows(self.start_directory()) {
            System::Windows
        } else {
            System::CURRENT
        }
    }

    fn effects_on(&self, system: System) -> Effects {
        let (ToolKind::Shell, Some(command)) = (self.kind, &self.command) else {
            return Effects::default();
        };
        if self.shell.is_posix(system) {
            return evaluate::logged(command, self.start_directory());
        }
        Effects {
            list: vec![Effect::unseen_in(self.start_directory())],
            is_cut: false,
        }
    }

    /// The files that a shell command writes by name, and not by a pattern.
    pub fn command_targets(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.effects()
            .writes()
            .filter(|target| !target.is_pattern())
    }

    /// Whether the call names a file that it may write.
    pub fn names_a_write(&self) -> bool {
        !self.writes().is_empty() || self.command_targets().next().is_some()
    }

    /// Whether this is no call of a tool, but a request to the user about one.
    pub fn is_request(&self) -> bool {
        match self.gate {
            Gate::Approval => true,
            Gate::Question => self.kind != ToolKind::Question,
            _ => false,
        }
    }

    /// What the call did, for people: its command, its files, its subject or its arguments.
    pub fn text(&self) -> String {
        if let Some(text) = self.arguments.as_ref().or(self.command.as_ref()) {
            return text.clone();
        }
        if self.paths.is_empty() {
            return self.subject.clone().unwrap_or_default();
        }
        let paths = self
            .paths
            .iter()
            .map(|path| text::show_path(&respell(path.clone())));
        paths.collect::<Vec<_>>().join(" ")
    }

    pub fn is_named(&self, tool: &str) -> bool {
        self.tool.as_deref() == Some(tool)
    }

    /// Whether the call may be waiting for the user.
    pub fn may_be_held(&self) -> bool {
        !self.is_approved && self.gate != Gate::Open
    }

    /// Whether the agent itself says that the call waits for the user.
    pub fn is_held(&self) -> bool {
        !self.is_approved && matches!(self.gate, Gate::Approval | Gate::Question)
    }

    /// What the user is being asked, safe to show.
    pub fn asking(&self) -> Option<String> {
        let Some(about) = self.command.as_ref().or(self.subject.as_ref()) else {
            return self.tool.clone();
        };
        match &self.tool {
            Some(tool) if self.gate != Gate::Question => {
                text::clean_prose(&format!("{tool}: {about}"))
            }
            _ => text::clean_prose(about),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_posix_command_names_its_files() {
        for (shell, system, is_read) in [
            (ToolShell::OfSystem, System::Linux, true),
            (ToolShell::OfSystem, System::Windows, false),
            (ToolShell::Bash, System::Windows, true),
            (ToolShell::PowerShell, System::Linux, false),
        ] {
            let call = Call {
                kind: ToolKind::Shell,
                shell,
                command: Some("rm notes".to_owned()),
                ..Call::default()
            };
            match &call.effects_on(system).list[..] {
                [Effect::File(target)] if is_read => assert!(target.path.ends_with("notes")),
                [Effect::Unseen { .. }] if !is_read => {}
                effects => panic!("{shell:?} on {system:?}: {effects:?}"),
            }
        }
    }
}
