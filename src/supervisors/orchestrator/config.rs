//! The projects in the orchestrator's config.

use std::path::PathBuf;

use crate::base::text;
use crate::discover::Findings;
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::os::context::Context;
use crate::session::Source;

pub const NAME: &str = "squadrant";

#[derive(PartialEq)]
pub struct Project {
    pub name: String,
    pub path: PathBuf,
    pub captain: Option<String>,
}

/// The configured projects. The file can hold a token, so no message quotes it.
pub fn projects(context: &Context, findings: &mut Findings) -> Vec<Project> {
    let path = context.location("SQUADRANT_CONFIG", ".config/squadrant/config.json");
    let mut projects = Vec::new();
    let outcome = path.as_deref().ok_or(Fault::Absent).and_then(|path| {
        let contents = file::read(path, MIB)?;
        let entries = json::object(&contents.text)?.get("projects").object();
        projects.extend(
            entries
                .fields()
                .filter_map(|(name, entry)| project(context, name, &entry.object())),
        );
        Ok(0)
    });
    findings.record(
        Source {
            note: Some("project names".to_owned()),
            ..Source::new(NAME, path.as_deref(), &[])
        },
        outcome,
    );
    projects
}

fn project(context: &Context, name: &str, entry: &Object<'_>) -> Option<Project> {
    Some(Project {
        name: text::clean(name)?,
        path: context.configured_path(&entry.get("path").exact()?)?,
        captain: entry.get("captainName").text(),
    })
}
