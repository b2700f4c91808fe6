//! Asks Wolfpack's broker for its sessions. This is squadrant's only connection, and it changes nothing.

use std::fs;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::entry::{self, parse_entries};
use super::spec::{LIMIT, NAME};
use crate::base::error::Warning;
use crate::discover::{Findings, SessionReport};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::os::streams::{self, LocalStream};
use crate::os::{self, files};
use crate::session::{Source, SourceState};

/// For all sockets together. It leaves the rest of a listing room within a quarter of a second.
const PATIENCE: Duration = Duration::from_millis(230);

const REQUEST: &str = r#"{"id":1,"method":"list_sessions","params":{}}"#;
const REQUEST_FRAME: u8 = 1;
const RESPONSE_FRAME: u8 = 2;
const LAST_FRAME_KIND: u8 = 5;

pub enum Answer {
    Listed(Vec<SessionReport>),
    /// The socket is there, and nobody listens: the broker has died, and its sessions with it.
    Refused,
    Failed,
    Absent,
}

/// A service and a shell can differ on `XDG_RUNTIME_DIR`, so both defaults are tried.
fn sockets(context: &Context) -> Vec<PathBuf> {
    let runtime = context
        .path_var("XDG_RUNTIME_DIR")
        .map(|directory| directory.join("wolfpack-broker.sock"));
    let defaults: Vec<_> = runtime
        .into_iter()
        .chain(context.in_home(".wolfpack/broker.sock"))
        .collect();
    let chosen = context
        .path_var("WOLFPACK_BROKER_SOCKET")
        .filter(|chosen| !defaults.contains(chosen));
    chosen.into_iter().chain(defaults).collect()
}

pub fn ask(context: &Context, findings: &mut Findings) -> Answer {
    let deadline = Instant::now() + PATIENCE;
    let mut answer = Answer::Absent;
    for path in sockets(context) {
        let source = Source {
            note: Some("broker".to_owned()),
            ..Source::new(NAME, Some(&path), &[])
        };
        match list(&path, deadline, &mut findings.warnings) {
            Ok(Some(terminals)) => {
                findings.record(source, Ok(terminals.len()));
                return Answer::Listed(terminals);
            }
            Ok(None) => {
                let note = Some("the broker is not running; its socket is left over".to_owned());
                findings.sources.push(Source {
                    state: SourceState::Unreadable,
                    note,
                    ..source
                });
                answer = Answer::Refused;
            }
            Err(Fault::Absent) => findings.sources.push(source),
            Err(fault) => {
                findings.record(source, Err(fault));
                return Answer::Failed;
            }
        }
    }
    answer
}

/// The broker's terminals, or `None` if it refuses the connection.
fn list(
    path: &Path,
    deadline: Instant,
    warnings: &mut Vec<Warning>,
) -> Result<Option<Vec<SessionReport>>, Fault> {
    let metadata = fs::metadata(path)?;
    if !files::is_socket(&metadata) {
        return Err(Fault::Shape("not a socket"));
    }
    let mut stream = match streams::connect_without_waiting(path) {
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
            return refusal(os::BUSY_SOCKETS_REFUSE, is_broker_running).map(|()| None);
        }
        connected => connected.map_err(explain)?,
    };
    let length = (REQUEST.len() as u32).to_be_bytes();
    stream
        .write_all(&[&[REQUEST_FRAME], &length[..], REQUEST.as_bytes()].concat())
        .map_err(explain)?;

    let text = read_reply(BufReader::new(Timed { stream, deadline }))?;
    let reply = json::object(&text)?;
    let entries = reply
        .get("payload")
        .object()
        .get("sessions")
        .items()
        .filter(|_| reply.get("status").is("ok"));
    let entries = entries.ok_or(Fault::Shape("the broker answered with no list of sessions"))?;
    Ok(Some(parse_entries(
        &entries,
        path,
        Some(files::owner(&metadata)),
        warnings,
        entry::from_broker,
    )))
}

/// Whether a refused connection means that nobody listens. On macOS a hung broker refuses too, once its backlog is full.
fn refusal(
    busy_sockets_refuse: bool,
    is_broker_running: impl FnOnce() -> bool,
) -> Result<(), Fault> {
    if busy_sockets_refuse && is_broker_running() {
        Err(Fault::Shape("the broker runs, but takes no connection"))
    } else {
        Ok(())
    }
}

fn is_broker_running() -> bool {
    os::pids()
        .into_iter()
        .any(|pid| os::is_mine(pid) && os::program(pid, |name| name == "wolfpack-broker").is_some())
}

/// The response to the request. A frame is a kind, a big-endian length and a payload; events may come first.
pub fn read_reply(mut stream: impl Read) -> Result<String, Fault> {
    loop {
        let mut header = [0; 5];
        stream.read_exact(&mut header).map_err(explain)?;
        let [kind, length @ ..] = header;
        let length = u64::from(u32::from_be_bytes(length));
        if !(REQUEST_FRAME..=LAST_FRAME_KIND).contains(&kind) {
            return Err(Fault::Shape("the broker's reply is not in its protocol"));
        }
        if length > LIMIT {
            return Err(Fault::TooLarge { limit: LIMIT });
        }
        let mut payload = vec![0; length as usize];
        stream.read_exact(&mut payload).map_err(explain)?;
        let text = String::from_utf8_lossy(&payload);
        if kind == RESPONSE_FRAME && json::object(&text)?.get("id").count() == Some(1) {
            return Ok(text.into_owned());
        }
    }
}

fn explain(error: io::Error) -> Fault {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            Fault::Shape("the broker did not answer in time")
        }
        ErrorKind::UnexpectedEof => {
            Fault::Shape("the broker hung up before its reply was complete")
        }
        _ => error.into(),
    }
}

/// A stream with one deadline for all its reads, so that a trickle can't stretch the wait.
struct Timed {
    stream: LocalStream,
    deadline: Instant,
}

impl Read for Timed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let left = self.deadline.saturating_duration_since(Instant::now());
        if left.is_zero() {
            return Err(ErrorKind::TimedOut.into());
        }
        // macOS refuses this once the broker has hung up, and then the read can't block.
        let _ = self.stream.set_read_timeout(Some(left));
        self.stream.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_a_death_unless_a_running_broker_could_have_given_it() {
        assert!(refusal(false, || true).is_ok() && refusal(true, || false).is_ok());
        assert!(refusal(true, || true).is_err());
    }
}
