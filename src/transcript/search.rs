//! Looks for a word in a line, which is far cheaper than finding out what the line says.

use crate::session::Fields;

/// What follows the first `word` in a line.
macro_rules! after {
    ($line:expr, $word:literal) => {{
        // Making a searcher takes longer than searching most lines. A `LazyLock` would hold a
        // pointer, which the loader must fill in at every start.
        static WORD: std::sync::OnceLock<memchr::memmem::Finder<'_>> = std::sync::OnceLock::new();
        let finder = WORD.get_or_init(|| memchr::memmem::Finder::new($word));
        let line: &[u8] = $line;
        finder.find(line).map(|start| &line[start + $word.len()..])
    }};
}

/// Whether a line has `word`.
macro_rules! has {
    ($line:expr, $word:literal) => {
        $crate::transcript::after!($line, $word).is_some()
    };
}

pub(crate) use {after, has};

/// Whether a line may have one of the `wanted` fields, in a log where a word marks only the titles
/// and the prompts. The tools for tasks all have `todo` in their names, which their results repeat.
/// Any other field may be on any line.
pub fn is_worth_parsing(
    line: &[u8],
    wanted: Fields,
    may_be_title: impl FnOnce() -> bool,
    may_be_prompt: impl FnOnce() -> bool,
) -> bool {
    let searchable = Fields::TITLE | Fields::SINCE | Fields::PROMPT | Fields::TASKS;
    if !searchable.contains(wanted) {
        return true;
    }
    if wanted.contains(Fields::TITLE) && may_be_title() {
        return true;
    }
    if wanted.contains(Fields::TASKS) && has!(line, "todo") {
        return true;
    }
    wanted.intersects(Fields::SINCE | Fields::PROMPT) && may_be_prompt()
}
