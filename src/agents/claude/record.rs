//! Turns one of Claude's records into a session.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

use super::spec::NAME;
use crate::base::vocabulary::Vocabulary;
use crate::discover::evidence::ELSEWHERE;
use crate::discover::{Evidence, SessionReport};
use crate::input::Fault;
use crate::input::registry::Record;
use crate::os::Pid;
use crate::os::container;
use crate::session::{Hosting, Key, Local, Notes, Session, Status, WaitingFor};

/// Only `<digits>.json` is ever opened: the same directory holds the sockets' keys.
pub fn is_record_name(name: &str) -> bool {
    name.strip_suffix(".json")
        .is_some_and(|stem| !stem.is_empty() && stem.bytes().all(|byte| byte.is_ascii_digit()))
}

/// `None` for the background daemon, its workers, its unused spares, and a terminal whose session has become a job.
pub fn parse(
    record: &Record<'_>,
    is_local: impl Fn(&str) -> bool,
) -> Result<Option<SessionReport>, Fault> {
    let fields = &record.fields;
    let pid = Pid::parse(record.name.trim_end_matches(".json"))
        .ok_or(Fault::Shape("its name is not a valid pid"))?;
    let id = fields.get("sessionId").text();
    let kind = fields.get("kind").text();
    if matches!(kind.as_deref(), Some("daemon" | "daemon-worker"))
        || fields.get("spare").is_true()
        || !fields.get("parkedJobId").is_null()
    {
        return Ok(None);
    }
    let proc_start = fields.get("procStart").text();
    let domain = fields.get("pidDomain").exact();
    let evidence = match &domain {
        Some(domain) if !is_local(domain) => {
            match proc_start.as_deref().and_then(|ticks| ticks.parse().ok()) {
                Some(ticks) => Evidence::Elsewhere {
                    ticks,
                    is_on_this_machine: domain
                        .split(':')
                        .nth(1)
                        .is_some_and(container::is_this_machine),
                },
                None => Evidence::Unverifiable(ELSEWHERE),
            }
        }
        _ => proc_start
            .as_deref()
            .and_then(start_evidence)
            .or(record.modified.map(Evidence::RunningAt))
            .unwrap_or_default(),
    };
    let reported_status = fields.get("status").text();
    let status = reported_status
        .as_deref()
        .and_then(|word| Status::parse(word).ok())
        .unwrap_or_default();
    let is_at_work = matches!(status, Status::Busy | Status::Waiting);
    let status_updated_at = fields.get("statusUpdatedAt").time();
    let last_turn = fields
        .get("promptedAt")
        .time()
        .filter(|prompted| !is_at_work && status_updated_at > Some(*prompted));
    let other_pid = fields.get("pid").pid().filter(|claimed| *claimed != pid);
    let session = Session {
        key: Key::new(
            NAME,
            Some(pid),
            &[id.as_deref(), proc_start.as_deref(), domain.as_deref()],
        ),
        agent: NAME.into(),
        id,
        name: fields.get("name").text(),
        pid: Some(pid),
        local: Local {
            hosting: if kind.as_deref() == Some("bg") {
                Hosting::Daemon
            } else {
                Hosting::Own
            },
            last_turn,
            ..Local::default()
        },
        cwd: fields.get("cwd").path(),
        status,
        reported_status,
        waiting_for: fields.get("waitingFor").text().map(WaitingFor::parse),
        address: fields.get("messagingSocketPath").path(),
        started_at: fields.get("startedAt").time(),
        updated_at: fields.get("updatedAt").time(),
        status_updated_at,
        kind,
        entrypoint: fields.get("entrypoint").text(),
        version: fields.get("version").text(),
        peer_protocol: fields.get("peerProtocol").count(),
        name_source: fields.get("nameSource").text(),
        tmux: fields.get("tmux").text(),
        proc_start,
        uid: Some(record.uid),
        record: Some(record.path.to_owned()),
        note: other_pid
            .map(|other| {
                Notes::one(format!(
                    "its record is named for pid {pid}, but says pid {other}"
                ))
            })
            .unwrap_or_default(),
        ..Session::default()
    };
    Ok(Some(SessionReport::new(session, evidence)))
}

/// `procStart` is clock ticks on Linux, and on macOS what `ps -o lstart` prints in UTC.
fn start_evidence(proc_start: &str) -> Option<Evidence> {
    proc_start
        .parse()
        .map(Evidence::StartTicks)
        .ok()
        .or_else(|| lstart(proc_start).map(Evidence::StartTime))
}

fn lstart(text: &str) -> Option<Timestamp> {
    let (_weekday, date) = text.split_once(' ')?;
    Offset::UTC
        .to_timestamp(DateTime::strptime("%b %e %H:%M:%S %Y", date).ok()?)
        .ok()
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
        assert_eq!(start_evidence("yesterday"), None);
    }
}
