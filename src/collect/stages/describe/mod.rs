//! Adds the costly columns to the sessions that are wanted: host, repository, branch and activity.

mod activity;
mod paths;
mod secrets;

use activity::add_activity;
use paths::MAX_LIST;

use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashMapExt};

use crate::base::error::Warning;
use crate::base::parallel::{self, lock};
use crate::base::text;
use crate::collect::place::PathResolver;
use crate::discover::{Request, Scan, SessionReport};
use crate::input::Fault;
use crate::input::git::{self, Worktree};
use crate::os;
use crate::session::Key;
use crate::session::{Activity, Checkout, Fields, Lookups, Status};
use crate::transcript::LogSummary;
use crate::transcript::account::{self, Account};
use crate::transcript::{ToolKind, Transcript};

pub fn all(
    scan: &Scan,
    request: &Request,
    resolver: &mut PathResolver,
    reports: &mut [&mut SessionReport],
    warnings: &mut Vec<Warning>,
) {
    let host = request
        .lookups
        .contains(Lookups::HOST)
        .then(os::host_name)
        .flatten();
    let mut checkouts = HashMap::new();
    for SessionReport {
        session, resume, ..
    } in reports.iter_mut().map(|report| &mut **report)
    {
        session.host.clone_from(&host);
        if request.lookups.contains(Lookups::RESUME) {
            session.resume_command = resume.as_ref().and_then(|resume| resume.line(session));
        }
        if request
            .lookups
            .intersects(Lookups::REPOSITORY | Lookups::BRANCH)
            && let Some(tree) = session
                .local
                .place
                .as_ref()
                .and_then(|place| place.worktree.as_ref())
        {
            let known = checkouts
                .entry(Arc::as_ptr(tree))
                .or_insert_with(|| checkout(tree, request.lookups));
            // An ended session has the branch of its time, or none.
            let logged = || {
                Arc::new(Checkout {
                    branch: session.local.branch.clone(),
                    ..Checkout::clone(known)
                })
            };
            session.checkout = Some(if session.pid.is_none() && !session.is_running() {
                logged()
            } else {
                Arc::clone(known)
            });
        } else if let Some(branch) = session
            .local
            .branch
            .clone()
            .filter(|_| !session.is_running())
        {
            session.checkout = Some(Arc::new(Checkout {
                branch: Some(branch),
                ..Checkout::default()
            }));
        }
    }
    if !request.fields.intersects(Fields::ACTIVITY) {
        return;
    }
    // Each summary is used as soon as it is read, since it is larger than what is kept of it.
    let (resolver, faults) = (Mutex::new(resolver), Mutex::new(Vec::new()));
    parallel::for_each(reports, 1, |report| {
        let mut summary = summary(report, request.fields);
        let mut activity = Activity::default();
        if let Some(transcript) = &report.transcript
            && let Err(fault) = add_whole(
                &mut activity,
                (report.key, transcript.as_ref()),
                &mut summary,
                scan,
                request.fields,
            )
        {
            // A log that has been cut short says so in its note.
            summary.warnings.extend(
                fault
                    .warning(transcript.path())
                    .filter(|_| !matches!(fault, Fault::TooLarge { .. })),
            );
        }
        lock(&faults).append(&mut summary.warnings);
        let prompt = summary.whole_prompt.take();
        add_activity(report, activity, summary, scan, request, &resolver);
        secrets::mask_activity(report, prompt);
    });
    let mut faults = lock(&faults);
    faults.sort_by(|a, b| a.path.cmp(&b.path));
    warnings.append(&mut faults);
}

/// The summary that gave a session its status, and what more of the `fields` its transcript has.
fn summary(report: &SessionReport, fields: Fields) -> LogSummary {
    let mut wanted =
        fields & Fields::ACTIVITY.difference(Fields::RECORD | Fields::FIRST | Fields::ACCOUNT);
    if report.summary.is_some() {
        wanted -= Fields::TURN | Fields::SUBAGENTS;
    } else if !matches!(
        report.status,
        Status::Busy | Status::Waiting | Status::Shell
    ) {
        wanted -= Fields::CALLS;
    }
    let mut summary = report.summary.as_deref().cloned().unwrap_or_default();
    if let Some(transcript) = report.transcript.as_ref().filter(|_| !wanted.is_empty()) {
        match transcript.summary(wanted) {
            Ok(details) if report.summary.is_some() => summary.fill_from(&details),
            Ok(details) => summary = Arc::unwrap_or_clone(details),
            Err(fault) => summary.warnings.extend(fault.warning(transcript.path())),
        }
    }
    summary
}

/// Adds what the end of a transcript doesn't tell.
fn add_whole(
    activity: &mut Activity,
    (key, transcript): (Key, &dyn Transcript),
    summary: &mut LogSummary,
    scan: &Scan,
    fields: Fields,
) -> Result<(), Fault> {
    if fields.contains(Fields::SUBAGENTS) && summary.status != Status::Unknown {
        let called = summary
            .pending
            .iter()
            .filter(|call| call.kind == ToolKind::Subagent && summary.subagents.is_empty());
        activity.subagents = Some(
            called
                .filter_map(|call| text::clean_prose(call.subject.as_ref()?))
                .chain(summary.subagents.clone())
                .take(MAX_LIST)
                .collect(),
        );
    }
    if fields.contains(Fields::FIRST) {
        activity.first_prompt = account::first_prompt(transcript)?;
    }
    if fields.contains(Fields::ACCOUNT)
        || fields.contains(Fields::TOTAL) && summary.total_tokens.is_none()
    {
        let Account {
            tokens,
            cost,
            pull_request,
        } = scan.account(key, transcript)?;
        summary.total_tokens = summary.total_tokens.or(tokens.filter(|tokens| *tokens > 0));
        // An agent that knows no price for a model counts nothing.
        (activity.cost, activity.pull_request) = (
            cost.filter(|cost| *cost > 0.0)
                .map(|cost| (cost * 1e6).round() / 1e6),
            pull_request,
        );
    }
    Ok(())
}

fn checkout(tree: &Worktree, lookups: Lookups) -> Arc<Checkout> {
    Arc::new(Checkout {
        repo: Some(tree.repository.clone()),
        worktree: (!tree.is_bare).then(|| tree.root.clone()),
        branch: lookups
            .contains(Lookups::BRANCH)
            .then(|| git::branch(tree))
            .flatten(),
    })
}
