//! Finds where JSON values begin and end, and decodes only keys.
//!
//! Logs are mostly long strings that nobody asks for. serde_json takes several times as long to pass over those.

use std::borrow::Cow;

use super::{Json, MAX_DEPTH, MAX_MEMBERS};
use crate::input::Fault;

/// How much is checked of a value that is a string, an object or an array.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Values {
    /// All that JSON demands.
    Checked,
    /// Only that it ends.
    Skipped,
}

/// The text can't go on as it does. [`Scanner::fault`] says why.
pub struct Stop;

pub struct Scanner<'a> {
    source: &'a str,
    values: Values,
    position: usize,
    depth: usize,
    /// How many fields or items have been kept.
    kept: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(source: &'a str, values: Values) -> Self {
        Self {
            source,
            values,
            position: 0,
            depth: 0,
            kept: 0,
        }
    }

    /// Passes over blanks, and gives the byte after them.
    pub fn peek(&mut self) -> Option<u8> {
        while matches!(self.byte(), Some(b' ' | b'\t' | b'\n' | b'\r')) {
            self.position += 1;
        }
        self.byte()
    }

    pub fn value(&mut self) -> Result<Json<'a>, Stop> {
        let first = self.peek();
        let start = self.position;
        match first {
            Some(b'"') if self.values == Values::Skipped => self.skip_string()?,
            Some(b'"') => _ = self.check_string()?,
            Some(b'{' | b'[') if self.values == Values::Skipped => self.skip_brackets()?,
            Some(b'{') => self.object(None)?,
            Some(b'[') => self.array(None)?,
            Some(b't') => self.word(b"true")?,
            Some(b'f') => self.word(b"false")?,
            Some(b'n') => self.word(b"null")?,
            _ => self.number()?,
        }
        Ok(Json(&self.source[start..self.position]))
    }

    /// Passes over the object that begins here, and keeps its `fields` if they are wanted.
    pub fn object(
        &mut self,
        mut fields: Option<&mut Vec<(Cow<'a, str>, Json<'a>)>>,
    ) -> Result<(), Stop> {
        self.members(b'}', |scanner| {
            let key = scanner.key()?;
            let value = scanner.value()?;
            if let Some(fields) = &mut fields {
                scanner.count_member()?;
                fields.push((key, value));
            }
            Ok(())
        })
    }

    /// Scans an array, and collects its items if asked to.
    pub fn array(&mut self, mut items: Option<&mut Vec<Json<'a>>>) -> Result<(), Stop> {
        self.members(b']', |scanner| {
            let item = scanner.value()?;
            if let Some(items) = &mut items {
                scanner.count_member()?;
                items.push(item);
            }
            Ok(())
        })
    }

    fn count_member(&mut self) -> Result<(), Stop> {
        self.kept += 1;
        if self.kept > MAX_MEMBERS {
            Err(Stop)
        } else {
            Ok(())
        }
    }

    fn members(
        &mut self,
        closer: u8,
        mut member: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.position += 1;
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Stop);
        }
        if self.peek() != Some(closer) {
            member(self)?;
            while self.peek() == Some(b',') {
                self.position += 1;
                member(self)?;
            }
        }
        self.depth -= 1;
        self.expect(closer)
    }

    /// A key and its colon.
    fn key(&mut self) -> Result<Cow<'a, str>, Stop> {
        if self.peek() != Some(b'"') {
            return Err(Stop);
        }
        let start = self.position;
        let key = if self.check_string()? {
            Json(&self.source[start..self.position])
                .exact()
                .unwrap_or_default()
        } else {
            self.source[start + 1..self.position - 1].into()
        };
        self.peek();
        self.expect(b':')?;
        Ok(key)
    }

    /// Says whether the string has an escape.
    fn check_string(&mut self) -> Result<bool, Stop> {
        let mut has_escape = false;
        self.position += 1;
        loop {
            let rest = self.source.as_bytes()[self.position..].iter();
            self.position += rest
                .take_while(|byte| !matches!(byte, ..b' ' | b'"' | b'\\'))
                .count();
            if !self.take(b"\\") {
                return self.expect(b'"').map(|()| has_escape);
            }
            has_escape = true;
            let is_valid = self.take(br#""\/bfnrt"#)
                || self.take(b"u") && (0..4).all(|_| self.take(b"0123456789abcdefABCDEF"));
            if !is_valid {
                return Err(Stop);
            }
        }
    }

    fn skip_string(&mut self) -> Result<(), Stop> {
        let bytes = self.source.as_bytes();
        loop {
            let rest = &bytes[self.position + 1..];
            self.position += 1 + memchr::memchr(b'"', rest).unwrap_or(rest.len());
            let backslashes = bytes[..self.position]
                .iter()
                .rev()
                .take_while(|byte| **byte == b'\\')
                .count();
            if backslashes % 2 == 0 || self.byte().is_none() {
                return self.expect(b'"');
            }
        }
    }

    /// Passes over the object or array that begins here, by its brackets and strings alone.
    fn skip_brackets(&mut self) -> Result<(), Stop> {
        let outside = self.depth;
        loop {
            match self.byte().ok_or(Stop)? {
                b'"' => {
                    self.skip_string()?;
                    continue;
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            self.position += 1;
            if self.depth == outside {
                return Ok(());
            } else if self.depth > MAX_DEPTH {
                return Err(Stop);
            }
        }
    }

    fn number(&mut self) -> Result<(), Stop> {
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits()?;
        }
        Ok(())
    }

    fn digits(&mut self) -> Result<(), Stop> {
        let start = self.position;
        while self.byte().is_some_and(|byte| byte.is_ascii_digit()) {
            self.position += 1;
        }
        if self.position == start {
            Err(Stop)
        } else {
            Ok(())
        }
    }

    fn word(&mut self, word: &[u8]) -> Result<(), Stop> {
        word.iter().try_for_each(|byte| self.expect(*byte))
    }

    fn expect(&mut self, byte: u8) -> Result<(), Stop> {
        if self.byte() != Some(byte) {
            return Err(Stop);
        }
        self.position += 1;
        Ok(())
    }

    /// Passes over the next byte, if it is one of these.
    fn take(&mut self, choices: &[u8]) -> bool {
        let is_taken = choices.iter().any(|choice| self.byte() == Some(*choice));
        self.position += usize::from(is_taken);
        is_taken
    }

    fn byte(&self) -> Option<u8> {
        self.source.as_bytes().get(self.position).copied()
    }

    /// Why it has stopped.
    pub fn fault(&self) -> Fault {
        if self.depth > MAX_DEPTH {
            return Fault::TooDeep;
        }
        if self.kept > MAX_MEMBERS {
            return Fault::TooMany;
        }
        if self.byte().is_none() {
            return Fault::Cut;
        }
        let before = &self.source.as_bytes()[..self.position];
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
        Fault::Syntax {
            line: memchr::memchr_iter(b'\n', before).count() + 1,
            column: self.position - line_start + 1,
        }
    }
}
