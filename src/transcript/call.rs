//! A call of a tool.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use crate::base::text;
use crate::input::json::{Json, Object};
use crate::input::script::effect::Effects;
use crate::input::script::program::Unseen;
use crate::input::script::target::Target;
use crate::input::script::walk;

/// What a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    /// Runs a command on this machine.
    Shell,
    /// Creates or replaces a whole file.
    Write,
    /// Changes a part of a file.
    Edit,
    Read,
    Subagent,
    Question,
    #[default]
    Other,
}

/// The names of one agent's tools.
pub struct Tools {
    pub shell: &'static [&'static str],
    pub write: &'static [&'static str],
    pub edit: &'static [&'static str],
    pub read: &'static [&'static str],
    pub subagent: &'static [&'static str],
    pub question: &'static [&'static str],
    /// The tools that never need approval.
    pub never_held: &'static [&'static str],
    /// The gate of any other tool.
    pub gate: Gate,
}

impl Tools {
    pub const NONE: Self = Self {
        shell: &[],
        write: &[],
        edit: &[],
        read: &[],
        subagent: &[],
        question: &[],
        never_held: &[],
        gate: Gate::Open,
    };

    pub fn kind(&self, name: &str) -> ToolKind {
        let kinds = [
            (self.shell, ToolKind::Shell),
            (self.write, ToolKind::Write),
            (self.edit, ToolKind::Edit),
            (self.read, ToolKind::Read),
            (self.subagent, ToolKind::Subagent),
            (self.question, ToolKind::Question),
        ];
        kinds
            .iter()
            .find(|(names, _)| names.contains(&name))
            .map_or(ToolKind::Other, |(_, kind)| *kind)
    }

    pub fn gate(&self, name: &str) -> Gate {
        match self.kind(name) {
            ToolKind::Question => Gate::Question,
            _ if self.never_held.contains(&name) => Gate::Open,
            _ => self.gate,
        }
    }
}

/// Whether the user has to act before a call goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    #[default]
    Open,
    /// The call may need approval, but the signs of that would mislead.
    Doubtful,
    /// The call may need approval, and the signs will show.
    Possible,
    /// The agent says that it awaits approval.
    Approval,
    Question,
}

/// Its texts are whole, and not safe to show.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: Option<String>,
    pub kind: ToolKind,
    pub command: Option<String>,
    /// Where the command runs, if not in the session's directory.
    pub directory: Option<PathBuf>,
    /// The files that it reads or writes, as its kind says.
    pub paths: Vec<PathBuf>,
    /// What else it is about: a file, an address, or the question.
    pub subject: Option<String>,
    pub gate: Gate,
    pub is_approved: bool,
    /// When it was made, if its line has another time.
    pub time: Option<Timestamp>,
    /// The cache of [`Call::effects`], since a growing log is folded again for each listing.
    pub effects: OnceLock<Effects>,
}

impl Call {
    /// Agents name their tools' arguments much alike. File contents and other arguments are left out.
    pub fn new(id: Json<'_>, tool: Json<'_>, arguments: &Object<'_>, tools: &Tools) -> Self {
        const PATHS: &[&str] = &[
            "file_path",
            "filePath",
            "path",
            "notebook_path",
            "absolute_path",
            "target_file",
        ];
        let first = |names: &[&str]| names.iter().find_map(|name| arguments.get(name).string());
        let questions: Vec<_> = arguments
            .get("questions")
            .objects()
            .filter_map(|asked| asked.get("question").string())
            .collect();
        let question = Some(questions.join(" "))
            .filter(|_| !questions.is_empty())
            .or_else(|| first(&["question"]));
        let call = Self {
            id: id.string().unwrap_or_default(),
            command: first(&["command", "cmd"]),
            directory: first(&["workdir", "dir_path", "directory", "cwd"]).map(PathBuf::from),
            paths: Vec::from_iter(first(PATHS).map(PathBuf::from)),
            subject: question
                .or_else(|| first(PATHS))
                .or_else(|| first(&["url", "query", "pattern", "description", "plan"])),
            ..Self::default()
        };
        call.of_tool(&tool.text().unwrap_or_default(), tools)
    }

    pub fn of_tool(self, name: &str, tools: &Tools) -> Self {
        let tool = (!name.is_empty()).then(|| name.to_owned());
        Self {
            tool,
            kind: tools.kind(name),
            gate: tools.gate(name),
            ..self
        }
    }

    /// A request to the user, which some agents log beside the call that it is about.
    pub fn request(id: Json<'_>, tool: Json<'_>, arguments: &Object<'_>, gate: Gate) -> Self {
        Self {
            gate,
            ..Self::new(id, tool, arguments, &Tools::NONE)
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

    /// What a shell command does, as far as its text tells. What a pattern matched at the time can't be known now.
    pub fn effects(&self) -> &Effects {
        self.effects.get_or_init(|| match &self.command {
            Some(command) if self.kind == ToolKind::Shell => {
                let directory = self.directory.as_deref().unwrap_or(Path::new(""));
                Effects::of(command, directory, walk::budget_for(command), &mut Unseen)
            }
            _ => Effects::default(),
        })
    }

    /// The files that a shell command names and writes, the last first.
    pub fn shell_writes(&self) -> impl Iterator<Item = &Target> {
        self.effects()
            .writes()
            .rev()
            .filter(|target| !target.is_pattern())
    }

    pub fn is(&self, tools: &[&str]) -> bool {
        self.tool
            .as_deref()
            .is_some_and(|tool| tools.contains(&tool))
    }

    pub fn may_be_held(&self) -> bool {
        !self.is_approved && self.gate != Gate::Open
    }

    /// Whether the agent itself says that it waits for the user.
    pub fn is_held(&self) -> bool {
        !self.is_approved && matches!(self.gate, Gate::Approval | Gate::Question)
    }

    /// What the user is being asked, safe to show.
    pub fn asking(&self) -> Option<String> {
        match (&self.tool, self.command.as_ref().or(self.subject.as_ref())) {
            (Some(tool), Some(about)) if self.gate != Gate::Question => {
                text::clean_prose(&format!("{tool}: {about}"))
            }
            (_, Some(about)) => text::clean_prose(about),
            (tool, None) => tool.clone(),
        }
    }
}
