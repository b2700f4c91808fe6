//! Processes on Linux, from `/proc`. The `macos` module offers the same public items.

pub(super) mod descriptors;

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use jiff::Timestamp;
use nix::fcntl::{FcntlArg, fcntl};
use nix::time::ClockId;
use nix::unistd::{SysconfVar, sysconf};

pub use self::descriptors::{holds_lock, is_socket, offset, open_files};
use super::procfs::{self, StatField, StatReader, StatUnits};
use super::{CommandLine, Pid, ProcessLookup, account, environ, files};

// Links the standard library's unwinder statically. Otherwise each start would load `libgcc_s`.
#[cfg(target_env = "gnu")]
#[allow(unsafe_code)]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

/// Whether a listener with a full backlog refuses a connection. Linux makes it wait.
pub const BUSY_SOCKETS_REFUSE: bool = false;

/// Whether a sandbox has pids of its own. On Linux it has, so a process outside looks as if gone.
pub const SANDBOXES_RENUMBER: bool = true;

/// The size of a buffer that holds a whole `stat` line.
const STAT_SIZE: usize = 1024;
/// A longer command line is cut here, since its start is enough to recognise a program.
const COMMAND_LINE_LIMIT: usize = 4096;
const USUAL_ENVIRONMENT_SIZE: usize = 8 << 10;
const ENVIRONMENT_LIMIT: u64 = 4 << 20;
const USUAL_TICKS_PER_SECOND: u64 = 100;
const USUAL_PAGE_BYTES: u64 = 4096;

/// The process table, as one listing sees it.
pub struct Kernel {
    units: StatUnits,
    domain: OnceLock<PidDomain>,
}

/// The machine and the namespace within which a pid names one process.
struct PidDomain {
    machine_id: String,
    namespace: String,
}

impl Default for Kernel {
    fn default() -> Self {
        Self {
            units: read_stat_units(),
            domain: OnceLock::new(),
        }
    }
}

impl Kernel {
    pub fn process(&self, pid: Pid) -> ProcessLookup {
        if let Some(line) = read_entry(pid, "stat", &mut [0; STAT_SIZE])
            && let Some(process) = procfs::parse_stat(line, self.units)
        {
            return ProcessLookup::Found(process);
        }
        super::hidden_or_gone(pid)
    }

    /// Whether the pids in a Claude `pidDomain` name the same processes as they do here.
    pub fn is_local_domain(&self, domain: &str) -> bool {
        let local = self.domain.get_or_init(read_local_domain);
        procfs::is_same_domain(domain, &local.machine_id, &local.namespace)
    }
}

fn read_stat_units() -> StatUnits {
    let uptime = match ClockId::CLOCK_BOOTTIME.now() {
        Ok(uptime) => Duration::from(uptime),
        Err(_) => Duration::ZERO,
    };
    StatUnits {
        booted: Timestamp::now().checked_sub(uptime).unwrap_or_default(),
        ticks_per_second: system_constant(SysconfVar::CLK_TCK).unwrap_or(USUAL_TICKS_PER_SECOND),
        page_bytes: system_constant(SysconfVar::PAGE_SIZE).unwrap_or(USUAL_PAGE_BYTES),
    }
}

fn system_constant(name: SysconfVar) -> Option<u64> {
    let value = sysconf(name).ok().flatten()?;
    value.try_into().ok()
}

fn read_local_domain() -> PidDomain {
    let machine_id = fs::read_to_string("/etc/machine-id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/pid").unwrap_or_default();
    PidDomain {
        machine_id: machine_id.trim().to_owned(),
        namespace: namespace.to_string_lossy().into_owned(),
    }
}

/// Reads `/proc/<pid>/<entry>` with a single call, in which the kernel gives a small file whole.
pub(super) fn read_entry<'a>(pid: Pid, entry: &str, buffer: &'a mut [u8]) -> Option<&'a [u8]> {
    let mut file = File::open(format!("/proc/{pid}/{entry}")).ok()?;
    let count = file.read(buffer).ok()?;
    Some(&buffer[..count])
}

/// The command line of `pid`, if `is_wanted` accepts the name that it runs under.
pub fn program(pid: Pid, is_wanted: impl Fn(&str) -> bool) -> Option<CommandLine> {
    let mut buffer = [0; COMMAND_LINE_LIMIT];
    let line = read_entry(pid, "cmdline", &mut buffer)?;
    let words = line
        .split(|byte| *byte == 0)
        .filter(|word| !word.is_empty())
        .map(OsStr::from_bytes);
    let path = Path::new(words.clone().next()?);
    if !is_wanted(path.file_name()?.to_str()?) {
        return None;
    }
    Some(CommandLine {
        pid,
        arguments: words.map(OsString::from).collect(),
    })
}

/// The whole command line of a process, with spaces between its words, as `pkill -f` matches it.
pub fn whole_command_line(pid: Pid) -> Option<String> {
    let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let line = String::from_utf8_lossy(&line);
    Some(line.trim_end_matches('\0').replace('\0', " "))
}

/// The values that a process of this user has for these variables. No other variable is parsed.
pub fn variables(pid: Pid, names: &[&'static str]) -> Vec<(&'static str, String)> {
    let mut block = Vec::with_capacity(USUAL_ENVIRONMENT_SIZE);
    if is_mine(pid)
        && let Ok(file) = File::open(format!("/proc/{pid}/environ"))
    {
        let _ = file.take(ENVIRONMENT_LIMIT).read_to_end(&mut block);
    }
    environ::pick_variables(block.split(|byte| *byte == 0), names)
}

/// Whether a process belongs to this user.
pub fn is_mine(pid: Pid) -> bool {
    fs::metadata(format!("/proc/{pid}"))
        .is_ok_and(|folder| folder.uid() == account::effective_uid())
}

/// Whether a process has started threads, but has not yet run a child to its end.
pub fn is_loading(pid: Pid) -> bool {
    let mut buffer = [0; STAT_SIZE];
    let Some(mut stat) = read_entry(pid, "stat", &mut buffer).and_then(StatReader::new) else {
        return false;
    };
    // Every child has page faults, and they are added to this field when it has been waited for.
    let has_run_no_child = stat.text(StatField::ChildrenMinorFaults) == Some("0");
    let has_threads = stat.text(StatField::Threads) != Some("1");
    has_run_no_child && has_threads
}

pub fn cwd(pid: Pid) -> Option<PathBuf> {
    read_proc_link(&format!("/proc/{pid}/cwd"))
}

pub fn executable(pid: Pid) -> Option<PathBuf> {
    read_proc_link(&format!("/proc/{pid}/exe"))
}

/// The target of a link in `/proc`, without the mark that the kernel adds to a deleted file.
fn read_proc_link(link: &str) -> Option<PathBuf> {
    let target = fs::read_link(link).ok()?;
    match target.as_os_str().as_bytes().strip_suffix(b" (deleted)") {
        Some(unmarked) if !target.exists() => Some(files::path_from_bytes(unmarked)),
        _ => Some(target),
    }
}

/// The pids of all processes.
pub fn pids() -> Vec<Pid> {
    pids_in("/proc")
}

fn pids_in(directory: &str) -> Vec<Pid> {
    let Ok(entries) = fs::read_dir(directory) else {
        return Vec::new();
    };
    entries
        .flatten()
        .filter_map(|entry| Pid::parse(entry.file_name().to_str()?))
        .collect()
}

/// All pids but those of the kernel's threads, of which a large machine has hundreds.
pub fn program_pids() -> Vec<Pid> {
    let mut pids = pids();
    // Pid 2 is kthreadd, the parent of the kernel's threads. In a container it is some program,
    // which has a command line.
    let is_kthreadd_visible = fs::read("/proc/2/cmdline").is_ok_and(|line| line.is_empty());
    if is_kthreadd_visible {
        let list = fs::read_to_string("/proc/2/task/2/children").unwrap_or_default();
        let kernel_threads: HashSet<_> = list.split_whitespace().filter_map(Pid::parse).collect();
        pids.retain(|pid| !kernel_threads.contains(pid));
    }
    pids
}

/// The children of a process. `None` on a kernel that was built without lists of children.
pub fn children(pid: Pid) -> Option<Vec<Pid>> {
    static HAS_LISTS: LazyLock<bool> =
        LazyLock::new(|| Path::new("/proc/thread-self/children").exists());
    if !*HAS_LISTS {
        return None;
    }
    // Each thread has a list of its own.
    let mut lists = String::new();
    for thread in threads(pid) {
        if let Ok(list) = File::open(format!("/proc/{pid}/task/{thread}/children")) {
            // Without `take`, reading would first ask for the size, which these files don't tell.
            let _ = list.take(u64::MAX).read_to_string(&mut lists);
        }
        lists.push(' ');
    }
    Some(lists.split_whitespace().filter_map(Pid::parse).collect())
}

fn threads(pid: Pid) -> Vec<Pid> {
    /// The folder has two links, and one more for each thread.
    const LINKS_WITH_ONE_THREAD: u64 = 3;

    let directory = format!("/proc/{pid}/task");
    // Counting the links is cheaper than listing the folder.
    match fs::metadata(&directory) {
        Ok(folder) if folder.nlink() == LINKS_WITH_ONE_THREAD => vec![pid],
        _ => pids_in(&directory),
    }
}

/// Whether a sandbox keeps other processes from being seen.
///
/// This detects only a jail without `/proc`. In any other sandbox no call fails, so only the agent
/// can tell that there is one.
pub fn hides_processes() -> bool {
    fs::symlink_metadata("/proc/self").is_err()
}

/// Gives standard output, if it is a pipe, room for some hundred events.
pub fn widen_output_pipe() {
    const WANTED_SIZE: i32 = 256 << 10;
    let stdout = std::io::stdout();
    if fcntl(&stdout, FcntlArg::F_GETPIPE_SZ).is_ok_and(|size| size < WANTED_SIZE) {
        let _ = fcntl(&stdout, FcntlArg::F_SETPIPE_SZ(WANTED_SIZE));
    }
}

/// A path as the disk spells it. On Linux a name has only one spelling.
pub fn as_on_disk(path: PathBuf) -> PathBuf {
    path
}
