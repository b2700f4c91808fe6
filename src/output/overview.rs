//! The default table of sessions: who needs me, for what, and where?

use std::collections::HashMap;

use anstyle::{AnsiColor, Color, Style as Paint};

use super::grid::{self, BOLD, Cell, DIM, Grid, Yield};
use super::{Style, table};
use crate::base::vocabulary::Vocabulary;
use crate::base::{text, time};
use crate::session::column::{self, Column, Fit};
use crate::session::{Health, Inferred, Session, Status};

/// Black on yellow reads the same on dark and light terminals. Yellow text does not.
const ALERT: Paint = AnsiColor::Black.on_default().bg_color(Some(Color::Ansi(AnsiColor::BrightYellow)));
const SHORT_ID: usize = 8;

/// Its columns, each with how soon it is left out of a narrow terminal.
const LAYOUT: &[(&str, Yield)] = &[
    ("name", Yield::Never),
    ("agent", Yield::Late(2)),
    ("status", Yield::Never),
    ("health", Yield::Never),
    ("project", Yield::Late(1)),
    ("pid", Yield::Early(2)),
    ("id", Yield::Early(1)),
    ("cwd", Yield::Late(3)),
];

/// The columns that it reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    let others = ["status_age", "waiting_for", "asking", "error", "repo", "worktree", "note"];
    column::named(&LAYOUT.iter().map(|(name, _)| *name).chain(others).collect::<Vec<_>>())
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
        let is_added = |name: &str| self.added.iter().any(|column| column.heading.name == name);
        let is_usual = |name: &str| LAYOUT.iter().any(|(usual, _)| *usual == name);
        let mut columns = Vec::new();
        for (name, yields) in LAYOUT {
            for column in column::named(&[name]) {
                let mut laid_out = self.lay_out(column, sessions);
                laid_out.yields = match *name {
                    _ if is_added(name) => Yield::Never,
                    "health" if sessions.iter().all(|session| session.health == Health::Live) => {
                        Yield::Early(3)
                    }
                    _ => *yields,
                };
                columns.push(laid_out);
            }
        }
        table::indent(&mut columns[0].cells, depths);
        for column in self.added.iter().filter(|column| !is_usual(column.heading.name)) {
            let position = if column.heading.name == "host" { 0 } else { columns.len() };
            columns.insert(position, self.lay_out(column, sessions));
        }

        let mut optional = Vec::new();
        if !is_added("asking") || !is_added("error") {
            optional.push(concerns(sessions));
        }
        for column in self.optional.iter().chain(&column::named(&["note"])) {
            if !is_added(column.heading.name) {
                optional.push(self.lay_out(column, sessions));
            }
        }
        optional.retain(|column| column.cells.iter().any(|cell| !matches!(cell.text.as_str(), "" | "-")));
        columns.extend(optional);
        Grid::new(&columns, self.style).render()
    }

    fn lay_out(&self, column: &Column<Session>, sessions: &[Session]) -> grid::Column {
        let mut laid_out = table::column(&column.heading, Vec::new());
        match column.heading.name {
            "cwd" => laid_out.fit = Fit::Path(12),
            "project" => laid_out.fit = Fit::Path(16),
            "agent" => laid_out.fit = Fit::Cut(10),
            _ => {}
        }
        let cell = |session: &Session| {
            let cell = match (column.heading.name, &session.id) {
                ("name", _) => name(session),
                ("status", _) => status(session, true),
                ("health", _) => return health(session.health),
                ("project", _) if session.project.is_some() => Cell::new(place(session), Paint::new()),
                ("id", Some(id)) => Cell::new(self.short_ids.shorten(id), Paint::new()),
                ("note", _) => Cell::new(remarkable_notes(session), Paint::new()),
                _ => table::cell(&(column.get)(session), laid_out.fit, self.style),
            };
            if session.is_running() { cell } else { Cell { paint: DIM, ..cell } }
        };
        grid::Column { cells: sessions.iter().map(cell).collect(), ..laid_out }
    }
}

fn concerns(sessions: &[Session]) -> grid::Column {
    let cell = |session: &Session| {
        let paint = if session.status == Status::Waiting { BOLD } else { AnsiColor::Red.on_default() };
        Cell::new(concern(session).unwrap_or_default(), paint)
    };
    let cells = sessions.iter().map(cell).collect();
    grid::Column { title: "NEEDS".to_owned(), fit: Fit::Prose(""), yields: Yield::Never, cells }
}

/// What a session asks, or why its turn failed.
pub fn concern(session: &Session) -> Option<String> {
    let activity = session.activity.as_deref();
    if session.status == Status::Waiting {
        return activity.and_then(|activity| activity.asking.clone()).or_else(|| session.waiting_for.clone());
    }
    let error = activity?.error.as_ref()?;
    Some(if session.status == Status::Busy { error.clone() } else { format!("failed: {error}") })
}

/// The project, and in a linked worktree which one it is.
pub fn place(session: &Session) -> String {
    let project = session.project.clone().unwrap_or_default();
    let linked = session.checkout.as_ref().filter(|checkout| checkout.worktree != checkout.repo);
    let Some(tree) = linked.and_then(|checkout| checkout.worktree.as_deref()) else {
        return project;
    };
    // Some tools give each worktree the project's name, in a directory of its own.
    let mut names = tree.ancestors().take(2).filter_map(text::last_part);
    match names.find(|name| *name != project) {
        Some(name) if name.starts_with(&project) => name,
        Some(name) => format!("{project}/{name}"),
        None => project,
    }
}

/// That an id is inferred holds for every session of some agents, and the `inferred` column says it.
fn remarkable_notes(session: &Session) -> String {
    let notes = session.note.iter().flat_map(|note| note.split("; "));
    notes.filter(|note| !note.starts_with("id inferred")).collect::<Vec<_>>().join("; ")
}

fn name(session: &Session) -> Cell {
    let paint = if session.status == Status::Waiting { BOLD } else { Paint::new() };
    Cell::new(session.name.as_deref().unwrap_or("-"), paint)
}

pub fn status(session: &Session, with_age: bool) -> Cell {
    let (mark, paint) = match session.status {
        // The mark stands out where there is no colour.
        Status::Waiting => ("! ", ALERT),
        Status::Busy | Status::Shell => ("", BOLD),
        Status::Idle | Status::Unknown => ("", Paint::new()),
    };
    let mut text = format!("{mark}{}", session.status.word());
    if session.inferred.contains(Inferred::STATUS) {
        text.push('?');
    }
    if let Some(age) = session.status_age.filter(|_| with_age) {
        text.extend([" ", &time::brief(age.0)]);
    }
    Cell::new(text, paint)
}

fn health(health: Health) -> Cell {
    let color = match health {
        Health::Live => AnsiColor::Green,
        Health::Stale | Health::Degraded | Health::Unknown => AnsiColor::Magenta,
        Health::Dead => AnsiColor::Red,
    };
    Cell::new(health.word(), color.on_default())
}
