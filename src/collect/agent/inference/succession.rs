//! Follows a process from its first session to later ones, which it clears its way to, or resumes.
//!
//! From outside, such a move looks much like another process that came and went. The terminal tells
//! some apart: an agent draws whenever its session moves on. What the agent logs tells others.

use jiff::{SignedDuration, Timestamp};

use super::{Pairing, began_with, settle};

/// Linux moves a terminal's time only every 8 s.
const TERMINAL_GRAIN: SignedDuration = SignedDuration::from_secs(10);

/// A process that is running.
#[derive(Default)]
pub struct Seat {
    pub started: Timestamp,
    /// When it last wrote to its terminal, if it is used from one.
    pub drawn: Option<Timestamp>,
    pub launch: Launch,
}

#[derive(Default, PartialEq, Eq)]
pub enum Launch {
    #[default]
    Fresh,
    /// With this id, if it was given one.
    Resuming(Option<String>),
    /// It exits after one turn.
    OneShot,
}

/// A session that was logged.
#[derive(Default)]
pub struct Trace {
    pub id: String,
    pub began: Timestamp,
    /// `None` while a turn is open.
    pub rested: Option<Timestamp>,
    pub last_active: Timestamp,
    pub opening: Opening,
    /// Its process has exited.
    pub is_abandoned: bool,
    /// A mark of the process that opened it.
    pub maker: Option<String>,
    /// The same for the one that used it last.
    pub user: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Opening {
    #[default]
    Unknown,
    /// As a process started.
    First,
    /// By a process that had had another.
    Later,
}

/// How well a session fits a process that did not start with it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    Maybe,
    Likely,
    Sure,
}

/// The session that each process is in. A process's first one begins within `window` of it.
pub fn follow(seats: &[Seat], traces: &[Trace], window: SignedDuration) -> Vec<Pairing> {
    let may_be_first = |seat: usize, trace: usize| seats[seat].may_have_opened(&traces[trace], window);
    let firsts = settle(seats.len(), traces.len(), may_be_first);
    let first_of = |seat: usize| firsts[seat].found().map(|trace| &traces[trace]);
    let marks: Vec<_> = (0..seats.len()).map(|seat| first_of(seat)?.maker.as_deref()).collect();
    let is_somebodys_first = |trace: usize| {
        let may_have = |(seat, first): (usize, &Pairing)| {
            first.found() == Some(trace) || *first == Pairing::Ambiguous && may_be_first(seat, trace)
        };
        firsts.iter().enumerate().any(may_have)
    };
    let later: Vec<_> = (0..traces.len()).filter(|trace| !is_somebodys_first(*trace)).collect();

    // For each process, the session that it may have moved to last.
    let newest_move = |(index, seat): (usize, &Seat)| {
        let since = first_of(index).map_or(seat.started, |first| first.last_active.max(seat.started));
        let active = later.iter().copied().filter(|trace| traces[*trace].last_active > since);
        let fits = active.map(|trace| (trace, seat.fit(&traces[trace], firsts[index], marks[index], &marks)));
        fits.filter(|(_, fit)| *fit > Fit::No).max_by_key(|(trace, _)| traces[*trace].last_active)
    };
    let moves: Vec<_> = seats.iter().enumerate().map(newest_move).collect();

    let decide = |seat: usize| {
        let Some((trace, fit)) = moves[seat].filter(|_| firsts[seat] != Pairing::Ambiguous) else {
            return firsts[seat];
        };
        let others = moves.iter().enumerate().filter(|(other, _)| *other != seat).filter_map(|(_, to)| *to);
        let rival =
            others.filter(|(theirs, _)| *theirs == trace).map(|(_, fit)| fit).max().unwrap_or(Fit::No);
        match fit.max(rival) {
            Fit::Likely | Fit::Sure if fit > rival => Pairing::Moved(trace),
            Fit::Likely | Fit::Sure if fit < rival => firsts[seat],
            _ => Pairing::MayHaveSwitched,
        }
    };
    (0..seats.len()).map(decide).collect()
}

impl Seat {
    fn may_have_opened(&self, trace: &Trace, window: SignedDuration) -> bool {
        let is_anothers =
            self.drawn.is_some() && trace.is_abandoned || trace.rested.is_some_and(|end| self.was_still(end));
        let began_with_it = began_with(self.started, trace.began, window);
        match &self.launch {
            Launch::Resuming(id) => id.as_ref() == Some(&trace.id),
            _ => began_with_it && trace.opening != Opening::Later && !is_anothers,
        }
    }

    /// Whether it has drawn nothing since well before `time`.
    fn was_still(&self, time: Timestamp) -> bool {
        self.drawn.is_some_and(|drawn| time.duration_since(drawn) > TERMINAL_GRAIN)
    }

    /// `own` is its mark, which is among the `marks` of all that run.
    fn fit(&self, trace: &Trace, first: Pairing, own: Option<&str>, marks: &[Option<&str>]) -> Fit {
        let mark = trace.user.as_deref().or(trace.maker.as_deref());
        let is_older = trace.began < self.started;
        let is_anothers = mark.is_some() && marks.contains(&mark) || own.is_some() && trace.user.is_some();
        let came_and_went = trace.is_abandoned || trace.opening == Opening::First && !is_older;
        let drew_as_it_ended =
            |drawn: Timestamp| trace.rested.is_none_or(|end| drawn.duration_since(end) < TERMINAL_GRAIN);
        if self.launch == Launch::OneShot && !is_older || self.was_still(trace.last_active) {
            Fit::No
        } else if own.is_some() && mark == own {
            Fit::Sure
        } else if is_anothers || self.drawn.is_some() && came_and_went {
            Fit::No
        } else if self.drawn.is_some_and(drew_as_it_ended)
            || first == Pairing::Nothing && (is_older || trace.user.is_some())
        {
            Fit::Likely
        } else {
            Fit::Maybe
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Pairing::{Ambiguous, Found, MayHaveSwitched, Moved, Nothing};
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn seat(started: i64, drawn: i64) -> Seat {
        Seat { started: at(started), drawn: Some(at(drawn)), ..Seat::default() }
    }

    fn trace(began: i64, ended: i64, maker: &str) -> Trace {
        let maker = Some(maker.to_owned());
        Trace { began: at(began), rested: Some(at(ended)), last_active: at(ended), maker, ..Trace::default() }
    }

    fn followed(seats: &[Seat], traces: &[Trace]) -> Vec<Pairing> {
        follow(seats, traces, SignedDuration::from_secs(30))
    }

    #[test]
    fn a_later_session_is_judged_by_the_terminal() {
        let traces = [trace(101, 200, "own"), trace(500, 600, "other")];
        for (drawn, expected) in [(200, Found(0)), (595, Moved(1)), (900, MayHaveSwitched)] {
            assert_eq!(followed(&[seat(100, drawn)], &traces), [expected], "drawn at {drawn}");
        }
        assert_eq!(followed(&[Seat { drawn: None, ..seat(100, 0) }], &traces), [MayHaveSwitched]);
        assert_eq!(
            followed(&[seat(100, 700)], &[trace(101, 700, "own"), trace(500, 600, "other")]),
            [Found(0)]
        );
    }

    #[test]
    fn a_mark_tells_whose_it_is() {
        let traces = [trace(101, 200, "a"), trace(301, 400, "b"), trace(500, 600, "a")];
        assert_eq!(followed(&[seat(100, 900), seat(300, 600)], &traces), [Moved(2), Found(1)]);
    }

    #[test]
    fn a_run_that_has_ended_is_nobodys() {
        let run = |began| Trace { is_abandoned: true, ..trace(began, began + 1, "run") };
        assert_eq!(followed(&[seat(100, 104)], &[run(103)]), [Nothing]);
        assert_eq!(followed(&[seat(100, 600)], &[trace(101, 200, "own"), run(103), run(599)]), [Found(0)]);
    }

    #[test]
    fn an_older_session_that_moves_on_was_resumed() {
        assert_eq!(followed(&[seat(100, 900)], &[trace(10, 200, "old")]), [Moved(0)]);
        assert_eq!(followed(&[seat(100, 100)], &[trace(10, 200, "old")]), [Nothing]);
        assert_eq!(
            followed(&[seat(100, 200), seat(150, 200)], &[trace(10, 200, "old")]),
            [MayHaveSwitched; 2]
        );
    }

    #[test]
    fn two_that_started_together_differ_only_once_one_is_still() {
        assert_eq!(followed(&[seat(100, 200), seat(101, 200)], &[trace(102, 200, "a")]), [Ambiguous; 2]);
        assert_eq!(followed(&[seat(100, 102), seat(101, 200)], &[trace(102, 200, "a")]), [Nothing, Found(0)]);
    }
}
