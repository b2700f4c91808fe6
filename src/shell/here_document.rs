//! The text that a script writes to files from its here-documents.

use std::path::Path;

use super::program::{NoEnvironment, Program};
use super::target::Action;
use super::walk::{self, Operation};
use super::{patch, writes};
use crate::input::edit::{Edit, TextChange};

/// The edits of a script that starts in `directory`, in order. Variables in a text stay as typed.
pub fn edits(script: &str, directory: &Path) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut visit = |operation: Operation<'_>| match operation {
        Operation::Overwrite(path, Some(text)) => edits.push(written(&path, text, Action::Replace)),
        Operation::Append(path, Some(text)) => edits.push(written(&path, text, Action::Edit)),
        Operation::Run(program) => edits.extend(of_program(program)),
        _ => {}
    };
    let budget = walk::budget_for(script);
    walk::walk(script, directory, budget, &mut NoEnvironment, &mut visit);
    edits
}

fn written(path: &Path, text: &str, action: Action) -> Edit {
    if action == Action::Replace {
        Edit::new(path, TextChange::Overwrite(text.to_owned()))
    } else {
        Edit::new(path, TextChange::add(text.to_owned()))
    }
}

fn of_program(program: &Program<'_>) -> Vec<Edit> {
    let mut edits = match (program.name, program.input) {
        ("apply_patch", Some(input)) => patch::edits(input),
        ("tee", Some(input)) => writes::targets(program)
            .iter()
            .map(|target| written(&target.path, input, target.action))
            .collect(),
        _ => Vec::new(),
    };
    let anchored = |path: &Path| walk::join(program.directory, &path.to_string_lossy());
    for edit in &mut edits {
        edit.path = anchored(&edit.path);
        if let TextChange::MoveFrom(source) = &mut edit.change {
            *source = anchored(source);
        }
    }
    edits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_here_document_is_an_edit_only_if_it_reaches_the_file_as_it_is() {
        let whole = || {
            vec![Edit::new(
                "d/a".as_ref(),
                TextChange::Overwrite("x\n".into()),
            )]
        };
        let added = || vec![Edit::new("d/a".as_ref(), TextChange::add("x\n".into()))];
        for (script, expected) in [
            ("cat >d/a <<'E'\nx\nE", whole()),
            ("cd d && cat <<E >>a\nx\nE\nmake", added()),
            ("cat <<E | sudo tee -a d/a\nx\nE", added()),
            ("cd d; apply_patch <<E\n*** Add File: a\n+x\nE", whole()),
            ("python3 - >d/a <<E\nx\nE", Vec::new()),
            ("cat b - >d/a <<E\nx\nE", Vec::new()),
        ] {
            assert_eq!(edits(script, Path::new("")), expected, "{script}");
        }
    }
}
