//! `top`.

use std::io::{self, IsTerminal};

use crate::base::error::Error;
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::Color;
use crate::cli::run::{Answer, Run};
use crate::collect::Collector;
use crate::session::column::{Group, SESSION_COLUMNS};
use crate::session::{Health, Lookups, Selection};
use crate::top::{self, Settings};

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
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    sort: Vec<String>,
    #[command(flatten)]
    color: Color,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let mut selection =
        Selection::new(SESSION_COLUMNS, Group::Standard, &args.columns, &args.sort)?;
    args.machines.add_column(&mut selection);
    let mut query = args.machines.query(&args.filters, run.context)?;
    if run.width.is_none()
        || !io::stdin().is_terminal()
        || run.context.text_var("TERM") == Some("dumb")
    {
        let program = run.program;
        return Err(Error::failure(format!(
            "top needs a terminal; `{program} watch` prints each change as a line"
        )));
    }
    let settings = Settings {
        rings_bell: args.bell,
        quits_on_jump: args.quit_on_jump,
        has_color: args.color.is_on(run),
        home: run.context.home.clone(),
        is_narrowed: !query.filter.is_empty(),
        ..Settings::new(&selection)
    };
    query.filter.running |= !query.filter.healths.contains(&Health::Dead);
    query.columns = top::columns(&settings);
    query.also.lookups |= Lookups::WHOLE_REPLY;

    let mut collector = Collector::following(run.context);
    let listing = collector.list(&query);
    run.check_agents(&query, &listing)?;
    top::run(run.context, settings, collector, query, listing)?;
    Ok(Answer::text(String::new()))
}
