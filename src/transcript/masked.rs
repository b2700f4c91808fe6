//! Masks the secrets in a conversation, also those that only another message shows to be secret.

use std::ops::ControlFlow;

use super::conversation::{self, Message};
use super::handle::Transcript;
use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::input::Fault;

/// How many lines before the oldest message that was read are searched for secrets.
const LOOK_BACK: usize = 5000;

/// Masks the messages of one session.
#[derive(Default)]
pub struct Masker {
    known: KnownSecrets,
    /// How many lines the last [`Self::read`] took.
    lines_read: usize,
    /// Whether the last [`Self::read`] reached the start of the transcript.
    has_read_all: bool,
    /// The messages that were read, and those that were masked, since the last [`Self::finish`].
    messages_read: usize,
    messages_masked: usize,
    has_looked_back: bool,
}

impl Masker {
    /// Visits the messages, newest first. `visit` passes each one that it keeps to [`Self::mask`].
    pub fn read(
        &mut self,
        transcript: &dyn Transcript,
        visit: &mut dyn FnMut(&mut Self, Message) -> ControlFlow<()>,
    ) -> Result<(), Fault> {
        let mut flow = ControlFlow::Continue(());
        self.lines_read = conversation::read(transcript, usize::MAX, &mut |message| {
            self.messages_read += 1;
            // `log --follow` looks back only once, so it must learn from every new message.
            if self.has_looked_back {
                self.learn(&message.text);
            }
            flow = visit(self, message);
            flow
        })?;
        self.has_read_all = flow.is_continue();
        Ok(())
    }

    /// Masks the secrets that a text shows by itself, and remembers them.
    pub fn mask(&mut self, raw: &str) -> String {
        self.messages_masked += 1;
        let visible = text::visible_lines(raw);
        self.known
            .learn(visible.trim_end_matches('\n'))
            .into_owned()
    }

    /// Masks, in the `texts` that were kept, the secrets that other messages show.
    pub fn finish(
        &mut self,
        transcript: &dyn Transcript,
        texts: Vec<&mut String>,
    ) -> Result<(), Fault> {
        let has_masked_all = self.has_read_all && self.messages_masked == self.messages_read;
        self.messages_read = 0;
        self.messages_masked = 0;
        let must_look_back = !has_masked_all
            && !self.has_looked_back
            && texts.iter().any(|text| secret::has_possible_secret(text));
        // The texts are masked with what is known even if looking back fails.
        let looked_back = if must_look_back {
            self.look_back(transcript)
        } else {
            Ok(())
        };
        for text in texts {
            *text = self.known.mask(text).into_owned();
        }
        looked_back
    }

    fn look_back(&mut self, transcript: &dyn Transcript) -> Result<(), Fault> {
        self.has_looked_back = true;
        conversation::read(transcript, self.lines_read + LOOK_BACK, &mut |message| {
            self.learn(&message.text);
            ControlFlow::Continue(())
        })?;
        Ok(())
    }

    fn learn(&mut self, raw: &str) {
        self.known.learn(&text::visible_lines(raw));
    }
}
