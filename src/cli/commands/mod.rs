//! The commands, each in a file of its name.

mod changes;
mod columns;
mod completions;
mod diff;
mod doctor;
mod guard;
mod history;
mod jump;
mod log;
mod man;
mod peers;
mod processes;
mod recap;
mod recover;
pub mod sessions;
mod show;
mod sources;
mod summary;
mod top;
mod usage;
mod wait;
mod watch;
mod whoami;
mod worktrees;

use super::answer::CommandAnswer;
use super::command::CliCommand;
use super::invocation::Invocation;
use super::spec::CommandSpec;
use crate::base::error::Error;

/// Makes the enum of all commands, and the list of their specs, from one variant for each.
macro_rules! commands {
    ($($(#[$summary:meta])+ $variant:ident($module:ident),)+) => {
        // With `defer`, a command's flags are built only when it is the one that runs.
        #[derive(clap::Subcommand)]
        #[command(defer = true)]
        pub enum AnyCommand {
            $($(#[$summary])+ $variant($module::Args),)+
        }

        pub static SPECS: &[(&str, &CommandSpec)] =
            &[$((stringify!($module), &$module::Args::SPEC)),+];

        impl AnyCommand {
            pub fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
                match self {
                    $(Self::$variant(args) => args.run(invocation),)+
                }
            }

            pub fn can_be_embedded(&self) -> bool {
                match self {
                    $(Self::$variant(args) => args.can_be_embedded(),)+
                }
            }
        }
    };
}

commands! {
    /// List the sessions, dead leftovers included
    Sessions(sessions),
    /// Count the running sessions by status
    Summary(summary),
    /// Show the sessions live, those that need you first
    Top(top),
    /// Bring a session's pane to the front
    Jump(jump),
    /// Sum up what each session has done since you left
    Recap(recap),
    /// Print the session that this command runs inside
    Whoami(whoami),
    /// Print every column of one session
    Show(show),
    /// List the other sessions in this working tree
    Peers(peers),
    /// List the changed files, and whose lines are in each
    Changes(changes),
    /// Print a session's lines as a patch
    Diff(diff),
    /// List the uncommitted work that has vanished, and bring it back
    Recover(recover),
    /// List this repository's working trees, and the work in each
    Worktrees(worktrees),
    /// List the processes that sessions have started, and left behind
    Processes(processes),
    /// List the sessions that have ended, and how to resume them
    History(history),
    /// Print what was said: prompts, replies and calls
    Log(log),
    /// Add up the tokens and costs by day, model, project or session
    Usage(usage),
    /// Print an event whenever a session starts, changes or ends
    Watch(watch),
    /// Block until sessions reach a status or end, then print them
    Wait(wait),
    /// Stop a call that would lose a running session's work
    Guard(guard),
    /// Check this machine, its agents and the guard
    Doctor(doctor),
    /// List the places that are read, and their state
    Sources(sources),
    /// List the columns of a session
    Columns(columns),
    /// Print a shell's completion script, or the Nushell module
    Completions(completions),
    /// Print the manual page, or write them all
    Man(man),
}
