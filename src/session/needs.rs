//! The optional look-ups of a listing, so that a column nobody asked for costs no I/O.

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Needs: u32 {
        /// The socket and freshness signals. The process is always checked.
        const SIGNALS = 1;
        /// The orchestrator's captains and crews.
        const CREWS = 1 << 1;
        /// The project and the working tree.
        const PLACE = 1 << 2;
        /// Their directories, as columns.
        const REPOSITORY = 1 << 3;
        const BRANCH = 1 << 4;
        /// Each session's ancestors.
        const PARENTS = 1 << 5;
        /// The caller's ancestors.
        const CALLER = 1 << 6;
        const HOST = 1 << 7;
        const RESUME = 1 << 8;
        /// The memory and CPU time of each session's process tree.
        const USAGE = 1 << 9;
        /// The ports that it listens on.
        const PORTS = 1 << 10;
        /// The terminal of a session in a daemon, which is some other process's.
        const TTY = 1 << 15;

        // A log is read back until it has answered each of these.
        /// Whether a turn is open, and if not, how the last one ended.
        const STATUS = 1 << 16;
        /// The tool calls that have no result yet.
        const CALLS = 1 << 17;
        /// When the open turn began.
        const SINCE = 1 << 18;
        const TITLE = 1 << 19;
        /// The directory that the last turn ran in, and whether it could ask for approval.
        const SETTING = 1 << 20;
        const PROMPT = 1 << 21;
        const REPLY = 1 << 22;
        const MODEL = 1 << 23;
        const CONTEXT = 1 << 24;
        const TOTAL = 1 << 25;
        const WINDOW = 1 << 26;
        const WRITES = 1 << 27;
        /// What the source says of its work, without any log.
        const RECORD = 1 << 28;
    }
}

impl Needs {
    pub const TURN: Self = Self::STATUS.union(Self::CALLS);
    /// A supervisor's name stands in for a missing title.
    pub const NAME: Self = Self::TITLE.union(Self::CREWS);
    /// All that ends up in a session's activity.
    pub const ACTIVITY: Self = Self::TURN
        .union(Self::PROMPT)
        .union(Self::REPLY)
        .union(Self::MODEL)
        .union(Self::CONTEXT)
        .union(Self::TOTAL)
        .union(Self::WINDOW)
        .union(Self::WRITES)
        .union(Self::RECORD);

    /// With the look-ups that these rest on.
    pub fn completed(mut self) -> Self {
        if self.intersects(Self::REPOSITORY | Self::BRANCH | Self::WRITES) {
            self |= Self::PLACE;
        }
        if self.contains(Self::PORTS) {
            self |= Self::USAGE;
        }
        // A crew's project is its task's.
        if self.contains(Self::PLACE) {
            self |= Self::CREWS;
        }
        self
    }
}
