//! A child process that can't prompt, and that ends with this one, along with all that it has started.
//!
//! Each child leads a session of its own, so no signal from the terminal reaches it. It is ended when it is
//! dropped, by [`end_all`] on the ways out that drop nothing, and on Linux by the kernel after a SIGKILL.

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
use nix::unistd::{self, Pid};

pub const MAX_CHILDREN: usize = 4096;

/// How long a child has to leave in good order.
const GRACE: Duration = Duration::from_millis(200);
const FATAL_SIGNALS: [libc::c_int; 4] = [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM];
const FREE: i32 = 0;

/// The children's process groups. A signal handler reads them, and can take no lock.
static GROUPS: [AtomicI32; MAX_CHILDREN] = [const { AtomicI32::new(FREE) }; MAX_CHILDREN];
/// Most runs start no child, and need not page that table in.
static HAS_SPAWNED: AtomicBool = AtomicBool::new(false);

pub struct ChildGuard {
    child: Child,
    slot: Option<&'static AtomicI32>,
    /// What it has written to its standard output, and nobody has taken.
    pub output: Vec<u8>,
    /// What has come from its standard error.
    pub errors: Vec<u8>,
}

impl ChildGuard {
    /// On Linux the child ends with the calling thread, too.
    #[allow(unsafe_code)]
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        HAS_SPAWNED.store(true, Ordering::SeqCst);
        let parent = unistd::getpid();
        let detach = move || {
            unistd::setsid()?;
            #[cfg(target_os = "linux")]
            nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?;
            // The parent may have died before the kernel was asked to watch it.
            if unistd::getppid() == parent {
                Ok(())
            } else {
                Err(Errno::ESRCH.into())
            }
        };
        // SAFETY: the closure makes only system calls, and allocates nothing.
        unsafe { command.pre_exec(detach) };
        let child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        let group = child.id().cast_signed();
        let slot = GROUPS.iter().find(|slot| {
            slot.compare_exchange(FREE, group, Ordering::SeqCst, Ordering::SeqCst)
                .is_ok()
        });
        let tethered = Self {
            child,
            slot,
            output: Vec::new(),
            errors: Vec::new(),
        };
        if slot.is_none() {
            return Err(Errno::EAGAIN.into());
        }
        if let Some(input) = &tethered.child.stdin {
            fcntl::fcntl(input, FcntlArg::F_SETFL(OFlag::O_NONBLOCK))?;
        }
        Ok(tethered)
    }

    /// Never blocks. A child that doesn't take its input shows that by not answering.
    pub fn tell(&mut self, text: &str) {
        if let Some(input) = &mut self.child.stdin {
            let _ = input.write_all(text.as_bytes());
        }
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    pub fn has_closed_output(&self) -> bool {
        self.child.stdout.is_none()
    }

    /// Waits until it writes, or closes a stream. False if it does neither by the deadline, or has closed both.
    pub fn listen(&mut self, deadline: Instant) -> bool {
        let Child { stdout, stderr, .. } = &mut self.child;
        let streams = stdout
            .iter()
            .map(AsFd::as_fd)
            .chain(stderr.iter().map(AsFd::as_fd));
        let mut polled: Vec<_> = streams
            .map(|stream| PollFd::new(stream, PollFlags::POLLIN))
            .collect();
        let left = deadline.saturating_duration_since(Instant::now());
        let timeout = left.try_into().unwrap_or(PollTimeout::MAX);
        if polled.is_empty() || !matches!(poll(&mut polled, timeout), Ok(1..) | Err(Errno::EINTR)) {
            return false;
        }
        let is_ready: Vec<_> = polled
            .iter()
            .map(|stream| stream.any() != Some(false))
            .collect();
        if is_ready.first() == Some(&true) {
            read_some(stdout, &mut self.output);
        }
        if is_ready.last() == Some(&true) {
            read_some(stderr, &mut self.errors);
        }
        true
    }

    /// Waits for its end, and says whether it succeeded. `None` if it still runs at the deadline.
    pub fn finish(&mut self, deadline: Instant) -> Option<bool> {
        self.close_input();
        while Instant::now() < deadline && self.listen(deadline) {}
        if self.child.stdout.is_some() || self.child.stderr.is_some() {
            return None;
        }
        self.slot?.store(FREE, Ordering::SeqCst);
        Some(self.child.wait().is_ok_and(|status| status.success()))
    }

    /// Takes the last words of a child that is about to exit.
    pub fn hear_out(&mut self) {
        self.child.stdout = None;
        let deadline = Instant::now() + GRACE;
        while self.listen(deadline) && Instant::now() < deadline && self.errors.len() < 1 << 20 {}
    }
}

fn read_some(stream: &mut Option<impl Read>, into: &mut Vec<u8>) {
    let mut chunk = [0; 16 << 10];
    match stream.as_mut().map(|stream| stream.read(&mut chunk)) {
        Some(Ok(count @ 1..)) => into.extend(&chunk[..count]),
        Some(Err(error)) if error.kind() == io::ErrorKind::Interrupted => {}
        _ => *stream = None,
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        let group = self.child.id().cast_signed();
        // Whoever frees the slot ends the group, so that no pid is signalled after it was reaped.
        let release = |slot: &AtomicI32| {
            slot.compare_exchange(group, FREE, Ordering::SeqCst, Ordering::SeqCst)
                .is_ok()
        };
        if self
            .slot
            .is_none_or(|slot| slot.load(Ordering::SeqCst) == group)
        {
            let _ = signal::killpg(Pid::from_raw(group), Signal::SIGTERM);
            self.hear_out();
        }
        if self.slot.is_none_or(release) {
            end(group);
        }
    }
}

fn end(group: i32) {
    let _ = signal::killpg(Pid::from_raw(group), Signal::SIGKILL);
    while nix::sys::wait::waitpid(Pid::from_raw(group), None) == Err(Errno::EINTR) {}
}

/// Ends every child now. It may be called from a signal handler.
pub fn end_all() {
    if !HAS_SPAWNED.load(Ordering::SeqCst) {
        return;
    }
    for slot in GROUPS
        .iter()
        .filter(|slot| slot.load(Ordering::SeqCst) != FREE)
    {
        match slot.swap(FREE, Ordering::SeqCst) {
            FREE => {}
            group => end(group),
        }
    }
}

/// Readies this process for many children. A signal that would end it now ends them first.
pub fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| {
        replace_handlers(libc::SIG_DFL, die as *const () as libc::sighandler_t);
        // Each child takes three descriptors, and macOS starts a process with 256.
        if let Ok((soft, hard)) = resource::getrlimit(Resource::RLIMIT_NOFILE) {
            let _ = resource::setrlimit(Resource::RLIMIT_NOFILE, soft.max(hard.min(10_240)), hard);
        }
    });
}

#[allow(unsafe_code)]
extern "C" fn die(signal: libc::c_int) {
    end_all();
    // SAFETY: both may be called from a signal handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Leaves alone a signal that is ignored, as under `nohup`, or that has another handler.
#[allow(unsafe_code)]
fn replace_handlers(old: libc::sighandler_t, new: libc::sighandler_t) {
    for signal in FATAL_SIGNALS {
        // SAFETY: zeroes are a valid `sigaction`, and `new` is the default action or `die`.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            if libc::sigaction(signal, std::ptr::null(), &raw mut current) == 0
                && current.sa_sigaction == old
            {
                libc::signal(signal, new);
            }
        }
    }
}
