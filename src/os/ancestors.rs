//! Lists the ancestors of a process with their names, whichever user they run as.

use super::{Kernel, Pid};
use crate::base::text;

/// Ends a walk up the process tree, since pids that are reused meanwhile could form a loop. No real
/// tree is this deep.
pub(super) const MAX_DEPTH: usize = 1024;

#[derive(Clone, Debug)]
pub struct Ancestor {
    pub pid: Pid,
    /// The kernel's short name for the process, which is no part of its arguments.
    pub name: String,
    /// The path of the controlling terminal.
    pub tty: Option<String>,
}

/// The facts about a process that every user may read.
struct PublicInfo {
    name: String,
    parent: Option<Pid>,
}

/// `first` and the processes above it, nearest first.
pub fn list(first: Pid) -> Vec<Ancestor> {
    let kernel = Kernel::default();
    let mut ancestors = Vec::new();
    let mut next = Some(first);
    while let Some(pid) = next
        && ancestors.len() < MAX_DEPTH
    {
        let Some(info) = public_info(&kernel, pid) else {
            break;
        };
        ancestors.push(Ancestor {
            pid,
            name: text::clean(&info.name).unwrap_or_default(),
            tty: tty_path(&kernel, pid),
        });
        next = info.parent;
    }
    ancestors
}

/// The kernel's short name for a process.
pub fn short_name(kernel: &Kernel, pid: Pid) -> Option<String> {
    text::clean(&public_info(kernel, pid)?.name)
}

fn tty_path(kernel: &Kernel, pid: Pid) -> Option<String> {
    let tty = kernel.process(pid).found()?.tty?;
    Some(tty.to_string())
}

#[cfg(target_os = "linux")]
fn public_info(kernel: &Kernel, pid: Pid) -> Option<PublicInfo> {
    let name = std::fs::read(format!("/proc/{pid}/comm")).ok()?;
    Some(PublicInfo {
        name: String::from_utf8_lossy(&name).into_owned(),
        parent: kernel.process(pid).found()?.parent,
    })
}

#[cfg(target_os = "macos")]
fn public_info(_kernel: &Kernel, pid: Pid) -> Option<PublicInfo> {
    use super::macos::libproc;

    let info = libproc::short_bsd_info(pid)?;
    let name = libproc::c_string(&info.pbsi_comm);
    Some(PublicInfo {
        name: name.to_string_lossy().into_owned(),
        parent: Pid::new(info.pbsi_ppid.into()),
    })
}

#[cfg(windows)]
fn public_info(kernel: &Kernel, pid: Pid) -> Option<PublicInfo> {
    let parent = kernel.process(pid).found()?.parent;
    let file_name = super::windows::snapshot::entry(pid)?.name;
    let name = super::process::without_exe(&file_name).to_owned();
    Some(PublicInfo { name, parent })
}
