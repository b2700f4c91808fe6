//! `summary`.

use crate::base::error::Error;
use crate::cli::flags::filters::Filters;
use crate::cli::flags::hosts::Machines;
use crate::cli::flags::output::{Output, Sorting};
use crate::cli::{Answer, Run};
use crate::output::Format;
use crate::session::column::{self, Group};
use crate::session::summary::{SUMMARY_COLUMNS, Summary};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    machines: Machines,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let style = args.output.style(run)?;
    let mut selection =
        args.output
            .select(SUMMARY_COLUMNS, Group::Standard, &Sorting::default())?;
    let mut query = args.machines.query(&args.filters, run.context)?;
    query.filter.running = true;
    let shows_failed = selection
        .columns
        .iter()
        .any(|column| column.heading.name == "failed");
    if shows_failed {
        query.columns = vec![column::ERROR];
    }
    let sessions = run.list(&query)?.sessions;
    if style.format != Format::Table || args.output.long {
        return Ok(Answer::row(
            Summary::of(&sessions),
            selection.columns,
            style,
        ));
    }
    let summary = if shows_failed {
        Summary::for_people(&sessions)
    } else {
        Summary::of(&sessions)
    };
    if selection.added.is_some_and(|added| added.is_empty()) {
        selection
            .columns
            .retain(|column| column.heading.name != "total");
    }
    let words = summary.in_words(&selection.columns);
    Ok(Answer::text(if words.is_empty() {
        words
    } else {
        words + "\n"
    }))
}
