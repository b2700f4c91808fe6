//! Draws the selected session below the table: where it is, what it asks, and how its turn went.

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::styles::{BOLD, DIM, PLAIN};
use crate::base::text;
use crate::output::{table, width};
use crate::session::column::{self, Column};
use crate::session::{Activity, Session};
use crate::top::activity::{describe_near_limits, describe_progress, describe_tool_call};
use crate::top::state::ViewState;

/// The columns that the details read.
pub static DETAIL_COLUMNS: &[&Column<Session>] = &[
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
    column::QUESTION,
    column::TASK,
];
/// The width of a label, with its margins.
const LABEL_WIDTH: usize = 11;
const RIGHT_MARGIN: usize = 1;

/// A labelled fact about the session.
struct Detail {
    label: &'static str,
    text: String,
    style: Style,
    /// The part of the text that is shown if it has too many lines.
    kept: KeptPart,
}

enum KeptPart {
    Start,
    End,
}

impl Detail {
    fn new(label: &'static str, text: impl Into<String>, style: Style) -> Self {
        Self {
            label,
            text: text.into(),
            style,
            kept: KeptPart::Start,
        }
    }

    /// Wraps the text into at most `max_lines` lines.
    fn wrap(&self, width: usize, max_lines: usize) -> Vec<String> {
        let mut lines = width::wrap(&self.text, width);
        if lines.len() <= max_lines {
            return lines;
        }
        // One line holds all the text that overflows, and is cut with an ellipsis.
        let whole_lines = max_lines - 1;
        match self.kept {
            KeptPart::Start => {
                let overflow = lines.split_off(whole_lines);
                lines.push(width::cut_end(&overflow.join(" "), width));
            }
            KeptPart::End => {
                let overflow: Vec<_> = lines.drain(..lines.len() - whole_lines).collect();
                lines.insert(0, width::cut_start(&overflow.join(" "), width));
            }
        }
        lines
    }
}

pub fn lines(
    state: &ViewState,
    session: &Session,
    width: usize,
    height: usize,
) -> Vec<Line<'static>> {
    let text_width = width.saturating_sub(LABEL_WIDTH + RIGHT_MARGIN);
    let details = collect_details(session);
    let mut lines = vec![title_line(state, session, width)];
    // Each detail gets one line. The lines that remain go to the first details that need them.
    let mut spare_lines = height.saturating_sub(lines.len() + details.len());
    for detail in details {
        let wrapped = detail.wrap(text_width, 1 + spare_lines);
        spare_lines -= wrapped.len().saturating_sub(1);
        for (index, text) in wrapped.into_iter().enumerate() {
            let label = if index == 0 { detail.label } else { "" };
            let label = format!("  {label}");
            lines.push(Line::from(vec![
                Span::styled(format!("{label:LABEL_WIDTH$}"), DIM),
                Span::styled(text, detail.style),
            ]));
        }
    }
    lines
}

fn collect_details(session: &Session) -> Vec<Detail> {
    let activity = session.activity.clone().unwrap_or_default();
    let question = pending_question(session, &activity);
    let mut details = Vec::new();
    if let Some(question) = question {
        details.push(Detail::new("asks", question, BOLD));
    }
    if let Some(reason) = &session.local.guard_reason {
        details.push(Detail::new("guard", reason, Style::new().yellow()));
    }
    if let Some(error) = &activity.error {
        details.push(Detail::new("error", error.to_string(), Style::new().red()));
    }
    if let Some(warning) = describe_near_limits(session) {
        details.push(Detail::new("limit", warning, Style::new().yellow()));
    }
    if let Some(progress) = describe_progress(&activity) {
        let task = activity.task.as_deref().unwrap_or("done");
        details.push(Detail::new("tasks", format!("{progress} {task}"), PLAIN));
    }
    if let Some(tasks) = &activity.subagents
        && !tasks.is_empty()
    {
        details.push(Detail::new("agents", tasks.join("; "), PLAIN));
    }
    if question.is_none()
        && let Some(call) = describe_tool_call(&activity)
    {
        details.push(Detail::new("runs", call, PLAIN));
    }
    if let Some(prompt) = &activity.instruction {
        details.push(Detail::new("prompt", prompt, PLAIN));
    }
    if let Some(reply) = &activity.last_reply {
        // A reply's closing question is at its end.
        details.push(Detail {
            kept: KeptPart::End,
            ..Detail::new("replied", reply, PLAIN)
        });
    }
    if let Some(paths) = &activity.paths_written
        && !paths.is_empty()
    {
        let paths: Vec<_> = paths.iter().map(|path| text::show_path(path)).collect();
        details.push(Detail::new("wrote", paths.join(", "), PLAIN));
    }
    if let Some(note) = session.note.text() {
        details.push(Detail::new("note", note, DIM));
    }
    details
}

/// Returns what the session asks, or else the kind of answer that it waits for.
fn pending_question<'a>(session: &'a Session, activity: &'a Activity) -> Option<&'a str> {
    if let Some(question) = activity.asking.as_ref().or(activity.question.as_ref()) {
        return Some(question);
    }
    Some(session.waiting_for.as_ref()?.words())
}

/// Draws a horizontal rule with the session's name, as many facts as fit, and the number of rows
/// that are out of view below the table.
pub fn title_line(state: &ViewState, session: &Session, width: usize) -> Line<'static> {
    /// The width of `─ ` before the text, and also of ` ─` after it.
    const END_WIDTH: usize = 2;

    let name = width::cut_end(&session.label(), width.saturating_sub(2 * END_WIDTH));
    let mut line = Line::from(vec![Span::styled("─ ", DIM), Span::styled(name, BOLD)]);

    let first_row_below = state.first_visible_row() + state.page_size();
    let more = match state.rows().len().saturating_sub(first_row_below) {
        0 => String::new(),
        count => format!(" ↓ {count} more ─"),
    };
    let room = width.saturating_sub(width::measure(&more));
    for fact in title_facts(state, session, width) {
        let fact = format!(" · {fact}");
        if line.width() + width::measure(&fact) + END_WIDTH <= room {
            line.push_span(Span::styled(fact, DIM));
        }
    }
    let rule = "─".repeat(room.saturating_sub(line.width() + " ".len()));
    line.push_span(Span::styled(format!(" {rule}{more}"), DIM));
    line
}

/// Returns the facts for the title line, the most important first.
fn title_facts(state: &ViewState, session: &Session, width: usize) -> Vec<String> {
    let activity = session.activity.clone().unwrap_or_default();
    let mut facts = Vec::new();
    if let Some(cwd) = &session.cwd {
        let directory = table::under_home(cwd, state.settings.home.as_deref());
        facts.push(width::cut_start(&directory, width / 2));
    }
    if let Some(branch) = session.branch() {
        facts.push(branch.to_owned());
    }
    facts.push(session.agent.to_string());
    if let Some(model) = &activity.model {
        facts.push(model.clone());
    }
    if let Some(count) = activity.context_tokens {
        facts.push(format!("{} tokens", table::token_count(count)));
    }
    if let Some(tty) = &session.tty {
        facts.push(tty.trim_start_matches("/dev/").to_owned());
    }
    facts
}
