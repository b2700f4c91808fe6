//! The columns of a session. Names, types, meanings and order never change: a new one goes last.

use std::sync::Arc;

use super::Fit::{self, Prose, Whole};
use super::Group::{Activity, Long};
use super::cell::Cell;
use super::{Column, Type, Value};
use crate::base::secret;
use crate::input::json::Object;
use crate::session::needs::{Fields, Lookups};
use crate::session::{
    Freshness, Health, ProcessState, Role, Session, SocketState, Status, Supervisor,
};

/// The column for a field of the session, or for one in a part that a session may lack.
macro_rules! column {
    ($field:ident, $description:expr) => {
        Column::<Session> {
            set: |session, json| session.$field = Cell::read(json).unwrap_or_default(),
            ..Column::new(
                stringify!($field),
                type_of(|s| Some(&s.$field)),
                $description,
                |s: &Session| s.$field.value(),
            )
        }
    };
    ($part:ident.$field:ident, $description:expr) => {
        column!($field = $part.$field, $description)
    };
    ($name:ident = $part:ident.$field:ident, $description:expr) => {
        Column::<Session> {
            set: |session, json| {
                if let Some(value) = Cell::read(json) {
                    Arc::make_mut(session.$part.get_or_insert_default()).$field = value;
                }
            },
            ..Column::new(
                stringify!($name),
                type_of(|s| Some(&s.$part.as_ref()?.$field)),
                $description,
                |s: &Session| {
                    s.$part
                        .as_ref()
                        .map_or(Value::Null, |part| part.$field.value())
                },
            )
        }
    };
}

const fn type_of<C: Cell>(_field: fn(&Session) -> Option<&C>) -> Type {
    C::TYPE
}

/// Only `whoami` has this one.
pub static VIA: &Column<Session> =
    &column!(via, "the variable that named the session, or ancestor");

/// Gives each column a constant of its own, and lists them all.
macro_rules! columns {
    ($($constant:ident = $column:expr,)+) => {
        $(pub static $constant: &Column<Session> = &$column;)+
        pub static SESSION_COLUMNS: &[&Column<Session>] = &[$($constant),+];
    };
}

columns! {
    NAME = column!(name, "the session's own name, else its supervisor's, else its directory's").reads(Fields::TITLE).looks_up(Lookups::CREWS),
    AGENT = column!(agent, "the agent's name as `sources` has it, or Wolfpack's kind"),
    STATUS = column!(status, "idle, busy, shell, waiting or unknown").one_of::<Status>(),
    HEALTH = column!(health, "live, stale, degraded, unknown or dead").one_of::<Health>().looks_up(Lookups::SIGNALS),
    PROJECT = column!(project, "the configured project, else the repository's name, else the directory's").looks_up(Lookups::PLACE),
    PID = column!(pid, "the process; sessions in a daemon share one"),
    // Cut short, an id or a key would no longer select its session.
    ID = column!(id, "the agent's session id; a resumed session shares it").fit(Whole),
    CWD = column!(cwd, "the working directory").fit(Fit::PATH),
    WAITING_FOR = column!(waiting_for, "why it waits"),
    STATUS_AGE = column!(status_age, "how long it has had this status").reads(Fields::SINCE),
    NOTE = column!(note, "any disagreement or oddity, in plain words").looks_up(Lookups::SIGNALS).fit(Prose("")),
    ADDRESS = column!(address, "its inbox socket or endpoint").fit(Fit::PATH),
    PROCESS = column!(process, "alive, stopped, zombie, gone, reused or unknown").one_of::<ProcessState>(),
    SOCKET = column!(socket, "present, missing, invalid, none or unknown").one_of::<SocketState>().looks_up(Lookups::SIGNALS),
    FRESHNESS = column!(freshness, "fresh, stale or unknown").one_of::<Freshness>().looks_up(Lookups::SIGNALS),
    REPORTED_STATUS = column!(reported_status, "the agent's own word for its status, untouched by health"),
    STARTED_AT = column!(started_at, "when the session started"),
    UPDATED_AT = column!(updated_at, "when the agent last updated it"),
    STATUS_UPDATED_AT = column!(status_updated_at, "when its status was set").reads(Fields::SINCE),
    KIND = column!(kind, "the kind of session, as the agent reports it"),
    ENTRYPOINT = column!(entrypoint, "how it was started, as the agent reports it"),
    VERSION = column!(version, "the agent's version"),
    PEER_PROTOCOL = column!(peer_protocol, "the version of the agent's messaging protocol"),
    NAME_SOURCE = column!(name_source, "where the name came from, as the agent reports it"),
    UID = column!(uid, "the user who owns it"),
    SOCKET_MODE = column!(socket_mode, "the socket's permissions in octal, such as 600").looks_up(Lookups::SIGNALS),
    IS_SELF = column!(is_self, "whether the caller runs inside it").looks_up(Lookups::CALLER),
    PARENT = column!(parent = parent.id, "the id of the session that started it").looks_up(Lookups::PARENTS),
    PARENT_NAME = column!(parent_name = parent.name, "the name of the session that started it")
        .reads(Fields::TITLE).looks_up(Lookups::PARENTS.union(Lookups::CREWS)),
    SUPERVISOR = column!(supervision.supervisor, "wolfpack or squadrant").one_of::<Supervisor>().looks_up(Lookups::CREWS),
    ROLE = column!(supervision.role, "captain or crew").one_of::<Role>().looks_up(Lookups::CREWS),
    KEY = column!(key, "opaque and unique; the same for as long as that process has that session").fit(Whole),

    PHASE = column!(activity.phase, "the step of the turn (Autohand)").group(Activity).reads(Fields::RECORD),
    INSTRUCTION = column!(activity.instruction, "the last prompt that the user typed")
        .group(Activity).reads(Fields::PROMPT).fit(Prose("instruction: ")),
    COMMAND = column!(activity.command, "the shell command that is running or awaits approval")
        .group(Activity).reads(Fields::TURN).fit(Prose("command: ")),
    PATHS_WRITTEN = column!(activity.paths_written, "recent successful writes, newest first, relative to the working tree")
        .group(Activity).reads(Fields::WRITES).fit(Prose("wrote: ")),
    CLAIMS = column!(activity.claims, "the paths that it has claimed (Autohand)")
        .group(Activity).reads(Fields::RECORD).looks_up(Lookups::PLACE).fit(Prose("claims: ")),

    REPO = column!(checkout.repo, "the main repository's directory").group(Long).looks_up(Lookups::REPOSITORY).fit(Fit::PATH),
    WORKTREE = column!(checkout.worktree, "the top of its working tree").group(Long).looks_up(Lookups::REPOSITORY).fit(Fit::PATH),
    BRANCH = column!(checkout.branch, "the branch that is checked out there").group(Long).looks_up(Lookups::BRANCH),
    MODEL = column!(activity.model, "the model of the last reply").group(Long).reads(Fields::MODEL),
    CONTEXT_TOKENS = column!(activity.context_tokens, "the tokens in its context").group(Long).reads(Fields::CONTEXT),
    TOTAL_TOKENS = column!(activity.total_tokens, "the tokens that the whole session has used").group(Long).reads(Fields::TOTAL),
    CONTEXT_LEFT = column!(activity.context_left, "the percentage of its context that is free")
        .group(Long).reads(Fields::CONTEXT.union(Fields::WINDOW)),
    MESSAGE_COUNT = column!(activity.message_count, "the number of messages (Autohand)").group(Long).reads(Fields::RECORD),
    TTY = column!(tty, "its terminal, as in tmux's pane_tty").group(Long).looks_up(Lookups::TTY),
    TMUX = column!(tmux, "its tmux pane, as the agent reports it").group(Long),
    PROC_START = column!(proc_start, "the start of its process, as the agent recorded it").group(Long),
    SUPERVISOR_ID = column!(supervisor_id = supervision.id, "the supervisor's id for it").group(Long).looks_up(Lookups::CREWS),
    SUPERVISOR_NAME = column!(supervisor_name = supervision.name, "the supervisor's name for it").group(Long).looks_up(Lookups::CREWS),
    EXTERNAL_ID = column!(supervision.external_id, "the id of the agent in a Wolfpack session, redacted")
        .group(Long).looks_up(Lookups::CREWS),
    RECORD = column!(record, "the file that the row came from").group(Long).fit(Fit::PATH),
    HOST = column!(host, "the machine: as `--host` names it, else this one's name").group(Long).looks_up(Lookups::HOST),
    OBSERVED_AT = column!(observed_at, "when this row was taken").group(Long),
    ASKING = column!(activity.asking, "while it waits: what it wants approved, or its question")
        .group(Long).reads(Fields::TURN).fit(Prose("asks: ")),
    TOOL = column!(activity.tool, "the tool call that is running or awaits approval").group(Long).reads(Fields::TURN),
    LAST_REPLY = column!(activity.last_reply, "the last 200 characters of its last reply")
        .group(Long).reads(Fields::REPLY).fit(Prose("replied: ")),
    ERROR = column!(activity.error, "why its last turn failed, or is retrying; null once a new turn begins")
        .group(Long).reads(Fields::STATUS).fit(Prose("error: ")),
    CONTEXT_WINDOW = column!(activity.context_window, "the size of its context in tokens, where the agent records or configures it")
        .group(Long).reads(Fields::WINDOW),
    INFERRED = column!(inferred, "which of id, status and tty rest on a rule, and not on the agent's word").group(Long).looks_up(Lookups::TTY),
    MEMORY = column!(usage.memory, "the resident bytes of its process and all below it, less other sessions")
        .group(Long).looks_up(Lookups::USAGE),
    CPU_TIME = column!(usage.cpu_time, "the CPU time that those processes have used").group(Long).looks_up(Lookups::USAGE),
    PORTS = column!(usage.ports, "the TCP ports that those processes listen on").group(Long).looks_up(Lookups::PORTS),
    RESUME_COMMAND = column!(resume_command, "a line for a POSIX shell that resumes it, in its directory and with its profile")
        .group(Long).looks_up(Lookups::RESUME).fit(Fit::Line),
    FIRST_PROMPT = column!(activity.first_prompt, "the first prompt, which is what it was started for")
        .group(Long).reads(Fields::FIRST).fit(Prose("began: ")),
    MATCH = column!(excerpt, "with --grep, an excerpt of what was found").called("match").group(Long).looks_up(Lookups::MATCH).fit(Prose("match: ")),
    COST = column!(activity.cost, "what it has cost in US dollars, where the agent has worked that out")
        .group(Long).reads(Fields::ACCOUNT),
    QUOTA_USED = column!(activity.quota_used, "the percentage that is used of its fullest rate-limit window")
        .group(Long).reads(Fields::QUOTA),
    QUOTA_RESETS_AT = column!(activity.quota_resets_at, "when that window resets")
        .group(Long).reads(Fields::QUOTA),
    PERMISSION_MODE = column!(activity.permission_mode, "the agent's word for how much it may do unasked")
        .group(Long).reads(Fields::MODE),
    SUBAGENTS = column!(activity.subagents, "what each running sub-agent was asked to do")
        .group(Long).reads(Fields::SUBAGENTS.union(Fields::TURN)).fit(Prose("sub-agents: ")),
    PULL_REQUEST = column!(activity.pull_request, "the URL of the last one that it opened")
        .group(Long).reads(Fields::ACCOUNT).fit(Whole),
}

impl Session {
    /// The session that a row of squadrant's own JSON describes. A column that is missing or odd stays empty.
    pub fn from_row(row: &Object<'_>) -> Self {
        let mut session = Self::default();
        for column in SESSION_COLUMNS {
            (column.set)(&mut session, row.get(column.heading.name));
        }
        // An older squadrant may have masked less.
        let said = session
            .activity
            .iter_mut()
            .flat_map(|activity| Arc::make_mut(activity).prose());
        for text in said.chain(&mut session.name).chain(&mut session.excerpt) {
            *text = secret::mask(text).into_owned();
        }
        session
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::input::json;

    /// A value for each column that differs from its default.
    fn sample(name: &str, kind: Type) -> (serde_json::Value, Value<'static>) {
        let text = |text: &'static str| (json!(text), Value::Text(text.into()));
        match (name, kind) {
            ("status", _) => text("waiting"),
            ("health" | "freshness", _) => text("stale"),
            ("process", _) => text("stopped"),
            ("socket", _) => text("missing"),
            ("socket_mode", _) => text("060"),
            ("supervisor", _) => text("squadrant"),
            ("role", _) => text("crew"),
            ("key", _) => text("k00000000000abcd"),
            ("ports", _) => (
                json!(["80", "3000"]),
                Value::List(vec!["80".into(), "3000".into()]),
            ),
            (_, Type::Text) => text("é \"x\""),
            (_, Type::Int) => (json!(7), Value::Int(7)),
            (_, Type::Size) => (json!(7), Value::Size(7)),
            (_, Type::Float) => (json!(62.5), Value::Float(62.5)),
            (_, Type::Bool) => (json!(true), Value::Bool(true)),
            (_, Type::Time) => (json!("1970-01-01T00:00:01.002Z"), Value::Time(1002)),
            (_, Type::Duration) => (json!(90), Value::Duration(90)),
            (_, Type::List) => (
                json!(["id", "tty"]),
                Value::List(vec!["id".into(), "tty".into()]),
            ),
        }
    }

    #[test]
    fn every_column_comes_back_from_json_and_disturbs_no_other() {
        for column in SESSION_COLUMNS {
            let (written, value) = sample(column.heading.name, column.heading.kind);
            let session = Session::from_row(
                &json::object(&json!({column.heading.name: written}).to_string()).unwrap(),
            );
            for other in SESSION_COLUMNS {
                let empty = Session::default();
                let expected = if std::ptr::eq(other, column) {
                    value.clone()
                } else {
                    (other.get)(&empty)
                };
                assert_eq!(
                    (other.get)(&session),
                    expected,
                    "{} in {}",
                    column.heading.name,
                    other.heading.name
                );
            }
        }
    }
}
