//! Interprets what macOS says about a process. It makes no calls, so that tests reach it anywhere.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use jiff::Timestamp;

use super::{Pid, Process, RunState, Terminal};

// `.ci/check-layouts` holds each constant with a `C:` line against Apple's headers.
/// C: `sizeof(struct kinfo_proc)`
pub const ENTRY_SIZE: usize = 648;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_starttime.tv_sec)`
const START_SECONDS: usize = 0;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_starttime.tv_usec)`
const START_MICROS: usize = 8;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_flag)`
const FLAGS: usize = 32;
/// C: `offsetof(struct kinfo_proc, kp_proc.p_stat)`
const STATE: usize = 36;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_ppid)`
const PARENT: usize = 560;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_pgid)`
const GROUP: usize = 564;
/// C: `offsetof(struct kinfo_proc, kp_eproc.e_tdev)`
const DEVICE: usize = 572;
/// C: `SSTOP`
const STOPPED: u8 = 4;
/// C: `SZOMB`
const ZOMBIE: u8 = 5;
/// C: `P_EXEC`
const HAS_RUN_A_PROGRAM: u32 = 0x4000;
/// `FWASLOCKED` in xnu's source. The public headers leave it out.
const WAS_LOCKED: u32 = 0x4000;
/// The kernel assigns this as it boots, so no header has it.
const PSEUDO_TERMINAL_MAJOR: u32 = 16;

/// The process in a `KERN_PROC_PID` reply. Unlike libproc, that describes other users' processes and zombies too.
pub fn process(entry: &[u8; ENTRY_SIZE]) -> Option<Process> {
    let word = |offset: usize| {
        entry[offset..]
            .first_chunk()
            .copied()
            .map(u32::from_ne_bytes)
    };
    let seconds = i64::from_ne_bytes(*entry[START_SECONDS..].first_chunk()?);
    let micros = seconds
        .checked_mul(1_000_000)?
        .checked_add(word(START_MICROS)?.into())?;
    let device = word(DEVICE)?;
    let terminal = Terminal {
        prefix: "/dev/ttys",
        number: device & 0xff_ffff,
        digits: 3,
    };
    Some(Process {
        state: match entry[STATE] {
            STOPPED => RunState::Stopped,
            ZOMBIE => RunState::Zombie,
            _ => RunState::Running,
        },
        parent: Pid::new(word(PARENT)?.into()),
        group: Pid::new(word(GROUP)?.into()),
        is_fork: word(FLAGS)? & HAS_RUN_A_PROGRAM == 0,
        start_ticks: None,
        started: Timestamp::from_microsecond(micros).ok()?,
        terminal: (device >> 24 == PSEUDO_TERMINAL_MAJOR).then_some(terminal),
    })
}

/// Whether a file that is open with these flags has been locked. Nothing shows whether it still is.
pub fn was_locked(open_flags: u32) -> bool {
    open_flags & WAS_LOCKED != 0
}

/// The count of arguments in a `KERN_PROCARGS2` reply, and the strings that follow the executable and its padding.
fn strings(reply: &[u8]) -> (usize, impl Iterator<Item = &[u8]>) {
    let (count, rest) = reply.split_first_chunk().unwrap_or((&[0; 4], &[]));
    let words = rest
        .split(|byte| *byte == 0)
        .skip(1)
        .skip_while(|word| word.is_empty());
    (u32::from_ne_bytes(*count) as usize, words)
}

pub fn arguments(reply: &[u8]) -> Vec<OsString> {
    let (count, words) = strings(reply);
    words
        .take(count)
        .filter(|word| !word.is_empty())
        .map(|word| OsStr::from_bytes(word).to_owned())
        .collect()
}

/// The `NAME=value` texts that follow the arguments.
pub fn environment(reply: &[u8]) -> impl Iterator<Item = &[u8]> {
    let (count, words) = strings(reply);
    words.skip(count)
}

/// The text in a fixed-size C buffer.
pub fn c_text(buffer: impl IntoIterator<Item = u8>) -> OsString {
    let bytes: Vec<u8> = buffer.into_iter().take_while(|byte| *byte != 0).collect();
    OsStr::from_bytes(&bytes).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entry(state: u8, device: u32) -> [u8; ENTRY_SIZE] {
        let mut entry = [0; ENTRY_SIZE];
        entry[START_SECONDS..][..8].copy_from_slice(&5_i64.to_ne_bytes());
        entry[STATE] = state;
        for (offset, word) in [
            (START_MICROS, 250_000),
            (FLAGS, 0x4004),
            (PARENT, 1),
            (GROUP, 9),
            (DEVICE, device),
        ] {
            entry[offset..][..4].copy_from_slice(&word.to_ne_bytes());
        }
        entry
    }

    #[test]
    fn an_entry_becomes_a_process() {
        let found = process(&entry(STOPPED, 16 << 24 | 7)).unwrap();
        assert_eq!(
            (found.state, found.parent, found.group),
            (RunState::Stopped, Some(Pid::INIT), Pid::new(9))
        );
        assert!(!found.is_fork);
        assert_eq!(found.started.as_millisecond(), 5250);
        assert_eq!(found.terminal.unwrap().to_string(), "/dev/ttys007");
        let zombie = process(&entry(ZOMBIE, u32::MAX)).unwrap();
        assert_eq!((zombie.state, zombie.terminal), (RunState::Zombie, None));
    }

    #[test]
    fn a_file_that_is_only_open_is_not_locked() {
        assert!(was_locked(0x4003) && !was_locked(0x0003));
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
