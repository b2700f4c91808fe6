//! `doctor`: whether squadrant can do its work on this machine.
//!
//! People paste its output into bug reports, so no detail names a session, a project or the user.

mod check;
mod copies;
mod git;
mod guards;
mod readers;
mod system;

pub use check::{CHECK_COLUMNS, CheckState, DoctorCheck};

use crate::collect::Listing;
use crate::hook::installed::ReadHookArguments;
use crate::os::context::Context;

/// The `listing` has every session that runs or has ended in the last week, and the state of each
/// source.
pub fn examine(
    context: &Context,
    listing: &Listing,
    read_arguments: ReadHookArguments,
) -> Vec<DoctorCheck> {
    let mut checks = vec![
        system::check_process_table(context),
        git::examine(context, listing),
        system::check_path(context),
        copies::examine(context),
    ];
    for agent in crate::agents::all() {
        let of_reader = readers::examine(context, agent.spec(), listing);
        // An agent that is not installed has no checks.
        if of_reader.is_empty() {
            continue;
        }
        checks.extend(of_reader);
        if let Some(hook) = agent.hook() {
            checks.extend(guards::examine(context, hook, read_arguments));
        }
    }
    checks
}
