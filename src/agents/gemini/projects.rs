//! Where Gemini CLI keeps the files of each project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::spec::{SANDBOX_HOME, SPEC};
use crate::base::path;
use crate::discover::Findings;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::context::Context;

/// The folder of chats, within a project's folder.
pub const CHATS_FOLDER: &str = "chats";
/// The log of what was typed, within a project's folder.
pub const INPUTS_FILE: &str = "logs.json";

/// The projects in one of Gemini's homes.
pub struct ProjectStore {
    /// The home's `tmp`, which has a folder for each project.
    pub root: PathBuf,
    /// The name of each project's folder, by the directory in which Gemini runs.
    folder_names: HashMap<PathBuf, String>,
}

impl ProjectStore {
    /// The folder of the project in which Gemini runs at `cwd`.
    pub fn folder_for(&self, cwd: &Path) -> Option<PathBuf> {
        let name = if path::is_of_windows(cwd) {
            // Gemini keeps a path of Windows in lower case.
            self.folder_names
                .get(Path::new(&cwd.to_str()?.to_lowercase()))
        } else {
            self.folder_names.get(cwd)
        };
        Some(self.root.join(name?))
    }

    /// Each project's working directory, with its folder.
    pub fn projects(&self) -> impl Iterator<Item = (&Path, PathBuf)> {
        self.folder_names
            .iter()
            .map(|(cwd, name)| (cwd.as_path(), self.root.join(name)))
    }
}

pub fn read_stores(context: &Context, findings: &mut Findings) -> Vec<ProjectStore> {
    let homes = [(SPEC.home)(context), context.in_home(SANDBOX_HOME)];
    let mut stores = Vec::new();
    for home in homes.into_iter().flatten() {
        let index = home.join("projects.json");
        let folder_names = findings.or_warn(&index, read_folder_names(&index));
        stores.push(ProjectStore {
            root: home.join("tmp"),
            folder_names: folder_names.unwrap_or_default(),
        });
    }
    stores
}

fn read_folder_names(index: &Path) -> Result<HashMap<PathBuf, String>, Fault> {
    let contents = file::read(index, MIB)?;
    let projects = json::object(&contents.text)?.get("projects").object();
    let mut folder_names = HashMap::new();
    for (cwd, name) in projects.fields() {
        if let Some(name) = name.exact()
            && file::is_file_name(&name)
        {
            folder_names.insert(cwd.into(), name.into_owned());
        }
    }
    Ok(folder_names)
}

/// The working directory that a project's folder names. Gemini rebuilds its index from these files.
pub fn read_project_root(folder: &Path) -> Option<PathBuf> {
    let contents = file::read(&folder.join(".project_root"), MIB).ok()?;
    Some(contents.text.trim().into())
}
