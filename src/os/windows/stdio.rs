//! Tells what the standard input and output of another process are connected to.

#![allow(unsafe_code)]

use std::os::windows::io::{AsRawHandle, OwnedHandle};

use windows_sys::Wdk::Storage::FileSystem::{
    FileFsDeviceInformation, NtQueryVolumeInformationFile,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use windows_sys::Win32::System::Ioctl::FILE_DEVICE_CONSOLE;

use super::handles;
use super::parameters::Parameters;
use crate::os::{Pid, Process};

/// Whether a process has a terminal. A console has no name that could be its `tty`.
pub fn has_terminal(pid: Pid, _process: &Process) -> bool {
    reads_terminal(pid)
}

/// Whether the standard input of `pid` is a console.
pub fn reads_terminal(pid: Pid) -> bool {
    Parameters::read(pid).is_some_and(|parameters| is_console(pid, parameters.standard_input()))
}

/// Whether both the standard input and the standard output of `pid` are a console.
pub fn is_on_terminal(pid: Pid) -> bool {
    let Some(parameters) = Parameters::read(pid) else {
        return false;
    };
    is_console(pid, parameters.standard_input()) && is_console(pid, parameters.standard_output())
}

fn is_console(pid: Pid, handle: Option<u32>) -> bool {
    handle.and_then(|handle| handles::ask(pid, handle, device_type)) == Some(FILE_DEVICE_CONSOLE)
}

/// `GetFileType` would take `NUL` for a console.
fn device_type(handle: &OwnedHandle) -> Option<u32> {
    let mut type_and_characteristics = [0u32; 2];
    // SAFETY: the reply is two 32-bit numbers, and the call is given their size.
    let status = unsafe {
        NtQueryVolumeInformationFile(
            handle.as_raw_handle(),
            &mut IO_STATUS_BLOCK::default(),
            type_and_characteristics.as_mut_ptr().cast(),
            size_of_val(&type_and_characteristics) as u32,
            FileFsDeviceInformation,
        )
    };
    (status >= 0).then_some(type_and_characteristics[0])
}

/// Always false, since Node gives its children pipes on Windows, as any program does.
pub fn is_on_sockets(_pid: Pid) -> bool {
    false
}
