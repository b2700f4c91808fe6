//! The columns of a session. Names, types and meanings never change, and new standard ones go last.

use std::path::{Path, PathBuf};

use super::Group::{Activity, Long};
use super::Type::{Bool, Duration, Float, Int, List, Text, Time};
use super::{Column, Value};
use crate::os::Pid;
use crate::session::{Details, Needs, Session, Supervision};

const MAX_LIST: usize = 20;

/// Only `whoami` has this one.
pub static VIA: Column<Session> =
    Column::new("via", Text, "the variable that named the session, or ancestor", |s| Value::text(s.via));

#[rustfmt::skip]
pub static SESSION_COLUMNS: &[Column<Session>] = &[
    column("name", Text, "the session's own name, else its supervisor's, else its directory's",
        |s| Value::text(s.name())).needs(Needs::CREWS),
    column("agent", Text, "claude, codex, opencode, gemini, pi, autohand, or Wolfpack's kind",
        |s| Value::text(Some(&*s.agent))),
    column("status", Text, "idle, busy, shell, waiting or unknown",
        |s| Value::word(s.status())),
    column("health", Text, "live, stale, degraded, unknown or dead",
        |s| Value::word(s.health())).needs(Needs::SIGNALS),
    column("project", Text, "the configured project, else the repository's name, else the directory's",
        |s| Value::text(s.project())).needs(Needs::PLACE),
    column("pid", Int, "the process; sessions in a daemon share one",
        |s| Value::int(s.pid.map(Pid::get))),
    column("id", Text, "the agent's session id; a resumed session shares it",
        |s| Value::text(s.id.as_ref())),
    column("cwd", Text, "the working directory",
        |s| Value::path(s.cwd.as_ref())),
    column("waiting_for", Text, "why it waits",
        |s| Value::text(s.waits_for())),
    column("status_age", Duration, "how long it has had this status",
        |s| s.status_age().map_or(Value::Null, Value::Duration)),
    column("note", Text, "any disagreement or oddity, in plain words",
        |s| Value::text(s.note())).needs(Needs::SIGNALS),
    column("address", Text, "its inbox socket or endpoint",
        |s| Value::path(s.address.as_ref())),
    column("process", Text, "alive, stopped, zombie, gone, reused or unknown",
        |s| Value::word(s.process)),
    column("socket", Text, "present, missing, invalid, none or unknown",
        |s| Value::word(s.socket)).needs(Needs::SIGNALS),
    column("freshness", Text, "fresh, stale or unknown",
        |s| Value::word(s.freshness)).needs(Needs::SIGNALS),
    column("reported_status", Text, "the agent's own word for its status, untouched by health",
        |s| Value::text(s.reported_status.as_ref())),
    column("started_at", Time, "when the session started",
        |s| Value::time(s.started_at)),
    column("updated_at", Time, "when the agent last updated it",
        |s| Value::time(s.updated_at)),
    column("status_updated_at", Time, "when its status was set",
        |s| Value::time(s.status_updated_at)),
    column("kind", Text, "the kind of session, as the agent reports it",
        |s| Value::text(s.kind.as_ref())),
    column("entrypoint", Text, "how it was started, as the agent reports it",
        |s| Value::text(s.entrypoint.as_ref())),
    column("version", Text, "the agent's version",
        |s| Value::text(s.version.as_ref())),
    column("peer_protocol", Int, "the version of the agent's messaging protocol",
        |s| Value::int(s.peer_protocol)),
    column("name_source", Text, "where the name came from, as the agent reports it",
        |s| Value::text(s.name_source.as_ref())),
    column("uid", Int, "the user who owns it",
        |s| Value::int(s.uid)),
    column("socket_mode", Text, "the socket's permissions in octal, such as 600",
        |s| Value::text(s.socket_mode.map(|mode| format!("{mode:03o}")))).needs(Needs::SIGNALS),
    column("is_self", Bool, "whether the caller runs inside it",
        |s| Value::Bool(s.is_self)).needs(Needs::CALLER),
    column("parent", Text, "the id of the session that started it",
        |s| Value::text(s.parent.as_ref())).needs(Needs::PARENTS),
    column("parent_name", Text, "the name of the session that started it",
        |s| Value::text(s.parent_name.as_ref())).needs(Needs::PARENTS.union(Needs::CREWS)),
    column("supervisor", Text, "wolfpack or squadrant",
        |s| supervised(s, |by| Value::word(by.supervisor))).needs(Needs::CREWS),
    column("role", Text, "captain or crew",
        |s| supervised(s, |by| by.role.map_or(Value::Null, Value::word))).needs(Needs::CREWS),
    column("key", Text, "opaque and unique; the same for as long as that process has that session",
        |s| Value::text(Some(s.key.to_string()))),

    column("phase", Text, "the step of the turn (Autohand)",
        |s| detail(s, |d| Value::text(d.phase.as_ref()))).group(Activity),
    column("instruction", Text, "the last prompt that the user typed",
        |s| detail(s, |d| Value::text(d.instruction.as_ref()))).group(Activity).needs(Needs::SUMMARY),
    column("command", Text, "the shell command that it is running (Autohand)",
        |s| detail(s, |d| Value::text(d.command.as_ref()))).group(Activity),
    column("paths_written", List, "recent successful writes, newest first, relative to the working tree",
        |s| detail(s, |d| paths(s, d.paths_written.as_deref()))).group(Activity).needs(Needs::WRITES),
    column("claims", List, "the paths that it has claimed (Autohand)",
        |s| detail(s, |d| paths(s, d.claims.as_deref()))).group(Activity).needs(Needs::WRITES),

    column("repo", Text, "the main repository's directory",
        |s| Value::path(s.worktree().map(|tree| &tree.repository))).group(Long).needs(Needs::PLACE),
    column("worktree", Text, "the top of its working tree",
        |s| Value::path(s.worktree().map(|tree| &tree.root))).group(Long).needs(Needs::PLACE),
    column("branch", Text, "the branch that is checked out there",
        |s| Value::text(s.branch.as_ref())).group(Long).needs(Needs::BRANCH),
    column("model", Text, "the model of the last reply",
        |s| detail(s, |d| Value::text(d.model.as_ref()))).group(Long).needs(Needs::SUMMARY),
    column("context_tokens", Int, "the tokens in its context",
        |s| detail(s, |d| Value::int(d.context_tokens))).group(Long).needs(Needs::SUMMARY),
    column("total_tokens", Int, "the tokens that the whole session has used",
        |s| detail(s, |d| Value::int(d.total_tokens))).group(Long).needs(Needs::SUMMARY),
    column("context_left", Float, "the percentage of its context that is free (Autohand)",
        |s| detail(s, |d| d.context_left.map_or(Value::Null, Value::Float))).group(Long),
    column("message_count", Int, "the number of messages (Autohand)",
        |s| detail(s, |d| Value::int(d.message_count))).group(Long),
    column("tty", Text, "its terminal, as in tmux's pane_tty",
        |s| Value::text(s.process_info.filter(|_| !s.in_daemon).and_then(|p| Some(p.terminal?.to_string())))).group(Long),
    column("tmux", Text, "its tmux pane, as the agent reports it",
        |s| Value::text(s.tmux.as_ref())).group(Long),
    column("proc_start", Text, "the start of its process, as the agent recorded it",
        |s| Value::text(s.proc_start.as_ref())).group(Long),
    column("supervisor_id", Text, "the supervisor's id for it",
        |s| supervised(s, |by| Value::text(by.id.as_ref()))).group(Long).needs(Needs::CREWS),
    column("supervisor_name", Text, "the supervisor's name for it",
        |s| supervised(s, |by| Value::text(by.name.as_ref()))).group(Long).needs(Needs::CREWS),
    column("external_id", Text, "the id of the agent in a Wolfpack session, redacted",
        |s| supervised(s, |by| Value::text(by.external_id.as_ref()))).group(Long).needs(Needs::CREWS),
    column("record", Text, "the file that the row came from",
        |s| Value::path(s.record.as_ref())).group(Long),
    column("host", Text, "this machine's name",
        |s| Value::text(s.host.as_deref())).group(Long).needs(Needs::HOST),
    column("observed_at", Time, "when this row was taken",
        |s| Value::time(Some(s.observed_at))).group(Long),
];

/// Tells the compiler, before `.needs` hides it, what the getter is given.
const fn column(
    name: &'static str,
    kind: super::Type,
    description: &'static str,
    get: for<'a> fn(&'a Session) -> Value<'a>,
) -> Column<Session> {
    Column::new(name, kind, description, get)
}

fn detail<'a>(session: &'a Session, get: impl FnOnce(&'a Details) -> Value<'a>) -> Value<'a> {
    session.details.as_deref().map_or(Value::Null, get)
}

fn supervised<'a>(session: &'a Session, get: impl FnOnce(&'a Supervision) -> Value<'a>) -> Value<'a> {
    session.supervision.as_deref().map_or(Value::Null, get)
}

fn paths<'a>(session: &Session, paths: Option<&'a [PathBuf]>) -> Value<'a> {
    let shown =
        |path: &'a PathBuf| -> &'a Path { session.place.as_ref().map_or(path, |place| place.relative(path)) };
    paths.map_or(Value::Null, |paths| {
        Value::List(paths.iter().take(MAX_LIST).map(|path| shown(path).to_string_lossy()).collect())
    })
}
