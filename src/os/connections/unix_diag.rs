//! Asks Linux over netlink which Unix socket is connected to which, as `ss` does.
//!
//! `/proc` doesn't tell. The messages are described in sock_diag(7).

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{self, AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType};

// From <linux/sock_diag.h> and <linux/unix_diag.h>.
const SOCK_DIAG_BY_FAMILY: u16 = 20;
const UDIAG_SHOW_PEER: u32 = 4;
const UNIX_DIAG_PEER: u16 = 2;
const ALL_STATES: u32 = u32::MAX;

// Every message starts with a `nlmsghdr`.
const LENGTH_OFFSET: usize = 0;
const TYPE_OFFSET: usize = 4;
const FLAGS_OFFSET: usize = 6;
const HEADER_SIZE: usize = 16;

// A request goes on with a `unix_diag_req`.
const FAMILY_OFFSET: usize = HEADER_SIZE;
const STATES_OFFSET: usize = HEADER_SIZE + 4;
const SHOW_OFFSET: usize = HEADER_SIZE + 12;
const REQUEST_SIZE: usize = HEADER_SIZE + 24;

// A reply goes on with a `unix_diag_msg`, and then with attributes.
const INODE_OFFSET: usize = HEADER_SIZE + 4;
const FIRST_ATTRIBUTE_OFFSET: usize = HEADER_SIZE + 16;
const ATTRIBUTE_TYPE_OFFSET: usize = FIRST_ATTRIBUTE_OFFSET + 2;
const ATTRIBUTE_VALUE_OFFSET: usize = FIRST_ATTRIBUTE_OFFSET + 4;

const MAX_DATAGRAM_SIZE: usize = 32 << 10;

/// Maps the inode of each connected socket to the inode of its peer.
pub fn peers() -> nix::Result<HashMap<u64, u64>> {
    let kernel = socket::socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        SockProtocol::NetlinkSockDiag,
    )?;
    socket::send(kernel.as_raw_fd(), &request(), MsgFlags::empty())?;
    let mut peers = HashMap::new();
    let mut buffer = vec![0; MAX_DATAGRAM_SIZE];
    loop {
        let length = socket::recv(kernel.as_raw_fd(), &mut buffer, MsgFlags::MSG_DONTWAIT)?;
        if length == 0 || parse(&buffer[..length], &mut peers).is_break() {
            return Ok(peers);
        }
    }
}

/// The request for the peers of all Unix sockets.
fn request() -> [u8; REQUEST_SIZE] {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    let mut request = [0; REQUEST_SIZE];
    let mut put = |offset: usize, bytes: &[u8]| {
        request[offset..offset + bytes.len()].copy_from_slice(bytes);
    };
    put(LENGTH_OFFSET, &(REQUEST_SIZE as u32).to_ne_bytes());
    put(TYPE_OFFSET, &SOCK_DIAG_BY_FAMILY.to_ne_bytes());
    put(FLAGS_OFFSET, &flags.to_ne_bytes());
    put(FAMILY_OFFSET, &[libc::AF_UNIX as u8]);
    put(STATES_OFFSET, &ALL_STATES.to_ne_bytes());
    put(SHOW_OFFSET, &UDIAG_SHOW_PEER.to_ne_bytes());
    request
}

/// Adds the sockets in one datagram of the reply to `peers`. Breaks at a message that describes no
/// socket, which ends the reply.
pub fn parse(mut datagram: &[u8], peers: &mut HashMap<u64, u64>) -> ControlFlow<()> {
    while let Some(length) = u32_at(datagram, LENGTH_OFFSET) {
        let Some((message, rest)) = datagram.split_at_checked(length as usize) else {
            break;
        };
        if u16_at(message, TYPE_OFFSET) != Some(SOCK_DIAG_BY_FAMILY) {
            return ControlFlow::Break(());
        }
        // The peer is the first attribute, since no other was asked for.
        if u16_at(message, ATTRIBUTE_TYPE_OFFSET) == Some(UNIX_DIAG_PEER)
            && let Some(inode) = u32_at(message, INODE_OFFSET)
            && let Some(peer) = u32_at(message, ATTRIBUTE_VALUE_OFFSET)
        {
            peers.insert(inode.into(), peer.into());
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
