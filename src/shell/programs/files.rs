//! The programs that remove, copy, move or overwrite whole files.

use std::path::Path;

use crate::input::edit::{Edit, TextChange};
use crate::os::System;
use crate::shell::effect::Effect;
use crate::shell::options::Options;
use crate::shell::program::Program;
use crate::shell::target::{Action, Inside, Target};
use crate::shell::value::Value;

/// `None` for any other program.
pub fn effects(program: &Program<'_>) -> Option<Vec<Effect>> {
    Some(match program.name {
        "rm" | "unlink" | "trash" | "rimraf" => remove(program),
        "cp" | "mv" | "ln" => copy(program, &program.options("t target-directory S suffix")),
        "install" => copy(
            program,
            &program.options("t target-directory m mode o owner g group"),
        ),
        "ditto" => ditto(program),
        "rsync" => synchronise(program),
        "tee" | "sponge" => tee(program),
        "chmod" => change_mode(program),
        "shred" | "truncate" => {
            overwrite(program, program.options("n s size r reference").operands)
        }
        "dd" => dd(program),
        "sort" => overwrite(
            program,
            program.options("o output k t S T").values("o output"),
        ),
        "curl" => download(program, "o output", "X H d u A F w b c e m x"),
        "wget" => download(program, "O output-document", "o a P U"),
        _ => return None,
    })
}

fn overwrite(program: &Program<'_>, names: Vec<&Value>) -> Vec<Effect> {
    let write = |name| program.writes(name, Target::default());
    names.into_iter().filter_map(write).collect()
}

fn remove(program: &Program<'_>) -> Vec<Effect> {
    let options = program.options("");
    let is_recursive = matches!(program.name, "trash" | "rimraf") || options.has("r R recursive");
    let remove = |name: &Value| program.writes(name, Target::removed(name.text(), is_recursive));
    options.operands.into_iter().filter_map(remove).collect()
}

/// The effects of `cp`, `mv`, `ln` or `install`.
pub fn copy(program: &Program<'_>, options: &Options<'_>) -> Vec<Effect> {
    let (destination, sources) = match (options.value("t target-directory"), &options.operands[..])
    {
        (Some(directory), sources) => (directory, sources),
        (None, [sources @ .., destination]) => (*destination, sources),
        (None, []) => return Vec::new(),
    };
    let overwrites = match program.name {
        "ln" => options.has("f force"),
        "install" => !options.has("d directory"),
        _ => !options.has("n no-clobber"),
    };
    let mut effects = Vec::new();
    for source in sources {
        let target = Target {
            action: if overwrites {
                Action::Replace
            } else {
                Action::Edit
            },
            is_recursive: program.name == "mv" || options.has("r R a recursive archive"),
            inside: if options.has("T no-target-directory") {
                Inside::Never
            } else {
                name_inside(source, contents_endings(program.name, System::CURRENT))
            },
            source: program.directory.join(source).known().map(Path::to_owned),
            unlinks: program.name == "ln",
            ..Target::default()
        };
        let written = program.writes(destination, target);
        if program.name == "mv" {
            let removed = program.writes(source, Target::removed(source.text(), true));
            match (removed, written) {
                (Some(Effect::File(from)), Some(Effect::File(to))) => {
                    effects.push(Effect::Move { from, to });
                }
                (removed, written) => effects.extend(removed.into_iter().chain(written)),
            }
        } else if overwrites {
            effects.extend(written);
        }
        if !overwrites || source.known().is_none() {
            effects.push(program.unseen());
        }
    }
    effects
}

/// The endings with which a directory that is copied stands for its contents.
fn contents_endings(program: &str, system: System) -> &'static [&'static str] {
    match (program, system) {
        ("rsync", _) | ("cp", System::MacOs) => &["/.", "/./", "/"],
        _ => &["/.", "/./"],
    }
}

/// The name that `source` gets in a directory. With one of these endings, it means its contents
/// instead.
fn name_inside(source: &Value, contents_endings: &[&str]) -> Inside {
    let Some(source) = source.known() else {
        return Inside::Unknown;
    };
    let means_contents = contents_endings.iter().any(|end| source.ends_with(end));
    match Path::new(source).file_name() {
        Some(name) if !means_contents => Inside::Named(name.into()),
        _ => Inside::Never,
    }
}

/// macOS's `ditto` copies a file as `cp` does, but of a directory always the contents.
fn ditto(program: &Program<'_>) -> Vec<Effect> {
    let options = program.options("arch bom zlibCompressionLevel");
    let [sources @ .., destination] = &options.operands[..] else {
        return Vec::new();
    };
    let makes_archive = options.has("c");
    if makes_archive {
        return overwrite(program, vec![destination]);
    }
    let extracts_archive = options.has("x");
    if extracts_archive {
        return vec![program.unseen()];
    }
    let mut effects = Vec::new();
    for source in sources {
        // The text doesn't say which of the two the source is, so it has the effects of both.
        let as_file = Target {
            inside: name_inside(source, &["/", "/."]),
            source: program.directory.join(source).known().map(Path::to_owned),
            ..Target::default()
        };
        let as_directory = Target {
            inside: Inside::Never,
            is_recursive: true,
            ..as_file.clone()
        };
        effects.extend(program.writes(destination, as_file));
        if source.known().is_some() {
            effects.extend(program.writes(destination, as_directory));
        } else {
            effects.push(program.unseen());
        }
    }
    effects
}

fn synchronise(program: &Program<'_>) -> Vec<Effect> {
    let options = program.options("e exclude include filter f");
    let mut effects = Vec::new();
    if let [sources @ .., destination] = &options.operands[..]
        && !options.has("n dry-run")
        && !destination.text().contains(':')
    {
        for source in sources {
            let mut target = Target {
                is_recursive: true,
                inside: name_inside(source, contents_endings(program.name, System::CURRENT)),
                ..Target::default()
            };
            if !options.has("delete") && !source.text().contains(':') {
                target.source = program.directory.join(source).known().map(Path::to_owned);
            }
            effects.extend(program.writes(destination, target));
        }
    }
    effects.push(program.unseen());
    effects
}

fn tee(program: &Program<'_>) -> Vec<Effect> {
    let options = program.options("");
    let appends = options.has("a append");
    let write = |name| write_text(program, name, appends, program.input);
    options.operands.into_iter().flat_map(write).collect()
}

/// The effects of sending output to a file. `text` is that output, if it is known.
pub fn write_text(
    program: &Program<'_>,
    name: &Value,
    appends: bool,
    text: Option<&str>,
) -> Vec<Effect> {
    let action = if appends {
        Action::Edit
    } else {
        Action::Replace
    };
    let mut effects = Vec::from_iter(program.writes(name, Target::new("", action)));
    if let ([Effect::File(target)], Some(text)) = (&effects[..], text) {
        let change = if appends {
            TextChange::add(text.to_owned())
        } else {
            TextChange::Overwrite(text.to_owned())
        };
        effects.push(Effect::Text(Edit::new(&target.path, change)));
    }
    effects
}

fn change_mode(program: &Program<'_>) -> Vec<Effect> {
    let is_option = |word: &&Value| ["-R", "-v", "-f", "--"].contains(&word.text());
    let words = program.arguments.iter().filter(|word| !is_option(word));
    let mut effects = Vec::new();
    // The first of those words is the mode, which may itself begin with a dash.
    for name in words.skip(1) {
        let target = Target {
            is_recursive: program.has_argument("-R"),
            ..Target::new("", Action::Edit)
        };
        match program.writes(name, target) {
            Some(Effect::File(target)) => effects.push(Effect::Chmod(target)),
            other => effects.extend(other),
        }
    }
    effects
}

fn dd(program: &Program<'_>) -> Vec<Effect> {
    let output = |word: &Value| Some(word.with_text(word.text().strip_prefix("of=")?));
    let outputs: Vec<_> = program.arguments.iter().filter_map(output).collect();
    overwrite(program, outputs.iter().collect())
}

/// Other options of these programs write files too, such as `curl -O`.
fn download(program: &Program<'_>, output: &str, other_valued: &str) -> Vec<Effect> {
    let options = program.options(&format!("{output} {other_valued}"));
    let mut effects = overwrite(program, options.values(output));
    effects.push(program.unseen());
    effects
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_final_slash_means_the_contents_to_rsync_and_to_the_cp_of_macos() {
        for (program, system, means_contents) in [
            ("cp", System::MacOs, true),
            ("cp", System::Linux, false),
            ("cp", System::Windows, false),
            ("mv", System::MacOs, false),
            ("rsync", System::Linux, true),
        ] {
            let inside =
                |source| name_inside(&Value::from(source), contents_endings(program, system));
            assert_eq!(
                inside("new/") == Inside::Never,
                means_contents,
                "{program} on {system:?}"
            );
            assert_eq!(inside("new/."), Inside::Never);
            assert_eq!(inside("new"), Inside::Named("new".into()));
        }
    }
}
