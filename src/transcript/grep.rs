//! Looks for texts in a conversation, in any letter case and Unicode form.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use unicode_segmentation::UnicodeSegmentation;

use super::entry::UNEXPLAINED_FAILURE;
use super::handle::Transcript;
use super::masked::Masker;
use super::strand::{Role, Strand};
use super::{patch, prefilter};
use crate::base::caseless::{self, fold};
use crate::base::secret::MASK;
use crate::base::text;
use crate::input::Fault;

/// How many characters an excerpt has before the match, and how many in all.
const EXCERPT_LEAD: usize = 40;
const EXCERPT_LENGTH: usize = 160;
/// An excerpt is cut from this many characters, since cleaning may drop some.
const EXCERPT_SOURCE_LENGTH: usize = 240;

/// Texts that must all occur.
#[derive(Clone, Default)]
pub struct Grep {
    /// The texts, with their case and Unicode form folded.
    texts: Vec<String>,
}

impl Grep {
    pub fn new(texts: &[String]) -> Self {
        Self {
            texts: texts.iter().map(|text| fold(text)).collect(),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        if self.texts.is_empty() {
            return true;
        }
        let folded = fold(text);
        self.texts.iter().all(|wanted| folded.contains(wanted))
    }

    pub fn matches_any(&self, text: &str) -> bool {
        let folded = fold(text);
        self.texts.iter().any(|wanted| folded.contains(wanted))
    }

    /// Whether a text may match once it is masked. This spares masking the others.
    pub fn may_match(&self, raw: &str) -> bool {
        if self.texts.is_empty() {
            return true;
        }
        let folded = fold(raw);
        self.texts
            .iter()
            .all(|wanted| has_unmasked_parts(&folded, wanted))
    }

    /// False if the bytes of the transcript's files, and its sub-agents', show that one of the texts
    /// is in none of them.
    pub fn may_be_in(&self, transcript: &dyn Transcript) -> bool {
        self.texts.is_empty() || may_have(transcript, &self.texts)
    }

    /// An excerpt around the first text, if each text is in the title or in some message.
    pub fn search(
        &self,
        title: Option<&str>,
        transcript: Option<&Arc<dyn Transcript>>,
    ) -> Result<Option<String>, Fault> {
        let mut found = Vec::from_iter(title.map(String::from));
        let mut missing = self.texts.clone();
        remove_found(&mut missing, title.unwrap_or_default());
        if let Some(transcript) = transcript
            && !missing.is_empty()
            && may_have(transcript.as_ref(), &missing)
        {
            found.extend(messages_with(transcript, missing)?);
        }
        // Masking may have taken a match away since. A search must not confirm a secret.
        if !self.are_all_in(&found) {
            return Ok(None);
        }
        Ok(found.iter().find_map(|text| excerpt(text, &self.texts[0])))
    }

    fn are_all_in(&self, found: &[String]) -> bool {
        let mut missing = self.texts.clone();
        for text in found {
            remove_found(&mut missing, text);
        }
        missing.is_empty()
    }
}

/// For each of the `missing` texts, the newest message that has it, masked.
fn messages_with(
    transcript: &Arc<dyn Transcript>,
    mut missing: Vec<String>,
) -> Result<Vec<String>, Fault> {
    let mut strands = vec![Strand::new(Arc::clone(transcript), Role::Session)];
    strands.extend(strands[0].subagents(None)?);
    let mut masker = Masker::default();
    let mut found = Vec::new();
    for strand in &strands {
        masker.read(strand, &mut |masker, mut message| {
            let folded = fold(&message.text);
            if missing
                .iter()
                .any(|wanted| has_unmasked_parts(&folded, wanted))
            {
                masker.mask_message(&mut message);
                if remove_found(&mut missing, &message.text) {
                    found.push(message.text);
                }
            }
            if missing.is_empty() {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })?;
        if missing.is_empty() {
            break;
        }
    }
    masker.finish(&strands, found.iter_mut().collect())?;
    Ok(found)
}

/// Removes from `missing` the texts that occur in `text`, and says whether there were any.
fn remove_found(missing: &mut Vec<String>, text: &str) -> bool {
    let folded = fold(text);
    let count = missing.len();
    missing.retain(|wanted| !folded.contains(wanted));
    missing.len() < count
}

/// A text that the user copied from `log` may have a mask in it, which no log has.
fn has_unmasked_parts(folded: &str, wanted: &str) -> bool {
    wanted.split(MASK).all(|part| folded.contains(part))
}

fn may_have(transcript: &dyn Transcript, texts: &[String]) -> bool {
    let Some(files) = all_plain_files(transcript) else {
        return true;
    };
    let logged: Vec<_> = texts.iter().filter(|text| !is_our_wording(text)).collect();
    // A file that can't be read is left for the real reading to report.
    prefilter::may_have(&files, &logged).unwrap_or(true)
}

fn all_plain_files(transcript: &dyn Transcript) -> Option<Vec<PathBuf>> {
    let mut files = transcript.plain_files()?;
    for subagent in transcript.subagents(Timestamp::UNIX_EPOCH).ok()? {
        files.extend(subagent.plain_files()?);
    }
    Some(files)
}

/// Whether a text is part of a message that squadrant supplies, and so is in no log.
fn is_our_wording(text: &str) -> bool {
    let is_in_heading = text.contains('(') && patch::HEADING_WORDS.contains(text);
    is_in_heading || (text.contains(' ') && UNEXPLAINED_FAILURE.contains(text))
}

/// The part of a text around `wanted`, if that is in it.
fn excerpt(text: &str, wanted: &str) -> Option<String> {
    let line = caseless::single_spaced(text);
    let folded_offset = fold(&line).find(wanted)?;
    let start = letters_before(&line, folded_offset).saturating_sub(EXCERPT_LEAD);
    let ellipsis = if start > 0 { "…" } else { "" };
    let part: String = line
        .graphemes(true)
        .skip(start)
        .take(EXCERPT_SOURCE_LENGTH)
        .collect();
    text::clean_within(&format!("{ellipsis}{part}"), EXCERPT_LENGTH)
}

/// How many letters of a line come before an offset in its folded form, whose length may differ.
fn letters_before(line: &str, folded_offset: usize) -> usize {
    let mut folded_length = 0;
    let mut count = 0;
    for letter in line.graphemes(true) {
        folded_length += if letter.is_ascii() {
            letter.len()
        } else {
            fold(letter).len()
        };
        if folded_length > folded_offset {
            break;
        }
        count += 1;
    }
    count
}
