//! What a command wants to know. This is the only place that sums what has to be looked up.

use jiff::SignedDuration;

use super::column::{self, Column};
use super::needs::{Fields, Lookups};
use super::scope::Scope;
use super::{Filter, Hosts, Needs, Order, Session, StatusFilter};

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
    /// What it takes beyond the columns.
    pub also: Needs,
    /// How long a busy session may write nothing.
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
            also: Needs::NONE,
            stale_after: SignedDuration::from_mins(30),
        }
    }
}

impl Query {
    pub fn needs(&self) -> Needs {
        let mut needs = Needs::NONE;
        match &self.scope {
            Scope::All | Scope::Above(_) => {}
            Scope::Ended(_) => needs.lookups = Lookups::STRAYS,
            Scope::Caller => needs.lookups = Lookups::CALLER,
            Scope::Peers(..) => needs.lookups = Lookups::PLACE | Lookups::CALLER | Lookups::SIGNALS,
            Scope::Selected(selectors) | Scope::Awaited { selectors, .. } => {
                // A message about a selector gives each candidate's name and health.
                needs = column::NAME.heading.needs | column::HEALTH.heading.needs;
                let is_terminal =
                    |selector: &String| selector.contains("pts/") || selector.contains("tty");
                needs
                    .lookups
                    .set(Lookups::TTY, selectors.iter().any(is_terminal));
            }
        }
        needs = needs | self.also;
        // Ties in an order go by project.
        if !self.filter.projects.is_empty()
            || !self.filter.directories.is_empty()
            || self.order.is_some()
        {
            needs.lookups |= Lookups::PLACE;
        }
        if self.filter.statuses.contains(&StatusFilter::Failed) {
            needs.fields |= Fields::STATUS;
        }
        if !self.filter.texts.is_empty() {
            needs = needs | column::MATCH.heading.needs | column::NAME.heading.needs;
        }
        if !self.filter.healths.is_empty() {
            needs.lookups |= Lookups::SIGNALS;
        }
        let sorted_by = self
            .order
            .iter()
            .flat_map(|order| &order.0)
            .map(|(column, _)| column);
        self.columns
            .iter()
            .chain(sorted_by)
            .chain(
                self.filter
                    .conditions
                    .iter()
                    .map(|condition| &condition.column),
            )
            .fold(needs, |needs, column| needs | column.heading.needs)
            .completed()
    }

    /// Whether a pid in it can only be one of this machine's.
    pub fn is_local(&self) -> bool {
        self.hosts
            .as_ref()
            .is_none_or(|hosts| hosts.others().next().is_none())
    }

    /// Whether a session of this agent could be in the answer.
    pub fn admits(&self, agent: &str) -> bool {
        match &self.scope {
            Scope::Awaited { selectors, pins } => {
                pins.iter().any(|pin| pin.admits(agent))
                    || !selectors.is_empty() && self.filter.admits(agent)
            }
            _ => self.filter.admits(agent),
        }
    }
}
