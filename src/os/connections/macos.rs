//! Connections on macOS, which tells them socket by socket.

use super::{SocketConnection, SocketRole};
use crate::os::darwin_socket::Socket;
use crate::os::macos::descriptors;
use crate::os::{Kernel, Pid, is_mine};

#[derive(Default)]
pub struct Connections {}

impl Connections {
    /// The connections of `pid`. `None` if this user may not inspect the process.
    pub fn for_process(&self, pid: Pid) -> Option<Vec<SocketConnection>> {
        if !is_mine(pid) {
            return None;
        }
        let sockets = descriptors::sockets(pid);
        // A worker serves the port on which its parent listens.
        let parent = Kernel::default().process(pid).found()?.parent;
        let parent_sockets = parent.map(descriptors::sockets).unwrap_or_default();

        let mut connections = Vec::new();
        for socket in &sockets {
            match socket {
                Socket::TcpConnection { port, peer_port } => {
                    let listener = Socket::TcpListener(*port);
                    let role = if sockets.contains(&listener) || parent_sockets.contains(&listener)
                    {
                        SocketRole::Server
                    } else {
                        SocketRole::Client
                    };
                    connections.push(SocketConnection::tcp(*port, *peer_port, role));
                }
                Socket::UnixConnection {
                    handle,
                    peer_handle,
                    path,
                    peer_path,
                } => connections.push(SocketConnection::unix(
                    *handle,
                    Some(*peer_handle),
                    path.as_deref(),
                    peer_path.as_deref(),
                )),
                Socket::TcpListener(_) | Socket::UnixListener(_) => {}
            }
        }
        Some(connections)
    }
}
