//! Masks the secrets in a session's activity as a whole.
//!
//! A reply or a command often repeats a password, and only the prompt shows that it is one.

use std::sync::Arc;

use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::session::{Activity, Fields};
use crate::transcript::Transcript;

/// If the session's whole `last_prompt` has not been read yet, it is read only when needed.
pub fn mask(
    activity: &mut Activity,
    last_prompt: Option<Arc<str>>,
    transcript: Option<&dyn Transcript>,
) {
    if !activity
        .free_texts_mut()
        .any(|text| secret::has_possible_secret(text))
    {
        return;
    }
    let mut known = KnownSecrets::default();
    if let Some(prompt) = last_prompt.or_else(|| read_last_prompt(transcript?)) {
        known.learn(&text::visible_lines(&prompt));
    }
    for text in activity.free_texts_mut() {
        // The general rules apply too, since an error or an agent's record has not been masked yet.
        *text = secret::mask(&known.mask(text)).into_owned();
    }
}

fn read_last_prompt(transcript: &dyn Transcript) -> Option<Arc<str>> {
    // A log that can't be read has already had its warning.
    let summary = transcript.summary(Fields::PROMPT).ok()?;
    summary.whole_prompt.clone()
}
