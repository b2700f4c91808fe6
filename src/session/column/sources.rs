//! The columns of `sources`.

use super::{Fit, Value, columns, computed, field};
use crate::base::vocabulary::Vocabulary;
use crate::session::Source;

columns! {
    pub static SOURCE_COLUMNS for Source;

    SOURCE = computed!(source: Text, "the agent or supervisor",
        |source| Value::Text(source.name.into())),
    PATH = field!(path, "where squadrant looks").fit(Fit::PATH),
    STATE = field!(state, "ok, absent, unreadable, unrecognised or unsupported"),
    SESSIONS = computed!(sessions: Int, "how many sessions it has",
        |source| Value::int(i64::try_from(source.sessions).ok())),
    STATUSES = computed!(statuses: List, "the statuses that it can tell",
        |source| Value::list(source.statuses.iter().map(|status| status.word())))
        .fit(Fit::Prose("tells: ")),
    NOTE = field!(note, "what it is, or what is wrong with it").fit(Fit::Prose("")),
}
