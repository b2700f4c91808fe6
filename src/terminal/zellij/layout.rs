//! Reads the terminal panes from `zellij action dump-layout`, which writes KDL with one node a
//! line.

use std::path::Path;

use super::fingerprint::{Fingerprint, ZellijPane};
use crate::input::json;

const SPACES_PER_LEVEL: usize = 4;
/// The depth of the nodes right inside `layout`. Tabs at any other depth are only templates.
const TOP_LEVEL: usize = 1;

/// Where a pane is among the tabs.
#[derive(Debug, PartialEq)]
pub struct TabPosition {
    /// Counted from 1.
    pub tab_number: usize,
    /// Whether going to the tab is sure to land on this pane.
    pub is_in_front: bool,
}

pub fn parse_panes(layout: &str) -> Vec<ZellijPane<TabPosition>> {
    let nodes: Vec<_> = layout.lines().map(KdlNode::parse).collect();
    let base_directory = nodes
        .iter()
        .find(|node| node.depth == TOP_LEVEL && node.name == "cwd")
        .and_then(KdlNode::first_argument)
        .unwrap_or_default();
    let tabs = find_blocks(&nodes, "tab").filter(|tab| tab.node.depth == TOP_LEVEL);
    let mut panes = Vec::new();
    for (index, tab) in tabs.enumerate() {
        panes.extend(panes_in_tab(&tab, index + 1, Path::new(base_directory)));
    }
    panes
}

fn panes_in_tab(
    tab: &KdlBlock<'_>,
    tab_number: usize,
    base_directory: &Path,
) -> Vec<ZellijPane<TabPosition>> {
    let terminals: Vec<_> = find_blocks(tab.descendants, "pane")
        .filter(is_terminal)
        .collect();
    let has_floating_panes = tab.contains("floating_panes");
    let has_single_pane = terminals.len() == 1 && !has_floating_panes;
    let focused_nodes = tab.descendants.iter().filter(|node| node.has_focus());
    let is_focus_certain = tab.node.has_focus() && focused_nodes.count() == 1;

    let mut panes = Vec::new();
    for pane in &terminals {
        let directory = base_directory.join(pane.node.property("cwd").unwrap_or_default());
        panes.push(ZellijPane {
            fingerprint: Fingerprint {
                directory: Some(directory),
                command: command_line(pane),
            },
            details: TabPosition {
                tab_number,
                is_in_front: has_single_pane || (is_focus_certain && pane.node.has_focus()),
            },
        });
    }
    panes
}

/// Whether a `pane` node is a terminal, and not a plugin or a container for other panes.
fn is_terminal(pane: &KdlBlock<'_>) -> bool {
    !pane.contains("pane") && !pane.contains("plugin")
}

fn command_line(pane: &KdlBlock<'_>) -> Option<String> {
    let mut words = vec![pane.node.property("command")?];
    for args in pane.descendants.iter().filter(|node| node.name == "args") {
        words.extend(args.entries.iter().map(|entry| entry.value.as_str()));
    }
    Some(words.join(" "))
}

/// A node with all the nodes inside it.
struct KdlBlock<'a> {
    node: &'a KdlNode<'a>,
    descendants: &'a [KdlNode<'a>],
}

impl<'a> KdlBlock<'a> {
    fn starting_at(nodes: &'a [KdlNode<'a>], index: usize) -> Self {
        let node = &nodes[index];
        let later = &nodes[index + 1..];
        let count = later
            .iter()
            .take_while(|other| other.depth > node.depth)
            .count();
        Self {
            node,
            descendants: &later[..count],
        }
    }

    fn contains(&self, name: &str) -> bool {
        self.descendants.iter().any(|node| node.name == name)
    }
}

/// Finds the nodes with this name, at any depth.
fn find_blocks<'a>(nodes: &'a [KdlNode<'a>], name: &str) -> impl Iterator<Item = KdlBlock<'a>> {
    (0..nodes.len())
        .filter(move |&index| nodes[index].name == name)
        .map(|index| KdlBlock::starting_at(nodes, index))
}

/// A line such as `pane command="vim" focus=true {`.
struct KdlNode<'a> {
    depth: usize,
    name: &'a str,
    entries: Vec<KdlEntry<'a>>,
}

/// A property such as `focus=true`, or an argument, which has no key.
struct KdlEntry<'a> {
    key: Option<&'a str>,
    value: String,
}

impl<'a> KdlNode<'a> {
    fn parse(line: &'a str) -> Self {
        let text = line.trim_start_matches(' ');
        let indent = line.len() - text.len();
        let (name, mut rest) = text.split_once(' ').unwrap_or((text, ""));
        let mut entries = Vec::new();
        while !rest.is_empty() {
            let key = take_key(&mut rest);
            let value = take_value(&mut rest);
            entries.push(KdlEntry { key, value });
            rest = rest.trim_start_matches(' ');
        }
        Self {
            depth: indent / SPACES_PER_LEVEL,
            name,
            entries,
        }
    }

    fn property(&self, key: &str) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.key == Some(key))?;
        Some(&entry.value)
    }

    fn first_argument(&self) -> Option<&str> {
        let entry = self.entries.iter().find(|entry| entry.key.is_none())?;
        Some(&entry.value)
    }

    fn has_focus(&self) -> bool {
        self.property("focus").is_some()
    }
}

/// Takes `key=` from the start of `rest`, if the next entry has a key.
fn take_key<'a>(rest: &mut &'a str) -> Option<&'a str> {
    if rest.starts_with('"') {
        return None;
    }
    let (key, after) = rest.split_once('=')?;
    *rest = after;
    if key.is_empty() { None } else { Some(key) }
}

/// Takes a quoted string or a bare word from the start of `rest`.
fn take_value(rest: &mut &str) -> String {
    let text = *rest;
    if let Some((string, length)) = json::leading_string(text) {
        *rest = &text[length..];
        return string.exact().unwrap_or_default().into_owned();
    }
    let word = text.split(' ').next().unwrap_or_default();
    *rest = &text[word.len()..];
    word.to_owned()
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
        let pane = |directory: &str, command: Option<&str>, tab_number, is_in_front| ZellijPane {
            fingerprint: Fingerprint {
                directory: Some(directory.into()),
                command: command.map(Into::into),
            },
            details: TabPosition {
                tab_number,
                is_in_front,
            },
        };
        let expected = [
            pane("/code/my shop", Some("claude --model a=b"), 1, true),
            pane("/else", None, 2, true),
            pane("/code", None, 2, false),
        ];
        assert_eq!(parse_panes(LAYOUT), expected);
    }
}
