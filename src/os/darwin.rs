//! Parses macOS's replies about a process, without system calls, so that the tests run anywhere.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;

use jiff::Timestamp;

use super::process::Tty;
use super::{Pid, Process, RunState};

// `.ci/check-layouts` checks each constant with a `C:` line against Apple's headers.
/// C: `sizeof(struct kinfo_proc)`
pub const ENTRY_SIZE: usize = 648;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_starttime.tv_sec)`
const START_SECONDS_OFFSET: usize = 0;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_starttime.tv_usec)`
const START_MICROS_OFFSET: usize = 8;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_flag)`
const FLAGS_OFFSET: usize = 32;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_stat)`
const STATE_OFFSET: usize = 36;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_ppid)`
const PARENT_OFFSET: usize = 560;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_pgid)`
const GROUP_OFFSET: usize = 564;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_tdev)`
const DEVICE_OFFSET: usize = 572;
/// C: `SSTOP`
const STOPPED: u8 = 4;
/// C: `SZOMB`
const ZOMBIE: u8 = 5;
/// C: `P_WEXIT`
const IS_EXITING: u32 = 0x2000;
/// C: `P_EXEC`
const HAS_CALLED_EXEC: u32 = 0x4000;
/// `FWASLOCKED` in xnu's source. The public headers leave it out.
const WAS_LOCKED: u32 = 0x4000;
/// The kernel assigns this as it boots, so no header has it.
const PSEUDO_TERMINAL_MAJOR: u32 = 16;

/// Parses a `KERN_PROC_PID` reply. Unlike libproc, that call also describes zombies, and the
/// processes of other users.
pub fn parse_process(entry: &[u8; ENTRY_SIZE]) -> Option<Process> {
    let flags = u32_at(entry, FLAGS_OFFSET)?;
    let state = match entry[STATE_OFFSET] {
        _ if flags & IS_EXITING != 0 => RunState::Zombie,
        STOPPED => RunState::Stopped,
        ZOMBIE => RunState::Zombie,
        _ => RunState::Running,
    };
    Some(Process {
        state,
        parent: Pid::new(u32_at(entry, PARENT_OFFSET)?.into()),
        group: Pid::new(u32_at(entry, GROUP_OFFSET)?.into()),
        is_fork: flags & HAS_CALLED_EXEC == 0,
        start_ticks: None,
        started: start_time(entry)?,
        tty: tty_from_device(u32_at(entry, DEVICE_OFFSET)?),
        usage: None,
    })
}

fn u32_at(entry: &[u8; ENTRY_SIZE], offset: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*entry[offset..].first_chunk()?))
}

fn start_time(entry: &[u8; ENTRY_SIZE]) -> Option<Timestamp> {
    let seconds = i64::from_ne_bytes(*entry[START_SECONDS_OFFSET..].first_chunk()?);
    let micros = u32_at(entry, START_MICROS_OFFSET)?;
    let total_micros = seconds.checked_mul(1_000_000)?.checked_add(micros.into())?;
    Timestamp::from_microsecond(total_micros).ok()
}

fn tty_from_device(device: u32) -> Option<Tty> {
    let major = device >> 24;
    let minor = device & 0xff_ffff;
    if major != PSEUDO_TERMINAL_MAJOR {
        return None;
    }
    Some(Tty {
        prefix: "/dev/ttys",
        number: minor,
        min_digits: 3,
    })
}

/// Whether a file that is open with these flags has ever been locked. No flag shows an unlock.
pub fn was_locked(open_flags: u32) -> bool {
    open_flags & WAS_LOCKED != 0
}

/// The arguments in a `KERN_PROCARGS2` reply, without the empty ones.
pub fn arguments(reply: &[u8]) -> Vec<OsString> {
    strings(reply)
        .take(argument_count(reply))
        .filter(|word| !word.is_empty())
        .map(|word| OsString::from_vec(word.to_vec()))
        .collect()
}

/// The `NAME=value` entries in a `KERN_PROCARGS2` reply.
pub fn environment(reply: &[u8]) -> impl Iterator<Item = &[u8]> {
    strings(reply).skip(argument_count(reply))
}

fn argument_count(reply: &[u8]) -> usize {
    match reply.first_chunk() {
        Some(count) => u32::from_ne_bytes(*count) as usize,
        None => 0,
    }
}

/// The arguments and then the environment. In the reply they follow the count of arguments, the
/// path of the executable, and padding.
fn strings(reply: &[u8]) -> impl Iterator<Item = &[u8]> {
    let after_count = reply.get(size_of::<u32>()..).unwrap_or_default();
    let after_executable = after_count.split(|byte| *byte == 0).skip(1);
    after_executable.skip_while(|word| word.is_empty())
}

/// The text in a fixed-size C buffer, up to the first zero.
pub fn c_text(buffer: impl IntoIterator<Item = u8>) -> OsString {
    let bytes = buffer.into_iter().take_while(|byte| *byte != 0).collect();
    OsString::from_vec(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(state: u8, device: u32) -> [u8; ENTRY_SIZE] {
        let mut entry = [0; ENTRY_SIZE];
        entry[START_SECONDS_OFFSET..][..8].copy_from_slice(&5_i64.to_ne_bytes());
        entry[STATE_OFFSET] = state;
        for (offset, word) in [
            (START_MICROS_OFFSET, 250_000),
            (FLAGS_OFFSET, 0x4004),
            (PARENT_OFFSET, 1),
            (GROUP_OFFSET, 9),
            (DEVICE_OFFSET, device),
        ] {
            entry[offset..][..4].copy_from_slice(&word.to_ne_bytes());
        }
        entry
    }

    #[test]
    fn an_entry_becomes_a_process() {
        let found = parse_process(&entry(STOPPED, (16 << 24) | 7)).unwrap();
        assert_eq!(found.state, RunState::Stopped);
        assert_eq!(found.parent, Some(Pid::INIT));
        assert_eq!(found.group, Pid::new(9));
        assert!(!found.is_fork);
        assert_eq!(found.started.as_millisecond(), 5250);
        assert_eq!(found.tty.unwrap().to_string(), "/dev/ttys007");
        let zombie = parse_process(&entry(ZOMBIE, u32::MAX)).unwrap();
        assert_eq!(zombie.state, RunState::Zombie);
        assert_eq!(zombie.tty, None);
    }

    #[test]
    fn a_process_that_is_exiting_no_longer_runs() {
        let mut exiting = entry(2, u32::MAX);
        exiting[FLAGS_OFFSET..][..4].copy_from_slice(&0x6004_u32.to_ne_bytes());
        assert_eq!(parse_process(&exiting).unwrap().state, RunState::Zombie);
    }

    #[test]
    fn a_file_that_is_only_open_is_not_locked() {
        assert!(was_locked(0x4003));
        assert!(!was_locked(0x0003));
    }

    #[test]
    fn arguments_stop_before_the_environment() {
        let reply = [
            &2u32.to_ne_bytes()[..],
            b"/bin/node\0\0\0node\0gemini\0API_KEY=secret\0",
        ]
        .concat();
        assert_eq!(arguments(&reply), ["node", "gemini"]);
        assert!(arguments(b"\x01").is_empty());
        assert_eq!(c_text(*b"/tmp\0junk"), "/tmp");
    }

    #[test]
    fn the_environment_begins_after_the_last_argument() {
        let reply = [
            &3_u32.to_ne_bytes()[..],
            b"/bin/env\0\0\0env\0\0A=argument\0A=variable",
        ]
        .concat();
        assert_eq!(environment(&reply).collect::<Vec<_>>(), [b"A=variable"]);
    }
}
