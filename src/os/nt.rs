//! Parses the replies of Windows' kernel, as 64-bit programs get them. Makes no system calls.

use std::ops::Range;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::Pid;

/// A `FILETIME` counts from 1601, this long before 1970.
const FILETIME_EPOCH: SignedDuration = SignedDuration::from_secs(11_644_473_600);

/// The length of a number of the kernel's ticks, each of which is 100 ns.
pub fn duration(ticks: u64) -> Duration {
    Duration::from_micros(ticks / 10) + Duration::from_nanos(ticks % 10 * 100)
}

/// The time that a `FILETIME` stands for.
pub fn timestamp(filetime: u64) -> Option<Timestamp> {
    let since_1601 = SignedDuration::try_from(duration(filetime)).ok()?;
    Timestamp::from_duration(since_1601 - FILETIME_EPOCH).ok()
}

fn field<const SIZE: usize>(bytes: &[u8], offset: usize) -> Option<[u8; SIZE]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    field(bytes, offset).map(u32::from_le_bytes)
}

pub fn u64_at(bytes: &[u8], offset: usize) -> Option<u64> {
    field(bytes, offset).map(u64::from_le_bytes)
}

fn pid_at(bytes: &[u8], offset: usize) -> Option<Pid> {
    Pid::new(u32_at(bytes, offset)?.into())
}

/// The addresses of the text of the `UNICODE_STRING` at `offset`.
pub fn string_at(bytes: &[u8], offset: usize) -> Option<Range<u64>> {
    let length = u16::from_le_bytes(field(bytes, offset)?);
    let start = u64_at(bytes, offset + 8)?;
    Some(start..start.checked_add(length.into())?)
}

/// The text of a `UNICODE_STRING` that points into its own reply, which was written to `address`.
pub fn inner_string(reply: &[u8], address: u64, offset: usize) -> Option<String> {
    let text = string_at(reply, offset)?;
    let start = text.start.checked_sub(address)? as usize;
    let end = text.end.checked_sub(address)? as usize;
    Some(decode(reply.get(start..end)?))
}

/// Decodes UTF-16.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _had_errors) = encoding_rs::UTF_16LE.decode_without_bom_handling(bytes);
    text.into_owned()
}

/// A `SYSTEM_PROCESS_INFORMATION`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProcessEntry {
    pub pid: Pid,
    /// The pid of the process that started this one. It may have ended, and been given away since.
    pub creator: Option<Pid>,
    /// The file name of the executable.
    pub name: String,
    /// A `FILETIME`.
    pub created: u64,
    pub cpu: Duration,
    pub resident_bytes: u64,
}

/// The running processes in a reply to `SystemProcessInformation` that was written to `address`.
pub fn parse_processes(reply: &[u8], address: u64) -> Vec<ProcessEntry> {
    let mut entries = Vec::new();
    let mut start = 0;
    loop {
        entries.extend(parse_process(reply, address, start));
        match u32_at(reply, start) {
            Some(0) | None => return entries,
            Some(distance_to_next) => start += distance_to_next as usize,
        }
    }
}

fn parse_process(reply: &[u8], address: u64, start: usize) -> Option<ProcessEntry> {
    const THREADS: usize = 4;
    const CREATED: usize = 32;
    const USER_TIME: usize = 40;
    const KERNEL_TIME: usize = 48;
    const NAME: usize = 56;
    const PID: usize = 80;
    const CREATOR: usize = 88;
    const WORKING_SET: usize = 144;

    let entry = reply.get(start..)?;
    // An ended process may be listed for as long as somebody holds a handle to it.
    if u32_at(entry, THREADS)? == 0 {
        return None;
    }
    Some(ProcessEntry {
        pid: pid_at(entry, PID)?,
        creator: pid_at(entry, CREATOR),
        name: inner_string(reply, address, start + NAME).unwrap_or_default(),
        created: u64_at(entry, CREATED)?,
        cpu: duration(u64_at(entry, USER_TIME)?) + duration(u64_at(entry, KERNEL_TIME)?),
        resident_bytes: u64_at(entry, WORKING_SET)?,
    })
}

/// The entries of either list of handles, which has a count and a reserved word before them. One
/// without a right to a file's contents is left out, as is Wine's link to a console: closing a copy
/// of that would take our own console away.
fn handle_entries(reply: &[u8]) -> impl Iterator<Item = &[u8]> {
    const HEADER_SIZE: usize = 16;
    const ENTRY_SIZE: usize = 40;
    const RIGHTS: usize = 24;
    /// To read, to write, to append, and to enter a directory.
    const TO_CONTENTS: u32 = 0x01 | 0x02 | 0x04 | 0x20;

    let count = u64_at(reply, 0).unwrap_or(0) as usize;
    let entries = reply.get(HEADER_SIZE..).unwrap_or_default();
    entries
        .chunks_exact(ENTRY_SIZE)
        .take(count)
        .filter(|entry| u32_at(entry, RIGHTS).is_some_and(|rights| rights & TO_CONTENTS != 0))
}

/// The handles in a reply to `ProcessHandleInformation`.
pub fn parse_process_handles(reply: &[u8]) -> Vec<u32> {
    const HANDLE: usize = 0;

    handle_entries(reply)
        .filter_map(|entry| u32_at(entry, HANDLE))
        .collect()
}

/// The handles of one process in a reply to `SystemExtendedHandleInformation`.
pub fn parse_system_handles(reply: &[u8], pid: Pid) -> Vec<u32> {
    const PID: usize = 8;
    const HANDLE: usize = 16;

    handle_entries(reply)
        .filter(|entry| pid_at(entry, PID) == Some(pid))
        .filter_map(|entry| u32_at(entry, HANDLE))
        .collect()
}

/// A TCP socket that listens or is connected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TcpSocket {
    pub pid: Pid,
    pub port: u16,
    /// `None` for a listener.
    pub peer_port: Option<u16>,
}

/// The size of a row of a TCP table, and the offsets of its fields.
pub struct TcpRowLayout {
    size: usize,
    state: usize,
    port: usize,
    peer_port: usize,
    pid: usize,
}

/// A `MIB_TCPROW_OWNER_PID`.
pub const IPV4_ROW: TcpRowLayout = TcpRowLayout {
    size: 24,
    state: 0,
    port: 8,
    peer_port: 16,
    pid: 20,
};
/// A `MIB_TCP6ROW_OWNER_PID`.
pub const IPV6_ROW: TcpRowLayout = TcpRowLayout {
    size: 56,
    state: 48,
    port: 20,
    peer_port: 44,
    pid: 52,
};

/// Parses a reply of `GetExtendedTcpTable`: a count, and that many rows.
pub fn parse_tcp_table(reply: &[u8], layout: &TcpRowLayout) -> Vec<TcpSocket> {
    let count = u32_at(reply, 0).unwrap_or(0) as usize;
    let rows = reply.get(size_of::<u32>()..).unwrap_or_default();
    rows.chunks_exact(layout.size)
        .take(count)
        .filter_map(|row| parse_tcp_row(row, layout))
        .collect()
}

fn parse_tcp_row(row: &[u8], layout: &TcpRowLayout) -> Option<TcpSocket> {
    const LISTENING: u32 = 2;
    const ESTABLISHED: u32 = 5;

    let port_at = |offset| field(row, offset).map(u16::from_be_bytes);
    let peer_port = match u32_at(row, layout.state)? {
        LISTENING => None,
        ESTABLISHED => Some(port_at(layout.peer_port)?),
        _ => return None,
    };
    Some(TcpSocket {
        pid: pid_at(row, layout.pid)?,
        port: port_at(layout.port)?,
        peer_port,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_filetime_counts_from_1601() {
        let time = timestamp(134_431_822_363_346_500).unwrap();
        assert_eq!(time.to_string(), "2026-12-31T09:17:16.33465Z");
        assert_eq!(timestamp(u64::MAX), None);
    }

    /// Wine lacks this call, so no other test reaches its parser.
    #[test]
    fn the_handles_of_a_process_end_at_their_count() {
        let mut words = vec![2u64, 0];
        for handle in [4, 600, 8] {
            words.extend([handle, 1, 1, 0x0012_019f, 0]);
        }
        let reply: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
        assert_eq!(parse_process_handles(&reply), [4, 600]);
    }
}
