//! Handles Ctrl-C and the closing of the console, for the commands that run until they are stopped.

#![allow(unsafe_code)]

use std::io;
use std::sync::OnceLock;
use std::sync::mpsc::{self, Sender};

use windows_sys::Win32::Foundation::{FALSE, TRUE};
use windows_sys::Win32::System::Console::SetConsoleCtrlHandler;
use windows_sys::core::BOOL;

use crate::os::SignalAction;

static LISTENER: OnceLock<Sender<SignalAction>> = OnceLock::new();

/// Takes over the console's events that end a program. After this call they do nothing but come
/// out of the iterator.
pub fn listen_for_signals() -> io::Result<impl Iterator<Item = SignalAction> + Send> {
    let (sender, receiver) = mpsc::channel();
    LISTENER.get_or_init(|| sender);
    handle_with(tell_listener)?;
    Ok(receiver.into_iter())
}

/// Does nothing, since Windows has no job control.
pub fn suspend_job() {}

/// Makes Ctrl-C the normal end of this process, even while it is blocked in a write.
pub fn succeed_on_interrupt() {
    let _ = handle_with(exit_successfully);
}

/// Makes this process outlive a Ctrl-C, which each program on the console gets.
pub(super) fn leave_interrupts_to_child() {
    let _ = handle_with(tell_listener);
}

fn handle_with(handler: extern "system" fn(u32) -> BOOL) -> io::Result<()> {
    // SAFETY: a handler runs in an ordinary thread of its own.
    if unsafe { SetConsoleCtrlHandler(Some(handler), TRUE) } == FALSE {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

extern "system" fn tell_listener(_event: u32) -> BOOL {
    if let Some(listener) = LISTENER.get() {
        let _ = listener.send(SignalAction::Quit);
    }
    TRUE
}

extern "system" fn exit_successfully(_event: u32) -> BOOL {
    std::process::exit(0)
}
