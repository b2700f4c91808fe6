//! Turns Wolfpack's entries, one for each of its terminals, into sessions.
//!
//! An entry comes from the identity file, or from the broker, which knows the terminals that run.
//! An external id is the agent's own id for its session, and none leaves this file unredacted.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use super::spec::NAME;
use crate::base::error::Warning;
use crate::base::text;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::json::{self, Json, Object};
use crate::session::{Hosting, Key, LocalFacts, Parent, Session, Supervision, Supervisor};

/// The only version of Wolfpack's state files that is understood.
const SCHEMA_VERSION: i64 = 1;

/// Wolfpack shows this many characters at the start and at the end of an external id.
const SHOWN_AT_START: usize = 6;
const SHOWN_AT_END: usize = 4;
/// An id that is too short for that becomes at least this many stars.
const MIN_STARS: usize = 4;

/// The `sessions` field of one of Wolfpack's state files.
pub fn parse_state_file(text: &str) -> Result<Json<'_>, Fault> {
    let state = json::object(text)?;
    if state.get("schemaVersion").count() == Some(SCHEMA_VERSION) {
        Ok(state.get("sessions"))
    } else {
        Err(Fault::NewerVersion)
    }
}

/// Parses the entries that came from the file or socket at `origin`, which the user `uid` owns.
/// Bad entries are skipped, with one warning for them all.
pub fn parse_entries(
    entries: &[Json<'_>],
    origin: &Path,
    uid: Option<u32>,
    warnings: &mut Vec<Warning>,
    parse: fn(&Object<'_>) -> Option<SessionReport>,
) -> Vec<SessionReport> {
    let mut reports = Vec::new();
    for entry in entries {
        if let Some(mut report) = parse(&entry.object()) {
            report.record = Some(origin.to_owned());
            report.uid = uid;
            reports.push(report);
        }
    }
    let total = entries.len();
    let skipped = total - reports.len();
    if skipped > 0 {
        let cause = format!("skipped {skipped} of {total} entries, which have no session id");
        warnings.push(Warning {
            is_partial: true,
            ..Warning::new(origin, cause)
        });
    }
    reports
}

/// Parses an entry of the identity file, which says nothing about the terminal's process.
pub fn parse_identity_entry(entry: &Object<'_>) -> Option<SessionReport> {
    let identity = TerminalIdentity {
        id: entry.get("wolfpackSessionId").text()?,
        name: entry.get("wolfpackSessionName").text(),
        agent_kind: entry.get("agentKind").text(),
        external_id: entry.get("externalAgent").object().get("id").exact(),
    };
    let parent = entry.get("parentSession").object();
    let session = Session {
        cwd: entry.get("projectPath").path(),
        started_at: entry.get("createdAt").time(),
        updated_at: entry.get("updatedAt").time(),
        parent: Parent::named(
            parent.get("wolfpackSessionId").text(),
            parent.get("wolfpackSessionName").text(),
        ),
        ..identity.into_session()
    };
    Some(SessionReport::new(session, Evidence::default()))
}

/// Parses an entry of the broker's list. The entry's `command` may hold a prompt, so it is not
/// read, and only four variables of its `env` are.
pub fn parse_broker_entry(entry: &Object<'_>) -> Option<SessionReport> {
    let environment = TerminalEnvironment::parse(entry.get("env"));
    let identity = TerminalIdentity {
        id: entry.get("id").text()?,
        name: entry.get("name").text(),
        agent_kind: environment.text("WOLFPACK_AGENT_KIND"),
        external_id: environment.exact("WOLFPACK_EXTERNAL_AGENT_ID"),
    };
    let pid = entry.get("pid").pid();
    let started_at = entry.get("started_at_ms").time();
    let mut session = Session {
        pid,
        cwd: entry.get("cwd").path(),
        started_at,
        parent: Parent::named(
            environment.text("WOLFPACK_PARENT_SESSION_ID"),
            environment.text("WOLFPACK_PARENT_SESSION_NAME"),
        ),
        ..identity.into_session()
    };
    Arc::make_mut(session.supervision.as_mut()?).wrapper = pid;

    let evidence = if entry.get("alive").is_false() {
        Evidence::Ended("Wolfpack's broker says that it has exited")
    } else if pid.is_none() {
        Evidence::Unverifiable("Wolfpack's broker gives no pid for it")
    } else {
        // Without a start time, any process that has the pid is accepted.
        Evidence::ReportedByParent(started_at.unwrap_or(Timestamp::MAX))
    };
    Some(SessionReport::new(session, evidence))
}

/// Adds what the broker knows of a terminal to the identity file's report of it.
pub fn merge_from_broker(recorded: &mut SessionReport, live: &SessionReport) {
    recorded.pid = live.pid;
    recorded.evidence = live.evidence;
    fill_if_missing(&mut recorded.cwd, &live.cwd);
    if let Some(recorded) = &mut recorded.supervision
        && let Some(live) = &live.supervision
    {
        let recorded = Arc::make_mut(recorded);
        recorded.wrapper = live.wrapper;
        fill_if_missing(&mut recorded.name, &live.name);
        fill_if_missing(&mut recorded.external_id, &live.external_id);
    }
}

fn fill_if_missing<T: Clone>(value: &mut Option<T>, fallback: &Option<T>) {
    if value.is_none() {
        value.clone_from(fallback);
    }
}

/// What both the identity file and the broker say about a terminal.
struct TerminalIdentity<'a> {
    id: String,
    name: Option<String>,
    agent_kind: Option<String>,
    /// The agent's own id for its session, before it is redacted.
    external_id: Option<Cow<'a, str>>,
}

impl TerminalIdentity<'_> {
    fn into_session(self) -> Session {
        let supervision = Supervision {
            id: Some(self.id.clone()),
            name: self.name,
            external_id: self.external_id.as_deref().and_then(redact),
            supervisor: Some(Supervisor::Wolfpack),
            ..Supervision::default()
        };
        Session {
            key: Key::new(NAME, None, &[Some(&self.id)]),
            agent: match self.agent_kind {
                Some(kind) => kind.into(),
                None => "unknown".into(),
            },
            id: Some(self.id),
            local: LocalFacts {
                hosting: Hosting::Terminal,
                ..LocalFacts::default()
            },
            supervision: Some(Arc::new(supervision)),
            ..Session::default()
        }
    }
}

/// A terminal's variables, which the broker lists as `[name, value]` pairs.
struct TerminalEnvironment<'a> {
    pairs: Vec<Vec<Json<'a>>>,
}

impl<'a> TerminalEnvironment<'a> {
    fn parse(list: Json<'a>) -> Self {
        let items = list.items().unwrap_or_default();
        let pairs = items.into_iter().filter_map(Json::items).collect();
        Self { pairs }
    }

    /// The last value that is listed for a variable.
    fn exact(&self, name: &str) -> Option<Cow<'a, str>> {
        let has_name = |pair: &&Vec<Json<'a>>| pair.first().is_some_and(|key| key.is(name));
        let pair = self.pairs.iter().rfind(has_name)?;
        pair.get(1)?.exact()
    }

    /// The same value, cleaned so that it can be shown.
    fn text(&self, name: &str) -> Option<String> {
        text::clean(&self.exact(name)?)
    }
}

/// Hides the middle of an id by Wolfpack's own rule, which counts UTF-16 units.
fn redact(id: &str) -> Option<String> {
    let units: Vec<u16> = id.trim().encode_utf16().collect();
    if units.is_empty() {
        return None;
    }
    if units.len() <= SHOWN_AT_START + SHOWN_AT_END {
        return Some("*".repeat(units.len().max(MIN_STARS)));
    }
    let start = String::from_utf16_lossy(&units[..SHOWN_AT_START]);
    let end = String::from_utf16_lossy(&units[units.len() - SHOWN_AT_END..]);
    text::clean(&format!("{start}...{end}"))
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
