//! `sources` lists the places that are read, and their state.

use crate::agents;
use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::StandaloneRowFlags;
use crate::cli::invocation::Invocation;
use crate::cli::selectors::WEEK;
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::{Collector, Listing};
use crate::os::context::Context;
use crate::session::column::{self, SOURCE_COLUMNS};
use crate::session::{Query, Scope, SourceState};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    flags: StandaloneRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForSettingUp,
        rank: 2,
        description: "\
            Lists every place that is read, whether it is there, how many sessions it has, and \
            which statuses it can tell.",
        examples: &[Example::new("Why is a session not listed?", "sources")],
        columns: || column::headings(SOURCE_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let plan = self.flags.plan(SOURCE_COLUMNS, invocation)?;
        let mut listing = examine(invocation.context).listing;
        invocation.warn_all(&listing.warnings);
        note_missing_sessions(&mut listing, invocation.context);
        Ok(plan.answer(listing.sources, invocation))
    }
}

pub struct ExaminedSources {
    /// The running sessions. The state of each source also goes by its logs of the last week.
    pub listing: Listing,
    /// The sessions that have ended in that week, with the warnings about their logs.
    pub past: Listing,
}

pub fn examine(context: &Context) -> ExaminedSources {
    // A supervisor's files are read only if a column needs them.
    let running = Query {
        columns: vec![column::SUPERVISOR],
        ..Query::default()
    };
    let mut listing = Collector::once(context, &running);

    // An unknown format shows in the logs, whether or not a session runs.
    let last_week = Query {
        scope: Scope::Ended(WEEK),
        ..Query::default()
    };
    let past = Collector::once(context, &last_week);
    for past_source in &past.sources {
        if past_source.state != SourceState::Unrecognised {
            continue;
        }
        for source in &mut listing.sources {
            if source.name == past_source.name && source.path == past_source.path {
                source.clone_from(past_source);
            }
        }
    }
    ExaminedSources { listing, past }
}

/// Lets each agent say why a session of its own may be missing, where its source has no note yet.
fn note_missing_sessions(listing: &mut Listing, context: &Context) {
    let listed_pids: Vec<_> = listing
        .all_sessions()
        .filter_map(|session| session.pid)
        .collect();
    for agent in agents::all() {
        let name = agent.spec().name;
        let source = listing
            .sources
            .iter_mut()
            .find(|source| source.name == name);
        if let Some(source) = source
            && source.note.is_none()
        {
            source.note = agent.explain_missing(context, &listed_pids);
        }
    }
}
