//! A session's `workspace.yaml`, which is a flat map of texts.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::base::{text, time};
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};

pub const FILE: &str = "workspace.yaml";

#[derive(Default)]
pub struct Workspace {
    pub cwd: Option<PathBuf>,
    pub name: Option<String>,
    pub created: Option<Timestamp>,
}

pub fn read(path: &Path) -> Result<Workspace, Fault> {
    Ok(parse(&file::read(path, MIB)?.text))
}

pub fn parse(yaml: &str) -> Workspace {
    Workspace {
        cwd: field(yaml, "cwd: ").map(PathBuf::from),
        name: field(yaml, "name: ").and_then(|name| text::clean(&name)),
        created: field(yaml, "created_at: ").and_then(|created| time::from_rfc3339(&created)),
    }
}

/// A value goes on in the indented lines below its key.
fn field(yaml: &str, key: &str) -> Option<String> {
    let mut lines = yaml.lines();
    let first = lines.find_map(|line| line.strip_prefix(key))?;
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with(' ')).map(str::trim);
    let is_block = first.starts_with(['|', '>']);
    let value = (!is_block).then_some(first).into_iter().chain(rest).collect::<Vec<_>>().join(" ");
    if is_block {
        return Some(value);
    }
    if let Some(quoted) = value.strip_prefix('\'') {
        return Some(quoted.trim_end().strip_suffix('\'')?.replace("''", "'"));
    }
    match json::leading_string(&value) {
        Some((string, _)) => string.exact().map(String::from),
        None => Some(value),
    }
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
            let workspace = parse(&format!("client_name: cli\nname: {written}\ncwd: /shop\n"));
            let words = workspace.name.unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
            assert_eq!((&*words, workspace.cwd), (name, Some("/shop".into())));
        }
    }
}
