//! Masks a session's activity as a whole, since one text may repeat a secret that only another gives away.

use std::sync::Arc;

use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::discover::SessionReport;
use crate::session::Fields;

/// `prompt` is the session's last, whole, if it has been read. A reply or a command often repeats a password from it.
pub fn mask_activity(report: &mut SessionReport, prompt: Option<Arc<str>>) {
    let Some(activity) = report.session.activity.as_mut().map(Arc::make_mut) else {
        return;
    };
    if !activity.prose().any(|text| secret::has_candidate(text)) {
        return;
    }
    // A log that can't be read has had its warning.
    let read_prompt = || {
        report
            .transcript
            .as_ref()?
            .summary(Fields::PROMPT)
            .ok()?
            .whole_prompt
            .clone()
    };
    let mut known = KnownSecrets::default();
    if let Some(prompt) = prompt.or_else(read_prompt) {
        known.learn(&text::visible_lines(&prompt));
    }
    for text in activity.prose() {
        // An error or an agent's own record has been cleaned only as a label is.
        *text = secret::mask(&known.mask(text)).into_owned();
    }
}
