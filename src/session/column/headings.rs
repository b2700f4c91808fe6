//! The columns of the command `columns`, whose rows are the headings of a session's columns.

use super::{Fit, Group, Heading, Value, columns, computed};

columns! {
    pub static COLUMN_COLUMNS for Heading;

    NAME = computed!(name: Text, "the column's name", |heading| Value::Text(heading.name.into())),
    TYPE = computed!(type: Text, "its type, as Nushell calls it",
        |heading| Value::word(heading.kind)),
    STANDARD = computed!(standard: Bool, "whether it is printed by default",
        |heading| Value::Bool(heading.group == Group::Standard)),
    DESCRIPTION = computed!(description: Text, "what it holds",
        |heading| Value::Text(heading.description.into()))
        .fit(Fit::Prose("")),
}
