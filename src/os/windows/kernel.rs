//! What many calls of Windows have in common: handles, UTF-16, and replies of unknown size.

#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString, c_void};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::os::windows::io::{FromRawHandle, OwnedHandle};
use std::slice;

use windows_sys::Wdk::System::SystemInformation::{
    NtQuerySystemInformation, SYSTEM_INFORMATION_CLASS,
};
use windows_sys::Win32::Foundation::{
    FILETIME, HANDLE, NTSTATUS, STATUS_BUFFER_OVERFLOW, STATUS_BUFFER_TOO_SMALL,
    STATUS_INFO_LENGTH_MISMATCH,
};

/// The longest path, in units of UTF-16.
const MAX_PATH_LENGTH: usize = 32_768;
const USUAL_PATH_LENGTH: usize = 512;
const MAX_REPLY_SIZE: usize = 256 << 20;

/// Takes over a handle that a call has returned. `None` if that is null.
///
/// # Safety
/// Nothing else may close the handle.
pub unsafe fn own(handle: HANDLE) -> Option<OwnedHandle> {
    if handle.is_null() {
        return None;
    }
    // SAFETY: the caller gives the handle up.
    Some(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Text as a call takes it: in UTF-16, with a NUL at its end.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// Has `call` fill a buffer with text. `call` returns the text's length, or `None` if it failed.
pub fn read_text(call: impl Fn(&mut [u16]) -> Option<u32>) -> Option<OsString> {
    for capacity in [USUAL_PATH_LENGTH, MAX_PATH_LENGTH] {
        let mut buffer = vec![0; capacity];
        let length = call(&mut buffer).unwrap_or(0) as usize;
        if (1..capacity).contains(&length) {
            return Some(OsString::from_wide(&buffer[..length]));
        }
    }
    None
}

pub fn ticks(time: FILETIME) -> u64 {
    u64::from(time.dwHighDateTime) << 32 | u64::from(time.dwLowDateTime)
}

/// A reply of the kernel. It is kept as words, since the kernel wants its buffer aligned.
pub struct Reply(Vec<u64>);

pub enum CallResult {
    Filled,
    BufferTooSmall,
    Failed,
}

impl From<NTSTATUS> for CallResult {
    fn from(status: NTSTATUS) -> Self {
        match status {
            0.. => Self::Filled,
            STATUS_INFO_LENGTH_MISMATCH | STATUS_BUFFER_TOO_SMALL | STATUS_BUFFER_OVERFLOW => {
                Self::BufferTooSmall
            }
            _ => Self::Failed,
        }
    }
}

impl Reply {
    /// Gives `call` larger and larger buffers, each with its size in bytes, until the reply fits.
    pub fn read(usual_size: usize, call: impl Fn(*mut c_void, u32) -> CallResult) -> Option<Self> {
        let mut size = usual_size;
        while size <= MAX_REPLY_SIZE {
            let mut words = vec![0u64; size.div_ceil(size_of::<u64>())];
            match call(words.as_mut_ptr().cast(), size as u32) {
                CallResult::Filled => return Some(Self(words)),
                CallResult::BufferTooSmall => size *= 4,
                CallResult::Failed => return None,
            }
        }
        None
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the words are initialised, and any bytes are valid.
        unsafe { slice::from_raw_parts(self.0.as_ptr().cast(), size_of_val(&self.0[..])) }
    }

    /// Where the reply lies, which the pointers in it are relative to.
    pub fn address(&self) -> u64 {
        self.0.as_ptr().addr() as u64
    }
}

pub fn system_information(class: SYSTEM_INFORMATION_CLASS) -> Option<Reply> {
    const USUAL_SIZE: usize = 1 << 20;

    Reply::read(USUAL_SIZE, |buffer, size| {
        // SAFETY: the call is given the buffer's size.
        unsafe { NtQuerySystemInformation(class, buffer, size, &mut 0) }.into()
    })
}
