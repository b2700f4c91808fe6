//! Fills the report of one running thread from its lock and its rollout.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use super::lock::ThreadLock;
use super::transcript::{self, RolloutChain};
use super::{paths, rollout, spec};
use crate::discover::evidence;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::input::Fault;
use crate::input::file::Stamp;
use crate::input::json::Object;
use crate::session::{Inferred, Parent, Status};
use crate::transcript::{Call, Gate, LogSummary, Transcript, first_row};

/// Adds what is known of the thread with this `lock`. The rollout is searched for, unless the
/// thread's process is known to have one open.
pub fn fill(
    scan: &Scan,
    request: &ReadRequest,
    lock: &ThreadLock<'_>,
    open_rollout: Option<&Path>,
    report: &mut SessionReport,
    findings: &mut Findings,
) {
    report.set_id_and_key(lock.id.clone());
    report.started_at = paths::creation_time(&lock.id);
    report.record = Some(lock.path.to_owned());

    let rollouts = match open_rollout {
        Some(path) => Ok(vec![path.to_owned()]),
        None => paths::find_rollouts(lock.home, &lock.id),
    };
    let Some(rollouts) = findings.or_warn(&lock.home.join(paths::SESSIONS_FOLDER), rollouts) else {
        return;
    };
    let Some(path) = rollouts.last() else {
        report.status = match report.pid {
            Some(_) => Status::Idle,
            None => Status::Unknown,
        };
        report.add_note("no rollout yet: Codex writes one at the first prompt");
        return;
    };

    findings.or_warn(path, fill_from_rollout(scan, request, path, report));
    let folder = path.parent().map(PathBuf::from);
    findings.watched_directories.extend(folder);
    report.resume = spec::resume(scan.context, report, path);
    report.transcript = Some(Arc::new(RolloutChain::new(scan, path)));
}

/// Adds what the rollout's first row says about the thread, and the summary of its last turn.
fn fill_from_rollout(
    scan: &Scan,
    request: &ReadRequest,
    path: &Path,
    report: &mut SessionReport,
) -> Result<(), Fault> {
    first_row(path, |row| {
        if row.get("type").is("session_meta") {
            fill_from_header(&row.get("payload").object(), report);
        }
        Some(())
    })?;

    let log = scan.log_file(path, &rollout::FORMAT);
    let mut summary = log.summary(request.status_fields())?;
    // A resumed thread can run in another directory than it began in.
    report.cwd = summary.directory.clone().or(report.cwd.take());
    if summary.word.is_none() && transcript::find_history_base(path).is_some() {
        // The thread has had no turn since it was rewound or forked.
        Arc::make_mut(&mut summary).status = Status::Idle;
    }
    if was_cut_off(report, &summary, path)? {
        Arc::make_mut(&mut summary).status = Status::Unknown;
        report.add_note("its last turn was cut off before this process started");
    }
    if may_ask_about_plan(report, &summary)
        && let Some(plan) = rollout::find_proposed_plan(path)
    {
        await_plan_approval(Arc::make_mut(&mut summary), plan);
        // Nothing is logged if the user dismisses the question.
        report.inferred |= Inferred::STATUS;
    }
    report.summary = Some(summary);
    Ok(())
}

fn fill_from_header(meta: &Object<'_>, report: &mut SessionReport) {
    report.cwd = meta.get("cwd").path().or(report.cwd.take());
    report.name = meta.get("agent_nickname").text();
    report.parent = Parent::named(meta.get("parent_thread_id").text(), None);
    report.local.is_subagent = report.parent.is_some();
    report.kind = meta.get("thread_source").text();
    report.entrypoint = meta.get("originator").text();
    report.version = meta.get("cli_version").text();
    report.started_at = report.started_at.or(meta.get("timestamp").time());
}

/// Whether the open turn is that of an earlier process. Resuming a thread that was killed in
/// mid-turn writes no end to that turn.
fn was_cut_off(report: &SessionReport, summary: &LogSummary, path: &Path) -> Result<bool, Fault> {
    if summary.status != Status::Busy || !predates_process(report, summary.last_active) {
        return Ok(false);
    }
    Ok(predates_process(report, Stamp::at(path)?.modified))
}

/// Whether `time` is known to lie before the start of the thread's process.
fn predates_process(report: &SessionReport, time: Option<Timestamp>) -> bool {
    match (report.found_process(), time) {
        (Some(process), Some(time)) => time < evidence::earliest_write(process.started),
        _ => false,
    }
}

/// Codex asks whether to carry out a plan as the turn that proposed it ends. The question doesn't
/// outlast its process, and `codex exec` never asks.
fn may_ask_about_plan(report: &SessionReport, summary: &LogSummary) -> bool {
    summary.status == Status::Idle
        && summary.ended.is_some()
        && !predates_process(report, summary.ended)
        && report.entrypoint.as_deref() != Some("codex_exec")
}

/// Reopens the turn, with the plan as its one pending request.
fn await_plan_approval(summary: &mut LogSummary, plan: String) {
    summary.status = Status::Busy;
    summary.pending = vec![Call {
        tool: Some(spec::PLAN_REQUEST.to_owned()),
        subject: Some(plan),
        gate: Gate::Approval,
        time: summary.ended,
        ..Call::default()
    }];
}
