//! Resolves a selector, such as a name, an id or a pid, to exactly one session.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Session, default_order};
use crate::base::error::{Error, Exit};
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::os::Pid;

/// The fewest characters from the start of an id that select a session.
const MIN_ID_PREFIX: usize = 4;
/// The shortest selector for which a name that contains it is suggested.
const MIN_NAME_PART: usize = 3;

/// Sessions by everything that can select them, so that many selectors take only one pass.
pub struct SelectorIndex<'a> {
    by_exact_selector: HashMap<Cow<'a, str>, Vec<&'a Session>>,
    /// Holds only the sessions that have an id.
    sorted_by_id: Vec<&'a Session>,
    by_launcher: HashMap<Pid, Vec<&'a Session>>,
}

impl<'a> SelectorIndex<'a> {
    pub fn new(sessions: impl IntoIterator<Item = &'a Session>) -> Self {
        let mut index = Self {
            by_exact_selector: HashMap::new(),
            sorted_by_id: Vec::new(),
            by_launcher: HashMap::new(),
        };
        for session in sessions {
            index.add(session);
        }
        index
            .sorted_by_id
            .sort_unstable_by_key(|session| &session.id);
        index
    }

    fn add(&mut self, session: &'a Session) {
        for selector in text_selectors(session).into_iter().flatten() {
            self.add_exact(selector.into(), session);
        }
        if let Some(pid) = session.pid {
            self.add_exact(pid.to_string().into(), session);
        }
        self.add_exact(session.key.to_string().into(), session);

        if session.id.is_some() {
            self.sorted_by_id.push(session);
        }
        for &pid in &session.local.launchers {
            self.by_launcher.entry(pid).or_default().push(session);
        }
    }

    fn add_exact(&mut self, selector: Cow<'a, str>, session: &'a Session) {
        let sessions = self.by_exact_selector.entry(selector).or_default();
        // Two of a session's selectors may be the same text.
        if sessions.last().is_none_or(|last| last.key != session.key) {
            sessions.push(session);
        }
    }

    /// The one session that `selector` means. A running session wins over dead ones.
    pub fn select(&self, selector: &str) -> Result<&'a Session, Error> {
        let mut matches = self.best_matches(selector).to_vec();
        if matches.iter().any(|session| session.is_running()) {
            matches.retain(|session| session.is_running());
        }
        match matches[..] {
            [session] => Ok(session),
            [] => Err(not_found_error(selector)),
            _ => Err(ambiguous_error(selector, matches)),
        }
    }

    /// The sessions that `selector` matches exactly, else by the start of their id, else as the
    /// pid that launched them.
    pub fn best_matches(&self, selector: &str) -> &[&'a Session] {
        let exact = self.exact_matches(selector);
        if !exact.is_empty() {
            return exact;
        }
        let by_prefix = self.id_prefix_matches(selector);
        if !by_prefix.is_empty() {
            return by_prefix;
        }
        self.launcher_matches(selector)
    }

    /// The sessions that `selector` matches in any way. A session may come more than once.
    pub fn all_matches(&self, selector: &str) -> impl Iterator<Item = &'a Session> {
        self.exact_matches(selector)
            .iter()
            .chain(self.id_prefix_matches(selector))
            .chain(self.launcher_matches(selector))
            .copied()
    }

    pub fn exact_matches(&self, selector: &str) -> &[&'a Session] {
        if let Some(sessions) = self.by_exact_selector.get(selector) {
            return sessions;
        }
        // Names are cleaned as they are read, and so lose the characters that join an emoji.
        if !text::is_plain(selector)
            && let Some(cleaned) = text::clean(selector)
            && let Some(sessions) = self.by_exact_selector.get(cleaned.as_str())
        {
            return sessions;
        }
        &[]
    }

    fn id_prefix_matches(&self, prefix: &str) -> &[&'a Session] {
        fn id(session: &Session) -> &str {
            session.id.as_deref().unwrap_or_default()
        }

        if prefix.chars().count() < MIN_ID_PREFIX {
            return &[];
        }
        let sorted = &self.sorted_by_id;
        let start = sorted.partition_point(|session| id(session) < prefix);
        let count = sorted[start..].partition_point(|session| id(session).starts_with(prefix));
        &sorted[start..start + count]
    }

    fn launcher_matches(&self, selector: &str) -> &[&'a Session] {
        match Pid::parse(selector).and_then(|pid| self.by_launcher.get(&pid)) {
            Some(sessions) => sessions,
            None => &[],
        }
    }
}

/// The texts that select a session exactly, as its pid and its key do.
fn text_selectors(session: &Session) -> [Option<&str>; 6] {
    let supervision = session.supervision.as_deref();
    let tty = session.tty.as_deref();
    [
        supervision.and_then(|supervision| supervision.id.as_deref()),
        supervision.and_then(|supervision| supervision.name.as_deref()),
        session.id.as_deref(),
        session.name.as_deref(),
        tty,
        tty.and_then(|tty| tty.strip_prefix("/dev/")),
    ]
}

fn not_found_error(selector: &str) -> Error {
    let message = format!("no session matches '{}'", text::escape(selector));
    Error::new(Exit::NotFound, message).with_argument("selector")
}

fn ambiguous_error(selector: &str, mut matches: Vec<&Session>) -> Error {
    let mut message = format!(
        "'{}' matches {} sessions; choose one by its key:",
        text::escape(selector),
        matches.len()
    );
    matches.sort_by(|a, b| default_order(a, b));
    for session in matches {
        message += "\n  ";
        message += &describe_candidate(session);
    }
    Error::new(Exit::Ambiguous, message).with_argument("selector")
}

fn describe_candidate(session: &Session) -> String {
    let mut details = format!("{}, {}", session.agent, session.health.word());
    if let Some(host) = session.other_host() {
        details += &format!(", on {host}");
    }
    if let Some(pid) = session.pid {
        details += &format!(", pid {pid}");
    }
    if let Some(cwd) = &session.cwd {
        details += &format!(", in {}", text::show_path(cwd));
    }
    if let Some(time) = session.started_at {
        details += &format!(", started {time:.0}");
    }
    format!("{}  {} ({details})", session.key, session.label())
}

/// Advice for a selector that matches no session in the answer. `all_sessions` are all that were
/// read, with those that the filters left out.
pub fn hint<'a>(
    selector: &str,
    all_sessions: impl Iterator<Item = &'a Session> + Clone,
) -> Option<String> {
    if !SelectorIndex::new(all_sessions.clone())
        .best_matches(selector)
        .is_empty()
    {
        return Some("the filters leave it out".to_owned());
    }
    let name = most_similar_name(selector, all_sessions)?;
    Some(format!("did you mean '{name}'?"))
}

/// If two names are equally similar to the selector, a running session's name wins.
fn most_similar_name<'a>(
    selector: &str,
    sessions: impl Iterator<Item = &'a Session>,
) -> Option<&'a str> {
    let typed = selector.to_lowercase();
    let length = typed.chars().count();
    let mut similar = Vec::new();
    for session in sessions {
        let Some(name) = session.name.as_deref() else {
            continue;
        };
        let lowercase = name.to_lowercase();
        let distance = strsim::damerau_levenshtein(&typed, &lowercase);
        let is_typo = distance <= length / 4 + 1 && distance < length;
        let is_part = typed.len() >= MIN_NAME_PART && lowercase.contains(&typed);
        if is_typo || is_part {
            let is_dead = !session.is_running();
            similar.push((distance, is_dead, name));
        }
    }
    let (_, _, name) = similar.into_iter().min()?;
    Some(name)
}
