//! A session's `workspace.yaml`, which is a flat map of texts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Deserialize;

use crate::base::{text, time};
use crate::input::Fault;
use crate::input::file::{self, MIB};

pub const FILE: &str = "workspace.yaml";

#[derive(Default)]
pub struct Workspace {
    pub cwd: Option<PathBuf>,
    pub name: Option<String>,
    pub branch: Option<String>,
    pub created: Option<Timestamp>,
}

pub fn read(path: &Path) -> Result<Workspace, Fault> {
    parse(&file::read(path, MIB)?.text)
}

pub fn parse(yaml: &str) -> Result<Workspace, Fault> {
    #[derive(Deserialize)]
    struct Written {
        cwd: Option<PathBuf>,
        name: Option<String>,
        branch: Option<String>,
        created_at: Option<String>,
    }
    // The parser's message would quote the file.
    let written: Written =
        serde_saphyr::from_str(yaml).map_err(|_| Fault::Shape("not a YAML map of texts"))?;
    Ok(Workspace {
        cwd: written.cwd,
        branch: written.branch.as_deref().and_then(text::clean),
        name: written.name.as_deref().and_then(text::clean),
        created: written.created_at.as_deref().and_then(time::from_rfc3339),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_may_be_plain_quoted_or_a_block() {
        for (written, name) in [
            ("fix the cart", "fix the cart"),
            ("'Fix: it''s \"odd\"'", "Fix: it's \"odd\""),
            (r#""one\ttwo \u00e9""#, "one two é"),
            ("|-\n  one\n\n  cwd: two", "one cwd: two"),
            ("one\n  two", "one two"),
        ] {
            let workspace =
                parse(&format!("client_name: cli\nname: {written}\ncwd: /shop\n")).unwrap();
            let words = workspace
                .name
                .unwrap()
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ");
            assert_eq!((&*words, workspace.cwd), (name, Some("/shop".into())));
        }
    }
}
