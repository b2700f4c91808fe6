//! Makes a session's activity from the summary of its log.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use super::paths::{keep_first_of_each, resolved, shell_writes, shown};
use crate::base::parallel::lock;
use crate::base::text;
use crate::collect::place::PathResolver;
use crate::discover::{Request, Scan};
use crate::session::{Activity, Fields, Lookups, Session, Status, TurnError, Write};
use crate::transcript::{LIMIT, LogSummary, MAX_WRITES};

/// Gives a session the activity that its summary and its status add up to.
pub fn add_activity(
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
