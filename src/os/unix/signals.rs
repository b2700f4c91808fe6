//! Handles signals for the commands that run until they are stopped.

use std::io;

use nix::sys::signal::{self, SaFlags, SigAction, SigHandler, SigSet, Signal};
use nix::unistd::Pid;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
use signal_hook::iterator::Signals;

use super::child_guard::{self, FATAL_SIGNALS};
use crate::os::SignalAction;

/// Takes over the signals that end, stop or resume a program. After this call they do nothing but
/// come out of the iterator.
#[allow(unsafe_code)]
pub fn listen_for_signals() -> io::Result<impl Iterator<Item = SignalAction> + Send> {
    // signal-hook would call an earlier handler too, and that of `child_guard` ends this process.
    for fatal in FATAL_SIGNALS {
        // SAFETY: the default action runs no code.
        unsafe { signal::signal(fatal, SigHandler::SigDfl) }?;
    }
    let mut signals = Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP, SIGCONT])?;
    Ok(std::iter::from_fn(move || {
        let request = match signals.forever().next()? {
            SIGTSTP => SignalAction::Suspend,
            SIGCONT => SignalAction::Resume,
            _ => SignalAction::Quit,
        };
        Some(request)
    }))
}

/// Stops this job, as the terminal does on Ctrl-Z, and returns when the shell resumes it. A job
/// without a shell is not stopped.
#[allow(unsafe_code)]
pub fn suspend_job() {
    const OWN_PROCESS_GROUP: Pid = Pid::from_raw(0);

    let default = SigAction::new(SigHandler::SigDfl, SaFlags::empty(), SigSet::empty());
    // SAFETY: the default action runs no code.
    let Ok(previous) = (unsafe { signal::sigaction(Signal::SIGTSTP, &default) }) else {
        return;
    };
    let _ = signal::kill(OWN_PROCESS_GROUP, Signal::SIGTSTP);
    // SAFETY: this puts back the handler that was there.
    let _ = unsafe { signal::sigaction(Signal::SIGTSTP, &previous) };
}

/// Makes Ctrl-C and `kill` the normal end of this process, even while it is blocked in a write.
#[allow(unsafe_code)]
pub fn succeed_on_interrupt() {
    for interrupt in [Signal::SIGINT, Signal::SIGTERM] {
        // SAFETY: the handler takes no lock, and allocates nothing.
        let _ = unsafe { signal::signal(interrupt, SigHandler::Handler(exit_successfully)) };
    }
}

#[allow(unsafe_code)]
extern "C" fn exit_successfully(_signal: i32) {
    child_guard::end_all();
    // SAFETY: `_exit` may be called from a signal handler.
    unsafe { nix::libc::_exit(0) }
}
