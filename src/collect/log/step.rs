//! What can happen in a session, in words that fit every agent.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use jiff::Timestamp;

use crate::base::text;
use crate::input::json::{self, Json, Object};
use crate::input::script::walk;
use crate::input::script::writes::{self, Target};

pub enum Step {
    /// Where the turn stands, with the agent's own word for it.
    Turn(Mark, Option<String>),
    /// The failure before this is being tried again.
    Retry,
    /// What the user typed.
    Prompt(String),
    /// A copy of the prompt that may lag, and so counts only if the prompt itself is out of reach.
    PromptRepeated(String),
    Reply(String),
    Call(Box<Call>),
    /// The call with this id has been let through, and runs.
    Approved(String),
    /// This shell command has ended, though the call that it is part of may go on.
    Ran(String),
    Result {
        id: String,
        succeeded: bool,
    },
    Wrote(PathBuf),
    /// What a shell command has written, for an agent whose results don't say whether it succeeded.
    ShellWrote(Vec<Target>),
    Model(String),
    /// The tokens in the context, if they are known after this step. A message with an id can be forgotten.
    Context {
        tokens: Option<i64>,
        message: Option<String>,
    },
    /// These messages have left the context.
    Forgot(Vec<String>),
    Total(i64),
    Window(i64),
    /// `None` takes an earlier title away.
    Title(Option<String>),
    Setting {
        directory: Option<PathBuf>,
        approvals: Gate,
    },
}

pub enum Mark {
    /// The session was opened or resumed, and has had no turn since.
    Opened,
    Began,
    Working,
    /// With a reply, a refusal or Escape.
    Ended,
    Failed(String),
    /// A new kind of event, so nothing can be said.
    Unrecognised,
}

/// Whether the user has to act before a call goes on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gate {
    #[default]
    Open,
    /// It may need approval, but the signs of that would mislead.
    Doubtful,
    /// It may need approval, and the signs will show.
    Possible,
    /// The agent says that it awaits approval.
    Approval,
    Question,
}

/// A call of a tool.
#[derive(Clone, Debug, Default)]
pub struct Call {
    pub id: String,
    pub tool: Option<String>,
    /// Its shell command, as it was written. Not safe to show.
    pub command: Option<String>,
    /// Where that runs, if not in the session's directory.
    pub directory: Option<PathBuf>,
    /// What else it is about: a file, an address, or the question.
    pub subject: Option<String>,
    /// The files that it has written if it succeeds.
    pub writes: Vec<PathBuf>,
    pub gate: Gate,
    pub is_approved: bool,
    pub time: Option<Timestamp>,
    /// Kept by [`Call::shell_writes`], since a growing log is folded again at each look.
    pub targets: OnceLock<Vec<Target>>,
}

impl Call {
    /// Agents name their tools' arguments much alike. File contents and other arguments are left out.
    pub fn new(id: Json<'_>, tool: Json<'_>, arguments: &Object<'_>, gate: Gate) -> Self {
        const SUBJECTS: &[&str] = &[
            "question", "file_path", "filePath", "path", "notebook_path", "url", "query", "pattern",
            "description",
        ];
        let questions: Vec<_> =
            arguments.get("questions").objects().filter_map(|asked| asked.get("question").text()).collect();
        let command = arguments.get("command").exact().or_else(|| arguments.get("cmd").exact());
        Self {
            id: id.exact().unwrap_or_default().into_owned(),
            tool: tool.text(),
            command: command.map(String::from),
            directory: ["workdir", "dir_path", "directory"]
                .iter()
                .find_map(|name| arguments.get(name).path()),
            subject: text::clean(&questions.join(" "))
                .or_else(|| SUBJECTS.iter().find_map(|name| arguments.get(name).text())),
            gate,
            ..Self::default()
        }
    }

    /// What it has written if it succeeds, where it runs in a shell here. Another tool's command may run anywhere.
    pub fn shell_writes(&self) -> &[Target] {
        self.targets.get_or_init(|| match &self.command {
            Some(command) if self.is(&["Bash", "bash", "run_shell_command"]) => {
                written_by(command, self.directory.as_deref())
            }
            _ => Vec::new(),
        })
    }

    pub fn is(&self, tools: &[&str]) -> bool {
        self.tool.as_deref().is_some_and(|tool| tools.contains(&tool))
    }

    pub fn may_be_held(&self) -> bool {
        !self.is_approved && self.gate != Gate::Open
    }

    /// Whether the agent itself says that it waits for the user.
    pub fn is_held(&self) -> bool {
        !self.is_approved && matches!(self.gate, Gate::Approval | Gate::Question)
    }

    /// What the user is being asked.
    pub fn asking(&self) -> Option<String> {
        let about = self.command.as_ref().or(self.subject.as_ref());
        match (&self.tool, about) {
            (Some(tool), Some(about)) if self.gate != Gate::Question => {
                text::clean(&format!("{tool}: {about}"))
            }
            (_, Some(about)) => text::clean(about),
            (tool, None) => tool.clone(),
        }
    }
}

impl From<Call> for Step {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

/// The text in a message's content, which is a string or a list of parts. Not safe to show.
pub fn texts(content: Json<'_>) -> Vec<String> {
    if let Some(text) = content.exact() {
        return vec![text.into_owned()];
    }
    let spoken = content.objects().filter(|part| !part.get("thought").is_true());
    spoken.filter_map(|part| Some(part.get("text").exact()?.into_owned())).collect()
}

/// The step for a prompt, unless it is blank.
pub fn typed(raw: &str) -> Option<Step> {
    text::clean(raw).map(Step::Prompt)
}

/// The last first. What a pattern matched at the time can't be known now.
fn written_by(command: &str, directory: Option<&Path>) -> Vec<Target> {
    let mut targets = writes::targets(command, walk::budget_for(command));
    targets.retain(|target| !target.is_pattern());
    targets.reverse();
    for target in targets.iter_mut().filter(|target| !target.path.starts_with("~")) {
        if let Some(directory) = directory {
            target.path = directory.join(&target.path);
        }
    }
    targets
}

impl Step {
    /// The step for a shell command that has exited with 0.
    pub fn succeeded(command: &str, directory: Option<&Path>) -> Self {
        Self::ShellWrote(written_by(command, directory))
    }

    /// The step for a reply, unless it is blank.
    pub fn reply(content: Json<'_>) -> Option<Self> {
        text::clean_end(&texts(content).join(" ")).map(Self::Reply)
    }

    /// A failed request counts no tokens, and says nothing about the context.
    pub fn context(tokens: Option<i64>) -> Option<Self> {
        let tokens = tokens.filter(|tokens| *tokens > 0)?;
        Some(Self::Context { tokens: Some(tokens), message: None })
    }
}

impl Mark {
    /// A failure in words that may quote the API's reply, such as `{"error":{"code":400,"message":".."}}`.
    pub fn refused(said: &str) -> Self {
        let Some((before, body)) = said.find('{').map(|start| said.split_at(start)) else {
            return Self::failed(text::clean(said), None);
        };
        let body = json::object(body).unwrap_or_default();
        let inner = body.get("error").object();
        let field = |name| if inner.get(name).is_null() { body.get(name) } else { inner.get(name) };
        let leading = before.split([' ', ':']).next().and_then(|digits| digits.parse().ok());
        let status = leading.or(field("code").count()).or(field("status").count());
        Self::failed(field("message").text().or_else(|| text::clean(said)), status)
    }

    /// A failure, with its HTTP status in front unless the message has it.
    pub fn failed(message: Option<String>, status: Option<i64>) -> Self {
        let message = message.unwrap_or_else(|| "the request failed".to_owned());
        match status.map(|status| status.to_string()).filter(|status| !message.contains(status)) {
            Some(status) => Self::Failed(text::clean(&format!("{status} {message}")).unwrap_or(status)),
            None => Self::Failed(message),
        }
    }
}
