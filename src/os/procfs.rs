//! Parses the text in Linux's `/proc`.

use std::str::{FromStr, SplitAsciiWhitespace};
use std::time::Duration;

use jiff::Timestamp;

use super::process::Tty;
use super::usage::UsageSample;
use super::{Pid, Process, RunState};

/// The flag of a process that has begun to exit. It loses its files before its state is `Z`.
const PF_EXITING: u32 = 0x4;
/// The flag of a process that has forked, but not called `exec`.
const PF_FORKNOEXEC: u32 = 0x40;

/// The fields of `/proc/<pid>/stat` that are used, with their numbers in proc_pid_stat(5).
#[derive(Clone, Copy)]
pub(super) enum StatField {
    State = 3,
    Parent = 4,
    Group = 5,
    TtyDevice = 7,
    Flags = 9,
    ChildrenMinorFaults = 11,
    UserTicks = 14,
    KernelTicks = 15,
    ChildrenUserTicks = 16,
    ChildrenKernelTicks = 17,
    Threads = 20,
    StartTicks = 22,
    ResidentPages = 24,
}

/// Reads a `stat` line in one pass, so its fields must be asked for in the order of their numbers.
pub(super) struct StatReader<'a> {
    fields: SplitAsciiWhitespace<'a>,
    next_number: usize,
}

impl<'a> StatReader<'a> {
    pub(super) fn new(line: &'a [u8]) -> Option<Self> {
        // The name, in field 2, is in parentheses, and may itself hold ") ".
        let name_end = memchr::memrchr(b')', line)?;
        let after_name = str::from_utf8(&line[name_end + 1..]).ok()?;
        Some(Self {
            fields: after_name.split_ascii_whitespace(),
            next_number: StatField::State as usize,
        })
    }

    pub(super) fn text(&mut self, field: StatField) -> Option<&'a str> {
        let to_skip = field as usize - self.next_number;
        self.next_number = field as usize + 1;
        self.fields.nth(to_skip)
    }

    pub(super) fn number<T: FromStr>(&mut self, field: StatField) -> Option<T> {
        self.text(field)?.parse().ok()
    }
}

/// What the clock ticks and the pages in a `stat` line stand for.
#[derive(Clone, Copy)]
pub struct StatUnits {
    pub booted: Timestamp,
    pub ticks_per_second: u64,
    pub page_bytes: u64,
}

impl StatUnits {
    fn duration(self, ticks: u64) -> Option<Duration> {
        let millis = ticks
            .checked_mul(1000)?
            .checked_div(self.ticks_per_second)?;
        Some(Duration::from_millis(millis))
    }
}

/// Parses `/proc/<pid>/stat`.
pub fn parse_stat(line: &[u8], units: StatUnits) -> Option<Process> {
    let mut stat = StatReader::new(line)?;
    let mut state = match stat.text(StatField::State)? {
        "Z" | "X" | "x" => RunState::Zombie,
        "T" | "t" => RunState::Stopped,
        _ => RunState::Running,
    };
    let parent = Pid::parse(stat.text(StatField::Parent)?);
    let group = Pid::parse(stat.text(StatField::Group)?);
    let device: i32 = stat.number(StatField::TtyDevice)?;
    let flags: u32 = stat.number(StatField::Flags)?;
    if flags & PF_EXITING != 0 {
        state = RunState::Zombie;
    }
    let cpu_ticks = read_cpu_ticks(&mut stat)?;
    let start_ticks: u64 = stat.number(StatField::StartTicks)?;
    let pages: u64 = stat.number(StatField::ResidentPages)?;
    Some(Process {
        state,
        parent,
        group,
        start_ticks: Some(start_ticks),
        started: units
            .booted
            .checked_add(units.duration(start_ticks)?)
            .ok()?,
        tty: tty_from_device(device.cast_unsigned()),
        is_fork: flags & PF_FORKNOEXEC != 0,
        usage: Some(UsageSample {
            parent,
            resident_bytes: pages.checked_mul(units.page_bytes)?,
            cpu: units.duration(cpu_ticks)?,
        }),
    })
}

fn read_cpu_ticks(stat: &mut StatReader<'_>) -> Option<u64> {
    let mut ticks: u64 = 0;
    for field in [
        StatField::UserTicks,
        StatField::KernelTicks,
        StatField::ChildrenUserTicks,
        StatField::ChildrenKernelTicks,
    ] {
        ticks = ticks.checked_add(stat.number(field)?)?;
    }
    Some(ticks)
}

/// Names a terminal by its device number, as the kernel's `devices.txt` assigns those.
fn tty_from_device(device: u32) -> Option<Tty> {
    const CONSOLE_MAJOR: u32 = 4;
    const FIRST_SERIAL_MINOR: u32 = 64;
    const FIRST_PTS_MAJOR: u32 = 136;
    const LAST_PTS_MAJOR: u32 = 143;
    const PTS_PER_MAJOR: u32 = 256;

    // The major number is in bits 8 to 19, and the minor number in the bits on either side.
    let major = (device >> 8) & 0xfff;
    let minor = (device & 0xff) | ((device >> 12) & 0xf_ff00);
    let (prefix, number) = match major {
        FIRST_PTS_MAJOR..=LAST_PTS_MAJOR => (
            "/dev/pts/",
            (major - FIRST_PTS_MAJOR) * PTS_PER_MAJOR + minor,
        ),
        CONSOLE_MAJOR if minor < FIRST_SERIAL_MINOR => ("/dev/tty", minor),
        CONSOLE_MAJOR => ("/dev/ttyS", minor - FIRST_SERIAL_MINOR),
        _ => return None,
    };
    Some(Tty {
        prefix,
        number,
        min_digits: 1,
    })
}

/// Whether a Claude `pidDomain`, `linux:<machine id>:pid:[<inode>]`, names this machine id and pid
/// namespace.
pub fn is_same_domain(domain: &str, machine: &str, namespace: &str) -> bool {
    let Some(ids) = domain.strip_prefix("linux:") else {
        return false;
    };
    let Some((their_machine, their_namespace)) = ids.split_once(':') else {
        return false;
    };
    // Containers often have no machine id, so a missing one matches any.
    let may_be_same_machine =
        their_machine == machine || their_machine.is_empty() || machine.is_empty();
    may_be_same_machine && their_namespace == namespace
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNITS: StatUnits = StatUnits {
        booted: Timestamp::UNIX_EPOCH,
        ticks_per_second: 100,
        page_bytes: 1 << 14,
    };

    #[test]
    fn a_name_that_imitates_fields_does_not_shift_them() {
        let line = b"7 (a) Z 9 (\xff) T 3 5 5 1083436 -1 0 0 0 0 0 0 0 0 0 20 0 1 0 250 0 0\n";
        let process = parse_stat(line, UNITS).unwrap();
        assert_eq!(process.state, RunState::Stopped);
        assert_eq!(process.parent, Pid::new(3));
        assert_eq!(process.group, Pid::new(5));
        assert_eq!(process.start_ticks, Some(250));
        assert_eq!(process.started.as_millisecond(), 2500);
        assert_eq!(process.tty.unwrap().to_string(), "/dev/pts/300");
        assert_eq!(parse_stat(b"7 (cut) S 1 2", UNITS), None);
    }

    #[test]
    fn the_usage_sums_four_times_and_counts_pages() {
        let line = b"7 (a) 1 2) S 3 5 5 0 -1 0 11 12 13 14 100 20 4 1 20 0 1 0 250 999999 30 1 2\n";
        let expected = UsageSample {
            parent: Pid::new(3),
            resident_bytes: 30 << 14,
            cpu: Duration::from_millis(1250),
        };
        assert_eq!(parse_stat(line, UNITS).unwrap().usage, Some(expected));
    }

    #[test]
    fn a_process_that_is_exiting_no_longer_runs() {
        let line = b"7 (a) R 3 5 5 0 -1 4194308 0 0 0 0 0 0 0 0 20 0 1 0 250 0 0\n";
        assert_eq!(parse_stat(line, UNITS).unwrap().state, RunState::Zombie);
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
