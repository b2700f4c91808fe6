//! Gives a session in a container the pid and the paths that it has on this machine.

use std::cell::LazyCell;
use std::sync::Arc;

use crate::base::parallel;
use crate::discover::evidence::RUNS_ELSEWHERE;
use crate::discover::{Evidence, Scan, SessionReport};
use crate::os::container::{self, Container};
use crate::os::{self, Pid};

/// A process of this machine, with its start in clock ticks since boot.
struct ProcessStart {
    pid: Pid,
    ticks: u64,
}

pub fn translate_all(scan: &Scan, reports: &mut [SessionReport]) {
    let starts = LazyCell::new(|| read_process_starts(scan));
    for report in reports {
        match report.evidence {
            Evidence::InProcessTable(_) => translate_paths(report),
            Evidence::Elsewhere {
                ticks,
                is_on_this_machine,
            } => match find_outer_pid(&starts, report.pid, ticks) {
                Some(pid) => {
                    report.pid = Some(pid);
                    report.evidence = Evidence::StartTicks(ticks);
                    translate_paths(report);
                }
                None if is_on_this_machine && container::sees_all_processes() => {
                    report.evidence = Evidence::Ended("its container's process is gone");
                }
                None => report.evidence = Evidence::Unverifiable(RUNS_ELSEWHERE),
            },
            _ => {}
        }
    }
}

fn read_process_starts(scan: &Scan) -> Vec<ProcessStart> {
    parallel::filter_map(&os::pids(), 32, |&pid| {
        let ticks = scan.table.process(pid).found()?.start_ticks?;
        Some(ProcessStart { pid, ticks })
    })
}

/// This machine's pid for a process in a container. A namespace's number is soon used again, but
/// no other process has both the same inner pid and the same start.
fn find_outer_pid(starts: &[ProcessStart], inner_pid: Option<Pid>, ticks: u64) -> Option<Pid> {
    starts
        .iter()
        .find(|start| start.ticks == ticks && container::inner_pid(start.pid) == inner_pid)
        .map(|start| start.pid)
}

/// Does nothing if the session's process is in no container.
fn translate_paths(report: &mut SessionReport) {
    let Some(container) = report.pid.and_then(Container::for_process) else {
        return;
    };
    if let Some(cwd) = &mut report.cwd {
        *cwd = container.to_host_path(cwd);
    }
    if let Some(address) = &mut report.address {
        // An address that was found beside one of the process's open files is already a path of
        // this machine. The address may be a link, though, which only makes sense inside the
        // container.
        let inside = container.to_container_path(address);
        *address = container.to_host_path(inside.as_deref().unwrap_or(address));
    }
    // The resume command would run outside the container, where the session's paths are wrong.
    report.resume = None;
    report.add_note("it runs in a container");
    report.local.container = Some(Arc::new(container));
}
