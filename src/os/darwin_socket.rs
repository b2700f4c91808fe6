//! Parses macOS's replies about a socket, without system calls, so that the tests run anywhere.

use std::path::PathBuf;

use super::files::path_from_bytes;

/// A `socket_fdinfo` of `<sys/proc_info.h>`, which the libc crate lacks.
pub type SocketInfo = [u8; SIZE];

/// C: `sizeof(struct socket_fdinfo)`
const SIZE: usize = 792;
/// C: `offsetof(struct socket_fdinfo, psi.soi_so)`
const HANDLE_OFFSET: usize = 160;
/// C: `offsetof(struct socket_fdinfo, psi.soi_options)`
const OPTIONS_OFFSET: usize = 188;
/// C: `offsetof(struct socket_fdinfo, psi.soi_kind)`
const KIND_OFFSET: usize = 256;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_fport)`
const PEER_PORT_OFFSET: usize = 264;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_lport)`
const PORT_OFFSET: usize = 268;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_state)`
const STATE_OFFSET: usize = 344;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_conn_so)`
const PEER_HANDLE_OFFSET: usize = 264;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_addr.ua_sun.sun_path)`
const PATH_OFFSET: usize = 282;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_caddr.ua_sun.sun_path)`
const PEER_PATH_OFFSET: usize = 537;
/// C: `SOCKINFO_TCP`
const SOCKINFO_TCP: u32 = 2;
/// C: `SOCKINFO_UN`
const SOCKINFO_UN: u32 = 3;
/// C: `TSI_S_LISTEN`
const TSI_S_LISTEN: u32 = 1;
/// C: `TSI_S_ESTABLISHED`
const TSI_S_ESTABLISHED: u32 = 4;
/// C: `SO_ACCEPTCONN`
const SO_ACCEPTCONN: u16 = 2;

#[derive(Debug, PartialEq, Eq)]
pub enum Socket {
    TcpListener(u16),
    TcpConnection {
        port: u16,
        peer_port: u16,
    },
    UnixListener(PathBuf),
    UnixConnection {
        /// The kernel's number for the socket.
        handle: u64,
        peer_handle: u64,
        path: Option<PathBuf>,
        peer_path: Option<PathBuf>,
    },
}

/// Parses a TCP or Unix socket that listens or is connected. `None` for any other socket.
pub fn parse(info: &SocketInfo) -> Option<Socket> {
    match u32::from_ne_bytes(bytes_at(info, KIND_OFFSET)) {
        SOCKINFO_TCP => parse_tcp(info),
        SOCKINFO_UN => parse_unix(info),
        _ => None,
    }
}

fn parse_tcp(info: &SocketInfo) -> Option<Socket> {
    let port = port_at(info, PORT_OFFSET);
    match u32::from_ne_bytes(bytes_at(info, STATE_OFFSET)) {
        TSI_S_LISTEN => Some(Socket::TcpListener(port)),
        TSI_S_ESTABLISHED => Some(Socket::TcpConnection {
            port,
            peer_port: port_at(info, PEER_PORT_OFFSET),
        }),
        _ => None,
    }
}

fn parse_unix(info: &SocketInfo) -> Option<Socket> {
    let options = u16::from_ne_bytes(bytes_at(info, OPTIONS_OFFSET));
    if options & SO_ACCEPTCONN != 0 {
        return path_at(info, PATH_OFFSET).map(Socket::UnixListener);
    }
    let peer_handle = u64::from_ne_bytes(bytes_at(info, PEER_HANDLE_OFFSET));
    let is_connected = peer_handle != 0;
    if !is_connected {
        return None;
    }
    Some(Socket::UnixConnection {
        handle: u64::from_ne_bytes(bytes_at(info, HANDLE_OFFSET)),
        peer_handle,
        path: path_at(info, PATH_OFFSET),
        peer_path: path_at(info, PEER_PATH_OFFSET),
    })
}

fn bytes_at<const LENGTH: usize>(info: &SocketInfo, offset: usize) -> [u8; LENGTH] {
    std::array::from_fn(|index| info[offset + index])
}

/// A port is stored in an `int`, in network byte order.
fn port_at(info: &SocketInfo, offset: usize) -> u16 {
    let stored = u32::from_ne_bytes(bytes_at(info, offset));
    u16::from_be(stored as u16)
}

fn path_at(info: &SocketInfo, offset: usize) -> Option<PathBuf> {
    let bytes = info[offset..].split(|byte| *byte == 0).next()?;
    if bytes.is_empty() {
        return None;
    }
    Some(path_from_bytes(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn socket(fields: &[(usize, &[u8])]) -> Option<Socket> {
        let mut info = [0; 792];
        for (offset, bytes) in fields {
            info[*offset..][..bytes.len()].copy_from_slice(bytes);
        }
        parse(&info)
    }

    #[test]
    fn only_a_tcp_socket_that_listens_or_is_connected_has_ports() {
        let with_ports = |kind, state| {
            socket(&[
                (256, &[kind]),
                (264, &[0, 80]),
                (268, &[11, 184]),
                (344, &[state]),
            ])
        };
        assert_eq!(with_ports(2, 1), Some(Socket::TcpListener(3000)));
        assert_eq!(
            with_ports(2, 4),
            Some(Socket::TcpConnection {
                port: 3000,
                peer_port: 80
            })
        );
        assert_eq!(with_ports(2, 5), None, "it is closing");
        assert_eq!(with_ports(1, 1), None, "UDP");
    }

    #[test]
    fn a_unix_socket_has_its_path_and_its_peer() {
        assert_eq!(
            socket(&[(256, &[3]), (188, &[2]), (282, b"/a")]),
            Some(Socket::UnixListener("/a".into()))
        );
        assert_eq!(
            socket(&[(256, &[3]), (160, &[7]), (264, &[8]), (537, b"/a")]),
            Some(Socket::UnixConnection {
                handle: 7,
                peer_handle: 8,
                path: None,
                peer_path: Some("/a".into())
            })
        );
    }
}
