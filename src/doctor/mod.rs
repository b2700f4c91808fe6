//! `doctor`: whether squadrant can do its work on this machine.
//!
//! People paste its output into bug reports, so no detail names a session, a project or the user.

mod check;
mod git;
mod guards;
mod readers;
mod system;

pub use check::{CHECK_COLUMNS, Check, State};

use crate::collect::Listing;
use crate::guard::hook::HookArguments;
use crate::os::context::Context;

/// The `listing` has every running session, and the state of each source.
pub fn examine(context: &Context, listing: &Listing, read_arguments: HookArguments) -> Vec<Check> {
    let mut checks = vec![
        system::own_process(context),
        git::examine(context, listing),
        system::program(context),
    ];
    for spec in crate::agents::specs() {
        let of_reader = readers::examine(context, spec, listing);
        // An agent that is not installed has no checks.
        if !of_reader.is_empty() {
            checks.extend(of_reader);
            checks.extend(guards::examine(context, spec.name, read_arguments));
        }
    }
    checks
}
