//! Recognises the ignored files that a build or a package manager can make again.
//!
//! Any other ignored file may be somebody's work.

use std::io::Read;
use std::path::Path;

use crate::agents;
use crate::input::file;

/// Only a tool puts files in these directories.
#[rustfmt::skip]
const TOOL_DIRECTORIES: &[&str] = &[
    "node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro",
    ".angular", ".docusaurus", ".turbo", ".nx", ".parcel-cache", ".vite", ".nyc_output", ".husky/_",
    ".yarn/cache", ".yarn/unplugged", "playwright-report", "storybook-static", "__pycache__",
    ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", "htmlcov",
    ".gradle", ".dart_tool", ".zig-cache", "zig-out", ".stack-work", "dist-newstyle", "DerivedData",
    "Pods", ".direnv", ".terraform",
];

/// A directory that has one of these is a Python environment.
const PYTHON_ENVIRONMENT_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta"];
/// The parts of a Python environment that its tools make. People keep their own files beside them.
#[rustfmt::skip]
const PYTHON_ENVIRONMENT_PARTS: &[&str] = &[
    "bin", "lib", "lib64", "include", "share", "etc", "man", "ssl", "conda-meta", "pyvenv.cfg",
    "CACHEDIR.TAG", ".gitignore",
];

/// Builds write to these directories, but a program that ran there may have left its data too.
#[rustfmt::skip]
const OUTPUT_DIRECTORIES: &[&str] = &[
    "build", "_build", ".build", "dist", "target", "obj", "coverage", "test-results", ".cache",
    ".output", "_site",
];
/// A directory that has one of these files is a build's, whatever its name.
const OUTPUT_MARKS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt"];
/// Each of these directories is a build's only if it is beside one of the files listed with it.
#[rustfmt::skip]
const PROJECT_OUTPUT_DIRECTORIES: &[(&str, &[&str])] = &[
    ("out",    &["package.json", "pom.xml", "build.gradle", "build.gradle.kts"]),
    ("bin",    &["pom.xml", "build.gradle", "build.gradle.kts", "obj"]),
    ("vendor", &["composer.json", "Gemfile", "go.mod"]),
    ("deps",   &["mix.exs"]),
];

/// Files with these extensions are output wherever they are.
#[rustfmt::skip]
const OUTPUT_EXTENSIONS: &[&str] = &[
    "o", "a", "so", "dylib", "dll", "exe", "class", "pyc", "pyo", "beam", "elc", "tsbuildinfo",
    "gcda", "gcno",
];
/// Files with these names are output wherever they are.
#[rustfmt::skip]
const OUTPUT_FILES: &[&str] = &[
    ".DS_Store", "Thumbs.db", ".eslintcache", ".coverage", "coverage.xml", "coverage.out",
    "lcov.info", "next-env.d.ts", ".pnp.cjs", ".pnp.loader.mjs", "install-state.gz", "Cargo.lock",
    "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "uv.lock", "poetry.lock",
];
/// Data counts as work anywhere in a build's directory.
const DATA_EXTENSIONS: &[&str] = &[
    "env", "db", "sqlite", "sqlite3", "duckdb", "pem", "key", "keystore", "jks", "bak",
];
/// A document counts as work at the top of a build's directory, where people put notes and results.
#[rustfmt::skip]
const DOCUMENT_EXTENSIONS: &[&str] = &[
    "md", "sh", "sql", "patch", "diff", "ipynb", "csv", "tsv", "jsonl", "parquet", "xlsx", "pkl",
    "pt", "ckpt", "safetensors",
];
/// The documents that a build copies into its directory.
const PACKAGED_DOCUMENTS: &[&str] = &["README.md", "LICENSE.md", "CHANGELOG.md"];

/// The first bytes of a compiled program, on Linux and on macOS.
const EXECUTABLE_HEADERS: [[u8; 4]; 2] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe]];

/// Whether a tool has made this file, or all that is in this directory.
pub fn is_made_by_tool(path: &Path) -> bool {
    // Some tools have git ignore their files one by one, and not their directory.
    let is_in_tool_directory = path
        .parent()
        .is_some_and(|parent| has_name(parent, TOOL_DIRECTORIES));
    has_name(path, TOOL_DIRECTORIES)
        || is_in_tool_directory
        || has_extension(path, &["egg-info"])
        || (has_name(path, PYTHON_ENVIRONMENT_PARTS) && is_beside(path, PYTHON_ENVIRONMENT_MARKS))
}

/// Whether a directory is named like one that a build writes to.
pub fn is_named_as_output(directory: &Path) -> bool {
    has_name(directory, OUTPUT_DIRECTORIES)
        || PROJECT_OUTPUT_DIRECTORIES
            .iter()
            .any(|(name, manifests)| directory.ends_with(name) && is_beside(directory, manifests))
}

/// Whether a build has left its mark in a directory. A Python environment may have the same mark.
pub fn is_marked_as_output(directory: &Path) -> bool {
    contains_any(directory, OUTPUT_MARKS) && !contains_any(directory, PYTHON_ENVIRONMENT_MARKS)
}

/// Whether a file is output. `output_directory` is the build's directory that it is in, if any.
pub fn is_output_file(path: &Path, output_directory: Option<&Path>) -> bool {
    if has_name(path, OUTPUT_FILES) || has_extension(path, OUTPUT_EXTENSIONS) {
        return true;
    }
    if is_data(path) {
        return false;
    }
    match output_directory {
        Some(directory) => {
            let is_at_top = path.parent() == Some(directory);
            !(is_at_top && is_document(path))
        }
        None => is_agents_mark(path) || is_compiled_program(path),
    }
}

fn is_data(path: &Path) -> bool {
    let is_env_file = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
    is_env_file || has_extension(path, DATA_EXTENSIONS)
}

fn is_document(path: &Path) -> bool {
    has_extension(path, DOCUMENT_EXTENSIONS) && !has_name(path, PACKAGED_DOCUMENTS)
}

/// Whether this is a file that an agent puts in the worktrees that it makes.
fn is_agents_mark(path: &Path) -> bool {
    agents::specs()
        .iter()
        .any(|spec| has_name(path, spec.worktree_marks))
}

fn is_compiled_program(path: &Path) -> bool {
    let Ok((mut file, _)) = file::open(path) else {
        return false;
    };
    let mut header = [0; 4];
    file.read_exact(&mut header).is_ok() && EXECUTABLE_HEADERS.contains(&header)
}

fn contains_any(directory: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| directory.join(name).exists())
}

fn is_beside(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.with_file_name(name).exists())
}

fn has_name(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let Some(actual) = path.extension() else {
        return false;
    };
    extensions.iter().any(|extension| actual == *extension)
}
