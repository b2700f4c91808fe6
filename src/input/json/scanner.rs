//! Finds where JSON values begin and end, and decodes only keys.
//!
//! Logs are mostly long strings that nobody asks for, and serde_json takes several times as long to
//! skip those.

use std::borrow::Cow;

use super::{Json, MAX_DEPTH, MAX_MEMBERS};
use crate::base::byte_set::{ByteSet, just};
use crate::input::Fault;

/// The bytes that don't stand for themselves in a string. A control character is invalid there.
const SPECIAL_IN_STRING: ByteSet = ByteSet(&[0..=0x1f, just(b'"'), just(b'\\')]);
const QUOTE: ByteSet = ByteSet(&[just(b'"')]);

/// How closely the scanner looks at a value that is a string, an object or an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Validation {
    /// The value must be valid JSON.
    Full,
    /// The value must only come to an end, which is much quicker to check. The lines of logs are
    /// scanned this way, and so are the values within a text that has been scanned before.
    EndOnly,
}

/// The scanner has met an error, and stays where it is. [`JsonScanner::fault`] describes the error.
pub struct Stopped;

/// The keys and values of an object, in the order of the source.
pub type FieldList<'a> = Vec<(Cow<'a, str>, Json<'a>)>;

enum StringContent {
    Plain,
    HasEscapes,
}

pub struct JsonScanner<'a> {
    source: &'a str,
    validation: Validation,
    position: usize,
    depth: usize,
    /// How many fields or items have been collected.
    collected: usize,
}

impl<'a> JsonScanner<'a> {
    pub fn new(source: &'a str, validation: Validation) -> Self {
        Self {
            source,
            validation,
            position: 0,
            depth: 0,
            collected: 0,
        }
    }

    /// Skips white space, and returns the byte after it without consuming that.
    pub fn peek_token(&mut self) -> Option<u8> {
        self.skip_whitespace();
        self.peek()
    }

    /// Scans the next value, and returns its source text.
    pub fn scan_value(&mut self) -> Result<Json<'a>, Stopped> {
        let first = self.peek_token();
        let start = self.position;
        match first {
            Some(b'"') if self.validation == Validation::EndOnly => self.skip_string()?,
            Some(b'"') => {
                self.scan_string()?;
            }
            Some(b'{' | b'[') if self.validation == Validation::EndOnly => self.skip_brackets()?,
            Some(b'{') => self.scan_object(None)?,
            Some(b'[') => self.scan_array(None)?,
            Some(b't') => self.expect_word(b"true")?,
            Some(b'f') => self.expect_word(b"false")?,
            Some(b'n') => self.expect_word(b"null")?,
            _ => self.scan_number()?,
        }
        Ok(Json(&self.source[start..self.position]))
    }

    /// Scans the object that begins here, and collects its fields if given a list.
    pub fn scan_object(&mut self, mut fields: Option<&mut FieldList<'a>>) -> Result<(), Stopped> {
        self.scan_members(b'}', |scanner| {
            let key = scanner.scan_key()?;
            let value = scanner.scan_value()?;
            if let Some(fields) = &mut fields {
                scanner.count_collected()?;
                fields.push((key, value));
            }
            Ok(())
        })
    }

    /// Scans the array that begins here, and collects its items if given a list.
    pub fn scan_array(&mut self, mut items: Option<&mut Vec<Json<'a>>>) -> Result<(), Stopped> {
        self.scan_members(b']', |scanner| {
            let item = scanner.scan_value()?;
            if let Some(items) = &mut items {
                scanner.count_collected()?;
                items.push(item);
            }
            Ok(())
        })
    }

    /// The reason why the scanner has stopped, worked out from the state in which it was left.
    pub fn fault(&self) -> Fault {
        if self.depth > MAX_DEPTH {
            return Fault::TooDeep;
        }
        if self.collected > MAX_MEMBERS {
            return Fault::TooManyMembers;
        }
        if self.peek().is_none() {
            return Fault::Truncated;
        }
        let scanned = &self.source.as_bytes()[..self.position];
        let line_start = match memchr::memrchr(b'\n', scanned) {
            Some(newline) => newline + 1,
            None => 0,
        };
        Fault::Syntax {
            line: memchr::memchr_iter(b'\n', scanned).count() + 1,
            column: self.position - line_start + 1,
        }
    }

    fn count_collected(&mut self) -> Result<(), Stopped> {
        self.collected += 1;
        if self.collected > MAX_MEMBERS {
            return Err(Stopped);
        }
        Ok(())
    }

    /// Scans an opening bracket, members with commas between them, and the closing bracket.
    fn scan_members(
        &mut self,
        closing_bracket: u8,
        mut scan_member: impl FnMut(&mut Self) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        self.position += 1;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Stopped);
        }
        if self.peek_token() != Some(closing_bracket) {
            scan_member(self)?;
            while self.peek_token() == Some(b',') {
                self.position += 1;
                scan_member(self)?;
            }
        }
        self.depth -= 1;
        self.expect(closing_bracket)
    }

    /// Scans a key and the colon after it, and returns the decoded key.
    fn scan_key(&mut self) -> Result<Cow<'a, str>, Stopped> {
        if self.peek_token() != Some(b'"') {
            return Err(Stopped);
        }
        let start = self.position;
        let key = match self.scan_string()? {
            StringContent::Plain => Cow::Borrowed(&self.source[start + 1..self.position - 1]),
            StringContent::HasEscapes => {
                let quoted = Json(&self.source[start..self.position]);
                quoted.exact().unwrap_or_default()
            }
        };
        self.skip_whitespace();
        self.expect(b':')?;
        Ok(key)
    }

    /// Scans the string that begins here, and checks every character and escape in it.
    fn scan_string(&mut self) -> Result<StringContent, Stopped> {
        let mut content = StringContent::Plain;
        self.position += 1;
        loop {
            let rest = &self.source.as_bytes()[self.position..];
            self.position += SPECIAL_IN_STRING.gap_length(rest);
            if !self.accept_any(b"\\") {
                self.expect(b'"')?;
                return Ok(content);
            }
            self.scan_escape()?;
            content = StringContent::HasEscapes;
        }
    }

    /// Scans what follows a backslash.
    fn scan_escape(&mut self) -> Result<(), Stopped> {
        if self.accept_any(br#""\/bfnrt"#) {
            return Ok(());
        }
        self.expect(b'u')?;
        for _ in 0..4 {
            if !self.accept_any(b"0123456789abcdefABCDEF") {
                return Err(Stopped);
            }
        }
        Ok(())
    }

    /// Skips the string that begins here, by its quotes alone.
    fn skip_string(&mut self) -> Result<(), Stopped> {
        let rest = &self.source.as_bytes()[self.position + 1..];
        for index in QUOTE.positions(rest) {
            if !ends_in_escape(&rest[..index]) {
                self.position += 1 + index + 1;
                return Ok(());
            }
        }
        self.position = self.source.len();
        Err(Stopped)
    }

    /// Skips the object or array that begins here, by its brackets and strings alone.
    fn skip_brackets(&mut self) -> Result<(), Stopped> {
        let outer_depth = self.depth;
        loop {
            match self.peek().ok_or(Stopped)? {
                b'"' => {
                    self.skip_string()?;
                    continue;
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            self.position += 1;
            if self.depth == outer_depth {
                return Ok(());
            }
            if self.depth > MAX_DEPTH {
                return Err(Stopped);
            }
        }
    }

    fn scan_number(&mut self) -> Result<(), Stopped> {
        self.accept_any(b"-");
        if !self.accept_any(b"0") {
            self.expect_digits()?;
        }
        if self.accept_any(b".") {
            self.expect_digits()?;
        }
        if self.accept_any(b"eE") {
            self.accept_any(b"+-");
            self.expect_digits()?;
        }
        Ok(())
    }

    /// Consumes one digit or more.
    fn expect_digits(&mut self) -> Result<(), Stopped> {
        let start = self.position;
        while self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            self.position += 1;
        }
        if self.position == start {
            return Err(Stopped);
        }
        Ok(())
    }

    fn expect_word(&mut self, word: &[u8]) -> Result<(), Stopped> {
        for byte in word {
            self.expect(*byte)?;
        }
        Ok(())
    }

    fn expect(&mut self, byte: u8) -> Result<(), Stopped> {
        if self.peek() != Some(byte) {
            return Err(Stopped);
        }
        self.position += 1;
        Ok(())
    }

    /// Consumes the next byte if it is one of `choices`, and says whether it was.
    fn accept_any(&mut self, choices: &[u8]) -> bool {
        let is_match = choices.iter().any(|choice| self.peek() == Some(*choice));
        if is_match {
            self.position += 1;
        }
        is_match
    }

    fn skip_whitespace(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.position += 1;
        }
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.position).copied()
    }
}

/// Whether the text ends in an odd number of backslashes, which escapes the byte after it.
fn ends_in_escape(text: &[u8]) -> bool {
    let backslashes = text.iter().rev().take_while(|byte| **byte == b'\\').count();
    backslashes % 2 == 1
}
