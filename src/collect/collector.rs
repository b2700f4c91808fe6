//! Makes one listing, or one after another, of this machine and of other hosts.

use std::time::Duration;

use super::listing::Listing;
use super::pacer::Pacer;
use super::pipeline::{self, State};
use super::remote::RemoteHosts;
use crate::agents::{self, Agent};
use crate::discover::{Caches, Scan};
use crate::os::context::Context;
use crate::session::{Hosting, Query, Session, Status};
use crate::supervisors::wolfpack;

/// Long enough for a file that is replaced, rather than rewritten, to be back.
const SECOND_TRY: Duration = Duration::from_millis(15);

pub struct Collector {
    context: Context,
    agents: Vec<Box<dyn Agent>>,
    caches: Caches,
    state: State,
    remote: Option<RemoteHosts>,
    /// Only for a collector that lists again.
    pacer: Option<Pacer>,
}

impl Collector {
    /// A single listing, which spends nothing on remembering.
    pub fn once(context: &Context, query: &Query) -> Listing {
        Self::new(context, Caches::default(), State::default(), None).list(query)
    }

    /// For listing again and again. A later listing reads only what has changed.
    pub fn following(context: &Context) -> Self {
        Self::new(
            context,
            Caches::for_following(),
            State::for_following(),
            Some(Pacer::new()),
        )
    }

    fn new(context: &Context, caches: Caches, state: State, pacer: Option<Pacer>) -> Self {
        Self {
            context: context.clone(),
            agents: agents::all(),
            caches,
            state,
            remote: None,
            pacer,
        }
    }

    /// Sleeps until another listing may show something new, for at most `limit`.
    pub fn pause(&mut self, limit: Duration) {
        match (&self.remote, &mut self.pacer) {
            (Some(remote), _) if !remote.has_local => remote.wait(limit),
            (_, Some(pacer)) => pacer.wait(limit),
            (_, None) => {}
        }
    }

    /// Other hosts go on being asked what the first query needs, so a later one may only narrow it.
    pub fn list(&mut self, query: &Query) -> Listing {
        let Some(hosts) = &query.hosts else {
            return self.list_here(query);
        };
        // The other hosts come first, so that this machine's rows don't grow old while a slow one is waited for.
        let ask = || RemoteHosts::ask(&self.context, hosts, query, self.pacer.is_some());
        let rows = self.remote.get_or_insert_with(ask).rows();
        let mut listing = if hosts.has_local() {
            self.list_here(query)
        } else {
            Listing {
                filter: query.filter.clone(),
                now: (self.context.clock)(),
                ..Listing::default()
            }
        };
        listing.merge(rows, query);
        listing
    }

    fn list_here(&mut self, query: &Query) -> Listing {
        let mut listing = self.run_pipeline(query);
        if !listing.departed.is_empty() {
            std::thread::sleep(SECOND_TRY);
            listing = self.run_pipeline(query);
        }
        if let Some(pacer) = &mut self.pacer {
            pacer.saw(&listing);
            self.state.remember(&listing);
        }
        listing
    }

    fn run_pipeline(&mut self, query: &Query) -> Listing {
        let scan = Scan::new(
            &self.context,
            &self.caches,
            self.agents.iter().map(|agent| agent.spec()).collect(),
        );
        pipeline::run(&scan, &self.agents, query, &mut self.state)
    }
}

/// The values that `--agent` always takes. Wolfpack may have sessions of further kinds.
pub fn agent_names() -> Vec<&'static str> {
    agents::specs()
        .iter()
        .map(|spec| spec.name)
        .chain(wolfpack::OTHER_KINDS.iter().copied())
        .collect()
}

/// The statuses that a session's source can tell.
pub fn statuses(session: &Session) -> &'static [Status] {
    let agent = agents::find(&session.agent).filter(|_| session.local.hosting != Hosting::Terminal);
    agent.map_or(wolfpack::STATUSES, |agent| agent.spec().statuses)
}
