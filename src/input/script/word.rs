//! A word of shell text, and the arguments that it becomes.

use std::path::Path;

/// Stands for text that only running the script would tell. No real argument can hold it.
pub const UNKNOWN: &str = "\0";
/// No path is longer, and a script that doubles a variable again and again must not build one.
pub const MAX_PATH: usize = 4096;
const MAX_ALTERNATIVES: usize = 64;

#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    Bare(String),
    Quoted(String),
    Variable(String),
    /// What `$(..)` prints, by the first program in it.
    OutputOf(String),
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Word(pub Vec<Part>);

impl Word {
    pub fn push(&mut self, c: char, is_quoted: bool) {
        match (self.0.last_mut(), is_quoted) {
            (Some(Part::Quoted(text)), true) | (Some(Part::Bare(text)), false) => text.push(c),
            (_, true) => self.0.push(Part::Quoted(c.into())),
            (_, false) => self.0.push(Part::Bare(c.into())),
        }
    }

    /// Its text, if that has no quotes and no expansions, as a keyword's.
    pub fn bare(&self) -> Option<&str> {
        match self.0.as_slice() {
            [Part::Bare(text)] => Some(text),
            _ => None,
        }
    }

    /// Its text without quotes, with nothing expanded.
    pub fn literal(&self) -> String {
        let text = |part: &Part| match part {
            Part::Bare(text) | Part::Quoted(text) => text.clone(),
            Part::Variable(name) => format!("${name}"),
            Part::OutputOf(_) => "$".to_owned(),
        };
        self.0.iter().map(text).collect()
    }

    /// One argument, or one for each alternative of `{a,b}`.
    pub fn expand(&self, variable: impl Fn(&str) -> String) -> Vec<String> {
        let is_short = self.literal().len() <= MAX_PATH;
        let mut arguments = vec![String::new()];
        for part in &self.0 {
            let endings = match part {
                Part::Bare(text) if is_short => alternatives(text),
                Part::Bare(text) | Part::Quoted(text) => vec![text.clone()],
                Part::Variable(name) => vec![variable(name)],
                Part::OutputOf(program) if program == "pwd" => vec![variable("PWD")],
                Part::OutputOf(program) if program == "mktemp" => vec![format!("/tmp/{UNKNOWN}")],
                Part::OutputOf(_) => vec![UNKNOWN.to_owned()],
            };
            let is_huge = arguments[0].len() > MAX_PATH && !matches!(part, Part::Bare(_) | Part::Quoted(_));
            match endings.as_slice() {
                _ if is_huge => arguments.iter_mut().for_each(|start| start.push_str(UNKNOWN)),
                [ending] => arguments.iter_mut().for_each(|start| start.push_str(ending)),
                _ if arguments.len() * endings.len() > MAX_ALTERNATIVES => return vec![UNKNOWN.to_owned()],
                _ => {
                    let join = |start| endings.iter().map(move |ending| format!("{start}{ending}"));
                    arguments = arguments.iter().flat_map(join).collect();
                }
            }
        }
        arguments
    }
}

/// One list in braces is spelled out. More of them, or a range, is left unknown.
fn alternatives(text: &str) -> Vec<String> {
    let braces = text.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match braces {
        Some((before, (list, after))) if list.contains(',') || list.contains("..") => {
            if !list.contains(',') || list.contains('{') || after.contains('{') {
                return vec![UNKNOWN.to_owned()];
            }
            list.split(',').map(|middle| format!("{before}{middle}{after}")).collect()
        }
        _ => vec![text.to_owned()],
    }
}

pub fn is_known(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&0)
}
