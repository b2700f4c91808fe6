//! Asks other machines through the user's ssh, all at once, with a thread for each.
//!
//! `script` is what a host's `sh` is told, `connection` carries it, `reply` reads what comes back, and
//! `host_state` holds what is known of the host between its replies.

mod connection;
mod failure;
mod host_state;
pub mod reply;
pub mod rows;
mod script;

pub use host_state::HostRows;

use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use connection::{Connection, Route};
use failure::Failure;
use reply::Reply;
use script::Script;

use self::host_state::HostState;
use crate::base::parallel::lock;
use crate::os::child_guard;
use crate::os::context::Context;
use crate::session::{Hosts, Query};

const TICK: Duration = Duration::from_millis(500);
/// The pause before a lost host is tried again. It doubles up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(16);
/// The pause after a refused key, which is longer than the penalty that sshd gives for one.
const REFUSAL_PAUSE: Duration = Duration::from_mins(5);

/// The other machines of a query.
pub struct RemoteHosts {
    /// Whether this machine is asked too.
    pub has_local: bool,
    states: Vec<Arc<Mutex<HostState>>>,
    news: mpsc::Receiver<()>,
}

impl RemoteHosts {
    /// Returns once each host has answered or failed. If it `follows` them, that lasts until it is dropped.
    pub fn ask(context: &Context, hosts: &Hosts, query: &Query, follows: bool) -> Self {
        child_guard::prepare();
        let script = Script::new(query, &hosts.program, context.home.as_deref(), follows);
        let route = Arc::new(Route {
            context: context.clone(),
            hosts: hosts.clone(),
            script,
        });
        // Nothing is sent: each thread drops its end when it has a first outcome.
        let (pending, settled) = mpsc::channel::<()>();
        let (announcer, news) = mpsc::sync_channel(1);
        let start = |host: &String| {
            let state = Arc::new(Mutex::new(HostState::new(host)));
            let worker = HostWorker {
                route: Arc::clone(&route),
                host: host.clone(),
                state: Arc::downgrade(&state),
            };
            let (pending, announcer) = (pending.clone(), announcer.clone());
            let work = move || {
                if follows {
                    worker.follow(&announcer, Some(pending))
                } else {
                    worker.ask()
                }
            };
            if let Err(error) = thread::Builder::new().spawn(work) {
                lock(&state).lose(Failure::Start(error).explain(hosts, host));
            }
            state
        };
        let states = hosts.others().map(start).collect();
        drop(pending);
        let _ = settled.recv();
        Self {
            has_local: hosts.has_local(),
            states,
            news,
        }
    }

    /// Sleeps until a host has news or the ages have moved on, for at most `limit`.
    pub fn wait(&self, limit: Duration) {
        if self.news.recv_timeout(TICK.min(limit)) == Err(mpsc::RecvTimeoutError::Disconnected) {
            thread::sleep(TICK.min(limit));
        }
    }

    pub fn rows(&self) -> HostRows {
        let mut rows = HostRows::default();
        for state in &self.states {
            lock(state).add_to(&mut rows, Instant::now());
        }
        rows
    }
}

/// The thread that deals with one host.
struct HostWorker {
    route: Arc<Route>,
    host: String,
    state: Weak<Mutex<HostState>>,
}

impl HostWorker {
    fn ask(&self) -> Option<()> {
        match Connection::open(&self.route, &self.host) {
            Ok((_, reply)) => self.take(reply).map(drop),
            Err(failure) => self.lose(&failure),
        }
    }

    /// Keeps one connection, and makes another when that is lost. It ends when the state is gone.
    fn follow(
        &self,
        announcer: &mpsc::SyncSender<()>,
        mut pending: Option<mpsc::Sender<()>>,
    ) -> Option<()> {
        let mut announce = || {
            drop(pending.take());
            let _ = announcer.try_send(());
        };
        let mut pause = FIRST_PAUSE;
        loop {
            let failure = match Connection::open(&self.route, &self.host) {
                Ok((connection, reply)) => {
                    pause = FIRST_PAUSE;
                    self.converse(connection, reply, &mut announce)?
                }
                Err(failure) => failure,
            };
            self.lose(&failure)?;
            announce();
            thread::sleep(if failure.is_refusal() {
                REFUSAL_PAUSE
            } else {
                pause
            });
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Asks again and again, until that fails.
    fn converse(
        &self,
        mut connection: Connection,
        mut reply: Reply,
        mut announce: impl FnMut(),
    ) -> Option<Failure> {
        connection.install_bell();
        let mut is_news = true;
        loop {
            let has_doubts = self.take(reply)?;
            if is_news {
                announce();
            }
            is_news = has_doubts || connection.wait_for_bell();
            reply = match connection.ask_again() {
                Ok(reply) => reply,
                Err(failure) => return Some(failure),
            };
        }
    }

    /// Says whether the reply should be confirmed at once.
    fn take(&self, reply: Reply) -> Option<bool> {
        let state = self.state.upgrade()?;
        let mut state = lock(&state);
        state.take(reply, Instant::now());
        Some(state.has_doubts())
    }

    fn lose(&self, failure: &Failure) -> Option<()> {
        let state = self.state.upgrade()?;
        lock(&state).lose(failure.explain(&self.route.hosts, &self.host));
        Some(())
    }
}
