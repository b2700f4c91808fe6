//! Puts into words what a session is doing, and which limits it is close to.

use super::urgency::Urgency;
use crate::base::time;
use crate::base::vocabulary::Vocabulary;
use crate::output::overview;
use crate::session::{Activity, Health, Session};

/// The one thing to know about a session in its present urgency.
pub fn doing(session: &Session) -> Option<String> {
    let now = session.activity.clone().unwrap_or_default();
    let error = now.error.as_ref().map(ToString::to_string);
    match Urgency::of(session) {
        Urgency::Waiting if !is_out_of_sight(session) => overview::concern(session),
        Urgency::Failed if !is_out_of_sight(session) => error,
        _ if is_ailing(session) => Some(format!(
            "{}: {}",
            session.health.word(),
            session.note.text().as_deref().unwrap_or("no reason known")
        )),
        Urgency::Busy => error
            .or_else(|| call(&now))
            .or_else(|| now.instruction.clone()),
        Urgency::Shell | Urgency::Idle => now
            .last_reply
            .as_deref()
            .map(|reply| last_sentence(reply).to_owned()),
        _ => session.note.text(),
    }
}

/// A reply's closing question is at its end. A short last sentence, such as "Anything else?", says too little.
fn last_sentence(reply: &str) -> &str {
    const ENOUGH: usize = 24;
    let mut starts = reply.rmatch_indices(['.', '?', '!']);
    starts
        .find_map(|(at, _)| {
            reply[at + 1..]
                .strip_prefix(' ')
                .filter(|rest| rest.len() >= ENOUGH)
        })
        .unwrap_or(reply)
}

/// Its status may no longer hold.
pub fn is_ailing(session: &Session) -> bool {
    matches!(session.health, Health::Stale | Health::Degraded) || is_out_of_sight(session)
}

/// Such as one on a host that has stopped answering.
fn is_out_of_sight(session: &Session) -> bool {
    session.health == Health::Unknown && !session.note.0.is_empty()
}

/// The tool that runs, with its command if it has one.
pub fn call(activity: &Activity) -> Option<String> {
    match (&activity.tool, &activity.command) {
        (Some(tool), Some(command)) => Some(format!("{tool}: {command}")),
        (tool, command) => tool.clone().or_else(|| command.clone()),
    }
}

/// Says so if the session is close to the end of its context or of its quota.
pub fn limit(session: &Session) -> Option<String> {
    let activity = session.activity.as_ref()?;
    let context = activity
        .context_left
        .filter(|left| *left <= 15.0)
        .map(|left| format!("{left:.0}% of its context is left"));
    let quota = activity
        .quota_used
        .filter(|used| *used >= 85.0)
        .map(|used| {
            let wait = activity
                .quota_resets_at
                .zip(session.observed_at)
                .map(|(resets, now)| resets.duration_since(now).as_secs());
            format!(
                "{used:.0}% of its quota is used{}",
                wait.map(|wait| format!(", for another {}", time::brief(wait)))
                    .unwrap_or_default()
            )
        });
    [context, quota]
        .into_iter()
        .flatten()
        .reduce(|context, quota| format!("{context}; {quota}"))
}
