//! The closed sets of words that columns hold.

use crate::base::vocabulary::vocabulary;

vocabulary! {
    /// The value of the `status` column.
    #[derive(Default)]
    pub enum Status {
        Idle = "idle", "ready for a prompt";
        Busy = "busy", "working on a turn";
        Shell = "shell", "the turn is over, but a background shell still runs";
        Waiting = "waiting", "needs the user";
        #[default]
        Unknown = "unknown", "not reported, not recognised, or the session is dead";
    }
}

impl Status {
    /// Whether a turn is open: the session works, or waits for the user.
    pub fn is_in_turn(self) -> bool {
        matches!(self, Self::Busy | Self::Waiting)
    }
}

vocabulary! {
    /// The verdict on a session's three signals: its process, its socket and its freshness.
    #[derive(Default)]
    pub enum Health {
        Live = "live", "running, and every signal agrees";
        Stale = "stale", "running, but its status has stopped moving";
        Degraded = "degraded", "the process is stopped, or its socket is missing or invalid";
        #[default]
        Unknown = "unknown", "the process can't be checked from here";
        Dead = "dead", "the process is gone, a zombie, or another program now";
    }
}

vocabulary! {
    /// The state of the process that a session's source names.
    #[derive(Default)]
    pub enum ProcessState {
        Alive = "alive", "running";
        Stopped = "stopped", "suspended, as by Ctrl-Z";
        Zombie = "zombie", "exited, and not yet reaped";
        Gone = "gone", "exited";
        Reused = "reused", "the pid is another process now";
        #[default]
        Unknown = "unknown", "in another pid namespace or machine, behind a sandbox, or without a pid";
    }
}

impl ProcessState {
    /// Whether the process exists, and is the one that the source means.
    pub fn is_verified(self) -> bool {
        matches!(self, Self::Alive | Self::Stopped)
    }
}

vocabulary! {
    /// The state of the socket at a session's `address`.
    #[derive(Default)]
    pub enum SocketState {
        Present = "present", "the socket is there";
        Missing = "missing", "nothing is at its path";
        Invalid = "invalid", "what is at its path is not a socket";
        #[default]
        None = "none", "the session has no socket, which is normal";
        Unknown = "unknown", "it can't be checked from here";
    }
}

vocabulary! {
    /// Whether a session's status is recent enough to be believed.
    #[derive(Default)]
    pub enum Freshness {
        Fresh = "fresh", "the status holds";
        Stale = "stale", "a missed heartbeat, or busy with nothing written for too long";
        #[default]
        Unknown = "unknown", "there is no status";
    }
}

vocabulary! {
    /// A program that starts agents.
    pub enum Supervisor {
        Wolfpack = "wolfpack", "Wolfpack";
        Squadrant = "squadrant", "the squadrant orchestrator";
    }
}

vocabulary! {
    /// A session's job under the squadrant orchestrator.
    pub enum CrewRole {
        Captain = "captain", "leads a project";
        Crew = "crew", "works on one task";
    }
}

bitflags::bitflags! {
    /// The columns whose value squadrant has inferred, because the agent does not report it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Inferred: u8 {
        const ID = 1;
        const STATUS = 1 << 1;
        const TTY = 1 << 2;
        const QUESTION = 1 << 3;
    }
}

/// Why a session waits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WaitingFor {
    Permission,
    Input,
    /// A menu that the user has opened, which is no part of a turn.
    Dialog,
    /// Any other reason, in the agent's own words.
    Other(String),
}

impl WaitingFor {
    pub const KNOWN: &[Self] = &[Self::Permission, Self::Input, Self::Dialog];

    pub fn parse(words: String) -> Self {
        match Self::KNOWN.iter().find(|known| known.words() == words) {
            Some(known) => known.clone(),
            None => Self::Other(words),
        }
    }

    pub fn words(&self) -> &str {
        match self {
            Self::Permission => "permission prompt",
            Self::Input => "input needed",
            Self::Dialog => "dialog open",
            Self::Other(words) => words,
        }
    }
}
