//! Uses the standard streams so that the other end can't keep this program waiting.

#![allow(unsafe_code)]

use std::io::{self, Read};
use std::os::windows::io::AsRawHandle;
use std::path::Path;
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use windows_sys::Wdk::Storage::FileSystem::{
    FILE_PIPE_CLOSING_STATE, FILE_PIPE_LOCAL_INFORMATION, FilePipeLocalInformation,
    NtQueryInformationFile,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;

/// A connection to another process on this machine. Only `jump` and Wolfpack's broker need one,
/// and neither works on Windows, so none is ever made.
pub type LocalStream = std::net::TcpStream;

pub fn connect_without_waiting(_path: &Path) -> io::Result<LocalStream> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn child_output() -> io::Result<(LocalStream, Stdio)> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Reads from standard input. Gives 0 at its end, and when nothing has come within `timeout`, after
/// which the input must not be read again.
pub fn read_stdin(buffer: &mut [u8], timeout: Duration) -> io::Result<usize> {
    // Only a thread can wait for a pipe with a timeout.
    let (sender, receiver) = mpsc::channel();
    let mut chunk = vec![0; buffer.len()];
    thread::Builder::new().spawn(move || {
        let count = io::stdin().read(&mut chunk);
        sender.send((count, chunk))
    })?;
    let Ok((count, chunk)) = receiver.recv_timeout(timeout) else {
        return Ok(0);
    };
    buffer.copy_from_slice(&chunk);
    count
}

/// Whether the other end of standard output has closed. Nothing is written to find out.
pub fn is_reader_gone() -> bool {
    let mut pipe = FILE_PIPE_LOCAL_INFORMATION::default();
    // SAFETY: the call is given the struct's size. It fails for anything but a pipe.
    let status = unsafe {
        NtQueryInformationFile(
            io::stdout().as_raw_handle(),
            &mut IO_STATUS_BLOCK::default(),
            (&raw mut pipe).cast(),
            size_of_val(&pipe) as u32,
            FilePipeLocalInformation,
        )
    };
    status >= 0 && pipe.NamedPipeState == FILE_PIPE_CLOSING_STATE
}
