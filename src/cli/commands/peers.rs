//! `peers`.

use super::sessions;
use crate::base::error::Error;
use crate::cli::flags::hosts::Machines;
use crate::cli::{Answer, Run};
use crate::session::Scope;
use crate::session::column::Group;
use crate::session::peers::Reach;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Look in every worktree of this repository
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    list: sessions::List,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let cwd = run.context.cwd()?;
    let (reach, nothing) = if args.repo {
        (Reach::Repository, "no other session is in this repository")
    } else {
        (Reach::Worktree, "no other session is in this working tree")
    };
    sessions::list(
        &args.list,
        &Machines::default(),
        Scope::Peers(vec![cwd.to_owned()], reach),
        Group::Activity,
        nothing,
        run,
    )
}
