//! Adds the costly columns to the wanted sessions: host, resume command, checkout and activity.

mod activity;
mod checkout;
mod paths;
pub mod secrets;

use std::sync::Mutex;

use self::checkout::CheckoutCache;
use crate::base::error::Warning;
use crate::base::parallel::{self, lock};
use crate::collect::place::PathResolver;
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::os;
use crate::session::{Fields, Lookups};

pub fn add_costly_columns(
    scan: &Scan,
    request: &ReadRequest,
    resolver: &mut PathResolver,
    reports: &mut [&mut SessionReport],
    warnings: &mut Vec<Warning>,
) {
    let host = if request.lookups.contains(Lookups::HOST) {
        os::host_name()
    } else {
        None
    };
    let mut checkouts = CheckoutCache::new(request.lookups);
    for report in reports.iter_mut() {
        report.host.clone_from(&host);
        if request.lookups.contains(Lookups::RESUME) {
            let resume = report.resume.as_ref();
            report.resume_command = resume.and_then(|resume| resume.shell_line(report));
        }
        checkouts.add_checkout(report);
    }
    if request.fields.intersects(Fields::ACTIVITY) {
        add_activities(scan, request, resolver, reports, warnings);
    }
}

/// Reads the logs on all cores.
fn add_activities(
    scan: &Scan,
    request: &ReadRequest,
    resolver: &mut PathResolver,
    reports: &mut [&mut SessionReport],
    warnings: &mut Vec<Warning>,
) {
    let resolver = Mutex::new(resolver);
    let new_warnings = Mutex::new(Vec::new());
    parallel::for_each(reports, 1, |report| {
        let mut log_warnings = activity::add_activity(scan, request, &resolver, report);
        lock(&new_warnings).append(&mut log_warnings);
    });

    // The threads finish in any order.
    let mut new_warnings = lock(&new_warnings);
    new_warnings.sort_by(|a, b| a.path.cmp(&b.path));
    warnings.append(&mut new_warnings);
}
