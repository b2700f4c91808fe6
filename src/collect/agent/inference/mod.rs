//! Pairs the processes in one directory with the sessions that were logged there, for agents that
//! record no pid. A process gets a session only if no other pairing fits.

use jiff::{SignedDuration, Timestamp};

use crate::collect::claim::Claim;
use crate::collect::health::START_TOLERANCE;
use crate::collect::waiting;
use crate::session::Status;

/// An agent has drawn the end of a turn within this time of logging it.
const DRAWING: SignedDuration = SignedDuration::from_secs(2);

/// What a session's log says about when it ran.
#[derive(Clone, Copy)]
pub struct Span {
    pub began: Timestamp,
    /// `None` if a process can't switch to it later.
    pub last_active: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pairing {
    Found(usize),
    /// No session began when the process did.
    Nothing,
    /// Several sessions, or several processes, began at about the same time.
    Ambiguous,
    /// A session without a process was active last. This process may have switched to it, or another has exited.
    MayHaveSwitched,
}

impl Pairing {
    pub fn note(self) -> &'static str {
        match self {
            Self::Found(_) => "id inferred from its directory and start time",
            Self::Nothing => "no id: no session was logged as it started (no prompt yet, or resumed)",
            Self::Ambiguous => {
                "no id: it can't be told from another that started here at about the same time"
            }
            Self::MayHaveSwitched => "no id: it may have switched to another session",
        }
    }
}

/// A pairing for each process start. A process's first session begins within `window` of it.
pub fn pair(starts: &[Timestamp], spans: &[Span], window: SignedDuration) -> Vec<Pairing> {
    let fits = |process: usize, span: usize| {
        (-START_TOLERANCE..=window).contains(&spans[span].began.duration_since(starts[process]))
    };
    let mut pairings = vec![Pairing::Nothing; starts.len()];
    let mut open: Vec<usize> = (0..starts.len()).collect();
    let mut free: Vec<usize> = (0..spans.len()).collect();
    // Each process that is settled may leave the next with just one session that fits.
    loop {
        let is_only_for = |process: usize, span: usize| {
            fits(process, span) && open.iter().all(|other| *other == process || !fits(*other, span))
        };
        let settled = open.iter().find_map(|&process| {
            let mut own = free.iter().filter(|span| is_only_for(process, **span));
            Some((process, *own.next()?)).filter(|_| own.next().is_none())
        });
        let Some((process, span)) = settled else { break };
        pairings[process] = Pairing::Found(span);
        open.retain(|other| *other != process);
        free.retain(|other| *other != span);
    }
    for &process in open.iter().filter(|process| free.iter().any(|span| fits(**process, *span))) {
        pairings[process] = Pairing::Ambiguous;
    }
    let strays = free.iter().filter(|span| !open.iter().any(|process| fits(*process, **span)));
    let last_stray = strays.filter_map(|span| spans[*span].last_active).max();
    for (pairing, start) in pairings.iter_mut().zip(starts) {
        if let Pairing::Found(span) = *pairing
            && last_stray > spans[span].last_active.max(Some(*start))
        {
            *pairing = Pairing::MayHaveSwitched;
        }
    }
    pairings
}

/// For an agent that leaves no trace of a move to another session until the next prompt.
pub fn doubt_switch(claim: &mut Claim) {
    let idle_since = claim.status_updated_at.filter(|_| claim.status == Status::Idle && claim.id.is_some());
    let was_used =
        |since| waiting::last_output(claim).is_some_and(|drawn| drawn.duration_since(since) > DRAWING);
    if idle_since.is_some_and(was_used) {
        claim.add_note("a move to another session would show only at its next prompt");
    }
}

#[cfg(test)]
mod tests {
    use super::Pairing::{Ambiguous, Found, MayHaveSwitched, Nothing};
    use super::*;

    fn paired(starts: &[i64], spans: &[(i64, i64)]) -> Vec<Pairing> {
        let at = |second: &i64| Timestamp::from_second(*second).unwrap();
        let spans: Vec<_> = spans
            .iter()
            .map(|(began, last)| Span { began: at(began), last_active: Some(at(last)) })
            .collect();
        pair(&starts.iter().map(at).collect::<Vec<_>>(), &spans, SignedDuration::from_secs(30))
    }

    #[test]
    fn starts_that_are_apart_are_paired() {
        assert_eq!(paired(&[100], &[(10, 90), (105, 200)]), [Found(1)]);
        assert_eq!(paired(&[110, 100], &[(105, 200), (115, 300)]), [Found(1), Found(0)]);
    }

    #[test]
    fn nothing_is_guessed() {
        assert_eq!(paired(&[100, 101], &[(105, 105), (106, 106)]), [Ambiguous, Ambiguous]);
        assert_eq!(paired(&[100, 101], &[(105, 105)]), [Ambiguous, Ambiguous]);
        assert_eq!(paired(&[100], &[(105, 105), (106, 106)]), [Ambiguous]);
        assert_eq!(paired(&[100], &[(500, 600)]), [Nothing], "the newest file is not enough");
    }

    #[test]
    fn a_later_session_casts_doubt_until_the_first_is_active_again() {
        assert_eq!(paired(&[100], &[(105, 200), (500, 600)]), [MayHaveSwitched]);
        assert_eq!(paired(&[100], &[(105, 700), (500, 600)]), [Found(0)]);
    }
}
