//! The thread that asks one host for its sessions.

use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use super::connection::{HostRoute, SshConnection};
use super::failure::HostFailure;
use super::host_state::HostState;
use super::reply::HostReply;
use crate::base::parallel::lock;

/// The first pause before a lost host is tried again. The pauses double, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);
/// The pause after a failed login, which is longer than the penalty that sshd gives for one.
const LOGIN_FAILURE_PAUSE: Duration = Duration::from_mins(5);

pub struct HostWorker {
    pub route: Arc<HostRoute>,
    pub host: String,
    pub state: Weak<Mutex<HostState>>,
    /// Wakes the main thread when the state has changed.
    pub news: mpsc::SyncSender<()>,
    /// Dropped when the host has first answered or failed.
    pub awaiting_first: Option<mpsc::Sender<()>>,
}

/// The host's state has been dropped, so nobody wants the worker's replies.
struct Abandoned;

impl HostWorker {
    pub fn run(mut self) {
        let is_followed = self.route.script.watcher.is_some();
        // An abandoned worker just ends.
        let _ = if is_followed {
            self.follow()
        } else {
            self.ask_once()
        };
    }

    fn ask_once(&self) -> Result<(), Abandoned> {
        match SshConnection::open(&self.route, &self.host) {
            Ok((_, reply)) => self.with_state(|state| state.record_reply(reply, Instant::now())),
            Err(failure) => self.record_failure(&failure),
        }
    }

    /// Keeps one connection, and makes another when that is lost.
    fn follow(&mut self) -> Result<(), Abandoned> {
        let route = Arc::clone(&self.route);
        let host = self.host.clone();
        let mut pause = FIRST_PAUSE;
        loop {
            let failure = match SshConnection::open(&route, &host) {
                Ok((connection, reply)) => {
                    pause = FIRST_PAUSE;
                    self.ask_until_failure(connection, reply)?
                }
                Err(failure) => failure,
            };
            self.record_failure(&failure)?;
            self.announce();
            thread::sleep(if failure.is_login_failure() {
                LOGIN_FAILURE_PAUSE
            } else {
                pause
            });
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Records the first `reply` and each later one, and returns the failure that ends them.
    fn ask_until_failure(
        &mut self,
        mut connection: SshConnection<'_>,
        mut reply: HostReply,
    ) -> Result<HostFailure, Abandoned> {
        connection.start_watcher();
        let mut is_news = true;
        loop {
            let has_missed_session = self.with_state(|state| {
                state.record_reply(reply, Instant::now());
                state.has_missed_session()
            })?;
            if is_news {
                self.announce();
            }
            // A session that may have ended is asked about again at once.
            is_news = has_missed_session || connection.wait_for_change();
            reply = match connection.ask_again() {
                Ok(reply) => reply,
                Err(failure) => return Ok(failure),
            };
        }
    }

    fn announce(&mut self) {
        self.awaiting_first = None;
        // If the channel is full, the main thread will wake anyway.
        let _ = self.news.try_send(());
    }

    fn record_failure(&self, failure: &HostFailure) -> Result<(), Abandoned> {
        let cause = failure.explain(&self.route.hosts, &self.host);
        self.with_state(|state| state.record_failure(cause))
    }

    fn with_state<R>(&self, update: impl FnOnce(&mut HostState) -> R) -> Result<R, Abandoned> {
        let state = self.state.upgrade().ok_or(Abandoned)?;
        Ok(update(&mut lock(&state)))
    }
}
