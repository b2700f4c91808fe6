//! Looks for a word in a line, which is far cheaper than finding out what the line says.

/// What follows the first `word` in a line.
macro_rules! after {
    ($line:expr, $word:literal) => {{
        // Making a searcher takes longer than searching most lines.
        static WORD: std::sync::LazyLock<memchr::memmem::Finder<'_>> =
            std::sync::LazyLock::new(|| memchr::memmem::Finder::new($word));
        let line: &[u8] = $line;
        WORD.find(line).map(|start| &line[start + $word.len()..])
    }};
}

/// Whether a line has `word`.
macro_rules! has {
    ($line:expr, $word:literal) => {
        $crate::transcript::after!($line, $word).is_some()
    };
}

pub(crate) use {after, has};
