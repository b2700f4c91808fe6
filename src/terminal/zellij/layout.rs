//! Reads the terminal panes out of `zellij action dump-layout`, which writes KDL with one node a line.

use std::path::{Path, PathBuf};

use crate::input::json;

#[derive(Debug, PartialEq)]
pub struct Place {
    /// Counted from 1.
    pub tab: usize,
    /// Going to the tab is sure to land on this pane.
    pub is_in_front: bool,
}

/// A line such as `pane command="vim" focus=true {`.
struct Node<'a> {
    depth: usize,
    name: &'a str,
    /// Each value, after its key if it has one.
    values: Vec<(&'a str, String)>,
}

pub fn panes(layout: &str) -> Vec<(PaneFacts, Place)> {
    let nodes: Vec<Node<'_>> = layout.lines().map(Node::parse).collect();
    let cwd = nodes
        .iter()
        .find(|node| node.depth == 1 && node.name == "cwd");
    let base = Path::new(cwd.and_then(|node| node.get("")).unwrap_or_default());
    let mut found = Vec::new();
    for ((header, inside), tab) in named("tab", &nodes)
        .filter(|(node, _)| node.depth == 1)
        .zip(1..)
    {
        let is_terminal = |below: &[Node<'_>]| {
            !below
                .iter()
                .any(|node| ["pane", "plugin"].contains(&node.name))
        };
        let terminals: Vec<_> = named("pane", inside)
            .filter(|(_, below)| is_terminal(below))
            .collect();
        let has_floats = named("floating_panes", inside).next().is_some();
        let focused = inside
            .iter()
            .filter(|node| node.get("focus").is_some())
            .count();
        for (pane, below) in &terminals {
            let has_focus =
                header.get("focus").is_some() && pane.get("focus").is_some() && focused == 1;
            let is_alone = terminals.len() == 1 && !has_floats;
            let directory = Some(base.join(pane.get("cwd").unwrap_or_default()));
            let looks = PaneFacts {
                directory,
                command: command(pane, below),
            };
            found.push((
                looks,
                Place {
                    tab,
                    is_in_front: is_alone || has_focus,
                },
            ));
        }
    }
    found
}

/// Each node of that name, with all the nodes inside it.
fn named<'n, 'a>(
    name: &str,
    nodes: &'n [Node<'a>],
) -> impl Iterator<Item = (&'n Node<'a>, &'n [Node<'a>])> {
    nodes
        .iter()
        .enumerate()
        .filter(move |(_, node)| node.name == name)
        .map(|(index, node)| {
            let rest = &nodes[index + 1..];
            (
                node,
                &rest[..rest
                    .iter()
                    .take_while(|inner| inner.depth > node.depth)
                    .count()],
            )
        })
}

fn command(pane: &Node<'_>, below: &[Node<'_>]) -> Option<String> {
    let mut words = vec![pane.get("command")?];
    for (arguments, _) in named("args", below) {
        words.extend(arguments.values.iter().map(|(_, word)| word.as_str()));
    }
    Some(words.join(" "))
}

impl<'a> Node<'a> {
    fn parse(line: &'a str) -> Self {
        let text = line.trim_start_matches(' ');
        let (name, mut rest) = text.split_once(' ').unwrap_or((text, ""));
        let mut values = Vec::new();
        while !rest.is_empty() {
            let (key, after) = rest
                .split_once('=')
                .filter(|_| !rest.starts_with('"'))
                .unwrap_or(("", rest));
            let (value, length) = match json::leading_string(after) {
                Some((string, length)) => (string.exact().unwrap_or_default(), length),
                None => {
                    let word = after.split(' ').next().unwrap_or_default();
                    (word.into(), word.len())
                }
            };
            values.push((key, value.into_owned()));
            rest = after[length..].trim_start_matches(' ');
        }
        Self {
            depth: (line.len() - text.len()) / 4,
            name,
            values,
        }
    }

    fn get(&self, wanted: &str) -> Option<&str> {
        self.values
            .iter()
            .find(|(key, _)| *key == wanted)
            .map(|(_, value)| value.as_str())
    }
}

/// What zellij says of a pane, and what the process table does.
#[derive(Debug, PartialEq)]
pub struct PaneFacts {
    pub directory: Option<PathBuf>,
    pub command: Option<String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    const LAYOUT: &str = r#"layout {
    cwd "/code"
    tab name="a \" focus=true" {
        pane size=1 borderless=true {
            plugin location="zellij:tab-bar"
        }
        pane command="claude" cwd="my shop" {
            args "--model" "a=b"
        }
    }
    tab name="b" focus=true {
        pane split_direction="vertical" {
            pane cwd="/else" focus=true size="50%"
            pane size="50%"
        }
    }
    swap_tiled_layout name="vertical" {
        tab max_panes=5 {
            pane
        }
    }
}"#;

    #[test]
    fn terminal_panes_are_read_and_templates_are_not() {
        let pane = |directory: &str, command: Option<&str>, tab, is_in_front| {
            (
                PaneFacts {
                    directory: Some(directory.into()),
                    command: command.map(Into::into),
                },
                Place { tab, is_in_front },
            )
        };
        let claude = pane("/code/my shop", Some("claude --model a=b"), 1, true);
        assert_eq!(
            panes(LAYOUT),
            [
                claude,
                pane("/else", None, 2, true),
                pane("/code", None, 2, false)
            ]
        );
    }
}
