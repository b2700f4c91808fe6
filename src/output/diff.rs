//! Patches under their owners' headings: exact in a pipe, and for people in colour.

use std::collections::BTreeMap;
use std::ops::Range;

use anstyle::AnsiColor;

use super::paint::{BOLD, DIM, GREEN, PLAIN, Paint, RED, push_painted};
use super::{Style, changes};
use crate::base::text;
use crate::session::Session;
use crate::work::patch::PatchOwner;

const HEADING: Paint = AnsiColor::Yellow.on_default().bold();
const CYAN: Paint = AnsiColor::Cyan.on_default();

/// `git apply` skips the headings, so it takes the whole output too.
pub fn render(
    patches: &BTreeMap<PatchOwner, Vec<u8>>,
    sessions: &[Session],
    style: &Style,
) -> Vec<u8> {
    let mut out = Vec::new();
    for (owner, patch) in patches {
        let mut text = heading(*owner, sessions, style);
        if !out.is_empty() {
            out.push(b'\n');
        }
        if style.color || style.width.is_some() {
            push_patch(&mut text, patch, style);
            out.extend(text.into_bytes());
        } else {
            out.extend(text.into_bytes());
            out.extend_from_slice(patch);
        }
    }
    out
}

/// One patch that has no owner.
pub fn render_one(patch: Vec<u8>, style: &Style) -> Vec<u8> {
    render(&BTreeMap::from([(PatchOwner::Wanted, patch)]), &[], style)
}

fn heading(owner: PatchOwner, sessions: &[Session], style: &Style) -> String {
    let mut out = String::new();
    match owner {
        PatchOwner::Wanted => return out,
        PatchOwner::Nobody => push_painted(&mut out, "# no known session", HEADING, style),
        PatchOwner::Session { index, is_inferred } => {
            let session = &sessions[index];
            let remark = if is_inferred { ", inferred" } else { "" };
            push_painted(&mut out, &format!("# {}", session.label()), HEADING, style);
            push_painted(
                &mut out,
                &format!("  {}{remark}", changes::describe(session)),
                DIM,
                style,
            );
        }
    }
    out + "\n"
}

/// Appends a patch. Characters that could drive the terminal are shown as escapes.
fn push_patch(out: &mut String, patch: &[u8], style: &Style) {
    let patch = text::lossy(patch);
    let mut lines: Vec<_> = patch.split_terminator('\n').collect();
    hide_usual_returns(&mut lines);
    let mut is_in_hunk = false;
    let is_change = |line: &str| line.starts_with(['-', '+']);
    for run in lines.chunk_by(|a, b| is_change(a) && is_change(b)) {
        let first = run[0];
        if first.starts_with("diff --git ") {
            is_in_hunk = false;
            if !out.is_empty() && !out.ends_with("\n\n") {
                out.push('\n');
            }
            push_line(out, &[(first, BOLD)], style);
        } else if let Some(rest) = first.strip_prefix("@@") {
            is_in_hunk = true;
            let end = rest.find("@@").map_or(first.len(), |start| start + 4);
            push_line(out, &[(&first[..end], CYAN), (&first[end..], PLAIN)], style);
        } else if is_in_hunk && is_change(first) {
            push_changes(out, run, style);
        } else {
            let paint = if is_in_hunk && first.starts_with(' ') {
                PLAIN
            } else {
                DIM
            };
            for line in run {
                push_line(out, &[(line, paint)], style);
            }
        }
    }
}

/// A carriage return is worth showing only in a hunk in which some lines lack it.
fn hide_usual_returns(lines: &mut [&str]) {
    let is_text = |line: &str| line.starts_with([' ', '-', '+']);
    for run in lines.chunk_by_mut(|a, b| is_text(a) && is_text(b)) {
        if run.iter().all(|line| line.ends_with('\r')) {
            for line in run {
                *line = line.strip_suffix('\r').unwrap_or(line);
            }
        }
    }
}

/// Where as many lines are added as removed, each has the part picked out in which it differs from
/// its counterpart.
fn push_changes(out: &mut String, lines: &[&str], style: &Style) {
    let removed = lines
        .iter()
        .take_while(|line| line.starts_with('-'))
        .count();
    for (index, line) in lines.iter().enumerate() {
        let paint = if line.starts_with('-') { RED } else { GREEN };
        let mut changed = 0..0;
        if 2 * removed == lines.len() {
            changed = differing_part(line, lines[(index + removed) % lines.len()]);
        }
        let parts = [
            (&line[..changed.start], paint),
            (&line[changed.clone()], paint.invert()),
            (&line[changed.end..], paint),
        ];
        push_line(out, &parts, style);
    }
}

/// The part of a marked line between the start and the end that it shares with `other`. Empty if
/// the two have little in common.
fn differing_part(line: &str, other: &str) -> Range<usize> {
    let shared_bytes = |pairs: &mut dyn Iterator<Item = (char, char)>| -> usize {
        pairs
            .take_while(|(a, b)| a == b)
            .map(|(a, _)| a.len_utf8())
            .sum()
    };
    let start = 1 + shared_bytes(&mut line[1..].chars().zip(other[1..].chars()));
    let end = line.len()
        - shared_bytes(
            &mut line[start..]
                .chars()
                .rev()
                .zip(other[start..].chars().rev()),
        );
    let shared = line[1..start].trim().len() + line[end..].trim().len();
    let shorter = line[1..].trim().len().min(other[1..].trim().len());
    if 3 * shared >= shorter {
        start..end
    } else {
        0..0
    }
}

fn push_line(out: &mut String, parts: &[(&str, Paint)], style: &Style) {
    for (part, paint) in parts {
        let pieces: Vec<_> = part.split('\t').map(text::escape).collect();
        push_painted(out, &pieces.join("\t"), *paint, style);
    }
    out.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(patch: &str, color: bool) -> String {
        let mut out = String::new();
        push_patch(
            &mut out,
            patch.as_bytes(),
            &Style {
                color,
                ..Style::default()
            },
        );
        out
    }

    #[test]
    fn the_changed_part_of_a_line_is_picked_out() {
        let shown = render("@@ -1 +1 @@\n-tax(é, 3)\n+tax(é, 19)\n", true);
        assert!(shown.contains("\x1b[7m\x1b[32m19\x1b[0m"), "{shown:?}");
        assert!(!render("@@ -1 +1 @@\n-one\n+two\n", true).contains("\x1b[7m"));
    }

    #[test]
    fn control_characters_are_escaped_but_for_tabs_and_usual_returns() {
        assert_eq!(
            render("@@\n a\r\n+\t\x1b[2J\r\n", false),
            "@@\n a\n+\t\\u001b[2J\n"
        );
        assert_eq!(render("@@\n-a\n+a\r\n", false), "@@\n-a\n+a\\r\n");
        assert_eq!(render("@@\n-a\r\n+a\n", false), "@@\n-a\\r\n+a\n");
    }
}
