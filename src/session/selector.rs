//! Resolves a selector to exactly one session, or fails.

use super::{Key, Session, default_order};
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::os::Pid;

const MIN_PREFIX: usize = 4;

pub fn may_mean(selector: &str, session: &Session) -> bool {
    is_exact(selector, session) || is_prefix(selector, session)
}

pub fn select<'a>(sessions: &'a [Session], selector: &str) -> Result<&'a Session, Error> {
    let mut found: Vec<_> = sessions.iter().filter(|session| is_exact(selector, session)).collect();
    if found.is_empty() {
        found = sessions.iter().filter(|session| is_prefix(selector, session)).collect();
    }
    if found.iter().any(|session| session.is_running()) {
        found.retain(|session| session.is_running());
    }
    let selector = text::escape(selector);
    let error = match found.len() {
        1 => return Ok(found[0]),
        0 => Error::new(Exit::NotFound, format!("no session matches '{selector}'")),
        count => {
            found.sort_by(|a, b| default_order(a, b));
            let candidates: String = found.into_iter().map(candidate).collect();
            Error::new(
                Exit::Ambiguous,
                format!("'{selector}' matches {count} sessions; choose one by its key:{candidates}"),
            )
        }
    };
    Err(error.blame("selector"))
}

fn is_exact(selector: &str, session: &Session) -> bool {
    let supervisors = session.supervision.iter().flat_map(|by| [&by.id, &by.name]);
    supervisors.chain([&session.id, &session.name]).any(|text| text.as_deref() == Some(selector))
        || session.pid.is_some() && session.pid == Pid::parse(selector)
        || Key::parse(selector) == Some(session.key)
}

fn is_prefix(selector: &str, session: &Session) -> bool {
    selector.chars().count() >= MIN_PREFIX && session.id.as_ref().is_some_and(|id| id.starts_with(selector))
}

fn candidate(session: &Session) -> String {
    let pid = session.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
    let cwd = session.cwd.as_deref().map(|cwd| format!(", in {}", text::show_path(cwd))).unwrap_or_default();
    format!(
        "\n  {}  {} ({}, {}{pid}{cwd})",
        session.key,
        session.label(),
        session.agent,
        session.health.word()
    )
}
