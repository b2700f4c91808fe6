//! Takes an edit back in a file's bare text, so that older edits find the text that they left.

use std::ops::Range;

use super::bare;
use super::search::{ByteState, FileText, Origin, Passage};
use crate::base::diff;

/// A token that an edit has put in.
pub struct NewToken {
    pub origin: Origin,
    pub length: usize,
}

/// Puts `old` in place of the match at `range`, or else nothing. Returns the tokens that the edit
/// changed. Where it only took tokens out, the one beside the gap counts as changed.
pub fn undo(text: &mut FileText, range: Range<usize>, old: Option<&Passage<'_>>) -> Vec<NewToken> {
    let (new_offsets, new_tokens): (Vec<_>, Vec<_>) =
        bare::tokens(&text.bytes[range.clone()]).unzip();
    let (old_offsets, old_tokens): (Vec<_>, Vec<_>) =
        bare::tokens(old.map_or(&[], Passage::bare)).unzip();
    let origin_of = |index: usize| text.origins[range.start + new_offsets[index]];
    let kept_token = |index: usize| (new_tokens[index], origin_of(index));
    let new_token = |index: usize| NewToken {
        origin: origin_of(index),
        length: new_tokens[index].len(),
    };
    let starts_old_line = |index: usize| match old {
        Some(old) if index > 0 => old.text.starts_line(old.span().start + old_offsets[index]),
        _ => origin_of(0).starts_line,
    };

    let mut restored = RestoredText::default();
    let mut changed = Vec::new();
    let mut next = 0;
    for block in diff::compare(&old_tokens, &new_tokens) {
        restored.keep((next..block.added.start).map(kept_token));
        let nearest = block.added.start.min(new_tokens.len() - 1);
        for index in block.removed {
            let mut origin = origin_of(nearest);
            origin.starts_line = starts_old_line(index);
            origin.state = ByteState::Restored;
            restored.push(old_tokens[index], origin);
        }
        if block.added.is_empty() {
            changed.push(new_token(nearest));
        }
        changed.extend(block.added.clone().map(new_token));
        next = block.added.end;
    }
    restored.keep((next..new_tokens.len()).map(kept_token));
    restored.put_in(text, range);
    changed
}

#[derive(Default)]
struct RestoredText {
    bytes: Vec<u8>,
    origins: Vec<Origin>,
}

impl RestoredText {
    fn keep<'t>(&mut self, tokens: impl Iterator<Item = (&'t [u8], Origin)>) {
        for (token, mut origin) in tokens {
            if origin.state == ByteState::Untouched {
                origin.state = ByteState::Covered;
            }
            self.push(token, origin);
        }
    }

    fn push(&mut self, token: &[u8], mut origin: Origin) {
        self.bytes.extend_from_slice(token);
        self.bytes.push(b' ');
        self.origins.push(origin);
        origin.starts_line = false;
        self.origins.resize(self.bytes.len(), origin);
    }

    fn put_in(mut self, text: &mut FileText, mut range: Range<usize>) {
        // A match has no space at its end, and may end inside a word.
        if text.bytes.get(range.end) == Some(&b' ') {
            range.end += 1;
        } else {
            self.bytes.pop();
            self.origins.pop();
        }
        text.bytes.splice(range.clone(), self.bytes);
        text.origins.splice(range, self.origins);
    }
}
