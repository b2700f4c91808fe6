//! Processes on Linux, from `/proc`.

pub(super) mod descriptors;

pub use descriptors::{holds_lock, offset, open_files};

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};

use jiff::Timestamp;
use nix::fcntl::{FcntlArg, fcntl};
use nix::time::ClockId;
use nix::unistd::{SysconfVar, sysconf};

use super::procfs::{self, BootClock};
use super::{Lookup, Pid, Program, account, environ};

// The standard library's unwinder. Otherwise each start would load `libgcc_s`.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// A listener whose backlog is full makes a connection wait.
pub const BUSY_SOCKETS_REFUSE: bool = false;

/// The process table, as one listing sees it.
pub struct Kernel {
    clock: BootClock,
    /// This machine's id and this pid namespace.
    domain: OnceLock<(String, String)>,
}

impl Default for Kernel {
    fn default() -> Self {
        let uptime = ClockId::CLOCK_BOOTTIME
            .now()
            .map(std::time::Duration::from)
            .unwrap_or_default();
        let ticks = sysconf(SysconfVar::CLK_TCK)
            .ok()
            .flatten()
            .and_then(|ticks| ticks.try_into().ok());
        let clock = BootClock {
            booted: Timestamp::now().checked_sub(uptime).unwrap_or_default(),
            ticks_per_second: ticks.unwrap_or(100),
        };
        Self {
            clock,
            domain: OnceLock::new(),
        }
    }
}

impl Kernel {
    pub fn process(&self, pid: Pid) -> Lookup {
        match read_entry(pid, "stat", &mut [0; 1024])
            .and_then(|line| procfs::parse_stat(line, self.clock))
        {
            Some(process) => Lookup::Found(process),
            None if super::pid::exists(pid) => Lookup::Hidden,
            None => Lookup::Gone,
        }
    }

    /// Whether pids in Claude's `domain` mean the same here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        let (machine, namespace) = self.domain.get_or_init(|| {
            let machine = fs::read_to_string("/etc/machine-id").unwrap_or_default();
            let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
            (
                machine.trim().to_owned(),
                namespace.to_string_lossy().into_owned(),
            )
        });
        procfs::is_same_domain(domain, machine, namespace)
    }
}

/// The kernel makes these small files whole in one read.
pub(super) fn read_entry<'a>(pid: Pid, entry: &str, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let count = File::open(format!("/proc/{pid}/{entry}"))
        .ok()?
        .read(buffer)
        .ok()?;
    Some(&buffer[..count])
}

/// The command line of `pid`, if `is_wanted` accepts the name that it runs under.
pub fn program(pid: Pid, is_wanted: impl Fn(&str) -> bool) -> Option<Program> {
    let mut buffer = [0; 4096];
    let line = read_entry(pid, "cmdline", &mut buffer)?;
    let words = line
        .split(|byte| *byte == 0)
        .filter(|word| !word.is_empty())
        .map(OsStr::from_bytes);
    let name = Path::new(words.clone().next()?).file_name()?.to_str()?;
    is_wanted(name).then(|| Program {
        pid,
        arguments: words.map(OsString::from).collect(),
    })
}

pub fn is_mine(pid: Pid) -> bool {
    fs::metadata(format!("/proc/{pid}")).is_ok_and(|entry| entry.uid() == account::user_id())
}

pub fn pids() -> Vec<Pid> {
    pids_in("/proc")
}

fn pids_in(directory: &str) -> Vec<Pid> {
    let entries = fs::read_dir(directory).into_iter().flatten().flatten();
    entries
        .filter_map(|entry| Pid::parse(entry.file_name().to_str()?))
        .collect()
}

/// All but the kernel's threads, of which a large machine has hundreds.
pub fn program_pids() -> Vec<Pid> {
    let mut pids = pids();
    // In a container that pid is some program's.
    if fs::read("/proc/2/cmdline").is_ok_and(|line| line.is_empty()) {
        let list = fs::read_to_string("/proc/2/task/2/children").unwrap_or_default();
        let threads: HashSet<_> = list.split_whitespace().filter_map(Pid::parse).collect();
        pids.retain(|pid| !threads.contains(pid));
    }
    pids
}

/// Whether it has started threads, but no program yet.
pub fn is_loading(pid: Pid) -> bool {
    let mut buffer = [0; 1024];
    let line = String::from_utf8_lossy(read_entry(pid, "stat", &mut buffer).unwrap_or_default());
    let fields: Vec<_> = line
        .rsplit(')')
        .next()
        .unwrap_or_default()
        .split_whitespace()
        .collect();
    let (faults_of_children, threads) = (fields.get(8), fields.get(17));
    faults_of_children == Some(&"0") && threads != Some(&"1")
}

/// `None` on a kernel that keeps no such lists. Each thread has one of its own.
pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    static HAS_LISTS: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*HAS_LISTS {
        return None;
    }
    let mut lists = String::new();
    for thread in threads(pid) {
        // By itself a file would first ask for its size, which these don't tell.
        let list = File::open(format!("/proc/{pid}/task/{thread}/children"));
        let _ = list.and_then(|list| list.take(u64::MAX).read_to_string(&mut lists));
        lists.push(' ');
    }
    Some(lists.split_whitespace().filter_map(Pid::parse).collect())
}

fn threads(pid: Pid) -> Vec<Pid> {
    let directory = format!("/proc/{pid}/task");
    // The folder has two links and one for each thread, which is cheaper to ask than its names.
    if fs::metadata(&directory).is_ok_and(|found| found.nlink() == 3) {
        vec![pid]
    } else {
        pids_in(&directory)
    }
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    link(&format!("/proc/{pid}/cwd"))
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    link(&format!("/proc/{pid}/exe"))
}

/// Where a `/proc` link leads, less the mark that the kernel adds once that is deleted.
fn link(path: &str) -> Option<PathBuf> {
    let target = fs::read_link(path).ok()?;
    match target.as_os_str().as_bytes().strip_suffix(b" (deleted)") {
        Some(former) if !target.exists() => Some(OsStr::from_bytes(former).into()),
        _ => Some(target),
    }
}

/// Gives standard output, if it is a pipe, room for some hundred events.
pub fn widen_output_pipe() {
    const SIZE: i32 = 256 << 10;
    let stdout = std::io::stdout();
    if fcntl(&stdout, FcntlArg::F_GETPIPE_SZ).is_ok_and(|size| size < SIZE) {
        let _ = fcntl(&stdout, FcntlArg::F_SETPIPE_SZ(SIZE));
    }
}

/// Here a name has only one spelling.
pub fn as_on_disk(path: PathBuf) -> PathBuf {
    path
}

/// The values that a process of this user has for these variables. All others are dropped unparsed.
pub fn variables(pid: Pid, names: &[&'static str]) -> Vec<(&'static str, String)> {
    let mut block = Vec::with_capacity(8 << 10);
    let file = is_mine(pid)
        .then(|| File::open(format!("/proc/{pid}/environ")).ok())
        .flatten();
    let _ = file.map(|file| file.take(4 << 20).read_to_end(&mut block));
    environ::pick_variables(block.split(|byte| *byte == 0), names)
}

/// A sandbox has pids of its own, so a process outside looks like one that is gone.
pub const SANDBOXES_RENUMBER: bool = true;

/// A jail may have no `/proc`. In any other sandbox no call fails, so only its agent can tell that there is one.
pub fn hides_processes() -> bool {
    fs::symlink_metadata("/proc/self").is_err()
}
