//! Connections on Linux, from the tables in `/proc/net`.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::PathBuf;

use super::{Connection, Role, unix_diag};
use crate::os::Pid;
use crate::os::listeners::{self, UnixSocket};
use crate::os::usage::procfs::{self, TcpSocket, TcpState};

/// The tables are read when a process first turns out to have a socket.
#[derive(Default)]
pub struct Connections(OnceCell<Option<Tables>>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Address {
    Port(u16),
    Path(PathBuf),
}

#[derive(Default)]
struct Tables {
    by_inode: HashMap<u64, Connection>,
    /// The address of each socket that listens.
    listeners: HashMap<u64, Address>,
    /// The connections to each address. A worker may hold one, or it may not have been accepted yet.
    served: HashMap<Address, Vec<Connection>>,
}

impl Connections {
    /// `None` if this user may not know.
    pub fn of(&self, pid: Pid) -> Option<Vec<Connection>> {
        let mut connections = Vec::new();
        for inode in crate::os::linux::descriptors::socket_inodes(pid)? {
            let tables = self.0.get_or_init(Tables::read).as_ref()?;
            connections.extend(tables.by_inode.get(&inode));
            let served = tables
                .listeners
                .get(&inode)
                .and_then(|address| tables.served.get(address));
            connections.extend(served.into_iter().flatten());
        }
        Some(connections)
    }
}

impl Tables {
    fn read() -> Option<Self> {
        let table = |name: &str| fs::read(format!("/proc/net/{name}")).ok();
        // A kernel without IPv6 has no table for it.
        let tcp = [table("tcp")?, table("tcp6").unwrap_or_default()].concat();
        let (tcp, unix) = (String::from_utf8_lossy(&tcp), table("unix")?);
        let mut tables = Self::default();
        tables.add_tcp(&Vec::from_iter(
            tcp.lines().filter_map(procfs::parse_tcp_socket),
        ));
        tables.add_unix(&Vec::from_iter(
            unix.split(|byte| *byte == b'\n')
                .filter_map(listeners::parse_socket),
        ));
        Some(tables)
    }

    fn add_tcp(&mut self, sockets: &[TcpSocket]) {
        let listening = sockets
            .iter()
            .filter(|socket| socket.state == TcpState::Listening);
        let ports: HashSet<_> = listening.map(|socket| socket.port).collect();
        for socket in sockets {
            let address = Address::Port(socket.port);
            match socket.state {
                TcpState::Listening => _ = self.listeners.insert(socket.inode, address),
                TcpState::Established => {
                    let role = if ports.contains(&socket.port) {
                        Role::Server
                    } else {
                        Role::Client
                    };
                    self.add(
                        socket.inode,
                        Some(address),
                        Connection::tcp(socket.port, socket.other_port, role),
                    );
                }
                TcpState::Other => {}
            }
        }
    }

    fn add_unix(&mut self, sockets: &[UnixSocket]) {
        // Where the kernel doesn't tell, each client is taken for a stranger.
        let peers = unix_diag::peers().unwrap_or_default();
        let paths: HashMap<_, _> = sockets
            .iter()
            .map(|socket| (socket.inode, socket.path.as_deref()))
            .collect();
        for socket in sockets {
            let address = socket.path.clone().map(Address::Path);
            let other = peers.get(&socket.inode).copied();
            // A socket stays connected when its peer has been closed, which then has no inode.
            if socket.is_connected && other != Some(0) {
                let other_path = other.and_then(|other| *paths.get(&other)?);
                let connection =
                    Connection::unix(socket.inode, other, socket.path.as_deref(), other_path);
                self.add(socket.inode, address, connection);
            } else if let Some(address) = address
                && socket.is_listening
            {
                self.listeners.insert(socket.inode, address);
            }
        }
    }

    fn add(&mut self, inode: u64, address: Option<Address>, connection: Connection) {
        self.by_inode.insert(inode, connection);
        if let Some(address) = address {
            self.served.entry(address).or_default().push(connection);
        }
    }
}
