//! What can happen in a session, in words that fit every agent.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::call::Call;
use super::output;
use super::request::{Request, RunningTotal};
use super::tasks::TaskChange;
use super::tools::Gate;
use crate::base::text;
use crate::input::edit::Edit;
use crate::input::json::{self, Json, Object};
use crate::session::Fields;

/// The message for a failure of which the log gives no cause.
pub const UNEXPLAINED_FAILURE: &str = "the request failed";

/// What one line of a log says.
#[derive(Default)]
pub struct Line {
    pub time: Option<Timestamp>,
    /// In the order in which they happened.
    pub entries: Vec<Entry>,
}

/// One thing that happened in a session.
#[derive(Clone)]
pub enum Entry {
    /// Where the turn stands, with the agent's own word for it.
    Turn(TurnMark, Option<String>),
    /// The request that has just failed is being tried again.
    Retry,
    /// What the user typed.
    Prompt(TimedText),
    /// A copy of the last prompt, which may be out of date, and counts only if no prompt is found.
    PromptRepeated(String),
    /// What the user typed during a turn, which may be logged again later as a prompt.
    Queued(TimedText),
    /// The user has taken this queued prompt back.
    Withdrawn(String),
    /// What the user said apart from a prompt: the words with a refusal or an approval, an answer
    /// to a question, or a shell command of their own.
    Remark(TimedText),
    Reply(TimedText),
    Call(Box<Call>),
    /// The call with this id has been let through, and runs.
    Approved(String),
    /// One shell command of a call has ended. A call that is a script may go on with others.
    Ran {
        command: Box<Call>,
        succeeded: bool,
        output: Option<Arc<str>>,
    },
    Result(CallResult),
    /// The call has failed, though the result that follows doesn't say so.
    Failure(CallResult),
    /// The call `id` ends as the later call `other` does, which asks after it.
    EndsAs {
        id: String,
        other: String,
    },
    /// The agent says that one of its tools has written this file.
    Wrote(PathBuf),
    /// The agent says what one of its tools has changed. That is more exact than the call: it has
    /// the lines around each change, and what an overwritten file held.
    Edited(Vec<Edit>),
    /// A sub-agent has begun this task, and may outlast the turn.
    Spawned {
        id: String,
        task: String,
    },
    /// The sub-agent with this id is done.
    Joined(String),
    /// The agent says that its list of tasks has changed.
    Tasks(TaskChange),
    Model(String),
    /// The tokens in the context after this entry, if they are known. The count is void once a
    /// later [`Entry::Forgot`] names its message.
    Context {
        tokens: Option<i64>,
        message: Option<String>,
    },
    /// The conversation was replaced by a summary, which left this many tokens in the context.
    Compacted(Option<i64>),
    /// A request to the model. Parsers give these, and totals, only for [`Fields::ACCOUNT`].
    Request(Box<Request>),
    /// A copy of a request, which counts only if the session has logged no request itself.
    RequestRepeated(Box<Request>),
    Total(RunningTotal),
    /// The line's process began with another session. Either the line is a fork's copy, or the
    /// session is a later one in the same terminal.
    OfOtherProcess,
    /// The rate-limit windows: the percentage that is used of each, and when it resets.
    Quota(Vec<(f64, Timestamp)>),
    /// The agent's permission mode.
    Mode(String),
    /// The address of a pull request that the session has opened.
    PullRequest(String),
    /// The line's own id, to which a later [`Rewind`] may refer.
    Id(String),
    Rewind(Rewind),
    /// The line is the conversation's first. If later ones stand before it, it begins a copy.
    Origin,
    /// These messages have left the context.
    Forgot(Vec<String>),
    /// The size of the model's context window, in tokens.
    Window(i64),
    /// The session's title. `None` removes an earlier one.
    Title(Option<String>),
    /// The settings under which a turn runs.
    Setting {
        directory: Option<PathBuf>,
        approvals: Gate,
    },
}

/// How a line takes earlier turns back.
#[derive(Clone)]
pub enum Rewind {
    /// The line follows the one with this id, so any turn in between is gone.
    After(String),
    /// The line with this id is gone, with all that came after it.
    From(String),
    /// This many turns are gone.
    Turns(usize),
}

/// The text of a prompt or a reply.
#[derive(Clone)]
pub struct TimedText {
    /// The whole text, which is not safe to show.
    pub text: String,
    /// When the text was written, if its line has another time.
    pub time: Option<Timestamp>,
}

/// How a call ended.
#[derive(Clone)]
pub struct CallResult {
    /// The call's id.
    pub id: String,
    pub succeeded: bool,
    /// When the call ended, if its line has another time.
    pub time: Option<Timestamp>,
    /// The part of the output that was wanted, which is not safe to show.
    pub output: Option<Arc<str>>,
}

/// Where a turn stands.
#[derive(Clone)]
pub enum TurnMark {
    /// The session was opened or resumed, and has had no turn since.
    Opened,
    Began,
    Working,
    /// The turn is over, after a reply, a refusal or Escape.
    Ended,
    /// The turn is over, because of this error.
    Failed(String),
    /// The log has an event that squadrant doesn't know, so the status is unknown.
    Unrecognised,
}

impl From<Call> for Entry {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

impl From<Request> for Entry {
    fn from(request: Request) -> Self {
        Self::Request(Box::new(request))
    }
}

/// The text in a message's content, which is a string or a list of parts. Not safe to show.
pub fn texts(content: Json<'_>) -> Vec<String> {
    if let Some(text) = content.exact() {
        return vec![text.into_owned()];
    }
    content
        .objects()
        .filter(|part| !part.get("thought").is_true())
        .filter_map(|part| Some(part.get("text").exact()?.into_owned()))
        .collect()
}

impl Entry {
    /// The entry for a prompt, unless it is blank.
    pub fn prompt(text: &str) -> Option<Self> {
        TimedText::new(text).map(Self::Prompt)
    }

    pub fn result(id: String, succeeded: bool) -> Self {
        Self::Result(CallResult {
            id,
            succeeded,
            time: None,
            output: None,
        })
    }

    /// Gives a result, or a command that has ended, as much of its output as is `wanted`.
    pub fn with_output(mut self, wanted: Fields, read: impl FnOnce() -> String) -> Self {
        if let Self::Result(CallResult {
            succeeded, output, ..
        })
        | Self::Ran {
            succeeded, output, ..
        } = &mut self
        {
            *output = output::keep(*succeeded, wanted, read);
        }
        self
    }

    /// Makes a failed result outrank the later ones for its call.
    pub fn decisive(self) -> Self {
        match self {
            Self::Result(result) if !result.succeeded => Self::Failure(result),
            other => other,
        }
    }

    /// The entry for a remark, unless it is blank.
    pub fn remark(text: &str) -> Option<Self> {
        TimedText::new(text).map(Self::Remark)
    }

    /// The entry for a shell command that the user has run in the agent's terminal.
    pub fn own_command(command: &str) -> Option<Self> {
        Self::remark(&format!("!{}", command.trim()))
    }

    /// Gives the entry a time of its own, for a line that holds several moments.
    pub fn at(mut self, time: Option<Timestamp>) -> Self {
        match &mut self {
            Self::Prompt(message) | Self::Remark(message) | Self::Reply(message) => {
                message.time = time;
            }
            Self::Call(call) => call.time = time,
            Self::Result(result) => result.time = time,
            _ => {}
        }
        self
    }

    /// Marks a prompt as one that was typed during a turn.
    pub fn queued(self) -> Self {
        if let Self::Prompt(message) = self {
            Self::Queued(message)
        } else {
            self
        }
    }

    /// The entry for a reply, unless it is blank.
    pub fn reply(text: &str) -> Option<Self> {
        TimedText::new(text).map(Self::Reply)
    }

    /// The entry for the size of the context. A failed request counts 0 tokens, and gives none.
    pub fn context(tokens: Option<i64>) -> Option<Self> {
        let tokens = tokens.filter(|tokens| *tokens > 0)?;
        Some(Self::Context {
            tokens: Some(tokens),
            message: None,
        })
    }
}

impl TimedText {
    fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        if text.is_empty() {
            return None;
        }
        Some(Self {
            text: text.to_owned(),
            time: None,
        })
    }
}

impl TurnMark {
    /// A failure whose text may quote the API's reply, as in `400 {"error":{"message":".."}}`.
    pub fn from_api_error(error: &str) -> Self {
        let Some(start) = error.find('{') else {
            return Self::failed(text::clean(error), None);
        };
        let (before, body) = error.split_at(start);
        let body = json::object(body).unwrap_or_default();
        let first_word = before.split([' ', ':']).next().unwrap_or_default();
        let status = first_word
            .parse()
            .ok()
            .or_else(|| error_field(&body, "code").count())
            .or_else(|| error_field(&body, "status").count());
        let message = error_field(&body, "message").text();
        Self::failed(message.or_else(|| text::clean(error)), status)
    }

    /// A failure, with its HTTP status in front unless the message has that already.
    pub fn failed(message: Option<String>, status: Option<i64>) -> Self {
        let message = message.unwrap_or_else(|| UNEXPLAINED_FAILURE.to_owned());
        match status.map(|status| status.to_string()) {
            Some(status) if !message.contains(&status) => {
                Self::Failed(text::clean(&format!("{status} {message}")).unwrap_or(status))
            }
            _ => Self::Failed(message),
        }
    }
}

/// A field of an API's reply, which is either in its `error` object or at its top.
fn error_field<'a>(body: &Object<'a>, name: &str) -> Json<'a> {
    let nested = body.get("error").object().get(name);
    if nested.is_null() {
        body.get(name)
    } else {
        nested
    }
}
