//! Masks the secrets in a conversation, also those that only another message shows to be secret.

use std::mem;
use std::ops::ControlFlow;

use super::conversation::{self, Reading};
use super::message::Message;
use super::strand::Strand;
use crate::base::secret::{self, KnownSecrets};
use crate::base::text;
use crate::input::Fault;
use crate::input::edit::{Edit, TextChange};

/// How many lines before the oldest message that was read are searched for secrets.
const LOOK_BACK: usize = 5000;

/// Masks the messages of one session.
#[derive(Default)]
pub struct Masker {
    known: KnownSecrets,
    /// What has been read since the last [`Self::finish`].
    progress: Progress,
    has_looked_back: bool,
}

#[derive(Default)]
struct Progress {
    /// The most lines that were read of one strand.
    lines: usize,
    has_stopped_early: bool,
    messages_read: usize,
    messages_masked: usize,
}

impl Masker {
    /// Visits the messages, newest first. `visit` passes each one that it keeps to
    /// [`Self::mask_message`].
    pub fn read(
        &mut self,
        strand: &Strand,
        visit: &mut dyn FnMut(&mut Self, Message) -> ControlFlow<()>,
    ) -> Result<Reading, Fault> {
        let reading = conversation::read(strand, usize::MAX, &mut |message| {
            self.progress.messages_read += 1;
            // `log --follow` looks back only once, so it must learn from every new message.
            if self.has_looked_back {
                self.learn(&message);
            }
            let flow = visit(self, message);
            self.progress.has_stopped_early |= flow.is_break();
            flow
        })?;
        self.progress.lines = self.progress.lines.max(reading.lines);
        Ok(reading)
    }

    /// Masks the text and the error of a message. Its edits are only learnt from.
    pub fn mask_message(&mut self, message: &mut Message) {
        self.progress.messages_masked += 1;
        message.text = self.mask(&message.text);
        message.error = message.error.take().map(|error| self.mask(&error));
        self.learn_from_edits(&message.edits);
    }

    /// Masks the secrets that a text shows by itself, and remembers them.
    pub fn mask(&mut self, raw: &str) -> String {
        let visible = text::visible_lines(raw);
        self.known
            .learn(visible.trim_end_matches('\n'))
            .into_owned()
    }

    /// Masks, in the `texts` that were kept, the secrets that other messages show.
    pub fn finish(&mut self, strands: &[Strand], texts: Vec<&mut String>) -> Result<(), Fault> {
        let progress = mem::take(&mut self.progress);
        let has_masked_all =
            !progress.has_stopped_early && progress.messages_masked == progress.messages_read;
        let must_look_back = !has_masked_all
            && !self.has_looked_back
            && texts.iter().any(|text| secret::has_possible_secret(text));
        // The texts are masked with what is known even if looking back fails.
        let looked_back = if must_look_back {
            self.look_back(strands, progress.lines + LOOK_BACK)
        } else {
            Ok(())
        };
        for text in texts {
            *text = self.known.mask(text).into_owned();
        }
        looked_back
    }

    fn look_back(&mut self, strands: &[Strand], lines: usize) -> Result<(), Fault> {
        self.has_looked_back = true;
        for strand in strands {
            conversation::read(strand, lines, &mut |message| {
                self.learn(&message);
                ControlFlow::Continue(())
            })?;
        }
        Ok(())
    }

    fn learn(&mut self, message: &Message) {
        for raw in [&message.text].into_iter().chain(&message.error) {
            self.learn_from_text(raw);
        }
        self.learn_from_edits(&message.edits);
    }

    /// A reply may repeat a password that the model has written into a file.
    fn learn_from_edits(&mut self, edits: &[Edit]) {
        for edit in edits {
            match &edit.change {
                TextChange::Replace { old, new } => {
                    self.learn_from_text(old);
                    self.learn_from_text(new);
                }
                TextChange::Overwrite(new) => self.learn_from_text(new),
                TextChange::Delete | TextChange::MoveFrom(_) => {}
            }
        }
    }

    fn learn_from_text(&mut self, raw: &str) {
        self.known.learn(&text::visible_lines(raw));
    }
}
