//! Follows a process from its first session to later ones, to which it switches with `/clear` or a resume.
//!
//! From outside, such a move looks much like another process that came and went. The terminal tells
//! some apart: an agent draws whenever its session moves on. What the agent logs tells others.

use jiff::{SignedDuration, Timestamp};

use super::Pairing;
use super::by_start::{began_with, settle};

/// Linux moves a terminal's time only every 8 s.
const TERMINAL_GRAIN: SignedDuration = SignedDuration::from_secs(10);

/// A process that is running.
#[derive(Default)]
pub struct ProcessFacts {
    pub started: Timestamp,
    /// When it last wrote to its terminal, if it is used from one.
    pub drawn: Option<Timestamp>,
    pub mode: StartMode,
}

#[derive(Default, PartialEq, Eq)]
pub enum StartMode {
    #[default]
    Fresh,
    /// With this id, if it was given one.
    Resuming(Option<String>),
    /// The process exits after one turn.
    OneShot,
}

/// A session that was logged.
#[derive(Default)]
pub struct SessionFacts {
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
    /// A mark of the process that used it last.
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
pub fn follow(
    processes: &[ProcessFacts],
    sessions: &[SessionFacts],
    window: SignedDuration,
) -> Vec<Pairing> {
    let may_be_first = |process: usize, session: usize| {
        processes[process].may_have_opened(&sessions[session], window)
    };
    let firsts = settle(processes.len(), sessions.len(), may_be_first);
    let first_of = |process: usize| firsts[process].found().map(|session| &sessions[session]);
    let marks: Vec<_> = (0..processes.len())
        .map(|process| first_of(process)?.maker.as_deref())
        .collect();
    let is_somebodys_first = |session: usize| {
        let may_have = |(process, first): (usize, &Pairing)| {
            first.found() == Some(session)
                || *first == Pairing::Ambiguous && may_be_first(process, session)
        };
        firsts.iter().enumerate().any(may_have)
    };
    let later: Vec<_> = (0..sessions.len())
        .filter(|session| !is_somebodys_first(*session))
        .collect();

    // For each process, the session that it may have moved to last.
    let newest_move = |(index, process): (usize, &ProcessFacts)| {
        let since = first_of(index).map_or(process.started, |first| {
            first.last_active.max(process.started)
        });
        let active = later
            .iter()
            .copied()
            .filter(|session| sessions[*session].last_active > since);
        let fits = active.map(|session| {
            (
                session,
                process.fit(&sessions[session], firsts[index], marks[index], &marks),
            )
        });
        fits.filter(|(_, fit)| *fit > Fit::No)
            .max_by_key(|(session, _)| sessions[*session].last_active)
    };
    let moves: Vec<_> = processes.iter().enumerate().map(newest_move).collect();

    let decide = |process: usize| {
        let Some((session, fit)) = moves[process].filter(|_| firsts[process] != Pairing::Ambiguous)
        else {
            return firsts[process];
        };
        let others = moves
            .iter()
            .enumerate()
            .filter(|(other, _)| *other != process)
            .filter_map(|(_, to)| *to);
        let rival = others
            .filter(|(theirs, _)| *theirs == session)
            .map(|(_, fit)| fit)
            .max()
            .unwrap_or(Fit::No);
        match fit.max(rival) {
            Fit::Likely | Fit::Sure if fit > rival => Pairing::Moved(session),
            Fit::Likely | Fit::Sure if fit < rival => firsts[process],
            _ => Pairing::MayHaveSwitched,
        }
    };
    (0..processes.len()).map(decide).collect()
}

impl ProcessFacts {
    fn may_have_opened(&self, session: &SessionFacts, window: SignedDuration) -> bool {
        let is_anothers = self.drawn.is_some() && session.is_abandoned
            || session.rested.is_some_and(|end| self.was_still(end));
        let began_with_it = began_with(self.started, session.began, window);
        match &self.mode {
            StartMode::Resuming(id) => id.as_ref() == Some(&session.id),
            _ => began_with_it && session.opening != Opening::Later && !is_anothers,
        }
    }

    /// Whether it has drawn nothing since well before `time`.
    fn was_still(&self, time: Timestamp) -> bool {
        self.drawn
            .is_some_and(|drawn| time.duration_since(drawn) > TERMINAL_GRAIN)
    }

    /// `own` is its mark, which is among the `marks` of all that run.
    fn fit(
        &self,
        session: &SessionFacts,
        first: Pairing,
        own: Option<&str>,
        marks: &[Option<&str>],
    ) -> Fit {
        let mark = session.user.as_deref().or(session.maker.as_deref());
        let is_older = session.began < self.started;
        let is_anothers =
            mark.is_some() && marks.contains(&mark) || own.is_some() && session.user.is_some();
        let came_and_went = session.is_abandoned || session.opening == Opening::First && !is_older;
        let drew_as_it_ended = |drawn: Timestamp| {
            session
                .rested
                .is_none_or(|end| drawn.duration_since(end) < TERMINAL_GRAIN)
        };
        if self.mode == StartMode::OneShot && !is_older || self.was_still(session.last_active) {
            Fit::No
        } else if own.is_some() && mark == own {
            Fit::Sure
        } else if is_anothers || self.drawn.is_some() && came_and_went {
            Fit::No
        } else if self.drawn.is_some_and(drew_as_it_ended)
            || first == Pairing::Nothing && (is_older || session.user.is_some())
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

    fn process(started: i64, drawn: i64) -> ProcessFacts {
        ProcessFacts {
            started: at(started),
            drawn: Some(at(drawn)),
            ..ProcessFacts::default()
        }
    }

    fn session(began: i64, ended: i64, maker: &str) -> SessionFacts {
        let maker = Some(maker.to_owned());
        SessionFacts {
            began: at(began),
            rested: Some(at(ended)),
            last_active: at(ended),
            maker,
            ..SessionFacts::default()
        }
    }

    fn followed(processes: &[ProcessFacts], sessions: &[SessionFacts]) -> Vec<Pairing> {
        follow(processes, sessions, SignedDuration::from_secs(30))
    }

    #[test]
    fn a_later_session_is_judged_by_the_terminal() {
        let sessions = [session(101, 200, "own"), session(500, 600, "other")];
        for (drawn, expected) in [(200, Found(0)), (595, Moved(1)), (900, MayHaveSwitched)] {
            assert_eq!(
                followed(&[process(100, drawn)], &sessions),
                [expected],
                "drawn at {drawn}"
            );
        }
        assert_eq!(
            followed(
                &[ProcessFacts {
                    drawn: None,
                    ..process(100, 0)
                }],
                &sessions
            ),
            [MayHaveSwitched]
        );
        assert_eq!(
            followed(
                &[process(100, 700)],
                &[session(101, 700, "own"), session(500, 600, "other")]
            ),
            [Found(0)]
        );
    }

    #[test]
    fn a_mark_tells_whose_it_is() {
        let sessions = [
            session(101, 200, "a"),
            session(301, 400, "b"),
            session(500, 600, "a"),
        ];
        assert_eq!(
            followed(&[process(100, 900), process(300, 600)], &sessions),
            [Moved(2), Found(1)]
        );
    }

    #[test]
    fn a_run_that_has_ended_is_nobodys() {
        let run = |began| SessionFacts {
            is_abandoned: true,
            ..session(began, began + 1, "run")
        };
        assert_eq!(followed(&[process(100, 104)], &[run(103)]), [Nothing]);
        assert_eq!(
            followed(
                &[process(100, 600)],
                &[session(101, 200, "own"), run(103), run(599)]
            ),
            [Found(0)]
        );
    }

    #[test]
    fn an_older_session_that_moves_on_was_resumed() {
        assert_eq!(
            followed(&[process(100, 900)], &[session(10, 200, "old")]),
            [Moved(0)]
        );
        assert_eq!(
            followed(&[process(100, 100)], &[session(10, 200, "old")]),
            [Nothing]
        );
        assert_eq!(
            followed(
                &[process(100, 200), process(150, 200)],
                &[session(10, 200, "old")]
            ),
            [MayHaveSwitched; 2]
        );
    }

    #[test]
    fn two_that_started_together_differ_only_once_one_is_still() {
        assert_eq!(
            followed(
                &[process(100, 200), process(101, 200)],
                &[session(102, 200, "a")]
            ),
            [Ambiguous; 2]
        );
        assert_eq!(
            followed(
                &[process(100, 102), process(101, 200)],
                &[session(102, 200, "a")]
            ),
            [Nothing, Found(0)]
        );
    }
}
