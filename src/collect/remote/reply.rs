//! Reads a host's reply, which may be anybody's: the program's warnings and JSON, keys, and last its exit status.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::failure::Failure;
use crate::base::error::Warning;
use crate::base::text;
use crate::input::{Fault, json};
use crate::session::{Freshness, Hosting, Key, Remote, Session, Supervisor};

const MAX_WARNINGS: usize = 100;

#[derive(Default)]
pub struct Reply {
    pub sessions: Vec<Session>,
    /// The array that the host printed, for a command with other rows.
    pub rows: String,
    /// About the host's own files.
    pub warnings: Vec<Warning>,
}

impl Reply {
    /// The warnings, with each path as `HOST:PATH`.
    pub fn warnings_on(&self, host: &str) -> Vec<Warning> {
        let on_host = |warning: &Warning| {
            let path = format!("{host}:{}", warning.path.display());
            Warning::new(Path::new(&path), &warning.cause)
        };
        self.warnings.iter().map(on_host).collect()
    }
}

/// With `lists_places`, only the sessions whose keys are listed are in the filter's places.
pub fn read(text: &str, host: &str, lists_places: bool) -> Result<Reply, Failure> {
    let (printed, start) = answer(text)?;
    let rows = json::array(&printed[start..]).map_err(|fault| {
        if fault == Fault::TooMany {
            Failure::Oversized
        } else {
            Failure::Garbled(fault)
        }
    })?;
    let in_place: HashSet<Key> = printed
        .lines()
        .filter_map(Key::parse)
        .take(2 * json::MAX_MEMBERS)
        .collect();
    let mut seen = HashSet::new();
    let mut sessions = Vec::new();
    for row in rows {
        let session = Session::from_row(&row.object());
        if session.key == Key::default() || session.agent.is_empty() {
            return Err(Failure::Garbled(Fault::Shape("a row is not a session")));
        }
        if seen.insert(session.key) {
            let is_in_place = !lists_places || in_place.contains(&session.key);
            sessions.push(adopt(session, host, is_in_place));
        }
    }
    link_parents(&mut sessions);
    let warnings = printed[..start]
        .lines()
        .filter_map(warning)
        .take(MAX_WARNINGS)
        .collect();
    Ok(Reply {
        sessions,
        warnings,
        ..Reply::default()
    })
}

/// For a command whose rows are no sessions.
pub fn read_rows(text: &str) -> Result<Reply, Failure> {
    let (printed, start) = answer(text)?;
    json::array(&printed[start..]).map_err(Failure::Garbled)?;
    let warnings = printed[..start]
        .lines()
        .filter_map(warning)
        .take(MAX_WARNINGS)
        .collect();
    Ok(Reply {
        rows: printed[start..].to_owned(),
        warnings,
        ..Reply::default()
    })
}

/// What a command that succeeded has printed, and where its rows start in that.
fn answer(text: &str) -> Result<(&str, usize), Failure> {
    let (printed, status) = text.rsplit_once('\n').unwrap_or(("", text));
    let is_key = |line: &&str| Key::parse(line).is_some();
    if status != "0" {
        let words = printed
            .lines()
            .filter(|line| !is_key(line) && warning(line).is_none())
            .find_map(text::clean);
        return Err(Failure::Exited {
            status: status.parse().ok(),
            words,
        });
    }
    // The array starts a line. Warnings and remarks are printed before it.
    let start = if printed.starts_with('[') {
        0
    } else {
        printed.find("\n[").unwrap_or(0)
    };
    Ok((printed, start))
}

fn warning(line: &str) -> Option<Warning> {
    let (path, cause) = line.split_once(": warning: ")?.1.split_once(": ")?;
    Some(Warning::new(
        Path::new(&text::clean_within(path, 1024)?),
        text::clean(cause)?,
    ))
}

/// Makes a host's row one of ours, with as much of what no column holds as the columns give away.
fn adopt(mut session: Session, host: &str, is_in_place: bool) -> Session {
    session.key = session.key.on(host);
    session.host = Some(host.to_owned());
    session.is_self = false;
    session.remote = Some(Remote {
        is_in_place,
        is_initial: false,
    });
    session.local.has_lapsed = session.freshness == Freshness::Stale;
    let by = session.supervision.as_deref();
    if by.is_some_and(|by| by.supervisor == Some(Supervisor::Wolfpack) && by.id == session.id) {
        session.local.hosting = Hosting::Terminal;
    }
    session
}

/// A row names its parent by id. If two running sessions have that id, it stays without one.
fn link_parents(sessions: &mut [Session]) {
    let mut owners: HashMap<String, Option<Key>> = HashMap::new();
    for session in sessions.iter().filter(|session| session.is_running()) {
        if let Some(id) = &session.id {
            owners
                .entry(id.clone())
                .and_modify(|owner| *owner = None)
                .or_insert(Some(session.key));
        }
    }
    for session in sessions {
        if let Some(parent) = session.parent.as_mut().map(Arc::make_mut) {
            parent.key = parent.id.as_ref().and_then(|id| *owners.get(id)?);
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn sessions(rows: &Value, host: &str) -> Vec<Session> {
        read(&format!("{rows}\n0"), host, false).unwrap().sessions
    }

    #[test]
    fn a_row_is_cleaned_and_can_pose_neither_as_the_caller_nor_as_another_host() {
        let row = json!({"key": "k1", "agent": "x\u{1b}[2J", "name": "a\u{202e}\nb", "is_self": true, "host": "local"});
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
        let reply = read(text, "box", true).unwrap();
        let in_place: Vec<_> = reply
            .sessions
            .iter()
            .map(|session| session.remote.unwrap().is_in_place)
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
                    read(&format!("{printed}\n0"), "box", false),
                    Err(Failure::Garbled(_))
                ),
                "{printed}"
            );
        }
        let many = format!("[{}0]\n0", "0,".repeat(json::MAX_MEMBERS));
        assert!(matches!(read(&many, "box", false), Err(Failure::Oversized)));
        assert!(matches!(
            read("[]\n1", "box", false),
            Err(Failure::Exited {
                status: Some(1),
                ..
            })
        ));
    }
}
