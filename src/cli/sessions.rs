//! `sessions`, and the printing of any list of sessions.

use super::filters::Filters;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::Error;
use crate::collect::Look;
use crate::output::Format;
use crate::output::overview::{self, Overview, ShortIds};
use crate::session::column::{self, Group};
use crate::session::{Filter, Health, Query, Scope, arrange_as_tree};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let nothing = format!("no agent sessions found; `{} sources` shows where it looked", run.program);
    list(args, Scope::All, Group::Standard, &nothing, run)
}

/// Lists a scope, by default with the columns up to `group`. `nothing` is what to say if nobody is in it.
pub fn list(
    args: &Args,
    scope: Scope,
    group: Group,
    nothing: &str,
    run: &mut Run<'_>,
) -> Result<Answer, Error> {
    let Args { filters, output } = args;
    let style = output.style(run)?;
    let selection = output.select_sessions(group)?;
    let is_table = style.format == Format::Table;
    let is_tree = output.tree && is_table;
    let added = selection.added.as_deref().filter(|_| is_table && !output.long);
    let activity: Vec<_> =
        selection.columns.iter().copied().filter(|column| column.heading.group == Group::Activity).collect();
    let mut columns = match added {
        Some(added) => [added, &activity, &overview::columns()].concat(),
        None => selection.columns.clone(),
    };
    if is_tree {
        columns.extend(column::named(&["parent"]));
    }
    let query = Query { scope, columns, order: Some(selection.order), ..filters.query(run.context)? };

    let mut look = run.look(&query)?;
    if is_table && let Some(remark) = remark(&look, &look.filter, filters.live_only, nothing) {
        (run.tell)(&remark);
    }
    let depths = if is_tree { arrange_as_tree(&mut look.sessions) } else { Vec::new() };
    let Some(added) = added else { return Ok(Answer::rows(look.sessions, selection.columns, style)) };
    let overview =
        Overview { short_ids: ShortIds::among(look.everyone()), added, optional: &activity, style: &style };
    Ok(Answer::text(overview.render(&look.sessions, &depths)))
}

/// Why a table has fewer rows than a person might expect.
fn remark(look: &Look, filter: &Filter, live_only: bool, nothing: &str) -> Option<String> {
    let count =
        |number: usize, kind: &str| format!("{number} {kind}session{}", if number == 1 { "" } else { "s" });
    let lenient = Filter { healths: Vec::new(), running: true, ..filter.clone() };
    let hidden = look
        .filtered
        .iter()
        .filter(|session| session.health != Health::Live && lenient.accepts(session))
        .count();
    if live_only && hidden > 0 {
        Some(format!("--live-only hides {}; --running shows all but the dead", count(hidden, "running ")))
    } else if !look.sessions.is_empty() {
        None
    } else if !filter.agents.is_empty() {
        // The other agents' sessions were not even counted.
        Some("no session matches the filters".to_owned())
    } else if look.filtered.is_empty() {
        Some(nothing.to_owned())
    } else {
        Some(format!("no session matches the filters ({} filtered out)", count(look.filtered.len(), "")))
    }
}
