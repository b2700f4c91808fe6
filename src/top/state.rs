//! All that the screen is drawn from.

use super::activity;
use super::settings::Settings;
use super::urgency::{self, Urgency};
use crate::collect::Listing;
use crate::output::overview;
use crate::output::width;
use crate::session::{Key, Order, Session};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Browsing,
    Filtering,
    Help,
    /// The chosen session's last reply, from this line on.
    Reading(usize),
}

/// What one listing has found.
#[derive(Default)]
pub struct Snapshot {
    pub sessions: Vec<Session>,
    /// Those that the flags leave out. A jump has to know of them too.
    pub others: Vec<Session>,
    pub warnings: Vec<String>,
}

impl From<Listing> for Snapshot {
    fn from(listing: Listing) -> Self {
        let warnings = listing.warnings.iter().map(ToString::to_string).collect();
        Self {
            sessions: listing.sessions,
            others: listing.filtered,
            warnings,
        }
    }
}

#[derive(Default)]
pub struct State {
    pub settings: Settings,
    pub snapshot: Snapshot,
    /// Why the last jump failed, until the next key.
    pub failure: Option<String>,
    pub mode: Mode,
    pub filter: String,
    /// An index into the settings' orders.
    pub order: usize,
    pub is_reversed: bool,
    /// The screen's.
    pub width: usize,
    /// The indexes of the sessions that pass the filter.
    rows: Vec<usize>,
    /// The chosen row, and its session.
    cursor: usize,
    choice: Option<Key>,
    /// The first row in view, and how many fit.
    scroll: usize,
    page: usize,
}

impl State {
    pub fn new(settings: Settings, snapshot: Snapshot) -> Self {
        let mut state = Self {
            settings,
            snapshot,
            ..Self::default()
        };
        state.arrange();
        state
    }

    pub fn all(&self) -> &[Session] {
        &self.snapshot.sessions
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Session> {
        self.rows.iter().map(|index| &self.all()[*index])
    }

    pub fn current_order(&self) -> Order<Session> {
        self.settings
            .orders
            .get(self.order)
            .cloned()
            .unwrap_or_default()
    }

    pub fn chosen(&self) -> Option<&Session> {
        self.rows.get(self.cursor).map(|index| &self.all()[*index])
    }

    /// The lines of the chosen session's last reply. Another host sends only its end.
    pub fn reply(&self) -> Vec<String> {
        let activity = self.chosen().and_then(|session| session.activity.as_ref());
        let reply = activity.and_then(|activity| {
            activity
                .whole_reply
                .as_ref()
                .or(activity.last_reply.as_ref())
        });
        width::wrap_lines(
            reply.map_or("It has not replied yet.", String::as_str),
            self.width.saturating_sub(3).max(10),
        )
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn scroll(&self) -> usize {
        self.scroll
    }

    pub fn page(&self) -> usize {
        self.page
    }

    /// Sorts and filters anew. The choice stays on its session, or if that has gone, on its row.
    pub fn arrange(&mut self) {
        let order = self.current_order();
        let sessions = &mut self.snapshot.sessions;
        sessions.sort_by(|a, b| order.compare(a, b).then_with(|| urgency::by_need(a, b)));
        if self.is_reversed {
            sessions.reverse();
        }
        let filter = self.filter.to_lowercase();
        self.rows = (0..sessions.len())
            .filter(|index| passes(&sessions[*index], &filter))
            .collect();
        let kept = self
            .rows()
            .position(|session| Some(session.key) == self.choice);
        self.choose(kept.unwrap_or(self.cursor));
    }

    /// Chooses that row, or the last.
    pub fn choose(&mut self, row: usize) {
        self.cursor = row.min(self.rows.len().saturating_sub(1));
        self.choice = self.chosen().map(|session| session.key).or(self.choice);
        self.set_page(self.page);
    }

    /// Scrolls no further than it takes to have the choice among `page` rows in view.
    pub fn set_page(&mut self, page: usize) {
        self.page = page.max(1);
        let last_start = self.rows.len().saturating_sub(self.page);
        self.scroll = self
            .scroll
            .min(last_start)
            .clamp((self.cursor + 1).saturating_sub(self.page), self.cursor);
    }
}

/// Whether each word of the filter is somewhere in what tells the session from others.
fn passes(session: &Session, filter: &str) -> bool {
    if filter.is_empty() {
        return true;
    }
    let place = overview::place(session);
    let named = [
        session.name.as_deref(),
        Some(&place),
        session.branch(),
        session.host.as_deref(),
    ];
    let mut texts: Vec<&str> = named.into_iter().flatten().collect();
    texts.extend([&*session.agent, Urgency::of(session).word()]);
    let doing = activity::doing(session);
    texts.extend(doing.as_deref());
    let text = texts.join(" ").to_lowercase();
    filter.split_whitespace().all(|word| text.contains(word))
}
