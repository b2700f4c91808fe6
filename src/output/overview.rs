//! The default table of sessions.

use std::collections::{HashMap, HashSet};

use anstyle::{AnsiColor, Color, Style as Paint};

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::{Style, table};
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::{self, Column, Fit, SESSION_COLUMNS};
use crate::session::{Health, Session, Status};

/// Black on yellow reads the same on dark and light terminals. Yellow text does not.
const ALERT: Paint = AnsiColor::Black.on_default().bg_color(Some(Color::Ansi(AnsiColor::BrightYellow)));
const SHORT_ID: usize = 8;

/// Deeper rows are indented no further, so that their names stay in view.
const MAX_INDENT: usize = 8;

/// Its columns, each with how soon it is left out of a narrow terminal.
const LAYOUT: &[(&str, Option<u8>)] = &[
    ("name", None),
    ("agent", Some(1)),
    ("status", None),
    ("waiting_for", None),
    ("health", None),
    ("project", Some(2)),
    ("pid", Some(3)),
    ("id", Some(4)),
    ("cwd", Some(5)),
];

/// The columns that it reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    let names: Vec<_> = LAYOUT.iter().map(|(name, _)| *name).chain(["status_age", "note"]).collect();
    column::named(&names)
}

/// How many characters of an id tell it from all the others.
pub struct ShortIds(HashMap<String, usize>);

impl ShortIds {
    /// `sessions` are all that a selector could match, not only those shown.
    pub fn among<'a>(sessions: impl Iterator<Item = &'a Session>) -> Self {
        let mut ids: Vec<&str> = sessions.filter_map(|session| session.id.as_deref()).collect();
        ids.sort_unstable();
        ids.dedup();
        let mut lengths = HashMap::new();
        for pair in ids.windows(2) {
            let needed = pair[0].chars().zip(pair[1].chars()).take_while(|(a, b)| a == b).count() + 1;
            for id in pair.iter().filter(|_| needed > SHORT_ID) {
                let length = lengths.entry((*id).to_owned()).or_default();
                *length = needed.max(*length);
            }
        }
        Self(lengths)
    }

    fn shorten(&self, id: &str) -> String {
        id.chars().take(self.0.get(id).copied().unwrap_or(SHORT_ID)).collect()
    }
}

pub struct Overview<'a> {
    pub short_ids: ShortIds,
    /// Columns that were asked for by name, beside the usual ones.
    pub added: &'a [&'static Column<Session>],
    /// Columns that are shown only if some session has a value for them.
    pub optional: &'a [&'static Column<Session>],
    pub style: &'a Style,
}

impl Overview<'_> {
    /// `depths` are those of a tree, or empty.
    pub fn render(&self, sessions: &[Session], depths: &[usize]) -> String {
        if sessions.is_empty() {
            return String::new();
        }
        let rows: Vec<_> = sessions.iter().zip(depths.iter().copied().chain(std::iter::repeat(0))).collect();
        let named = |name: &str| SESSION_COLUMNS.iter().find(|column| column.heading.name == name);
        let usual = LAYOUT.iter().filter_map(|(name, rank)| Some((named(name)?, *rank)));
        let extra =
            self.added.iter().chain(self.optional).copied().chain(named("note")).map(|column| (column, None));

        let mut seen = HashSet::new();
        let mut columns = Vec::new();
        for (column, drop_rank) in usual.chain(extra).filter(|(column, _)| seen.insert(column.heading.name)) {
            let is_asked = self.added.iter().any(|added| std::ptr::eq(*added, column));
            let mut laid_out = self.lay_out(column, &rows);
            laid_out.drop_rank = drop_rank.filter(|_| !is_asked);
            if is_asked
                || drop_rank.is_some()
                || laid_out.cells.iter().any(|cell| !matches!(cell.text.as_str(), "" | "-"))
            {
                columns.push(laid_out);
            }
        }
        Grid::new(&columns, self.style).render()
    }

    fn lay_out(&self, column: &Column<Session>, rows: &[(&Session, usize)]) -> grid::Column {
        let mut laid_out = table::column(&column.heading, Vec::new());
        match column.heading.name {
            "waiting_for" => {
                (laid_out.title, laid_out.fit) = ("WAITING FOR".to_owned(), Fit::Prose("waiting: "))
            }
            "cwd" => laid_out.fit = Fit::Path(8),
            "project" | "agent" => laid_out.fit = Fit::Cut(10),
            _ => {}
        }
        let cell = |&(session, depth): &(&Session, usize)| {
            let cell = match (column.heading.name, &session.id) {
                ("name", _) => name(session, depth),
                ("status", _) => status(session, true),
                ("health", _) => return health(session.health),
                ("id", Some(id)) => Cell::new(self.short_ids.shorten(id), Paint::new()),
                _ => table::cell(&(column.get)(session), laid_out.fit, self.style),
            };
            if session.is_running() { cell } else { Cell { paint: DIM, ..cell } }
        };
        grid::Column { cells: rows.iter().map(cell).collect(), ..laid_out }
    }
}

fn name(session: &Session, depth: usize) -> Cell {
    let branch = depth.checked_sub(1).map(|above| format!("{}└─ ", "   ".repeat(above.min(MAX_INDENT))));
    let paint = if session.status == Status::Waiting { BOLD } else { Paint::new() };
    Cell::new(branch.unwrap_or_default() + session.name.as_deref().unwrap_or("-"), paint)
}

pub fn status(session: &Session, with_age: bool) -> Cell {
    let (mark, paint) = match session.status {
        // The mark stands out where there is no colour.
        Status::Waiting => ("! ", ALERT),
        Status::Busy | Status::Shell => ("", BOLD),
        Status::Idle | Status::Unknown => ("", Paint::new()),
    };
    let age = session
        .status_age
        .filter(|_| with_age)
        .map(|age| format!(" {}", time::brief(age.0)))
        .unwrap_or_default();
    Cell::new(format!("{mark}{}{age}", session.status.word()), paint)
}

fn health(health: Health) -> Cell {
    let color = match health {
        Health::Live => AnsiColor::Green,
        Health::Stale | Health::Degraded | Health::Unknown => AnsiColor::Magenta,
        Health::Dead => AnsiColor::Red,
    };
    Cell::new(health.word(), color.on_default())
}
