//! Makes a session's activity from its log.

use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;

use super::paths::{self, SharedResolver};
use super::secrets;
use crate::base::error::Warning;
use crate::base::text;
use crate::discover::{ReadRequest, Scan, SessionReport};
use crate::input::Fault;
use crate::input::file::MIB;
use crate::session::{Activity, Fields, Inferred, Key, Lookups, Session, Status, TurnError};
use crate::transcript::{
    LogSummary, MAX_SUMMARY_BYTES, MAX_WRITES, ToolKind, Transcript, account, request,
};

/// The most tasks that the `subagents` column lists.
const MAX_SUBAGENTS: usize = 20;

/// Returns the warnings about the session's log. The log's summary is not kept, since it is much
/// larger than the activity.
pub fn add_activity(
    scan: &Scan,
    request: &ReadRequest,
    resolver: &SharedResolver<'_>,
    report: &mut SessionReport,
) -> Vec<Warning> {
    let mut fields = request.fields;
    if !may_have_asked(report) {
        fields.remove(Fields::QUESTION);
    }
    let transcript = transcript_to_read(report, fields);
    let transcript = transcript.as_deref();
    let mut summary = read_summary(report, transcript, fields);
    let mut activity = Activity::default();

    add_current_call(&mut activity, report.status, &summary);
    add_context(&mut activity, &summary);
    add_quota(&mut activity, &summary, scan.now);
    activity.error = current_error(report, &mut summary);
    take_plain_values(&mut activity, &mut summary);
    report
        .inferred
        .set(Inferred::QUESTION, activity.question.is_some());
    if request.lookups.contains(Lookups::WHOLE_REPLY) {
        activity.whole_reply = summary.whole_reply.as_deref().map(text::clean_lines);
    }
    if request.lookups.contains(Lookups::REPLY_START) && !summary.is_reply_older {
        activity.reply_start = summary.whole_reply.as_deref().and_then(text::clean_prose);
    }

    if let Some(transcript) = transcript {
        if fields.contains(Fields::SUBAGENTS) && summary.status != Status::Unknown {
            activity.subagents = Some(subagent_tasks(report.status, &summary));
        }
        for (path, fault) in add_from_whole_log(&mut activity, scan, report.key, transcript, fields)
        {
            // A log that is too large to read in full gets a note, and no warning.
            if !matches!(fault, Fault::TooLarge { .. }) {
                summary.warnings.extend(fault.warning(&path));
            }
        }
    }

    note_limits(report, &summary);
    if fields.contains(Fields::WRITES) {
        activity.paths_written = paths::written_paths(scan, resolver, report, &mut summary);
    }
    if let Some(claims) = summary.claims {
        paths::add_claims(&mut activity, resolver, report, claims);
    }

    secrets::mask_activity(&mut activity, summary.whole_prompt, transcript);
    report.activity = Some(Arc::new(activity));
    summary.warnings
}

/// The totals take the whole log, so a small one is then read only once for all fields.
fn transcript_to_read(report: &SessionReport, fields: Fields) -> Option<Arc<dyn Transcript>> {
    let transcript = report.transcript.as_ref()?;
    if fields.contains(Fields::ACCOUNT)
        && let Some(snapshot) = transcript.snapshot()
    {
        return Some(snapshot);
    }
    Some(Arc::clone(transcript))
}

/// The summary that gave the session its status, if any, completed with the wanted `fields`.
fn read_summary(
    report: &SessionReport,
    transcript: Option<&dyn Transcript>,
    fields: Fields,
) -> LogSummary {
    let mut summary = report.summary.as_deref().cloned().unwrap_or_default();
    let missing = missing_fields(report, fields);
    if let Some(transcript) = transcript
        && !missing.is_empty()
    {
        match transcript.summary(missing) {
            Ok(details) if report.summary.is_some() => summary.fill_from(&details),
            Ok(details) => summary = Arc::unwrap_or_clone(details),
            Err(fault) => summary.warnings.extend(fault.warning(transcript.path())),
        }
    }
    summary
}

/// The wanted fields that have yet to be read from the end of the log.
fn missing_fields(report: &SessionReport, wanted: Fields) -> Fields {
    let not_at_the_end = Fields::RECORD | Fields::FIRST | Fields::ACCOUNT;
    let fields = (wanted & Fields::ACTIVITY) - not_at_the_end;
    if report.summary.is_some() {
        // The agent's reader has needed these for the status.
        fields - (Fields::TURN | Fields::SUBAGENTS)
    } else if may_have_a_call(report.status) {
        fields
    } else {
        fields - Fields::CALLS
    }
}

/// Whether the session is ready for the user's answer. A sub-agent's reply is for its parent.
fn may_have_asked(session: &Session) -> bool {
    let is_between_turns = matches!(session.status, Status::Idle | Status::Shell);
    is_between_turns && session.is_running() && !session.local.is_subagent
}

fn may_have_a_call(status: Status) -> bool {
    status.is_in_turn() || status == Status::Shell
}

fn add_current_call(activity: &mut Activity, status: Status, summary: &LogSummary) {
    // An agent that names its phase also says which call is current, whatever its status.
    if !may_have_a_call(status) && summary.phase.is_none() {
        return;
    }
    let Some(call) = summary.current_call() else {
        return;
    };
    activity.tool = call.tool.clone();
    activity.command = call.command.as_deref().and_then(text::clean_prose);
    if status == Status::Waiting {
        activity.asking = call.asking();
    }
}

fn add_context(activity: &mut Activity, summary: &LogSummary) {
    activity.context_tokens = summary.context_tokens;
    activity.context_window = summary.context_window.filter(|size| *size > 0);
    activity.context_left = summary.context_left;
    if activity.context_left.is_none()
        && let Some(used) = activity.context_tokens
        && let Some(size) = activity.context_window
    {
        activity.context_left = Some(percent_left(used, size));
    }
}

/// Rounded to one decimal place.
fn percent_left(used: i64, size: i64) -> f64 {
    let per_mille = 1000.0 - 1000.0 * used as f64 / size as f64;
    per_mille.round().max(0.0) / 10.0
}

/// Takes the fullest of the quotas that have not been reset yet.
fn add_quota(activity: &mut Activity, summary: &LogSummary, now: Timestamp) {
    let Some(quotas) = &summary.quota else { return };
    let fullest = quotas
        .iter()
        .filter(|(_, resets_at)| *resets_at > now)
        .max_by(|(a, _), (b, _)| a.total_cmp(b));
    if let Some(&(used, resets_at)) = fullest {
        activity.quota_used = Some(used);
        activity.quota_resets_at = Some(resets_at);
    }
}

/// Takes the summary's error, unless that belongs to an earlier turn.
fn current_error(session: &Session, summary: &mut LogSummary) -> Option<TurnError> {
    // The record may show a new turn before the log does.
    if session.status.is_in_turn() && summary.status != Status::Busy {
        return None;
    }
    let mut error = summary.error.take()?;
    if !session.is_running() {
        error.is_retrying = false;
    }
    Some(error)
}

/// Moves the values that need no further work out of the summary.
fn take_plain_values(activity: &mut Activity, summary: &mut LogSummary) {
    activity.phase = summary.phase.take();
    activity.instruction = summary.prompt.take();
    activity.last_reply = summary.reply.take();
    activity.model = summary.model.take();
    activity.permission_mode = summary.mode.take();
    activity.total_tokens = summary.total_tokens;
    activity.message_count = summary.message_count;
    activity.question = summary.question.take();
    if let Some(tasks) = summary.tasks.take() {
        activity.task = tasks.current;
        activity.tasks_done = Some(tasks.done);
        activity.tasks_total = Some(tasks.total);
    }
}

/// The tasks of the running sub-agents. If the log lists none, the pending calls stand in.
fn subagent_tasks(status: Status, summary: &LogSummary) -> Vec<String> {
    if !status.is_in_turn() {
        return Vec::new();
    }
    if !summary.subagents.is_empty() {
        let tasks = summary.subagents.iter().take(MAX_SUBAGENTS);
        return tasks.cloned().collect();
    }
    summary
        .pending
        .iter()
        .filter(|call| call.kind == ToolKind::Subagent)
        .filter_map(|call| text::clean_prose(call.subject.as_ref()?))
        .take(MAX_SUBAGENTS)
        .collect()
}

/// Adds the values that the end of a log doesn't tell: the first prompt, and the totals. Returns
/// the logs that could not be read.
fn add_from_whole_log(
    activity: &mut Activity,
    scan: &Scan,
    key: Key,
    transcript: &dyn Transcript,
    fields: Fields,
) -> Vec<(PathBuf, Fault)> {
    if fields.contains(Fields::FIRST) {
        match account::first_prompt(transcript) {
            Ok(prompt) => activity.first_prompt = prompt,
            Err(fault) => return vec![(transcript.path().to_owned(), fault)],
        }
    }
    if !fields.contains(Fields::ACCOUNT) {
        return Vec::new();
    }
    let totals = scan.usage_totals(key, transcript);
    if totals.tokens > 0 {
        activity.total_tokens = Some(totals.tokens);
    }
    // An agent that knows no price for a model reports a cost of 0.
    if totals.cost > 0.0 {
        activity.cost = request::round_cost(totals.cost);
    }
    activity.pull_request = totals.pull_request;
    totals.faults
}

fn note_limits(session: &mut Session, summary: &LogSummary) {
    if summary.is_cut {
        let mib = MAX_SUMMARY_BYTES / MIB;
        session.add_note(format!("only the last {mib} MiB of its log were read"));
    }
    if summary.has_more_writes {
        session.add_note(format!(
            "only the last {MAX_WRITES} files that it wrote are known"
        ));
    }
}
