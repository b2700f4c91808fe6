//! Looks among an agent's child processes for the command of a pending call.

use std::iter;

use jiff::SignedDuration;

use super::rule::{COMMAND_DELAY, CommandState};
use crate::base::parallel::lock;
use crate::discover::report::SessionReport;
use crate::discover::scan::Scan;
use crate::os::{self, Pid, RunState};
use crate::session::{Hosting, Key};
use crate::transcript::Call;

/// A call may be logged this long after its process has started.
const LOG_DELAY: SignedDuration = SignedDuration::from_millis(500);

/// Whether a process runs for one of a session's pending `calls`. The `process_calls` are the
/// pending calls of all the sessions in the same process.
pub fn command_state(
    scan: &Scan,
    report: &SessionReport,
    calls: &[Call],
    process_calls: &[&Call],
) -> CommandState {
    let state = children_since_calls(scan, report, calls)
        .into_iter()
        .map(|child| classify_child(scan, report, child, calls, process_calls))
        .max()
        .unwrap_or(CommandState::NotStarted);
    keep_running_until_logged(scan, report.key, state)
}

/// The session's live children, without those that are older than every call that may wait.
fn children_since_calls(scan: &Scan, report: &SessionReport, calls: &[Call]) -> Vec<Pid> {
    let Some(agent) = report.pid else {
        return Vec::new();
    };
    let first_call = calls
        .iter()
        .filter(|call| call.may_be_held())
        .filter_map(|call| call.time)
        .min();
    let mut children = Vec::new();
    for (pid, child) in scan.table.children(agent) {
        if child.state == RunState::Zombie {
            continue;
        }
        let is_older = first_call
            .is_some_and(|called| called.duration_since(os::start_time(pid, &child)) >= LOG_DELAY);
        if !is_older {
            children.push(pid);
        }
    }
    children
}

/// What one child process says about the session's command.
fn classify_child(
    scan: &Scan,
    report: &SessionReport,
    child: Pid,
    calls: &[Call],
    process_calls: &[&Call],
) -> CommandState {
    let Some(program) = scan.table.program(child) else {
        return CommandState::Runs;
    };
    let is_helper = scan
        .spec(&report.agent)
        .is_some_and(|spec| spec.helpers.contains(&program.name()));
    if is_helper {
        return CommandState::NotStarted;
    }

    let words: Vec<_> = iter::once(program.name())
        .chain(program.words().skip(1))
        .collect();
    let is_for_call = |call: &Call| match &call.command {
        Some(command) => runs_command(&words, command),
        None => false,
    };
    if calls.iter().any(is_for_call) {
        CommandState::Runs
    } else if process_calls.iter().copied().any(is_for_call) {
        // The child runs the command of another session in the same process.
        CommandState::NotStarted
    } else if report.local.hosting == Hosting::Daemon {
        CommandState::MayRun
    } else {
        CommandState::Runs
    }
}

/// Counts a command as running for a moment after it was last seen. A command that has just ended
/// is still pending in the log, but waits for nobody.
fn keep_running_until_logged(scan: &Scan, session: Key, state: CommandState) -> CommandState {
    let mut last_seen = lock(&scan.caches.command_last_seen);
    last_seen.retain(|_, seen| scan.now.duration_since(*seen) < COMMAND_DELAY);
    if state == CommandState::Runs {
        last_seen.insert(session, scan.now);
    }
    if last_seen.contains_key(&session) {
        CommandState::Runs
    } else {
        state
    }
}

/// Whether the process with these `words` is the shell that was given `command`, or the program
/// that such a shell has become.
fn runs_command(words: &[&str], command: &str) -> bool {
    let is_shell = words.iter().any(|word| word.contains(command));
    let tokens: Vec<_> = tokenise(command).collect();
    // The kernel puts a script's interpreter before the script's path.
    let may_be_script = words.get(1).is_some_and(|word| word.contains('/'));
    is_shell || all_occur(words, &tokens) || (may_be_script && all_occur(&words[1..], &tokens))
}

/// Whether there are `words`, and each token of theirs is among the command's `tokens`.
fn all_occur(words: &[&str], tokens: &[&str]) -> bool {
    let mut word_tokens = words.iter().copied().flat_map(tokenise);
    !words.is_empty() && word_tokens.all(|token| tokens.contains(&token))
}

/// Splits shell text at spaces, quotes and operators, and keeps only the last part of each path.
fn tokenise(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"';&|()".contains(c))
        .map(|token| token.rsplit('/').next().unwrap_or(token))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_after_its_shell_has_become_the_program() {
        #[rustfmt::skip]
        let cases: &[(&[&str], &str, bool)] = &[
            (&["/bin/bash", "-lc", "make; make test"], "make; make test",          true),
            (&["/opt/bin/make", "test"],               "cd api && CI=1 make test", true),
            (&["grep", "a b", "notes"],                "grep 'a b' notes",         true),
            (&["node", "/usr/bin/npm", "test"],        "npm test",                 true),
            (&["make", "test"],                        "cargo test",               false),
            (&["sleep", "1"],                          "sleep 10",                 false),
        ];
        for &(words, command, expected) in cases {
            let runs = runs_command(words, command);
            assert_eq!(runs, expected, "{words:?} in {command}");
        }
    }
}
