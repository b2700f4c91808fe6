//! The signals that a full-screen program has to answer.

use std::io;

use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::unistd::Pid;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

pub enum Request {
    Quit,
    Suspend,
    Resume,
}

/// From now on these signals do nothing but come out of the iterator.
#[allow(unsafe_code)]
pub fn requests() -> io::Result<impl Iterator<Item = Request> + Send> {
    // An earlier handler would be called too, and the one that ends ssh ends this process with it.
    for fatal in [
        Signal::SIGHUP,
        Signal::SIGINT,
        Signal::SIGQUIT,
        Signal::SIGTERM,
    ] {
        // SAFETY: the default action runs no code.
        unsafe { signal::signal(fatal, SigHandler::SigDfl) }?;
    }
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    Ok(std::iter::from_fn(move || {
        Some(match signals.forever().next()? {
            SIGTSTP => Request::Suspend,
            SIGCONT => Request::Resume,
            _ => Request::Quit,
        })
    }))
}

/// Does what the terminal does on Ctrl-Z: stops this job until its shell resumes it, if it has a shell.
#[allow(unsafe_code)]
pub fn suspend_job() {
    let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    // SAFETY: the default action runs no code.
    let Ok(handler) = (unsafe { signal::sigaction(Signal::SIGTSTP, &default) }) else {
        return;
    };
    let _ = signal::kill(Pid::from_raw(0), Signal::SIGTSTP);
    // SAFETY: this is the handler that was there.
    let _ = unsafe { signal::sigaction(Signal::SIGTSTP, &handler) };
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
