//! Tells the ignored files that a build or a package manager makes again. Any other may be somebody's work.

use std::io::Read;
use std::path::Path;

use crate::agents;
use crate::input::file;

/// Only a tool puts files in these directories.
#[rustfmt::skip]
const TOOL_DIRECTORIES: &[&str] = &[
    "node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".docusaurus",
    ".turbo", ".parcel-cache", ".vite", ".nyc_output", ".husky/_", ".yarn/cache", ".yarn/unplugged", "__pycache__", ".venv",
    ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", "htmlcov", ".gradle", ".dart_tool",
    ".zig-cache", "zig-out", ".stack-work", "dist-newstyle", "DerivedData", "Pods", ".direnv",
];
/// A directory with one of these files is a cache, a virtual environment or CMake's.
const TOOL_MARKS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Builds write to these directories, but a program that ran there may have left its data too.
const OUTPUT_DIRECTORIES: &[&str] =
    &["build", "_build", ".build", "dist", "target", "obj", "coverage", ".cache"];
/// These names mean the same only beside one of the `MANIFESTS`.
const PROJECT_OUTPUT_DIRECTORIES: &[&str] = &["out", "bin", "vendor", "deps"];
#[rustfmt::skip]
const MANIFESTS: &[&str] = &[
    "package.json", "composer.json", "Gemfile", "go.mod", "mix.exs", "pom.xml", "build.gradle", "build.gradle.kts", "obj",
];

#[rustfmt::skip]
const OUTPUT_EXTENSIONS: &[&str] = &[
    "o", "a", "so", "dylib", "dll", "exe", "class", "pyc", "pyo", "beam", "elc", "tsbuildinfo", "gcda", "gcno",
];
#[rustfmt::skip]
const OUTPUT_FILES: &[&str] = &[
    ".DS_Store", "Thumbs.db", ".eslintcache", ".coverage", "next-env.d.ts", "Cargo.lock", "package-lock.json",
];
const DATA_EXTENSIONS: &[&str] =
    &["env", "db", "sqlite", "sqlite3", "duckdb", "pem", "key", "keystore", "jks"];

/// How a compiled program begins, on Linux and on macOS.
const EXECUTABLE_HEADERS: [[u8; 4]; 2] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe]];

pub fn is_tool_directory(directory: &Path) -> bool {
    has_name(directory, TOOL_DIRECTORIES)
        || has_extension(directory, &["egg-info"])
        || TOOL_MARKS.iter().any(|mark| directory.join(mark).exists())
}

/// `ignored` is the file itself, or the directory around it that git ignores.
pub fn is_output_file(path: &Path, ignored: &Path) -> bool {
    let is_agents = agents::specs().iter().any(|spec| has_name(path, spec.worktree_marks));
    if is_agents || has_name(path, OUTPUT_FILES) || has_extension(path, OUTPUT_EXTENSIONS) {
        return true;
    }
    // Some tools have git ignore their files one by one.
    if path.parent().is_some_and(|parent| has_name(parent, TOOL_DIRECTORIES)) {
        return true;
    }
    let mut around = path.ancestors().skip(1).take_while(|directory| directory.starts_with(ignored));
    !is_data(path) && (around.any(is_output_directory) || is_executable(path))
}

fn is_output_directory(directory: &Path) -> bool {
    let has_manifest = || MANIFESTS.iter().any(|manifest| directory.with_file_name(manifest).exists());
    has_name(directory, OUTPUT_DIRECTORIES)
        || has_name(directory, PROJECT_OUTPUT_DIRECTORIES) && has_manifest()
}

fn is_data(path: &Path) -> bool {
    let is_settings = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
    is_settings || has_extension(path, DATA_EXTENSIONS)
}

fn is_executable(path: &Path) -> bool {
    let mut header = [0; 4];
    file::open(path).is_ok_and(|(mut file, _)| file.read_exact(&mut header).is_ok())
        && EXECUTABLE_HEADERS.contains(&header)
}

fn has_name(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}
