//! The connected sockets of processes, which show whether one is being used.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(target_os = "linux")]
pub mod unix_diag;

use std::path::Path;

#[cfg(target_os = "linux")]
pub use linux::Connections;
#[cfg(target_os = "macos")]
pub use macos::Connections;

/// One end of a connection on this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum End {
    Tcp {
        port: u16,
        other_port: u16,
    },
    /// The kernel's number for the socket.
    Unix(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The other end has connected to this one.
    Server,
    /// The other end is an X11 or Wayland server.
    Window,
    Client,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Connection {
    pub own: End,
    /// `None` if the system doesn't tell.
    pub other: Option<End>,
    pub role: Role,
}

impl Connection {
    fn tcp(port: u16, other_port: u16, role: Role) -> Self {
        let other = End::Tcp {
            port: other_port,
            other_port: port,
        };
        Self {
            own: End::Tcp { port, other_port },
            other: Some(other),
            role,
        }
    }

    /// An accepted socket has its listener's path, and a client's has none.
    fn unix(own: u64, other: Option<u64>, path: Option<&Path>, other_path: Option<&Path>) -> Self {
        let role = if path.is_some() {
            Role::Server
        } else if other_path.is_some_and(is_display) {
            Role::Window
        } else {
            Role::Client
        };
        Self {
            own: End::Unix(own),
            other: other.map(End::Unix),
            role,
        }
    }
}

fn is_display(socket: &Path) -> bool {
    let is_wayland = socket
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"wayland-"));
    is_wayland
        || socket
            .parent()
            .is_some_and(|directory| directory.ends_with(".X11-unix"))
}
