//! Adds up a file's lines by their owners.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::Ownership;
use super::lines::Claim;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// A session that has work in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Owner {
    /// The session's index in the listing.
    pub session: usize,
    pub is_inferred: bool,
    pub written_at: Timestamp,
    pub lines: LineCounts,
}

#[derive(Debug, Default)]
pub struct Owners {
    /// In the order of the listing.
    pub sessions: Vec<Owner>,
    /// The changes that are nobody's, if there are any.
    pub unowned: Option<LineCounts>,
    /// Whether nobody's changes are more than a formatter's traces in a session's file.
    pub has_unowned_work: bool,
    /// Whether the file has lines to count.
    pub is_text: bool,
}

impl Owners {
    pub fn has(&self, session: usize) -> bool {
        self.sessions.iter().any(|owner| owner.session == session)
    }
}

impl Ownership<'_> {
    pub fn owners(&self) -> Owners {
        let mut tally = Tally::default();
        if let Some(lines) = &self.lines {
            for line in lines.old.changed_lines() {
                tally.add(lines.old.claims[line]).removed += 1;
            }
            for line in lines.new.changed_lines() {
                tally.add(lines.new.claims[line]).added += 1;
            }
        }
        for (_, claim) in &self.parts {
            tally.add(*claim);
        }
        for claim in &self.unseen_writers {
            tally.add_if_absent(*claim);
        }
        // A session may have words on a line that counts for its last writer.
        for (_, tied) in self.lines.iter().flat_map(|lines| &lines.new.ties) {
            if let Some(claim) = tied {
                tally.add_if_absent(Claim {
                    is_inferred: true,
                    ..*claim
                });
            }
        }

        let has_unowned_part = self.parts.iter().any(|(_, claim)| claim.is_none());
        let has_unowned_words = self
            .lines
            .as_ref()
            .is_some_and(|lines| !lines.is_only_layout_unowned());
        if tally.sessions.is_empty() {
            tally.unowned.get_or_insert_default();
        }
        Owners {
            has_unowned_work: tally.sessions.is_empty() || has_unowned_part || has_unowned_words,
            sessions: tally.sessions.into_values().collect(),
            unowned: tally.unowned,
            is_text: self.lines.is_some(),
        }
    }
}

#[derive(Default)]
struct Tally {
    sessions: BTreeMap<usize, Owner>,
    unowned: Option<LineCounts>,
}

impl Tally {
    /// Notes that the claim's session has work in the file, and returns its counts.
    fn add(&mut self, claim: Option<Claim>) -> &mut LineCounts {
        let Some(claim) = claim else {
            return self.unowned.get_or_insert_default();
        };
        let owner = self.add_if_absent(claim);
        owner.written_at = owner.written_at.max(claim.written_at);
        owner.is_inferred &= claim.is_inferred;
        &mut owner.lines
    }

    fn add_if_absent(&mut self, claim: Claim) -> &mut Owner {
        self.sessions.entry(claim.session).or_insert(Owner {
            session: claim.session,
            is_inferred: claim.is_inferred,
            written_at: claim.written_at,
            lines: LineCounts::default(),
        })
    }
}
