//! The projects in the orchestrator's config.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::text;
use crate::discover::Findings;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::os::context::Context;
use crate::session::Source;

/// The orchestrator's name in the list of sources.
pub const NAME: &str = "squadrant";

/// A project that the orchestrator manages.
#[derive(PartialEq)]
pub struct Project {
    pub name: String,
    pub path: PathBuf,
    /// The name that the user gave to the project's captain.
    pub captain_name: Option<String>,
}

/// Reads the configured projects, and lists the config as a source.
pub fn read_projects(context: &Context, findings: &mut Findings) -> Vec<Project> {
    let path = context.path_var_or_in_home("SQUADRANT_CONFIG", ".config/squadrant/config.json");
    let source = Source {
        note: Some("project names".to_owned()),
        ..Source::new(NAME, path.as_deref(), &[])
    };
    let projects = match &path {
        Some(path) => read_config(context, path),
        None => Err(Fault::Absent),
    };
    match projects {
        Ok(projects) => {
            // The config names no sessions.
            findings.add_source(source, Ok(0));
            projects
        }
        Err(fault) => {
            findings.add_source(source, Err(fault));
            Vec::new()
        }
    }
}

/// The config can hold a token, so no message may quote it.
fn read_config(context: &Context, path: &Path) -> Result<Vec<Project>, Fault> {
    let contents = file::read(path, MIB)?;
    let entries = json::object(&contents.text)?.get("projects").object();
    let projects = entries
        .fields()
        .filter_map(|(name, entry)| parse_project(context, name, &entry.object()))
        .collect();
    Ok(projects)
}

fn parse_project(context: &Context, name: &str, entry: &Object<'_>) -> Option<Project> {
    Some(Project {
        name: text::clean(name)?,
        path: context.configured_path(&entry.get("path").exact()?)?,
        captain_name: entry.get("captainName").text(),
    })
}

/// Looks up projects by name.
pub struct ProjectIndex<'a> {
    by_name: HashMap<&'a str, &'a Project>,
    by_slug: HashMap<String, &'a Project>,
}

impl<'a> ProjectIndex<'a> {
    pub fn new(projects: &'a [Project]) -> Self {
        let mut by_name = HashMap::new();
        let mut by_slug = HashMap::new();
        for project in projects {
            by_name.insert(project.name.as_str(), project);
            by_slug.entry(slug(&project.name)).or_insert(project);
        }
        Self { by_name, by_slug }
    }

    /// The project with this name, or else the first whose name differs only in punctuation.
    pub fn find_similar(&self, name: &str) -> Option<&'a Project> {
        let exact = self.by_name.get(name);
        exact.or_else(|| self.by_slug.get(&slug(name))).copied()
    }

    /// The name of the captain of the project with exactly this name.
    pub fn captain_name(&self, project: &str) -> Option<String> {
        self.by_name.get(project)?.captain_name.clone()
    }
}

/// The words of a name, joined by hyphens.
fn slug(name: &str) -> String {
    let words: Vec<_> = name
        .split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    words.join("-")
}
