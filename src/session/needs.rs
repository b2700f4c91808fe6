//! The optional look-ups of a listing, so that a column nobody asked for costs no I/O.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Needs: u32 {
        /// The socket and freshness signals. The process is always checked.
        const SIGNALS = 1;
        /// The orchestrator's captains and crews.
        const CREWS = 1 << 1;
        /// Project, repository and worktree. A crew's project is its task's.
        const PLACE = 1 << 2 | Self::CREWS.bits();
        const BRANCH = 1 << 3 | Self::PLACE.bits();
        /// Each session's ancestors.
        const PARENTS = 1 << 4;
        /// The caller's ancestors.
        const CALLER = 1 << 5;
        /// What a transcript's last lines say: model, tokens and instruction.
        const SUMMARY = 1 << 6;
        /// The files written, which takes a transcript's whole tail.
        const WRITES = 1 << 7 | Self::PLACE.bits();
        const HOST = 1 << 8;
    }
}
