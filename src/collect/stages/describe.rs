//! Adds the costly columns to the sessions that are wanted: host, repository, branch and activity.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::secrets;
use crate::base::error::Warning;
use crate::base::parallel::{self, lock};
use crate::base::text;
use crate::collect::place::PathResolver;
use crate::discover::{Request, Scan, SessionReport};
use crate::input::Fault;
use crate::input::file;
use crate::input::git::{self, Worktree};
use crate::input::script::word::is_known;
use crate::os;
use crate::session::Key;
use crate::session::{Activity, Checkout, Fields, Lookups, Session, Status, TurnError, Write};
use crate::transcript::account::{self, Account};
use crate::transcript::{LIMIT, LogSummary, MAX_WRITES, ShellWrite};
use crate::transcript::{ToolKind, Transcript};

const MAX_LIST: usize = 20;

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

/// Gives a session the activity that its summary and its status add up to.
fn add_activity(
    session: &mut Session,
    begun: Activity,
    mut summary: LogSummary,
    scan: &Scan,
    request: &Request,
    resolver: &Mutex<&mut PathResolver>,
) {
    let is_at_work = matches!(session.status, Status::Busy | Status::Waiting);
    // An agent that names its phase says itself what is current.
    let call = summary
        .current_call()
        .filter(|_| is_at_work || session.status == Status::Shell || summary.phase.is_some());
    let left = |(used, size): (i64, i64)| {
        (1000.0 - 1000.0 * used as f64 / size as f64)
            .round()
            .max(0.0)
            / 10.0
    };
    let window = summary.context_window.filter(|size| *size > 0);
    let fullest = summary
        .quota
        .iter()
        .flatten()
        .copied()
        .filter(|(_, resets)| *resets > scan.now)
        .max_by(|a, b| a.0.total_cmp(&b.0));
    let mut activity = Activity {
        tool: call.and_then(|call| call.tool.clone()),
        command: call.and_then(|call| text::clean_prose(call.command.as_ref()?)),
        asking: call
            .filter(|_| session.status == Status::Waiting)
            .and_then(|call| call.asking()),
        // The record may show a new turn before the log does.
        error: (summary
            .error
            .filter(|_| !is_at_work || summary.status == Status::Busy))
        .map(|error| TurnError {
            is_retrying: error.is_retrying && session.is_running(),
            ..error
        }),
        phase: summary.phase,
        instruction: summary.prompt,
        last_reply: summary.reply,
        model: summary.model,
        context_tokens: summary.context_tokens,
        context_window: window,
        context_left: summary
            .context_left
            .or(summary.context_tokens.zip(window).map(left)),
        total_tokens: summary.total_tokens,
        message_count: summary.message_count,
        quota_used: fullest.map(|(used, _)| used),
        quota_resets_at: fullest.map(|(_, resets)| resets),
        permission_mode: summary.mode,
        subagents: begun
            .subagents
            .map(|tasks| if is_at_work { tasks } else { Vec::new() }),
        whole_reply: summary
            .whole_reply
            .filter(|_| request.lookups.contains(Lookups::WHOLE_REPLY))
            .map(|reply| text::clean_lines(&reply)),
        ..begun
    };
    if summary.is_cut {
        session.add_note(format!(
            "only the last {} MiB of its log were read",
            LIMIT >> 20
        ));
        summary
            .writes
            .take_if(|writes| writes.is_empty() && summary.shell_writes.is_empty());
    }
    if summary.has_more_writes {
        session.add_note(format!(
            "only the last {MAX_WRITES} files that it wrote are known"
        ));
    }
    if let Some(writes) = summary
        .writes
        .filter(|_| request.fields.contains(Fields::WRITES))
    {
        let mut writes = resolved(writes, session, resolver);
        if !summary.shell_writes.is_empty() {
            writes.extend(shell_writes(
                summary.shell_writes,
                session,
                scan,
                &mut lock(resolver),
            ));
            writes.sort_by_key(|write| Reverse(write.time));
            keep_first_of_each(&mut writes);
        }
        activity.paths_written = Some(shown(session, writes.iter().map(|write| &write.path)));
    }
    if let Some(claims) = summary.claims {
        let claims = claims
            .into_iter()
            .map(|path| Write { path, time: None })
            .collect();
        let claimed: Vec<_> = resolved(claims, session, resolver)
            .into_iter()
            .map(|claim| claim.path)
            .collect();
        activity.claims = Some(shown(session, claimed.iter()));
        activity.claimed = Some(claimed);
    }
    session.activity = Some(Arc::new(activity));
}

/// Makes paths comparable: absolute, with their links resolved, and each once.
fn resolved(
    mut writes: Vec<Write>,
    session: &Session,
    resolver: &Mutex<&mut PathResolver>,
) -> Vec<Write> {
    for write in &mut writes {
        let path = session.locate(&write.path);
        write.path = lock(resolver).resolve(&path);
    }
    keep_first_of_each(&mut writes);
    writes
}

fn keep_first_of_each(writes: &mut Vec<Write>) {
    let mut seen = HashSet::with_capacity(writes.len());
    writes.retain(|write| seen.insert(write.path.clone().into_os_string()));
}

/// A command such as `git restore .` names the session's whole directory, which says nothing of any file.
fn shell_writes(
    targets: Vec<ShellWrite>,
    session: &Session,
    scan: &Scan,
    resolver: &mut PathResolver,
) -> Vec<Write> {
    let real_cwd = resolver.resolve(&session.locate(Path::new("")));
    let resolve = |ShellWrite {
                       mut target,
                       period,
                       succeeded,
                   }| {
        target.path = session.locate(&scan.context.seen_from(Path::new(""), &target.path));
        let path = resolver.resolve_written(&target);
        let has_changed = || {
            fs::symlink_metadata(&path).is_ok_and(|found| {
                file::change_times(&found)
                    .into_iter()
                    .any(|time| period.covers(time))
            })
        };
        (succeeded || has_changed()).then_some(Write {
            path,
            time: period.end(),
        })
    };
    targets
        .into_iter()
        .filter_map(resolve)
        .filter(|write| is_known(&write.path) && !real_cwd.starts_with(&write.path))
        .collect()
}

fn shown<'a>(session: &Session, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let place = session.local.place.as_ref();
    paths
        .take(MAX_LIST)
        .map(|path| {
            place
                .map_or(path.as_path(), |place| place.relative(path))
                .to_owned()
        })
        .collect()
}
