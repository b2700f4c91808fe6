//! Where and when a test was typed, which gives its paths and times their meaning.

use std::path::PathBuf;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::session::column::Heading;

pub struct ConditionContext {
    pub now: Timestamp,
    pub zone: TimeZone,
    pub home: Option<PathBuf>,
    pub cwd: Option<PathBuf>,
    /// The top of the working tree around `cwd`.
    pub tree: Option<PathBuf>,
    /// The values that a column of this name nearly always has, though it can have others.
    pub usual_values: fn(&str) -> Vec<&'static str>,
}

impl ConditionContext {
    /// Replaces a leading `~` by the home, in a column of paths.
    pub(super) fn expand_home(&self, typed: &str, column: &Heading) -> String {
        if column.is_path()
            && let Some(home) = &self.home
            && let Some(rest) = typed.strip_prefix('~')
            && (rest.is_empty() || rest.starts_with(std::path::is_separator))
        {
            return format!("{}{rest}", home.display());
        }
        typed.to_owned()
    }
}
