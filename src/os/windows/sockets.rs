//! Finds the named pipes and sockets at which other processes listen, without connecting to one.

#![allow(unsafe_code)]

use std::fs;
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::{Component, Path, PathBuf, Prefix};

use windows_sys::Win32::Foundation::{ERROR_SEM_TIMEOUT, FALSE};
use windows_sys::Win32::Storage::FileSystem::FILE_ATTRIBUTE_REPARSE_POINT;
use windows_sys::Win32::System::Pipes::WaitNamedPipeW;

use super::{files, kernel};
use crate::os::{Pid, SocketEntry};

/// What is at the address of a socket or a named pipe.
pub fn look_up(address: &Path) -> io::Result<SocketEntry> {
    // Reading a pipe's metadata would connect to it.
    if is_local_pipe(address) {
        wait_for_pipe(address)?;
        return Ok(SocketEntry::Socket { mode: None });
    }
    if files::is_device(address) {
        return Ok(SocketEntry::Other);
    }
    // A Unix socket is a reparse point that is no link.
    if fs::metadata(address)?.file_attributes() & FILE_ATTRIBUTE_REPARSE_POINT != 0 {
        Ok(SocketEntry::Socket { mode: None })
    } else {
        Ok(SocketEntry::Other)
    }
}

fn is_local_pipe(path: &Path) -> bool {
    match path.components().next() {
        Some(Component::Prefix(prefix)) => match prefix.kind() {
            Prefix::DeviceNS(name) | Prefix::Verbatim(name) => name.eq_ignore_ascii_case("pipe"),
            _ => false,
        },
        _ => false,
    }
}

/// Fails unless the pipe exists. A pipe whose server is busy with other clients does.
fn wait_for_pipe(name: &Path) -> io::Result<()> {
    /// Zero would mean the server's own timeout.
    const SHORTEST_WAIT_MS: u32 = 1;

    // SAFETY: the name ends in a NUL.
    if unsafe { WaitNamedPipeW(kernel::wide(name).as_ptr(), SHORTEST_WAIT_MS) } != FALSE {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    if error.raw_os_error() == Some(ERROR_SEM_TIMEOUT as i32) {
        return Ok(());
    }
    Err(error)
}

/// Always empty. Only `jump` asks, and it doesn't work on Windows.
pub fn listening_paths(_pid: Pid) -> Vec<PathBuf> {
    Vec::new()
}
