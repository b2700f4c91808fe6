//! The closed sets of words that columns hold.

use crate::base::vocabulary::vocabulary;

vocabulary! {
    /// What a session is doing.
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

vocabulary! {
    /// The verdict on a session's three signals.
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
    pub fn is_verified(self) -> bool {
        matches!(self, Self::Alive | Self::Stopped)
    }
}

vocabulary! {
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
    #[derive(Default)]
    pub enum Freshness {
        Fresh = "fresh", "the status holds";
        Stale = "stale", "a missed heartbeat, or busy with nothing written for too long";
        #[default]
        Unknown = "unknown", "there is no status";
    }
}

vocabulary! {
    pub enum Supervisor {
        Wolfpack = "wolfpack", "Wolfpack";
        Squadrant = "squadrant", "the squadrant orchestrator";
    }
}

vocabulary! {
    pub enum Role {
        Captain = "captain", "leads a project";
        Crew = "crew", "works on one task";
    }
}

bitflags::bitflags! {
    /// The columns whose value rests on a rule of squadrant's, and not on the agent's own word.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Inferred: u8 {
        const ID = 1;
        const STATUS = 1 << 1;
        const TTY = 1 << 2;
    }
}

/// Why a session waits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WaitingFor {
    Permission,
    Input,
    /// A menu that the user has opened, which is no part of a turn.
    Dialog,
    /// In the agent's own words.
    Other(String),
}

impl WaitingFor {
    pub const KNOWN: &[Self] = &[Self::Permission, Self::Input, Self::Dialog];

    pub fn parse(words: String) -> Self {
        Self::KNOWN
            .iter()
            .find(|known| known.words() == words)
            .cloned()
            .unwrap_or(Self::Other(words))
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
