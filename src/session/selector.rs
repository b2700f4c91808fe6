//! Resolves a selector to exactly one session, or fails.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Session, default_order};
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::os::Pid;

const MIN_PREFIX: usize = 4;

/// Sessions by all that can select them, so that many selectors cost no more than one pass.
pub struct Index<'a> {
    exact: HashMap<Cow<'a, str>, Vec<&'a Session>>,
    /// Those with an id, in its order.
    by_id: Vec<&'a Session>,
    by_launcher: HashMap<Pid, Vec<&'a Session>>,
}

impl<'a> Index<'a> {
    pub fn of(sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut index = Self {
            exact: HashMap::new(),
            by_id: Vec::new(),
            by_launcher: HashMap::new(),
        };
        for session in sessions {
            for word in exact_words(session) {
                let known = index.exact.entry(word).or_default();
                if known.last().is_none_or(|last| last.key != session.key) {
                    known.push(session);
                }
            }
            index.by_id.extend(session.id.as_ref().map(|_| session));
            for pid in &session.local.launchers {
                index.by_launcher.entry(*pid).or_default().push(session);
            }
        }
        index.by_id.sort_unstable_by_key(|session| &session.id);
        index
    }

    /// The sessions that `selector` means: exactly, else by the start of their id, else as the pid that launched them.
    pub fn meant(&self, selector: &str) -> &[&'a Session] {
        self.ways(selector)
            .into_iter()
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// The sessions that `selector` can mean in each of those ways.
    pub fn ways(&self, selector: &str) -> [&[&'a Session]; 3] {
        // Names are cleaned as they are read, and so lose what joins an emoji.
        let cleaned = || {
            self.exact.get(
                text::clean(selector)
                    .filter(|_| !text::is_plain(selector))?
                    .as_str(),
            )
        };
        let exact = self.exact.get(selector).or_else(cleaned);
        let id = |session: &&'a Session| session.id.as_deref().unwrap_or_default();
        let later = &self.by_id[self.by_id.partition_point(|session| id(session) < selector)..];
        let is_long_enough = selector.chars().count() >= MIN_PREFIX;
        let begun = &later[..later
            .partition_point(|session| is_long_enough && id(session).starts_with(selector))];
        let launched = Pid::parse(selector).and_then(|pid| self.by_launcher.get(&pid));
        [
            exact.map_or(&[], Vec::as_slice),
            begun,
            launched.map_or(&[], Vec::as_slice),
        ]
    }

    pub fn select(&self, selector: &str) -> Result<&'a Session, Error> {
        only(self.meant(selector).to_vec(), selector)
    }
}

fn only<'a>(mut found: Vec<&'a Session>, selector: &str) -> Result<&'a Session, Error> {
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
                format!(
                    "'{selector}' matches {count} sessions; choose one by its key:{candidates}"
                ),
            )
        }
    };
    Err(error.blame("selector"))
}

fn exact_words(session: &Session) -> impl Iterator<Item = Cow<'_, str>> {
    let supervisors = session.supervision.iter().flat_map(|by| [&by.id, &by.name]);
    let texts = supervisors
        .chain([&session.id, &session.name, &session.tty])
        .filter_map(Option::as_deref);
    let short_tty = session
        .tty
        .as_deref()
        .and_then(|tty| tty.strip_prefix("/dev/"));
    let numbers = session
        .pid
        .map(|pid| pid.to_string())
        .into_iter()
        .chain([session.key.to_string()]);
    texts
        .chain(short_tty)
        .map(Cow::Borrowed)
        .chain(numbers.map(Cow::Owned))
}

/// What to add to the news that `selector` means none of the sessions that pass the filters.
pub fn hint<'a>(
    selector: &str,
    everyone: impl Iterator<Item = &'a Session> + Clone,
) -> Option<String> {
    if !Index::of(everyone.clone()).meant(selector).is_empty() {
        return Some("the filters leave it out".to_owned());
    }
    let typed = selector.to_lowercase();
    let mut best = None;
    for session in everyone {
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
    let host = session
        .other_host()
        .map(|host| format!(", on {host}"))
        .unwrap_or_default();
    let pid = session
        .pid
        .map(|pid| format!(", pid {pid}"))
        .unwrap_or_default();
    let cwd = session
        .cwd
        .as_deref()
        .map(|cwd| format!(", in {}", text::show_path(cwd)))
        .unwrap_or_default();
    let start = session
        .started_at
        .map(|time| format!(", started {time:.0}"))
        .unwrap_or_default();
    format!(
        "\n  {}  {} ({}, {}{host}{pid}{cwd}{start})",
        session.key,
        session.label(),
        session.agent,
        session.health.word()
    )
}
