//! A handle to another process, with no more rights than a question needs. None can change it.

#![allow(unsafe_code)]

use std::io;
use std::ops::Range;
use std::os::windows::io::{AsRawHandle, OwnedHandle};
use std::path::PathBuf;
use std::ptr;

use windows_sys::Wdk::System::Threading::{
    NtQueryInformationProcess, PROCESSINFOCLASS, ProcessBasicInformation,
    ProcessCommandLineInformation, ProcessHandleInformation,
};
use windows_sys::Win32::Foundation::{
    DuplicateHandle, ERROR_INVALID_PARAMETER, FALSE, FILETIME, HANDLE, STILL_ACTIVE,
};
use windows_sys::Win32::System::Diagnostics::Debug::ReadProcessMemory;
use windows_sys::Win32::System::Threading::{
    GetCurrentProcess, GetProcessTimes, IsWow64Process, OpenProcess, PROCESS_BASIC_INFORMATION,
    PROCESS_DUP_HANDLE, PROCESS_NAME_WIN32, PROCESS_QUERY_INFORMATION,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ, QueryFullProcessImageNameW,
};

use super::kernel::{self, Reply};
use crate::os::{Pid, nt};

#[derive(Clone, Copy)]
pub enum Access {
    /// What Task Manager shows. This is granted for a process that runs as administrator too.
    Query,
    ReadMemory,
    CopyHandles,
}

pub enum ProcessError {
    Gone,
    Denied,
}

#[derive(Clone, Copy)]
pub struct Birth {
    /// A `FILETIME`.
    pub time: u64,
    pub creator: Option<Pid>,
}

pub struct ProcessHandle {
    handle: OwnedHandle,
    creator: Option<Pid>,
    peb_address: u64,
}

impl ProcessHandle {
    pub fn open(pid: Pid, access: Access) -> Result<Self, ProcessError> {
        let rights = match access {
            Access::Query => PROCESS_QUERY_LIMITED_INFORMATION,
            Access::ReadMemory => PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ,
            Access::CopyHandles => PROCESS_QUERY_INFORMATION | PROCESS_DUP_HANDLE,
        };
        // SAFETY: the call takes no pointer, and the handle that it returns is new.
        let Some(handle) = (unsafe { kernel::own(OpenProcess(rights, FALSE, pid.get() as u32)) })
        else {
            let code = io::Error::last_os_error().raw_os_error();
            if code == Some(ERROR_INVALID_PARAMETER as i32) {
                return Err(ProcessError::Gone);
            }
            return Err(ProcessError::Denied);
        };
        let basics = read_basics(&handle).ok_or(ProcessError::Denied)?;
        // An ended process opens while anybody holds a handle to it, and a pid that is no multiple
        // of 4 opens its neighbour.
        if basics.ExitStatus != STILL_ACTIVE || basics.UniqueProcessId != pid.get() as usize {
            return Err(ProcessError::Gone);
        }
        Ok(Self {
            handle,
            creator: Pid::new(basics.InheritedFromUniqueProcessId as i64),
            peb_address: basics.PebBaseAddress.addr() as u64,
        })
    }

    pub fn raw(&self) -> HANDLE {
        self.handle.as_raw_handle()
    }

    pub fn birth(&self) -> Option<Birth> {
        let [mut created, mut ended, mut system, mut user] = [FILETIME::default(); 4];
        // SAFETY: the call fills the four times.
        let result = unsafe {
            GetProcessTimes(self.raw(), &mut created, &mut ended, &mut system, &mut user)
        };
        if result == FALSE {
            return None;
        }
        Some(Birth {
            time: kernel::ticks(created),
            creator: self.creator,
        })
    }

    pub fn executable(&self) -> Option<PathBuf> {
        let path = kernel::read_text(|buffer| {
            let mut length = buffer.len() as u32;
            let start = buffer.as_mut_ptr();
            // SAFETY: the call is given the buffer's length.
            let result = unsafe {
                QueryFullProcessImageNameW(self.raw(), PROCESS_NAME_WIN32, start, &mut length)
            };
            (result != FALSE).then_some(length)
        });
        path.map(PathBuf::from)
    }

    pub fn command_line(&self) -> Option<String> {
        let reply = self.information(ProcessCommandLineInformation)?;
        nt::inner_string(reply.bytes(), reply.address(), 0)
    }

    /// Needs [`Access::CopyHandles`].
    pub fn handles(&self) -> Option<Vec<u32>> {
        let reply = self.information(ProcessHandleInformation)?;
        Some(nt::parse_process_handles(reply.bytes()))
    }

    fn information(&self, class: PROCESSINFOCLASS) -> Option<Reply> {
        const USUAL_SIZE: usize = 16 << 10;

        Reply::read(USUAL_SIZE, |buffer, size| {
            // SAFETY: the call is given the buffer's size.
            unsafe { NtQueryInformationProcess(self.raw(), class, buffer, size, &mut 0) }.into()
        })
    }

    /// A copy of one of the process's handles, with no right to read, write or lock. Needs
    /// [`Access::CopyHandles`].
    pub fn copy_handle(&self, handle: u32) -> Option<OwnedHandle> {
        const NO_RIGHTS: u32 = 0;
        const NO_OPTIONS: u32 = 0;

        let theirs = ptr::without_provenance_mut(handle as usize);
        let mut ours = ptr::null_mut();
        // SAFETY: the call leaves `ours` null, or makes it a new handle.
        unsafe {
            let us = GetCurrentProcess();
            DuplicateHandle(
                self.raw(),
                theirs,
                us,
                &mut ours,
                NO_RIGHTS,
                FALSE,
                NO_OPTIONS,
            );
            kernel::own(ours)
        }
    }

    /// The address of the process's environment block, the PEB.
    pub fn peb_address(&self) -> u64 {
        self.peb_address
    }

    pub fn is_32_bit(&self) -> bool {
        let mut answer = FALSE;
        // SAFETY: the call fills the one value.
        unsafe { IsWow64Process(self.raw(), &mut answer) };
        answer != FALSE
    }

    /// Needs [`Access::ReadMemory`].
    pub fn read_memory(&self, addresses: Range<u64>) -> Option<Vec<u8>> {
        let mut bytes = vec![0u8; addresses.end.checked_sub(addresses.start)? as usize];
        let source = ptr::without_provenance(addresses.start as usize);
        let target = bytes.as_mut_ptr().cast();
        // SAFETY: the call is given the buffer's size, and checks the source itself.
        let result = unsafe { ReadProcessMemory(self.raw(), source, target, bytes.len(), &mut 0) };
        if result == FALSE { None } else { Some(bytes) }
    }
}

fn read_basics(process: &OwnedHandle) -> Option<PROCESS_BASIC_INFORMATION> {
    let mut basics = PROCESS_BASIC_INFORMATION::default();
    let size = size_of_val(&basics) as u32;
    let buffer = (&raw mut basics).cast();
    let process = process.as_raw_handle();
    // SAFETY: the call is given the struct's size.
    let status = unsafe {
        NtQueryInformationProcess(process, ProcessBasicInformation, buffer, size, &mut 0)
    };
    if status < 0 { None } else { Some(basics) }
}
