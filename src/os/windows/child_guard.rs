//! Runs a child process that can't prompt, and that ends with this one, descendants included.
//!
//! Each child has a hidden console, and a job object whose only handle is ours. Windows ends the
//! job's processes when that handle closes, however this program ends.

#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::time::{Duration, Instant};
use std::{ptr, thread};

use windows_sys::Win32::Foundation::FALSE;
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

use super::kernel;

pub const MAX_CHILDREN: usize = 4096;

/// How long an exiting child has for its last errors.
const GRACE_PERIOD: Duration = Duration::from_millis(200);
/// The standard error of an exiting child is read up to about this many bytes.
const MAX_ERROR_BYTES: usize = 1 << 20;
const READ_SIZE: usize = 16 << 10;
/// A child that is this many reads ahead of the caller has to wait.
const MAX_QUEUED_READS: usize = 4;

#[derive(Clone, Copy)]
enum Stream {
    Output,
    Errors,
}

/// One read from a stream. It is empty at the stream's end.
type Chunk = (Stream, Vec<u8>);

/// A running child. Dropping the guard ends the child's whole job.
///
/// Windows can't wait for several pipes at once, so each has a thread.
pub struct ChildGuard {
    child: Child,
    _job: OwnedHandle,
    input: Option<Sender<Vec<u8>>>,
    chunks: Receiver<Chunk>,
    is_output_open: bool,
    are_errors_open: bool,
    /// The bytes from the child's standard output that the caller has not removed yet.
    pub output: Vec<u8>,
    /// The bytes from the child's standard error.
    pub errors: Vec<u8>,
}

impl ChildGuard {
    /// Starts the command with all three streams piped.
    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let job = create_job()?;
        let mut child = command
            .creation_flags(CREATE_NO_WINDOW)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()?;
        // This fails for a child that has ended already, which needs no job.
        // SAFETY: both handles are open.
        unsafe { AssignProcessToJobObject(job.as_raw_handle(), child.as_raw_handle()) };

        let (input, texts) = mpsc::channel();
        let (sender, chunks) = mpsc::sync_channel(MAX_QUEUED_READS);
        if let Some(pipe) = child.stdin.take() {
            thread::Builder::new().spawn(move || write_texts(pipe, texts))?;
        }
        if let Some(pipe) = child.stdout.take() {
            let sender = sender.clone();
            thread::Builder::new().spawn(move || read_chunks(pipe, Stream::Output, &sender))?;
        }
        if let Some(pipe) = child.stderr.take() {
            thread::Builder::new().spawn(move || read_chunks(pipe, Stream::Errors, &sender))?;
        }
        Ok(Self {
            child,
            _job: job,
            input: Some(input),
            chunks,
            is_output_open: true,
            are_errors_open: true,
            output: Vec::new(),
            errors: Vec::new(),
        })
    }

    /// Writes to the child's standard input without blocking. Errors are ignored, since a child
    /// that doesn't take its input shows that by not answering.
    pub fn write_input(&mut self, text: impl AsRef<[u8]>) {
        if let Some(input) = &self.input {
            let _ = input.send(text.as_ref().to_vec());
        }
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    pub fn has_closed_output(&self) -> bool {
        !self.is_output_open
    }

    /// Waits until the child writes or closes a stream, and reads what has come. Returns false if
    /// it does neither by the deadline, or has closed both streams already.
    pub fn wait_for_output(&mut self, deadline: Instant) -> bool {
        if !self.is_output_open && !self.are_errors_open {
            return false;
        }
        let time_left = deadline.saturating_duration_since(Instant::now());
        let Ok((stream, bytes)) = self.chunks.recv_timeout(time_left) else {
            return false;
        };
        let (is_open, received) = match stream {
            Stream::Output => (&mut self.is_output_open, &mut self.output),
            Stream::Errors => (&mut self.are_errors_open, &mut self.errors),
        };
        if bytes.is_empty() {
            *is_open = false;
        } else if *is_open {
            received.extend(bytes);
        }
        true
    }

    /// Waits for the child to exit, and says whether it succeeded. `None` if its output is still
    /// open at the deadline. The wait for the exit itself has no deadline.
    pub fn finish(&mut self, deadline: Instant) -> Option<bool> {
        self.close_input();
        while Instant::now() < deadline && self.wait_for_output(deadline) {}
        if self.is_output_open || self.are_errors_open {
            return None;
        }
        Some(self.child.wait().is_ok_and(|status| status.success()))
    }

    /// Ignores the standard output of a child that is about to exit, and reads the rest of its
    /// standard error.
    pub fn read_last_errors(&mut self) {
        self.is_output_open = false;
        let deadline = Instant::now() + GRACE_PERIOD;
        while Instant::now() < deadline
            && self.errors.len() < MAX_ERROR_BYTES
            && self.wait_for_output(deadline)
        {}
    }
}

fn create_job() -> io::Result<OwnedHandle> {
    // SAFETY: both arguments may be null, and the handle is new.
    let job = unsafe { kernel::own(CreateJobObjectW(ptr::null(), ptr::null())) };
    let job = job.ok_or_else(io::Error::last_os_error)?;
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    // SAFETY: the call is given the struct's size.
    let result = unsafe {
        SetInformationJobObject(
            job.as_raw_handle(),
            JobObjectExtendedLimitInformation,
            (&raw const limits).cast(),
            size_of_val(&limits) as u32,
        )
    };
    if result == FALSE {
        return Err(io::Error::last_os_error());
    }
    Ok(job)
}

fn write_texts(mut pipe: ChildStdin, texts: Receiver<Vec<u8>>) -> io::Result<()> {
    for text in texts {
        pipe.write_all(&text)?;
    }
    Ok(())
}

/// An error counts as the stream's end.
fn read_chunks(mut pipe: impl Read, stream: Stream, chunks: &SyncSender<Chunk>) {
    let mut buffer = [0; READ_SIZE];
    loop {
        let count = pipe.read(&mut buffer).unwrap_or(0);
        if chunks.send((stream, buffer[..count].to_vec())).is_err() || count == 0 {
            return;
        }
    }
}

/// Does nothing, since Windows ends the children when this program exits.
pub fn end_all() {}

/// Does nothing, since Windows has no limit on handles that many children could reach.
pub fn prepare() {}
