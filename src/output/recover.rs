//! The default table of `recover`: the files under the call that came before their loss.

use std::path::Path;

use jiff::Timestamp;

use super::grid::{self, GridColumn};
use super::paint::{BOLD, DIM, PLAIN, push_painted};
use super::{Style, changes, table};
use crate::base::{text, time};
use crate::recover::draft::Source;
use crate::recover::row::LostWork;
use crate::session::Dialect;
use crate::session::column::Fit;

/// Where and how `recover` was run, so that the commands that it suggests work as they stand.
pub struct Setting {
    pub now: Timestamp,
    pub program: String,
    /// The directory in which the patch applies.
    pub root: std::path::PathBuf,
    pub cwd: std::path::PathBuf,
    pub at: Option<Timestamp>,
    pub since: Option<Timestamp>,
    /// The tests of `--where`, quoted for a pipe.
    pub conditions: Vec<String>,
    /// The paths that were asked for, quoted for a pipe.
    pub paths: Vec<String>,
}

impl Setting {
    /// The line that applies the flag `action` to the listed versions of some files.
    fn command(&self, action: &str, since: Option<Timestamp>, paths: &[String]) -> String {
        let mut line = format!("{} recover {action}", self.program);
        for (flag, time) in [("--at", self.at), ("--since", since.or(self.since))] {
            if let Some(time) = time {
                line += &format!(" {flag} {}", time::format_rfc3339(time.as_millisecond()));
            }
        }
        for condition in &self.conditions {
            line += &format!(" --where {condition}");
        }
        for path in paths {
            line += &format!(" {path}");
        }
        line
    }
}

pub fn render(rows: &[LostWork], setting: &Setting, style: &Style) -> String {
    let mut out = String::new();
    let groups = group(rows);
    for group in &groups {
        push_heading(&mut out, group[0], setting, style);
        out += &render_files(group, setting, style);
        out.push('\n');
    }
    if rows.iter().any(|row| row.source == Source::Log) {
        out +=
            "A file from the logs may lack what a formatter, a command or a person did to it.\n\n";
    }
    if let Some(newest) = groups.first() {
        push_commands(&mut out, newest, groups.len() > 1, setting, style);
    }
    out
}

/// One group for each copy, and one for all that the logs have rebuilt.
fn group(rows: &[LostWork]) -> Vec<Vec<&LostWork>> {
    let mut groups: Vec<Vec<&LostWork>> = Vec::new();
    for row in rows {
        let is_same = |other: &LostWork| {
            (other.source, &other.worktree) == (row.source, &row.worktree)
                && (row.source == Source::Log || other.saved_at == row.saved_at)
        };
        match groups.iter_mut().find(|group| is_same(group[0])) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    groups
}

fn push_heading(out: &mut String, row: &LostWork, setting: &Setting, style: &Style) {
    if row.source == Source::Log {
        push_painted(out, "rebuilt from the logs", BOLD, style);
    } else {
        let age = table::ago(row.saved_at.unwrap_or(setting.now), setting.now);
        push_painted(out, &format!("copied {age}"), BOLD, style);
        if let Some(call) = &row.call {
            let room = style
                .width
                .map_or(usize::MAX, |width| width.saturating_sub(26).max(20));
            push_painted(
                out,
                &format!("  before: {}", text::clamp(call, room)),
                DIM,
                style,
            );
        }
    }
    if let Some(tree) = row.worktree.as_ref().filter(|tree| **tree != setting.root) {
        push_painted(
            out,
            &format!("  in {}", table::under_home(tree, style.home.as_deref())),
            DIM,
            style,
        );
    }
    out.push('\n');
}

fn render_files(rows: &[&LostWork], setting: &Setting, style: &Style) -> String {
    let paths = rows
        .iter()
        .map(|row| format!("  {}", table::under_home(&row.path, style.home.as_deref())));
    let lines = rows.iter().map(|row| match row.lines {
        Some(1) => "1 line ".to_owned(),
        Some(lines) => format!("{lines} lines"),
        None => String::new(),
    });
    let owners = rows.iter().map(|row| match &row.session {
        Some(session) => format!("{} ({})", session.label(), changes::describe(session)),
        None => "no known session".to_owned(),
    });
    let ages = rows.iter().map(|row| match row.saved_at {
        Some(time) if row.source == Source::Log => table::ago(time, setting.now),
        _ => String::new(),
    });
    let columns = [
        GridColumn::untitled(Fit::PATH, PLAIN, paths),
        GridColumn::untitled(Fit::Number, PLAIN, lines),
        GridColumn::untitled(Fit::Number, DIM, ages),
        GridColumn::untitled(Fit::PATH, PLAIN, owners),
    ];
    grid::render_without_header(&columns, style)
}

fn push_commands(
    out: &mut String,
    newest: &[&LostWork],
    has_older: bool,
    setting: &Setting,
    style: &Style,
) {
    let shell = Dialect::NATIVE;
    let file = |row: &LostWork| {
        let path = row
            .worktree
            .as_deref()
            .unwrap_or(Path::new(""))
            .join(&row.path);
        let shown = path.strip_prefix(&setting.cwd).unwrap_or(&path);
        let is_flag = shown.as_os_str().as_encoded_bytes().starts_with(b"-");
        if is_flag { &path } else { shown }.to_owned()
    };
    // Below the top of its tree, `git apply` would skip the other files without a word.
    let apply = if setting.cwd == setting.root {
        "git apply".to_owned()
    } else {
        format!("git -C {} apply", shell.word_in_pipe(&setting.root))
    };
    let mut push = |purpose: &str, command: String| {
        *out += &format!("{purpose}:\n  ");
        push_painted(out, &command, BOLD, style);
        out.push('\n');
    };
    let patch =
        |since, paths: &[String]| shell.pipe(&setting.command("--patch", since, paths), &apply);
    let tree = newest[0].worktree.as_deref().unwrap_or(&newest[0].path);
    if tree.starts_with(&setting.root) {
        let oldest = newest.iter().filter_map(|row| row.saved_at).min();
        if oldest.is_some() && has_older && newest[0].source == Source::Copy {
            push(
                "To bring back the first group",
                patch(oldest, &setting.paths),
            );
        }
        push("To bring all of it back", patch(None, &setting.paths));
        if newest.len() > 1 || has_older {
            let file = shell.word_in_pipe(file(newest[0]));
            push("To bring back one file", patch(None, &[file]));
        }
    } else if newest[0].worktree.is_some() {
        let pipe = shell.pipe(&setting.command("--patch", None, &[]), "git apply");
        push(
            "To bring it back, make that tree again, and then run",
            shell.in_directory(tree, &pipe),
        );
    }
    push(
        "To read one",
        setting.command("--print", None, &[shell.path(&file(newest[0])).to_string()]),
    );
}
