//! The default table of sessions: who needs me, for what, and where?

use std::collections::HashMap;

use anstyle::{AnsiColor, Color};

use super::grid::{Grid, GridCell, GridColumn};
use super::layout::WhenToOmit;
use super::paint::{BOLD, DIM, PLAIN, Paint, RED};
use super::{Style, table};
use crate::base::vocabulary::Vocabulary;
use crate::base::{text, time};
use crate::session::column::{self, Column, Fit};
use crate::session::{Health, Inferred, Session, Status};

/// Black on yellow reads the same on dark and light terminals. Yellow text does not.
pub(super) const ALERT: Paint = AnsiColor::Black
    .on_default()
    .bg_color(Some(Color::Ansi(AnsiColor::BrightYellow)));
const SHORT_ID_CHARS: usize = 8;
/// The widths down to which these two columns may be cut.
const MIN_CWD_WIDTH: usize = 12;
const MIN_AGENT_WIDTH: usize = 10;

/// The usual columns, each with how soon it is left out of a narrow terminal. `Early` goes before
/// `Late`, and a higher number before a lower.
static USUAL_COLUMNS: &[(&Column<Session>, WhenToOmit)] = &[
    (column::NAME, WhenToOmit::Never),
    (column::AGENT, WhenToOmit::Late(2)),
    (column::STATUS, WhenToOmit::Never),
    (column::HEALTH, WhenToOmit::Never),
    (column::PROJECT, WhenToOmit::Late(1)),
    (column::PID, WhenToOmit::Early(2)),
    (column::ID, WhenToOmit::Early(1)),
    (column::CWD, WhenToOmit::Late(3)),
];

/// The columns that the table reads.
pub fn columns() -> Vec<&'static Column<Session>> {
    let mut columns: Vec<_> = USUAL_COLUMNS.iter().map(|(column, _)| *column).collect();
    columns.extend([
        column::STATUS_AGE,
        column::WAITING_FOR,
        column::ASKING,
        column::ERROR,
        column::QUESTION,
        column::REPO,
        column::WORKTREE,
        column::NOTE,
    ]);
    columns
}

/// Shortens each id as far as it can still be told from all the others.
pub struct ShortIds {
    /// The ids that need more than the usual number of characters, and how many each needs.
    longer: HashMap<String, usize>,
}

impl ShortIds {
    /// `sessions` are all that a selector could match, not only those shown.
    pub fn among<'a>(sessions: impl Iterator<Item = &'a Session>) -> Self {
        Self::of(
            sessions
                .filter_map(|session| session.id.as_deref())
                .collect(),
        )
    }

    pub(super) fn of(mut ids: Vec<&str>) -> Self {
        ids.sort_unstable();
        ids.dedup();
        // In sorted order, the id that is most like another is next to it.
        let mut longer = HashMap::new();
        for pair in ids.windows(2) {
            let needed = common_prefix_chars(pair[0], pair[1]) + 1;
            if needed <= SHORT_ID_CHARS {
                continue;
            }
            for &id in pair {
                let length = longer.entry(id.to_owned()).or_default();
                *length = needed.max(*length);
            }
        }
        Self { longer }
    }

    pub(super) fn shorten(&self, id: &str) -> String {
        let length = self.longer.get(id).copied().unwrap_or(SHORT_ID_CHARS);
        id.chars().take(length).collect()
    }
}

fn common_prefix_chars(a: &str, b: &str) -> usize {
    a.chars().zip(b.chars()).take_while(|(a, b)| a == b).count()
}

pub struct Overview<'a> {
    pub short_ids: ShortIds,
    /// Columns that `-o +LIST` or `--host` adds to the usual ones.
    pub added: &'a [&'static Column<Session>],
    /// The command's further columns, such as those of `peers`. Each is shown only if some session
    /// has a value for it.
    pub optional: &'a [&'static Column<Session>],
    pub style: &'a Style,
}

impl Overview<'_> {
    /// `depths` is empty unless the sessions form a tree.
    pub fn render(&self, sessions: &[Session], depths: &[usize]) -> String {
        if sessions.is_empty() {
            return String::new();
        }
        let mut columns = self.usual_columns(sessions);
        table::indent_as_tree(&mut columns[0].cells, depths);
        for &column in self.added {
            let is_usual = USUAL_COLUMNS.iter().any(|(usual, _)| *usual == column);
            if column == column::HOST {
                columns.insert(0, self.lay_out(column, sessions));
            } else if !is_usual {
                columns.push(self.lay_out(column, sessions));
            }
        }
        columns.extend(self.optional_columns(sessions));
        Grid::new(&columns, self.style).render()
    }

    fn is_added(&self, column: &Column<Session>) -> bool {
        self.added.contains(&column)
    }

    fn usual_columns(&self, sessions: &[Session]) -> Vec<GridColumn> {
        let all_are_live = sessions
            .iter()
            .all(|session| session.health == Health::Live);
        let mut columns = Vec::new();
        for &(column, when_to_omit) in USUAL_COLUMNS {
            let mut laid_out = self.lay_out(column, sessions);
            laid_out.when_to_omit = if self.is_added(column) {
                WhenToOmit::Never
            } else if column == column::HEALTH && all_are_live {
                WhenToOmit::Early(3)
            } else {
                when_to_omit
            };
            columns.push(laid_out);
        }
        columns
    }

    fn optional_columns(&self, sessions: &[Session]) -> Vec<GridColumn> {
        let mut columns = Vec::new();
        // NEEDS adds nothing beside the columns that it is made of.
        let has_question = sessions.iter().any(|session| session.question().is_some());
        let needs_would_repeat = self.is_added(column::ASKING)
            && self.is_added(column::ERROR)
            && (self.is_added(column::QUESTION) || !has_question);
        if !needs_would_repeat {
            columns.push(needs_column(sessions));
        }
        for &column in self.optional.iter().chain([&column::NOTE]) {
            if !self.is_added(column) {
                columns.push(self.lay_out(column, sessions));
            }
        }
        columns.retain(has_a_value);
        columns
    }

    fn lay_out(&self, column: &Column<Session>, sessions: &[Session]) -> GridColumn {
        let mut laid_out = GridColumn::new(&column.heading, Vec::with_capacity(sessions.len()));
        if column == column::CWD {
            laid_out.fit = Fit::Path(MIN_CWD_WIDTH);
        } else if column == column::PROJECT {
            laid_out.fit = Fit::PATH;
        } else if column == column::AGENT {
            laid_out.fit = Fit::Cut(MIN_AGENT_WIDTH);
        }
        for session in sessions {
            let mut cell = self.cell(column, laid_out.fit, session);
            // In a dead session's row, only the health keeps its colour.
            if !session.is_running() && column != column::HEALTH {
                cell.paint = DIM;
            }
            laid_out.cells.push(cell);
        }
        laid_out
    }

    fn cell(&self, column: &Column<Session>, fit: Fit, session: &Session) -> GridCell {
        if column == column::NAME {
            name_cell(session)
        } else if column == column::STATUS {
            status_cell_with_age(session)
        } else if column == column::HEALTH {
            health_cell(session.health)
        } else if column == column::PROJECT && session.project.is_some() {
            GridCell::plain(project_label(session))
        } else if column == column::ID
            && let Some(id) = &session.id
        {
            GridCell::plain(self.short_ids.shorten(id))
        } else if column == column::NOTE {
            let notes = session.note.text_where(|note| !note.is_routine());
            GridCell::plain(notes.unwrap_or_default())
        } else {
            table::cell(&(column.get)(session), fit, self.style)
        }
    }
}

fn has_a_value(column: &GridColumn) -> bool {
    let mut texts = column.cells.iter().map(|cell| cell.text.as_str());
    texts.any(|text| !matches!(text, "" | "-"))
}

/// The column NEEDS, which says what each session needs from the user.
fn needs_column(sessions: &[Session]) -> GridColumn {
    GridColumn {
        title: "NEEDS".to_owned(),
        fit: Fit::Prose(""),
        when_to_omit: WhenToOmit::Never,
        cells: sessions.iter().map(needs_cell).collect(),
    }
}

fn needs_cell(session: &Session) -> GridCell {
    let asks = session.status == Status::Waiting || session.question().is_some();
    let paint = if asks { BOLD } else { RED };
    GridCell::new(question_or_error(session).unwrap_or_default(), paint)
}

/// The session's question, or the reason why its turn failed.
pub fn question_or_error(session: &Session) -> Option<String> {
    let activity = session.activity.as_deref();
    if session.status == Status::Waiting {
        if let Some(asking) = activity.and_then(|activity| activity.asking.as_ref()) {
            return Some(asking.clone());
        }
        return Some(session.waiting_for.as_ref()?.words().to_owned());
    }
    if let Some(question) = session.question() {
        return Some(question.to_owned());
    }
    let error = activity?.error.as_ref()?;
    let is_retrying = session.status == Status::Busy;
    Some(if is_retrying {
        error.to_string()
    } else {
        format!("failed: {error}")
    })
}

/// The session's project. In a linked worktree, the tree's name follows it.
pub fn project_label(session: &Session) -> String {
    let project = session.project.clone().unwrap_or_default();
    match linked_tree_name(session, &project) {
        Some(name) if name.starts_with(&project) => name,
        Some(name) => format!("{project}/{name}"),
        None => project,
    }
}

fn linked_tree_name(session: &Session, project: &str) -> Option<String> {
    let checkout = session.checkout.as_ref()?;
    if checkout.worktree == checkout.repo {
        return None;
    }
    // Some tools give each worktree the project's name, in a directory of its own.
    let tree_and_parent = checkout.worktree.as_deref()?.ancestors().take(2);
    tree_and_parent
        .filter_map(text::clean_file_name)
        .find(|name| name != project)
}

fn name_cell(session: &Session) -> GridCell {
    let is_waiting = session.status == Status::Waiting;
    let paint = if is_waiting { BOLD } else { PLAIN };
    GridCell::new(session.name.as_deref().unwrap_or("-"), paint)
}

pub fn status_cell(session: &Session) -> GridCell {
    let (mark, paint) = match session.status {
        // The mark stands out where there is no colour.
        Status::Waiting => ("! ", ALERT),
        Status::Busy | Status::Shell => ("", BOLD),
        Status::Idle | Status::Unknown => ("", PLAIN),
    };
    let mut text = format!("{mark}{}", session.status.word());
    if session.inferred.contains(Inferred::STATUS) {
        text.push('?');
    }
    GridCell::new(text, paint)
}

fn status_cell_with_age(session: &Session) -> GridCell {
    let mut cell = status_cell(session);
    if let Some(age) = session.status_age {
        cell.text.push(' ');
        cell.text += &time::format_brief(age.0);
    }
    cell
}

fn health_cell(health: Health) -> GridCell {
    let color = match health {
        Health::Live => AnsiColor::Green,
        Health::Stale | Health::Degraded | Health::Unknown => AnsiColor::Magenta,
        Health::Dead => AnsiColor::Red,
    };
    GridCell::new(health.word(), color.on_default())
}
