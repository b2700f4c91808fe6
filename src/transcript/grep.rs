//! Looks for texts in a conversation, in any letter case.

use std::io::Read;
use std::ops::ControlFlow;
use std::path::Path;

use memchr::memmem::Finder;

use super::conversation;
use super::handle::Transcript;
use crate::base::text;
use crate::input::{Fault, file};

const CHUNK: usize = 64 << 10;
/// The bit that makes a letter lower case. Setting it in every byte, a block at a time, is many times faster than
/// testing each, and can only let more files through to the real search.
const LOWER: u8 = 0x20;
const BLOCK: usize = 16;
/// How many characters an excerpt has before the match.
const LEAD: usize = 40;

/// Texts that must all occur.
#[derive(Clone, Default)]
pub struct Grep {
    /// In lower case.
    texts: Vec<String>,
}

impl Grep {
    pub fn new(texts: &[String]) -> Self {
        Self { texts: texts.iter().map(|text| text.to_lowercase()).collect() }
    }

    pub fn matches(&self, text: &str) -> bool {
        let lower = if self.texts.is_empty() { String::new() } else { text.to_lowercase() };
        self.texts.iter().all(|wanted| lower.contains(wanted))
    }

    /// False if the bytes of the transcript's files show that one of the texts is not in it.
    pub fn may_be_in(&self, transcript: &dyn Transcript) -> bool {
        self.texts.is_empty() || may_have(transcript, &self.texts)
    }

    pub fn matches_any(&self, text: &str) -> bool {
        let lower = text.to_lowercase();
        self.texts.iter().any(|wanted| lower.contains(wanted))
    }

    /// An excerpt around the first text, if each is in the title or in something that was said.
    pub fn search(
        &self,
        title: Option<&str>,
        transcript: Option<&dyn Transcript>,
    ) -> Result<Option<String>, Fault> {
        let (mut missing, mut found) = (self.texts.clone(), None);
        let mut look = |missing: &mut Vec<String>, raw: &str| {
            // A secret is no match, or a search would give it away.
            let has_one = |lower: String| missing.iter().any(|wanted| lower.contains(wanted));
            if let Some(safe) = has_one(raw.to_lowercase()).then(|| text::clean_lines(raw)) {
                let lower = safe.to_lowercase();
                missing.retain(|wanted| !lower.contains(wanted));
                found = found
                    .take()
                    .or_else(|| excerpt(&safe, lower[..lower.find(&self.texts[0])?].chars().count()));
            }
        };
        look(&mut missing, title.unwrap_or_default());
        if let Some(transcript) =
            transcript.filter(|transcript| !missing.is_empty() && may_have(*transcript, &missing))
        {
            conversation::read(transcript, &mut |said| {
                look(&mut missing, &said.text);
                if missing.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
        }
        Ok(found.filter(|_| missing.is_empty()))
    }
}

fn excerpt(text: &str, position: usize) -> Option<String> {
    let start = position.saturating_sub(LEAD);
    let part: String = text.chars().skip(start).take(6 * LEAD).collect();
    text::clean_within(&format!("{}{part}", if start > 0 { "…" } else { "" }), 4 * LEAD)
}

fn may_have(transcript: &dyn Transcript, texts: &[String]) -> bool {
    // An agent may escape any other character.
    let is_never_escaped = |c: char| c.is_ascii_alphanumeric() || " -_.,:".contains(c);
    let runs =
        texts.iter().filter_map(|text| text.split(|c| !is_never_escaped(c)).max_by_key(|run| run.len()));
    let finder = |run: &str| Finder::new(&Vec::from_iter(run.bytes().map(|byte| byte | LOWER))).into_owned();
    let mut missing: Vec<_> = runs.filter(|run| !run.is_empty()).map(finder).collect();
    let Some(files) = transcript.plain_files() else { return true };
    // A file that can't be read is left for the real reading to report.
    files.iter().any(|path| strike_found(path, &mut missing).is_err() || missing.is_empty())
}

fn strike_found(path: &Path, missing: &mut Vec<Finder<'_>>) -> Result<(), Fault> {
    let overlap = missing.iter().map(|finder| finder.needle().len()).max().unwrap_or(0);
    let (mut file, mut buffer, mut kept) =
        (file::open(path)?.0, vec![0; (CHUNK + overlap).next_multiple_of(BLOCK)], 0);
    while !missing.is_empty()
        && let count @ 1.. = file.read(&mut buffer[kept..])?
    {
        let end = kept + count;
        for block in buffer[..end.next_multiple_of(BLOCK)].as_chunks_mut::<BLOCK>().0 {
            *block = (u128::from_ne_bytes(*block) | u128::from_ne_bytes([LOWER; BLOCK])).to_ne_bytes();
        }
        missing.retain(|finder| finder.find(&buffer[..end]).is_none());
        kept = overlap.min(end);
        buffer.copy_within(end - kept..end, 0);
    }
    Ok(())
}
