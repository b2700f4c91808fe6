//! Tells which files are worth a copy, and which may go without one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::path::in_shell;
use crate::input::file;
use crate::os::context::Context;
use crate::work::build_output;

const TEMPORARY_DIRECTORIES: [&str; 4] = ["/tmp", "/var/tmp", "/dev/shm", "/var/folders"];

pub struct Worth {
    home: Option<PathBuf>,
    temporary: Vec<PathBuf>,
    /// Whether each directory is a tool's, or lies in one.
    made_by_tool: HashMap<PathBuf, bool>,
}

impl Worth {
    pub fn new(context: &Context) -> Self {
        let mut temporary: Vec<_> = TEMPORARY_DIRECTORIES.map(PathBuf::from).into();
        for variable in ["TMPDIR", "TEMP"] {
            temporary.extend(context.path_var(variable));
        }
        temporary.extend(context.in_home(".cache"));
        Self {
            home: context.home.as_deref().map(file::resolve),
            temporary: temporary.iter().map(|path| file::resolve(path)).collect(),
            made_by_tool: HashMap::new(),
        }
    }

    /// Whether a directory at or under `top` is a package manager's or a build's, or lies in one.
    pub fn is_tools_directory(&mut self, directory: &Path, top: &Path) -> bool {
        if !directory.starts_with(top) {
            return false;
        }
        if let Some(known) = self.made_by_tool.get(directory) {
            return *known;
        }
        let is_tools = directory
            .parent()
            .is_some_and(|above| self.is_tools_directory(above, top))
            || build_output::is_made_by_tool(directory)
            || build_output::is_marked_as_output(directory);
        self.made_by_tool.insert(directory.to_owned(), is_tools);
        is_tools
    }

    /// Whether a path outside git is in a place for temporary files. A home may itself lie in one.
    pub fn is_temporary(&self, path: &Path) -> bool {
        let home = self
            .home
            .as_ref()
            .filter(|home| path.starts_with(home) || home.starts_with(path));
        let mut places = self.temporary.iter();
        places.any(|place| {
            path.starts_with(place) && home.is_none_or(|home| !home.starts_with(place))
        })
    }

    /// Whether a path holds keys or tokens, which squadrant never opens.
    pub fn is_credential(&self, path: &Path) -> bool {
        let Some(below) = self
            .home
            .as_ref()
            .and_then(|home| path.strip_prefix(home).ok())
        else {
            return false;
        };
        let below = in_shell(below);
        let name = below.rsplit('/').next().unwrap_or_default();
        let is_in_worktree = below.contains("worktrees/");
        below.starts_with('.')
            && !is_in_worktree
            && (below.starts_with(".gnupg/")
                || below.starts_with(".ssh/") && !matches!(name, "config" | "known_hosts")
                || ["auth.json", "credential", "creds", "netrc", ".key", ".pem"]
                    .iter()
                    .any(|part| name.contains(part)))
    }
}

/// Whether a file that git doesn't track is a build's or a program's output. `relative` is its path
/// in its tree, or its name.
pub fn is_output(path: &Path, relative: &Path) -> bool {
    let depth = relative.iter().count();
    let mut directories = path.ancestors().take(depth).skip(1);
    let output_directory =
        directories.find(|directory| build_output::is_named_as_output(directory));
    path.extension().is_some_and(|extension| extension == "log")
        || build_output::is_output_file(path, output_directory)
}

/// Whether a file is one that vim or Emacs keeps only while it has another open.
pub fn is_editors_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(".#")
        || name.starts_with('#') && name.ends_with('#')
        || name.starts_with('.')
            && [".swp", ".swo", ".swx"]
                .iter()
                .any(|end| name.ends_with(end))
}
