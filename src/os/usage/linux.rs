//! Reads memory, CPU time and ports from `/proc`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use super::{Pid, UsageSample, procfs};
use crate::os::Kernel;
use crate::os::linux::descriptors::socket_inodes;

/// With reads this small, the kernel produces a table of sockets one line at a time.
const TABLE_READ_SIZE: usize = 128;

pub fn sample(pid: Pid) -> Option<UsageSample> {
    Kernel::default().process(pid).found()?.usage
}

/// The TCP ports that are listened on in this network namespace.
///
/// The ports of a process are cached while it is asked about in every round. The process's
/// descriptors are read again only once some port has been opened or closed.
#[derive(Default)]
pub struct Ports {
    by_inode: HashMap<u64, u16>,
    this_round: HashMap<Pid, Vec<u16>>,
    last_round: HashMap<Pid, Vec<u16>>,
}

impl Ports {
    /// Must be called before each round of questions.
    pub fn refresh(&mut self) {
        let mut by_inode = HashMap::new();
        by_inode.extend(read_listeners("/proc/net/sockstat", "/proc/net/tcp"));
        by_inode.extend(read_listeners("/proc/net/sockstat6", "/proc/net/tcp6"));
        self.last_round = std::mem::take(&mut self.this_round);
        if by_inode != self.by_inode {
            self.last_round.clear();
            self.by_inode = by_inode;
        }
    }

    /// The ports on which `pid` listens. `None` if this user may not inspect the process.
    pub fn for_process(&mut self, pid: Pid) -> Option<Vec<u16>> {
        if self.by_inode.is_empty() {
            return Some(Vec::new());
        }
        if let Some(ports) = self.this_round.get(&pid) {
            return Some(ports.clone());
        }
        let ports = match self.last_round.remove(&pid) {
            Some(ports) => ports,
            None => self.read_ports(pid)?,
        };
        self.this_round.insert(pid, ports.clone());
        Some(ports)
    }

    fn read_ports(&self, pid: Pid) -> Option<Vec<u16>> {
        let inodes = socket_inodes(pid)?;
        let ports = inodes.iter().filter_map(|inode| self.by_inode.get(inode));
        Some(ports.copied().collect())
    }
}

/// The inode and port of each listener in the table of one IP version.
///
/// Linux lists the listeners first, and then searches a large hash table for connections, which
/// takes milliseconds however few there are. So an empty table is not opened, and reading stops
/// after the last listener.
fn read_listeners(counts_path: &str, table_path: &str) -> Vec<(u64, u16)> {
    let counts = fs::read_to_string(counts_path).ok();
    if counts.as_deref().is_some_and(procfs::has_no_tcp_socket) {
        return Vec::new();
    }
    let Ok(table) = File::open(table_path) else {
        return Vec::new();
    };
    // gVisor has no counts, and lists sockets in any order.
    let are_listeners_first = counts.is_some();
    let after_heading = BufReader::with_capacity(TABLE_READ_SIZE, table)
        .lines()
        .skip(1);
    let mut listeners = Vec::new();
    for line in after_heading.map_while(Result::ok) {
        match procfs::parse_listener(&line) {
            Some(listener) => listeners.push(listener),
            None if are_listeners_first => break,
            None => {}
        }
    }
    listeners
}
