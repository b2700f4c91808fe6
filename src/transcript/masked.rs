//! A conversation's rows, safe to show. A secret that one row gives away is masked in the others too.

use std::ops::ControlFlow;

use super::conversation::{self, Said};
use super::handle::Transcript;
use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::input::Fault;

/// How many lines before the oldest row that was wanted are searched for secrets.
const LOOK_BACK: usize = 5000;

/// Masks the rows of one session.
#[derive(Default)]
pub struct Masker {
    known: KnownSecrets,
    /// What was read since the last [`Self::finish`], and how many of those rows were masked.
    lines_read: usize,
    rows_read: usize,
    rows_masked: usize,
    has_read_all: bool,
    has_looked_back: bool,
}

impl Masker {
    /// Visits what was said, newest first. `visit` passes each row that it keeps through [`Self::mask`].
    pub fn read(
        &mut self,
        transcript: &dyn Transcript,
        visit: &mut dyn FnMut(&mut Self, Said) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        let mut flow = ControlFlow::Continue(());
        self.lines_read = conversation::read(transcript, usize::MAX, &mut |said| {
            self.rows_read += 1;
            // A follower looks back only once, so it must learn from every new row.
            if self.has_looked_back {
                self.known.learn(&text::visible_lines(&said.text));
            }
            flow = visit(self, said);
            flow
        })?;
        self.has_read_all = flow.is_continue();
        Ok(())
    }

    /// Masks the secrets that a text gives away by itself.
    pub fn mask(&mut self, raw: &str) -> String {
        self.rows_masked += 1;
        self.known
            .learn(text::visible_lines(raw).trim_end_matches('\n'))
            .into_owned()
    }

    /// Masks in the kept `texts` the secrets that other rows give away.
    pub fn finish(
        &mut self,
        transcript: &dyn Transcript,
        texts: Vec<&mut String>,
    ) -> Result<(), Fault> {
        let rows_read = std::mem::take(&mut self.rows_read);
        let knows_all = self.has_read_all && std::mem::take(&mut self.rows_masked) == rows_read;
        let mut outcome = Ok(());
        if !knows_all
            && !self.has_looked_back
            && texts.iter().any(|text| secret::has_candidate(text))
        {
            outcome = self.look_back(transcript);
        }
        for text in texts {
            *text = self.known.mask(text).into_owned();
        }
        outcome
    }

    fn look_back(&mut self, transcript: &dyn Transcript) -> Result<(), Fault> {
        self.has_looked_back = true;
        conversation::read(transcript, self.lines_read + LOOK_BACK, &mut |said| {
            self.known.learn(&text::visible_lines(&said.text));
            ControlFlow::Continue(())
        })?;
        Ok(())
    }
}
