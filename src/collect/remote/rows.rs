//! Asks other machines once for rows that are no sessions.

use std::path::Path;
use std::thread;

use super::connection::{Connection, Route};
use super::failure::Failure;
use super::script::Script;
use crate::base::error::Warning;
use crate::input::json::{self, Object};
use crate::os::child_guard;
use crate::os::context::Context;
use crate::session::{Filter, Hosts};

pub struct Answers<T> {
    pub rows: Vec<T>,
    pub warnings: Vec<Warning>,
    /// Each host that gave no rows, with its command's exit code if that ran.
    pub failures: Vec<(Warning, Option<i32>)>,
}

/// Runs `command` on each host, and has `read` make a row of each of its objects.
pub fn ask<T>(
    context: &Context,
    hosts: &Hosts,
    command: &str,
    arguments: &[String],
    filter: &Filter,
    read: fn(&Object<'_>, &str) -> Option<T>,
) -> Answers<T> {
    child_guard::prepare();
    let script = Script::for_rows(
        command,
        arguments,
        filter,
        &hosts.program,
        context.home.as_deref(),
    );
    let route = &Route {
        context: context.clone(),
        hosts: hosts.clone(),
        script,
    };
    let mut answers = Answers {
        rows: Vec::new(),
        warnings: Vec::new(),
        failures: Vec::new(),
    };
    thread::scope(|scope| {
        let start = |host| {
            thread::Builder::new().spawn_scoped(scope, move || {
                Connection::open(route, host).map(|(_, reply)| reply)
            })
        };
        let workers: Vec<_> = hosts
            .others()
            .map(|host| (host, start(host.as_str())))
            .collect();
        for (host, worker) in workers {
            match worker
                .map_err(Failure::Start)
                .and_then(|worker| worker.join().unwrap_or(Err(Failure::Silent)))
            {
                Ok(reply) => {
                    answers.rows.extend(
                        json::array(&reply.rows)
                            .into_iter()
                            .flatten()
                            .filter_map(|row| read(&row.object(), host)),
                    );
                    let own = |warning: &Warning| {
                        Warning::new(
                            Path::new(&format!("{host}:{}", warning.path.display())),
                            &warning.cause,
                        )
                    };
                    answers.warnings.extend(reply.warnings.iter().map(own));
                }
                Err(failure) => {
                    let code = if let Failure::Exited { status, .. } = &failure {
                        status.map(i32::from)
                    } else {
                        None
                    };
                    answers.failures.push((
                        Warning::new(Path::new(host), failure.explain(hosts, host)),
                        code,
                    ));
                }
            }
        }
    });
    answers
}
