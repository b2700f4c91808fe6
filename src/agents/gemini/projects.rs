//! Where Gemini CLI keeps the files of each project.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::spec::{SANDBOX_HOME, SPEC};
use crate::discover::Findings;
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::context::Context;

/// Each `tmp` directory with its projects.
pub fn stores(
    context: &Context,
    findings: &mut Findings,
) -> Vec<(PathBuf, HashMap<PathBuf, String>)> {
    let mut stores = Vec::new();
    for home in (SPEC.home)(context)
        .into_iter()
        .chain(context.in_home(SANDBOX_HOME))
    {
        let index = home.join("projects.json");
        stores.push((
            home.join("tmp"),
            findings.or_warn(&index, slugs(&index)).unwrap_or_default(),
        ));
    }
    stores
}

/// The directory under `tmp` of each project.
fn slugs(index: &Path) -> Result<HashMap<PathBuf, String>, Fault> {
    let contents = file::read(index, MIB)?;
    let projects = json::object(&contents.text)?.get("projects").object();
    let slugs = projects
        .fields()
        .filter_map(|(path, slug)| Some((path.into(), slug.exact()?.into_owned())));
    Ok(slugs.filter(|(_, slug)| file::is_file_name(slug)).collect())
}
