//! What is wanted of the readers.

use crate::os::Pid;
use crate::session::{Fields, Lookups, Needs};
use crate::transcript::grep::Grep;

#[derive(Clone, Default)]
pub struct Request {
    /// What `--grep` looks for. A log that lacks it need not be searched for its title.
    pub grep: Grep,
    pub lookups: Lookups,
    pub fields: Fields,
    /// If set, only the sessions in these processes are wanted, and those that the caller's variables name.
    pub focus: Option<Vec<Pid>>,
}

impl Request {
    pub fn new(Needs { lookups, fields }: Needs) -> Self {
        Self {
            lookups,
            fields,
            ..Self::default()
        }
    }

    /// What a running session's log must give before the session can be filtered. The rest can wait.
    pub fn status_fields(&self) -> Fields {
        Fields::TURN
            | Fields::SETTING
            | Fields::SUBAGENTS
            | self.fields & (Fields::SINCE | Fields::TITLE)
    }
}
