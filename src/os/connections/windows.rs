//! Connections on Windows, which tells those over TCP and no others.

use std::sync::OnceLock;

use super::{SocketConnection, SocketRole};
use crate::os::Pid;
use crate::os::nt::TcpSocket;
use crate::os::windows::tcp;

#[derive(Default)]
pub struct Connections {
    sockets: OnceLock<Option<Vec<TcpSocket>>>,
}

impl Connections {
    /// The connections of `pid`. `None` if the system doesn't tell.
    pub fn for_process(&self, pid: Pid) -> Option<Vec<SocketConnection>> {
        let sockets = self.sockets.get_or_init(tcp::sockets).as_ref()?;
        let mut connections = Vec::new();
        for socket in sockets {
            if socket.pid == pid
                && let Some(peer_port) = socket.peer_port
            {
                let role = role_at(socket.port, sockets);
                connections.push(SocketConnection::tcp(socket.port, peer_port, role));
            }
        }
        Some(connections)
    }
}

fn role_at(port: u16, sockets: &[TcpSocket]) -> SocketRole {
    let is_listener = |socket: &TcpSocket| socket.port == port && socket.peer_port.is_none();
    if sockets.iter().any(is_listener) {
        SocketRole::Server
    } else {
        SocketRole::Client
    }
}
