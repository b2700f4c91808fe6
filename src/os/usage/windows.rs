//! Takes memory and CPU time from the list of all processes, and ports from the TCP tables.

use std::collections::HashMap;

use super::{Pid, UsageSample};
use crate::os::Kernel;
use crate::os::windows::{snapshot, tcp};

/// Windows doesn't add the CPU time of an ended child to its parent's.
pub fn sample(pid: Pid) -> Option<UsageSample> {
    let parent = Kernel::default().process(pid).found()?.parent;
    let entry = snapshot::entry(pid)?;
    Some(UsageSample {
        parent,
        resident_bytes: entry.resident_bytes,
        cpu: entry.cpu,
    })
}

/// The TCP ports that are listened on.
#[derive(Default)]
pub struct Ports {
    /// `None` until the tables have been read in this round.
    by_process: Option<HashMap<Pid, Vec<u16>>>,
}

impl Ports {
    pub fn refresh(&mut self) {
        self.by_process = None;
    }

    /// The ports on which `pid` listens. `None` if the system doesn't tell.
    pub fn for_process(&mut self, pid: Pid) -> Option<Vec<u16>> {
        if self.by_process.is_none() {
            self.by_process = read_listeners();
        }
        let ports = self.by_process.as_ref()?.get(&pid);
        Some(ports.cloned().unwrap_or_default())
    }
}

fn read_listeners() -> Option<HashMap<Pid, Vec<u16>>> {
    let mut by_process: HashMap<Pid, Vec<u16>> = HashMap::new();
    for socket in tcp::sockets()? {
        if socket.peer_port.is_none() {
            by_process.entry(socket.pid).or_default().push(socket.port);
        }
    }
    Some(by_process)
}
