//! Reads a host's untrusted reply.
//!
//! A reply has the program's warnings, its JSON array, and last its exit status. Lines with
//! sessions' keys may stand before and after the array.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::failure::HostFailure;
use crate::base::error::Warning;
use crate::base::text;
use crate::input::{Fault, json};
use crate::session::{Freshness, Hosting, Key, Remote, Session, Supervisor};

const MAX_WARNINGS: usize = 100;
const MAX_PATH_CHARS: usize = 1024;
/// The keys are listed twice.
const MAX_KEYS: usize = 2 * json::MAX_MEMBERS;

#[derive(Default)]
pub struct HostReply {
    pub sessions: Vec<Session>,
    /// The array that the host printed, for a command whose rows are no sessions.
    pub rows: String,
    /// The host's warnings about its own files.
    pub warnings: Vec<Warning>,
}

/// Reads a reply with sessions. With `lists_places`, only the sessions whose keys it lists are in
/// the filter's projects and directories.
pub fn parse_sessions(
    text: &str,
    host: &str,
    lists_places: bool,
) -> Result<HostReply, HostFailure> {
    let printed = check_exit_status(text)?;
    let (messages, array) = split_at_array(printed);
    let rows = json::array(array).map_err(|fault| match fault {
        Fault::TooManyMembers => HostFailure::Oversized,
        other => HostFailure::Garbled(other),
    })?;
    let listed_keys: HashSet<Key> = printed
        .lines()
        .filter_map(Key::parse)
        .take(MAX_KEYS)
        .collect();

    let mut seen = HashSet::new();
    let mut sessions = Vec::new();
    for row in rows {
        let mut session = Session::from_row(&row.object());
        if session.key == Key::default() || session.agent.is_empty() {
            return Err(HostFailure::Garbled(Fault::Shape("a row is not a session")));
        }
        if !seen.insert(session.key) {
            continue;
        }
        session.remote = Some(Remote {
            passes_path_filters: !lists_places || listed_keys.contains(&session.key),
            is_initial: false,
        });
        assign_to_host(&mut session, host);
        restore_hidden_fields(&mut session);
        sessions.push(session);
    }
    link_parents(&mut sessions);
    Ok(HostReply {
        sessions,
        warnings: parse_warnings(messages),
        ..HostReply::default()
    })
}

/// Reads the reply to a command whose rows are no sessions.
pub fn parse_rows(text: &str) -> Result<HostReply, HostFailure> {
    let (messages, array) = split_at_array(check_exit_status(text)?);
    json::array(array).map_err(HostFailure::Garbled)?;
    Ok(HostReply {
        rows: array.to_owned(),
        warnings: parse_warnings(messages),
        ..HostReply::default()
    })
}

/// A host's warning with its path as `HOST:PATH`.
pub fn warning_on_host(warning: &Warning, host: &str) -> Warning {
    let path = format!("{host}:{}", warning.path.display());
    Warning::new(Path::new(&path), &warning.cause)
}

/// Returns all that the command printed, if the reply's last line says that it succeeded.
fn check_exit_status(text: &str) -> Result<&str, HostFailure> {
    let (printed, status) = text.rsplit_once('\n').unwrap_or(("", text));
    if status == "0" {
        return Ok(printed);
    }
    let message = printed
        .lines()
        .filter(|line| Key::parse(line).is_none() && parse_warning(line).is_none())
        .find_map(text::clean);
    Err(HostFailure::Exited {
        status: status.parse().ok(),
        message,
    })
}

/// Splits the warnings and remarks from the array, which starts a line.
fn split_at_array(printed: &str) -> (&str, &str) {
    if printed.starts_with('[') {
        return ("", printed);
    }
    printed.split_at(printed.find("\n[").unwrap_or(0))
}

fn parse_warnings(messages: &str) -> Vec<Warning> {
    let warnings = messages.lines().filter_map(parse_warning);
    warnings.take(MAX_WARNINGS).collect()
}

/// Parses `PROGRAM: warning: PATH: CAUSE`.
fn parse_warning(line: &str) -> Option<Warning> {
    let (_program, warning) = line.split_once(": warning: ")?;
    let (path, cause) = warning.split_once(": ")?;
    let path = text::clean_within(path, MAX_PATH_CHARS)?;
    Some(Warning::new(Path::new(&path), text::clean(cause)?))
}

/// Keeps a row from posing as the caller, or as a session of another host.
fn assign_to_host(session: &mut Session, host: &str) {
    session.key = session.key.on_host(host);
    session.host = Some(host.to_owned());
    session.is_self = false;
}

/// Works out the fields that have no column, as far as the columns give them away.
fn restore_hidden_fields(session: &mut Session) {
    session.local.is_heartbeat_overdue = session.freshness == Freshness::Stale;
    if let Some(supervision) = &session.supervision
        && supervision.supervisor == Some(Supervisor::Wolfpack)
        && supervision.id == session.id
    {
        session.local.hosting = Hosting::Terminal;
    }
}

/// A row names its parent by id. If two running sessions have that id, the row stays unlinked.
fn link_parents(sessions: &mut [Session]) {
    let mut keys_by_id: HashMap<String, Vec<Key>> = HashMap::new();
    for session in sessions.iter().filter(|session| session.is_running()) {
        if let Some(id) = &session.id {
            keys_by_id.entry(id.clone()).or_default().push(session.key);
        }
    }
    for session in sessions {
        if let Some(parent) = &mut session.parent
            && let Some(id) = &parent.id
            && let Some(keys) = keys_by_id.get(id)
            && let [only_key] = keys[..]
        {
            Arc::make_mut(parent).key = Some(only_key);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sessions(rows: &Value, host: &str) -> Vec<Session> {
        parse_sessions(&format!("{rows}\n0"), host, false)
            .unwrap()
            .sessions
    }

    #[test]
    fn a_row_is_cleaned_and_can_pose_neither_as_the_caller_nor_as_another_host() {
        let row = json!({"key": "k1", "agent": "x\u{1b}[2J", "name": "a\u{202e}\nb",
            "is_self": true, "host": "local"});
        let [session] = &sessions(&json!([row, row]), "box")[..] else {
            panic!("one key is one session")
        };
        assert_eq!(
            (&*session.agent, session.name.as_deref()),
            ("x", Some("a b"))
        );
        assert_eq!(
            (session.host.as_deref(), session.is_self),
            (Some("box"), false)
        );
        assert_ne!(Some(session.key), Key::parse("k1"));
        assert_ne!(session.key, sessions(&json!([row]), "other")[0].key);
    }

    #[test]
    fn warnings_and_keys_stand_around_the_rows() {
        let text = "k2\nsq: warning: /a b.json: the file is \x1b[1mempty\nsq: a remark\n[\n\
                    {\"key\":\"k1\",\"agent\":\"pi\"},\n{\"key\":\"k2\",\"agent\":\"pi\"},\n\
                    {\"key\":\"k3\",\"agent\":\"pi\"}\n]\nk3\n\n0";
        let reply = parse_sessions(text, "box", true).unwrap();
        let in_place: Vec<_> = reply
            .sessions
            .iter()
            .map(|session| session.remote.unwrap().passes_path_filters)
            .collect();
        assert_eq!(in_place, [false, true, true]);
        assert_eq!(
            reply.warnings,
            [Warning::new("/a b.json".as_ref(), "the file is empty")]
        );
    }

    #[test]
    fn a_parent_is_linked_only_where_its_id_leaves_no_doubt() {
        let row = |key, id, parent| json!({"key": key, "agent": "pi", "id": id, "parent": parent});
        let rows = json!([
            row("k1", "a", ""),
            row("k2", "b", "a"),
            row("k3", "b", ""),
            row("k4", "c", "b")
        ]);
        let sessions = sessions(&rows, "box");
        let parents: Vec<_> = sessions
            .iter()
            .map(|session| session.parent_key())
            .collect();
        assert_eq!(parents, [None, Some(sessions[0].key), None, None]);
    }

    #[test]
    fn what_is_not_a_list_of_sessions_is_no_answer() {
        for printed in [
            "",
            "hello",
            "{}",
            "[1]",
            "[{}]",
            "[{\"key\":\"k1\"}]",
            "[{\"key\":",
            "[motd]",
        ] {
            assert!(
                matches!(
                    parse_sessions(&format!("{printed}\n0"), "box", false),
                    Err(HostFailure::Garbled(_))
                ),
                "{printed}"
            );
        }
        let many = format!("[{}0]\n0", "0,".repeat(json::MAX_MEMBERS));
        assert!(matches!(
            parse_sessions(&many, "box", false),
            Err(HostFailure::Oversized)
        ));
        assert!(matches!(
            parse_sessions("[]\n1", "box", false),
            Err(HostFailure::Exited {
                status: Some(1),
                ..
            })
        ));
    }
}
