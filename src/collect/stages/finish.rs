//! Settles the columns that follow from a checked report.

use jiff::Timestamp;

use crate::base::text;
use crate::collect::place::PathResolver;
use crate::discover::{Request, Scan, SessionReport};
use crate::session::{Hosting, Lookups, Seconds, Session, Status};

pub fn all(
    scan: &Scan,
    request: &Request,
    resolver: &mut PathResolver,
    reports: &mut [SessionReport],
) {
    reports
        .iter_mut()
        .for_each(|report| settle(report, scan.now));
    if request.lookups.contains(Lookups::PLACE) {
        resolver.preload(reports.iter().filter_map(|report| report.cwd.as_deref()));
        reports
            .iter_mut()
            .for_each(|report| locate(report, resolver));
    }
}

fn settle(report: &mut SessionReport, now: Timestamp) {
    report.name = match &report.name {
        // Some agents make a session's name from its first prompt.
        Some(name) => text::clean_prose(name),
        None => report.best_name(),
    };
    let session = &mut report.session;
    if !session.is_running() {
        session.status = Status::Unknown;
    }
    let since = session
        .status_updated_at
        .filter(|_| session.status != Status::Unknown);
    session.status_age = since.map(|since| Seconds(now.duration_since(since).as_secs().max(0)));
    session
        .waiting_for
        .take_if(|_| session.status != Status::Waiting);
    session.observed_at = Some(now);
    if session.local.hosting != Hosting::Daemon {
        session.tty = report
            .found
            .and_then(|process| process.terminal)
            .map(|terminal| terminal.to_string());
    }
}

fn locate(session: &mut Session, resolver: &mut PathResolver) {
    session.local.place = session.cwd.as_deref().map(|cwd| resolver.place(cwd));
    let assigned = session
        .supervision
        .as_ref()
        .and_then(|by| by.project.clone());
    session.project = assigned.or_else(|| session.local.place.as_ref()?.project.clone());
}
