//! Resolves a selector to exactly one session, or fails.

use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::session::Session;

const MIN_PREFIX: usize = 4;

pub fn select(mut sessions: Vec<Session>, selector: &str) -> Result<Session, Error> {
    let is_prefix = |session: &Session| {
        selector.chars().count() >= MIN_PREFIX
            && session.id.as_ref().is_some_and(|id| id.starts_with(selector))
    };
    if sessions.iter().any(|session| is_exact(session, selector)) {
        sessions.retain(|session| is_exact(session, selector));
    } else {
        sessions.retain(is_prefix);
    }
    if sessions.iter().any(Session::is_running) {
        sessions.retain(Session::is_running);
    }
    let selector = text::escape(selector);
    let error = match sessions.len() {
        1 => return Ok(sessions.remove(0)),
        0 => Error::new(Exit::NotFound, format!("no session matches '{selector}'")),
        count => {
            sessions.sort_by(super::default_order);
            let candidates: String = sessions.iter().map(candidate).collect();
            Error::new(
                Exit::Ambiguous,
                format!("'{selector}' matches {count} sessions; choose one by its key:{candidates}"),
            )
        }
    };
    Err(error.blame("selector"))
}

fn is_exact(session: &Session, selector: &str) -> bool {
    let supervisors = session.supervision.iter().flat_map(|by| [&by.id, &by.name]);
    supervisors.chain([&session.id]).any(|text| text.as_deref() == Some(selector))
        || session.name().is_some_and(|name| name == selector)
        || session.pid.is_some_and(|pid| pid.to_string() == selector)
        || session.key.to_string() == selector
}

fn candidate(session: &Session) -> String {
    let pid = session.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
    let cwd = session.cwd.as_deref().map(|cwd| format!(", in {}", text::show_path(cwd))).unwrap_or_default();
    format!(
        "\n  {}  {} ({}, {}{pid}{cwd})",
        session.key,
        session.label(),
        session.agent,
        session.health().word()
    )
}
