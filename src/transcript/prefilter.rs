//! Rules a log out of a search by its bytes, at nearly the speed of reading them.
//!
//! A row comes from one line of JSON, so that line has each run of letters and digits that the row has. An ASCII run
//! stands there as it is, but for its case. The exception is a word with an odd character, such as `ß`, a colour code
//! or a wanted letter that is not ASCII, and only those words are folded.

use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

use crate::base::caseless::{DOT_ABOVE, fold};
use crate::base::text;
use crate::input::Fault;
use crate::input::file::{self, MIB};

const CHUNK: usize = 64 << 10;
const LONGEST_LINE: u64 = 64 * MIB;
/// The bit that makes a letter lower case. Setting it in every byte is many times faster than testing each, and can
/// only let more files through to the real search.
const LOWER: u8 = 0x20;

/// The words of a folded text, the longest first.
struct Words(Vec<Finder<'static>>);

/// False if one of the folded `texts` is in none of the files.
pub fn may_have(files: &[PathBuf], texts: &[&String]) -> Result<bool, Fault> {
    let mut search = Search::new(texts);
    for path in files {
        search.read(path)?;
    }
    Ok(search.missing.is_empty())
}

#[derive(Default)]
struct Search {
    missing: Vec<Words>,
    /// The lines that are being searched, with [`LOWER`] set.
    lower: Vec<u8>,
    /// The letters and marks of the texts that are not ASCII.
    rare: Vec<char>,
    is_odd: HashMap<char, bool>,
}

impl Search {
    fn new(texts: &[&String]) -> Self {
        let mut search = Self::default();
        for text in texts {
            let mut words: Vec<_> = text
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !word.is_empty())
                .collect();
            search
                .rare
                .extend(words.concat().nfd().filter(|c| !c.is_ascii()));
            words.sort_by_key(|word| std::cmp::Reverse(word.len()));
            if !words.is_empty() {
                search.missing.push(Words(
                    words
                        .iter()
                        .map(|word| Finder::new(word).into_owned())
                        .collect(),
                ));
            }
        }
        search
    }

    fn read(&mut self, path: &Path) -> Result<(), Fault> {
        let mut file = file::open(path)?.0;
        let mut buffer = vec![0; CHUNK];
        let mut filled = 0;
        while !self.missing.is_empty() {
            let count = file.read(&mut buffer[filled..])?;
            if count == 0 {
                self.strike_found(&buffer[..filled]);
                break;
            }
            let newline =
                memchr::memrchr(b'\n', &buffer[filled..filled + count]).map(|index| filled + index);
            filled += count;
            if let Some(newline) = newline {
                self.strike_found(&buffer[..newline]);
                buffer.copy_within(newline + 1..filled, 0);
                filled -= newline + 1;
            } else if filled as u64 >= LONGEST_LINE {
                return Err(Fault::TooLarge {
                    limit: LONGEST_LINE,
                });
            }
            buffer.resize(buffer.len().max(filled + CHUNK / 2), 0);
        }
        Ok(())
    }

    fn strike_found(&mut self, lines: &[u8]) {
        self.lower.clear();
        self.lower.extend(lines.iter().map(|byte| byte | LOWER));
        self.missing
            .retain(|words| !words.are_on_a_line(lines, &self.lower));

        let mut odd = self.odd_positions(lines).into_iter().peekable();
        while let Some(&first) = odd.peek() {
            let line = line_around(lines, first);
            let mut folded = String::new();
            let mut folded_up_to = 0;
            while let Some(position) = odd.next_if(|position| *position < line.end) {
                if position >= folded_up_to {
                    let word = word_around(lines, position);
                    folded_up_to = word.end;
                    push_folded(&lines[word], &mut folded);
                }
            }
            let is_there = |word: &Finder<'_>| {
                word.find(folded.as_bytes())
                    .or_else(|| word.find(&self.lower[line.clone()]))
                    .is_some()
            };
            self.missing.retain(|words| !words.0.iter().all(is_there));
        }
    }

    /// Where the characters are that folding drops, or turns into what may be wanted.
    fn odd_positions(&mut self, lines: &[u8]) -> Vec<usize> {
        static ESCAPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\\u"));
        const BLOCK: usize = 256;
        let mut positions = Vec::new();
        for position in ESCAPE.find_iter(lines) {
            // Half of a surrogate pair is no character, and may belong to an odd one.
            if escaped(&lines[position..])
                .is_some_and(|unit| char::from_u32(unit).is_none_or(|c| self.is_odd(c)))
            {
                positions.push(position);
            }
        }
        for (number, block) in lines
            .chunks(BLOCK)
            .enumerate()
            .filter(|(_, block)| !block.is_ascii())
        {
            for position in (number * BLOCK..).take(block.len()) {
                if lines[position] >= 0xc0
                    && first_char(&lines[position..]).is_some_and(|c| self.is_odd(c))
                {
                    positions.push(position);
                }
            }
        }
        positions.sort_unstable();
        positions
    }

    fn is_odd(&mut self, c: char) -> bool {
        *self.is_odd.entry(c).or_insert_with(|| {
            let folded = fold(c.encode_utf8(&mut [0; 4]));
            c == DOT_ABOVE
                || folded.is_empty()
                || folded.contains(|c: char| c.is_ascii_alphanumeric())
                || folded.nfd().any(|part| self.rare.contains(&part))
        })
    }
}

impl Words {
    fn are_on_a_line(&self, lines: &[u8], lower: &[u8]) -> bool {
        let mut start = 0;
        while let Some(offset) = self.0[0].find(&lower[start..]) {
            let line = line_around(lines, start + offset);
            if self.0[1..]
                .iter()
                .all(|word| word.find(&lower[line.clone()]).is_some())
            {
                return true;
            }
            start = line.end;
        }
        false
    }
}

fn line_around(lines: &[u8], position: usize) -> Range<usize> {
    let start = memchr::memrchr(b'\n', &lines[..position]).map_or(0, |newline| newline + 1);
    start..memchr::memchr(b'\n', &lines[position..]).map_or(lines.len(), |length| position + length)
}

fn word_around(lines: &[u8], position: usize) -> Range<usize> {
    let start = memchr::memrchr3(b' ', b'"', b'\n', &lines[..position]).map_or(0, |end| end + 1);
    start
        ..memchr::memchr3(b' ', b'"', b'\n', &lines[position..])
            .map_or(lines.len(), |length| position + length)
}

/// Appends a part of a JSON string, decoded and folded. A call's arguments may be JSON within JSON.
fn push_folded(word: &[u8], folded: &mut String) {
    let mut word = text::lossy(word).into_owned();
    for _level in 0..2 {
        // The word may have ended in the middle of an escaped quote.
        let quoted = format!("\"{}\"", word.trim_end_matches('\\'));
        word = serde_json::from_str(&quoted).unwrap_or(word);
        folded.push_str(&fold(&word));
        folded.push(' ');
        if !word.contains("\\u") {
            break;
        }
    }
}

/// The UTF-16 unit in the `\uXXXX` at the start.
fn escaped(bytes: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(bytes.get(2..6)?).ok()?, 16).ok()
}

fn first_char(bytes: &[u8]) -> Option<char> {
    let length = bytes[0].leading_ones() as usize;
    str::from_utf8(bytes.get(..length)?).ok()?.chars().next()
}

/// Whether the prefilter lets through a line that has a text, for the fuzzer and the tests.
#[cfg(any(test, fuzzing))]
pub fn lets_through(line: &[u8], wanted: &str) -> bool {
    let mut search = Search::new(&[&fold(wanted)]);
    search.strike_found(line);
    search.missing.is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_is_ruled_out_of_a_line_that_has_it_however_that_is_escaped() {
        let pieces = [
            "ab",
            "C",
            "ß",
            "İ",
            "I\u{307}",
            "ﬁ",
            "Ａ",
            "𝐀",
            "é",
            "e\u{301}",
            "\u{200b}",
            "\x1b[1m",
            "\x1b]8;;u\x1b\\",
            " ",
            "\n",
            "\"",
            "\\",
            "/",
            "結",
            "7",
            "\u{2f00}",
            "ｶﾞ",
            "\u{301}",
            "Σ",
            "\u{1112}",
            "\u{1161}",
            "한",
            "µ",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let text: String = (0..6)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            let plain = serde_json::to_string(&text).unwrap();
            let mut ascii = String::new();
            for c in plain.chars() {
                if c.is_ascii() {
                    ascii.push(c)
                } else {
                    text::push_unicode_escape(&mut ascii, c)
                }
            }
            for line in [
                serde_json::to_string(&plain).unwrap(),
                serde_json::to_string(&ascii).unwrap(),
                plain,
                ascii,
            ] {
                assert!(lets_through(line.as_bytes(), &text), "{line}");
            }
        }
    }

    #[test]
    fn words_on_different_lines_are_ruled_out() {
        assert!(lets_through(b"a\nthe Bug in the CART\n", "cart bug"));
        assert!(!lets_through("cart Straße\nbug".as_bytes(), "cart bug"));
        assert!(
            !lets_through("cafe\né 結\n帳".as_bytes(), "café")
                && !lets_through("結 帳".as_bytes(), "結帳")
        );
    }
}
