//! Connections on macOS, which tells them socket by socket.

use super::{Connection, Role};
use crate::os::darwin_socket::Socket;
use crate::os::{Kernel, Pid, is_mine, macos};

#[derive(Default)]
pub struct Connections {}

impl Connections {
    /// `None` if this user may not know.
    pub fn of(&self, pid: Pid) -> Option<Vec<Connection>> {
        if !is_mine(pid) {
            return None;
        }
        let sockets = macos::descriptors::sockets(pid);
        // A worker serves the port of the process above it.
        let parent = Kernel::default().process(pid).found()?.parent;
        let above = parent.map(macos::descriptors::sockets).unwrap_or_default();
        let is_served = |port| {
            sockets
                .iter()
                .chain(&above)
                .any(|socket| *socket == Socket::TcpListener(port))
        };
        let connection = |socket: &Socket| match socket {
            Socket::TcpConnection { port, other_port } => {
                let role = if is_served(*port) {
                    Role::Server
                } else {
                    Role::Client
                };
                Some(Connection::tcp(*port, *other_port, role))
            }
            Socket::UnixConnection {
                own,
                other,
                path,
                other_path,
            } => Some(Connection::unix(
                *own,
                Some(*other),
                path.as_deref(),
                other_path.as_deref(),
            )),
            Socket::TcpListener(_) | Socket::UnixListener(_) => None,
        };
        Some(sockets.iter().filter_map(connection).collect())
    }
}
