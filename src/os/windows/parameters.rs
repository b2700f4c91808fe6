//! The directory, environment and standard handles of a process, which only its own memory has.

use std::ops::Range;

use super::process_handle::{Access, ProcessHandle};
use crate::os::{Pid, nt};

/// The offset in the PEB of the pointer to the parameters.
const POINTER: u64 = 0x20;

// The offsets in a `RTL_USER_PROCESS_PARAMETERS`.
const STANDARD_INPUT: usize = 0x20;
const STANDARD_OUTPUT: usize = 0x28;
const DIRECTORY: usize = 0x38;
const COMMAND_LINE: usize = 0x70;
const ENVIRONMENT: usize = 0x80;
const ENVIRONMENT_SIZE: usize = 0x3f0;
const SIZE: u64 = 0x3f8;

const ENVIRONMENT_LIMIT: u64 = 4 << 20;

pub struct Parameters {
    process: ProcessHandle,
    bytes: Vec<u8>,
}

impl Parameters {
    pub fn read(pid: Pid) -> Option<Self> {
        let process = ProcessHandle::open(pid, Access::ReadMemory).ok()?;
        let pointer = process.read_memory(span(process.peb_address() + POINTER, 8))?;
        let bytes = process.read_memory(span(nt::u64_at(&pointer, 0)?, SIZE))?;
        Some(Self { process, bytes })
    }

    pub fn directory(&self) -> Option<String> {
        // A 32-bit process keeps a second set of parameters, and this one has the wrong directory.
        if self.process.is_32_bit() {
            return None;
        }
        self.read_text(nt::string_at(&self.bytes, DIRECTORY)?)
    }

    pub fn command_line(&self) -> Option<String> {
        self.read_text(nt::string_at(&self.bytes, COMMAND_LINE)?)
    }

    /// The variables, each as `NAME=value` and a NUL.
    pub fn environment(&self) -> Option<String> {
        let start = nt::u64_at(&self.bytes, ENVIRONMENT)?;
        let size = nt::u64_at(&self.bytes, ENVIRONMENT_SIZE)?;
        self.read_text(span(start, size.min(ENVIRONMENT_LIMIT)))
    }

    pub fn standard_input(&self) -> Option<u32> {
        self.handle_at(STANDARD_INPUT)
    }

    pub fn standard_output(&self) -> Option<u32> {
        self.handle_at(STANDARD_OUTPUT)
    }

    fn handle_at(&self, offset: usize) -> Option<u32> {
        nt::u64_at(&self.bytes, offset)?.try_into().ok()
    }

    fn read_text(&self, addresses: Range<u64>) -> Option<String> {
        Some(nt::decode(&self.process.read_memory(addresses)?))
    }
}

fn span(start: u64, size: u64) -> Range<u64> {
    start..start.saturating_add(size)
}
