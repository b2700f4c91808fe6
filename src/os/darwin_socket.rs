//! Interprets what macOS says of a socket. It makes no calls, so that tests reach it anywhere.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// A `socket_fdinfo` of `<sys/proc_info.h>`, which the libc crate lacks.
pub type SocketInfo = [u8; SIZE];

/// C: `sizeof(struct socket_fdinfo)`
const SIZE: usize = 792;
/// C: `offsetof(struct socket_fdinfo, psi.soi_so)`
const HANDLE: usize = 160;
/// C: `offsetof(struct socket_fdinfo, psi.soi_options)`
const OPTIONS: usize = 188;
/// C: `offsetof(struct socket_fdinfo, psi.soi_kind)`
const KIND: usize = 256;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_fport)`
const OTHER_PORT: usize = 264;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_ini.insi_lport)`
const PORT: usize = 268;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_tcp.tcpsi_state)`
const STATE: usize = 344;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_conn_so)`
const OTHER_HANDLE: usize = 264;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_addr.ua_sun.sun_path)`
const PATH: usize = 282;
/// C: `offsetof(struct socket_fdinfo, psi.soi_proto.pri_un.unsi_caddr.ua_sun.sun_path)`
const OTHER_PATH: usize = 537;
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
        other_port: u16,
    },
    UnixListener(PathBuf),
    UnixConnection {
        own: u64,
        other: u64,
        path: Option<PathBuf>,
        other_path: Option<PathBuf>,
    },
}

/// `None` for a socket of any other kind or state.
pub fn parse(info: &SocketInfo) -> Option<Socket> {
    match u32::from_ne_bytes(field(info, KIND)) {
        SOCKINFO_TCP => tcp(info),
        SOCKINFO_UN => unix(info),
        _ => None,
    }
}

fn tcp(info: &SocketInfo) -> Option<Socket> {
    let port = |offset| u16::from_be(u32::from_ne_bytes(field(info, offset)) as u16);
    match u32::from_ne_bytes(field(info, STATE)) {
        TSI_S_LISTEN => Some(Socket::TcpListener(port(PORT))),
        TSI_S_ESTABLISHED => Some(Socket::TcpConnection {
            port: port(PORT),
            other_port: port(OTHER_PORT),
        }),
        _ => None,
    }
}

fn unix(info: &SocketInfo) -> Option<Socket> {
    if u16::from_ne_bytes(field(info, OPTIONS)) & SO_ACCEPTCONN != 0 {
        return path(info, PATH).map(Socket::UnixListener);
    }
    let own = u64::from_ne_bytes(field(info, HANDLE));
    let other = u64::from_ne_bytes(field(info, OTHER_HANDLE));
    (other != 0).then(|| Socket::UnixConnection {
        own,
        other,
        path: path(info, PATH),
        other_path: path(info, OTHER_PATH),
    })
}

fn field<const LENGTH: usize>(info: &SocketInfo, offset: usize) -> [u8; LENGTH] {
    std::array::from_fn(|index| info[offset + index])
}

fn path(info: &SocketInfo, offset: usize) -> Option<PathBuf> {
    let bytes = info[offset..].split(|byte| *byte == 0).next()?;
    (!bytes.is_empty()).then(|| OsStr::from_bytes(bytes).into())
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
        let of = |kind, state| {
            socket(&[
                (256, &[kind]),
                (264, &[0, 80]),
                (268, &[11, 184]),
                (344, &[state]),
            ])
        };
        assert_eq!(of(2, 1), Some(Socket::TcpListener(3000)));
        assert_eq!(
            of(2, 4),
            Some(Socket::TcpConnection {
                port: 3000,
                other_port: 80
            })
        );
        assert_eq!(of(2, 5), None, "it is closing");
        assert_eq!(of(1, 1), None, "UDP");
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
                own: 7,
                other: 8,
                path: None,
                other_path: Some("/a".into())
            })
        );
    }
}
