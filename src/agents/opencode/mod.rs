//! opencode and its fork Kilo.
//!
//! All processes write to one log, each under a run id of its own, and to one database. The log
//! gives a process its session and its status, and the database has the conversation. OpenCode 2
//! logs no turns, so its status comes from the database too.

mod approval;
mod database;
mod describe;
mod event;
mod history;
mod hook;
mod identify;
pub mod log;
mod pairs;
mod process;
mod remark;
mod requests;
mod row;
mod run;
mod running;
mod server;
mod spec;
mod v1;
mod v2;
mod window;

use jiff::Timestamp;

use self::hook::OpencodeHook;
use self::running::SessionFinder;
use self::spec::Flavor;
use super::Agent;
use crate::discover::{AgentSpec, Findings, ReadRequest, Scan, processes};
use crate::hook::HookProtocol;

pub struct Opencode {
    flavor: &'static Flavor,
    hook: &'static OpencodeHook,
    finder: SessionFinder,
}

impl Opencode {
    pub fn original() -> Self {
        Self {
            flavor: &spec::OPENCODE,
            hook: &hook::OPENCODE,
            finder: SessionFinder::default(),
        }
    }

    pub fn kilo() -> Self {
        Self {
            flavor: &spec::KILO,
            hook: &hook::KILO,
            finder: SessionFinder::default(),
        }
    }
}

impl Agent for Opencode {
    fn spec(&self) -> &'static AgentSpec {
        &self.flavor.spec
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(self.hook)
    }

    fn running(&self, scan: &Scan, request: &ReadRequest) -> Findings {
        processes::read_if_installed(self.spec(), scan, |home, findings| {
            self.finder.find(self.flavor, scan, request, home, findings)
        })
    }

    fn ended(&self, scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
        history::read(self.flavor, scan, request, since)
    }
}
