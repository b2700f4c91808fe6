//! What a listing asks of the readers.

use crate::os::Pid;
use crate::session::{Fields, Lookups, Needs};
use crate::transcript::grep::Grep;

/// The needs of a query, as a reader is given them. A reader may skip whatever is not asked for.
#[derive(Clone, Default)]
pub struct ReadRequest {
    /// The texts that `--grep` looks for. A log that lacks one need not be searched for its title.
    pub grep: Grep,
    pub lookups: Lookups,
    pub fields: Fields,
    /// If set, the only sessions that are wanted are those in these processes, and those that the
    /// caller's variables name.
    pub focus: Option<Vec<Pid>>,
}

impl ReadRequest {
    pub fn new(needs: Needs) -> Self {
        Self {
            lookups: needs.lookups,
            fields: needs.fields,
            ..Self::default()
        }
    }

    /// The fields of a running session's log that are needed to filter the session. The others are
    /// read later, and only for the sessions that are chosen.
    pub fn status_fields(&self) -> Fields {
        let always = Fields::TURN | Fields::SETTING | Fields::SUBAGENTS;
        let if_requested = Fields::SINCE | Fields::TITLE;
        always | (self.fields & if_requested)
    }
}
