//! Cline, which keeps a record for each session in `sessions/<id>/<id>.json`.
//!
//! The first terminal hosts its own session, and starts a hub that hosts those of all later ones.

mod messages;
mod spec;
mod transcript;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use self::spec::SPEC;
use super::agent::Agent;
use crate::base::text;
use crate::base::time;
use crate::discover::clients::{self, Client};
use crate::discover::evidence::START_TOLERANCE;
use crate::discover::recognition::Purpose;
use crate::discover::waiting::{self, Screen};
use crate::discover::{
    AgentSpec, Findings, Request, Resume, Scan, SessionReport, ended, processes,
};
use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::session::{Local, Session, Status};
use crate::transcript::{Gate, LogSummary, Transcript};

pub struct Cline;

impl Agent for Cline {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| reports(scan, request, findings))
            .resumed_by(resume(scan.context))
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        read_records(scan, since, |record| {
            ended::report(&SPEC, request, header(record)?, transcript::of(record))
        })
        .resumed_by(resume(scan.context))
    }
}

fn resume(context: &Context) -> Resume {
    Resume::new("cline --id {id}")
        .with(context, "CLINE_DIR")
        .with(context, "CLINE_DATA_DIR")
}

fn sessions_directory(context: &Context) -> Option<PathBuf> {
    let data = || {
        context
            .path_var("CLINE_DATA_DIR")
            .or_else(|| Some(context.location("CLINE_DIR", ".cline")?.join("data")))
    };
    context
        .path_var("CLINE_SESSION_DATA_DIR")
        .or_else(|| Some(data()?.join("sessions")))
}

fn read_records(
    scan: &Scan,
    since: Timestamp,
    read: impl Fn(&Path) -> Result<Option<SessionReport>, Fault> + Sync,
) -> Findings {
    let mut findings = Findings::default();
    let folders = sessions_directory(scan.context)
        .map(|root| ended::folders(&root, 1, &mut findings))
        .unwrap_or_default();
    let is_record = |name: &str| {
        name.strip_suffix(".json")
            .is_some_and(|stem| !stem.contains('.'))
    };
    ended::read_logs(&SPEC, &folders, is_record, since, &mut findings, read);
    findings
}

/// Its pid is that of the process which first had the session.
fn header(record: &Path) -> Result<Session, Fault> {
    let contents = file::read(record, MIB)?;
    let fields = json::object(&contents.text)?;
    let metadata = fields.get("metadata").object();
    Ok(Session {
        id: fields.get("session_id").text(),
        name: metadata.get("title").text(),
        cwd: fields.get("cwd").path(),
        version: metadata
            .get("sessionHistoryOrigin")
            .object()
            .get("version")
            .text(),
        started_at: fields.get("started_at").time(),
        updated_at: contents.modified,
        reported_status: fields.get("status").text(),
        local: Local {
            client: fields.get("pid").pid(),
            branch: metadata.get("git").object().get("branch").text(),
            ..Local::default()
        },
        ..Session::default()
    })
}

fn reports(scan: &Scan, request: &Request, findings: &mut Findings) -> Vec<SessionReport> {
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
                ..header(record)?
            },
            ..SessionReport::default()
        }))
    };
    let mut records = read_records(scan, time::before(since, START_TOLERANCE), recorded);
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
