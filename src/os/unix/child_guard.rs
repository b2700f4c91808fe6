//! Runs a child process that can't prompt, and that ends with this one, descendants included.
//!
//! Each child leads a session of its own, so no signal from the terminal reaches it. The child is
//! ended when its guard is dropped, by [`end_all`] when the program exits without dropping the
//! guard (as on a signal), and on Linux by the kernel after a SIGKILL.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering};
use std::time::{Duration, Instant};

use nix::errno::Errno;
use nix::fcntl::{self, FcntlArg, OFlag};
use nix::libc;
use nix::poll::{PollFd, PollFlags, PollTimeout, poll};
use nix::sys::resource::{self, Resource};
use nix::sys::signal::{self, Signal};
use nix::sys::wait::waitpid;
use nix::unistd::{self, Pid};

pub const MAX_CHILDREN: usize = 4096;

/// The signals with which a terminal or a user ends a program.
pub(super) const FATAL_SIGNALS: [Signal; 4] = [
    Signal::SIGHUP,
    Signal::SIGINT,
    Signal::SIGQUIT,
    Signal::SIGTERM,
];

/// How long a child has to exit by itself before it is killed.
const GRACE_PERIOD: Duration = Duration::from_millis(200);
/// The standard error of an exiting child is read up to about this many bytes.
const MAX_ERROR_BYTES: usize = 1 << 20;
const READ_SIZE: usize = 16 << 10;
/// Each child takes three descriptors, and macOS starts a process with only 256.
const WANTED_DESCRIPTORS: libc::rlim_t = 10_240;

/// The value of a slot of [`GROUPS`] that holds no group.
const FREE: i32 = 0;
/// The children's process groups. They are atomics because a signal handler reads them.
static GROUPS: [AtomicI32; MAX_CHILDREN] = [const { AtomicI32::new(FREE) }; MAX_CHILDREN];
/// Most runs start no child, and this spares them paging [`GROUPS`] in.
static HAS_SPAWNED: AtomicBool = AtomicBool::new(false);

/// A running child. Dropping the guard ends the child's whole process group.
pub struct ChildGuard {
    child: Child,
    /// The child's place in [`GROUPS`]. `None` if all were taken, in which case `spawn` fails.
    slot: Option<&'static AtomicI32>,
    /// The bytes from the child's standard output that the caller has not removed yet.
    pub output: Vec<u8>,
    /// The bytes from the child's standard error.
    pub errors: Vec<u8>,
}

impl ChildGuard {
    /// Starts the command with all three streams piped. On Linux the child also ends when the
    /// calling thread does.
    #[allow(unsafe_code)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        HAS_SPAWNED.store(true, Ordering::SeqCst);
        let parent = unistd::getpid();
        // SAFETY: the closure makes only system calls, and allocates nothing.
        unsafe { command.pre_exec(move || detach_after_fork(parent)) };
        let child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // The guard comes first, so that an error below ends the child.
        let guard = Self {
            slot: claim_slot(process_group(&child)),
            child,
            output: Vec::new(),
            errors: Vec::new(),
        };
        if guard.slot.is_none() {
            return Err(Errno::EAGAIN.into());
        }
        if let Some(input) = &guard.child.stdin {
            fcntl::fcntl(input, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        Ok(guard)
    }

    /// Writes to the child's standard input without blocking. Errors are ignored, since a child
    /// that doesn't take its input shows that by not answering.
    pub fn write_input(&mut self, text: impl AsRef<[u8]>) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(text.as_ref());
        }
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn has_closed_output(&self) -> bool {
        self.child.stdout.is_none()
    }

    /// Waits until the child writes or closes a stream, and reads what has come. Returns false if
    /// it does neither by the deadline, or has closed both streams already.
    pub fn wait_for_output(&mut self, deadline: Instant) -> bool {
        let Child { stdout, stderr, .. } = &mut self.child;
        let mut polled = Vec::new();
        if let Some(stream) = stdout.as_ref() {
            polled.push(PollFd::new(stream.as_fd(), PollFlags::POLLIN));
        }
        if let Some(stream) = stderr.as_ref() {
            polled.push(PollFd::new(stream.as_fd(), PollFlags::POLLIN));
        }
        if polled.is_empty() || !poll_until(&mut polled, deadline) {
            return false;
        }
        // If only one stream is open, it is both the first and the last, so the closed stream may
        // seem ready too. `read_or_close` does nothing with a closed stream.
        let is_stdout_ready = polled.first().is_some_and(is_ready);
        let is_stderr_ready = polled.last().is_some_and(is_ready);
        if is_stdout_ready {
            read_or_close(stdout, &mut self.output);
        }
        if is_stderr_ready {
            read_or_close(stderr, &mut self.errors);
        }
        true
    }

    /// Waits for the child to exit, and says whether it succeeded. `None` if its output is still
    /// open at the deadline. The wait for the exit itself has no deadline.
    pub fn finish(&mut self, deadline: Instant) -> Option<bool> {
        self.close_input();
        while Instant::now() < deadline {
            if !self.wait_for_output(deadline) {
                break;
            }
        }
        if self.child.stdout.is_some() || self.child.stderr.is_some() {
            return None;
        }
        // Once the child is reaped its pid may be reused, so nobody may signal the group any more.
        self.slot?.store(FREE, Ordering::SeqCst);
        Some(self.child.wait().is_ok_and(|status| status.success()))
    }

    /// Closes the standard output of a child that is about to exit, and reads the rest of its
    /// standard error.
    pub fn read_last_errors(&mut self) {
        self.child.stdout = None;
        let deadline = Instant::now() + GRACE_PERIOD;
        while self.wait_for_output(deadline) {
            if Instant::now() >= deadline || self.errors.len() >= MAX_ERROR_BYTES {
                break;
            }
        }
    }

    /// Asks the child's group to exit, and gives it the grace period to do so.
    fn terminate(&mut self) {
        let group = Pid::from_raw(process_group(&self.child));
        let _ = signal::killpg(group, Signal::SIGTERM);
        self.read_last_errors();
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let group = process_group(&self.child);
        let Some(slot) = self.slot else {
            self.terminate();
            kill_and_reap(group);
            return;
        };
        if slot.load(Ordering::SeqCst) == group {
            self.terminate();
        }
        // Whoever frees the slot ends the group, so that no pid is signalled after it was reaped.
        if replace_if_equal(slot, group, FREE) {
            kill_and_reap(group);
        }
    }
}

/// Runs in the child between `fork` and `exec`, so it must neither allocate nor take a lock.
fn detach_after_fork(parent: Pid) -> io::Result<()> {
    unistd::setsid()?;
    #[cfg(target_os = "linux")]
    nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
    // The parent may have died before the kernel was asked to watch it.
    if unistd::getppid() != parent {
        return Err(Errno::ESRCH.into());
    }
    Ok(())
}

/// A child leads its own session, so its group has its pid.
fn process_group(child: &Child) -> i32 {
    child.id().cast_signed()
}

fn claim_slot(group: i32) -> Option<&'static AtomicI32> {
    GROUPS
        .iter()
        .find(|slot| replace_if_equal(slot, FREE, group))
}

/// Stores `new` if the slot holds `expected`, and says whether it did.
fn replace_if_equal(slot: &AtomicI32, expected: i32, new: i32) -> bool {
    slot.compare_exchange(expected, new, Ordering::SeqCst, Ordering::SeqCst)
        .is_ok()
}

/// Returns true if a stream became ready, or a signal arrived, before the deadline.
fn poll_until(streams: &mut [PollFd], deadline: Instant) -> bool {
    let time_left = deadline.saturating_duration_since(Instant::now());
    let timeout = time_left.try_into().unwrap_or(PollTimeout::MAX);
    matches!(poll(streams, timeout), Ok(1..) | Err(Errno::EINTR))
}

/// An event that nix doesn't know counts as ready too.
fn is_ready(stream: &PollFd) -> bool {
    stream.any().unwrap_or(true)
}

/// Appends one read to `received`. Closes the stream at its end, and on an error.
fn read_or_close(stream: &mut Option<impl Read>, received: &mut Vec<u8>) {
    let Some(reader) = stream else {
        return;
    };
    let mut chunk = [0; READ_SIZE];
    match reader.read(&mut chunk) {
        Ok(count @ 1..) => received.extend(&chunk[..count]),
        Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
        Ok(_) | Err(_) => *stream = None,
    }
}

/// Kills a process group, and waits for its leader. A signal handler may call this.
fn kill_and_reap(group: i32) {
    let leader = Pid::from_raw(group);
    let _ = signal::killpg(leader, Signal::SIGKILL);
    while waitpid(leader, None) == Err(Errno::EINTR) {}
}

/// Kills every child at once. A signal handler may call this.
pub fn end_all() {
    if !HAS_SPAWNED.load(Ordering::SeqCst) {
        return;
    }
    for slot in &GROUPS {
        // Looking first leaves the pages of unused slots unwritten.
        if slot.load(Ordering::SeqCst) == FREE {
            continue;
        }
        let group = slot.swap(FREE, Ordering::SeqCst);
        if group != FREE {
            kill_and_reap(group);
        }
    }
}

/// Readies this process for many children: raises its limit on descriptors, and makes a fatal
/// signal end the children first.
pub fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| {
        for signal in FATAL_SIGNALS {
            end_children_on(signal as libc::c_int);
        }
        raise_descriptor_limit();
    });
}

fn raise_descriptor_limit() {
    if let Ok((soft, hard)) = resource::getrlimit(Resource::RLIMIT_NOFILE) {
        let allowed = WANTED_DESCRIPTORS.min(hard);
        let _ = resource::setrlimit(Resource::RLIMIT_NOFILE, soft.max(allowed), hard);
    }
}

/// Installs the handler, unless the signal is ignored, as under `nohup`, or has another handler.
#[allow(unsafe_code)]
fn end_children_on(signal: libc::c_int) {
    let handler = end_children_and_die as *const () as libc::sighandler_t;
    // SAFETY: zeroes are a valid `sigaction`, and the handler neither allocates nor takes a lock.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        if libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
            && current.sa_sigaction == libc::SIG_DFL
        {
            libc::signal(signal, handler);
        }
    }
}

#[allow(unsafe_code)]
extern "C" fn end_children_and_die(signal: libc::c_int) {
    end_all();
    // SAFETY: both may be called from a signal handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}
