//! Looks for texts in a conversation, in any letter case and Unicode form.

use std::ops::ControlFlow;

use unicode_segmentation::UnicodeSegmentation;

use super::entry::UNEXPLAINED_FAILURE;
use super::handle::Transcript;
use super::masked::Masker;
use super::prefilter;
use crate::base::caseless::{self, fold};
use crate::base::secret::MASK;
use crate::base::text;
use crate::input::Fault;

/// How many characters an excerpt has before the match.
const LEAD: usize = 40;

/// Texts that must all occur.
#[derive(Clone, Default)]
pub struct Grep {
    /// Folded.
    texts: Vec<String>,
}

impl Grep {
    pub fn new(texts: &[String]) -> Self {
        Self {
            texts: texts.iter().map(|text| fold(text)).collect(),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        self.texts.is_empty() || {
            let folded = fold(text);
            self.texts.iter().all(|wanted| folded.contains(wanted))
        }
    }

    pub fn matches_any(&self, text: &str) -> bool {
        let folded = fold(text);
        self.texts.iter().any(|wanted| folded.contains(wanted))
    }

    /// Whether a text may match once it is masked. This spares masking the others.
    pub fn may_match(&self, raw: &str) -> bool {
        self.texts.is_empty() || {
            let folded = fold(raw);
            self.texts
                .iter()
                .all(|wanted| has_unmasked_parts(&folded, wanted))
        }
    }

    /// False if the bytes of the transcript's files show that one of the texts is not in it.
    pub fn may_be_in(&self, transcript: &dyn Transcript) -> bool {
        self.texts.is_empty() || may_have(transcript, &self.texts)
    }

    /// An excerpt around the first text, if each is in the title or in something that was said.
    pub fn search(
        &self,
        title: Option<&str>,
        transcript: Option<&dyn Transcript>,
    ) -> Result<Option<String>, Fault> {
        let mut found = Vec::from_iter(title.map(String::from));
        let mut missing = self.texts.clone();
        strike(&mut missing, title.unwrap_or_default());
        if let Some(transcript) = transcript
            && !missing.is_empty()
            && may_have(transcript, &missing)
        {
            found.extend(rows_with(transcript, missing)?);
        }
        // A secret is no match, or a search would give it away.
        let mut missing = self.texts.clone();
        for text in &found {
            strike(&mut missing, text);
        }
        Ok(if missing.is_empty() {
            found.iter().find_map(|text| excerpt(text, &self.texts[0]))
        } else {
            None
        })
    }
}

/// For each of the texts, the newest row that has it, masked.
fn rows_with(transcript: &dyn Transcript, mut missing: Vec<String>) -> Result<Vec<String>, Fault> {
    let mut masker = Masker::default();
    let mut rows = Vec::new();
    masker.read(transcript, &mut |masker, said| {
        let folded = fold(&said.text);
        if missing
            .iter()
            .any(|wanted| has_unmasked_parts(&folded, wanted))
        {
            let masked = masker.mask(&said.text);
            if strike(&mut missing, &masked) {
                rows.push(masked);
            }
        }
        if missing.is_empty() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    masker.finish(transcript, rows.iter_mut().collect())?;
    Ok(rows)
}

/// Removes the texts that occur in `text`, and says whether there were any.
fn strike(missing: &mut Vec<String>, text: &str) -> bool {
    let folded = fold(text);
    missing
        .extract_if(.., |wanted| folded.contains(&*wanted))
        .count()
        > 0
}

/// A text that was copied from `log` may have a mask in it.
fn has_unmasked_parts(folded: &str, wanted: &str) -> bool {
    wanted.split(MASK).all(|part| folded.contains(part))
}

fn may_have(transcript: &dyn Transcript, texts: &[String]) -> bool {
    let Some(files) = transcript.plain_files() else {
        return true;
    };
    // No log has these words of ours.
    let is_ours = |text: &String| text.contains(' ') && UNEXPLAINED_FAILURE.contains(text.as_str());
    let logged: Vec<_> = texts.iter().filter(|text| !is_ours(text)).collect();
    // A file that can't be read is left for the real reading to report.
    prefilter::may_have(&files, &logged).unwrap_or(true)
}

/// The part of a text around `wanted`, if that is in it.
fn excerpt(text: &str, wanted: &str) -> Option<String> {
    let line = caseless::single_spaced(text);
    let position = fold(&line).find(wanted)?;
    // Folding changes lengths, so the match is found again by folding one letter at a time.
    let mut folded_length = 0;
    let before = line.graphemes(true).take_while(|letter| {
        folded_length += if letter.is_ascii() {
            letter.len()
        } else {
            fold(letter).len()
        };
        folded_length <= position
    });
    let start = before.count().saturating_sub(LEAD);
    let part: String = line.graphemes(true).skip(start).take(6 * LEAD).collect();
    text::clean_within(
        &format!("{}{part}", if start > 0 { "…" } else { "" }),
        4 * LEAD,
    )
}
