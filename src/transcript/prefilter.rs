//! Rules a log out of a search by its bytes, at nearly the speed of reading them.
//!
//! A message comes from one line of JSON, so that line has each word that the message has. An ASCII
//! word stands there as it is, apart from its case. Only a word with an *odd* character can look
//! otherwise: one that folding drops or turns into a wanted letter, such as a colour code or `ß`.
//! So only those words are decoded and folded.

use std::cell::Cell;
use std::cmp::Reverse;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::HashMap;
use memchr::memmem::Finder;
use unicode_normalization::UnicodeNormalization;

use crate::base::byte_set::ByteSet;
use crate::base::caseless::{DOT_ABOVE, fold};
use crate::base::text;
use crate::input::Fault;
use crate::input::file::{self, MIB};

const CHUNK: usize = 128 << 10;
const LONGEST_LINE: u64 = 64 * MIB;
/// The bit that makes a letter lower case. Setting it in every byte is many times faster than
/// testing each, and can only let more files through to the real search.
const LOWER_CASE_BIT: u8 = 0x20;
/// Text is tested for being ASCII in blocks of this size, which is much faster than by the byte.
const ASCII_BLOCK: usize = 1024;
/// The bytes with which a UTF-8 character that is not ASCII begins.
const LEAD_BYTES: ByteSet = ByteSet(&[0xc0..=0xff]);

thread_local! {
    /// The two buffers of the last search. New ones for each log would have to be mapped and cleared.
    static SPARE_BUFFERS: Cell<(Vec<u8>, Vec<u8>)> = Cell::default();
}

/// False if one of the folded `texts` is in none of the files.
pub fn may_have(files: &[PathBuf], texts: &[&String]) -> Result<bool, Fault> {
    let (mut buffer, lower) = SPARE_BUFFERS.take();
    let mut prefilter = Prefilter {
        lower,
        ..Prefilter::new(texts)
    };
    for path in files {
        prefilter.read(path, &mut buffer)?;
    }
    let has_met_huge_line = buffer.len() > 2 * CHUNK;
    if !has_met_huge_line {
        SPARE_BUFFERS.set((buffer, prefilter.lower));
    }
    Ok(prefilter.missing.is_empty())
}

/// The words of one folded text, the longest first. There is at least one.
struct WantedText(Vec<Finder<'static>>);

impl WantedText {
    /// Whether one of the `lines` has all the words. `lower` is those lines in lower case.
    fn is_on_a_line(&self, lines: &[u8], lower: &[u8]) -> bool {
        let longest = &self.0[0];
        let others = &self.0[1..];
        let mut start = 0;
        while let Some(offset) = longest.find(&lower[start..]) {
            let line = line_around(lines, start + offset);
            start = line.end;
            let line = &lower[line];
            if others.iter().all(|word| word.find(line).is_some()) {
                return true;
            }
        }
        false
    }

    /// Whether each word is in a line itself, or among that line's folded words.
    fn is_in_either(&self, line: &[u8], folded_words: &[u8]) -> bool {
        let mut words = self.0.iter();
        words.all(|word| word.find(folded_words).is_some() || word.find(line).is_some())
    }
}

#[derive(Default)]
struct Prefilter {
    /// The texts that no line has had yet.
    missing: Vec<WantedText>,
    /// The lines that are being searched, with [`LOWER_CASE_BIT`] set.
    lower: Vec<u8>,
    /// The letters and marks in the texts that are not ASCII.
    wanted_non_ascii: Vec<char>,
    /// The cache of [`Self::is_odd`].
    oddness: HashMap<char, bool>,
}

impl Prefilter {
    fn new(texts: &[&String]) -> Self {
        let mut prefilter = Self::default();
        for text in texts {
            prefilter.add(text);
        }
        prefilter
    }

    fn add(&mut self, text: &str) {
        let mut words: Vec<_> = text
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        if words.is_empty() {
            return;
        }
        let letters = words.concat();
        self.wanted_non_ascii
            .extend(letters.nfd().filter(|c| !c.is_ascii()));
        words.sort_by_key(|word| Reverse(word.len()));
        let finders = words.iter().map(|word| Finder::new(word).into_owned());
        self.missing.push(WantedText(finders.collect()));
    }

    /// Searches a file, some whole lines at a time, until no text is missing.
    fn read(&mut self, path: &Path, buffer: &mut Vec<u8>) -> Result<(), Fault> {
        let (mut file, _) = file::open(path)?;
        let mut filled = 0;
        while !self.missing.is_empty() {
            buffer.resize(buffer.len().max(filled + CHUNK), 0);
            let count = file.read(&mut buffer[filled..filled + CHUNK])?;
            if count == 0 {
                self.search(&buffer[..filled]);
                break;
            }
            let fresh = filled..filled + count;
            filled = fresh.end;
            if let Some(index) = memchr::memrchr(b'\n', &buffer[fresh.clone()]) {
                let newline = fresh.start + index;
                self.search(&buffer[..newline]);
                buffer.copy_within(newline + 1..filled, 0);
                filled -= newline + 1;
            } else if filled as u64 >= LONGEST_LINE {
                return Err(Fault::TooLarge {
                    limit: LONGEST_LINE,
                });
            }
        }
        Ok(())
    }

    /// Removes from `missing` each text that one of the lines may have.
    fn search(&mut self, lines: &[u8]) {
        let non_ascii_blocks = self.copy_in_lower_case(lines);
        self.missing
            .retain(|text| !text.is_on_a_line(lines, &self.lower));

        let odd_positions = self.odd_positions(lines, non_ascii_blocks);
        let mut rest = odd_positions.as_slice();
        while let Some(&first) = rest.first() {
            let line = line_around(lines, first);
            let in_line;
            (in_line, rest) = rest.split_at(rest.partition_point(|position| *position < line.end));
            let folded = fold_words_at(lines, in_line);
            let line = &self.lower[line];
            self.missing
                .retain(|text| !text.is_in_either(line, folded.as_bytes()));
        }
    }

    /// Fills [`Self::lower`]. The same pass finds the blocks that are not ASCII, and returns those.
    fn copy_in_lower_case(&mut self, lines: &[u8]) -> Vec<Range<usize>> {
        self.lower.resize(lines.len(), 0);
        let blocks = lines
            .chunks(ASCII_BLOCK)
            .zip(self.lower.chunks_mut(ASCII_BLOCK));
        let mut non_ascii_blocks = Vec::new();
        for (number, (block, copy)) in blocks.enumerate() {
            let mut all_bits: u8 = 0;
            for (byte, lower) in block.iter().zip(copy) {
                *lower = byte | LOWER_CASE_BIT;
                all_bits |= byte;
            }
            if !all_bits.is_ascii() {
                let start = number * ASCII_BLOCK;
                non_ascii_blocks.push(start..start + block.len());
            }
        }
        non_ascii_blocks
    }

    /// Where the odd characters are, in order, whether they are escaped or not.
    fn odd_positions(&mut self, lines: &[u8], non_ascii_blocks: Vec<Range<usize>>) -> Vec<usize> {
        static ESCAPE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\\u"));
        let mut positions = Vec::new();
        for position in ESCAPE.find_iter(lines) {
            if self.is_odd_escape(&lines[position..]) {
                positions.push(position);
            }
        }
        for block in non_ascii_blocks {
            for offset in LEAD_BYTES.positions(&lines[block.clone()]) {
                let position = block.start + offset;
                if first_char(&lines[position..]).is_some_and(|c| self.is_odd(c)) {
                    positions.push(position);
                }
            }
        }
        positions.sort_unstable();
        positions
    }

    fn is_odd_escape(&mut self, bytes: &[u8]) -> bool {
        let Some(unit) = escaped_unit(bytes) else {
            return false;
        };
        match char::from_u32(unit) {
            Some(c) => self.is_odd(c),
            // Half of a surrogate pair is no character, and may belong to an odd one.
            None => true,
        }
    }

    fn is_odd(&mut self, c: char) -> bool {
        *self.oddness.entry(c).or_insert_with(|| {
            let folded = fold(c.encode_utf8(&mut [0; 4]));
            c == DOT_ABOVE
                || folded.is_empty()
                || folded.contains(|c: char| c.is_ascii_alphanumeric())
                || folded
                    .nfd()
                    .any(|part| self.wanted_non_ascii.contains(&part))
        })
    }
}

/// The words that have one of these ascending `positions`, decoded and folded.
fn fold_words_at(lines: &[u8], positions: &[usize]) -> String {
    let mut folded = String::new();
    let mut folded_up_to = 0;
    for &position in positions {
        if position >= folded_up_to {
            let word = word_around(lines, position);
            folded_up_to = word.end;
            push_folded(&lines[word], &mut folded);
        }
    }
    folded
}

fn line_around(lines: &[u8], position: usize) -> Range<usize> {
    let (before, after) = lines.split_at(position);
    let start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let length_after = memchr::memchr(b'\n', after).unwrap_or(after.len());
    start..position + length_after
}

fn word_around(lines: &[u8], position: usize) -> Range<usize> {
    let (before, after) = lines.split_at(position);
    let start = memchr::memrchr3(b' ', b'"', b'\n', before).map_or(0, |separator| separator + 1);
    let length_after = memchr::memchr3(b' ', b'"', b'\n', after).unwrap_or(after.len());
    start..position + length_after
}

/// Appends a part of a JSON string, decoded and folded. The part is decoded twice if need be,
/// since a call's arguments may be JSON within JSON.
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
fn escaped_unit(bytes: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(bytes.get(2..6)?).ok()?, 16).ok()
}

fn first_char(bytes: &[u8]) -> Option<char> {
    let length = bytes[0].leading_ones() as usize;
    str::from_utf8(bytes.get(..length)?).ok()?.chars().next()
}

/// Whether the prefilter lets through a line that has a text, for the fuzzer and the tests.
#[cfg(any(test, fuzzing))]
pub fn lets_through(line: &[u8], wanted: &str) -> bool {
    let mut prefilter = Prefilter::new(&[&fold(wanted)]);
    prefilter.search(line);
    prefilter.missing.is_empty()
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
    fn a_word_is_found_wherever_a_read_ends_and_not_in_what_an_earlier_log_has_left() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let may_have_word = |text: &str| {
            std::fs::write(&file, text).unwrap();
            may_have(&[file.path().to_owned()], &[&fold("strasse")]).unwrap()
        };
        for length in (CHUNK - 8..=CHUNK).chain([0, ASCII_BLOCK - 5, 3 * CHUNK]) {
            for word in ["Strasse", "Straße"] {
                assert!(may_have_word(&format!("{}{word}\n", " ".repeat(length))));
                assert!(!may_have_word("a way\n"));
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
