//! The optional look-ups of a listing, so that a column nobody asked for costs no I/O.

use std::ops::BitOr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs(u16);

impl Needs {
    pub const NOTHING: Self = Self(0);
    /// The socket and freshness signals. The process is always checked.
    pub const SIGNALS: Self = Self(1);
    /// The orchestrator's captains and crews.
    pub const CREWS: Self = Self(1 << 1);
    /// Project, repository and worktree. A crew's project is its task's.
    pub const PLACE: Self = Self(1 << 2).and(Self::CREWS);
    pub const BRANCH: Self = Self(1 << 3).and(Self::PLACE);
    /// Each session's ancestors.
    pub const PARENTS: Self = Self(1 << 4);
    /// The caller's ancestors.
    pub const CALLER: Self = Self(1 << 5);
    /// What a transcript's last lines say: model, tokens and instruction.
    pub const SUMMARY: Self = Self(1 << 6);
    /// The files written, which takes a transcript's whole tail.
    pub const WRITES: Self = Self(1 << 7).and(Self::PLACE);
    pub const HOST: Self = Self(1 << 8);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.and(other)
    }
}

impl FromIterator<Self> for Needs {
    fn from_iter<I: IntoIterator<Item = Self>>(needs: I) -> Self {
        needs.into_iter().fold(Self::NOTHING, Self::and)
    }
}
