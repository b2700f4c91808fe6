//! Why a host gave no rows, and what to do about it.

use std::io;

use crate::base::{error, text};
use crate::input::Fault;
use crate::input::file::MIB;
use crate::input::json::MAX_MEMBERS;
use crate::session::Hosts;

/// The most bytes in one reply.
pub const LIMIT: usize = 64 * MIB as usize;

#[derive(Debug)]
pub enum Failure {
    /// ssh could not be started.
    Start(io::Error),
    /// ssh ended before the reply did, with this on its standard error.
    Closed(String),
    Silent,
    Oversized,
    /// The program there failed, and these were its first words.
    Exited {
        status: Option<u8>,
        words: Option<String>,
    },
    Garbled(Fault),
}

/// What ssh says, and what that means. A jump host's trouble ends in a closed connection too, so order matters.
#[rustfmt::skip]
const DIAGNOSES: &[(&str, &str)] = &[
    ("Could not resolve hostname", "no such host; check the name, or add it to ~/.ssh/config"),
    ("HOST IDENTIFICATION HAS CHANGED", "its host key has changed; `ssh HOST` says more"),
    ("Host key verification failed", "its host key, or its jump host's, is not known; run `ssh HOST` once to check it"),
    ("Permission denied (", "no key was accepted, and squadrant never prompts; load one with ssh-add, or install one with ssh-copy-id"),
    ("Too many authentication failures", "no key was accepted; name the right one as IdentityFile in ~/.ssh/config"),
    ("open failed", "its jump host can't reach it; try `ssh HOST`"),
    ("Connection refused", "the connection was refused; check that it runs sshd, and on which port"),
    ("No route to host", "it can't be reached; check that it is up"),
    ("Network is unreachable", "it can't be reached; check the network"),
];

/// What ssh says when a login has failed. sshd locks an address out after a few of those, the right key included.
const REFUSALS: &[&str] = &[
    "Permission denied (",
    "Too many authentication failures",
    "Host key verification failed",
    "HOST IDENTIFICATION HAS CHANGED",
];

/// What ssh says when the server hangs up before it has introduced itself.
const REBUFFS: &[&str] = &[
    "exchange_identification: ",
    "banner exchange: Connection to",
];

/// What squadrant says of a command, a flag, a value or a column that it doesn't have.
const TOO_OLD: &[&str] = &[
    "unrecognized subcommand",
    "unexpected argument",
    "invalid value",
    "unknown column",
];

impl Failure {
    /// Whether the server turned the connection away, as sshd does while more than ten are logging in.
    pub fn is_rebuff(&self) -> bool {
        let Self::Closed(said) = self else {
            return false;
        };
        diagnose(said).is_none() && REBUFFS.iter().any(|sign| said.contains(sign))
    }

    /// Whether the host refused our key, or we its own.
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Closed(said) if REFUSALS.iter().any(|sign| said.contains(sign)))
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
        let other_name = "name this one with --remote-program";
        match self {
            Self::Start(error) if error.kind() == io::ErrorKind::NotFound => {
                format!(
                    "{} is not installed here; install OpenSSH, or set SQUADRANT_SSH",
                    text::escape(&hosts.ssh.0)
                )
            }
            Self::Start(error) => {
                format!(
                    "can't start {}: {}",
                    text::escape(&hosts.ssh.0),
                    error::describe(error)
                )
            }
            Self::Closed(_) if self.is_rebuff() => {
                format!(
                    "it, or its jump host, keeps turning the connection away; try `ssh {host}`, or fewer hosts"
                )
            }
            Self::Closed(said) => match (diagnose(said), last_words(said)) {
                (Some(diagnosis), _) => diagnosis.replace("HOST", host),
                (None, Some(words)) => {
                    format!("the connection ended ({words}); try `ssh {host} sh`")
                }
                (None, None) => format!("the connection ended; try `ssh {host} sh`"),
            },
            Self::Silent => {
                format!(
                    "no answer in {}s; try `ssh {host}`, or a longer --host-timeout",
                    hosts.timeout.as_secs_f64()
                )
            }
            Self::Oversized => format!(
                "its answer is over the limit of {} MiB or {MAX_MEMBERS} rows; ask for fewer columns or sessions",
                LIMIT >> 20
            ),
            Self::Exited {
                status: Some(127), ..
            } => {
                format!(
                    "{program} is not installed there; install it, or give its path with --remote-program"
                )
            }
            Self::Exited {
                words: Some(words), ..
            } if TOO_OLD.iter().any(|sign| words.contains(sign)) => {
                format!("its {program} is too old for this command; upgrade it")
            }
            // The words of its argument parser, which are not those of ours.
            Self::Exited {
                words: Some(words), ..
            } if words.starts_with("error: unknown ") => {
                format!(
                    "another program answered, probably the npm package squadrant; {other_name}"
                )
            }
            Self::Exited { status, words } => {
                let status = status
                    .map(|status| format!(" with status {status}"))
                    .unwrap_or_default();
                let words = words
                    .as_ref()
                    .map(|words| format!(" ({words})"))
                    .unwrap_or_default();
                format!("{program} failed there{status}{words}; try `ssh {host} {program}`")
            }
            Self::Garbled(fault) => {
                let fault = if *fault == Fault::Empty {
                    &Fault::Shape("it is empty")
                } else {
                    fault
                };
                format!(
                    "its answer is not squadrant's ({fault}); if {program} is another program there, {other_name}"
                )
            }
        }
    }
}

fn diagnose(said: &str) -> Option<&'static str> {
    DIAGNOSES
        .iter()
        .find(|(sign, _)| said.contains(sign))
        .map(|(_, diagnosis)| *diagnosis)
}

/// The bell's lines, which are events of `watch`, are none of ssh's.
fn last_words(said: &str) -> Option<String> {
    let words = said
        .lines()
        .rev()
        .filter(|line| !line.contains('\t'))
        .find_map(text::clean)?;
    Some(words.trim_end_matches('.').to_owned())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    const HUNG_UP: &str = "kex_exchange_identification: Connection closed by remote host\r\n";

    fn explain(said: &str) -> String {
        let ssh = ("ssh".to_owned(), Vec::new());
        let hosts = Hosts {
            names: Vec::new(),
            ssh,
            program: "squadrant".into(),
            timeout: Duration::ZERO,
        };
        Failure::Closed(said.to_owned()).explain(&hosts, "box")
    }

    #[test]
    fn a_jump_host_that_refuses_the_key_is_not_tried_again() {
        assert!(Failure::Closed(HUNG_UP.to_owned()).is_rebuff());
        let said = format!("me@gate: Permission denied (publickey).\r\n{HUNG_UP}");
        assert!(!Failure::Closed(said.clone()).is_rebuff());
        assert!(explain(&said).starts_with("no key was accepted"));
    }

    #[test]
    fn what_is_not_recognised_is_quoted_clean() {
        assert_eq!(
            explain("motd\nConnection to box \x1b[1mclosed.\r\nsession_peer_left\t2026\tended\n"),
            "the connection ended (Connection to box closed); try `ssh box sh`"
        );
    }
}
