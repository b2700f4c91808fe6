//! Turns Wolfpack's entries into sessions. No external id leaves this file in the clear.

use std::path::Path;
use std::sync::Arc;

use super::spec::NAME;
use crate::base::error::Warning;
use crate::base::text;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::json::{self, Json, Object};
use crate::session::{Hosting, Key, Local, Parent, Session, Supervision, Supervisor};

/// An entry of the identity file.
pub fn from_identity(entry: &Object<'_>) -> Option<SessionReport> {
    let parent = entry.get("parentSession").object();
    let external_id = entry.get("externalAgent").object().get("id").exact();
    let session = Session {
        cwd: entry.get("projectPath").path(),
        started_at: entry.get("createdAt").time(),
        updated_at: entry.get("updatedAt").time(),
        parent: Parent::named(
            parent.get("wolfpackSessionId").text(),
            parent.get("wolfpackSessionName").text(),
        ),
        ..terminal(
            entry.get("wolfpackSessionId").text()?,
            entry.get("wolfpackSessionName").text(),
            entry.get("agentKind").text(),
            external_id.as_deref(),
        )
    };
    Some(SessionReport::new(session, Evidence::default()))
}

/// An entry of the broker's list. Its `command` may hold a prompt and is not read; of its `env`, four values are.
pub fn from_broker(entry: &Object<'_>) -> Option<SessionReport> {
    let pairs: Vec<_> = entry
        .get("env")
        .items()
        .into_iter()
        .flatten()
        .filter_map(|pair| pair.items())
        .collect();
    let variable = |name: &str| {
        pairs
            .iter()
            .rfind(|pair| pair.first().is_some_and(|key| key.is(name)))?
            .get(1)?
            .exact()
    };
    let cleaned = |name: &str| text::clean(&variable(name)?);
    let pid = entry.get("pid").pid();
    let started_at = entry.get("started_at_ms").time();
    let external_id = variable("WOLFPACK_EXTERNAL_AGENT_ID");
    let evidence = match pid {
        _ if entry.get("alive").is_false() => {
            Evidence::Ended("Wolfpack's broker says that it has exited")
        }
        Some(_) => Evidence::Vouched(started_at.unwrap_or(jiff::Timestamp::MAX)),
        None => Evidence::Unverifiable("Wolfpack's broker gives no pid for it"),
    };
    let mut session = Session {
        pid,
        cwd: entry.get("cwd").path(),
        started_at,
        parent: Parent::named(
            cleaned("WOLFPACK_PARENT_SESSION_ID"),
            cleaned("WOLFPACK_PARENT_SESSION_NAME"),
        ),
        ..terminal(
            entry.get("id").text()?,
            entry.get("name").text(),
            cleaned("WOLFPACK_AGENT_KIND"),
            external_id.as_deref(),
        )
    };
    Arc::make_mut(session.supervision.as_mut()?).wrapper = pid;
    Some(SessionReport::new(session, evidence))
}

/// Adds to a recorded terminal what the broker knows of it.
pub fn complete(recorded: &mut SessionReport, live: &SessionReport) {
    recorded.pid = live.pid;
    recorded.evidence = live.evidence;
    recorded.cwd = recorded.cwd.take().or_else(|| live.cwd.clone());
    if let (Some(recorded), Some(live)) = (
        recorded.supervision.as_mut().map(Arc::make_mut),
        &live.supervision,
    ) {
        recorded.wrapper = live.wrapper;
        recorded.name = recorded.name.take().or_else(|| live.name.clone());
        recorded.external_id = recorded
            .external_id
            .take()
            .or_else(|| live.external_id.clone());
    }
}

fn terminal(
    id: String,
    name: Option<String>,
    kind: Option<String>,
    external_id: Option<&str>,
) -> Session {
    let supervision = Supervision {
        id: Some(id.clone()),
        name,
        external_id: external_id.and_then(redact),
        supervisor: Some(Supervisor::Wolfpack),
        ..Supervision::default()
    };
    Session {
        key: Key::new(NAME, None, &[Some(&id)]),
        agent: kind.map_or("unknown".into(), Into::into),
        id: Some(id),
        local: Local {
            hosting: Hosting::Terminal,
            ..Local::default()
        },
        supervision: Some(Arc::new(supervision)),
        ..Session::default()
    }
}

/// Wolfpack's own rule, which counts UTF-16 units.
fn redact(id: &str) -> Option<String> {
    let units: Vec<u16> = id.trim().encode_utf16().collect();
    let part = String::from_utf16_lossy;
    match units.len() {
        0 => None,
        length @ ..=10 => Some("*".repeat(length.max(4))),
        length => text::clean(&format!(
            "{}...{}",
            part(&units[..6]),
            part(&units[length - 4..])
        )),
    }
}

/// The `sessions` of one of Wolfpack's state files.
pub fn versioned(text: &str) -> Result<Json<'_>, Fault> {
    let top = json::object(text)?;
    if top.get("schemaVersion").count() == Some(1) {
        Ok(top.get("sessions"))
    } else {
        Err(Fault::NewerVersion)
    }
}

/// A bad entry costs only itself, and all of them together one warning.
pub fn parse_entries(
    entries: &[Json<'_>],
    origin: &Path,
    uid: Option<u32>,
    warnings: &mut Vec<Warning>,
    parse: fn(&Object<'_>) -> Option<SessionReport>,
) -> Vec<SessionReport> {
    let parsed = entries.iter().filter_map(|entry| parse(&entry.object()));
    let mut reports: Vec<_> = parsed.collect();
    for report in &mut reports {
        report.record = Some(origin.to_owned());
        report.uid = uid;
    }
    if reports.len() < entries.len() {
        let cause = format!(
            "skipped {} of {} entries, for want of a session id",
            entries.len() - reports.len(),
            entries.len()
        );
        warnings.push(Warning {
            is_partial: true,
            ..Warning::new(origin, cause)
        });
    }
    reports
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redaction_follows_wolfpack() {
        for (id, redacted) in [
            ("ab", "****"),
            ("0123456789", "**********"),
            (" conv-0123456789abcdef ", "conv-0...cdef"),
            ("🚀🚀🚀🚀🚀a", "🚀🚀🚀...\u{fffd}🚀a"),
        ] {
            assert_eq!(redact(id).as_deref(), Some(redacted));
        }
    }
}
