//! A command's question, and the one place that adds up what must be read to answer it.

use jiff::SignedDuration;

use super::column::{self, Column};
use super::needs::{Fields, Lookups};
use super::scope::Scope;
use super::{Filter, Hosts, Needs, Order, Session, StatusFilter};

const DEFAULT_STALE_AFTER: SignedDuration = SignedDuration::from_mins(30);

#[derive(Clone)]
pub struct Query {
    /// `None` for just this machine.
    pub hosts: Option<Hosts>,
    pub scope: Scope,
    pub filter: Filter,
    /// Every column that the command prints or reads.
    pub columns: Vec<&'static Column<Session>>,
    /// `None` if any order will do.
    pub order: Option<Order<Session>>,
    /// The command's needs beyond those of its columns.
    pub extra_needs: Needs,
    /// A busy session that has written nothing for this long is stale.
    pub stale_after: SignedDuration,
}

impl Default for Query {
    fn default() -> Self {
        Self {
            hosts: None,
            scope: Scope::All,
            filter: Filter::default(),
            columns: Vec::new(),
            order: None,
            extra_needs: Needs::NONE,
            stale_after: DEFAULT_STALE_AFTER,
        }
    }
}

impl Query {
    pub fn needs(&self) -> Needs {
        let mut needs =
            self.extra_needs | needs_of_scope(&self.scope) | needs_of_filter(&self.filter);
        for column in &self.columns {
            needs |= column.heading.needs;
        }
        if let Some(order) = &self.order {
            // Rows that tie are ordered by their project.
            needs.lookups |= Lookups::PLACE;
            for (column, _) in &order.0 {
                needs |= column.heading.needs;
            }
        }
        needs.with_prerequisites()
    }

    /// Whether the query goes to no other host, so that a pid in it is one of this machine's.
    pub fn is_local(&self) -> bool {
        match &self.hosts {
            Some(hosts) => hosts.remote_names().next().is_none(),
            None => true,
        }
    }

    /// Whether a session of this agent could be in the answer.
    pub fn admits_agent(&self, agent: &str) -> bool {
        match &self.scope {
            Scope::Awaited { selectors, pins } => {
                pins.iter().any(|pin| pin.admits_agent(agent))
                    || (!selectors.is_empty() && self.filter.admits_agent(agent))
            }
            _ => self.filter.admits_agent(agent),
        }
    }
}

fn needs_of_scope(scope: &Scope) -> Needs {
    let mut needs = Needs::NONE;
    match scope {
        Scope::All | Scope::Above(_) => {}
        Scope::Ended(_) | Scope::WithEnded(_) => needs.lookups = Lookups::STRAYS,
        Scope::Caller => needs.lookups = Lookups::CALLER,
        Scope::Peers(..) => needs.lookups = Lookups::PLACE | Lookups::CALLER | Lookups::SIGNALS,
        Scope::Selected(selectors) | Scope::Awaited { selectors, .. } => {
            // The error for an ambiguous selector gives each candidate's name and health.
            needs = column::NAME.heading.needs | column::HEALTH.heading.needs;
            let wants_tty = selectors.iter().any(|selector| may_be_a_tty(selector));
            needs.lookups.set(Lookups::TTY, wants_tty);
        }
    }
    needs
}

fn may_be_a_tty(selector: &str) -> bool {
    selector.contains("pts/") || selector.contains("tty")
}

fn needs_of_filter(filter: &Filter) -> Needs {
    let mut needs = Needs::NONE;
    if !filter.projects.is_empty() || !filter.directories.is_empty() {
        needs.lookups |= Lookups::PLACE;
    }
    if filter.statuses.contains(&StatusFilter::Asked) {
        needs |= column::QUESTION.heading.needs;
    }
    if filter.statuses.contains(&StatusFilter::Failed) {
        needs.fields |= Fields::STATUS;
    }
    if !filter.healths.is_empty() {
        needs.lookups |= Lookups::SIGNALS;
    }
    if !filter.texts.is_empty() {
        needs |= column::MATCH.heading.needs | column::NAME.heading.needs;
    }
    for condition in &filter.conditions {
        needs |= condition.column.heading.needs;
    }
    needs
}
