//! One ssh to one host, with `sh` at its other end.

use std::hash::{BuildHasher, RandomState};
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

use super::failure::{Failure, LIMIT};
use super::reply::{self, Reply};
use super::script::{BEGIN, END, LOOK, Script};
use crate::os::child_guard::ChildGuard;
use crate::os::context::Context;
use crate::session::Hosts;

/// A followed host is asked at least this often. Polling catches changes that the remote `watch` misses.
const TICK: Duration = Duration::from_secs(2);
/// And at most this often.
const REST: Duration = Duration::from_millis(100);
/// The pause after a server has turned a connection away. It doubles.
const FIRST_RETRY: Duration = Duration::from_millis(200);

/// These come before the user's config, and undo what it may have for interactive logins.
const OPTIONS: &[&str] = &[
    "BatchMode=yes",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    // A master that is there is used. To become one would mean to outlive squadrant, or to cut off its users.
    "ControlMaster=no",
];

/// How the hosts of a query are reached, and what they are asked.
pub struct Route {
    pub context: Context,
    pub hosts: Hosts,
    pub script: Script,
}

pub struct Connection<'a> {
    route: &'a Route,
    host: &'a str,
    ssh: ChildGuard,
    asked: Instant,
    /// Something has come on standard error since the last question.
    has_rung: bool,
}

impl<'a> Connection<'a> {
    /// Connects and takes the first reply, within the timeout.
    pub fn open(route: &'a Route, host: &'a str) -> Result<(Self, Reply), Failure> {
        let deadline = Instant::now() + route.hosts.timeout;
        let mut pause = FIRST_RETRY;
        loop {
            let mut connection = Self::start(route, host)?;
            let failure = match connection.receive(deadline) {
                Ok(reply) => return Ok((connection, reply)),
                Err(failure) => failure,
            };
            drop(connection);
            // Those that a busy server has turned away together must not come back together.
            let share = 0.5 + (RandomState::new().hash_one(host) % 1000) as f64 / 1000.0;
            let delay = pause.mul_f64(share);
            if !failure.is_rebuff() || Instant::now() + delay * 2 > deadline {
                return Err(failure);
            }
            thread::sleep(delay);
            pause *= 2;
        }
    }

    fn start(route: &'a Route, host: &'a str) -> Result<Self, Failure> {
        let (program, arguments) = &route.hosts.ssh;
        let mut command = route.context.command(program);
        // BatchMode doesn't reach a jump host, which without a terminal would ask in a window.
        command
            .env("SSH_ASKPASS_REQUIRE", "never")
            .args(arguments)
            .arg("-T");
        // Our own deadline comes first. These end an ssh that a SIGKILL has left behind.
        let seconds = route.hosts.timeout.as_secs() + 2;
        let limits = [
            format!("ConnectTimeout={seconds}"),
            format!("ServerAliveInterval={seconds}"),
        ];
        for option in OPTIONS
            .iter()
            .copied()
            .chain(limits.iter().map(String::as_str))
        {
            command.args(["-o", option]);
        }
        let mut ssh =
            ChildGuard::spawn(command.args(["--", host, "sh"])).map_err(Failure::Start)?;
        ssh.tell(&route.script.setup);
        ssh.tell(LOOK);
        if route.script.bell.is_none() {
            ssh.close_input();
        }
        Ok(Self {
            route,
            host,
            ssh,
            asked: Instant::now(),
            has_rung: false,
        })
    }

    /// Only for a host that has answered: another program of the same name may mean anything by `watch`.
    pub fn install_bell(&mut self) {
        self.ssh
            .tell(self.route.script.bell.as_deref().unwrap_or_default());
    }

    /// Waits until it is time to ask again, and says whether something has happened.
    pub fn wait_for_bell(&mut self) -> bool {
        let deadline = Instant::now() + TICK;
        self.has_rung || self.ssh.listen(deadline)
    }

    pub fn ask_again(&mut self) -> Result<Reply, Failure> {
        thread::sleep(REST.saturating_sub(self.asked.elapsed()));
        self.asked = Instant::now();
        self.ssh.tell(LOOK);
        self.receive(self.asked + self.route.hosts.timeout)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Reply, Failure> {
        let rung = self.ssh.errors.len();
        let mut searched = 0;
        let end = loop {
            let ChildGuard { output, errors, .. } = &self.ssh;
            if let Some(position) = memmem::find(&output[searched..], END.as_bytes()) {
                break searched + position;
            }
            searched = output.len().saturating_sub(END.len());
            if output.len() + errors.len() > LIMIT {
                return Err(Failure::Oversized);
            }
            if self.ssh.has_closed_output() {
                self.ssh.hear_out();
                return Err(Failure::Closed(
                    String::from_utf8_lossy(&self.ssh.errors).into_owned(),
                ));
            }
            if !self.ssh.listen(deadline) {
                return Err(Failure::Silent);
            }
        };
        self.has_rung = std::mem::take(&mut self.ssh.errors).len() > rung;
        let output = std::mem::take(&mut self.ssh.output);
        let begin = memmem::rfind(&output[..end], BEGIN.as_bytes())
            .map_or(0, |position| position + BEGIN.len());
        let (text, script) = (
            String::from_utf8_lossy(&output[begin..end]),
            &self.route.script,
        );
        if script.is_of_sessions {
            reply::read(&text, self.host, script.lists_places)
        } else {
            reply::read_rows(&text)
        }
    }
}
