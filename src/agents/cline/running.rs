//! Finds Cline's running sessions.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::spec::SPEC;
use super::{record, transcript};
use crate::base::{text, time};
use crate::discover::clients::{self, Client};
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::recognition::Purpose;
use crate::discover::waiting::{self, Screen};
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::session::{Session, Status};
use crate::transcript::{Gate, LogSummary, Transcript};

pub fn reports(scan: &Scan, request: &Request, findings: &mut Findings) -> Vec<SessionReport> {
    let (mut clients, mut hubs) = (Vec::new(), Vec::new());
    for found in scan.processes(&SPEC, request) {
        let report = SessionReport::of_process(SPEC.name, found.pid, found.process);
        match found.purpose {
            Purpose::Session => clients.push(Client {
                report,
                resumed: found.arguments.value(&["--id"]).and_then(text::clean),
            }),
            Purpose::Server => hubs.push(report.in_daemon()),
        }
    }
    findings
        .daemons
        .extend(hubs.iter().filter_map(|hub| Some((hub.pid?, SPEC.name))));
    let starts = clients
        .iter()
        .map(|client| &client.report)
        .chain(&hubs)
        .filter_map(|report| report.started_at);
    let Some(since) = starts.min() else {
        return Vec::new();
    };
    let recorded = |record: &Path| {
        Ok(Some(SessionReport {
            session: Session {
                record: Some(record.to_owned()),
                ..record::header(record)?
            },
            ..SessionReport::default()
        }))
    };
    let mut records = record::read_records(scan, time::before(since, START_TOLERANCE), recorded);
    findings.warnings.append(&mut records.warnings);
    records
        .reports
        .sort_by_key(|record| std::cmp::Reverse(record.updated_at));

    let (mut own, mut hosted) = (Vec::new(), Vec::new());
    for SessionReport {
        session: record, ..
    } in records.reports
    {
        let status = match record.reported_status.as_deref() {
            Some("running" | "pending") => Status::Busy,
            Some("idle") => Status::Idle,
            _ => continue,
        };
        let is_host = |client: &Client| {
            client.report.pid == record.local.client
                || client.resumed.is_some() && client.resumed == record.id
        };
        let hub = hubs.iter().find(|hub| {
            hub.pid == record.local.client
                && clients.iter().all(|client| client.resumed != record.id)
        });
        if let Some(hub) = hub {
            hosted.extend(describe(
                scan,
                request,
                hub.clone(),
                record,
                status,
                findings,
            ));
        } else if let Some(index) = clients.iter().position(is_host) {
            own.extend(describe(
                scan,
                request,
                clients.remove(index).report,
                record,
                status,
                findings,
            ));
        }
    }
    own.extend(clients::seat(clients, hosted));
    own
}

fn describe(
    scan: &Scan,
    request: &Request,
    mut report: SessionReport,
    record: Session,
    status: Status,
    findings: &mut Findings,
) -> Option<SessionReport> {
    let transcript = transcript::of(record.record.as_ref()?);
    findings
        .directories
        .extend(transcript.path().parent().map(PathBuf::from));
    let logged = findings
        .or_warn(
            transcript.path(),
            transcript.summary(request.status_fields()),
        )
        .unwrap_or_default();
    let is_logged_over = logged.status != Status::Busy;
    let mut summary = LogSummary {
        status,
        word: record.reported_status,
        last_active: record.updated_at,
        ..Arc::unwrap_or_clone(logged)
    };
    if status == Status::Busy && is_logged_over {
        (summary.since, summary.ended, summary.error) = (record.updated_at, None, None);
        report.add_note("its newest prompt is not logged until the model answers");
    }
    if status == Status::Idle {
        (summary.since, summary.ended, summary.pending) =
            (record.updated_at, record.updated_at, Vec::new());
    } else if summary.word.as_deref() == Some("pending") {
        summary
            .pending
            .resize_with(summary.pending.len().max(1), Default::default);
        summary
            .pending
            .iter_mut()
            .filter(|call| call.gate == Gate::Open)
            .for_each(|call| call.gate = Gate::Approval);
    }
    report.identify(record.id?);
    (report.name, report.cwd, report.version, report.record) =
        (record.name, record.cwd, record.version, record.record);
    report.transcript = Some(Arc::new(transcript));
    waiting::apply(scan, &mut report, Arc::new(summary), Screen::Unhelpful, &[]);
    Some(report)
}
