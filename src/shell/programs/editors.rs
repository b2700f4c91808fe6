//! The programs that change parts of files: `sed -i` and its like, `patch` and `apply_patch`.

use std::path::Path;

use super::git::reversal;
use crate::input::edit::{Edit, TextChange};
use crate::shell::effect::Effect;
use crate::shell::options::Options;
use crate::shell::patch;
use crate::shell::program::Program;
use crate::shell::target::{Action, Target};
use crate::shell::value::{Value, texts};

/// `None` for any other program, and for one of these that edits nothing.
pub fn effects(program: &Program<'_>) -> Option<Vec<Effect>> {
    match program.name {
        "sed" | "gsed" => {
            let options = program.options("e expression f file l i? I?");
            in_place(program, options, "i I in-place", "e expression f file")
        }
        "perl" | "ruby" => {
            let options = program.options("e E I r i? M? m? F? x?");
            let mut effects = in_place(program, options, "i", "e E")?;
            effects.push(program.unseen());
            Some(effects)
        }
        "awk" | "gawk" if program.has_argument("inplace") => {
            in_place(program, program.options("i f F v"), "i", "f")
        }
        "patch" => Some(unified_patch(program)),
        "apply_patch" => Some(agents_patch(program)),
        _ => None,
    }
}

/// The first operand of such a program is its script, unless one of `script_options` gives that.
fn in_place(
    program: &Program<'_>,
    options: Options<'_>,
    in_place_options: &str,
    script_options: &str,
) -> Option<Vec<Effect>> {
    let suffix = options.value(in_place_options)?;
    // On macOS the suffix is a word of its own.
    let has_suffix_word = suffix.is("") && options.action_is(".bak .orig")
        || options.operands.first().is_some_and(|first| first.is(""));
    let skipped = usize::from(has_suffix_word) + usize::from(!options.has(script_options));
    let edit = |name| program.writes(name, Target::new("", Action::Blind));
    let names = options.operands.into_iter().skip(skipped);
    Some(names.filter_map(edit).collect())
}

fn unified_patch(program: &Program<'_>) -> Vec<Effect> {
    let options = program.options("p i input o output d F r z B");
    if options.has("dry-run") {
        return Vec::new();
    }
    let mut effects = Vec::new();
    if !options.has("d")
        && let Some(name) = options
            .value("o output")
            .or(options.operands.first().copied())
    {
        effects.extend(program.writes(name, Target::new("", Action::Edit)));
    }
    effects.extend(reversal::of_patch(program, &options));
    effects.push(program.unseen());
    effects
}

fn agents_patch(program: &Program<'_>) -> Vec<Effect> {
    let mut effects = Vec::new();
    for text in program.input.into_iter().chain(texts(program.arguments)) {
        for target in patch::targets(text) {
            effects.extend(program.writes(&as_value(&target.path), target));
        }
        for edit in patch::edits(text) {
            effects.extend(anchor(edit, program).map(Effect::Text));
        }
    }
    if effects.is_empty() {
        effects.push(program.unseen());
    }
    effects
}

fn anchor(mut edit: Edit, program: &Program<'_>) -> Option<Edit> {
    let locate = |path: &Path| Some(program.directory.join(&as_value(path)).known()?.to_owned());
    edit.path = locate(&edit.path)?;
    if let TextChange::MoveFrom(source) = &mut edit.change {
        *source = locate(source)?;
    }
    Some(edit)
}

fn as_value(path: &Path) -> Value {
    Value::from(&*path.to_string_lossy())
}
