//! The connected sockets of processes, which show whether a process is being used.

#![cfg_attr(windows, allow(dead_code, reason = "Windows tells only of TCP"))]

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
pub mod unix_diag;
#[cfg(windows)]
mod windows;

use std::path::Path;

#[cfg(target_os = "linux")]
pub use linux::Connections;
#[cfg(target_os = "macos")]
pub use macos::Connections;
#[cfg(windows)]
pub use windows::Connections;

/// One end of a connection on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endpoint {
    Tcp {
        port: u16,
        peer_port: u16,
    },
    /// The kernel's number for the socket.
    Unix(u64),
}

/// The part that a process plays in a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SocketRole {
    /// The other end has connected to this one.
    Server,
    /// The other end is an X11 or Wayland server.
    DisplayClient,
    /// This end has connected to any other server.
    Client,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SocketConnection {
    /// The end that the process holds.
    pub local: Endpoint,
    /// The end of its peer. `None` if the system doesn't tell.
    pub peer: Option<Endpoint>,
    pub role: SocketRole,
}

impl SocketConnection {
    fn tcp(port: u16, peer_port: u16, role: SocketRole) -> Self {
        Self {
            local: Endpoint::Tcp { port, peer_port },
            peer: Some(Endpoint::Tcp {
                port: peer_port,
                peer_port: port,
            }),
            role,
        }
    }

    /// `socket` and `peer` are the kernel's numbers for the two ends.
    fn unix(socket: u64, peer: Option<u64>, path: Option<&Path>, peer_path: Option<&Path>) -> Self {
        // An accepted socket has the path of its listener, and the socket of a client has none.
        let role = if path.is_some() {
            SocketRole::Server
        } else if peer_path.is_some_and(is_display_server) {
            SocketRole::DisplayClient
        } else {
            SocketRole::Client
        };
        Self {
            local: Endpoint::Unix(socket),
            peer: peer.map(Endpoint::Unix),
            role,
        }
    }
}

fn is_display_server(socket: &Path) -> bool {
    let is_wayland = socket
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"wayland-"));
    let is_x11 = socket
        .parent()
        .is_some_and(|directory| directory.ends_with(".X11-unix"));
    is_wayland || is_x11
}
