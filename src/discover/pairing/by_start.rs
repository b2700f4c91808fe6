//! Pairs processes with sessions by when each began.

use jiff::{SignedDuration, Timestamp};

use crate::discover::evidence::START_TOLERANCE;
use crate::session::Note;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Found(usize),
    /// The process switched to this session with `/clear` or a resume.
    Moved(usize),
    /// No session began when the process did.
    Nothing,
    /// Several sessions, or several processes, began at about the same time.
    Ambiguous,
    /// A session without a process was active last. This process may have switched to it, or another has exited.
    MayHaveSwitched,
}

impl Pairing {
    pub fn found(self) -> Option<usize> {
        match self {
            Self::Found(index) | Self::Moved(index) => Some(index),
            _ => None,
        }
    }

    pub fn note(self) -> Note {
        match self {
            Self::Found(_) => Note::IdFromStart,
            Self::Moved(_) => Note::IdFromActivity,
            Self::Nothing => {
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

/// A pairing for each process start. A process's first session begins within `window` of it.
pub fn pair(starts: &[Timestamp], began: &[Timestamp], window: SignedDuration) -> Vec<Pairing> {
    settle(starts.len(), began.len(), |process, session| {
        began_with(starts[process], began[session], window)
    })
}

pub fn began_with(started: Timestamp, began: Timestamp, window: SignedDuration) -> bool {
    (-START_TOLERANCE..=window).contains(&began.duration_since(started))
}

pub fn settle(
    processes: usize,
    sessions: usize,
    fits: impl Fn(usize, usize) -> bool,
) -> Vec<Pairing> {
    let mut pairings = vec![Pairing::Nothing; processes];
    let mut open: Vec<usize> = (0..processes).collect();
    let mut free: Vec<usize> = (0..sessions).collect();
    // Each process that is settled may leave the next with just one session that fits.
    loop {
        let is_only_for = |process: usize, session: usize| {
            fits(process, session)
                && open
                    .iter()
                    .all(|other| *other == process || !fits(*other, session))
        };
        let settled = open.iter().find_map(|&process| {
            let mut own = free
                .iter()
                .filter(|session| is_only_for(process, **session));
            Some((process, *own.next()?)).filter(|_| own.next().is_none())
        });
        let Some((process, session)) = settled else {
            break;
        };
        pairings[process] = Pairing::Found(session);
        open.retain(|other| *other != process);
        free.retain(|other| *other != session);
    }
    for &process in open
        .iter()
        .filter(|process| free.iter().any(|session| fits(**process, *session)))
    {
        pairings[process] = Pairing::Ambiguous;
    }
    pairings
}

#[cfg(test)]
mod tests {
    use super::Pairing::{Ambiguous, Found, Nothing};
    use super::*;

    fn paired(starts: &[i64], began: &[i64]) -> Vec<Pairing> {
        let at = |seconds: &[i64]| {
            Vec::from_iter(
                seconds
                    .iter()
                    .map(|second| Timestamp::from_second(*second).unwrap()),
            )
        };
        pair(&at(starts), &at(began), SignedDuration::from_secs(30))
    }

    #[test]
    fn starts_that_are_apart_are_paired() {
        assert_eq!(paired(&[100], &[10, 105]), [Found(1)]);
        assert_eq!(paired(&[110, 100], &[105, 115]), [Found(1), Found(0)]);
    }

    #[test]
    fn nothing_is_guessed() {
        assert_eq!(paired(&[100, 101], &[105, 106]), [Ambiguous, Ambiguous]);
        assert_eq!(paired(&[100, 101], &[105]), [Ambiguous, Ambiguous]);
        assert_eq!(paired(&[100], &[105, 106]), [Ambiguous]);
        assert_eq!(
            paired(&[100], &[500]),
            [Nothing],
            "the newest file is not enough"
        );
    }
}
