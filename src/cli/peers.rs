//! `peers`.

use super::sessions::{self, Scope};
use super::{Answer, Run};
use crate::base::error::Error;
use crate::collect::Listing;
use crate::session::column::Group;
use crate::session::peers::{self, Reach};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Look in every worktree of this repository
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    list: sessions::Args,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let cwd = run.context.cwd()?;
    let (reach, nothing) = if args.repo {
        (Reach::Repository, "no other session is in this repository")
    } else {
        (Reach::Worktree, "no other session is in this working tree")
    };
    let narrow = |listing: &mut Listing<'_>| {
        let here = listing.atlas.place(cwd);
        listing.sessions.retain(|session| peers::is_peer(session, &here, reach));
    };
    sessions::list(
        &args.list,
        &Scope { group: Group::Activity, needs: peers::NEEDS, narrow: &narrow, nothing },
        run,
    )
}
