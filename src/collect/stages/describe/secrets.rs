//! Masks the secrets in a session's activity as a whole.
//!
//! A reply or a command often repeats a password, and only a prompt shows that it is one.

use std::sync::Arc;

use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::session::{Activity, Fields};
use crate::transcript::{Transcript, account};

/// `last_prompt` is the whole one, if that has been read. The log is read only when needed.
pub fn mask_activity(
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
    let logged = transcript.map(telling_texts).unwrap_or_default();
    for whole in last_prompt.into_iter().chain(logged) {
        known.learn(&text::visible_lines(&whole));
    }
    for text in activity.free_texts_mut() {
        // The general rules apply too, since an error or an agent's record has not been masked yet.
        *text = secret::mask(&known.mask(text)).into_owned();
    }
}

/// The texts that a listing may show a part of: the first prompt, the last, and the last reply.
fn telling_texts(transcript: &dyn Transcript) -> Vec<Arc<str>> {
    // A log that can't be read has already had its warning.
    let mut texts = Vec::new();
    if let Ok(Some(first)) = account::whole_first_prompt(transcript) {
        texts.push(first.into());
    }
    if let Ok(summary) = transcript.summary(Fields::PROMPT | Fields::REPLY) {
        texts.extend(summary.whole_prompt.clone());
        texts.extend(summary.whole_reply.clone());
    }
    texts
}
