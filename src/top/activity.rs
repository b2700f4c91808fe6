//! Puts into words what a session is doing, and which limits it is close to.

use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::output::overview;
use crate::session::urgency::Urgency;
use crate::session::{Activity, Health, Session};

const LOW_CONTEXT_PERCENT: f64 = 15.0;
const HIGH_QUOTA_PERCENT: f64 = 85.0;
/// A shorter last sentence, such as "Anything else?", says too little by itself.
const MIN_CLOSING_LENGTH: usize = 24;

/// Returns the one thing to know about a session at its present urgency.
pub fn describe(session: &Session) -> Option<String> {
    let activity = session.activity.clone().unwrap_or_default();
    let error = activity.error.as_ref().map(ToString::to_string);
    match Urgency::from_session(session) {
        Urgency::Waiting | Urgency::Asked if !is_unreachable(session) => {
            let question = overview::question_or_error(session)?;
            match &session.local.guard_reason {
                Some(reason) => Some(format!("{question} · guard: {reason}")),
                None => Some(question),
            }
        }
        Urgency::Failed if !is_unreachable(session) => error,
        _ if is_status_doubtful(session) => Some(describe_health(session)),
        Urgency::Busy => error
            .or_else(|| describe_tool_call(&activity))
            .or_else(|| activity.instruction.clone()),
        Urgency::Shell | Urgency::Idle => {
            let reply = activity.last_reply.as_deref()?;
            Some(closing_sentences(reply).to_owned())
        }
        _ => session.note.text(),
    }
}

fn describe_health(session: &Session) -> String {
    let note = session.note.text();
    let reason = note.as_deref().unwrap_or("no reason known");
    format!("{}: {reason}", session.health.word())
}

/// Returns the last sentence or sentences of a reply, where its closing question stands.
fn closing_sentences(reply: &str) -> &str {
    for (index, punctuation) in reply.rmatch_indices(['.', '?', '!']) {
        if let Some(rest) = reply[index + punctuation.len()..].strip_prefix(' ')
            && rest.len() >= MIN_CLOSING_LENGTH
        {
            return rest;
        }
    }
    reply
}

/// Whether the session's status may be out of date.
pub fn is_status_doubtful(session: &Session) -> bool {
    matches!(session.health, Health::Stale | Health::Degraded) || is_unreachable(session)
}

/// Whether the session can't be checked, as when its host has stopped answering.
fn is_unreachable(session: &Session) -> bool {
    session.health == Health::Unknown && !session.note.0.is_empty()
}

/// Returns how far the session's task list has come, such as `2/5`.
pub fn describe_progress(activity: &Activity) -> Option<String> {
    Some(format!(
        "{}/{}",
        activity.tasks_done?, activity.tasks_total?
    ))
}

/// Returns the tool that is running, with its command if it has one.
pub fn describe_tool_call(activity: &Activity) -> Option<String> {
    match (&activity.tool, &activity.command) {
        (Some(tool), Some(command)) => Some(format!("{tool}: {command}")),
        (Some(text), None) | (None, Some(text)) => Some(text.clone()),
        (None, None) => None,
    }
}

/// Returns a warning if the session is close to the end of its context or of its quota.
pub fn describe_near_limits(session: &Session) -> Option<String> {
    let activity = session.activity.as_ref()?;
    let mut warnings = Vec::new();
    if let Some(left) = activity.context_left
        && left <= LOW_CONTEXT_PERCENT
    {
        warnings.push(format!("{left:.0}% of its context is left"));
    }
    if let Some(used) = activity.quota_used
        && used >= HIGH_QUOTA_PERCENT
    {
        let mut warning = format!("{used:.0}% of its quota is used");
        if let Some(resets_at) = activity.quota_resets_at
            && let Some(now) = session.observed_at
        {
            let wait = time::format_brief(resets_at.duration_since(now).as_secs());
            warning.push_str(&format!(", for another {wait}"));
        }
        warnings.push(warning);
    }
    if warnings.is_empty() {
        return None;
    }
    Some(warnings.join("; "))
}
