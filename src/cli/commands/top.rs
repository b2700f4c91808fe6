//! `top` starts the live view.

use std::io::{self, IsTerminal};

use crate::base::error::Error;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::flags::{ColorFlags, FilterFlags, HostFlags};
use crate::cli::invocation::{Invocation, check_agent_names, check_can_follow};
use crate::cli::spec::{CommandSpec, Example, HelpSection};
use crate::collect::Collector;
use crate::session::column::{self, Group, SESSION_COLUMNS};
use crate::session::{Health, Lookups, Query, Selection};
use crate::top::{self, ViewSettings};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Ring the terminal's bell when a session starts to wait, or finishes a turn
    #[arg(long)]
    bell: bool,
    /// End after a jump, as a tmux popup should
    #[arg(long)]
    quit_on_jump: bool,
    /// Show exactly these columns; with a leading +, the usual ones and these
    #[arg(short = 'o', long, value_name = "LIST", value_delimiter = ',')]
    columns: Vec<String>,
    /// Sort by these columns, and not by who needs you; a leading - reverses one
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    #[arg(allow_hyphen_values = true)]
    sort: Vec<String>,
    #[command(flatten)]
    color: ColorFlags,
    #[command(flatten)]
    filters: FilterFlags,
    #[command(flatten)]
    hosts: HostFlags,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::WhoNeedsMe,
        rank: 2,
        description: "\
            Shows the sessions live in a terminal, those that need you first. Enter jumps to \
            one, Space shows its last reply, ? lists the keys, and q quits.",
        examples: &[
            Example::new("The live view", "top"),
            Example::new(
                "This project's, with a bell when one needs you",
                "top --project . --bell",
            ),
            Example::new("For a tmux popup", "top --quit-on-jump"),
        ],
        columns: || column::headings(SESSION_COLUMNS),
        ..CommandSpec::NO_ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let context = invocation.context;
        let mut selection =
            Selection::new(SESSION_COLUMNS, Group::Standard, &self.columns, &self.sort)?;
        self.hosts.add_host_column(&mut selection, SESSION_COLUMNS);
        let mut query = Query {
            hosts: self.hosts.hosts(context)?,
            ..self.filters.query(context)?
        };
        if !has_terminal(invocation) {
            let program = invocation.program;
            return Err(Error::failure(format!(
                "top needs a terminal; `{program} watch` prints each change as a line"
            )));
        }
        let settings = ViewSettings {
            rings_bell: self.bell,
            quits_on_jump: self.quit_on_jump,
            has_color: self.color.is_on(invocation),
            home: context.home.clone(),
            has_filter_flags: !query.filter.is_empty(),
            ..ViewSettings::new(&selection)
        };
        if !query.filter.healths.contains(&Health::Dead) {
            query.filter.running = true;
        }
        query.columns = top::needed_columns(&settings);
        query.extra_needs.lookups |= Lookups::WHOLE_REPLY;

        check_can_follow(&query)?;
        let mut collector = Collector::following(context);
        let listing = collector.list(&query);
        check_agent_names(&query, &listing)?;
        top::run(context, settings, collector, query, listing)?;
        Ok(CommandAnswer::nothing())
    }
}

fn has_terminal(invocation: &Invocation<'_>) -> bool {
    invocation.width.is_some()
        && io::stdin().is_terminal()
        && invocation.context.text_var("TERM") != Some("dumb")
}
