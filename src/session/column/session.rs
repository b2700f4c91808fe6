//! The columns of a session. Names, types, meanings and order never change: a new one goes last.

use std::sync::Arc;

use super::Fit::{self, Prose, Whole};
use super::Group::{Activity, Long};
use super::cell::Cell;
use super::{Column, Type, Value};
use crate::input::json::Object;
use crate::session::{Needs, Session};

/// The column for a field of the session, or for one in a part that a session may lack.
macro_rules! column {
    ($field:ident, $description:expr) => {
        Column::<Session> {
            set: |session, json| session.$field = Cell::read(json).unwrap_or_default(),
            ..Column::new(stringify!($field), type_of(|s| Some(&s.$field)), $description, |s: &Session| {
                s.$field.value()
            })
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
                |s: &Session| s.$part.as_ref().map_or(Value::Null, |part| part.$field.value()),
            )
        }
    };
}

const fn type_of<C: Cell>(_field: fn(&Session) -> Option<&C>) -> Type {
    C::TYPE
}

/// Only `whoami` has this one.
pub static VIA: Column<Session> = column!(via, "the variable that named the session, or ancestor");

#[rustfmt::skip]
pub static SESSION_COLUMNS: &[Column<Session>] = &[
    column!(name, "the session's own name, else its supervisor's, else its directory's").needs(Needs::NAME),
    column!(agent, "the agent's name as `sources` has it, or Wolfpack's kind"),
    column!(status, "idle, busy, shell, waiting or unknown"),
    column!(health, "live, stale, degraded, unknown or dead").needs(Needs::SIGNALS),
    column!(project, "the configured project, else the repository's name, else the directory's").needs(Needs::PLACE),
    column!(pid, "the process; sessions in a daemon share one"),
    // Cut short, an id or a key would no longer select its session.
    column!(id, "the agent's session id; a resumed session shares it").fit(Whole),
    column!(cwd, "the working directory").fit(Fit::PATH),
    column!(waiting_for, "why it waits"),
    column!(status_age, "how long it has had this status").needs(Needs::SINCE),
    column!(note, "any disagreement or oddity, in plain words").needs(Needs::SIGNALS).fit(Prose("")),
    column!(address, "its inbox socket or endpoint").fit(Fit::PATH),
    column!(process, "alive, stopped, zombie, gone, reused or unknown"),
    column!(socket, "present, missing, invalid, none or unknown").needs(Needs::SIGNALS),
    column!(freshness, "fresh, stale or unknown").needs(Needs::SIGNALS),
    column!(reported_status, "the agent's own word for its status, untouched by health"),
    column!(started_at, "when the session started"),
    column!(updated_at, "when the agent last updated it"),
    column!(status_updated_at, "when its status was set").needs(Needs::SINCE),
    column!(kind, "the kind of session, as the agent reports it"),
    column!(entrypoint, "how it was started, as the agent reports it"),
    column!(version, "the agent's version"),
    column!(peer_protocol, "the version of the agent's messaging protocol"),
    column!(name_source, "where the name came from, as the agent reports it"),
    column!(uid, "the user who owns it"),
    column!(socket_mode, "the socket's permissions in octal, such as 600").needs(Needs::SIGNALS),
    column!(is_self, "whether the caller runs inside it").needs(Needs::CALLER),
    column!(parent = parent.id, "the id of the session that started it").needs(Needs::PARENTS),
    column!(parent_name = parent.name, "the name of the session that started it")
        .needs(Needs::PARENTS.union(Needs::NAME)),
    column!(supervision.supervisor, "wolfpack or squadrant").needs(Needs::CREWS),
    column!(supervision.role, "captain or crew").needs(Needs::CREWS),
    column!(key, "opaque and unique; the same for as long as that process has that session").fit(Whole),

    column!(activity.phase, "the step of the turn (Autohand)").group(Activity).needs(Needs::RECORD),
    column!(activity.instruction, "the last prompt that the user typed")
        .group(Activity).needs(Needs::PROMPT).fit(Prose("instruction: ")),
    column!(activity.command, "the shell command that is running or awaits approval")
        .group(Activity).needs(Needs::TURN).fit(Prose("command: ")),
    column!(activity.paths_written, "recent successful writes, newest first, relative to the working tree")
        .group(Activity).needs(Needs::WRITES).fit(Prose("wrote: ")),
    column!(activity.claims, "the paths that it has claimed (Autohand)")
        .group(Activity).needs(Needs::RECORD.union(Needs::PLACE)).fit(Prose("claims: ")),

    column!(checkout.repo, "the main repository's directory").group(Long).needs(Needs::REPOSITORY).fit(Fit::PATH),
    column!(checkout.worktree, "the top of its working tree").group(Long).needs(Needs::REPOSITORY).fit(Fit::PATH),
    column!(checkout.branch, "the branch that is checked out there").group(Long).needs(Needs::BRANCH),
    column!(activity.model, "the model of the last reply").group(Long).needs(Needs::MODEL),
    column!(activity.context_tokens, "the tokens in its context").group(Long).needs(Needs::CONTEXT),
    column!(activity.total_tokens, "the tokens that the whole session has used").group(Long).needs(Needs::TOTAL),
    column!(activity.context_left, "the percentage of its context that is free")
        .group(Long).needs(Needs::CONTEXT.union(Needs::WINDOW)),
    column!(activity.message_count, "the number of messages (Autohand)").group(Long).needs(Needs::RECORD),
    column!(tty, "its terminal, as in tmux's pane_tty").group(Long).needs(Needs::TTY),
    column!(tmux, "its tmux pane, as the agent reports it").group(Long),
    column!(proc_start, "the start of its process, as the agent recorded it").group(Long),
    column!(supervisor_id = supervision.id, "the supervisor's id for it").group(Long).needs(Needs::CREWS),
    column!(supervisor_name = supervision.name, "the supervisor's name for it").group(Long).needs(Needs::CREWS),
    column!(supervision.external_id, "the id of the agent in a Wolfpack session, redacted")
        .group(Long).needs(Needs::CREWS),
    column!(record, "the file that the row came from").group(Long).fit(Fit::PATH),
    column!(host, "the machine: as `--host` names it, else this one's name").group(Long).needs(Needs::HOST),
    column!(observed_at, "when this row was taken").group(Long),
    column!(activity.asking, "while it waits: what it wants approved, or its question")
        .group(Long).needs(Needs::TURN).fit(Prose("asks: ")),
    column!(activity.tool, "the tool call that is running or awaits approval").group(Long).needs(Needs::TURN),
    column!(activity.last_reply, "the last 200 characters of its last reply")
        .group(Long).needs(Needs::REPLY).fit(Prose("replied: ")),
    column!(activity.error, "why its last turn failed, or is retrying; null once a new turn begins")
        .group(Long).needs(Needs::STATUS).fit(Prose("error: ")),
    column!(activity.context_window, "the size of its context in tokens, where the agent records or configures it")
        .group(Long).needs(Needs::WINDOW),
    column!(inferred, "which of id, status and tty rest on a rule, and not on the agent's word").group(Long).needs(Needs::TTY),
    column!(usage.memory, "the resident bytes of its process and all below it, less other sessions")
        .group(Long).needs(Needs::USAGE).size(),
    column!(usage.cpu_time, "the CPU time that those processes have used").group(Long).needs(Needs::USAGE),
    column!(usage.ports, "the TCP ports that those processes listen on").group(Long).needs(Needs::PORTS),
    column!(resume_command, "a line for a POSIX shell that resumes it, in its directory and with its profile")
        .group(Long).needs(Needs::RESUME).fit(Fit::Line),
];

/// The columns of these names, in that order.
pub fn named(names: &[&str]) -> Vec<&'static Column<Session>> {
    names
        .iter()
        .filter_map(|name| SESSION_COLUMNS.iter().find(|column| column.heading.name == *name))
        .collect()
}

/// Whether the column of this name, whose type is [`Type::Int`], counts bytes.
pub fn is_filesize(column: &str) -> bool {
    SESSION_COLUMNS.iter().any(|known| known.heading.fit == Fit::Size && known.heading.name == column)
}

impl Session {
    /// The session that a row of squadrant's own JSON describes. A column that is missing or odd stays empty.
    pub fn from_row(row: &Object<'_>) -> Self {
        let mut session = Self::default();
        for column in SESSION_COLUMNS {
            (column.set)(&mut session, row.get(column.heading.name));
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
            ("ports", _) => (json!(["80", "3000"]), Value::List(vec!["80".into(), "3000".into()])),
            (_, Type::Text) => text("é \"x\""),
            (_, Type::Int) => (json!(7), Value::Int(7)),
            (_, Type::Float) => (json!(62.5), Value::Float(62.5)),
            (_, Type::Bool) => (json!(true), Value::Bool(true)),
            (_, Type::Time) => (json!("1970-01-01T00:00:01.002Z"), Value::Time(1002)),
            (_, Type::Duration) => (json!(90), Value::Duration(90)),
            (_, Type::List) => (json!(["id", "tty"]), Value::List(vec!["id".into(), "tty".into()])),
        }
    }

    #[test]
    fn every_column_comes_back_from_json_and_disturbs_no_other() {
        for column in SESSION_COLUMNS {
            let (written, value) = sample(column.heading.name, column.heading.kind);
            let session =
                Session::from_row(&json::object(&json!({column.heading.name: written}).to_string()).unwrap());
            for other in SESSION_COLUMNS {
                let empty = Session::default();
                let expected = if std::ptr::eq(other, column) { value.clone() } else { (other.get)(&empty) };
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
