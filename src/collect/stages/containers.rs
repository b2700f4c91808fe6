//! Gives a session in a container the pid and the paths that it has on this machine.

use std::cell::LazyCell;
use std::path::Path;
use std::sync::Arc;

use crate::base::parallel;
use crate::discover::evidence::ELSEWHERE;
use crate::discover::{Evidence, Scan, SessionReport};
use crate::os::container::{self, Container};
use crate::os::{self, Pid};

pub fn cross(scan: &Scan, reports: &mut [SessionReport]) {
    let ticks_of = |pid: &Pid| Some((scan.table.process(*pid).found()?.start_ticks?, *pid));
    let starts = LazyCell::new(|| parallel::filter_map(&os::pids(), 32, ticks_of));
    for report in reports {
        if let Evidence::Elsewhere {
            ticks,
            is_on_this_machine,
        } = report.evidence
        {
            // A namespace's number is soon used again, but no other process has both that pid and that start.
            match starts.iter().find(|(started, pid)| {
                *started == ticks && container::inner_pid(*pid) == report.pid
            }) {
                Some((_, pid)) => {
                    (report.pid, report.evidence) = (Some(*pid), Evidence::StartTicks(ticks))
                }
                None => {
                    let has_ended = is_on_this_machine && container::sees_all();
                    report.evidence = if has_ended {
                        Evidence::Ended("its container's process is gone")
                    } else {
                        Evidence::Unverifiable(ELSEWHERE)
                    };
                    continue;
                }
            }
        } else if report.seen().is_none() {
            continue;
        }
        let Some(container) = report.pid.and_then(Container::of) else {
            continue;
        };
        report.cwd = report.cwd.as_deref().map(|cwd| container.on_host(cwd));
        // An address beside one of the process's open files is a path of this machine already, and may be a link.
        let address = |path: &Path| {
            container.on_host(&container.inside(path).unwrap_or_else(|| path.to_owned()))
        };
        report.address = report.address.as_deref().map(address);
        // Its resume line would run on this machine, where its paths are others.
        report.resume = None;
        report.add_note("it runs in a container");
        report.local.container = Some(Arc::new(container));
    }
}
