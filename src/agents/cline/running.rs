//! Finds Cline's running sessions, by joining its processes to the records that they have written.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::Timestamp;

use super::spec::SPEC;
use super::{record, transcript};
use crate::base::text;
use crate::discover::clients::{self, DaemonClient};
use crate::discover::evidence;
use crate::discover::recognition::Purpose;
use crate::discover::waiting::{self, ApprovalUi};
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::session::{Session, Status};
use crate::transcript::{Call, Gate, LogSummary, Transcript};

pub fn find(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Vec<SessionReport> {
    let mut processes = ClineProcesses::find(scan, request, findings);
    let Some(earliest_start) = processes.earliest_start() else {
        return Vec::new();
    };
    let since = evidence::earliest_write(earliest_start);
    let mut reports = Vec::new();
    let mut in_hubs = Vec::new();
    for record in read_records_newest_first(scan, since, findings) {
        let Some(state) = ClineState::parse(&record) else {
            continue;
        };
        if let Some(hub) = processes.find_hub(&record) {
            in_hubs.extend(describe(scan, request, hub, record, state, findings));
        } else if let Some(terminal) = processes.take_terminal(&record) {
            reports.extend(describe(scan, request, terminal, record, state, findings));
        }
    }
    reports.extend(clients::match_with_sessions(processes.terminals, in_hubs));
    reports
}

#[derive(Default)]
struct ClineProcesses {
    terminals: Vec<DaemonClient>,
    hubs: Vec<SessionReport>,
}

impl ClineProcesses {
    fn find(scan: &Scan, request: &ReadRequest, findings: &mut Findings) -> Self {
        let mut processes = Self::default();
        for found in scan.processes(&SPEC, request) {
            let report = SessionReport::from_process(SPEC.name, found.pid, found.process);
            match found.purpose {
                Purpose::Session => processes.terminals.push(DaemonClient {
                    report,
                    resumed_id: found
                        .arguments
                        .option_value(&["--id"])
                        .and_then(text::clean),
                }),
                Purpose::Server => {
                    findings.daemons.push((found.pid, SPEC.name));
                    processes.hubs.push(report.in_daemon());
                }
            }
        }
        processes
    }

    fn earliest_start(&self) -> Option<Timestamp> {
        let terminals = self.terminals.iter().map(|terminal| &terminal.report);
        let all = terminals.chain(&self.hubs);
        all.filter_map(|report| report.started_at).min()
    }

    /// The hub that first had this session, unless a terminal has resumed the session.
    fn find_hub(&self, record: &Session) -> Option<SessionReport> {
        let mut terminals = self.terminals.iter();
        if terminals.any(|terminal| terminal.resumed_id == record.id) {
            return None;
        }
        let hub = self.hubs.iter().find(|hub| hub.pid == record.local.client);
        hub.cloned()
    }

    /// Removes and returns the terminal that first had this session, or that has resumed it.
    fn take_terminal(&mut self, record: &Session) -> Option<SessionReport> {
        let index = self.terminals.iter().position(|terminal| {
            let has_resumed = terminal.resumed_id.is_some() && terminal.resumed_id == record.id;
            has_resumed || terminal.report.pid == record.local.client
        })?;
        Some(self.terminals.remove(index).report)
    }
}

/// The `status` in the record of a session that is still open.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ClineState {
    Running,
    AwaitingApproval,
    Idle,
}

impl ClineState {
    fn parse(record: &Session) -> Option<Self> {
        match record.reported_status.as_deref()? {
            "running" => Some(Self::Running),
            "pending" => Some(Self::AwaitingApproval),
            "idle" => Some(Self::Idle),
            _ => None,
        }
    }
}

fn read_records_newest_first(
    scan: &Scan,
    since: Timestamp,
    findings: &mut Findings,
) -> Vec<Session> {
    let read = record::read_recent(scan, since, |path, mut session| {
        session.record = Some(path.to_owned());
        Ok(Some(SessionReport {
            session,
            ..SessionReport::default()
        }))
    });
    findings.warnings.extend(read.warnings);
    let reports = read.reports.into_iter();
    let mut records: Vec<_> = reports.map(|report| report.session).collect();
    records.sort_by_key(|record| Reverse(record.updated_at));
    records
}

/// Turns the `report` of a process into that of the session in `record`.
fn describe(
    scan: &Scan,
    request: &ReadRequest,
    mut report: SessionReport,
    record: Session,
    state: ClineState,
    findings: &mut Findings,
) -> Option<SessionReport> {
    let transcript = transcript::beside_record(record.record.as_ref()?);
    if let Some(folder) = transcript.path().parent() {
        findings.watched_directories.push(folder.to_owned());
    }
    let logged = transcript.summary(request.status_fields());
    let logged = findings.or_warn(transcript.path(), logged);
    let mut summary = Arc::unwrap_or_clone(logged.unwrap_or_default());
    if state != ClineState::Idle && summary.status != Status::Busy {
        // The messages still end with the turn before this one.
        summary.since = record.updated_at;
        summary.ended = None;
        summary.error = None;
        report.add_note("its newest prompt is not logged until the model answers");
    }
    apply_state(&mut summary, state, record.updated_at);
    summary.word = record.reported_status;

    report.set_id_and_key(record.id?);
    report.name = record.name;
    report.cwd = record.cwd;
    report.version = record.version;
    report.record = record.record;
    report.transcript = Some(Arc::new(transcript));
    waiting::apply_summary(
        scan,
        &mut report,
        Arc::new(summary),
        ApprovalUi::NoTerminalSign,
        &[],
    );
    Some(report)
}

/// The record's state overrides that of the messages.
fn apply_state(summary: &mut LogSummary, state: ClineState, updated_at: Option<Timestamp>) {
    summary.last_active = updated_at;
    match state {
        ClineState::Running => summary.status = Status::Busy,
        ClineState::AwaitingApproval => {
            summary.status = Status::Busy;
            if summary.pending.is_empty() {
                summary.pending.push(Call::default());
            }
            for call in &mut summary.pending {
                if call.gate == Gate::Open {
                    call.gate = Gate::Approval;
                }
            }
        }
        ClineState::Idle => {
            summary.status = Status::Idle;
            summary.since = updated_at;
            summary.ended = updated_at;
            summary.pending.clear();
        }
    }
}
