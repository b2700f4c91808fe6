//! The default table of sessions: who needs me, for what, and where?

use std::collections::HashMap;

use anstyle::{AnsiColor, Color, Style as Paint};

use super::grid::{self, BOLD, Cell, DIM, Grid};
use super::layout::Yield;
use super::{Style, table};
use crate::base::vocabulary::Vocabulary;
use crate::base::{text, time};
use crate::session::column::{self, Column, Fit};
use crate::session::{Health, Inferred, Session, Status};

/// Black on yellow reads the same on dark and light terminals. Yellow text does not.
const ALERT: Paint = AnsiColor::Black
    .on_default()
    .bg_color(Some(Color::Ansi(AnsiColor::BrightYellow)));
const SHORT_ID: usize = 8;

/// Its columns, each with how soon it is left out of a narrow terminal.
static LAYOUT: &[(&Column<Session>, Yield)] = &[
    (column::NAME, Yield::Never),
    (column::AGENT, Yield::Late(2)),
    (column::STATUS, Yield::Never),
    (column::HEALTH, Yield::Never),
    (column::PROJECT, Yield::Late(1)),
    (column::PID, Yield::Early(2)),
    (column::ID, Yield::Early(1)),
    (column::CWD, Yield::Late(3)),
];

/// The columns that it reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    let others = [
        column::STATUS_AGE,
        column::WAITING_FOR,
        column::ASKING,
        column::ERROR,
        column::REPO,
        column::WORKTREE,
        column::NOTE,
    ];
    LAYOUT
        .iter()
        .map(|(column, _)| *column)
        .chain(others)
        .collect()
}

/// How many characters of an id tell it from all the others.
pub struct ShortIds(HashMap<String, usize>);

impl ShortIds {
    /// `sessions` are all that a selector could match, not only those shown.
    pub fn among<'a>(sessions: impl Iterator<Item = &'a Session>) -> Self {
        let mut ids: Vec<&str> = sessions
            .filter_map(|session| session.id.as_deref())
            .collect();
        ids.sort_unstable();
        ids.dedup();
        let mut lengths = HashMap::new();
        for pair in ids.windows(2) {
            let needed = pair[0]
                .chars()
                .zip(pair[1].chars())
                .take_while(|(a, b)| a == b)
                .count()
                + 1;
            for id in pair.iter().filter(|_| needed > SHORT_ID) {
                let length = lengths.entry((*id).to_owned()).or_default();
                *length = needed.max(*length);
            }
        }
        Self(lengths)
    }

    fn shorten(&self, id: &str) -> String {
        id.chars()
            .take(self.0.get(id).copied().unwrap_or(SHORT_ID))
            .collect()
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
        let is_added = |column| self.added.contains(&column);
        let all_are_live = sessions
            .iter()
            .all(|session| session.health == Health::Live);
        let mut columns = Vec::new();
        for &(column, mut yields) in LAYOUT {
            if is_added(column) {
                yields = Yield::Never;
            } else if column == column::HEALTH && all_are_live {
                yields = Yield::Early(3);
            }
            columns.push(grid::Column {
                yields,
                ..self.lay_out(column, sessions)
            });
        }
        table::indent(&mut columns[0].cells, depths);
        for &column in self
            .added
            .iter()
            .filter(|added| LAYOUT.iter().all(|(usual, _)| usual != *added))
        {
            let position = if column == column::HOST {
                0
            } else {
                columns.len()
            };
            columns.insert(position, self.lay_out(column, sessions));
        }

        let mut optional = Vec::new();
        if !is_added(column::ASKING) || !is_added(column::ERROR) {
            optional.push(concerns(sessions));
        }
        for &column in self
            .optional
            .iter()
            .chain([&column::NOTE])
            .filter(|column| !is_added(column))
        {
            optional.push(self.lay_out(column, sessions));
        }
        optional.retain(|column| {
            column
                .cells
                .iter()
                .any(|cell| !matches!(cell.text.as_str(), "" | "-"))
        });
        columns.extend(optional);
        Grid::new(&columns, self.style).render()
    }

    fn lay_out(&self, column: &Column<Session>, sessions: &[Session]) -> grid::Column {
        let mut laid_out = table::column(&column.heading, Vec::new());
        match column {
            _ if column == column::CWD => laid_out.fit = Fit::Path(12),
            _ if column == column::PROJECT => laid_out.fit = Fit::Path(16),
            _ if column == column::AGENT => laid_out.fit = Fit::Cut(10),
            _ => {}
        }
        let cell = |session: &Session| {
            let cell = match &session.id {
                _ if column == column::NAME => name(session),
                _ if column == column::STATUS => status(session, true),
                _ if column == column::HEALTH => return health(session.health),
                _ if column == column::PROJECT && session.project.is_some() => {
                    Cell::new(place(session), Paint::new())
                }
                Some(id) if column == column::ID => {
                    Cell::new(self.short_ids.shorten(id), Paint::new())
                }
                _ if column == column::NOTE => Cell::new(
                    session
                        .note
                        .text_of(|note| !note.is_routine())
                        .unwrap_or_default(),
                    Paint::new(),
                ),
                _ => table::cell(&(column.get)(session), laid_out.fit, self.style),
            };
            if session.is_running() {
                cell
            } else {
                Cell { paint: DIM, ..cell }
            }
        };
        grid::Column {
            cells: sessions.iter().map(cell).collect(),
            ..laid_out
        }
    }
}

fn concerns(sessions: &[Session]) -> grid::Column {
    let cell = |session: &Session| {
        let paint = if session.status == Status::Waiting {
            BOLD
        } else {
            AnsiColor::Red.on_default()
        };
        Cell::new(concern(session).unwrap_or_default(), paint)
    };
    let cells = sessions.iter().map(cell).collect();
    grid::Column {
        title: "NEEDS".to_owned(),
        fit: Fit::Prose(""),
        yields: Yield::Never,
        cells,
    }
}

/// What a session asks, or why its turn failed.
pub fn concern(session: &Session) -> Option<String> {
    let activity = session.activity.as_deref();
    if session.status == Status::Waiting {
        return activity
            .and_then(|activity| activity.asking.clone())
            .or_else(|| Some(session.waiting_for.as_ref()?.words().to_owned()));
    }
    let error = activity?.error.as_ref()?;
    Some(if session.status == Status::Busy {
        error.to_string()
    } else {
        format!("failed: {error}")
    })
}

/// The project, and in a linked worktree which one it is.
pub fn place(session: &Session) -> String {
    let project = session.project.clone().unwrap_or_default();
    let linked = session
        .checkout
        .as_ref()
        .filter(|checkout| checkout.worktree != checkout.repo);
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

fn name(session: &Session) -> Cell {
    let paint = if session.status == Status::Waiting {
        BOLD
    } else {
        Paint::new()
    };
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
