//! Asks other machines through the user's ssh, all at once, with a thread for each.
//!
//! `script` writes what a host's `sh` is told, `connection` carries it, and `reply` reads the
//! answer. `worker` is a host's thread, and `host_state` holds what is known between two replies.
//! `rows` asks for rows that are no sessions.

mod connection;
mod failure;
mod host_state;
pub mod reply;
pub mod rows;
mod script;
mod worker;

pub use host_state::HostRows;

use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use self::connection::HostRoute;
use self::failure::HostFailure;
use self::host_state::HostState;
use self::script::HostScript;
use self::worker::HostWorker;
use crate::base::parallel::lock;
use crate::os::child_guard;
use crate::os::context::Context;
use crate::session::{Hosts, Query};

/// The sessions' ages move on by themselves, so a wait for news lasts no longer than this.
const MAX_WAIT: Duration = Duration::from_millis(500);

/// The other machines of a query.
pub struct RemoteHosts {
    /// Whether this machine is asked too.
    pub has_local: bool,
    states: Vec<Arc<Mutex<HostState>>>,
    news: mpsc::Receiver<()>,
}

impl RemoteHosts {
    /// Returns once each host has answered or failed. With `follows`, the hosts are asked again and
    /// again until the result is dropped.
    pub fn ask(context: &Context, hosts: &Hosts, query: &Query, follows: bool) -> Self {
        child_guard::prepare();
        let home = context.home.as_deref();
        let route = Arc::new(HostRoute {
            context: context.clone(),
            hosts: hosts.clone(),
            script: HostScript::for_sessions(query, &hosts.program, home, follows),
        });
        // Nothing is sent on this channel, which closes when each worker has dropped its sender.
        let (awaiting_first, all_have_first) = mpsc::channel::<()>();
        let (news_sender, news) = mpsc::sync_channel(1);

        let mut states = Vec::new();
        for host in hosts.remote_names() {
            let state = Arc::new(Mutex::new(HostState::new(host)));
            let worker = HostWorker {
                route: Arc::clone(&route),
                host: host.clone(),
                state: Arc::downgrade(&state),
                news: news_sender.clone(),
                awaiting_first: Some(awaiting_first.clone()),
            };
            if let Err(error) = thread::Builder::new().spawn(move || worker.run()) {
                lock(&state).record_failure(HostFailure::Start(error).explain(hosts, host));
            }
            states.push(state);
        }
        drop(awaiting_first);
        let _ = all_have_first.recv();
        Self {
            has_local: hosts.has_local(),
            states,
            news,
        }
    }

    /// Sleeps until a host has news or the ages have moved on, for at most `limit`.
    pub fn wait(&self, limit: Duration) {
        let timeout = MAX_WAIT.min(limit);
        // With no worker left, the channel doesn't wait at all.
        if self.news.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Disconnected) {
            thread::sleep(timeout);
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
