//! Asks Linux which Unix socket is connected to which. `/proc` doesn't tell, so `ss` asks the same way.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType};

// From <linux/sock_diag.h> and <linux/unix_diag.h>.
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const UDIAG_SHOW_PEER: u32 = 4;
const UNIX_DIAG_PEER: u16 = 2;
/// The size of `nlmsghdr`, and of `unix_diag_msg`, which follows it.
const HEADER: usize = 16;
const REQUEST: usize = HEADER + 24;

/// The inode of each connected socket's peer, by its own.
pub fn peers() -> nix::Result<HashMap<u64, u64>> {
    let protocol = SockProtocol::NetlinkSockDiag;
    let kernel = socket::socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        protocol,
    )?;
    socket::send(kernel.as_raw_fd(), &request(), MsgFlags::empty())?;
    let mut peers = HashMap::new();
    let mut buffer = vec![0; 32 << 10];
    loop {
        let length = socket::recv(kernel.as_raw_fd(), &mut buffer, MsgFlags::MSG_DONTWAIT)?;
        if length == 0 || parse(&buffer[..length], &mut peers).is_break() {
            return Ok(peers);
        }
    }
}

fn request() -> [u8; REQUEST] {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    let mut request = [0; REQUEST];
    request[0..4].copy_from_slice(&(REQUEST as u32).to_ne_bytes());
    request[4..6].copy_from_slice(&SOCK_DIAG_BY_FAMILY.to_ne_bytes());
    request[6..8].copy_from_slice(&flags.to_ne_bytes());
    // `unix_diag_req` has the family, a mask of the states, and what to show.
    request[16] = libc::AF_UNIX as u8;
    request[20..24].copy_from_slice(&u32::MAX.to_ne_bytes());
    request[28..32].copy_from_slice(&UDIAG_SHOW_PEER.to_ne_bytes());
    request
}

/// Adds the sockets in one datagram of the reply. A message of any other type ends the reply.
pub fn parse(mut datagram: &[u8], peers: &mut HashMap<u64, u64>) -> ControlFlow<()> {
    while let Some(length) = u32_at(datagram, 0) {
        let Some((message, rest)) = datagram.split_at_checked(length as usize) else {
            break;
        };
        if u16_at(message, 4) != Some(SOCK_DIAG_BY_FAMILY) {
            return ControlFlow::Break(());
        }
        // The peer is the first attribute, since no other was asked for.
        if u16_at(message, 2 * HEADER + 2) == Some(UNIX_DIAG_PEER)
            && let Some((own, peer)) =
                u32_at(message, HEADER + 4).zip(u32_at(message, 2 * HEADER + 4))
        {
            peers.insert(own.into(), peer.into());
        }
        datagram = rest;
    }
    ControlFlow::Continue(())
}

fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?))
}

fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?))
}
