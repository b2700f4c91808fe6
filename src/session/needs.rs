//! Names the reads that a listing can skip, so that a column nobody asked for costs no I/O.

use std::ops::{BitOr, BitOrAssign};

bitflags::bitflags! {
    /// The optional lookups, apart from the reading of logs.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Lookups: u32 {
        /// The socket and freshness signals. The process is always checked.
        const SIGNALS = 1;
        /// The orchestrator's captains and crews.
        const CREWS = 1 << 1;
        /// The project and the working tree.
        const PLACE = 1 << 2;
        /// The directories of the repository and the working tree.
        const REPOSITORY = 1 << 3;
        const BRANCH = 1 << 4;
        /// Each session's ancestors.
        const PARENTS = 1 << 5;
        /// The caller's ancestors.
        const CALLER = 1 << 6;
        const HOST = 1 << 7;
        const RESUME = 1 << 8;
        /// The memory and CPU time of each session's process tree.
        const RESOURCES = 1 << 9;
        /// The ports that each session's process tree listens on.
        const PORTS = 1 << 10;
        /// The terminal of the client that shows a daemon's session.
        const TTY = 1 << 11;
        /// The ended sub-agents that had a session of their own.
        const SUBAGENTS = 1 << 12;
        /// The processes that lack a record, though their agent is listed by its records.
        const STRAYS = 1 << 13;
        /// The excerpt that a search has found.
        const MATCH = 1 << 14;
        /// The last reply with all its lines, for `top`.
        const WHOLE_REPLY = 1 << 15;
        /// The beginning of the last reply.
        const REPLY_START = 1 << 16;
        /// The commits that each session has made, for which git may be run.
        const COMMITS = 1 << 17;
        /// The files in which each session has uncommitted lines, for which git is run.
        const UNCOMMITTED = 1 << 18;
        /// A row for each log that was written in the period, though its session runs or has a
        /// newer log. Such a row's transcript is that log alone.
        const EVERY_LOG = 1 << 19;
    }
}

bitflags::bitflags! {
    /// The fields of a log's summary. A log is read backwards until it has given all wanted fields.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Fields: u32 {
        /// Whether a turn is open, and if not, how the last one ended.
        const STATUS = 1;
        /// The tool calls that have no result yet.
        const CALLS = 1 << 1;
        /// When the open turn began.
        const SINCE = 1 << 2;
        const TITLE = 1 << 3;
        /// The directory that the last turn ran in, and whether it could ask for approval.
        const SETTING = 1 << 4;
        const PROMPT = 1 << 5;
        const REPLY = 1 << 6;
        const MODEL = 1 << 7;
        /// The tokens in the context.
        const CONTEXT = 1 << 8;
        /// The size of the context window.
        const WINDOW = 1 << 10;
        /// The files that the session has written.
        const WRITES = 1 << 11;
        /// The activity that the session's record gives, for which no log is read.
        const RECORD = 1 << 12;
        /// The sub-agents that still run.
        const SUBAGENTS = 1 << 13;
        const QUOTA = 1 << 14;
        /// The permission mode.
        const MODE = 1 << 15;
        /// The first prompt, which is read from the start.
        const FIRST = 1 << 16;
        /// The requests to the model, and the pull requests, which take the whole log.
        const ACCOUNT = 1 << 17;
        /// The ids by which a turn is taken back.
        const REWINDS = 1 << 18;
        /// The text of each edit. No summary has this, so no listing decodes it.
        const EDITS = 1 << 19;
        /// All that only `log` shows: a call's arguments, why it failed, and the user's remarks.
        const DETAILS = 1 << 20;
        /// The question that the last reply ends with, if nothing has followed that reply.
        const QUESTION = 1 << 21;
        /// The model's list of tasks.
        const TASKS = 1 << 22;
        /// The lines in a call's output by which git reports a commit.
        const COMMITS = 1 << 23;
    }
}

impl Lookups {
    /// The lookups that run git, and so are added after the listing.
    pub const GIT: Self = Self::COMMITS.union(Self::UNCOMMITTED);
}

impl Fields {
    pub const TURN: Self = Self::STATUS.union(Self::CALLS);
    /// The fields that every agent's log has.
    pub const COMMON: Self = Self::TURN
        .union(Self::SINCE)
        .union(Self::PROMPT)
        .union(Self::REPLY)
        .union(Self::QUESTION)
        .union(Self::CONTEXT)
        .union(Self::WRITES);
    /// The fields that end up in a session's activity.
    pub const ACTIVITY: Self = Self::all().difference(
        Self::SINCE
            .union(Self::TITLE)
            .union(Self::SETTING)
            .union(Self::REWINDS)
            .union(Self::DETAILS)
            .union(Self::COMMITS),
    );
}

/// Everything that must be looked up and read for a column or a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub lookups: Lookups,
    pub fields: Fields,
}

impl Needs {
    pub const NONE: Self = Self {
        lookups: Lookups::empty(),
        fields: Fields::empty(),
    };

    pub fn contains(self, other: Self) -> bool {
        self.lookups.contains(other.lookups) && self.fields.contains(other.fields)
    }

    /// Adds the lookups that these needs depend on.
    pub fn with_prerequisites(mut self) -> Self {
        let reads_git = self
            .lookups
            .intersects(Lookups::REPOSITORY | Lookups::BRANCH | Lookups::GIT);
        if reads_git || self.fields.contains(Fields::WRITES) {
            self.lookups |= Lookups::PLACE;
        }
        if self.lookups.contains(Lookups::PORTS) {
            self.lookups |= Lookups::RESOURCES;
        }
        // A crew belongs to the project of its task, wherever it runs.
        if self.lookups.contains(Lookups::PLACE) {
            self.lookups |= Lookups::CREWS;
        }
        self
    }
}

impl BitOr for Needs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            lookups: self.lookups | other.lookups,
            fields: self.fields | other.fields,
        }
    }
}

impl BitOrAssign for Needs {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
