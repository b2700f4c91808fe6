//! Interprets what macOS says about a process. It makes no calls, so that tests reach it anywhere.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

use jiff::Timestamp;

use super::{Pid, Process, RunState, Terminal};

const SSTOP: u32 = 4;
const SZOMB: u32 = 5;
const PROC_FLAG_EXEC: u32 = 0x4000;
const PSEUDO_TERMINAL_MAJOR: u32 = 16;

/// The fields of `proc_bsdinfo` that matter here.
pub struct BsdInfo {
    pub status: u32,
    pub flags: u32,
    pub parent: u32,
    pub group: u32,
    pub device: u32,
    pub start_seconds: u64,
    pub start_micros: u64,
}

pub fn process(info: &BsdInfo) -> Option<Process> {
    let micros = info.start_seconds.checked_mul(1_000_000)?.checked_add(info.start_micros)?;
    let terminal = Terminal { prefix: "/dev/ttys", number: info.device & 0xff_ffff, digits: 3 };
    Some(Process {
        state: match info.status {
            SSTOP => RunState::Stopped,
            SZOMB => RunState::Zombie,
            _ => RunState::Running,
        },
        parent: Pid::new(info.parent.into()),
        group: Pid::new(info.group.into()),
        is_fork: info.flags & PROC_FLAG_EXEC == 0,
        start_ticks: None,
        started: Timestamp::from_microsecond(micros.try_into().ok()?).ok()?,
        terminal: (info.device >> 24 == PSEUDO_TERMINAL_MAJOR).then_some(terminal),
    })
}

/// The arguments in a `KERN_PROCARGS2` reply: their count, the executable, padding, then each of them.
/// The environment follows them, and is not looked at.
pub fn arguments(reply: &[u8]) -> Vec<OsString> {
    let Some((count, strings)) = reply.split_first_chunk() else { return Vec::new() };
    let words = strings.split(|byte| *byte == 0).skip(1).skip_while(|word| word.is_empty());
    let arguments = words.take(u32::from_ne_bytes(*count) as usize).filter(|word| !word.is_empty());
    arguments.map(|word| OsStr::from_bytes(word).to_owned()).collect()
}

/// The text in a fixed-size C buffer.
pub fn c_text(buffer: impl IntoIterator<Item = u8>) -> OsString {
    let bytes: Vec<u8> = buffer.into_iter().take_while(|byte| *byte != 0).collect();
    OsStr::from_bytes(&bytes).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bsd_info_becomes_a_process() {
        let info = BsdInfo {
            status: SSTOP,
            flags: PROC_FLAG_EXEC,
            parent: 1,
            group: 9,
            device: 16 << 24 | 7,
            start_seconds: 5,
            start_micros: 250_000,
        };
        let found = process(&info).unwrap();
        assert_eq!((found.state, found.parent), (RunState::Stopped, Some(Pid::INIT)));
        assert!(!found.is_fork);
        assert_eq!(found.started.as_millisecond(), 5250);
        assert_eq!(found.terminal.unwrap().to_string(), "/dev/ttys007");
        assert_eq!(process(&BsdInfo { device: u32::MAX, ..info }).unwrap().terminal, None);
    }

    #[test]
    fn arguments_stop_before_the_environment() {
        let reply = [&2u32.to_ne_bytes()[..], b"/bin/node\0\0\0node\0gemini\0API_KEY=secret\0"].concat();
        assert_eq!(arguments(&reply), ["node", "gemini"]);
        assert!(arguments(b"\x01").is_empty());
        assert_eq!(c_text(*b"/tmp\0junk"), "/tmp");
    }
}
