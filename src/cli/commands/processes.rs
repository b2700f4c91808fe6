//! `processes` lists the processes that sessions have started.

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::SessionRowFlags;
use crate::cli::invocation::{Invocation, check_agent_names};
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::PathResolver;
use crate::collect::processes::{self, PROCESS_COLUMNS, ProcessRow};
use crate::collect::remote::rows::RemoteRow;
use crate::input::json::Object;
use crate::output;
use crate::session::{Filter, Lookups, Query, Session, column};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Only unused processes whose session has ended
    #[arg(long)]
    orphaned: bool,
    #[command(flatten)]
    flags: SessionRowFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoseWork,
        rank: 7,
        description: "\
            Lists the processes that a session started and that still run. It reads the \
            variables that name a session from your own processes, and ends nothing. A process \
            is orphaned if its session has ended and nothing uses it. A terminal, an editor, a \
            browser with a window, a container engine and a server with a client are in use.",
        examples: &[
            Example::new("What each session has running", "processes"),
            Example::new(
                "What ended sessions have left, with its ports",
                "processes --orphaned -o pid,program,ports",
            ),
        ],
        columns: || column::headings(PROCESS_COLUMNS),
        ..CommandSpec::ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let mut plan = self.flags.plan(PROCESS_COLUMNS, invocation)?;
        plan.set_layout(output::processes::render);
        let query = self.flags.filters.query_without_where(invocation.context)?;
        let mut rows = plan.gather(&query.filter, &[], invocation, |invocation| {
            find_local(&query, invocation)
        })?;
        if self.orphaned {
            rows.retain(|row| row.is_orphaned);
            plan.set_remark_if_empty("no ended session has left an unused process");
        } else {
            plan.set_remark_if_empty("no session has a process running");
        }
        Ok(plan.answer(rows, invocation))
    }
}

impl RemoteRow for ProcessRow {
    const COMMAND: &str = "processes";

    fn from_json(row: &Object<'_>) -> Option<Self> {
        processes::from_json(row)
    }

    fn set_host(&mut self, host: &str) {
        self.host = Some(host.to_owned());
    }
}

pub fn find_local(
    query: &Query,
    invocation: &mut Invocation<'_>,
) -> Result<Vec<ProcessRow>, Error> {
    // A session that the filters leave out still keeps its processes from being orphans.
    let mut everyone = Query {
        filter: Filter::default(),
        columns: vec![column::NAME],
        extra_needs: query.needs(),
        ..query.clone()
    };
    everyone.extra_needs.lookups |= Lookups::STRAYS;
    let mut listing = invocation.list(&everyone)?;
    check_agent_names(query, &listing)?;
    if let Some(reason) = listing.sandbox {
        invocation.warn(format!(
            "{reason}, so those that run outside it are missing"
        ));
    }
    listing.sessions.retain(Session::is_running);
    let filter = PathResolver::default().resolve_filter(&query.filter);
    let mut rows = processes::find(invocation.context, &everyone, &listing.sessions, None);
    rows.retain(|row| filter.accepts(&row.session));
    Ok(rows)
}
