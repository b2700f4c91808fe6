//! The TCP sockets of the whole machine, each with its process.

#![allow(unsafe_code)]

use windows_sys::Win32::Foundation::{ERROR_INSUFFICIENT_BUFFER, FALSE, NO_ERROR};
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, TCP_TABLE_OWNER_PID_ALL,
};
use windows_sys::Win32::Networking::WinSock::{ADDRESS_FAMILY, AF_INET, AF_INET6};

use super::kernel::{CallResult, Reply};
use crate::os::nt::{self, TcpSocket};

const USUAL_SIZE: usize = 64 << 10;

/// `None` if the system doesn't tell. A machine may lack IPv6.
pub fn sockets() -> Option<Vec<TcpSocket>> {
    let mut sockets = nt::parse_tcp_table(read_table(AF_INET)?.bytes(), &nt::IPV4_ROW);
    if let Some(table) = read_table(AF_INET6) {
        sockets.extend(nt::parse_tcp_table(table.bytes(), &nt::IPV6_ROW));
    }
    Some(sockets)
}

fn read_table(family: ADDRESS_FAMILY) -> Option<Reply> {
    Reply::read(USUAL_SIZE, |buffer, mut size| {
        let class = TCP_TABLE_OWNER_PID_ALL;
        // SAFETY: the call is given the buffer's size.
        match unsafe { GetExtendedTcpTable(buffer, &mut size, FALSE, family.into(), class, 0) } {
            NO_ERROR => CallResult::Filled,
            ERROR_INSUFFICIENT_BUFFER => CallResult::BufferTooSmall,
            _ => CallResult::Failed,
        }
    })
}
