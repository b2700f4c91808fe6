//! What Linux and macOS do alike.

use std::io;
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, parent_id};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use jiff::Timestamp;
use nix::errno::Errno;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::signal::{self, SigHandler, Signal};
use nix::time::ClockId;
use nix::unistd::{self, Uid, User};

use super::{Pid, Process};

/// When a process started, by the clock as it was then.
///
/// Linux counts from boot, so a start moves along when the clock jumps ahead, as it does after WSL has slept.
/// The process's folder is dated when it is first looked at, which a program does as it starts, and stays so.
pub fn started(pid: Pid, process: &Process) -> Timestamp {
    let dated = || {
        Timestamp::try_from(
            std::fs::metadata(format!("/proc/{pid}"))
                .ok()?
                .modified()
                .ok()?,
        )
        .ok()
    };
    let has_jumped = |dated: &Timestamp| process.started.duration_since(*dated).as_secs() > 0;
    process
        .start_ticks
        .and_then(|_| dated())
        .filter(has_jumped)
        .unwrap_or(process.started)
}

/// Signal 0 sends nothing. It finds processes that can't be read, too.
pub(super) fn exists(pid: Pid) -> bool {
    signal::kill(unistd::Pid::from_raw(pid.get()), None) != Err(Errno::ESRCH)
}

/// The pid of this program's parent.
pub fn parent_pid() -> Option<Pid> {
    Pid::new(parent_id().into())
}

/// The processor time that the calling thread has used.
pub fn thread_cpu_time() -> Duration {
    match ClockId::CLOCK_THREAD_CPUTIME_ID.now() {
        Ok(time) => time.into(),
        Err(_) => Duration::ZERO,
    }
}

/// Replaces this program with another. Returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn user_id() -> u32 {
    Uid::effective().as_raw()
}

/// The home directory in the user's account, for when `HOME` is unset.
pub fn account_home() -> Option<PathBuf> {
    // A static glibc crashes as it loads the system's other account databases.
    if cfg!(target_feature = "crt-static") {
        return home_in(&std::fs::read_to_string("/etc/passwd").ok()?, user_id());
    }
    Some(User::from_uid(Uid::effective()).ok()??.dir)
}

fn home_in(passwd: &str, user: u32) -> Option<PathBuf> {
    passwd
        .lines()
        .find_map(|line| match line.split(':').collect::<Vec<_>>()[..] {
            [_, _, uid, _, _, home, _] if uid.parse() == Ok(user) => Some(home.into()),
            _ => None,
        })
}

pub fn host_name() -> Option<String> {
    crate::base::text::clean(&unistd::gethostname().ok()?.to_string_lossy())
}

/// Whether the other end of standard output has closed, found without writing to it.
pub fn is_reader_gone() -> bool {
    let stdout = io::stdout();
    // macOS reports a hang-up only along with an event that was asked for.
    let mut polled = [PollFd::new(stdout.as_fd(), PollFlags::POLLOUT)];
    let closed = PollFlags::POLLERR | PollFlags::POLLHUP;
    poll(&mut polled, PollTimeout::ZERO).is_ok()
        && polled[0]
            .revents()
            .is_some_and(|events| events.intersects(closed))
}

/// Makes Ctrl-C and `kill` the normal end of this process, even while it is blocked in a write.
#[allow(unsafe_code)]
pub fn succeed_on_interrupt() {
    extern "C" fn leave(_: i32) {
        super::child_guard::end_all();
        // SAFETY: `_exit` may be called from a signal handler.
        unsafe { nix::libc::_exit(0) }
    }
    for interrupt in [Signal::SIGINT, Signal::SIGTERM] {
        // SAFETY: the handler takes no lock, and allocates nothing.
        let _ = unsafe { signal::signal(interrupt, SigHandler::Handler(leave)) };
    }
}

/// Whether both the standard input and the standard output of `pid` are a terminal.
pub fn is_on_terminal(pid: Pid) -> bool {
    let is_terminal = |path: &str| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
    let streams = super::open_files(pid)
        .into_iter()
        .filter(|file| file.descriptor <= 1);
    streams
        .filter(|file| file.path.to_str().is_some_and(is_terminal))
        .count()
        == 2
}

/// Whether a process's standard input and output are sockets, as those of Node's children are. Linux only.
pub fn is_on_sockets(pid: Pid) -> bool {
    let is_socket = |descriptor| {
        std::fs::read_link(format!("/proc/{pid}/fd/{descriptor}"))
            .is_ok_and(|target| target.to_string_lossy().starts_with("socket:"))
    };
    is_socket(0) && is_socket(1)
}

/// The named ones among these `NAME=value` texts.
pub(super) fn pick_variables<'a>(
    entries: impl Iterator<Item = &'a [u8]>,
    names: &[&'static str],
) -> Vec<(&'static str, String)> {
    let pick = |entry: &[u8]| {
        names.iter().find_map(|name| {
            Some((
                *name,
                str::from_utf8(entry.strip_prefix(name.as_bytes())?.strip_prefix(b"=")?)
                    .ok()?
                    .to_owned(),
            ))
        })
    };
    entries.filter_map(pick).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_home_is_found_by_the_user_and_not_the_group() {
        let passwd = "# accounts\nroot:x:0:7:root:/root:/bin/sh\nbuild:x:7:0::/srv/my builds:\n";
        assert_eq!(home_in(passwd, 7), Some("/srv/my builds".into()));
        assert_eq!(home_in(passwd, 8), None);
    }
}
