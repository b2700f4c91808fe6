//! An ssh connection to one host, with `sh` at its other end.

use std::hash::{BuildHasher, RandomState};
use std::process::Command;
use std::time::{Duration, Instant};
use std::{mem, thread};

use memchr::memmem;

use super::failure::{HostFailure, MAX_REPLY_BYTES};
use super::reply::{self, HostReply};
use super::script::{ASK, BEGIN, END, HostScript, ReplyKind};
use crate::os::child_guard::ChildGuard;
use crate::os::context::Context;
use crate::session::Hosts;

/// A followed host is asked at least this often, to catch the changes that its `watch` misses.
const MAX_INTERVAL: Duration = Duration::from_secs(2);
/// A followed host is asked at most this often.
const MIN_INTERVAL: Duration = Duration::from_millis(100);
/// The first pause after a server has turned a connection away. Each further one is twice as long.
const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(200);

/// These come before the user's config, and undo what it may have for interactive logins.
const SSH_OPTIONS: &[&str] = &[
    "BatchMode=yes",
    "RemoteCommand=none",
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    // An existing master is used. A new one would have to outlive squadrant, or cut off its users.
    "ControlMaster=no",
];

/// How the hosts of a query are reached, and what they are asked.
pub struct HostRoute {
    pub context: Context,
    pub hosts: Hosts,
    pub script: HostScript,
}

impl HostRoute {
    fn ssh_command(&self, host: &str) -> Command {
        let (program, arguments) = &self.hosts.ssh;
        let mut command = self.context.command(program);
        // BatchMode doesn't reach a jump host, which without a terminal would ask in a window.
        command.env("SSH_ASKPASS_REQUIRE", "never");
        command.args(arguments).arg("-T");
        for option in SSH_OPTIONS {
            command.args(["-o", option]);
        }
        // Our own deadline comes first. These limits end an ssh that a SIGKILL has left behind.
        let seconds = self.hosts.timeout.as_secs() + 2;
        command.args(["-o", &format!("ConnectTimeout={seconds}")]);
        command.args(["-o", &format!("ServerAliveInterval={seconds}")]);
        command.args(["--", host, "sh"]);
        command
    }
}

pub struct SshConnection<'a> {
    route: &'a HostRoute,
    host: &'a str,
    ssh: ChildGuard,
    last_asked: Instant,
    /// Whether the host's watcher reported a change while the last reply was on its way.
    has_pending_change: bool,
}

impl<'a> SshConnection<'a> {
    /// Connects and takes the first reply, within the timeout.
    pub fn open(route: &'a HostRoute, host: &'a str) -> Result<(Self, HostReply), HostFailure> {
        let deadline = Instant::now() + route.hosts.timeout;
        let mut pause = FIRST_RETRY_PAUSE;
        loop {
            let failure = match Self::try_once(route, host, deadline) {
                Ok(opened) => return Ok(opened),
                Err(failure) => failure,
            };
            let delay = with_jitter(pause, host);
            let has_time = Instant::now() + delay * 2 <= deadline;
            if !failure.is_turned_away() || !has_time {
                return Err(failure);
            }
            thread::sleep(delay);
            pause *= 2;
        }
    }

    fn try_once(
        route: &'a HostRoute,
        host: &'a str,
        deadline: Instant,
    ) -> Result<(Self, HostReply), HostFailure> {
        let mut ssh =
            ChildGuard::spawn(&mut route.ssh_command(host)).map_err(HostFailure::Start)?;
        ssh.write_input(&route.script.setup);
        ssh.write_input(ASK);
        let is_followed = route.script.watcher.is_some();
        if !is_followed {
            ssh.close_input();
        }
        let mut connection = Self {
            route,
            host,
            ssh,
            last_asked: Instant::now(),
            has_pending_change: false,
        };
        let reply = connection.receive(deadline)?;
        Ok((connection, reply))
    }

    /// Starts `watch` on the host. The host must have answered first, since another program of the
    /// same name may mean anything by `watch`.
    pub fn start_watcher(&mut self) {
        if let Some(watcher) = &self.route.script.watcher {
            self.ssh.write_input(watcher);
        }
    }

    /// Waits until it is time to ask again, and says whether the watcher has reported a change.
    pub fn wait_for_change(&mut self) -> bool {
        self.has_pending_change || self.ssh.wait_for_output(Instant::now() + MAX_INTERVAL)
    }

    pub fn ask_again(&mut self) -> Result<HostReply, HostFailure> {
        thread::sleep(MIN_INTERVAL.saturating_sub(self.last_asked.elapsed()));
        self.last_asked = Instant::now();
        self.ssh.write_input(ASK);
        self.receive(self.last_asked + self.route.hosts.timeout)
    }

    fn receive(&mut self, deadline: Instant) -> Result<HostReply, HostFailure> {
        // The watcher writes to standard error.
        let errors_before = self.ssh.errors.len();
        let end = self.read_to_end_mark(deadline)?;
        let errors = mem::take(&mut self.ssh.errors);
        self.has_pending_change = errors.len() > errors_before;

        let output = mem::take(&mut self.ssh.output);
        let begin = match memmem::rfind(&output[..end], BEGIN.as_bytes()) {
            Some(position) => position + BEGIN.len(),
            None => 0,
        };
        let text = String::from_utf8_lossy(&output[begin..end]);
        match self.route.script.reply_kind {
            ReplyKind::Sessions { lists_places } => {
                reply::parse_sessions(&text, self.host, lists_places)
            }
            ReplyKind::OtherRows => reply::parse_rows(&text),
        }
    }

    /// Reads until the output has the mark that ends a reply, and returns the mark's position.
    fn read_to_end_mark(&mut self, deadline: Instant) -> Result<usize, HostFailure> {
        let mut searched = 0;
        loop {
            let output = &self.ssh.output;
            if let Some(position) = memmem::find(&output[searched..], END.as_bytes()) {
                return Ok(searched + position);
            }
            // The start of the mark may have come already.
            searched = output.len().saturating_sub(END.len());
            if output.len() + self.ssh.errors.len() > MAX_REPLY_BYTES {
                return Err(HostFailure::Oversized);
            }
            if self.ssh.has_closed_output() {
                self.ssh.read_last_errors();
                let stderr = String::from_utf8_lossy(&self.ssh.errors).into_owned();
                return Err(HostFailure::Closed(stderr));
            }
            if !self.ssh.wait_for_output(deadline) {
                return Err(HostFailure::TimedOut);
            }
        }
    }
}

/// Scales the pause by a random factor between 0.5 and 1.5, so that connections which a busy server
/// has turned away together don't come back together.
fn with_jitter(pause: Duration, host: &str) -> Duration {
    let thousandths = RandomState::new().hash_one(host) % 1000;
    pause.mul_f64(0.5 + thousandths as f64 / 1000.0)
}
