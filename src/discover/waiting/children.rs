//! Looks among an agent's child processes for the command of a pending call.

use jiff::SignedDuration;

use super::rule::{Command, GRACE};
use crate::base::parallel::lock;
use crate::discover::report::SessionReport;
use crate::discover::scan::Scan;
use crate::os::{self, Pid, RunState};
use crate::session::Hosting;
use crate::transcript::Call;

/// A call may be logged a moment after its process has started.
const LOG_DELAY: SignedDuration = SignedDuration::from_millis(500);

/// `others` are the pending calls of all sessions in the report's process.
pub fn command_of(scan: &Scan, report: &SessionReport, own: &[Call], others: &[&Call]) -> Command {
    let called = own
        .iter()
        .filter(|call| call.may_be_held())
        .filter_map(|call| call.time)
        .min();
    let mut children = report
        .pid
        .map(|pid| scan.table.children(pid))
        .unwrap_or_default();
    children.retain(|(pid, child)| {
        child.state != RunState::Zombie
            && called.is_none_or(|time| time.duration_since(os::started(*pid, child)) < LOG_DELAY)
    });
    let found = children
        .iter()
        .map(|(child, _)| identify(scan, report, *child, own, others))
        .max();

    // A command that has just ended is not yet in the log, but waits for nobody.
    let mut sightings = lock(&scan.caches.commands_seen);
    sightings.retain(|_, seen| scan.now.duration_since(*seen) < GRACE);
    if found == Some(Command::Runs) {
        sightings.insert(report.key, scan.now);
    }
    if sightings.contains_key(&report.key) {
        Command::Runs
    } else {
        found.unwrap_or(Command::Absent)
    }
}

fn identify(
    scan: &Scan,
    report: &SessionReport,
    child: Pid,
    own: &[Call],
    others: &[&Call],
) -> Command {
    let Some(program) = scan.table.program(child) else {
        return Command::Runs;
    };
    let words: Vec<_> = program.words().collect();
    let runs = |call: &Call| {
        call.command
            .as_ref()
            .is_some_and(|command| is_part_of(&words, command))
    };
    if scan
        .spec(&report.agent)
        .is_some_and(|spec| spec.helpers.contains(&program.name()))
    {
        Command::Absent
    } else if own.iter().any(runs) {
        Command::Runs
    } else if others.iter().any(|other| runs(other)) {
        Command::Absent
    } else if report.local.hosting == Hosting::Daemon {
        Command::MayRun
    } else {
        Command::Runs
    }
}

/// Whether a process is the shell that was given `command`, or the program that such a shell has become.
fn is_part_of(words: &[&str], command: &str) -> bool {
    fn base(path: &str) -> &str {
        path.rsplit('/').next().unwrap_or(path)
    }
    let is_break = |c: char| c.is_whitespace() || "\"';&|()".contains(c);
    let tokens: Vec<_> = command.split(is_break).map(base).collect();
    let is_named = |words: &[&str]| {
        !words.is_empty()
            && words
                .iter()
                .flat_map(|word| word.split(is_break))
                .all(|word| tokens.contains(&base(word)))
    };
    // A script's interpreter comes before its name.
    let is_script =
        words.get(1).is_some_and(|script| script.contains('/')) && is_named(&words[1..]);
    words.iter().any(|word| word.contains(command)) || is_named(words) || is_script
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_is_known_after_its_shell_has_made_way() {
        for (words, command, expected) in [
            (
                &["/bin/bash", "-lc", "make; make test"][..],
                "make; make test",
                true,
            ),
            (&["/opt/bin/make", "test"], "cd api && CI=1 make test", true),
            (&["grep", "a b", "notes"], "grep 'a b' notes", true),
            (&["node", "/usr/bin/npm", "test"], "npm test", true),
            (&["make", "test"], "cargo test", false),
            (&["sleep", "1"], "sleep 10", false),
        ] {
            assert_eq!(
                is_part_of(words, command),
                expected,
                "{words:?} in {command}"
            );
        }
    }
}
