//! Asks git for what a patch needs beyond the lines: binary files, filters, and the index.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::base::error::Error;
use crate::base::{diff, text};
use crate::input::git_patch::{EXECUTABLE_MODE, PatchReader, REGULAR_MODE, Versions};
use crate::input::git_status::records;
use crate::os::files::path_from_bytes;
use crate::work::contents::{self, WHOLE_FILES};
use crate::work::files::{ChangedFile, MAX_PATHSPECS};
use crate::work::git::{self, Git};

/// Only the porcelain compares a file that git doesn't know, and the user's settings change that.
pub const DIFF_NEW_FILE: &str =
    "diff --no-index --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/";

/// How `git add` would store the untracked files.
pub struct NewFileRules {
    filtered: HashSet<PathBuf>,
    keeps_modes: bool,
}

impl NewFileRules {
    pub fn read(git: Git<'_>, files: &[&ChangedFile]) -> Result<Self, Error> {
        let mut rules = Self {
            filtered: HashSet::default(),
            keeps_modes: true,
        };
        let untracked: Vec<_> = files.iter().filter(|file| !file.is_tracked()).collect();
        let Some(first) = untracked.first() else {
            return Ok(rules);
        };
        let setting = git.run(
            &first.tree,
            "config --type=bool --default=true",
            &["core.fileMode"],
        )?;
        rules.keeps_modes = setting.starts_with(b"true");
        for chunk in untracked.chunks(10 * MAX_PATHSPECS) {
            let paths: Vec<_> = chunk.iter().map(|file| &file.status.path).collect();
            let output = git.run(
                &first.tree,
                "check-attr -z filter working-tree-encoding ident --",
                &paths,
            )?;
            for attribute in Vec::from_iter(records(&output)).chunks(3) {
                if let [path, _name, value] = attribute
                    && *value != b"unspecified"
                {
                    rules.filtered.insert(path_from_bytes(path));
                }
            }
        }
        Ok(rules)
    }

    /// Turns an untracked file as it is on disk into the file as git would store it.
    pub fn convert(
        &self,
        git: Git<'_>,
        file: &ChangedFile,
        mut versions: Versions,
    ) -> Result<Versions, Error> {
        let text = versions.new.as_ref().and_then(|new| new.text.as_ref());
        if self.filtered.contains(&file.status.path)
            || text.is_some_and(|text| text.contains(&b'\r'))
        {
            let mut reader = PatchReader::default();
            let patch = new_file_patch(git, file, WHOLE_FILES)?;
            for line in diff::split_lines(&patch) {
                reader.take_line(line);
            }
            if let Some((_, converted)) = reader.finish() {
                versions.new = converted.new;
            }
        }
        if let Some(new) = &mut versions.new
            && new.mode == EXECUTABLE_MODE
            && !self.keeps_modes
        {
            new.mode = REGULAR_MODE;
        }
        Ok(versions)
    }
}

fn new_file_patch(git: Git<'_>, file: &ChangedFile, options: &str) -> Result<Vec<u8>, Error> {
    let path = file.status.path.as_os_str();
    if path == "-" {
        return Err(Error::failure(
            "git takes the new file called - for standard input; `git add` it first",
        ));
    }
    git.run_diff(
        &file.tree,
        &format!("{DIFF_NEW_FILE} {options} --"),
        &[OsStr::new("/dev/null"), path],
    )
}

/// Git's own patch of a file that is no text. Without `has_data`, it only says that the file differs.
pub fn whole_patch(git: Git<'_>, file: &ChangedFile, has_data: bool) -> Result<Vec<u8>, Error> {
    let options = if has_data {
        "-p --no-renames --binary"
    } else {
        "-p --no-renames"
    };
    let mut tracked = Vec::from_iter(file.status.old_path.as_deref());
    let mut patch = Vec::new();
    if file.is_tracked() {
        tracked.push(&file.status.path);
    } else {
        patch = new_file_patch(git, file, options)?;
    }
    if !tracked.is_empty() {
        let (command, mut operands) = contents::diff_command(git, file)?;
        operands.extend(git::pathspecs(tracked.into_iter(), MAX_PATHSPECS));
        patch.extend(git.run(
            &file.tree,
            &format!("{command} {options} --ignore-submodules=dirty"),
            &operands,
        )?);
    }
    Ok(patch)
}

/// The paths in which the index differs from the last commit.
pub fn staged_paths(git: Git<'_>, file: &ChangedFile) -> Result<HashSet<PathBuf>, Error> {
    let base = git.base_id(&file.tree, file.comparison.base())?;
    let output = git.run(
        &file.tree,
        "diff-index --cached --no-renames --name-only -z",
        &[&base, "--"],
    )?;
    Ok(records(&output).map(path_from_bytes).collect())
}

pub fn unreadable(path: &Path) -> Error {
    Error::failure(format!("{} can't be read", text::show_path(path)))
}
