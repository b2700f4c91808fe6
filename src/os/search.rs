//! Searches the whole process table for some programs, again and again at little cost.

use std::time::{Duration, Instant};

use super::Pid;
use crate::base::rescan::RescanSchedule;

/// Searches in quick succession share one list of the pids for at least this long.
const MIN_LIST_LIFETIME: Duration = Duration::from_millis(400);
/// A long list lasts longer, so that listing the pids takes about half a percent of a core however
/// many there are.
const LIFETIME_PER_PROCESS: Duration = Duration::from_micros(300);

/// A repeated search. Each round rereads only a few of the processes that were ruled out before.
#[derive(Default)]
pub struct ProcessSearch {
    schedule: RescanSchedule<Pid>,
    list_expires: Option<Instant>,
}

impl ProcessSearch {
    /// Collects the results of `recognise` for the processes that it accepts. Every call must pass
    /// the same function.
    pub fn find<T: Send>(&mut self, recognise: impl Fn(Pid) -> Option<T> + Sync) -> Vec<T> {
        if self.is_list_stale() {
            self.list_pids();
        }
        self.schedule.run(|pid| recognise(*pid))
    }

    fn is_list_stale(&self) -> bool {
        match self.list_expires {
            Some(expiry) => Instant::now() > expiry,
            None => true,
        }
    }

    fn list_pids(&mut self) {
        let pids = super::program_pids();
        let lifetime = MIN_LIST_LIFETIME.max(LIFETIME_PER_PROCESS * pids.len() as u32);
        self.list_expires = Some(Instant::now() + lifetime);
        self.schedule.set_keys(pids);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_found_by_the_name_that_it_was_started_under() {
        use std::os::unix::process::CommandExt;
        use std::process::{Command, Stdio};

        use crate::os;

        let name = format!("longer-than-the-kernel-keeps-{}", std::process::id());
        let mut command = Command::new("/bin/sh");
        command
            .arg0(format!("/opt/{name}"))
            .args(["-c", "echo; read line"]);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        // The line shows that the shell has started.
        std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();

        let found = ProcessSearch::default().find(|pid| os::program(pid, |other| other == name));
        child.wait().unwrap();
        let pids: Vec<_> = found.iter().map(|program| program.pid).collect();
        assert_eq!(pids, [Pid::new(child.id().into()).unwrap()]);
    }
}
