//! What requests are added up by.

use jiff::ToSpan;
use jiff::civil::Date;

use crate::base::vocabulary::vocabulary;

vocabulary! {
    /// A value of `--by`, which is also the name of its column.
    pub enum By {
        Day = "day", "the day on the local clock";
        Week = "week", "the week, from Monday to Sunday";
        Month = "month", "the calendar month";
        Agent = "agent", "the agent";
        Model = "model", "the model that answered";
        Project = "project", "the session's project";
        Session = "session", "the session, with its sub-agents";
        Host = "host", "the machine";
    }
}

/// What the requests of one row have in common.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Keys {
    pub day: Option<String>,
    pub week: Option<String>,
    pub month: Option<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub project: Option<String>,
    pub session: Option<String>,
    pub session_name: Option<String>,
    pub host: Option<String>,
}

impl Keys {
    pub fn set_date(&mut self, date: Date) {
        self.day = Some(day_of(date));
        self.week = Some(week_of(date));
        self.month = Some(month_of(date));
    }

    /// The same keys, with null for all but the `chosen` ones.
    pub fn only(self, chosen: &[By]) -> Self {
        let keep = |by, key: Option<String>| key.filter(|_| chosen.contains(&by));
        Self {
            day: keep(By::Day, self.day),
            week: keep(By::Week, self.week),
            month: keep(By::Month, self.month),
            agent: keep(By::Agent, self.agent),
            model: keep(By::Model, self.model),
            project: keep(By::Project, self.project),
            session: keep(By::Session, self.session),
            session_name: keep(By::Session, self.session_name),
            host: keep(By::Host, self.host),
        }
    }

    /// Sorts as time does.
    pub fn period(&self) -> [&Option<String>; 3] {
        [&self.day, &self.week, &self.month]
    }
}

pub fn day_of(date: Date) -> String {
    date.to_string()
}

/// The date of the week's Monday.
pub fn week_of(date: Date) -> String {
    let since_monday = date.weekday().to_monday_zero_offset();
    day_of(date.saturating_sub(since_monday.days()))
}

pub fn month_of(date: Date) -> String {
    date.strftime("%Y-%m").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_week_is_named_for_its_monday_in_whatever_year() {
        for (day, week, month) in [
            ("2027-01-03", "2026-12-28", "2027-01"),
            ("2027-01-04", "2027-01-04", "2027-01"),
        ] {
            let mut keys = Keys::default();
            keys.set_date(day.parse().unwrap());
            let periods = keys.period().map(|period| period.as_deref().unwrap());
            assert_eq!(periods, [day, week, month]);
        }
    }
}
