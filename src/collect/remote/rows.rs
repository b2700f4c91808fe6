//! Asks other machines once for rows that are no sessions.

use std::path::Path;
use std::thread;

use super::connection::{HostRoute, SshConnection};
use super::failure::HostFailure;
use super::reply::{HostReply, warning_on_host};
use super::script::HostScript;
use crate::base::error::Warning;
use crate::input::json::{self, Object};
use crate::os::child_guard;
use crate::os::context::Context;
use crate::session::{Filter, Hosts};

/// A row that other machines can be asked for.
pub trait RemoteRow: Sized {
    /// The command that prints these rows.
    const COMMAND: &str;

    /// Reads an untrusted row of that command's JSON. `None` drops the row.
    fn from_json(row: &Object<'_>) -> Option<Self>;

    fn set_host(&mut self, host: &str);
}

/// The rows and warnings of all the other machines.
pub struct RemoteRows<T> {
    pub rows: Vec<T>,
    /// The hosts' warnings about their own files.
    pub warnings: Vec<Warning>,
    pub failed_hosts: Vec<FailedHost>,
}

/// A host that gave no rows.
pub struct FailedHost {
    pub warning: Warning,
    /// `None` if the command did not run there.
    pub exit_code: Option<u8>,
}

/// Runs the rows' command on each host, with the flags for `filter` and then the `arguments`.
pub fn ask<T: RemoteRow>(
    context: &Context,
    hosts: &Hosts,
    filter: &Filter,
    arguments: &[String],
) -> RemoteRows<T> {
    child_guard::prepare();
    let home = context.home.as_deref();
    let route = HostRoute {
        context: context.clone(),
        hosts: hosts.clone(),
        script: HostScript::for_rows(T::COMMAND, arguments, filter, &hosts.program, home),
    };
    let mut remote = RemoteRows {
        rows: Vec::new(),
        warnings: Vec::new(),
        failed_hosts: Vec::new(),
    };
    for (host, reply) in hosts.remote_names().zip(ask_all_at_once(&route)) {
        match reply {
            Ok(reply) => remote.add_reply(host, &reply),
            Err(failure) => remote.failed_hosts.push(FailedHost {
                warning: Warning::new(Path::new(host), failure.explain(hosts, host)),
                exit_code: failure.exit_code(),
            }),
        }
    }
    remote
}

/// The hosts' replies, in the hosts' order.
fn ask_all_at_once(route: &HostRoute) -> Vec<Result<HostReply, HostFailure>> {
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for host in route.hosts.remote_names() {
            let ask = move || SshConnection::open(route, host).map(|(_, reply)| reply);
            workers.push(thread::Builder::new().spawn_scoped(scope, ask));
        }
        let mut replies = Vec::new();
        for worker in workers {
            replies.push(match worker {
                Ok(worker) => worker.join().unwrap_or(Err(HostFailure::TimedOut)),
                Err(error) => Err(HostFailure::Start(error)),
            });
        }
        replies
    })
}

impl<T: RemoteRow> RemoteRows<T> {
    fn add_reply(&mut self, host: &str, reply: &HostReply) {
        for item in json::array(&reply.rows).unwrap_or_default() {
            if let Some(mut row) = T::from_json(&item.object()) {
                row.set_host(host);
                self.rows.push(row);
            }
        }
        for warning in &reply.warnings {
            self.warnings.push(warning_on_host(warning, host));
        }
    }
}
