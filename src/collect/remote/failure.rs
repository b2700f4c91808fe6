//! Why a host gave no rows, and what to do about it.

use std::io;

use crate::base::{error, text};
use crate::input::Fault;
use crate::input::file::MIB;
use crate::input::json::MAX_MEMBERS;
use crate::session::Hosts;

pub const MAX_REPLY_BYTES: usize = 64 * MIB as usize;

#[derive(Debug)]
pub enum HostFailure {
    /// ssh could not be started.
    Start(io::Error),
    /// ssh ended before the reply did, with this on its standard error.
    Closed(String),
    TimedOut,
    Oversized,
    /// The program there failed.
    Exited {
        status: Option<u8>,
        /// The first line of its error.
        message: Option<String>,
    },
    /// The reply is not what squadrant prints.
    Garbled(Fault),
}

/// The exit code with which a shell says that it found no such program.
const COMMAND_NOT_FOUND: u8 = 127;
const IF_OTHER_PROGRAM: &str = "name this one with --remote-program";

/// Pieces of ssh's messages, each with its cause and remedy. The first that occurs decides, since
/// a jump host's trouble ends in a closed connection too.
const DIAGNOSES: &[(&str, &str)] = &[
    (
        "Could not resolve hostname",
        "no such host; check the name, or add it to ~/.ssh/config",
    ),
    (
        "HOST IDENTIFICATION HAS CHANGED",
        "its host key has changed; `ssh HOST` says more",
    ),
    (
        "Host key verification failed",
        "its host key, or its jump host's, is not known; run `ssh HOST` once to check it",
    ),
    (
        "Permission denied (",
        "no key was accepted, and squadrant never prompts; \
         load one with ssh-add, or install one with ssh-copy-id",
    ),
    (
        "Too many authentication failures",
        "no key was accepted; name the right one as IdentityFile in ~/.ssh/config",
    ),
    (
        "open failed",
        "its jump host can't reach it; try `ssh HOST`",
    ),
    (
        "Connection refused",
        "the connection was refused; check that it runs sshd, and on which port",
    ),
    (
        "No route to host",
        "it can't be reached; check that it is up",
    ),
    (
        "Network is unreachable",
        "it can't be reached; check the network",
    ),
];

/// ssh says these when a login has failed. After a few of those, sshd locks the address out, even
/// with the right key.
const LOGIN_FAILURES: &[&str] = &[
    "Permission denied (",
    "Too many authentication failures",
    "Host key verification failed",
    "HOST IDENTIFICATION HAS CHANGED",
];

/// ssh says these when the server hangs up before it has introduced itself.
const EARLY_HANG_UPS: &[&str] = &[
    "exchange_identification: ",
    "banner exchange: Connection to",
];

/// squadrant says these of a command, a flag, a value or a column that it doesn't have.
const TOO_OLD: &[&str] = &[
    "unrecognized subcommand",
    "unexpected argument",
    "invalid value",
    "unknown column",
];

impl HostFailure {
    /// Whether the server turned the connection away, as sshd does while more than ten log in.
    pub fn is_turned_away(&self) -> bool {
        match self {
            Self::Closed(stderr) => {
                diagnose(stderr).is_none() && contains_any(stderr, EARLY_HANG_UPS)
            }
            _ => false,
        }
    }

    /// Whether the host refused our key, or we refused the host's.
    pub fn is_login_failure(&self) -> bool {
        matches!(self, Self::Closed(stderr) if contains_any(stderr, LOGIN_FAILURES))
    }

    /// The exit code of the program there, if it ran and failed.
    pub fn exit_code(&self) -> Option<u8> {
        match self {
            Self::Exited { status, .. } => *status,
            _ => None,
        }
    }

    /// The cause and the remedy.
    pub fn explain(&self, hosts: &Hosts, host: &str) -> String {
        let program = text::escape(&hosts.program);
        match self {
            Self::Start(error) => explain_start(error, &text::escape(&hosts.ssh.0)),
            Self::Closed(_) if self.is_turned_away() => format!(
                "the host or its jump host keeps closing the connection; \
                 try `ssh {host}`, or fewer hosts"
            ),
            Self::Closed(stderr) => explain_closed(stderr, host),
            Self::TimedOut => {
                let seconds = hosts.timeout.as_secs_f64();
                format!("no answer in {seconds}s; try `ssh {host}`, or a longer --host-timeout")
            }
            Self::Oversized => {
                let mebibytes = MAX_REPLY_BYTES / MIB as usize;
                format!(
                    "its answer is over the limit of {mebibytes} MiB or {MAX_MEMBERS} rows; \
                     ask for fewer columns or sessions"
                )
            }
            Self::Exited { status, message } => {
                explain_exit(*status, message.as_deref(), &program, host)
            }
            Self::Garbled(fault) => {
                // The usual words for this fault speak of a file.
                let fault = match fault {
                    Fault::Empty => &Fault::Shape("it is empty"),
                    other => other,
                };
                format!(
                    "its answer is not squadrant's ({fault}); \
                     if {program} is another program there, {IF_OTHER_PROGRAM}"
                )
            }
        }
    }
}

fn explain_start(error: &io::Error, ssh: &str) -> String {
    if error.kind() == io::ErrorKind::NotFound {
        format!("{ssh} is not installed here; install OpenSSH, or set SQUADRANT_SSH")
    } else {
        format!("can't start {ssh}: {}", error::describe(error))
    }
}

fn explain_closed(stderr: &str, host: &str) -> String {
    if let Some(diagnosis) = diagnose(stderr) {
        return diagnosis.replace("HOST", host);
    }
    match last_message(stderr) {
        Some(message) => format!("the connection ended ({message}); try `ssh {host} sh`"),
        None => format!("the connection ended; try `ssh {host} sh`"),
    }
}

fn explain_exit(status: Option<u8>, message: Option<&str>, program: &str, host: &str) -> String {
    if status == Some(COMMAND_NOT_FOUND) {
        return format!(
            "{program} is not installed there; install it, or give its path with --remote-program"
        );
    }
    if message.is_some_and(|message| contains_any(message, TOO_OLD)) {
        return format!("its {program} is too old for this command; upgrade it");
    }
    // The npm package's argument parser begins its errors like this, and ours does not.
    if message.is_some_and(|message| message.starts_with("error: unknown ")) {
        return format!(
            "another program answered, probably the npm package squadrant; {IF_OTHER_PROGRAM}"
        );
    }
    let mut cause = format!("{program} failed there");
    if let Some(status) = status {
        cause += &format!(" with status {status}");
    }
    if let Some(message) = message {
        cause += &format!(" ({message})");
    }
    format!("{cause}; try `ssh {host} {program}`")
}

fn contains_any(text: &str, pieces: &[&str]) -> bool {
    pieces.iter().any(|piece| text.contains(piece))
}

fn diagnose(stderr: &str) -> Option<&'static str> {
    let (_, diagnosis) = DIAGNOSES.iter().find(|(piece, _)| stderr.contains(piece))?;
    Some(diagnosis)
}

/// The last line from ssh itself. The lines with a tab are the events of the host's `watch`.
fn last_message(stderr: &str) -> Option<String> {
    let line = stderr
        .lines()
        .rev()
        .filter(|line| !line.contains('\t'))
        .find_map(text::clean)?;
    Some(line.trim_end_matches('.').to_owned())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const HUNG_UP: &str = "kex_exchange_identification: Connection closed by remote host\r\n";

    fn explain(stderr: &str) -> String {
        let ssh = ("ssh".to_owned(), Vec::new());
        let hosts = Hosts {
            names: Vec::new(),
            ssh,
            program: "squadrant".into(),
            timeout: Duration::ZERO,
        };
        HostFailure::Closed(stderr.to_owned()).explain(&hosts, "box")
    }

    #[test]
    fn a_jump_host_that_refuses_the_key_is_not_tried_again() {
        assert!(HostFailure::Closed(HUNG_UP.to_owned()).is_turned_away());
        let stderr = format!("me@gate: Permission denied (publickey).\r\n{HUNG_UP}");
        assert!(!HostFailure::Closed(stderr.clone()).is_turned_away());
        assert!(explain(&stderr).starts_with("no key was accepted"));
    }

    #[test]
    fn what_is_not_recognised_is_quoted_clean() {
        assert_eq!(
            explain("motd\nConnection to box \x1b[1mclosed.\r\nsession_peer_left\t2026\tended\n"),
            "the connection ended (Connection to box closed); try `ssh box sh`"
        );
    }
}
