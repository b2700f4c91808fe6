//! Asks Wolfpack's broker for its sessions, over the only connection that squadrant makes.

use std::fs;
use std::io::{self, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::entry::{self, parse_entries};
use super::spec::{MAX_BYTES, NAME};
use crate::base::error::Warning;
use crate::discover::{Findings, SessionReport};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::os::streams::{self, LocalStream};
use crate::os::{self, SocketEntry, files, sockets};
use crate::session::{Source, SourceState};

/// The broker's time to answer, from when it has the request. A listing waits for one broker at
/// most, and so still fits in a quarter of a second.
const TIMEOUT: Duration = Duration::from_millis(230);
/// The most that is read after the deadline, so that a flood of events ends. A socket's buffer is
/// smaller by default.
const OVERDUE_BYTES_LIMIT: usize = 256 << 10;

/// The only request that is ever sent, which changes nothing.
const REQUEST: &str = r#"{"id":1,"method":"list_sessions","params":{}}"#;
const REQUEST_ID: i64 = 1;

// A frame is a byte for its kind, the length of its payload in four big-endian bytes, and that
// payload.
const FRAME_HEADER_LENGTH: usize = 5;
const REQUEST_FRAME: u8 = 1;
const RESPONSE_FRAME: u8 = 2;
const LAST_FRAME_KIND: u8 = 5;

/// The result of asking the broker.
pub enum Answer {
    /// The broker listed these terminals.
    Listed(Vec<SessionReport>),
    /// The socket is there, and nobody listens: the broker has died, and its sessions with it.
    Refused,
    /// The broker may be running, but gave no usable answer.
    Failed,
    /// There is no socket.
    Absent,
}

/// The result of asking at one socket that exists.
enum SocketAnswer {
    Listed(Vec<SessionReport>),
    Refused,
}

/// Tries each socket until a broker answers or fails, and records each one tried in `findings`.
pub fn ask(context: &Context, findings: &mut Findings) -> Answer {
    let mut answer = Answer::Absent;
    for path in socket_paths(context) {
        let mut source = Source::new(NAME, Some(&path), &[]);
        source.note = Some("broker".to_owned());
        match ask_socket(&path, &mut findings.warnings) {
            Ok(SocketAnswer::Listed(terminals)) => {
                findings.add_source(source, Ok(terminals.len()));
                return Answer::Listed(terminals);
            }
            Ok(SocketAnswer::Refused) => {
                source.state = SourceState::Unreadable;
                source.note = Some("the broker is not running; its socket is left over".to_owned());
                findings.sources.push(source);
                answer = Answer::Refused;
            }
            Err(Fault::Absent) => findings.sources.push(source),
            Err(fault) => {
                findings.add_source(source, Err(fault));
                return Answer::Failed;
            }
        }
    }
    answer
}

/// Where the broker may listen. A service and a shell can differ on `XDG_RUNTIME_DIR`, so both
/// defaults are tried.
fn socket_paths(context: &Context) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    if let Some(directory) = context.path_var("XDG_RUNTIME_DIR") {
        paths.push(directory.join("wolfpack-broker.sock"));
    }
    if let Some(path) = context.in_home(".wolfpack/broker.sock") {
        paths.push(path);
    }
    if let Some(chosen) = context.path_var("WOLFPACK_BROKER_SOCKET")
        && !paths.contains(&chosen)
    {
        paths.insert(0, chosen);
    }
    paths
}

fn ask_socket(path: &Path, warnings: &mut Vec<Warning>) -> Result<SocketAnswer, Fault> {
    if sockets::look_up(path)? == SocketEntry::Other {
        return Err(Fault::Shape("not a socket"));
    }
    let mut stream = match streams::connect_without_waiting(path) {
        Ok(stream) => stream,
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => {
            return interpret_refusal(os::BUSY_SOCKETS_REFUSE, is_broker_running);
        }
        Err(error) => return Err(to_fault(error)),
    };
    stream.write_all(&request_frame()).map_err(to_fault)?;
    let text = read_reply(BufReader::new(TimedStream::new(stream, TIMEOUT)))?;

    let reply = json::object(&text)?;
    let entries = match reply.get("payload").object().get("sessions").items() {
        Some(entries) if reply.get("status").is("ok") => entries,
        _ => return Err(Fault::Shape("the broker answered with no list of sessions")),
    };
    let owner = files::owner(&fs::metadata(path)?);
    let terminals = parse_entries(&entries, path, owner, warnings, entry::parse_broker_entry);
    Ok(SocketAnswer::Listed(terminals))
}

/// A refused connection usually means that nobody listens. On macOS a hung broker refuses too,
/// once its backlog is full.
fn interpret_refusal(
    busy_sockets_refuse: bool,
    is_broker_running: impl FnOnce() -> bool,
) -> Result<SocketAnswer, Fault> {
    if busy_sockets_refuse && is_broker_running() {
        Err(Fault::Shape("the broker runs, but takes no connection"))
    } else {
        Ok(SocketAnswer::Refused)
    }
}

fn is_broker_running() -> bool {
    for pid in os::pids() {
        if os::is_mine(pid) && os::program(pid, |name| name == "wolfpack-broker").is_some() {
            return true;
        }
    }
    false
}

fn request_frame() -> Vec<u8> {
    let length = (REQUEST.len() as u32).to_be_bytes();
    [&[REQUEST_FRAME], &length[..], REQUEST.as_bytes()].concat()
}

/// Reads frames up to the response to the request, and returns its text. Events may come first.
pub fn read_reply(mut stream: impl Read) -> Result<String, Fault> {
    loop {
        let mut header = [0; FRAME_HEADER_LENGTH];
        stream.read_exact(&mut header).map_err(to_fault)?;
        let [kind, length @ ..] = header;
        let length = u64::from(u32::from_be_bytes(length));
        if !(REQUEST_FRAME..=LAST_FRAME_KIND).contains(&kind) {
            return Err(Fault::Shape("the broker's reply is not in its protocol"));
        }
        if length > MAX_BYTES {
            return Err(Fault::TooLarge { limit: MAX_BYTES });
        }
        let mut payload = vec![0; length as usize];
        stream.read_exact(&mut payload).map_err(to_fault)?;
        let text = String::from_utf8_lossy(&payload);
        if kind == RESPONSE_FRAME && json::object(&text)?.get("id").count() == Some(REQUEST_ID) {
            return Ok(text.into_owned());
        }
    }
}

fn to_fault(error: io::Error) -> Fault {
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
struct TimedStream {
    stream: LocalStream,
    deadline: Instant,
    /// How much has been read since the deadline.
    overdue_bytes: usize,
}

impl TimedStream {
    fn new(stream: LocalStream, timeout: Duration) -> Self {
        Self {
            stream,
            deadline: Instant::now() + timeout,
            overdue_bytes: 0,
        }
    }

    /// Reads what has already arrived, without waiting. On a busy machine the deadline can pass
    /// while this process is off the CPU, although the broker answered in time.
    fn read_overdue(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.overdue_bytes >= OVERDUE_BYTES_LIMIT {
            return Err(ErrorKind::TimedOut.into());
        }
        self.stream.set_nonblocking(true)?;
        let length = self.stream.read(buffer)?;
        self.overdue_bytes += length;
        Ok(length)
    }
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return self.read_overdue(buffer);
        }
        // macOS refuses a timeout once the broker has hung up, and then the read can't block.
        let _ = self.stream.set_read_timeout(Some(time_left));
        self.stream.read(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_is_a_death_unless_a_running_broker_could_have_given_it() {
        assert!(interpret_refusal(false, || true).is_ok());
        assert!(interpret_refusal(true, || false).is_ok());
        assert!(interpret_refusal(true, || true).is_err());
    }

    #[test]
    #[cfg(unix)]
    fn after_the_deadline_only_what_has_arrived_is_read() {
        let (ours, mut broker) = LocalStream::pair().unwrap();
        broker.write_all(b"reply").unwrap();
        let mut stream = TimedStream::new(ours, Duration::ZERO);
        let mut arrived = Vec::new();
        let error = stream.read_to_end(&mut arrived).unwrap_err();
        assert_eq!(arrived, b"reply");
        assert_eq!(error.kind(), ErrorKind::WouldBlock);
    }

    #[test]
    #[cfg(unix)]
    fn after_the_deadline_a_flood_is_cut_off() {
        let (ours, mut broker) = LocalStream::pair().unwrap();
        let mut stream = TimedStream::new(ours, Duration::ZERO);
        let mut chunk = [0; 1024];
        for _ in 0..OVERDUE_BYTES_LIMIT / chunk.len() {
            broker.write_all(&chunk).unwrap();
            stream.read_exact(&mut chunk).unwrap();
        }
        broker.write_all(&chunk).unwrap();
        let error = stream.read(&mut chunk).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    }
}
