//! The user that this program runs as, and the name of the machine.

#![allow(unsafe_code)]

use std::os::windows::io::AsRawHandle;
use std::path::PathBuf;
use std::ptr;
use std::sync::LazyLock;

use windows_sys::Win32::Foundation::{FALSE, HANDLE};
use windows_sys::Win32::Security::{
    CopySid, GetTokenInformation, SECURITY_MAX_SID_SIZE, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::System::SystemInformation::{
    ComputerNamePhysicalDnsHostname, GetComputerNameExW,
};
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

use super::kernel;
use super::process_handle::ProcessHandle;
use crate::base::text;

/// The agents go by this variable, whatever Git Bash has in `HOME`.
pub const HOME_VARIABLE: &str = "USERPROFILE";

/// A user's security identifier, padded with zeros.
type Sid = [u32; SECURITY_MAX_SID_SIZE as usize / size_of::<u32>()];

/// Always `None`, since a user has no number on Windows.
pub fn user_id() -> Option<u32> {
    None
}

/// The profile directory of the user's account, for when `USERPROFILE` is unset.
pub fn account_home() -> Option<PathBuf> {
    std::env::home_dir()
}

pub fn host_name() -> Option<String> {
    let name = kernel::read_text(|buffer| {
        let mut length = buffer.len() as u32;
        let start = buffer.as_mut_ptr();
        // SAFETY: the call is given the buffer's length.
        let result =
            unsafe { GetComputerNameExW(ComputerNamePhysicalDnsHostname, start, &mut length) };
        (result != FALSE).then_some(length)
    })?;
    text::clean(&name.to_string_lossy())
}

/// Whether a process runs as this user.
pub fn owns(process: &ProcessHandle) -> bool {
    // SAFETY: the call takes nothing, and returns a constant.
    static US: LazyLock<Option<Sid>> = LazyLock::new(|| user_of(unsafe { GetCurrentProcess() }));

    US.is_some() && user_of(process.raw()) == *US
}

fn user_of(process: HANDLE) -> Option<Sid> {
    /// The call writes the identifier after the struct that points to it.
    #[derive(Default)]
    #[repr(C)]
    struct TokenReply(TOKEN_USER, Sid);

    let mut token = ptr::null_mut();
    // SAFETY: the call leaves `token` null, or makes it a new handle.
    let token = unsafe {
        OpenProcessToken(process, TOKEN_QUERY, &mut token);
        kernel::own(token)?
    };
    let mut reply = TokenReply::default();
    let mut user = Sid::default();
    // SAFETY: each call is given its buffer's size, and the first makes the pointer valid.
    let is_read = unsafe {
        let (buffer, size) = ((&raw mut reply).cast(), size_of::<TokenReply>() as u32);
        GetTokenInformation(token.as_raw_handle(), TokenUser, buffer, size, &mut 0) != FALSE
            && CopySid(
                SECURITY_MAX_SID_SIZE,
                user.as_mut_ptr().cast(),
                reply.0.User.Sid,
            ) != FALSE
    };
    is_read.then_some(user)
}
