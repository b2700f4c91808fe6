//! The files that one program names, and what it does to them.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::program::Program;
use super::target::Action;
use super::{inline, patch};
use crate::shell::target::Target;

pub fn targets(program: &Program<'_>) -> Vec<Target> {
    let parse = |valued: &[&str]| Options::parse(program.arguments, valued);
    let output = |names, valued| Vec::from_iter(parse(valued).value(names));
    let (action, paths) = match program.name {
        _ if program.arguments.contains(&"--help") => return Vec::new(),
        "rm" | "unlink" | "trash" | "rimraf" => return removed(program.name, &parse(&[])),
        "cp" | "mv" | "ln" => {
            return copied(
                program.name,
                &parse(&["t", "target-directory", "S", "suffix"]),
            );
        }
        "install" => {
            return copied(
                "install",
                &parse(&[
                    "t",
                    "target-directory",
                    "m",
                    "mode",
                    "o",
                    "owner",
                    "g",
                    "group",
                ]),
            );
        }
        "rsync" => return synced(&parse(&["e", "exclude", "include", "filter", "f"])),
        "git" => return git(program.arguments),
        "apply_patch" => {
            return program
                .input
                .iter()
                .chain(program.arguments)
                .flat_map(|text| patch::targets(text))
                .collect();
        }
        "tee" | "sponge" if parse(&[]).has(&["a", "append"]) => (Action::Edit, parse(&[]).operands),
        "tee" | "sponge" => (Action::Replace, parse(&[]).operands),
        "shred" | "truncate" => (
            Action::Replace,
            parse(&["n", "s", "size", "r", "reference"]).operands,
        ),
        "dd" => (
            Action::Replace,
            program
                .arguments
                .iter()
                .filter_map(|word| word.strip_prefix("of="))
                .collect(),
        ),
        "sort" => (
            Action::Replace,
            output(&["o", "output"], &["o", "output", "k", "t", "S", "T"]),
        ),
        "curl" => (
            Action::Replace,
            output(
                &["o", "output"],
                &[
                    "o", "output", "X", "H", "d", "u", "A", "F", "w", "b", "c", "e", "m", "x",
                ],
            ),
        ),
        "wget" => (
            Action::Replace,
            output(
                &["O", "output-document"],
                &["O", "output-document", "o", "a", "P", "U"],
            ),
        ),
        "patch" => (
            Action::Edit,
            patched(parse(&[
                "p", "i", "input", "o", "output", "d", "F", "r", "z", "B",
            ])),
        ),
        "sed" | "gsed" => {
            let options = parse(&["e", "expression", "f", "file", "l", "i?", "I?"]);
            if options.has(&["i", "I", "in-place"]) {
                (
                    Action::Blind,
                    edited(
                        options,
                        &["i", "I", "in-place"],
                        &["e", "expression", "f", "file"],
                    ),
                )
            } else {
                (Action::Read, options.operands)
            }
        }
        "perl" | "ruby"
            if let options = parse(&["e", "E", "I", "r", "i?", "M?", "m?", "F?", "x?"])
                && options.has(&["i"]) =>
        {
            (Action::Blind, edited(options, &["i"], &["e", "E"]))
        }
        "awk" | "gawk" if program.arguments.contains(&"inplace") => (
            Action::Blind,
            edited(parse(&["i", "f", "F", "v"]), &["i"], &["f"]),
        ),
        "cat" | "head" | "tail" | "nl" | "bat" | "less" | "awk" | "jq" => {
            (Action::Read, parse(&[]).operands)
        }
        _ => return inline::targets(program),
    };
    paths
        .into_iter()
        .map(|path| Target::new(path, action))
        .collect()
}

fn removed(program: &str, options: &Options<'_>) -> Vec<Target> {
    let is_recursive =
        matches!(program, "trash" | "rimraf") || options.has(&["r", "R", "recursive"]);
    options
        .operands
        .iter()
        .map(|path| Target::removed(path, is_recursive))
        .collect()
}

fn copied(program: &str, options: &Options<'_>) -> Vec<Target> {
    let (destination, sources) = match (
        options.value(&["t", "target-directory"]),
        options.operands.as_slice(),
    ) {
        (Some(directory), sources) => (directory, sources),
        (None, [sources @ .., destination]) => (*destination, sources),
        (None, []) => return Vec::new(),
    };
    let overwrites = match program {
        "ln" => options.has(&["f", "force"]),
        "install" => !options.has(&["d", "directory"]),
        _ => !options.has(&["n", "no-clobber"]),
    };
    let mut targets = Vec::new();
    for source in sources {
        if program == "mv" {
            targets.push(Target::removed(source, true));
        }
        let name = Path::new(source)
            .file_name()
            .filter(|_| !source.ends_with("/."));
        targets.extend(overwrites.then(|| {
            Target {
                is_recursive: program == "mv"
                    || options.has(&["r", "R", "a", "recursive", "archive"]),
                entry: name
                    .filter(|_| !options.has(&["T", "no-target-directory"]))
                    .map(PathBuf::from),
                source: Some(source.into()),
                unlinks: program == "ln",
                ..Target::new(destination, Action::Replace)
            }
        }));
    }
    targets
}

/// To rsync, a slash after the source means its contents.
fn synced(options: &Options<'_>) -> Vec<Target> {
    let [sources @ .., destination] = options.operands.as_slice() else {
        return Vec::new();
    };
    let target = |source: &&str| Target {
        is_recursive: true,
        entry: Path::new(source)
            .file_name()
            .filter(|_| !source.ends_with('/'))
            .map(PathBuf::from),
        source: (!options.has(&["delete"]) && !source.contains(':')).then(|| source.into()),
        ..Target::new(destination, Action::Replace)
    };
    let changes_files = !options.has(&["n", "dry-run"]) && !destination.contains(':');
    sources
        .iter()
        .filter(|_| changes_files)
        .map(target)
        .collect()
}

/// The files of a program such as `sed`, whose first operand is its script unless an option gives that.
fn edited<'a>(mut options: Options<'a>, in_place: &[&str], script: &[&str]) -> Vec<&'a str> {
    let Some(suffix) = options.value(in_place) else {
        return Vec::new();
    };
    // On macOS the suffix is a word of its own.
    if suffix.is_empty() && options.action_is(&[".bak", ".orig"])
        || options.operands.first() == Some(&"")
    {
        options.operands.remove(0);
    }
    let skipped = usize::from(!options.has(script));
    options.operands.into_iter().skip(skipped).collect()
}

fn patched(options: Options<'_>) -> Vec<&str> {
    if options.has(&["dry-run", "d"]) {
        return Vec::new();
    }
    options
        .value(&["o", "output"])
        .or(options.operands.first().copied())
        .into_iter()
        .collect()
}

/// The files that git itself moves, removes or shows by name. What it discards is a [`super::git::GitRequest`].
fn git(arguments: &[&str]) -> Vec<Target> {
    let [subcommand, arguments @ ..] = arguments else {
        return Vec::new();
    };
    let options = Options::parse(arguments, &[]);
    let paths = options
        .operands
        .iter()
        .filter(|path| !path.starts_with(':'));
    match *subcommand {
        _ if options.has(&["h", "n", "dry-run", "cached"]) => Vec::new(),
        "mv" => copied("mv", &options),
        // Unless it is forced, git refuses to remove a file that has changed.
        "rm" => paths
            .map(|path| Target {
                action: Action::Edit,
                ..Target::removed(path, true)
            })
            .collect(),
        "diff" if !options.has(&["stat", "name-only"]) => {
            paths.map(|path| Target::new(path, Action::Read)).collect()
        }
        _ => Vec::new(),
    }
}
