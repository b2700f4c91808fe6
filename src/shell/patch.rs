//! The patches that several agents edit files with.

use std::path::Path;

use super::target::{Action, Target};
use crate::input::edit::{self, Edit, TextChange};

/// The part of a patch that is about one file.
struct Section<'a> {
    /// `Add File`, `Update File`, `Delete File` or `Move to`.
    action: &'a str,
    path: &'a Path,
    lines: Vec<&'a str>,
}

/// The action and the path in a line such as `*** Add File: a.txt`.
fn parse_heading(line: &str) -> Option<(&str, &Path)> {
    let (action, path) = line.strip_prefix("*** ")?.split_once(": ")?;
    Some((action, Path::new(path.trim())))
}

/// The files that a patch adds, changes, removes or moves a file to.
pub fn targets(patch: &str) -> Vec<Target> {
    let mut targets = Vec::new();
    for (action, path) in patch.lines().filter_map(parse_heading) {
        match action {
            "Update File" => targets.push(Target::new(path, Action::Edit)),
            "Add File" | "Delete File" | "Move to" => {
                targets.push(Target::new(path, Action::Replace))
            }
            _ => {}
        }
    }
    targets
}

/// What a patch does to the text of its files, in order.
pub fn edits(patch: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut previous_path = Path::new("");
    for Section {
        action,
        path,
        lines,
    } in sections(patch)
    {
        match action {
            "Add File" => {
                let added = lines.iter().filter_map(|line| line.strip_prefix('+'));
                let text = added.flat_map(|line| [line, "\n"]).collect();
                edits.push(Edit::new(path, TextChange::Overwrite(text)));
            }
            "Delete File" => edits.push(Edit::new(path, TextChange::Delete)),
            "Update File" => edits.extend(edit::from_hunks(path, lines)),
            "Move to" => {
                edits.extend(Edit::moved(previous_path, path));
                edits.extend(edit::from_hunks(path, lines));
            }
            _ => {}
        }
        previous_path = path;
    }
    edits
}

fn sections(patch: &str) -> Vec<Section<'_>> {
    let mut sections = Vec::new();
    for line in patch.lines().take_while(|line| *line != "*** End Patch") {
        if let Some((action, path)) = parse_heading(line) {
            let lines = Vec::new();
            sections.push(Section {
                action,
                path,
                lines,
            });
        } else if let Some(section) = sections.last_mut() {
            section.lines.push(line);
        }
    }
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_an_edit_for_each_thing_that_it_does() {
        let patch = "*** Begin Patch\n*** Add File: a\n+1\n+\n*** Delete File: b\n\
            *** Update File: c\n*** Move to: d\n@@ fn f\n x\n-y\n*** End of File\n*** End Patch\n+z";
        let replace = TextChange::Replace {
            old: "x\ny\n".into(),
            new: "x\n".into(),
        };
        let expected = [
            ("a", TextChange::Overwrite("1\n\n".into())),
            ("b", TextChange::Delete),
            ("c", TextChange::Delete),
            ("d", TextChange::MoveFrom("c".into())),
            ("d", replace),
        ];
        let expected = expected.map(|(path, change)| Edit::new(Path::new(path), change));
        assert_eq!(edits(patch), expected);
    }
}
