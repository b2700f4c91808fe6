//! Fills in the cheap columns, which follow from a checked report.

use jiff::Timestamp;

use crate::base::text;
use crate::collect::place::PathResolver;
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::session::{Hosting, Lookups, Seconds, Session, Status};

pub fn add_cheap_columns(
    scan: &Scan,
    request: &ReadRequest,
    resolver: &mut PathResolver,
    reports: &mut [SessionReport],
) {
    for report in reports.iter_mut() {
        set_name(report);
        set_status(report, scan.now);
        set_tty(report);
        report.observed_at = Some(scan.now);
    }
    if request.lookups.contains(Lookups::PLACE) {
        resolver.preload(reports.iter().filter_map(|report| report.cwd.as_deref()));
        for report in reports {
            set_project(report, resolver);
        }
    }
}

fn set_name(report: &mut SessionReport) {
    report.name = match &report.name {
        // Some agents make a session's name from its first prompt, which may hold a secret.
        Some(name) => text::clean_prose(name),
        None => report.best_name(),
    };
}

fn set_status(session: &mut Session, now: Timestamp) {
    if !session.is_running() {
        session.status = Status::Unknown;
    }
    if session.status != Status::Waiting {
        session.waiting_for = None;
    }
    session.status_age = match session.status_updated_at {
        Some(since) if session.status != Status::Unknown => {
            Some(Seconds(now.duration_since(since).as_secs().max(0)))
        }
        _ => None,
    };
}

fn set_tty(report: &mut SessionReport) {
    // A daemon's terminal says nothing about the sessions in it.
    if report.local.hosting != Hosting::Daemon {
        let terminal = report.verified_process.and_then(|process| process.tty);
        report.tty = terminal.map(|terminal| terminal.to_string());
    }
}

/// A project that a supervisor has assigned wins over that of the session's directory.
fn set_project(session: &mut Session, resolver: &mut PathResolver) {
    session.local.place = session.cwd.as_deref().map(|cwd| resolver.place(cwd));
    session.project = match (&session.supervision, &session.local.place) {
        (Some(supervision), _) if supervision.project.is_some() => supervision.project.clone(),
        (_, Some(place)) => place.project.clone(),
        (_, None) => None,
    };
}
