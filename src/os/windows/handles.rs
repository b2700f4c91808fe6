//! The files that a process has open. Each is named through a copy of its handle, which is closed
//! at once.
//!
//! A question about a handle can wait for as long as its owner waits on it, so each is asked in a
//! thread that can be given up.

#![allow(unsafe_code)]

use std::collections::HashSet;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::thread;
use std::time::Duration;

use windows_sys::Wdk::Storage::FileSystem::{FilePositionInformation, NtQueryInformationFile};
use windows_sys::Wdk::System::SystemInformation::SYSTEM_INFORMATION_CLASS;
use windows_sys::Win32::Storage::FileSystem::{
    FILE_NAME_NORMALIZED, FILE_TYPE_DISK, GetFileType, GetFinalPathNameByHandleW,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

use super::kernel;
use super::parameters::Parameters;
use super::process_handle::{Access, ProcessHandle};
use crate::base::parallel::lock;
use crate::base::path;
use crate::os::{OpenFile, Pid, nt};

/// `windows-sys` lacks this class.
const SYSTEM_EXTENDED_HANDLE_INFORMATION: SYSTEM_INFORMATION_CLASS = 64;

/// How long one handle may take.
const TIMEOUT: Duration = Duration::from_millis(500);

/// The handles for which a thread that was given up still waits. None is asked about twice.
static STUCK: LazyLock<Mutex<HashSet<(Pid, u32)>>> = LazyLock::new(Mutex::default);

type Question<T> = fn(&OwnedHandle) -> Option<T>;

/// Every process holds its own directory open, so the list is empty only if it can't be read.
pub fn open_files(pid: Pid) -> Vec<OpenFile> {
    let Ok(process) = ProcessHandle::open(pid, Access::CopyHandles) else {
        return Vec::new();
    };
    let (mut handles, question): (_, Question<PathBuf>) = match process.handles() {
        Some(handles) => (handles, path_if_on_disk),
        // Only Wine lacks that list. It names a pipe without waiting, but a question about the
        // pipe's type ends its owner's wait, at which Codex aborts.
        None => (find_among_all_handles(pid), path_of),
    };
    // The owner often waits on its standard input.
    let input = Parameters::read(pid).and_then(|parameters| parameters.standard_input());
    handles.retain(|handle| Some(*handle) != input);

    let mut files = Vec::new();
    for (handle, path) in ask_each(pid, process, &handles, question) {
        let descriptor = handle.cast_signed();
        files.push(OpenFile { path, descriptor });
    }
    files
}

fn find_among_all_handles(pid: Pid) -> Vec<u32> {
    match kernel::system_information(SYSTEM_EXTENDED_HANDLE_INFORMATION) {
        Some(reply) => nt::parse_system_handles(reply.bytes(), pid),
        None => Vec::new(),
    }
}

/// Always true, so a lock file that is open counts as held. Windows shows a lock only to somebody
/// who tries to take it, and the agent could then find it taken.
pub fn holds_lock(_pid: Pid, _file: &OpenFile) -> bool {
    true
}

/// The position of `pid` in the file. If it appends, that is the end of what it last wrote.
pub fn offset(pid: Pid, file: &OpenFile) -> Option<u64> {
    ask(pid, file.descriptor.cast_unsigned(), position_of)
}

/// Asks about one handle of another process.
pub(super) fn ask<T: Send + 'static>(pid: Pid, handle: u32, question: Question<T>) -> Option<T> {
    let process = ProcessHandle::open(pid, Access::CopyHandles).ok()?;
    let (_handle, answer) = ask_each(pid, process, &[handle], question).pop()?;
    Some(answer)
}

/// The answers that come in time, each with its handle.
fn ask_each<T: Send + 'static>(
    pid: Pid,
    process: ProcessHandle,
    handles: &[u32],
    question: Question<T>,
) -> Vec<(u32, T)> {
    let process = Arc::new(process);
    let mut remaining = handles.to_vec();
    remaining.retain(|handle| !lock(&STUCK).contains(&(pid, *handle)));
    let mut answers = Vec::new();
    // One thread asks about all the handles. After one that is stuck, a new thread goes on.
    while !remaining.is_empty() {
        let replies = ask_in_thread(Arc::clone(&process), remaining.clone(), question);
        let mut asked = 0;
        for &handle in &remaining {
            asked += 1;
            match replies.recv_timeout(TIMEOUT) {
                Ok(answer) => answers.extend(answer.map(|answer| (handle, answer))),
                Err(_) => {
                    mark_as_stuck(pid, handle, replies);
                    break;
                }
            }
        }
        remaining.drain(..asked);
    }
    answers
}

/// The thread ends once nobody listens to it.
fn ask_in_thread<T: Send + 'static>(
    process: Arc<ProcessHandle>,
    handles: Vec<u32>,
    question: Question<T>,
) -> mpsc::Receiver<Option<T>> {
    let (sender, replies) = mpsc::sync_channel(0);
    let _ = thread::Builder::new().spawn(move || {
        for handle in handles {
            let answer = process.copy_handle(handle).and_then(|copy| question(&copy));
            if sender.send(answer).is_err() {
                return;
            }
        }
    });
    replies
}

/// Keeps a handle in [`STUCK`] until its answer has come.
fn mark_as_stuck<T: Send + 'static>(pid: Pid, handle: u32, replies: mpsc::Receiver<T>) {
    lock(&STUCK).insert((pid, handle));
    let _ = thread::Builder::new().spawn(move || {
        let _ = replies.recv();
        lock(&STUCK).remove(&(pid, handle));
    });
}

/// Asking a pipe for its name would wait until its owner's read has ended.
fn path_if_on_disk(handle: &OwnedHandle) -> Option<PathBuf> {
    // SAFETY: the call takes any handle.
    if unsafe { GetFileType(handle.as_raw_handle()) } == FILE_TYPE_DISK {
        path_of(handle)
    } else {
        None
    }
}

fn path_of(handle: &OwnedHandle) -> Option<PathBuf> {
    let handle = handle.as_raw_handle();
    let path = kernel::read_text(|buffer| {
        let (start, length) = (buffer.as_mut_ptr(), buffer.len() as u32);
        // SAFETY: the call is given the buffer's length.
        Some(unsafe { GetFinalPathNameByHandleW(handle, start, length, FILE_NAME_NORMALIZED) })
    })?;
    Some(path::respell(path.into()))
}

fn position_of(handle: &OwnedHandle) -> Option<u64> {
    let mut position = 0u64;
    // SAFETY: the reply is one 64-bit number, and the call is given its size.
    let status = unsafe {
        NtQueryInformationFile(
            handle.as_raw_handle(),
            &mut IO_STATUS_BLOCK::default(),
            (&raw mut position).cast(),
            size_of_val(&position) as u32,
            FilePositionInformation,
        )
    };
    if status < 0 { None } else { Some(position) }
}

#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    /// Hangs at a file called `stuck`, as Windows does at a pipe that is being read.
    fn path_or_hang(handle: &OwnedHandle) -> Option<PathBuf> {
        let path = path_of(handle)?;
        while path.ends_with("stuck") {
            thread::park();
        }
        Some(path)
    }

    #[test]
    fn a_handle_that_hangs_costs_no_other_and_is_not_asked_about_again() {
        let directory = tempfile::tempdir().unwrap();
        let files = ["a", "stuck", "b"].map(|name| File::create(directory.path().join(name)));
        let handles = files
            .each_ref()
            .map(|file| file.as_ref().unwrap().as_raw_handle() as u32);
        let pid = Pid::new(std::process::id().into()).unwrap();
        let process = ProcessHandle::open(pid, Access::CopyHandles).ok().unwrap();

        let answers = ask_each(pid, process, &handles, path_or_hang);
        let answered: Vec<u32> = answers.iter().map(|(handle, _)| *handle).collect();
        assert_eq!(answered, [handles[0], handles[2]]);
        assert_eq!(ask(pid, handles[1], path_of), None);
    }
}
