//! Turns one of Claude's records into a session.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::spec::NAME;
use crate::base::vocabulary::Vocabulary;
use crate::discover::evidence::RUNS_ELSEWHERE;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::json::Object;
use crate::input::registry::RegistryRecord;
use crate::os::Pid;
use crate::os::container;
use crate::session::{Hosting, Key, Session, Status, WaitingFor};

/// Only `<digits>.json` is ever opened, since the same directory holds the keys to the sockets.
pub fn is_record_name(name: &str) -> bool {
    name.strip_suffix(".json")
        .is_some_and(|stem| !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_digit()))
}

/// Gives `None` for the record of a process that has no session. `is_local` says whether a pid
/// domain, which names a machine and a pid namespace, is our own.
pub fn parse(
    record: &RegistryRecord<'_>,
    is_local: impl Fn(&str) -> bool,
) -> Result<Option<SessionReport>, Fault> {
    let fields = &record.fields;
    let Some(pid) = Pid::parse(record.name.trim_end_matches(".json")) else {
        return Err(Fault::Shape("its name is not a valid pid"));
    };
    if !has_session(fields) {
        return Ok(None);
    }
    let mut session = read_fields(fields);
    let domain = fields.get("pidDomain").exact();
    let proc_start = session.proc_start.as_deref();
    let evidence = match &domain {
        Some(domain) if !is_local(domain) => foreign_evidence(domain, proc_start),
        _ => local_evidence(proc_start, record.modified),
    };
    let identity = [session.id.as_deref(), proc_start, domain.as_deref()];
    session.key = Key::new(NAME, Some(pid), &identity);
    session.pid = Some(pid);
    session.uid = record.uid;
    session.record = Some(record.path.to_owned());
    if let Some(claimed) = fields.get("pid").pid()
        && claimed != pid
    {
        session.add_note(format!(
            "its record is named for pid {pid}, but says pid {claimed}"
        ));
    }
    Ok(Some(SessionReport::new(session, evidence)))
}

/// False for the background daemon, its workers and its unused spares, and for a terminal whose
/// session has become a background job.
fn has_session(fields: &Object<'_>) -> bool {
    let kind = fields.get("kind");
    let is_daemon = kind.is("daemon") || kind.is("daemon-worker");
    !is_daemon && !fields.get("spare").is_true() && fields.get("parkedJobId").is_null()
}

fn read_fields(fields: &Object<'_>) -> Session {
    let mut session = Session {
        agent: NAME.into(),
        id: fields.get("sessionId").text(),
        name: fields.get("name").text(),
        cwd: fields.get("cwd").path(),
        reported_status: fields.get("status").text(),
        waiting_for: fields.get("waitingFor").text().map(WaitingFor::parse),
        address: fields.get("messagingSocketPath").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        status_updated_at: fields.get("statusUpdatedAt").time(),
        kind: fields.get("kind").text(),
        entrypoint: fields.get("entrypoint").text(),
        version: fields.get("version").text(),
        peer_protocol: fields.get("peerProtocol").count(),
        name_source: fields.get("nameSource").text(),
        tmux: fields.get("tmux").text(),
        proc_start: fields
            .get("procStartFt")
            .text()
            .or_else(|| fields.get("procStart").text()),
        ..Session::default()
    };
    if let Some(word) = &session.reported_status {
        session.status = Status::parse(word).unwrap_or_default();
    }
    if session.kind.as_deref() == Some("bg") {
        session.local.hosting = Hosting::Daemon;
    }
    session.local.last_turn = finished_turn_start(&session, fields);
    session
}

/// When the last turn began, if that turn is over.
fn finished_turn_start(session: &Session, fields: &Object<'_>) -> Option<Timestamp> {
    let prompted = fields.get("promptedAt").time()?;
    let is_at_work = matches!(session.status, Status::Busy | Status::Waiting);
    if is_at_work || session.status_updated_at? <= prompted {
        return None;
    }
    Some(prompted)
}

/// The evidence for a process in another pid namespace. A domain has the machine's id second.
fn foreign_evidence(domain: &str, proc_start: Option<&str>) -> Evidence {
    let Some(ticks) = proc_start.and_then(|ticks| ticks.parse().ok()) else {
        return Evidence::Unverifiable(RUNS_ELSEWHERE);
    };
    let machine_id = domain.split(':').nth(1);
    Evidence::Elsewhere {
        ticks,
        is_on_this_machine: machine_id.is_some_and(container::is_this_machine),
    }
}

fn local_evidence(proc_start: Option<&str>, written: Option<Timestamp>) -> Evidence {
    if let Some(evidence) = proc_start.and_then(start_evidence) {
        return evidence;
    }
    written.map(Evidence::RunningAt).unwrap_or_default()
}

/// `procStart` is clock ticks on Linux, a `FILETIME` on Windows, and on macOS what `ps -o lstart`
/// prints in UTC.
fn start_evidence(proc_start: &str) -> Option<Evidence> {
    /// Older versions on Windows count from the year 1, in a time zone that they don't name. A
    /// `FILETIME` stays below this until the year 3185.
    const LOCAL_TIME: u64 = 500_000_000_000_000_000;

    match proc_start.parse() {
        Ok(LOCAL_TIME..) => None,
        Ok(ticks) => Some(Evidence::StartTicks(ticks)),
        Err(_) => parse_lstart(proc_start).map(Evidence::StartTime),
    }
}

fn parse_lstart(text: &str) -> Option<Timestamp> {
    let (_weekday, date) = text.split_once(' ')?;
    let date = DateTime::strptime("%b %e %H:%M:%S %Y", date).ok()?;
    Offset::UTC.to_timestamp(date).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_is_ticks_or_a_utc_date() {
        let time = |text: &str| Some(Evidence::StartTime(text.parse().unwrap()));
        assert_eq!(start_evidence("53035"), Some(Evidence::StartTicks(53035)));
        assert_eq!(
            start_evidence("Mon Mar  2 09:08:07 2026"),
            time("2026-03-02T09:08:07Z")
        );
        assert_eq!(
            start_evidence("Tue Aug 11 05:53:51 2026"),
            time("2026-08-11T05:53:51Z")
        );
        assert_eq!(start_evidence("639200000000000000"), None);
        assert_eq!(start_evidence("yesterday"), None);
    }
}
