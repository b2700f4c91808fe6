//! The processes above one, with their names, whichever user they run as.

use super::{Kernel, Pid};
use crate::base::text;

/// Deeper than any real process tree. Pids that are reused during a walk could form a loop.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Debug)]
pub struct Ancestor {
    pub pid: Pid,
    /// The kernel's short name for it, which is no part of its arguments.
    pub name: String,
    /// Its controlling terminal.
    pub tty: Option<String>,
}

/// `first` and the processes above it, nearest first.
pub fn of(first: Pid) -> Vec<Ancestor> {
    let kernel = Kernel::default();
    let mut line: Vec<Ancestor> = Vec::new();
    let mut next = Some(first);
    while let Some(pid) = next
        && line.len() < MAX_DEPTH
        && let Some((name, parent)) = name_and_parent(&kernel, pid)
    {
        let tty = kernel
            .process(pid)
            .found()
            .and_then(|process| process.terminal)
            .map(|tty| tty.to_string());
        line.push(Ancestor {
            pid,
            name: text::clean(&name).unwrap_or_default(),
            tty,
        });
        next = parent;
    }
    line
}

/// The kernel's short name for a process, which `pkill` goes by.
pub fn short_name(kernel: &Kernel, pid: Pid) -> Option<String> {
    text::clean(&name_and_parent(kernel, pid)?.0)
}

#[cfg(target_os = "linux")]
fn name_and_parent(kernel: &Kernel, pid: Pid) -> Option<(String, Option<Pid>)> {
    let name = std::fs::read(format!("/proc/{pid}/comm")).ok()?;
    Some((
        String::from_utf8_lossy(&name).into_owned(),
        kernel.process(pid).found()?.parent,
    ))
}

/// The short form is the only one that macOS gives for another user's process.
#[cfg(target_os = "macos")]
#[allow(unsafe_code)]
fn name_and_parent(_: &Kernel, pid: Pid) -> Option<(String, Option<Pid>)> {
    use nix::libc;

    // SAFETY: the struct holds only integers, and the call is given its size.
    let info: libc::proc_bsdshortinfo = unsafe {
        super::macos::fetch(|buffer, size| {
            libc::proc_pidinfo(pid.get(), libc::PROC_PIDT_SHORTBSDINFO, 0, buffer, size)
        })
    }
    .ok()?;
    let name = super::darwin::c_text(info.pbsi_comm.map(|c| c as u8));
    Some((
        name.to_string_lossy().into_owned(),
        Pid::new(info.pbsi_ppid.into()),
    ))
}
