//! Parses the text in Linux's `/proc`.

use jiff::{SignedDuration, Timestamp};

use super::{Pid, Process, RunState, Terminal};

const PF_FORKNOEXEC: u32 = 0x40;

/// Turns clock ticks since boot into times.
#[derive(Clone, Copy)]
pub struct BootClock {
    pub booted: Timestamp,
    pub ticks_per_second: u64,
}

/// Parses `/proc/<pid>/stat`.
pub fn parse_stat(line: &[u8], clock: BootClock) -> Option<Process> {
    // The name, in field 2, may itself hold ") ".
    let after_name = &line[memchr::memrchr(b')', line)? + 1..];
    let mut fields = std::str::from_utf8(after_name)
        .ok()?
        .split_ascii_whitespace();
    let state = match fields.next()? {
        "Z" | "X" | "x" => RunState::Zombie,
        "T" | "t" => RunState::Stopped,
        _ => RunState::Running,
    };
    let parent = Pid::parse(fields.next()?);
    let group = Pid::parse(fields.next()?);
    let device: i32 = fields.nth(1)?.parse().ok()?;
    let flags: u32 = fields.nth(1)?.parse().ok()?;
    let ticks: u64 = fields.nth(12)?.parse().ok()?;
    let millis = ticks
        .checked_mul(1000)?
        .checked_div(clock.ticks_per_second)?;
    let started = clock
        .booted
        .checked_add(SignedDuration::from_millis(millis.try_into().ok()?))
        .ok()?;
    Some(Process {
        state,
        parent,
        group,
        start_ticks: Some(ticks),
        started,
        terminal: terminal(device as u32),
        is_fork: flags & PF_FORKNOEXEC != 0,
    })
}

fn terminal(device: u32) -> Option<Terminal> {
    let (major, minor) = (
        (device >> 8) & 0xfff,
        (device & 0xff) | ((device >> 12) & 0xf_ff00),
    );
    let (prefix, number) = match (major, minor) {
        (136..=143, _) => ("/dev/pts/", (major - 136) * 256 + minor),
        (4, ..64) => ("/dev/tty", minor),
        (4, _) => ("/dev/ttyS", minor - 64),
        _ => return None,
    };
    Some(Terminal {
        prefix,
        number,
        digits: 1,
    })
}

/// Whether a Claude `pidDomain`, `linux:<machine id>:pid:[<inode>]`, is the one given.
/// Containers often have no machine id, so only two that differ count against it.
pub fn is_same_domain(domain: &str, machine: &str, namespace: &str) -> bool {
    domain
        .strip_prefix("linux:")
        .and_then(|rest| rest.split_once(':'))
        .is_some_and(|(theirs, their_namespace)| {
            their_namespace == namespace
                && (theirs == machine || theirs.is_empty() || machine.is_empty())
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_imitates_fields_does_not_shift_them() {
        let line = b"7 (a) Z 9 (\xff) T 3 5 5 1083436 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 250 0 0\n";
        let clock = BootClock {
            booted: Timestamp::UNIX_EPOCH,
            ticks_per_second: 100,
        };
        let process = parse_stat(line, clock).unwrap();
        assert_eq!(
            (process.state, process.parent, process.group),
            (RunState::Stopped, Pid::new(3), Pid::new(5))
        );
        assert_eq!(
            (process.start_ticks, process.started.as_millisecond()),
            (Some(250), 2500)
        );
        assert_eq!(process.terminal.unwrap().to_string(), "/dev/pts/300");
        assert_eq!(parse_stat(b"7 (cut) S 1 2", clock), None);
    }

    #[test]
    fn a_domain_needs_the_same_machine_and_namespace() {
        assert!(is_same_domain("linux:aa:pid:[1]", "aa", "pid:[1]"));
        assert!(is_same_domain("linux::pid:[1]", "aa", "pid:[1]"));
        for foreign in ["linux:bb:pid:[1]", "linux:aa:pid:[2]", "darwin", "win32"] {
            assert!(!is_same_domain(foreign, "aa", "pid:[1]"), "{foreign}");
        }
    }
}
