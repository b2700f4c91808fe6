//! How one machine asks another for its parts.
//!
//! A host adds up its own requests, by the caller's days. The caller prices them, since only it has
//! the price file.

use jiff::fmt::temporal::{DateTimeParser, DateTimePrinter};
use jiff::tz::TimeZone;

use super::local;
use crate::base::error::Error;
use crate::base::vocabulary::Vocabulary;
use crate::cli::answer::CommandAnswer;
use crate::cli::invocation::Invocation;
use crate::cli::plan::RowPlan;
use crate::collect::remote::rows::RemoteRow;
use crate::input::json::Object;
use crate::session::Query;
use crate::usage::row::{self, UsageRow};
use crate::usage::tally::Division;

#[derive(clap::Args)]
pub struct PartFlags {
    /// The caller's time zone, in several forms, of which the first that is known here counts
    #[arg(long, hide = true)]
    parts_in_zone: Vec<String>,
    /// The sizes of a prompt above which one of the caller's prices changes
    #[arg(long, hide = true)]
    parts_at: Vec<i64>,
}

impl PartFlags {
    pub fn is_asked(&self) -> bool {
        !self.parts_in_zone.is_empty()
    }

    /// Gives the caller this machine's parts.
    pub fn answer(
        &self,
        mut plan: RowPlan<UsageRow>,
        query: &Query,
        mut division: Division,
        invocation: &mut Invocation<'_>,
    ) -> Result<CommandAnswer, Error> {
        let parse_zone = |zone: &String| DateTimeParser::new().parse_time_zone(zone).ok();
        if let Some(zone) = self.parts_in_zone.iter().find_map(parse_zone) {
            division.zone = zone;
        }
        division.prompt_limits.clone_from(&self.parts_at);
        plan.selection.columns = row::part_columns();
        Ok(plan.render(local::find_parts(query, &division, false, invocation)?))
    }
}

/// The arguments with which a host divides its requests as this machine does.
pub fn arguments(division: &Division) -> Vec<String> {
    let mut arguments = vec![format!("--since={}", division.since)];
    for key in &division.by {
        arguments.push(format!("--by={}", key.word()));
    }
    // The offset serves a host that has no database of time zones.
    let offset = TimeZone::fixed(division.zone.to_offset(division.since));
    for zone in [&division.zone, &offset] {
        if let Ok(zone) = DateTimePrinter::new().time_zone_to_string(zone) {
            arguments.push(format!("--parts-in-zone={zone}"));
        }
    }
    for limit in &division.prompt_limits {
        arguments.push(format!("--parts-at={limit}"));
    }
    arguments
}

impl RemoteRow for UsageRow {
    const COMMAND: &str = "usage";

    fn from_json(part: &Object<'_>) -> Option<Self> {
        Some(row::parse_part(part))
    }

    fn set_host(&mut self, host: &str) {
        self.keys.host = Some(host.to_owned());
    }
}
