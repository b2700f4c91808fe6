//! The columns of a session. Names, types, meanings and order never change: a new one goes last.

use std::sync::Arc;

use super::Fit::{self, Prose, Whole};
use super::Group::{Activity, Long, OnRequest};
use super::{Column, columns, field, parse_row};
use crate::base::secret;
use crate::input::json::Object;
use crate::session::Session;
use crate::session::needs::{Fields, Lookups};

columns! {
    pub static SESSION_COLUMNS for Session;

    NAME = field!(name, "the session's own name, else its supervisor's, else its directory's")
        .reads(Fields::TITLE).looks_up(Lookups::CREWS),
    AGENT = field!(agent, "the agent's name as `sources` has it, or Wolfpack's kind"),
    STATUS = field!(status, "idle, busy, shell, waiting or unknown"),
    HEALTH = field!(health, "live, stale, degraded, unknown or dead").looks_up(Lookups::SIGNALS),
    PROJECT = field!(project,
        "the configured project, else the repository's name, else the directory's")
        .looks_up(Lookups::PLACE),
    PID = field!(pid, "the process; sessions in a daemon share one"),
    // Cut short, an id or a key would no longer select its session.
    ID = field!(id, "the agent's session id; a resumed session shares it").fit(Whole),
    CWD = field!(cwd, "the working directory").fit(Fit::PATH),
    WAITING_FOR = field!(waiting_for, "why it waits"),
    STATUS_AGE = field!(status_age, "how long it has had this status").reads(Fields::SINCE),
    NOTE = field!(note, "any disagreement or oddity, in plain words")
        .looks_up(Lookups::SIGNALS).fit(Prose("")),
    ADDRESS = field!(address, "its inbox socket or endpoint").fit(Fit::PATH),
    PROCESS = field!(process, "alive, stopped, zombie, gone, reused or unknown"),
    SOCKET = field!(socket, "present, missing, invalid, none or unknown")
        .looks_up(Lookups::SIGNALS),
    FRESHNESS = field!(freshness, "fresh, stale or unknown").looks_up(Lookups::SIGNALS),
    REPORTED_STATUS = field!(reported_status,
        "the agent's own word for its status, untouched by health"),
    STARTED_AT = field!(started_at, "when the session started"),
    UPDATED_AT = field!(updated_at, "when the agent last updated it"),
    STATUS_UPDATED_AT = field!(status_updated_at, "when its status was set").reads(Fields::SINCE),
    KIND = field!(kind, "the kind of session, as the agent reports it"),
    ENTRYPOINT = field!(entrypoint, "how it was started, as the agent reports it"),
    VERSION = field!(version, "the agent's version"),
    PEER_PROTOCOL = field!(peer_protocol, "the version of the agent's messaging protocol"),
    NAME_SOURCE = field!(name_source, "where the name came from, as the agent reports it"),
    UID = field!(uid, "the user who owns it"),
    SOCKET_MODE = field!(socket_mode, "the socket's permissions in octal, such as 600")
        .looks_up(Lookups::SIGNALS),
    IS_SELF = field!(is_self, "whether the caller runs inside it").looks_up(Lookups::CALLER),
    PARENT = field!(parent = parent?.id, "the id of the session that started it")
        .looks_up(Lookups::PARENTS),
    PARENT_NAME = field!(parent_name = parent?.name, "the name of the session that started it")
        .reads(Fields::TITLE).looks_up(Lookups::PARENTS.union(Lookups::CREWS)),
    SUPERVISOR = field!(supervision?.supervisor, "wolfpack or squadrant").looks_up(Lookups::CREWS),
    ROLE = field!(supervision?.role, "captain or crew").looks_up(Lookups::CREWS),
    KEY = field!(key, "opaque and unique; the same for as long as that process has that session")
        .fit(Whole),

    PHASE = field!(activity?.phase, "the step of the turn (Autohand)")
        .group(Activity).reads(Fields::RECORD),
    INSTRUCTION = field!(activity?.instruction, "the last prompt that the user typed")
        .group(Activity).reads(Fields::PROMPT).fit(Prose("instruction: ")),
    COMMAND = field!(activity?.command, "the shell command that is running or awaits approval")
        .group(Activity).reads(Fields::TURN).fit(Prose("command: ")),
    PATHS_WRITTEN = field!(activity?.paths_written,
        "recent successful writes, newest first, relative to the working tree")
        .group(Activity).reads(Fields::WRITES).fit(Prose("wrote: ")),
    CLAIMS = field!(activity?.claims, "the paths that it has claimed (Autohand)")
        .group(Activity).reads(Fields::RECORD).looks_up(Lookups::PLACE).fit(Prose("claims: ")),

    REPO = field!(checkout?.repo, "the main repository's directory")
        .group(Long).looks_up(Lookups::REPOSITORY).fit(Fit::PATH),
    WORKTREE = field!(checkout?.worktree, "the top of its working tree")
        .group(Long).looks_up(Lookups::REPOSITORY).fit(Fit::PATH),
    BRANCH = field!(checkout?.branch, "the branch that is checked out there")
        .group(Long).looks_up(Lookups::BRANCH),
    MODEL = field!(activity?.model, "the model of the last reply").group(Long).reads(Fields::MODEL),
    CONTEXT_TOKENS = field!(activity?.context_tokens, "the tokens in its context")
        .group(Long).reads(Fields::CONTEXT),
    TOTAL_TOKENS = field!(activity?.total_tokens, "the tokens that the whole session has used")
        .group(Long).reads(Fields::ACCOUNT.union(Fields::RECORD)),
    CONTEXT_LEFT = field!(activity?.context_left, "the percentage of its context that is free")
        .group(Long).reads(Fields::CONTEXT.union(Fields::WINDOW)),
    MESSAGE_COUNT = field!(activity?.message_count, "the number of messages (Autohand)")
        .group(Long).reads(Fields::RECORD),
    TTY = field!(tty, "its terminal, as in tmux's pane_tty").group(Long).looks_up(Lookups::TTY),
    TMUX = field!(tmux, "its tmux pane, as the agent reports it").group(Long),
    PROC_START = field!(proc_start, "the start of its process, as the agent recorded it")
        .group(Long),
    SUPERVISOR_ID = field!(supervisor_id = supervision?.id, "the supervisor's id for it")
        .group(Long).looks_up(Lookups::CREWS),
    SUPERVISOR_NAME = field!(supervisor_name = supervision?.name, "the supervisor's name for it")
        .group(Long).looks_up(Lookups::CREWS),
    EXTERNAL_ID = field!(supervision?.external_id,
        "the id of the agent in a Wolfpack session, redacted")
        .group(Long).looks_up(Lookups::CREWS),
    RECORD = field!(record, "the file that the row came from").group(Long).fit(Fit::PATH),
    HOST = field!(host, "the machine: as `--host` names it, else this one's name")
        .group(Long).looks_up(Lookups::HOST),
    OBSERVED_AT = field!(observed_at, "when this row was taken").group(Long),
    ASKING = field!(activity?.asking, "while it waits: what it wants approved, or its question")
        .group(Long).reads(Fields::TURN).fit(Prose("asks: ")),
    TOOL = field!(activity?.tool, "the tool call that is running or awaits approval")
        .group(Long).reads(Fields::TURN),
    LAST_REPLY = field!(activity?.last_reply, "the last 200 characters of its last reply")
        .group(Long).reads(Fields::REPLY).fit(Prose("replied: ")),
    ERROR = field!(activity?.error,
        "why its last turn failed, or is retrying; null once a new turn begins")
        .group(Long).reads(Fields::STATUS).fit(Prose("error: ")),
    CONTEXT_WINDOW = field!(activity?.context_window,
        "the size of its context in tokens, where the agent records or configures it")
        .group(Long).reads(Fields::WINDOW),
    INFERRED = field!(inferred,
        "which of id, status, tty and question rest on a rule, and not on the agent's word")
        .group(Long).looks_up(Lookups::TTY).reads(Fields::QUESTION),
    MEMORY = field!(resources?.memory,
        "the resident bytes of its process and all below it, less other sessions")
        .group(Long).looks_up(Lookups::RESOURCES),
    CPU_TIME = field!(resources?.cpu_time, "the CPU time that those processes have used")
        .group(Long).looks_up(Lookups::RESOURCES),
    PORTS = field!(resources?.ports, "the TCP ports that those processes listen on")
        .group(Long).looks_up(Lookups::PORTS),
    RESUME_COMMAND = field!(resume_command,
        "a shell line that resumes it, in its directory and with its profile; on Windows, for PowerShell")
        .group(Long).looks_up(Lookups::RESUME).fit(Fit::Line),
    FIRST_PROMPT = field!(activity?.first_prompt,
        "the first prompt, which is what it was started for")
        .group(Long).reads(Fields::FIRST).fit(Prose("began: ")),
    MATCH = field!(match = excerpt, "with --grep, an excerpt of what was found")
        .group(Long).looks_up(Lookups::MATCH).fit(Prose("match: ")),
    COST = field!(activity?.cost,
        "what it has cost in US dollars, where the agent has worked that out")
        .group(Long).reads(Fields::ACCOUNT),
    QUOTA_USED = field!(activity?.quota_used,
        "the percentage that is used of its fullest rate-limit window")
        .group(Long).reads(Fields::QUOTA),
    QUOTA_RESETS_AT = field!(activity?.quota_resets_at, "when that window resets")
        .group(Long).reads(Fields::QUOTA),
    PERMISSION_MODE = field!(activity?.permission_mode,
        "the agent's word for how much it may do unasked")
        .group(Long).reads(Fields::MODE),
    SUBAGENTS = field!(activity?.subagents, "what each running sub-agent was asked to do")
        .group(Long).reads(Fields::SUBAGENTS.union(Fields::TURN)).fit(Prose("sub-agents: ")),
    PULL_REQUEST = field!(activity?.pull_request, "the URL of the last one that it opened")
        .group(Long).reads(Fields::ACCOUNT).fit(Whole),
    QUESTION = field!(activity?.question, "while it is idle: the question that its last reply ends with")
        .group(Long).reads(Fields::QUESTION).fit(Prose("asked: ")),
    TASK = field!(activity?.task, "the current item of its task list")
        .group(Long).reads(Fields::TASKS).fit(Prose("task: ")),
    TASKS_DONE = field!(activity?.tasks_done, "how many items of that list are done")
        .group(Long).reads(Fields::TASKS),
    TASKS_TOTAL = field!(activity?.tasks_total, "how many items that list has")
        .group(Long).reads(Fields::TASKS),

    COMMITS = field!(activity?.commits,
        "the commits that its own calls made, newest first, each as its short id and subject")
        .group(OnRequest).looks_up(Lookups::COMMITS).fit(Prose("commits: ")),
    UNCOMMITTED = field!(activity?.uncommitted,
        "the files in which it has uncommitted lines, in any repository")
        .group(OnRequest).looks_up(Lookups::UNCOMMITTED).fit(Prose("uncommitted: ")),
    REPLY_START = field!(activity?.reply_start,
        "the first 200 characters of its last reply, unless a prompt has followed that")
        .group(OnRequest).reads(Fields::PROMPT.union(Fields::REPLY)).looks_up(Lookups::REPLY_START)
        .fit(Prose("replied: ")),
}

columns! {
    static WHOAMI_ONLY for Session;

    VIA = field!(via, "the variable that named the session, or ancestor"),
}

/// The columns of `whoami`: those of every session, and how this one was found.
pub fn whoami_columns() -> Vec<&'static Column<Session>> {
    [SESSION_COLUMNS, WHOAMI_ONLY].concat()
}

impl Session {
    /// Reads a session back from a row of squadrant's own JSON.
    pub fn from_row(row: &Object<'_>) -> Self {
        let mut session = parse_row(SESSION_COLUMNS, row);
        session.mask_free_text();
        session
    }

    /// An older squadrant on another host may have masked less.
    fn mask_free_text(&mut self) {
        if let Some(activity) = &mut self.activity {
            for text in Arc::make_mut(activity).free_texts_mut() {
                *text = secret::mask(text).into_owned();
            }
        }
        for text in self.name.iter_mut().chain(&mut self.excerpt) {
            *text = secret::mask(text).into_owned();
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::input::json;
    use crate::session::column::{Type, Value};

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
            let row = json!({column.heading.name: written}).to_string();
            let session = Session::from_row(&json::object(&row).unwrap());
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
