//! Follows a process from its first session to those that it switches to with `/clear` or a resume.
//!
//! From outside, a switch looks much like another process that came and went. Two things tell them
//! apart: an agent draws on its terminal whenever its session goes on, and some agents leave a mark
//! in their logs, a text that is the same in all the sessions of one process. "Gemini CLI and pi"
//! in `docs/sources.md` has the rule for users.

use std::cmp::Ordering;

use jiff::{SignedDuration, Timestamp};

use super::by_start::{Pairing, began_together, pair_by_elimination};
use super::facts::{OrderInProcess, ProcessFacts, SessionFacts, StartMode};

/// How far a terminal's time may lag behind its last output. Linux moves it only every 8 s.
const TERMINAL_LAG: SignedDuration = SignedDuration::from_secs(10);

/// A process with the session that it started with.
struct PairedProcess<'a> {
    facts: &'a ProcessFacts,
    first: Pairing,
    first_session: Option<&'a SessionFacts>,
}

/// A session that a process may have switched to.
#[derive(Clone, Copy)]
struct Switch {
    session: usize,
    likelihood: Likelihood,
}

/// How likely a process is to have switched to a session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likelihood {
    RuledOut,
    Possible,
    Likely,
    Certain,
}

/// The session that each process is in. A process's first session begins within `window` after it
/// starts.
pub fn pair_with_switches(
    processes: &[ProcessFacts],
    sessions: &[SessionFacts],
    window: SignedDuration,
) -> Vec<Pairing> {
    let processes = pair_with_first_sessions(processes, sessions, window);
    let unclaimed = unclaimed_sessions(&processes, sessions, window);
    let switches: Vec<_> = processes
        .iter()
        .map(|process| newest_switch(process, &processes, sessions, &unclaimed))
        .collect();

    let mut pairings = Vec::new();
    for (index, process) in processes.iter().enumerate() {
        pairings.push(match switches[index] {
            Some(switch) if process.first != Pairing::Ambiguous => {
                let rival = strongest_rival(&switches, index, switch.session);
                decide_switch(process.first, switch, rival)
            }
            _ => process.first,
        });
    }
    pairings
}

fn pair_with_first_sessions<'a>(
    processes: &'a [ProcessFacts],
    sessions: &'a [SessionFacts],
    window: SignedDuration,
) -> Vec<PairedProcess<'a>> {
    let firsts = pair_by_elimination(processes.len(), sessions.len(), |process, session| {
        may_have_started_with(&processes[process], &sessions[session], window)
    });
    let mut paired = Vec::new();
    for (facts, first) in processes.iter().zip(firsts) {
        paired.push(PairedProcess {
            facts,
            first,
            first_session: first.session_index().map(|index| &sessions[index]),
        });
    }
    paired
}

/// Whether a session may be a process's first: the one that it was told to resume, or one that
/// began as it started and is not another process's.
fn may_have_started_with(
    process: &ProcessFacts,
    session: &SessionFacts,
    window: SignedDuration,
) -> bool {
    if let StartMode::Resuming(id) = &process.mode {
        return id.as_ref() == Some(&session.id);
    }
    let belongs_to_exited_process = process.last_output.is_some() && session.has_process_exited;
    let ended_while_terminal_was_still = session
        .idle_since
        .is_some_and(|end| was_terminal_still(process, end));
    began_together(process.started, session.began, window)
        && session.order != OrderInProcess::Later
        && !belongs_to_exited_process
        && !ended_while_terminal_was_still
}

/// Whether a process has a terminal, and has drawn nothing there since well before `time`.
fn was_terminal_still(process: &ProcessFacts, time: Timestamp) -> bool {
    process
        .last_output
        .is_some_and(|drawn| time.duration_since(drawn) > TERMINAL_LAG)
}

/// The indices of the sessions that are no running process's first, not even an ambiguous one's.
fn unclaimed_sessions(
    processes: &[PairedProcess<'_>],
    sessions: &[SessionFacts],
    window: SignedDuration,
) -> Vec<usize> {
    let mut unclaimed = Vec::new();
    for (index, session) in sessions.iter().enumerate() {
        let is_claimed = processes.iter().any(|process| match process.first {
            Pairing::Ambiguous => may_have_started_with(process.facts, session, window),
            first => first.session_index() == Some(index),
        });
        if !is_claimed {
            unclaimed.push(index);
        }
    }
    unclaimed
}

/// The most recently active of the `unclaimed` sessions that a process may have switched to.
fn newest_switch(
    process: &PairedProcess<'_>,
    all_processes: &[PairedProcess<'_>],
    sessions: &[SessionFacts],
    unclaimed: &[usize],
) -> Option<Switch> {
    let earliest_switch = match process.first_session {
        Some(first) => first.last_active.max(process.facts.started),
        None => process.facts.started,
    };
    let mut switches = Vec::new();
    for &index in unclaimed {
        let session = &sessions[index];
        if session.last_active <= earliest_switch {
            continue;
        }
        let likelihood = switch_likelihood(process, session, all_processes);
        if likelihood != Likelihood::RuledOut {
            switches.push(Switch {
                session: index,
                likelihood,
            });
        }
    }
    switches
        .into_iter()
        .max_by_key(|switch| sessions[switch.session].last_active)
}

/// How likely a process is to have switched to a session that it did not start with.
fn switch_likelihood(
    process: &PairedProcess<'_>,
    session: &SessionFacts,
    all_processes: &[PairedProcess<'_>],
) -> Likelihood {
    let facts = process.facts;
    let predates_process = session.began < facts.started;

    // A one-shot run can resume an older session, but never goes on to a new one.
    if facts.mode == StartMode::OneShot && !predates_process {
        return Likelihood::RuledOut;
    }
    // A session that went on while a process's terminal was still is not that process's.
    if was_terminal_still(facts, session.last_active) {
        return Likelihood::RuledOut;
    }
    if let Some(likelihood) = likelihood_by_mark(process, session, all_processes) {
        return likelihood;
    }

    if let Some(drawn) = facts.last_output {
        // A session that was some process's first, and began after this one started, is another's.
        let began_in_later_process = session.order == OrderInProcess::First && !predates_process;
        if session.has_process_exited || began_in_later_process {
            return Likelihood::RuledOut;
        }
        let went_on_with_terminal = session
            .idle_since
            .is_none_or(|end| drawn.duration_since(end) < TERMINAL_LAG);
        if went_on_with_terminal {
            return Likelihood::Likely;
        }
    }

    // A process that began no session of its own is the likely one to have resumed this.
    let looks_resumed = predates_process || session.latest_mark.is_some();
    if process.first == Pairing::NoSession && looks_resumed {
        Likelihood::Likely
    } else {
        Likelihood::Possible
    }
}

/// What the marks of processes in the logs say about a switch, if they settle it.
fn likelihood_by_mark(
    process: &PairedProcess<'_>,
    session: &SessionFacts,
    all_processes: &[PairedProcess<'_>],
) -> Option<Likelihood> {
    let mark = session
        .latest_mark
        .as_deref()
        .or(session.creator_mark.as_deref())?;
    if process.mark() == Some(mark) {
        return Some(Likelihood::Certain);
    }
    let is_mark_of_another = all_processes.iter().any(|other| other.mark() == Some(mark));
    let was_last_used_by_another = process.mark().is_some() && session.latest_mark.is_some();
    (is_mark_of_another || was_last_used_by_another).then_some(Likelihood::RuledOut)
}

impl PairedProcess<'_> {
    /// The mark that this process leaves in logs, which is known from its first session.
    fn mark(&self) -> Option<&str> {
        self.first_session?.creator_mark.as_deref()
    }
}

/// The greatest likelihood with which another process than this one has switched to `session`.
fn strongest_rival(switches: &[Option<Switch>], process: usize, session: usize) -> Likelihood {
    let mut strongest = Likelihood::RuledOut;
    for (other, switch) in switches.iter().enumerate() {
        if let Some(switch) = switch
            && other != process
            && switch.session == session
        {
            strongest = strongest.max(switch.likelihood);
        }
    }
    strongest
}

/// A session goes to the one process that is likeliest to have switched to it, if that is likely at
/// all. The others stay in their `first` sessions. Where two fit alike, neither gets an id.
fn decide_switch(first: Pairing, switch: Switch, rival: Likelihood) -> Pairing {
    if switch.likelihood.max(rival) < Likelihood::Likely {
        return Pairing::MayHaveSwitched;
    }
    match switch.likelihood.cmp(&rival) {
        Ordering::Greater => Pairing::Switched(switch.session),
        Ordering::Less => first,
        Ordering::Equal => Pairing::MayHaveSwitched,
    }
}

#[cfg(test)]
mod tests {
    use super::Pairing::{Ambiguous, First, MayHaveSwitched, NoSession, Switched};
    use super::*;

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    fn process(started: i64, drawn: i64) -> ProcessFacts {
        ProcessFacts {
            started: at(started),
            last_output: Some(at(drawn)),
            ..ProcessFacts::default()
        }
    }

    fn session(began: i64, ended: i64, mark: &str) -> SessionFacts {
        SessionFacts {
            began: at(began),
            idle_since: Some(at(ended)),
            last_active: at(ended),
            creator_mark: Some(mark.to_owned()),
            ..SessionFacts::default()
        }
    }

    fn finished_run(began: i64) -> SessionFacts {
        SessionFacts {
            has_process_exited: true,
            ..session(began, began + 1, "run")
        }
    }

    #[track_caller]
    fn check(processes: &[ProcessFacts], sessions: &[SessionFacts], expected: &[Pairing]) {
        let window = SignedDuration::from_secs(30);
        assert_eq!(pair_with_switches(processes, sessions, window), expected);
    }

    #[test]
    fn a_later_session_is_judged_by_the_terminal() {
        let sessions = [session(101, 200, "own"), session(500, 600, "other")];
        check(&[process(100, 200)], &sessions, &[First(0)]);
        check(&[process(100, 595)], &sessions, &[Switched(1)]);
        check(&[process(100, 900)], &sessions, &[MayHaveSwitched]);

        let without_terminal = ProcessFacts {
            last_output: None,
            ..process(100, 0)
        };
        check(&[without_terminal], &sessions, &[MayHaveSwitched]);
    }

    #[test]
    fn a_first_session_that_was_active_last_is_kept() {
        let sessions = [session(101, 700, "own"), session(500, 600, "other")];
        check(&[process(100, 700)], &sessions, &[First(0)]);
    }

    #[test]
    fn a_mark_tells_which_process_has_a_session() {
        let processes = [process(100, 900), process(300, 600)];
        let sessions = [
            session(101, 200, "a"),
            session(301, 400, "b"),
            session(500, 600, "a"),
        ];
        check(&processes, &sessions, &[Switched(2), First(1)]);
    }

    #[test]
    fn a_finished_run_belongs_to_no_process() {
        check(&[process(100, 104)], &[finished_run(103)], &[NoSession]);

        let sessions = [
            session(101, 200, "own"),
            finished_run(103),
            finished_run(599),
        ];
        check(&[process(100, 600)], &sessions, &[First(0)]);
    }

    #[test]
    fn an_older_session_that_goes_on_was_resumed() {
        let sessions = [session(10, 200, "old")];
        check(&[process(100, 900)], &sessions, &[Switched(0)]);
        check(&[process(100, 100)], &sessions, &[NoSession]);

        let both_drew = [process(100, 200), process(150, 200)];
        check(&both_drew, &sessions, &[MayHaveSwitched; 2]);
    }

    #[test]
    fn two_that_started_together_differ_only_once_one_is_still() {
        let sessions = [session(102, 200, "a")];
        let both_drew = [process(100, 200), process(101, 200)];
        check(&both_drew, &sessions, &[Ambiguous; 2]);

        let first_is_still = [process(100, 102), process(101, 200)];
        check(&first_is_still, &sessions, &[NoSession, First(0)]);
    }

    #[test]
    fn a_session_goes_to_the_one_likeliest_process() {
        use Likelihood::{Certain, Likely, Possible, RuledOut};
        // The likelihood for this process, the likelihood for its rival, and this one's pairing.
        #[rustfmt::skip]
        let cases = [
            (Likely,   RuledOut, Switched(1)),
            (Likely,   Possible, Switched(1)),
            (Certain,  Likely,   Switched(1)),
            (Possible, Likely,   First(0)),
            (Likely,   Certain,  First(0)),
            (Likely,   Likely,   MayHaveSwitched),
            (Possible, RuledOut, MayHaveSwitched),
        ];
        for (row, (likelihood, rival, expected)) in cases.into_iter().enumerate() {
            let switch = Switch {
                session: 1,
                likelihood,
            };
            let pairing = decide_switch(First(0), switch, rival);
            assert_eq!(pairing, expected, "row {row}");
        }
    }
}
