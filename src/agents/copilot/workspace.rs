//! Reads a session's `workspace.yaml`, which is a flat map of strings.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use crate::base::{text, time};
use crate::input::Fault;
use crate::input::file::{self, MIB};

pub const WORKSPACE_FILE: &str = "workspace.yaml";

#[derive(Default)]
pub struct CopilotWorkspace {
    pub cwd: Option<PathBuf>,
    pub name: Option<String>,
    pub branch: Option<String>,
    pub created_at: Option<Timestamp>,
}

/// The file's fields, before they are cleaned.
#[derive(Deserialize)]
struct RawWorkspace {
    cwd: Option<PathBuf>,
    name: Option<String>,
    branch: Option<String>,
    created_at: Option<String>,
}

pub fn read(path: &Path) -> Result<CopilotWorkspace, Fault> {
    parse(&file::read(path, MIB)?.text)
}

fn parse(yaml: &str) -> Result<CopilotWorkspace, Fault> {
    // The parser's own message is left out, since it would quote the file.
    let raw: RawWorkspace =
        serde_saphyr::from_str(yaml).map_err(|_| Fault::Shape("not a YAML map of strings"))?;
    Ok(CopilotWorkspace {
        cwd: raw.cwd,
        name: raw.name.as_deref().and_then(text::clean),
        branch: raw.branch.as_deref().and_then(text::clean),
        created_at: raw.created_at.as_deref().and_then(time::from_rfc3339),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_plain_quoted_or_a_block() {
        for (written, expected) in [
            ("fix the cart", "fix the cart"),
            ("'Fix: it''s \"odd\"'", "Fix: it's \"odd\""),
            (r#""one\ttwo \u00e9""#, "one two é"),
            ("|-\n  one\n\n  cwd: two", "one cwd: two"),
            ("one\n  two", "one two"),
        ] {
            let yaml = format!("client_name: cli\nname: {written}\ncwd: /shop\n");
            let workspace = parse(&yaml).unwrap();
            let name = workspace.name.unwrap();
            let words: Vec<_> = name.split_whitespace().collect();
            assert_eq!(words.join(" "), expected);
            assert_eq!(workspace.cwd, Some("/shop".into()));
        }
    }
}
