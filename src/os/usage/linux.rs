//! Reads memory, CPU time and ports from `/proc`.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::sync::LazyLock;

use nix::unistd::{SysconfVar, sysconf};

use super::{Pid, Sample, procfs};
use crate::os::linux::descriptors::socket_inodes;
use crate::os::linux::read_entry;

pub fn sample(pid: Pid) -> Option<Sample> {
    static UNITS: LazyLock<Option<(u64, u64)>> = LazyLock::new(|| {
        let unit = |name| sysconf(name).ok()??.try_into().ok();
        unit(SysconfVar::PAGE_SIZE).zip(unit(SysconfVar::CLK_TCK))
    });
    let (page_bytes, ticks_per_second) = (*UNITS)?;
    procfs::parse_sample(
        read_entry(pid, "stat", &mut [0; 1024])?,
        page_bytes,
        ticks_per_second,
    )
}

/// The TCP ports that are listened on in this network namespace.
#[derive(Default)]
pub struct Ports {
    by_inode: HashMap<u64, u16>,
    /// Those of each process that was asked about, since this refresh and since the one before.
    /// A process's descriptors are read again only once a port has been opened or closed.
    held: [HashMap<Pid, Vec<u16>>; 2],
}

impl Ports {
    pub fn refresh(&mut self) {
        let by_inode = ["", "6"].into_iter().flat_map(listeners).collect();
        let [current, previous] = &mut self.held;
        *previous = std::mem::take(current);
        if by_inode != self.by_inode {
            previous.clear();
            self.by_inode = by_inode;
        }
    }

    /// `None` if this user may not know.
    pub fn of(&mut self, pid: Pid) -> Option<Vec<u16>> {
        if self.by_inode.is_empty() {
            return Some(Vec::new());
        }
        let known = self.held.iter_mut().find_map(|held| held.remove(&pid));
        let ports = known.or_else(|| self.look_up(pid))?;
        self.held[0].insert(pid, ports.clone());
        Some(ports)
    }

    fn look_up(&self, pid: Pid) -> Option<Vec<u16>> {
        Some(
            socket_inodes(pid)?
                .iter()
                .filter_map(|inode| self.by_inode.get(inode).copied())
                .collect(),
        )
    }
}

/// The inode and port of each listener, for the IP version whose files end in `suffix`.
///
/// Linux lists them first, and then searches a large hash table for connections, which takes milliseconds
/// however few there are. So an empty table is not opened, and another is read a line at a time.
fn listeners(suffix: &str) -> Vec<(u64, u16)> {
    let counts = fs::read_to_string(format!("/proc/net/sockstat{suffix}")).ok();
    if counts.as_deref().is_some_and(procfs::has_no_tcp_socket) {
        return Vec::new();
    }
    let Ok(table) = File::open(format!("/proc/net/tcp{suffix}")) else {
        return Vec::new();
    };
    let lines = BufReader::with_capacity(128, table)
        .lines()
        .skip(1)
        .map_while(Result::ok);
    let sockets = lines.map(|line| procfs::parse_listener(&line));
    // gVisor has no counts, and lists sockets in any order.
    sockets
        .take_while(|listener| listener.is_some() || counts.is_none())
        .flatten()
        .collect()
}
