//! Makes one listing, or one after another, of this machine and of other hosts.

use std::thread;
use std::time::Duration;

use super::listing::Listing;
use super::pacer::Pacer;
use super::pipeline::{self, PipelineState};
use super::remote::RemoteHosts;
use crate::agents::{self, Agent};
use crate::discover::{Caches, Scan};
use crate::os::context::Context;
use crate::session::{Hosting, Query, Session, Status};
use crate::supervisors::wolfpack;

/// Long enough for a file that is replaced, rather than rewritten, to be back.
const RETRY_DELAY: Duration = Duration::from_millis(15);

pub struct Collector {
    context: Context,
    agents: Vec<Box<dyn Agent>>,
    caches: Caches,
    state: PipelineState,
    /// Set by the first query that names hosts.
    remote: Option<RemoteHosts>,
    /// `None` if there will be only one listing.
    pacer: Option<Pacer>,
}

impl Collector {
    /// Makes a single listing, and spends nothing on remembering it.
    pub fn once(context: &Context, query: &Query) -> Listing {
        let mut collector = Self {
            context: context.clone(),
            agents: agents::all(),
            caches: Caches::default(),
            state: PipelineState::default(),
            remote: None,
            pacer: None,
        };
        collector.list(query)
    }

    /// A collector that lists again and again. A later listing reads only what has changed.
    pub fn following(context: &Context) -> Self {
        Self {
            context: context.clone(),
            agents: agents::all(),
            caches: Caches::for_repeated_listings(),
            state: PipelineState::for_following(),
            remote: None,
            pacer: Some(Pacer::new()),
        }
    }

    /// Sleeps until another listing may show something new, for at most `limit`.
    pub fn pause(&mut self, limit: Duration) {
        if let Some(remote) = &self.remote
            && !remote.has_local
        {
            remote.wait(limit);
        } else if let Some(pacer) = &mut self.pacer {
            pacer.wait(limit);
        }
    }

    /// Other hosts keep answering the first query, so a later query may only narrow that one.
    pub fn list(&mut self, query: &Query) -> Listing {
        let Some(hosts) = &query.hosts else {
            return self.list_this_machine(query);
        };
        // The other hosts come first, so that the local rows don't age while a slow host answers.
        let is_following = self.pacer.is_some();
        let remote = self
            .remote
            .get_or_insert_with(|| RemoteHosts::ask(&self.context, hosts, query, is_following));
        let remote_rows = remote.rows();
        let mut listing = if hosts.has_local() {
            self.list_this_machine(query)
        } else {
            Listing {
                filter: query.filter.clone(),
                now: (self.context.clock)(),
                ..Listing::default()
            }
        };
        listing.add_remote_rows(remote_rows, query);
        listing
    }

    fn list_this_machine(&mut self, query: &Query) -> Listing {
        let mut listing = self.run_pipeline(query);
        // A session that seems to have gone may only be replacing its record.
        if !listing.departed.is_empty() {
            thread::sleep(RETRY_DELAY);
            listing = self.run_pipeline(query);
        }
        if let Some(pacer) = &mut self.pacer {
            pacer.record(&listing);
            self.state.remember_answer(&listing);
        }
        listing
    }

    fn run_pipeline(&mut self, query: &Query) -> Listing {
        let specs = self.agents.iter().map(|agent| agent.spec()).collect();
        let scan = Scan::new(&self.context, &self.caches, specs);
        pipeline::run(&scan, &self.agents, query, &mut self.state)
    }
}

/// The values that `--agent` always takes. Wolfpack may have sessions of further kinds.
pub fn agent_names() -> Vec<&'static str> {
    agents::specs()
        .iter()
        .map(|spec| spec.name)
        .chain(wolfpack::NON_AGENT_KINDS.iter().copied())
        .collect()
}

/// The statuses that a session's source can tell.
pub fn possible_statuses(session: &Session) -> &'static [Status] {
    match agents::find(&session.agent) {
        Some(agent) if session.local.hosting != Hosting::Terminal => agent.spec().statuses,
        _ => wolfpack::STATUSES,
    }
}
