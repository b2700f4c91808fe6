//! `sessions`, and the printing of any list of sessions.

use super::filters::Filters;
use super::output::Output;
use super::{Answer, Run};
use crate::base::error::Error;
use crate::collect::{Listing, Memory};
use crate::output::Format;
use crate::output::overview::{self, Overview, ShortIds};
use crate::session::column::Group;
use crate::session::{Filter, arrange_as_tree, default_order};
use crate::session::{Health, Needs, Session};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    output: Output,
}

/// Which sessions a command lists before the filters apply, and with which columns.
pub struct Scope<'a> {
    pub group: Group,
    pub needs: Needs,
    pub narrow: &'a dyn Fn(&mut Listing<'_>),
    /// What to say when that leaves none.
    pub nothing: &'a str,
}

pub fn run(args: &Args, run: &mut Run<'_>) -> Result<Answer, Error> {
    let nothing = format!("no agent sessions found; `{} sources` shows where it looked", run.program);
    list(
        args,
        &Scope { group: Group::Standard, needs: Needs::empty(), narrow: &|_| {}, nothing: &nothing },
        run,
    )
}

pub fn list(Args { filters, output }: &Args, scope: &Scope<'_>, run: &mut Run<'_>) -> Result<Answer, Error> {
    let (style, selection) = (output.style(run)?, output.select_sessions(scope.group)?);
    let is_table = style.format == Format::Table;
    let added = selection.added.as_deref().filter(|_| is_table && !output.long);
    let activity: Vec<_> =
        selection.columns.iter().copied().filter(|column| column.heading.group == Group::Activity).collect();
    let shown = match added {
        Some(added) => added
            .iter()
            .chain(&activity)
            .map(|column| column.heading.needs)
            .chain([overview::NEEDS])
            .collect(),
        None => selection.needs(),
    };
    let order = if selection.is_sorted() { selection.sort_needs() } else { Needs::PLACE };
    let tree = if output.tree && is_table { Needs::PARENTS } else { Needs::empty() };

    let (mut listing, filter) = filters.listing(run, shown | order | tree | scope.needs)?;
    let short_ids = added.map(|_| ShortIds::among(&listing.sessions));
    (scope.narrow)(&mut listing);
    if is_table && let Some(remark) = remark(&listing.sessions, &filter, filters.live_only, scope.nothing) {
        (run.tell)(&remark);
    }
    listing.sessions.retain(|session| filter.accepts(session));
    listing.describe(&mut Memory::default());
    run.warn(&mut listing.warnings);

    let mut sessions = listing.sessions;
    selection.sort(&mut sessions, default_order);
    let depths = if output.tree && is_table { arrange_as_tree(&mut sessions) } else { Vec::new() };
    Ok(match added.zip(short_ids) {
        Some((added, short_ids)) => Answer::text(
            Overview { short_ids, added, optional: &activity, style: &style }.render(&sessions, &depths),
        ),
        None => Answer::rows(sessions, selection.columns, style),
    })
}

/// Why a table has fewer rows than a person might expect.
fn remark(sessions: &[Session], filter: &Filter, live_only: bool, nothing: &str) -> Option<String> {
    let count =
        |number: usize, kind: &str| format!("{number} {kind}session{}", if number == 1 { "" } else { "s" });
    let lenient = Filter { healths: Vec::new(), running: true, ..filter.clone() };
    let is_hidden = |session: &&Session| {
        live_only && session.health() != Health::Live && lenient.accepts(session) && !filter.accepts(session)
    };
    match sessions.iter().filter(is_hidden).count() {
        _ if sessions.is_empty() => Some(nothing.to_owned()),
        0 if sessions.iter().any(|session| filter.accepts(session)) => None,
        0 => Some(format!("no session matches the filters ({} filtered out)", count(sessions.len(), ""))),
        hidden => {
            Some(format!("--live-only hides {}; --running shows all but the dead", count(hidden, "running ")))
        }
    }
}
