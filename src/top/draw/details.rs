//! The chosen session, below the table: where it is, what it asks, and how its turn went.

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::styles::{BOLD, DIM};
use crate::base::text;
use crate::output::{table, width};
use crate::session::Session;
use crate::session::column::{self, Column};
use crate::top::state::State;
use crate::top::{activity, table_column};

/// The columns that the details read.
pub static COLUMNS: &[&Column<Session>] = &[
    column::NAME,
    column::CWD,
    column::BRANCH,
    column::MODEL,
    column::CONTEXT_TOKENS,
    column::TTY,
    column::ASKING,
    column::ERROR,
    column::TOOL,
    column::COMMAND,
    column::INSTRUCTION,
    column::LAST_REPLY,
    column::PATHS_WRITTEN,
    column::NOTE,
    column::SUBAGENTS,
    column::CONTEXT_LEFT,
    column::QUOTA_USED,
];
const LABEL: usize = 11;

struct Entry {
    label: &'static str,
    text: String,
    style: Style,
}

pub fn lines(state: &State, session: &Session, width: usize, height: usize) -> Vec<Line<'static>> {
    let room = width.saturating_sub(LABEL + 1);
    let entries = entries(session);
    let mut lines = vec![rule(state, session, width)];
    // Each entry has a line. The lines that remain go to the first that need them.
    let mut extra = height.saturating_sub(1 + entries.len());
    for entry in entries {
        let wrapped = abridge(&entry, room, 1 + extra);
        extra -= wrapped.len().saturating_sub(1);
        for (index, text) in wrapped.into_iter().enumerate() {
            let label = format!("  {}", if index == 0 { entry.label } else { "" });
            lines.push(Line::from(vec![
                Span::styled(format!("{label:LABEL$}"), DIM),
                Span::styled(text, entry.style),
            ]));
        }
    }
    lines
}

/// The entry in at most `most` lines. Of a reply the end is kept, since a question stands there.
fn abridge(entry: &Entry, room: usize, most: usize) -> Vec<String> {
    let mut lines = width::wrap(&entry.text, room);
    if lines.len() > most && entry.label == "replied" {
        let start: Vec<_> = lines.drain(..=lines.len() - most).collect();
        lines.insert(0, width::cut_start(&start.join(" "), room));
    } else if lines.len() > most {
        let end = lines.split_off(most - 1);
        lines.push(width::cut_end(&end.join(" "), room));
    }
    lines
}

fn entries(session: &Session) -> Vec<Entry> {
    let activity = session.activity.clone().unwrap_or_default();
    let asks = activity
        .asking
        .clone()
        .or_else(|| Some(session.waiting_for.as_ref()?.words().to_owned()));
    let runs = activity::call(&activity);
    let paths: Vec<_> = activity
        .paths_written
        .iter()
        .flatten()
        .map(|path| text::show_path(path))
        .collect();
    let wrote = (!paths.is_empty()).then(|| paths.join(", "));
    let all = [
        ("asks", asks.clone(), BOLD),
        (
            "error",
            activity.error.as_ref().map(ToString::to_string),
            Style::new().red(),
        ),
        ("limit", activity::limit(session), Style::new().yellow()),
        (
            "agents",
            activity
                .subagents
                .as_ref()
                .filter(|tasks| !tasks.is_empty())
                .map(|tasks| tasks.join("; ")),
            Style::new(),
        ),
        ("runs", runs.filter(|_| asks.is_none()), Style::new()),
        ("prompt", activity.instruction.clone(), Style::new()),
        ("replied", activity.last_reply.clone(), Style::new()),
        ("wrote", wrote, Style::new()),
        ("note", session.note.text(), DIM),
    ];
    all.into_iter()
        .filter_map(|(label, text, style)| {
            Some(Entry {
                label,
                text: text?,
                style,
            })
        })
        .collect()
}

/// A rule that bears its name, as many facts as fit, and the number of rows that are out of view below.
fn rule(state: &State, session: &Session, width: usize) -> Line<'static> {
    let activity = session.activity.clone().unwrap_or_default();
    let name = width::cut_end(&session.label(), width.saturating_sub(4));
    let mut line = Line::from(vec![Span::styled("─ ", DIM), Span::styled(name, BOLD)]);
    let directory = session
        .cwd
        .as_ref()
        .map(|cwd| table::under_home(cwd, state.settings.home.as_deref()));
    let facts = [
        directory.map(|path| width::cut_start(&path, width / 2)),
        session.branch().map(str::to_owned),
        Some(session.agent.to_string()),
        activity.model.clone(),
        activity
            .context_tokens
            .map(|count| format!("{} tokens", table_column::tokens(count))),
        session
            .tty
            .as_ref()
            .map(|tty| tty.trim_start_matches("/dev/").to_owned()),
    ];
    let below = state
        .rows()
        .len()
        .saturating_sub(state.scroll() + state.page());
    let more = if below > 0 {
        format!(" ↓ {below} more ─")
    } else {
        String::new()
    };
    let width = width.saturating_sub(width::of(&more));
    for fact in facts.into_iter().flatten() {
        if line.width() + width::of(&fact) + 5 <= width {
            line.push_span(Span::styled(format!(" · {fact}"), DIM));
        }
    }
    line.push_span(Span::styled(
        format!(
            " {}{more}",
            "─".repeat(width.saturating_sub(line.width() + 1))
        ),
        DIM,
    ));
    line
}
