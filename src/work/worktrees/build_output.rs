//! Tells the ignored files that a build or a package manager makes again. Any other may be somebody's work.

use std::io::Read;
use std::path::Path;

use crate::agents;
use crate::input::file;

/// Only a tool puts files in these directories.
#[rustfmt::skip]
const TOOL_DIRECTORIES: &[&str] = &[
    "node_modules", "bower_components", ".pnpm-store", ".next", ".nuxt", ".svelte-kit", ".astro", ".angular", ".docusaurus",
    ".turbo", ".nx", ".parcel-cache", ".vite", ".nyc_output", ".husky/_", ".yarn/cache", ".yarn/unplugged", "playwright-report",
    "storybook-static", "__pycache__", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", "htmlcov",
    ".gradle", ".dart_tool", ".zig-cache", "zig-out", ".stack-work", "dist-newstyle", "DerivedData", "Pods", ".direnv", ".terraform",
];
/// A directory with one of these is a Python environment. People also keep their own files in one.
const ENVIRONMENT_MARKS: &[&str] = &["pyvenv.cfg", "conda-meta"];
#[rustfmt::skip]
const ENVIRONMENT_PARTS: &[&str] = &[
    "bin", "lib", "lib64", "include", "share", "etc", "man", "ssl", "conda-meta", "pyvenv.cfg", "CACHEDIR.TAG", ".gitignore",
];

/// Builds write to these directories, but a program that ran there may have left its data too.
#[rustfmt::skip]
const OUTPUT_DIRECTORIES: &[&str] = &[
    "build", "_build", ".build", "dist", "target", "obj", "coverage", "test-results", ".cache", ".output", "_site",
];
/// A directory with one of these files is a build's, whatever its name.
const OUTPUT_MARKS: &[&str] = &["CACHEDIR.TAG", "CMakeCache.txt"];
/// Directories that are a build's only beside one of the files listed with them.
const PROJECT_OUTPUT_DIRECTORIES: &[(&str, &[&str])] = &[
    (
        "out",
        &[
            "package.json",
            "pom.xml",
            "build.gradle",
            "build.gradle.kts",
        ],
    ),
    (
        "bin",
        &["pom.xml", "build.gradle", "build.gradle.kts", "obj"],
    ),
    ("vendor", &["composer.json", "Gemfile", "go.mod"]),
    ("deps", &["mix.exs"]),
];

#[rustfmt::skip]
const OUTPUT_EXTENSIONS: &[&str] = &[
    "o", "a", "so", "dylib", "dll", "exe", "class", "pyc", "pyo", "beam", "elc", "tsbuildinfo", "gcda", "gcno",
];
#[rustfmt::skip]
const OUTPUT_FILES: &[&str] = &[
    ".DS_Store", "Thumbs.db", ".eslintcache", ".coverage", "coverage.xml", "coverage.out", "lcov.info", "next-env.d.ts", ".pnp.cjs",
    ".pnp.loader.mjs", "install-state.gz", "Cargo.lock", "package-lock.json", "yarn.lock", "pnpm-lock.yaml", "uv.lock", "poetry.lock",
];
/// Data is work anywhere in a build's directory.
const DATA_EXTENSIONS: &[&str] = &[
    "env", "db", "sqlite", "sqlite3", "duckdb", "pem", "key", "keystore", "jks", "bak",
];
/// A document is work at the top of a build's directory, where people put their notes and results.
#[rustfmt::skip]
const DOCUMENT_EXTENSIONS: &[&str] = &[
    "md", "sh", "sql", "patch", "diff", "ipynb", "csv", "tsv", "jsonl", "parquet", "xlsx", "pkl", "pt", "ckpt", "safetensors",
];
/// The documents that a build copies into its directory.
const PACKAGED_DOCUMENTS: &[&str] = &["README.md", "LICENSE.md", "CHANGELOG.md"];

/// How a compiled program begins, on Linux and on macOS.
const EXECUTABLE_HEADERS: [[u8; 4]; 2] = [*b"\x7fELF", [0xcf, 0xfa, 0xed, 0xfe]];

/// Whether a tool has made this file, or all that is in this directory.
pub fn is_from_a_tool(path: &Path) -> bool {
    has_name(path, TOOL_DIRECTORIES)
        || has_extension(path, &["egg-info"])
        || has_name(path, ENVIRONMENT_PARTS) && is_beside(path, ENVIRONMENT_MARKS)
        // Some tools have git ignore their files one by one.
        || path.parent().is_some_and(|parent| has_name(parent, TOOL_DIRECTORIES))
}

/// A name counts only if git ignores the directory by that name: `data/target` may well hold labels.
pub fn is_output_directory(directory: &Path, is_ignored_itself: bool) -> bool {
    let has = |marks: &[&str]| marks.iter().any(|mark| directory.join(mark).exists());
    let is_of_project = |(name, manifests): &(&str, &[&str])| {
        directory.ends_with(name) && is_beside(directory, manifests)
    };
    let is_named = has_name(directory, OUTPUT_DIRECTORIES)
        || PROJECT_OUTPUT_DIRECTORIES.iter().any(is_of_project);
    is_ignored_itself && is_named || has(OUTPUT_MARKS) && !has(ENVIRONMENT_MARKS)
}

/// `output` is the build's directory that the file is in, if there is one.
pub fn is_output_file(path: &Path, output: Option<&Path>) -> bool {
    if has_name(path, OUTPUT_FILES) || has_extension(path, OUTPUT_EXTENSIONS) {
        return true;
    }
    match output {
        _ if is_data(path) => false,
        Some(output) => path.parent() != Some(output) || !is_document(path),
        None => {
            agents::specs()
                .iter()
                .any(|spec| has_name(path, spec.worktree_marks))
                || is_executable(path)
        }
    }
}

fn is_data(path: &Path) -> bool {
    let is_settings = path
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b".env"));
    is_settings || has_extension(path, DATA_EXTENSIONS)
}

fn is_document(path: &Path) -> bool {
    has_extension(path, DOCUMENT_EXTENSIONS) && !has_name(path, PACKAGED_DOCUMENTS)
}

fn is_executable(path: &Path) -> bool {
    let mut header = [0; 4];
    file::open(path).is_ok_and(|(mut file, _)| file.read_exact(&mut header).is_ok())
        && EXECUTABLE_HEADERS.contains(&header)
}

fn is_beside(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.with_file_name(name).exists())
}

fn has_name(path: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| path.ends_with(name))
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension()
        .is_some_and(|own| extensions.iter().any(|extension| own == *extension))
}
