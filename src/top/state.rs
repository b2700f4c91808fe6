//! The state that the screen is drawn from.

use super::activity;
use super::settings::ViewSettings;
use crate::collect::Listing;
use crate::copies::{Store, reasons};
use crate::output::overview;
use crate::output::width;
use crate::session::urgency::{self, Urgency};
use crate::session::{Key, Order, Session};

/// The blank cells beside a line of running text: two on its left, and one on its right.
pub const TEXT_MARGINS: usize = 3;
const MIN_REPLY_WIDTH: usize = 10;

/// What the screen shows, which decides what the keys do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ViewMode {
    #[default]
    Browsing,
    /// The user is typing a filter.
    Filtering,
    Help,
    /// The selected session's last reply is shown in full.
    Reading {
        first_line: usize,
    },
}

/// The parts of a listing that the view keeps.
#[derive(Default)]
pub struct ViewListing {
    pub sessions: Vec<Session>,
    /// The sessions that the command line's flags leave out. A jump, which brings a session's pane
    /// to the front, has to know of them too.
    pub filtered_out: Vec<Session>,
    pub warnings: Vec<String>,
}

impl ViewListing {
    /// `store` is where the guard leaves the reasons for its questions.
    pub fn new(mut listing: Listing, store: Option<&Store>) -> Self {
        for session in &mut listing.sessions {
            session.local.guard_reason = store.and_then(|store| reasons::find(store, session));
        }
        let warnings = listing.warnings.iter().map(ToString::to_string).collect();
        Self {
            sessions: listing.sessions,
            filtered_out: listing.filtered_out,
            warnings,
        }
    }

    pub fn including_filtered_out(&self) -> impl Iterator<Item = &Session> {
        self.sessions.iter().chain(&self.filtered_out)
    }
}

#[derive(Default)]
pub struct ViewState {
    pub settings: ViewSettings,
    pub listing: ViewListing,
    /// Why the last jump failed. The message is shown until the next key.
    pub jump_error: Option<String>,
    pub mode: ViewMode,
    /// The words that the user typed after `/`.
    pub filter: String,
    /// An index into `settings.orders`.
    pub order_index: usize,
    pub is_reversed: bool,
    screen_width: usize,
    /// The indices of the sessions that match the filter.
    rows: Vec<usize>,
    selected_row: usize,
    /// The session that the selection follows when the rows change.
    selected_key: Option<Key>,
    first_visible_row: usize,
    /// How many rows fit on the screen.
    page_size: usize,
}

impl ViewState {
    pub fn new(settings: ViewSettings, listing: ViewListing) -> Self {
        let mut state = Self {
            settings,
            listing,
            ..Self::default()
        };
        state.rebuild_rows();
        state
    }

    /// Returns the listed sessions, whether or not they match the typed filter.
    pub fn sessions(&self) -> &[Session] {
        &self.listing.sessions
    }

    /// Returns the sessions that match the typed filter.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &Session> {
        self.rows.iter().map(|index| &self.sessions()[*index])
    }

    pub fn current_order(&self) -> Order<Session> {
        let order = self.settings.orders.get(self.order_index);
        order.cloned().unwrap_or_default()
    }

    pub fn selected(&self) -> Option<&Session> {
        let index = self.rows.get(self.selected_row)?;
        Some(&self.sessions()[*index])
    }

    /// Returns the selected session's last reply, wrapped to the screen.
    pub fn reply_lines(&self) -> Vec<String> {
        let reply = self.selected().and_then(last_reply);
        let text_width = self.screen_width.saturating_sub(TEXT_MARGINS);
        width::wrap_lines(
            reply.unwrap_or("It has not replied yet."),
            text_width.max(MIN_REPLY_WIDTH),
        )
    }

    pub fn selected_row(&self) -> usize {
        self.selected_row
    }

    pub fn first_visible_row(&self) -> usize {
        self.first_visible_row
    }

    pub fn page_size(&self) -> usize {
        self.page_size
    }

    /// Sorts and filters the sessions again. The selection stays on its session, or on its row if
    /// the session has gone.
    pub fn rebuild_rows(&mut self) {
        let order = self.current_order();
        let sessions = &mut self.listing.sessions;
        sessions.sort_by(|a, b| order.compare(a, b).then_with(|| urgency::compare(a, b)));
        if self.is_reversed {
            sessions.reverse();
        }
        let filter = self.filter.to_lowercase();
        self.rows = (0..sessions.len())
            .filter(|index| matches_filter(&sessions[*index], &filter))
            .collect();
        let new_row = self
            .rows()
            .position(|session| Some(session.key) == self.selected_key);
        self.select_row(new_row.unwrap_or(self.selected_row));
    }

    /// Selects a row, or the last one if `row` is beyond it.
    pub fn select_row(&mut self, row: usize) {
        self.selected_row = row.min(self.rows.len().saturating_sub(1));
        // While no row matches, the key is kept, so that the selection returns with its session.
        if let Some(session) = self.selected() {
            self.selected_key = Some(session.key);
        }
        self.scroll_to_selection();
    }

    pub fn resize(&mut self, screen_width: usize, page_size: usize) {
        self.screen_width = screen_width;
        self.page_size = page_size;
        self.scroll_to_selection();
    }

    /// Scrolls just far enough to have the selected row in view, and no empty rows at the end.
    fn scroll_to_selection(&mut self) {
        // Even a screen that has no room for a row is scrolled as if it had one.
        self.page_size = self.page_size.max(1);
        let start_of_last_page = self.rows.len().saturating_sub(self.page_size);
        let selection_at_bottom = (self.selected_row + 1).saturating_sub(self.page_size);
        let selection_at_top = self.selected_row;
        self.first_visible_row = self
            .first_visible_row
            .min(start_of_last_page)
            .clamp(selection_at_bottom, selection_at_top);
    }
}

/// Returns the whole reply if it is known. Another host sends only the end of a reply.
fn last_reply(session: &Session) -> Option<&str> {
    let activity = session.activity.as_ref()?;
    let whole = activity.whole_reply.as_deref();
    whole.or(activity.last_reply.as_deref())
}

/// Whether each word of a lowercase filter occurs in one of the texts that describe the session.
fn matches_filter(session: &Session, filter: &str) -> bool {
    if filter.is_empty() {
        return true;
    }
    let place = overview::project_label(session);
    let doing = activity::describe(session);
    let texts = [
        session.name.as_deref(),
        Some(&place),
        session.branch(),
        session.host.as_deref(),
        Some(&*session.agent),
        Some(Urgency::from_session(session).word()),
        doing.as_deref(),
    ];
    let present: Vec<&str> = texts.into_iter().flatten().collect();
    let haystack = present.join(" ").to_lowercase();
    filter
        .split_whitespace()
        .all(|word| haystack.contains(word))
}
