//! Pairs processes with sessions by when each began.

use jiff::{SignedDuration, Timestamp};

use crate::discover::evidence::START_TOLERANCE;
use crate::session::Note;

/// The session that a process is in, as an index into the sessions, or why none can be named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    /// The process is in the session that it started with.
    First(usize),
    /// The process switched to this session with `/clear` or a resume.
    Switched(usize),
    /// No session began when the process did.
    NoSession,
    /// Several sessions, or several processes, began at about the same time.
    Ambiguous,
    /// A session without a process was active last. This process may have switched to it, or
    /// another process may have exited.
    MayHaveSwitched,
}

impl Pairing {
    /// The index of the process's session, if it has one.
    pub fn session_index(self) -> Option<usize> {
        match self {
            Self::First(index) | Self::Switched(index) => Some(index),
            Self::NoSession | Self::Ambiguous | Self::MayHaveSwitched => None,
        }
    }

    /// The note that tells the user how the id was inferred, or why there is none.
    pub fn note(self) -> Note {
        match self {
            Self::First(_) => Note::IdFromStart,
            Self::Switched(_) => Note::IdFromActivity,
            Self::NoSession => {
                "no id: no session was logged as it started (no prompt yet, or resumed)".into()
            }
            Self::Ambiguous => {
                "no id: it can't be told from another that started here at about the same time"
                    .into()
            }
            Self::MayHaveSwitched => "no id: it may have switched to another session".into(),
        }
    }
}

/// Pairs each process with the only session that began within `window` after it started.
pub fn pair_by_start(
    process_starts: &[Timestamp],
    session_starts: &[Timestamp],
    window: SignedDuration,
) -> Vec<Pairing> {
    let fits = |process: usize, session: usize| {
        began_together(process_starts[process], session_starts[session], window)
    };
    pair_by_elimination(process_starts.len(), session_starts.len(), fits)
}

/// Whether a session began within `window` after a process started.
pub fn began_together(
    process_start: Timestamp,
    session_start: Timestamp,
    window: SignedDuration,
) -> bool {
    let delay = session_start.duration_since(process_start);
    (-START_TOLERANCE..=window).contains(&delay)
}

/// Gives a process a session if that is the only one that fits it and no other process. Each such
/// pair is taken out, which may settle further ones.
///
/// `fits` is given the index of a process and the index of a session.
pub fn pair_by_elimination(
    process_count: usize,
    session_count: usize,
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Pairing> {
    let mut pairings = vec![Pairing::NoSession; process_count];
    let mut unpaired = Unpaired {
        processes: (0..process_count).collect(),
        sessions: (0..session_count).collect(),
        fits,
    };
    while let Some((process, session)) = unpaired.find_certain_pair() {
        pairings[process] = Pairing::First(session);
        unpaired.processes.retain(|other| *other != process);
        unpaired.sessions.retain(|other| *other != session);
    }
    for &process in &unpaired.processes {
        if unpaired.sessions_that_fit(process).next().is_some() {
            pairings[process] = Pairing::Ambiguous;
        }
    }
    pairings
}

/// The indices of the processes and sessions that have no partner yet.
struct Unpaired<F> {
    processes: Vec<usize>,
    sessions: Vec<usize>,
    fits: F,
}

impl<F: Fn(usize, usize) -> bool> Unpaired<F> {
    /// The first process that has exactly one session to itself, and that session.
    fn find_certain_pair(&self) -> Option<(usize, usize)> {
        for &process in &self.processes {
            let mut uncontested = self
                .sessions_that_fit(process)
                .filter(|&session| !self.fits_another_process(session, process));
            if let Some(session) = uncontested.next()
                && uncontested.next().is_none()
            {
                return Some((process, session));
            }
        }
        None
    }

    fn sessions_that_fit(&self, process: usize) -> impl Iterator<Item = usize> {
        let sessions = self.sessions.iter().copied();
        sessions.filter(move |&session| (self.fits)(process, session))
    }

    fn fits_another_process(&self, session: usize, process: usize) -> bool {
        self.processes
            .iter()
            .any(|&other| other != process && (self.fits)(other, session))
    }
}

#[cfg(test)]
mod tests {
    use super::Pairing::{Ambiguous, First, NoSession};
    use super::*;

    fn times(seconds: &[i64]) -> Vec<Timestamp> {
        let time = |second: &i64| Timestamp::from_second(*second).unwrap();
        seconds.iter().map(time).collect()
    }

    #[test]
    fn a_process_gets_a_session_only_if_no_other_pairing_fits() {
        // When the processes started, when the sessions began, and the pairing of each process.
        #[rustfmt::skip]
        let cases: &[(&[i64], &[i64], &[Pairing])] = &[
            (&[100],      &[10, 105],  &[First(1)]),
            (&[110, 100], &[105, 115], &[First(1), First(0)]),
            (&[100, 101], &[105, 106], &[Ambiguous, Ambiguous]),
            (&[100, 101], &[105],      &[Ambiguous, Ambiguous]),
            (&[100],      &[105, 106], &[Ambiguous]),
            // Being the newest session is not enough.
            (&[100],      &[500],      &[NoSession]),
        ];
        let window = SignedDuration::from_secs(30);
        for &(processes, sessions, expected) in cases {
            let pairings = pair_by_start(&times(processes), &times(sessions), window);
            assert_eq!(pairings, expected, "{processes:?} with {sessions:?}");
        }
    }
}
