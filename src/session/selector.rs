//! Resolves a selector to exactly one session, or fails.

use super::{Key, Session, default_order};
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::os::Pid;

const MIN_PREFIX: usize = 4;

/// The ways in which a selector can mean a session. One counts only if none before it does.
const WAYS: [fn(&str, &Session) -> bool; 3] = [is_exact, is_prefix, is_launcher];

pub fn may_mean(selector: &str, session: &Session) -> bool {
    WAYS.iter().any(|means| means(selector, session))
}

pub fn select<'a>(sessions: &'a [Session], selector: &str) -> Result<&'a Session, Error> {
    let mut meant =
        WAYS.iter().map(|means| sessions.iter().filter(|session| means(selector, session)).collect());
    let mut found: Vec<&Session> = meant.find(|found: &Vec<_>| !found.is_empty()).unwrap_or_default();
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
        // Names are cleaned as they are read, and so lose what joins an emoji.
        || !text::is_plain(selector) && session.name.is_some() && session.name == text::clean(selector)
        || session.tty.as_deref().is_some_and(|tty| tty == selector || tty.strip_prefix("/dev/") == Some(selector))
        || session.pid.is_some() && session.pid == Pid::parse(selector)
        || Key::parse(selector) == Some(session.key)
}

fn is_prefix(selector: &str, session: &Session) -> bool {
    selector.chars().count() >= MIN_PREFIX && session.id.as_ref().is_some_and(|id| id.starts_with(selector))
}

fn is_launcher(selector: &str, session: &Session) -> bool {
    Pid::parse(selector).is_some_and(|pid| session.local.launchers.contains(&pid))
}

/// What to add to the news that `selector` means none of the sessions that pass the filters.
pub fn hint<'a>(selector: &str, everyone: impl Iterator<Item = &'a Session>) -> Option<String> {
    let typed = selector.to_lowercase();
    let mut best = None;
    for session in everyone {
        if may_mean(selector, session) {
            return Some("the filters leave it out".to_owned());
        }
        let Some(name) = &session.name else { continue };
        let lower = name.to_lowercase();
        let distance = strsim::damerau_levenshtein(&typed, &lower);
        if distance <= typed.chars().count() / 4 + 1 && distance < typed.chars().count()
            || typed.len() >= 3 && lower.contains(&typed)
        {
            let rank = (distance, !session.is_running(), name);
            best = Some(best.map_or(rank, |known| rank.min(known)));
        }
    }
    best.map(|(.., name)| format!("did you mean '{name}'?"))
}

fn candidate(session: &Session) -> String {
    let host = session.other_host().map(|host| format!(", on {host}")).unwrap_or_default();
    let pid = session.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
    let cwd = session.cwd.as_deref().map(|cwd| format!(", in {}", text::show_path(cwd))).unwrap_or_default();
    format!(
        "\n  {}  {} ({}, {}{host}{pid}{cwd})",
        session.key,
        session.label(),
        session.agent,
        session.health.word()
    )
}
