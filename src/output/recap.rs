//! Lays sessions out for a person who comes back: what was each asked, and what has come of it?

use std::collections::HashMap;

use anstyle::AnsiColor;
use jiff::SignedDuration;

use super::overview::{self, ALERT, ShortIds};
use super::paint::{BOLD, DIM, GREEN, PLAIN, Paint, RED, push_painted};
use super::{Style, table, width};
use crate::base::{secret, text, time};
use crate::collect::processes::ProcessRow;
use crate::session::column::{self, Column};
use crate::session::urgency::{self, Urgency};
use crate::session::{Activity, Inferred, Session};

/// The columns that the order of the blocks rests on.
pub static ORDER_COLUMNS: &[&Column<Session>] = &[
    column::PROJECT,
    column::STATUS_AGE,
    column::QUESTION,
    column::ERROR,
];
/// The columns that tell what a session has done. The other formats have them too.
pub static STORY_COLUMNS: &[&Column<Session>] = &[
    column::ASKING,
    column::QUESTION,
    column::ERROR,
    column::FIRST_PROMPT,
    column::INSTRUCTION,
    column::REPLY_START,
    column::TASK,
    column::TASKS_DONE,
    column::TASKS_TOTAL,
    column::COMMITS,
    column::UNCOMMITTED,
    column::PORTS,
    column::TOTAL_TOKENS,
];

/// Longer lines are hard to read.
const MAX_LINE_WIDTH: usize = 120;
/// The width of a label with its margins.
const LABEL_WIDTH: usize = 15;
const MIN_TEXT_WIDTH: usize = 10;
const MIN_NAME_WIDTH: usize = 16;
const MAX_COMMITS: usize = 3;
const MAX_FILES: usize = 8;

/// The columns that the layout reads. Its servers come from the processes, and not from `ports`.
pub fn columns() -> Vec<&'static Column<Session>> {
    let mut columns = vec![column::NAME, column::REPO, column::BRANCH, column::INFERRED];
    columns.extend(
        STORY_COLUMNS
            .iter()
            .filter(|column| **column != column::PORTS),
    );
    columns
}

/// Sorts by urgency, and then moves each project's sessions up to its most urgent one.
pub fn sort(sessions: &mut [Session]) {
    sessions.sort_by(urgency::compare);
    let mut ranks = HashMap::new();
    for (index, session) in sessions.iter().enumerate() {
        ranks.entry(project_title(session)).or_insert(index);
    }
    sessions.sort_by_cached_key(|session| ranks[&project_title(session)]);
}

fn project_title(session: &Session) -> String {
    let project = session.project.as_deref().unwrap_or("no project");
    match &session.host {
        Some(host) => format!("{project} on {host}"),
        None => project.to_owned(),
    }
}

pub struct Recap<'a> {
    pub period: SignedDuration,
    pub servers: &'a [ProcessRow],
    /// The columns that `-o +LIST` adds to each block.
    pub added: &'a [&'static Column<Session>],
    pub style: &'a Style,
}

/// A labelled part of a block.
struct Fact {
    label: &'static str,
    text: String,
    paint: Paint,
    max_lines: usize,
}

impl Fact {
    fn new(label: &'static str, text: impl Into<String>, max_lines: usize) -> Self {
        Self {
            label,
            text: text.into(),
            paint: PLAIN,
            max_lines,
        }
    }
}

impl Recap<'_> {
    pub fn render(&self, sessions: &[Session]) -> String {
        let (active, mut quiet): (Vec<_>, Vec<_>) = sessions
            .iter()
            .partition(|session| self.was_active(session));
        quiet.retain(|session| session.is_running());
        let short_ids = ShortIds::among(sessions.iter());

        let mut out = String::new();
        for project in active.chunk_by(|a, b| project_title(a) == project_title(b)) {
            self.push_title(&mut out, project[0]);
            for (index, session) in project.iter().enumerate() {
                if index > 0 {
                    out.push('\n');
                }
                self.push_heading(&mut out, session, &short_ids);
                for fact in self.facts(session) {
                    self.push_fact(&mut out, &fact);
                }
            }
        }
        if !quiet.is_empty() {
            let names: Vec<_> = quiet.iter().map(|session| session.label()).collect();
            let remark = format!("Also running, with nothing new: {}", names.join(", "));
            self.push_paragraph(&mut out, &remark);
        }
        out
    }

    /// A session that needs the user, or works, counts however long it has done so.
    fn was_active(&self, session: &Session) -> bool {
        if Urgency::from_session(session) <= Urgency::Busy {
            return true;
        }
        let last_active = session.updated_at.max(session.status_updated_at);
        let is_recent = match (last_active, session.observed_at) {
            (Some(then), Some(now)) => now.duration_since(then) <= self.period,
            _ => true,
        };
        is_recent && !self.facts(session).is_empty()
    }

    fn line_width(&self) -> usize {
        self.style
            .width
            .map_or(usize::MAX, |width| width.min(MAX_LINE_WIDTH))
    }

    fn push_title(&self, out: &mut String, session: &Session) {
        if !out.is_empty() {
            out.push('\n');
        }
        let title = width::cut_end(&project_title(session), self.line_width());
        push_painted(out, &title, BOLD.underline(), self.style);
        out.push('\n');
    }

    fn push_paragraph(&self, out: &mut String, text: &str) {
        if !out.is_empty() {
            out.push('\n');
        }
        for line in width::wrap(text, self.line_width()) {
            push_painted(out, &line, DIM, self.style);
            out.push('\n');
        }
    }

    /// Such as `! fix-login  waiting 5m  claude · main · 1.2M tokens · 3f2a9c1e`.
    fn push_heading(&self, out: &mut String, session: &Session, short_ids: &ShortIds) {
        let urgency = Urgency::from_session(session);
        let state = describe_state(session, urgency);
        let mut details = vec![session.agent.to_string()];
        details.extend(session.id.as_ref().map(|id| short_ids.shorten(id)));
        let tokens = session
            .activity
            .as_ref()
            .and_then(|activity| activity.total_tokens);
        details.extend(tokens.map(|count| format!("{} tokens", table::token_count(count))));
        let mut details = details.join(" · ");

        // The symbol and the gaps take this much.
        let room = self.line_width().saturating_sub(6 + width::measure(&state));
        let name_room = room
            .saturating_sub(width::measure(&details))
            .max(MIN_NAME_WIDTH);
        let name = width::cut_end(&session.label(), name_room.min(room));
        let room = room.saturating_sub(width::measure(&name));
        if let Some(branch) = session.branch()
            && width::measure(&format!("{details} · {branch}")) <= room
        {
            details = format!("{details} · {branch}");
        }

        let paint = urgency_paint(urgency);
        push_painted(out, &urgency.symbol().to_string(), paint, self.style);
        push_painted(out, &format!(" {name}  "), BOLD, self.style);
        push_painted(out, &state, paint, self.style);
        if room > 0 {
            push_painted(
                out,
                &format!("  {}", width::cut_end(&details, room)),
                DIM,
                self.style,
            );
        }
        out.push('\n');
    }

    fn facts(&self, session: &Session) -> Vec<Fact> {
        let mut facts = Vec::from_iter(concern(session));
        if let Some(activity) = session.activity.as_deref() {
            facts.extend(conversation_facts(activity));
            facts.extend(work_facts(activity));
        }
        let servers = self.servers_of(session);
        if !servers.is_empty() {
            facts.push(Fact::new("servers", servers.join(", "), 1));
        }
        for column in self.added.iter().filter(|column| **column != column::HOST) {
            let value = table::show_value(&(column.get)(session));
            facts.push(Fact::new(column.heading.name, value, usize::MAX));
        }
        facts
    }

    /// Each of the session's servers, such as `node :3000 (pid 77)`.
    fn servers_of(&self, session: &Session) -> Vec<String> {
        let mut servers = Vec::new();
        for server in self.servers {
            let owner = &server.session;
            if (&server.host, &owner.agent, &owner.id)
                == (&session.host, &session.agent, &session.id)
            {
                let ports: String = server
                    .ports
                    .iter()
                    .flatten()
                    .map(|port| format!(" :{port}"))
                    .collect();
                let program = server.program.as_deref().unwrap_or("a program");
                servers.push(format!("{program}{ports} (pid {})", server.pid));
            }
        }
        servers
    }

    fn push_fact(&self, out: &mut String, fact: &Fact) {
        let room = self
            .line_width()
            .saturating_sub(LABEL_WIDTH)
            .max(MIN_TEXT_WIDTH);
        let mut lines = width::wrap(&fact.text, room);
        if lines.len() > fact.max_lines {
            let rest = lines.split_off(fact.max_lines - 1).join(" ");
            lines.push(width::cut_end(&rest, room));
        }
        let mut label = format!("  {} ", fact.label);
        for line in lines {
            push_painted(out, &format!("{label:LABEL_WIDTH$}"), DIM, self.style);
            push_painted(out, &line, fact.paint, self.style);
            out.push('\n');
            label.clear();
        }
    }
}

/// Such as `waiting 5m`, or `ended 2h ago`.
fn describe_state(session: &Session, urgency: Urgency) -> String {
    if urgency == Urgency::Dead {
        // A session that exits properly leaves no record of its process behind.
        let word = if session.pid.is_some() {
            "died"
        } else {
            "ended"
        };
        return match (session.updated_at, session.observed_at) {
            (Some(then), Some(now)) => format!("{word} {}", table::ago(then, now)),
            _ => word.to_owned(),
        };
    }
    let mut state = urgency.word().to_owned();
    if session.inferred.contains(Inferred::STATUS) {
        state.push('?');
    }
    match session.status_age {
        Some(age) => format!("{state} {}", time::format_brief(age.0)),
        None => state,
    }
}

fn urgency_paint(urgency: Urgency) -> Paint {
    match urgency {
        Urgency::Waiting => ALERT,
        Urgency::Asked => AnsiColor::Cyan.on_default().bold(),
        Urgency::Failed => RED.bold(),
        Urgency::Busy => GREEN,
        Urgency::Shell | Urgency::Idle => PLAIN,
        Urgency::Unknown | Urgency::Dead => DIM,
    }
}

/// What the session asks, or why its turn has failed.
fn concern(session: &Session) -> Option<Fact> {
    if let Some(error) = session.error() {
        return Some(Fact {
            paint: RED,
            ..Fact::new("error", error.to_string(), 2)
        });
    }
    Some(Fact {
        paint: BOLD,
        ..Fact::new("asks", overview::question_or_error(session)?, 2)
    })
}

fn conversation_facts(activity: &Activity) -> Vec<Fact> {
    let mut facts = Vec::new();
    let first = activity
        .first_prompt
        .as_ref()
        .or(activity.instruction.as_ref());
    facts.extend(first.map(|prompt| Fact::new("prompt", without_markup(prompt), 1)));
    if let Some(last) = &activity.instruction
        && Some(last) != first
    {
        facts.push(Fact::new("last prompt", without_markup(last), 1));
    }
    if let Some(reply) = &activity.reply_start
        && activity.question.as_ref() != Some(reply)
    {
        facts.push(Fact::new("reply", without_markup(reply), 2));
    }
    facts
}

/// Drops the signs of Markdown that only take room in a line.
fn without_markup(text: &str) -> String {
    let unbolded: Vec<_> = text
        .split(secret::MASK)
        .map(|part| part.replace("**", ""))
        .collect();
    let text = unbolded.join(secret::MASK);
    let is_markup = |word: &str| {
        word.starts_with("```") || word.chars().all(|c| c == '#') || word.contains("---")
    };
    let words: Vec<_> = text
        .split_whitespace()
        .filter(|word| !is_markup(word))
        .collect();
    words.join(" ")
}

fn work_facts(activity: &Activity) -> Vec<Fact> {
    let mut facts = Vec::new();
    if let (Some(done), Some(total)) = (activity.tasks_done, activity.tasks_total) {
        let text = match &activity.task {
            Some(task) => format!("{done} of {total} done, now: {task}"),
            None => format!("{done} of {total} done"),
        };
        facts.push(Fact::new("tasks", text, 1));
    }

    let commits = activity.commits.as_deref().unwrap_or_default();
    let shown = if commits.len() > MAX_COMMITS {
        MAX_COMMITS - 1
    } else {
        MAX_COMMITS
    };
    for (index, commit) in commits.iter().take(shown).enumerate() {
        facts.push(Fact::new(
            if index == 0 { "commits" } else { "" },
            commit,
            1,
        ));
    }
    if commits.len() > shown {
        facts.push(Fact::new(
            "",
            format!("and {} more", commits.len() - shown),
            1,
        ));
    }

    if let Some(files) = activity
        .uncommitted
        .as_ref()
        .filter(|files| !files.is_empty())
    {
        let names: Vec<_> = files
            .iter()
            .take(MAX_FILES)
            .map(|path| text::show_path(path))
            .collect();
        let text = match files.len() {
            1 => names.concat(),
            count if count > MAX_FILES => format!("{count} files: {}, …", names.join(", ")),
            count => format!("{count} files: {}", names.join(", ")),
        };
        facts.push(Fact::new("uncommitted", text, 2));
    }
    facts
}
