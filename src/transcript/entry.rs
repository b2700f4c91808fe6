//! What can happen in a session, in words that fit every agent.

use std::path::PathBuf;

use jiff::Timestamp;

use super::call::Call;
use super::tools::Gate;
use crate::base::text;
use crate::input::json::Object;
use crate::input::json::{self, Json};

pub const UNEXPLAINED_FAILURE: &str = "the request failed";

/// What one line of a log says.
#[derive(Default)]
pub struct Line {
    pub time: Option<Timestamp>,
    /// In the order in which they happened.
    pub entries: Vec<Entry>,
}

pub enum Entry {
    /// Where the turn stands, with the agent's own word for it.
    Turn(Mark, Option<String>),
    /// The failure before this is being tried again.
    Retry,
    /// What the user typed.
    Prompt(Message),
    /// A copy of the prompt that may lag, and so counts only if the prompt itself is out of reach.
    PromptRepeated(String),
    /// What the user typed during a turn. It may be logged again as a prompt when its turn comes.
    Queued(Message),
    Reply(Message),
    Call(Box<Call>),
    /// The call with this id has been let through, and runs.
    Approved(String),
    /// One shell command of a call has ended. The call may go on with others.
    Ran {
        command: Box<Call>,
        succeeded: bool,
    },
    Result(Outcome),
    Wrote(PathBuf),
    /// The agent saw these files change while a command ran, whoever changed them.
    Changed(Vec<PathBuf>),
    /// A sub-agent has begun this task, and may outlast the turn.
    Spawned {
        id: String,
        task: String,
    },
    /// The sub-agent with this id is done.
    Joined(String),
    Model(String),
    /// The tokens in the context, if they are known after this entry. A message with an id can be forgotten.
    Context {
        tokens: Option<i64>,
        message: Option<String>,
    },
    /// The conversation was summed up, which left this many tokens.
    Compacted(Option<i64>),
    /// What one request took. A reply that is logged again has the same id, and the last counts.
    Usage {
        id: Option<String>,
        tokens: i64,
        cost: Option<f64>,
    },
    /// The dollars that the whole session has cost so far.
    Cost(f64),
    /// The rate-limit windows: the percentage that is used of each, and when it resets.
    Quota(Vec<(f64, Timestamp)>),
    Mode(String),
    PullRequest(String),
    /// The line's own id, by which a later one may go back to it.
    Id(String),
    Rewind(Rewind),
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

/// How a line takes earlier turns back.
#[derive(Clone)]
pub enum Rewind {
    /// It follows the line with this id, so any turn in between is gone.
    After(String),
    /// The line with this id is gone, with all that came after it.
    From(String),
    Turns(usize),
}

/// A prompt or a reply.
pub struct Message {
    /// Whole, and not safe to show.
    pub text: String,
    /// When it was said, if its line has another time.
    pub time: Option<Timestamp>,
}

/// How a call ended.
pub struct Outcome {
    /// The call's id.
    pub id: String,
    pub succeeded: bool,
    /// When it ended, if its line has another time.
    pub time: Option<Timestamp>,
}

/// Where a turn stands.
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

impl From<Call> for Entry {
    fn from(call: Call) -> Self {
        Self::Call(Box::new(call))
    }
}

/// The text in a message's content, which is a string or a list of parts. Not safe to show.
pub fn texts(content: Json<'_>) -> Vec<String> {
    if let Some(text) = content.exact() {
        return vec![text.into_owned()];
    }
    let spoken = content
        .objects()
        .filter(|part| !part.get("thought").is_true());
    spoken
        .filter_map(|part| Some(part.get("text").exact()?.into_owned()))
        .collect()
}

impl Entry {
    /// The entry for a prompt, unless it is blank.
    pub fn prompt(text: &str) -> Option<Self> {
        Message::new(text).map(Self::Prompt)
    }

    pub fn result(id: String, succeeded: bool) -> Self {
        Self::Result(Outcome {
            id,
            succeeded,
            time: None,
        })
    }

    /// Gives the entry a time of its own, for a line that holds several moments.
    pub fn at(mut self, time: Option<Timestamp>) -> Self {
        match &mut self {
            Self::Prompt(message) | Self::Reply(message) => message.time = time,
            Self::Call(call) => call.time = time,
            Self::Result(outcome) => outcome.time = time,
            _ => {}
        }
        self
    }

    pub fn queued(self) -> Self {
        if let Self::Prompt(message) = self {
            Self::Queued(message)
        } else {
            self
        }
    }

    /// The entry for a reply, unless it is blank.
    pub fn reply(text: &str) -> Option<Self> {
        Message::new(text).map(Self::Reply)
    }

    /// The sum of the counts in these fields, unless it has none of them.
    pub fn usage(
        id: Option<String>,
        counts: &Object<'_>,
        fields: &[&str],
        cost: Option<f64>,
    ) -> Option<Self> {
        let tokens = fields
            .iter()
            .filter_map(|field| counts.get(field).count())
            .reduce(i64::saturating_add)?;
        Some(Self::Usage { id, tokens, cost })
    }

    /// A failed request counts no tokens, and says nothing about the context.
    pub fn context(tokens: Option<i64>) -> Option<Self> {
        let tokens = tokens.filter(|tokens| *tokens > 0)?;
        Some(Self::Context {
            tokens: Some(tokens),
            message: None,
        })
    }
}

impl Message {
    fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        (!text.is_empty()).then(|| Self {
            text: text.to_owned(),
            time: None,
        })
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
        let field = |name| {
            if inner.get(name).is_null() {
                body.get(name)
            } else {
                inner.get(name)
            }
        };
        let leading = before
            .split([' ', ':'])
            .next()
            .and_then(|digits| digits.parse().ok());
        let status = leading
            .or(field("code").count())
            .or(field("status").count());
        Self::failed(
            field("message").text().or_else(|| text::clean(said)),
            status,
        )
    }

    /// A failure, with its HTTP status in front unless the message has it.
    pub fn failed(message: Option<String>, status: Option<i64>) -> Self {
        let message = message.unwrap_or_else(|| UNEXPLAINED_FAILURE.to_owned());
        match status
            .map(|status| status.to_string())
            .filter(|status| !message.contains(status))
        {
            Some(status) => {
                Self::Failed(text::clean(&format!("{status} {message}")).unwrap_or(status))
            }
            None => Self::Failed(message),
        }
    }
}
