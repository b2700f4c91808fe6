//! What the file name of an executable says about it.

use std::path::Path;

/// The suffixes that packagers add to a program's name.
const PACKAGING_SUFFIXES: &[&str] = &["-wrapped", "-unwrapped", ".exe", ".EXE"];

/// A file's name without what packagers add to it. Nix turns `codex` into `.codex-wrapped_`.
pub fn program_name(path: &Path) -> &str {
    let file_name = path.file_name().and_then(|name| name.to_str());
    let mut name = file_name
        .unwrap_or_default()
        .trim_start_matches('.')
        .trim_end_matches('_');
    while let Some(shorter) = strip_packaging_suffix(name) {
        name = shorter;
    }
    name
}

fn strip_packaging_suffix(name: &str) -> Option<&str> {
    PACKAGING_SUFFIXES
        .iter()
        .find_map(|suffix| name.strip_suffix(suffix))
}

/// Whether only the command line says what the program with this name runs.
pub fn is_interpreter(name: &str) -> bool {
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'));
    // Some installers name each executable by its version alone.
    unversioned.is_empty() || matches!(unversioned, "node" | "nodejs" | "bun" | "python" | "Python")
}
