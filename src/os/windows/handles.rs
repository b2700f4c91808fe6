//! The files that a process has open. Each is named through a copy of its handle, which is closed
//! at once.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use windows_sys::Wdk::Storage::FileSystem::{FilePositionInformation, NtQueryInformationFile};
use windows_sys::Wdk::System::SystemInformation::SYSTEM_INFORMATION_CLASS;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_NAME_NORMALIZED, FILE_TYPE_DISK, GetFileType, GetFinalPathNameByHandleW,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

use super::kernel;
use super::process_handle::{Access, ProcessHandle};
use crate::base::path;
use crate::os::{OpenFile, Pid, nt};

/// `windows-sys` lacks this class.
const SYSTEM_EXTENDED_HANDLE_INFORMATION: SYSTEM_INFORMATION_CLASS = 64;

/// A question about a handle waits while its owner waits on it, as for a network drive.
const TIMEOUT: Duration = Duration::from_secs(2);

/// Every process holds its own directory open, so the list is empty only if it can't be read.
pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let (sender, receiver) = mpsc::channel();
    let _ = thread::Builder::new().spawn(move || sender.send(list_open_files(pid)));
    receiver.recv_timeout(TIMEOUT).unwrap_or_default()
}

fn list_open_files(pid: Pid) -> Vec<OpenFile> {
    let Ok(process) = ProcessHandle::open(pid, Access::CopyHandles) else {
        return Vec::new();
    };
    let handles = process.handles().or_else(|| find_among_all_handles(pid));
    let mut files = Vec::new();
    for handle in handles.unwrap_or_default() {
        if let Some(copy) = process.copy_handle(handle)
            && let Some(path) = file_path(&copy)
        {
            let descriptor = handle.cast_signed();
            files.push(OpenFile { path, descriptor });
        }
    }
    files
}

/// Wine lists only the handles of the whole system.
fn find_among_all_handles(pid: Pid) -> Option<Vec<u32>> {
    let reply = kernel::system_information(SYSTEM_EXTENDED_HANDLE_INFORMATION)?;
    Some(nt::parse_system_handles(reply.bytes(), pid))
}

fn file_path(handle: &OwnedHandle) -> Option<PathBuf> {
    let handle = handle.as_raw_handle();
    // Asking a pipe for its name would wait until its owner's read has ended.
    // SAFETY: the call takes any handle.
    if unsafe { GetFileType(handle) } != FILE_TYPE_DISK {
        return None;
    }
    let path = kernel::read_text(|buffer| {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len() as u32);
        // SAFETY: the call is given the buffer's length.
        Some(unsafe { GetFinalPathNameByHandleW(handle, start, length, FILE_NAME_NORMALIZED) })
    })?;
    Some(path::respell(path.into()))
}

/// Always true, so a lock file that is open counts as held. Windows shows a lock only to somebody
/// who tries to take it, and the agent could then find it taken.
pub fn holds_lock(_pid: Pid, _file: &OpenFile) -> bool {
    true
}

/// The position of `pid` in the file. If it appends, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    let process = ProcessHandle::open(pid, Access::CopyHandles).ok()?;
    let copy = process.copy_handle(file.descriptor.cast_unsigned())?;
    let mut position = 0u64;
    // SAFETY: the reply is one 64-bit number, and the call is given its size.
    let status = unsafe {
        NtQueryInformationFile(
            copy.as_raw_handle(),
            &mut IO_STATUS_BLOCK::default(),
            (&raw mut position).cast(),
            size_of_val(&position) as u32,
            FilePositionInformation,
        )
    };
    if status < 0 { None } else { Some(position) }
}
