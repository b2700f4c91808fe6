//! Connections on Linux, from the tables in `/proc/net`.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use super::{SocketConnection, SocketRole, unix_diag};
use crate::os::Pid;
use crate::os::linux::descriptors::socket_inodes;
use crate::os::sockets::{self, UnixSocket};
use crate::os::usage::procfs::{self, TcpSocket, TcpState};

/// A Unix socket stays connected when its peer is closed. The kernel then gives this as the peer.
const CLOSED_PEER_INODE: u64 = 0;

#[derive(Default)]
pub struct Connections {
    /// Read when a process first turns out to have a socket. Holds `None` if that failed.
    index: OnceCell<Option<SocketIndex>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum LocalAddress {
    Port(u16),
    Path(PathBuf),
}

/// All sockets of this network namespace that listen or are connected.
#[derive(Default)]
struct SocketIndex {
    connections_by_inode: HashMap<u64, SocketConnection>,
    connections_by_address: HashMap<LocalAddress, Vec<SocketConnection>>,
    listeners_by_inode: HashMap<u64, LocalAddress>,
}

impl Connections {
    /// The connections of `pid`. `None` if this user may not inspect the process.
    pub fn for_process(&self, pid: Pid) -> Option<Vec<SocketConnection>> {
        let mut connections = Vec::new();
        for inode in socket_inodes(pid)? {
            let index = self.index.get_or_init(SocketIndex::read).as_ref()?;
            if let Some(connection) = index.connections_by_inode.get(&inode) {
                connections.push(*connection);
            }
            // Every connection to a listener counts, since a worker may hold it, or it may not have
            // been accepted yet.
            if let Some(address) = index.listeners_by_inode.get(&inode)
                && let Some(incoming) = index.connections_by_address.get(address)
            {
                connections.extend(incoming);
            }
        }
        Some(connections)
    }
}

impl SocketIndex {
    fn read() -> Option<Self> {
        let mut tcp_table = fs::read("/proc/net/tcp").ok()?;
        // A kernel without IPv6 has no table for it.
        tcp_table.extend(fs::read("/proc/net/tcp6").unwrap_or_default());
        let unix_table = fs::read("/proc/net/unix").ok()?;

        let tcp_sockets: Vec<_> = String::from_utf8_lossy(&tcp_table)
            .lines()
            .filter_map(procfs::parse_tcp_socket)
            .collect();
        let unix_sockets: Vec<_> = sockets::parse_sockets(&unix_table).collect();

        let mut index = Self::default();
        index.add_tcp_sockets(&tcp_sockets);
        index.add_unix_sockets(&unix_sockets);
        Some(index)
    }

    fn add_tcp_sockets(&mut self, sockets: &[TcpSocket]) {
        let listening_ports: HashSet<u16> = sockets
            .iter()
            .filter(|socket| socket.state == TcpState::Listening)
            .map(|socket| socket.port)
            .collect();
        for socket in sockets {
            let address = LocalAddress::Port(socket.port);
            match socket.state {
                TcpState::Listening => {
                    self.listeners_by_inode.insert(socket.inode, address);
                }
                TcpState::Established => {
                    let role = if listening_ports.contains(&socket.port) {
                        SocketRole::Server
                    } else {
                        SocketRole::Client
                    };
                    let connection = SocketConnection::tcp(socket.port, socket.peer_port, role);
                    self.add_connection(socket.inode, Some(address), connection);
                }
                TcpState::Other => {}
            }
        }
    }

    fn add_unix_sockets(&mut self, sockets: &[UnixSocket]) {
        // If the kernel doesn't tell the peers, each client counts as an unrelated process.
        let peers = unix_diag::peers().unwrap_or_default();
        let paths_by_inode: HashMap<_, _> = sockets
            .iter()
            .map(|socket| (socket.inode, socket.path.as_deref()))
            .collect();
        for socket in sockets {
            let address = socket.path.clone().map(LocalAddress::Path);
            let peer = peers.get(&socket.inode).copied();
            if socket.is_connected && peer != Some(CLOSED_PEER_INODE) {
                let path = socket.path.as_deref();
                let peer_path = peer.and_then(|peer| paths_by_inode.get(&peer).copied().flatten());
                let connection = SocketConnection::unix(socket.inode, peer, path, peer_path);
                self.add_connection(socket.inode, address, connection);
            } else if socket.is_listening
                && let Some(address) = address
            {
                self.listeners_by_inode.insert(socket.inode, address);
            }
        }
    }

    fn add_connection(
        &mut self,
        inode: u64,
        address: Option<LocalAddress>,
        connection: SocketConnection,
    ) {
        self.connections_by_inode.insert(inode, connection);
        if let Some(address) = address {
            let at_address = self.connections_by_address.entry(address).or_default();
            at_address.push(connection);
        }
    }
}
