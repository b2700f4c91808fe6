//! A word of shell text, and the arguments that it becomes.

use std::path::{Path, PathBuf};

/// Stands for text that only running the script would tell. No real argument can hold it.
pub const UNKNOWN: &str = "\0";
/// No path is longer, and a script that doubles a variable again and again must not build one.
pub const MAX_PATH: usize = 4096;
/// The most bytes that variables, substitutions and braces may make of one word.
const MAX_EXPANSION: usize = 1 << 20;
const MAX_ALTERNATIVES: usize = 1024;

#[derive(Debug, PartialEq, Eq)]
pub enum Part {
    Bare(String),
    Quoted(String),
    /// With any operator, as in `name%.rs`.
    Variable {
        name: String,
        is_quoted: bool,
    },
    /// What the `$(..)` with this number prints. Arithmetic has no number.
    Output {
        number: Option<usize>,
        is_quoted: bool,
    },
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

    /// Its text, if the shell passes that on as it stands, as it does most words.
    pub fn plain(&self) -> Option<&str> {
        self.bare()
            .filter(|text| !text.contains(['*', '?', '[', '{']))
    }

    /// Its text without quotes, with nothing expanded.
    pub fn literal(&self) -> String {
        let text = |part: &Part| match part {
            Part::Bare(text) | Part::Quoted(text) => text.clone(),
            Part::Variable { name, .. } => format!("${name}"),
            Part::Output { .. } => "$".to_owned(),
        };
        self.0.iter().map(text).collect()
    }

    /// The arguments that it becomes, before patterns are matched. `None` if they are too large to follow.
    pub fn expand(&self, value_of: impl Fn(&Part) -> String) -> Option<Vec<Argument>> {
        let is_assignment =
            matches!(self.0.first(), Some(Part::Bare(text)) if assignment(text).is_some());
        let (mut variants, mut size) = (vec![Arguments::default()], 0);
        for part in &self.0 {
            match part {
                Part::Bare(text) if !is_assignment => {
                    let endings = alternatives(text)?;
                    if endings.len() > 1 {
                        size = (size + text.len()) * endings.len();
                        variants = variants
                            .iter()
                            .flat_map(|start| vec![start.clone(); endings.len()])
                            .take(MAX_ALTERNATIVES + 1)
                            .collect();
                    }
                    variants
                        .iter_mut()
                        .zip(endings.iter().cycle())
                        .for_each(|(start, end)| start.push(end, true));
                }
                Part::Bare(text) | Part::Quoted(text) => variants
                    .iter_mut()
                    .for_each(|start| start.push(text, false)),
                Part::Variable { is_quoted, .. } | Part::Output { is_quoted, .. } => {
                    let value = value_of(part);
                    size += value.len() * variants.len();
                    let push = if *is_quoted || is_assignment {
                        Arguments::push_whole
                    } else {
                        Arguments::push_split
                    };
                    variants.iter_mut().for_each(|start| push(start, &value));
                }
            }
            let literal =
                variants[0].open.as_ref().map_or(0, |open| open.text.len()) * (variants.len() - 1);
            if size + literal > MAX_EXPANSION || variants.len() > MAX_ALTERNATIVES {
                return None;
            }
        }
        Some(
            variants
                .into_iter()
                .flat_map(|Arguments { done, open }| done.into_iter().chain(open))
                .collect(),
        )
    }
}

#[derive(Clone, Default)]
pub struct Argument {
    pub text: String,
    /// The text with its quoted parts escaped.
    pub pattern: String,
    /// Whether it has a wildcard outside quotes.
    pub is_pattern: bool,
}

/// The arguments of one word, as they grow.
#[derive(Clone, Default)]
struct Arguments {
    done: Vec<Argument>,
    open: Option<Argument>,
}

impl Arguments {
    fn push(&mut self, text: &str, is_bare: bool) {
        let open = self.open.get_or_insert_default();
        open.text.push_str(text);
        open.pattern.push_str(&if is_bare {
            text.replace("[^", "[!")
        } else {
            glob::Pattern::escape(text)
        });
        open.is_pattern |= is_bare && text.contains(['*', '?', '[']);
    }

    fn push_whole(&mut self, value: &str) {
        self.push(value, false);
    }

    fn push_split(&mut self, value: &str) {
        for (index, piece) in value.split(char::is_whitespace).enumerate() {
            if index > 0 {
                self.done.extend(self.open.take());
            }
            if !piece.is_empty() {
                self.push(piece, true);
            }
        }
    }
}

/// Spells out each `{a,b}` and `{1..3}`. `None` if that makes too many.
fn alternatives(text: &str) -> Option<Vec<String>> {
    let (mut done, mut open) = (Vec::new(), vec![text.to_owned()]);
    while let Some(text) = open.pop() {
        match first_braces(&text).filter(|_| text.len() <= MAX_PATH) {
            Some((before, items, after)) => open.extend(
                items
                    .iter()
                    .rev()
                    .map(|item| format!("{before}{item}{after}")),
            ),
            None => done.push(text),
        }
        if done.len() + open.len() > MAX_ALTERNATIVES {
            return None;
        }
    }
    Some(done)
}

/// The text before the first innermost list in braces, its items, and the text after it.
fn first_braces(text: &str) -> Option<(&str, Vec<String>, &str)> {
    text.match_indices('}')
        .take(MAX_ALTERNATIVES)
        .find_map(|(end, _)| {
            let (before, list) = text[..end].rsplit_once('{')?;
            let items = match list
                .split_once("..")
                .and_then(|(from, to)| from.parse::<u32>().ok().zip(to.parse().ok()))
            {
                Some((from, to)) => (from..=to)
                    .take(MAX_ALTERNATIVES + 1)
                    .map(|number| number.to_string())
                    .collect(),
                None if list.contains(',') => list.split(',').map(String::from).collect(),
                None => return None,
            };
            Some((before, items, &text[end + 1..]))
        })
}

/// The name and the value in `name=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=')
        .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
}

/// The value of `${name}`, `${name%suffix}`, `${name#prefix}` or `${name:-default}`.
pub fn parameter(spelled: &str, lookup: impl Fn(&str) -> String) -> String {
    let (name, operator) = spelled.split_at(
        spelled
            .find(['%', '#', ':', '/', '['])
            .unwrap_or(spelled.len()),
    );
    let value = lookup(name);
    if operator.is_empty() {
        return value;
    }
    let pattern = operator.trim_start_matches(['%', '#']);
    let mut cuts: Vec<_> = (0..=value.len().min(MAX_PATH))
        .filter(|cut| value.is_char_boundary(*cut))
        .collect();
    if operator.starts_with("##") || operator.starts_with('%') && !operator.starts_with("%%") {
        cuts.reverse();
    }
    let fits = |text: &str| glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(text));
    let rest = match operator.chars().next() {
        _ if matches!(operator, "[@]" | "[*]") => None,
        _ if value.contains(UNKNOWN) || operator.contains('$') || operator.len() > 64 => {
            Some(UNKNOWN)
        }
        Some('%') => cuts
            .iter()
            .find(|cut| fits(&value[**cut..]))
            .map(|cut| &value[..*cut]),
        Some('#') => cuts
            .iter()
            .find(|cut| fits(&value[..**cut]))
            .map(|cut| &value[*cut..]),
        _ if operator.starts_with(":-") => value.is_empty().then_some(&operator[2..]),
        _ if operator.starts_with(":?") => None,
        _ => Some(UNKNOWN),
    };
    rest.unwrap_or(&value).to_owned()
}

pub fn is_known(path: &Path) -> bool {
    !path.as_os_str().as_encoded_bytes().contains(&0)
}

/// A change of directory that can't be followed is taken to stay where it is.
pub fn known_part(directory: &Path) -> PathBuf {
    directory
        .components()
        .take_while(|part| is_known(part.as_ref()))
        .collect()
}
