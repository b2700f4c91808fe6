//! The shape of `src/`, as `docs/architecture.md` draws it.

mod imports;

use std::fs;
use std::path::{Path, PathBuf};

use crate::world::ROOT;

/// Each imports only those before it.
const LAYERS: &[&str] = &[
    "base",
    "os",
    "input",
    "session",
    "shell",
    "transcript",
    "discover",
    "hook",
    "agents",
    "supervisors",
    "collect",
    "usage",
    "work",
    "copies",
    "recover",
    "guard",
    "doctor",
    "terminal",
    "output",
    "top",
    "cli",
];
const ONLY_IN_OS: &[&str] = &[
    "target_os",
    "target_family",
    "target_vendor",
    "cfg(unix",
    "cfg!(unix",
    "unsafe_code",
    "unsafe {",
    "cfg(windows",
    "cfg!(windows",
    "std::os",
    "nix::",
    "libc::",
    "signal_hook",
    "windows_sys",
];

/// Every line of code but for comments and unit tests, with its file's path below `src/`.
fn code() -> Vec<(PathBuf, String)> {
    let root = Path::new(ROOT).join("src");
    let (mut paths, mut code) = (vec![root.clone()], Vec::new());
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(
                fs::read_dir(path)
                    .unwrap()
                    .map(|entry| entry.unwrap().path()),
            );
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            let (file, text) = (
                path.strip_prefix(&root).unwrap(),
                fs::read_to_string(&path).unwrap(),
            );
            let lines = text
                .lines()
                .take_while(|line| *line != "mod tests {")
                .filter(|line| !line.trim_start().starts_with("//"));
            code.extend(lines.map(|line| (file.to_owned(), line.to_owned())));
        }
    }
    assert!(
        code.iter().any(|(file, _)| file.starts_with("cli")),
        "no code was found"
    );
    code
}

/// Whether a line of a file in a folder names only that folder and those above it.
fn keeps_to_its_layer(file: &Path, line: &str) -> bool {
    let Some(rank) = LAYERS.iter().position(|layer| file.starts_with(layer)) else {
        return false;
    };
    // `crate::{..}` and what the root re-exports would hide the folder, so they fail too.
    let is_allowed = |path: &str| {
        let first = path
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .next();
        LAYERS[..=rank].contains(&first.unwrap_or_default())
    };
    // A line that is indented may be in a module of its own, such as `tests`.
    let depth = file.iter().count() - usize::from(file.ends_with("mod.rs"))
        + usize::from(line.starts_with(' '));
    line.split("crate::").skip(1).all(is_allowed) && !line.contains(&"super::".repeat(depth))
}

#[test]
fn each_folder_imports_only_those_above_it() {
    let mut faults = code();
    faults.retain(|(file, line)| file.iter().count() > 1 && !keeps_to_its_layer(file, line));
    assert!(
        faults.is_empty(),
        "the layers are {LAYERS:?}, but: {faults:#?}"
    );
}

#[test]
fn every_way_around_the_layers_is_seen() {
    for (file, line, is_kept) in [
        ("input/json.rs", "use crate::os::Pid;", true),
        ("input/json.rs", "use super::Fault;", true),
        ("input/mod.rs", "    use super::*;", true),
        ("input/json.rs", "    crate::base::a(crate::cli::b)", false),
        ("input/json.rs", "use crate::{cli, os};", false),
        ("input/json.rs", "use crate::Value;", false),
        ("input/json.rs", "use super::super::cli;", false),
        ("input/mod.rs", "use super::cli;", false),
        ("novel/mod.rs", "", false),
    ] {
        assert_eq!(
            keeps_to_its_layer(Path::new(file), line),
            is_kept,
            "{file}: {line}"
        );
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let circle = imports::find_circle(&imports::graph(&code()));
    assert_eq!(circle, None, "move what they share into a file of its own");
}

#[test]
fn a_circle_is_seen_through_groups_children_and_re_exports() {
    let circle = |lines: &[(&str, &str)]| {
        let code: Vec<_> = lines
            .iter()
            .map(|(file, line)| (PathBuf::from(file), line.to_string()))
            .collect();
        imports::find_circle(&imports::graph(&code)).is_some()
    };
    let offered = ("a/mod.rs", "pub use b::{B, Other};");
    assert!(circle(&[
        offered,
        ("a/b.rs", "use super::c::C;"),
        ("a/c.rs", "use crate::a::{self, B};")
    ]));
    assert!(circle(&[
        ("a/mod.rs", "fn f() { b::g() }"),
        ("a/b.rs", "use super::NAME;")
    ]));
    assert!(!circle(&[offered, ("a/b.rs", "use super::NAME;")]));
}

/// Where an agent's name may stand outside `agents/`: the help for people, and a test's rows.
const MAY_NAME_AGENTS: &[&str] = &[
    "agents",
    "cli/help.rs",
    "session/column/session.rs",
    "top/tests.rs",
];

#[test]
fn an_agent_is_named_only_in_its_folder() {
    let folders = fs::read_dir(Path::new(ROOT).join("src/agents"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let names: Vec<_> = folders
        .filter(|path| path.is_dir())
        .map(|path| path.file_name().unwrap().to_owned())
        .collect();
    // One agent's name is also an ordinary word.
    let is_name =
        |word: &str| word != "cursor" && names.iter().any(|name| name.eq_ignore_ascii_case(word));
    let mut faults = code();
    faults.retain(|(file, line)| {
        !MAY_NAME_AGENTS.iter().any(|place| file.starts_with(place))
            && line.split(|c: char| !c.is_alphanumeric()).any(is_name)
    });
    assert!(faults.is_empty(), "these belong in src/agents: {faults:#?}");
}

#[test]
fn only_os_knows_the_system_or_is_unsafe() {
    let mut faults = code();
    faults.retain(|(file, line)| {
        !file.starts_with("os") && ONLY_IN_OS.iter().any(|mark| line.contains(mark))
    });
    assert!(faults.is_empty(), "these belong in src/os: {faults:#?}");
}
