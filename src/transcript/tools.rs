//! The table of an agent's tools, which both its reader and its hook use.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::arguments;
use super::tasks::Task;
use crate::input::edit::{Edit, TextChange};
use crate::input::json::{self, Json, Object};
use crate::os::System;
use crate::shell::patch;
use crate::shell::target::{Action, Target};

/// The names that one argument has had in an agent's versions. The first that is present counts.
pub type Names = &'static [&'static str];

/// The names that agents commonly give a shell command. These serve for tools in no table.
pub const USUAL_COMMAND: Names = &["command", "cmd"];
pub const USUAL_DIRECTORY: Names = &["workdir", "dir_path", "directory", "cwd"];
pub const USUAL_PATH: Names = &[
    "file_path",
    "filePath",
    "path",
    "notebook_path",
    "absolute_path",
    "target_file",
];
/// The names that agents give the texts of a write or an edit. No two agents use one of these for
/// different things, so no table repeats them.
const WHOLE_TEXT: Names = &["content", "file_text"];
const OLD_TEXT: Names = &["old_string", "oldString", "old_str", "oldText", "old_text"];
const NEW_TEXT: Names = &[
    "new_string",
    "newString",
    "new_str",
    "newText",
    "new_text",
    "insert_text",
];
/// A list of several edits to one file.
const EDIT_LIST: Names = &["edits", "content"];
/// The argument and value with which a write tool appends.
const APPENDS: (&str, &str) = ("mode", "append");
/// Other arguments that say what a call is about, the most telling first.
const USUAL_SUBJECT: Names = &["url", "query", "pattern", "description", "plan"];
const TASK_LIST: Names = &["todos", "plan"];
/// The arguments that say what a sub-agent is to do, the shortest first.
const USUAL_TASK: Names = &["description", "task_name", "task", "prompt", "message"];

/// What a tool does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolKind {
    /// Runs a command on this machine.
    Shell,
    /// Creates or replaces a whole file.
    Write,
    /// Changes parts of files.
    Edit,
    /// Removes a git worktree, whatever is in it. Without a name, that is the session's own.
    RemoveWorktree,
    Read,
    Subagent,
    Question,
    /// Writes the model's whole list of tasks.
    TaskList,
    /// Runs a script that calls other tools.
    Script,
    /// Asks after an earlier call that is still running.
    Poll,
    #[default]
    Other,
}

impl ToolKind {
    /// The action of such a tool on the files that it names.
    pub fn file_action(self) -> Option<Action> {
        match self {
            Self::Write => Some(Action::Replace),
            Self::Edit => Some(Action::Edit),
            Self::Read => Some(Action::Read),
            _ => None,
        }
    }

    pub fn may_write(self) -> bool {
        matches!(
            self,
            Self::Shell | Self::Write | Self::Edit | Self::RemoveWorktree
        )
    }
}

/// The shell that runs a tool's commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ToolShell {
    /// A POSIX shell on Unix. On Windows it may be PowerShell, cmd or Git Bash, and the call
    /// doesn't say which.
    #[default]
    OfSystem,
    /// On Windows, that is Git Bash.
    Bash,
    PowerShell,
}

impl ToolShell {
    /// Whether a command may be read as POSIX shell text. Any other is a program that is unseen.
    pub fn is_posix(self, system: System) -> bool {
        match self {
            Self::OfSystem => system != System::Windows,
            Self::Bash => true,
            Self::PowerShell => false,
        }
    }
}

/// Whether the user has to act before a call goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    /// The call needs no approval, or the agent logs a request of its own when it does.
    #[default]
    Open,
    /// The call may await approval, but nothing outside the agent shows whether it does.
    Unobservable,
    /// The call may await approval, and the agent's children or terminal will show that.
    Possible,
    /// The agent says that it awaits approval.
    Approval,
    /// The call is a question to the user.
    Question,
}

/// One row of the table: what a tool does, and where its arguments are.
#[derive(Clone, Copy)]
pub struct Tool {
    pub name: &'static str,
    pub kind: ToolKind,
    pub shell: ToolShell,
    command: Names,
    directory: Names,
    path: Names,
    patch: Names,
    /// The argument and value for which this row holds, if the tool does several things.
    condition: Option<(&'static str, &'static str)>,
    /// The tool's gate, if it is not the table's.
    gate: Option<Gate>,
    /// Once approved, a call ends at once.
    is_brief: bool,
    /// Whether the agent tells its hook of the tool under this name.
    reaches_hook: bool,
    /// The agent drops an `@` before a path.
    drops_at_sign: bool,
}

impl Tool {
    /// A tool whose arguments have the usual names.
    pub const fn new(name: &'static str, kind: ToolKind) -> Self {
        Self {
            name,
            kind,
            shell: ToolShell::OfSystem,
            command: USUAL_COMMAND,
            directory: USUAL_DIRECTORY,
            path: USUAL_PATH,
            patch: &[],
            condition: None,
            gate: None,
            is_brief: false,
            reaches_hook: true,
            drops_at_sign: false,
        }
    }

    pub const fn shell(name: &'static str, command: Names, directory: Names) -> Self {
        Self {
            command,
            directory,
            path: &[],
            ..Self::new(name, ToolKind::Shell)
        }
    }

    pub const fn write(name: &'static str, path: Names) -> Self {
        Self::on_file(name, ToolKind::Write, path)
    }

    pub const fn edit(name: &'static str, path: Names) -> Self {
        Self::on_file(name, ToolKind::Edit, path)
    }

    /// A write tool, when it is told to append.
    pub const fn append(name: &'static str, path: Names) -> Self {
        Self::edit(name, path).when(APPENDS.0, APPENDS.1)
    }

    pub const fn read(name: &'static str, path: Names) -> Self {
        Self::on_file(name, ToolKind::Read, path)
    }

    /// A tool that applies a patch. The patch may also stand in place of all arguments.
    pub const fn patch(name: &'static str, patch: Names) -> Self {
        Self::edit(name, &[]).or_patch(patch)
    }

    /// A tool that removes the worktree with this name, if it is told to discard its changes.
    pub const fn remove_worktree(name: &'static str, tree: Names) -> Self {
        Self::on_file(name, ToolKind::RemoveWorktree, tree).when("discard_changes", "true")
    }

    pub const fn subagent(name: &'static str) -> Self {
        Self::new(name, ToolKind::Subagent)
    }

    pub const fn question(name: &'static str) -> Self {
        Self::new(name, ToolKind::Question).with_gate(Gate::Question)
    }

    pub const fn task_list(name: &'static str) -> Self {
        Self::new(name, ToolKind::TaskList)
    }

    pub const fn other(name: &'static str) -> Self {
        Self::new(name, ToolKind::Other)
    }

    const fn on_file(name: &'static str, kind: ToolKind, path: Names) -> Self {
        Self {
            command: &[],
            directory: &[],
            path,
            ..Self::new(name, kind)
        }
    }

    pub const fn in_bash(self) -> Self {
        Self {
            shell: ToolShell::Bash,
            ..self
        }
    }

    pub const fn in_powershell(self) -> Self {
        Self {
            shell: ToolShell::PowerShell,
            ..self
        }
    }

    /// The tool takes a patch when it is given no path.
    pub const fn or_patch(self, patch: Names) -> Self {
        Self { patch, ..self }
    }

    /// The row holds only for calls in which `argument` has this value.
    pub const fn when(self, argument: &'static str, value: &'static str) -> Self {
        Self {
            condition: Some((argument, value)),
            ..self
        }
    }

    pub const fn with_gate(self, gate: Gate) -> Self {
        Self {
            gate: Some(gate),
            ..self
        }
    }

    pub const fn needs_no_approval(self) -> Self {
        self.with_gate(Gate::Open)
    }

    pub const fn brief(self) -> Self {
        Self {
            is_brief: true,
            ..self
        }
    }

    /// The tool has this name in the agent's log, and another in its hook's input.
    pub const fn only_in_log(self) -> Self {
        Self {
            reaches_hook: false,
            ..self
        }
    }

    pub const fn dropping_at_sign(self) -> Self {
        Self {
            drops_at_sign: true,
            ..self
        }
    }

    fn holds_for(&self, name: &str, arguments: &Object<'_>) -> bool {
        self.name == name
            && self.condition.is_none_or(|(argument, value)| {
                let given = arguments.get(argument);
                given.is(value) || value == "true" && given.is_true()
            })
    }

    fn path(&self, arguments: &Object<'_>) -> Option<String> {
        let path = first_string(arguments, self.path)?;
        match path.strip_prefix('@') {
            Some(rest) if self.drops_at_sign => Some(rest.to_owned()),
            _ => Some(path),
        }
    }

    /// The files that a call names. `bare_text` is its input, if that is a string.
    fn files(&self, arguments: &Object<'_>, bare_text: Option<&str>) -> Vec<Target> {
        if let Some(path) = self.path(arguments) {
            let mut action = self.kind.file_action().unwrap_or(Action::Read);
            let mut edits = arguments.get("edits").objects();
            // In a list of edits, one may write the whole file.
            if edits.any(|edit| edit.get("op").is("write")) {
                action = Action::Replace;
            }
            return vec![Target::new(path, action)];
        }
        if self.patch.is_empty() {
            return Vec::new();
        }
        let in_argument = first_string(arguments, self.patch);
        patch::targets(in_argument.as_deref().or(bare_text).unwrap_or_default())
    }

    /// What a call does to the text of its files. Empty if its arguments don't say.
    fn edits(&self, arguments: &Object<'_>, bare_text: Option<&str>) -> Vec<Edit> {
        let Some(path) = self.path(arguments) else {
            if self.patch.is_empty() {
                return Vec::new();
            }
            let in_argument = first_text(arguments, self.patch);
            return patch::edits(in_argument.as_deref().or(bare_text).unwrap_or_default());
        };
        let mut changes = Vec::new();
        match self.kind {
            ToolKind::Write => {
                let text = first_text(arguments, WHOLE_TEXT).or(first_text(arguments, NEW_TEXT));
                changes.extend(text.map(|text| TextChange::Overwrite(text.into_owned())));
            }
            ToolKind::Edit => {
                for name in EDIT_LIST {
                    changes.extend(
                        arguments
                            .get(name)
                            .objects()
                            .filter_map(|edit| replacement(&edit)),
                    );
                }
                changes.extend(replacement(arguments));
                if self.condition == Some(APPENDS) {
                    let text = first_text(arguments, WHOLE_TEXT);
                    changes.extend(text.map(|text| TextChange::add(text.into_owned())));
                }
            }
            _ => {}
        }
        let edit = |change| Edit::new(Path::new(&path), change);
        changes.into_iter().map(edit).collect()
    }
}

/// The tools of one agent.
pub struct Tools {
    /// The usual tool of each kind stands before its rarer variants.
    pub list: &'static [Tool],
    /// The gate of a tool that has none of its own, or is not in the list.
    pub gate: Gate,
}

/// What a call asks of its tool. The texts are whole, and not safe to show.
#[derive(Debug, Default)]
pub struct ToolInput {
    pub name: &'static str,
    pub kind: ToolKind,
    pub shell: ToolShell,
    pub gate: Gate,
    pub command: Option<String>,
    /// Where the command runs, if not in the session's directory.
    pub directory: Option<PathBuf>,
    pub files: Vec<Target>,
    /// What the call is about, for people: the question, a file, an address or a pattern.
    pub subject: Option<String>,
}

impl ToolInput {
    /// Whether the command, the files or the subject say all that a person needs to know.
    pub fn speaks_for_itself(&self) -> bool {
        match self.kind {
            ToolKind::Shell => self.command.is_some(),
            ToolKind::Write | ToolKind::Edit | ToolKind::Read => !self.files.is_empty(),
            ToolKind::Subagent | ToolKind::Question => self.subject.is_some(),
            _ => false,
        }
    }
}

impl Tools {
    pub const NONE: Self = Self {
        list: &[],
        gate: Gate::Open,
    };

    /// Reads a call's arguments: an object, or a string that holds an object or a patch.
    pub fn parse_input(&self, name: &str, arguments: Json<'_>) -> ToolInput {
        let bare_text = arguments.exact();
        let arguments = as_object(arguments, bare_text.as_deref());
        let tool = self.find(name, &arguments);
        ToolInput {
            name: tool.name,
            kind: tool.kind,
            shell: tool.shell,
            gate: tool.gate.unwrap_or(self.gate),
            command: first_string(&arguments, tool.command),
            directory: first_string(&arguments, tool.directory).map(PathBuf::from),
            files: tool.files(&arguments, bare_text.as_deref()),
            subject: subject(tool.kind, &arguments),
        }
    }

    /// Reads the texts that [`Self::parse_input`] leaves out.
    pub fn parse_edits(&self, name: &str, arguments: Json<'_>) -> Vec<Edit> {
        let bare_text = arguments.exact();
        let arguments = as_object(arguments, bare_text.as_deref());
        self.find(name, &arguments)
            .edits(&arguments, bare_text.as_deref())
    }

    pub fn kind(&self, name: &str) -> ToolKind {
        self.find(name, &Object::default()).kind
    }

    pub fn shell(&self, name: &str) -> ToolShell {
        self.find(name, &Object::default()).shell
    }

    pub fn gate(&self, name: &str) -> Gate {
        let tool = self.find(name, &Object::default());
        tool.gate.unwrap_or(self.gate)
    }

    pub fn is_brief(&self, name: &str) -> bool {
        self.find(name, &Object::default()).is_brief
    }

    /// The tools that a hook should be run for.
    pub fn guarded(&self) -> impl Iterator<Item = &'static Tool> {
        self.list
            .iter()
            .filter(|tool| tool.reaches_hook && tool.kind.may_write())
    }

    /// The tool of a kind that a hook is most often run for.
    pub fn usual(&self, kind: ToolKind) -> Option<&'static Tool> {
        self.guarded()
            .find(|tool| tool.kind == kind && tool.condition.is_none())
    }

    fn find(&self, name: &str, arguments: &Object<'_>) -> &'static Tool {
        static UNLISTED: Tool = Tool::other("");
        self.list
            .iter()
            .find(|tool| tool.holds_for(name, arguments))
            .unwrap_or(&UNLISTED)
    }
}

/// The list in the arguments of a [`ToolKind::TaskList`]. `None` for a call that only reads it.
pub fn listed_tasks(arguments: Json<'_>) -> Option<Vec<Task>> {
    let bare_text = arguments.exact();
    let arguments = as_object(arguments, bare_text.as_deref());
    TASK_LIST
        .iter()
        .find_map(|name| Task::parse_list(arguments.get(name)))
}

/// A call's arguments as one text.
pub fn describe_arguments(arguments: Json<'_>) -> String {
    let Some(bare_text) = arguments.exact() else {
        return arguments::describe(&arguments.object());
    };
    match json::object(&bare_text) {
        Ok(fields) => arguments::describe(&fields),
        Err(_) => bare_text.into_owned(),
    }
}

/// A call's arguments as an object. `bare_text` is their text, if they are a string.
fn as_object<'a>(arguments: Json<'a>, bare_text: Option<&'a str>) -> Object<'a> {
    match bare_text {
        Some(text) => json::object(text).unwrap_or_default(),
        None => arguments.object(),
    }
}

fn replacement(arguments: &Object<'_>) -> Option<TextChange> {
    let new = first_text(arguments, NEW_TEXT)?.into_owned();
    Some(match first_text(arguments, OLD_TEXT) {
        None => TextChange::add(new),
        // An empty old text is how several agents write a whole file with their edit tool.
        Some(old) if old.is_empty() => TextChange::Overwrite(new),
        Some(old) => TextChange::Replace {
            old: old.into_owned(),
            new,
        },
    })
}

/// Like [`first_string`], but the text may be empty.
fn first_text<'a>(arguments: &Object<'a>, names: Names) -> Option<Cow<'a, str>> {
    names.iter().find_map(|name| arguments.get(name).exact())
}

fn first_string(arguments: &Object<'_>, names: Names) -> Option<String> {
    names.iter().find_map(|name| arguments.get(name).string())
}

fn subject(kind: ToolKind, arguments: &Object<'_>) -> Option<String> {
    if kind == ToolKind::Subagent {
        return first_string(arguments, USUAL_TASK);
    }
    let questions: Vec<_> = arguments
        .get("questions")
        .objects()
        .filter_map(|asked| asked.get("question").string())
        .collect();
    if !questions.is_empty() {
        return Some(questions.join(" "));
    }
    if kind == ToolKind::Question
        && let Some(message) = arguments.get("message").string()
    {
        return Some(message);
    }
    first_string(arguments, &["question"])
        .or_else(|| first_string(arguments, USUAL_PATH))
        .or_else(|| first_string(arguments, USUAL_SUBJECT))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOOLS: Tools = Tools {
        list: &[
            Tool::shell("sh", &["script"], &["in"]),
            Tool::read("editor", &["at"]).when("mode", "view"),
            Tool::edit("editor", &["at"]).or_patch(&["diff"]),
        ],
        gate: Gate::Possible,
    };

    fn input(name: &str, arguments: &str) -> ToolInput {
        let row = format!(r#"{{"arguments": {arguments}}}"#);
        TOOLS.parse_input(name, json::object(&row).unwrap().get("arguments"))
    }

    #[test]
    fn a_listed_tool_is_read_by_its_own_names() {
        let shell = input("sh", r#"{"script": "make", "cwd": "a", "in": "b"}"#);
        assert_eq!(shell.kind, ToolKind::Shell);
        assert_eq!(shell.command.as_deref(), Some("make"));
        assert_eq!(shell.directory, Some("b".into()));
    }

    #[test]
    fn an_unlisted_tool_is_read_by_the_usual_names() {
        let other = input("mcp", r#"{"command": "deploy", "url": "a.test"}"#);
        assert_eq!((other.kind, other.gate), (ToolKind::Other, Gate::Possible));
        assert_eq!(other.command.as_deref(), Some("deploy"));
        assert_eq!(other.subject.as_deref(), Some("a.test"));
    }

    #[test]
    fn edits_are_found_in_every_form_of_arguments() {
        let replace = || TextChange::Replace {
            old: "x\n".into(),
            new: String::new(),
        };
        for (arguments, expected) in [
            (
                r#"{"at": "a", "old_str": "x\n", "new_str": ""}"#,
                vec![replace()],
            ),
            (
                r#"{"at": "a", "edits": [{"oldText": "x\n", "newText": ""}]}"#,
                vec![replace()],
            ),
            (r#""*** Update File: a\n-x""#, vec![replace()]),
            (
                r#"{"at": "a", "new_text": "x"}"#,
                vec![TextChange::add("x".into())],
            ),
            (
                r#"{"at": "a", "old_string": "", "new_string": "x"}"#,
                vec![TextChange::Overwrite("x".into())],
            ),
            (r#"{"at": "a", "mode": "view", "new_text": "x"}"#, vec![]),
            (
                r#"{"at": "a", "content": "a form that is not known"}"#,
                vec![],
            ),
        ] {
            let row = format!(r#"{{"arguments": {arguments}}}"#);
            let edits = TOOLS.parse_edits("editor", json::object(&row).unwrap().get("arguments"));
            let changes: Vec<_> = edits.into_iter().map(|edit| edit.change).collect();
            assert_eq!(changes, expected, "{arguments}");
        }
    }

    #[test]
    fn files_are_found_in_every_form_of_arguments() {
        for (arguments, action) in [
            (r#"{"at": "a"}"#, Action::Edit),
            (r#"{"at": "a", "mode": "view"}"#, Action::Read),
            (r#""{\"at\": \"a\"}""#, Action::Edit),
            (r#"{"diff": "*** Add File: a"}"#, Action::Replace),
            (r#""*** Update File: a""#, Action::Edit),
        ] {
            let files = input("editor", arguments).files;
            assert_eq!(files, [Target::new("a", action)], "{arguments}");
        }
    }
}
