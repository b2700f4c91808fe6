//! The columns of `sources` and `columns`.

use super::{Column, Fit, Group, Heading, Type, Value};
use crate::base::vocabulary::Vocabulary;
use crate::session::{Source, SourceState};

#[rustfmt::skip]
pub static SOURCE_COLUMNS: &[Column<Source>] = &[
    Column::new("source", Type::Text, "the agent or supervisor", |s| Value::text(Some(s.name))),
    Column::<Source>::new("path", Type::Text, "where squadrant looks", |s| Value::path(s.path.as_ref())).fit(Fit::PATH),
    Column::<Source>::new("state", Type::Text, "ok, absent, unreadable, unrecognised or unsupported", |s| Value::word(s.state)).one_of::<SourceState>(),
    Column::new("sessions", Type::Int, "how many sessions it has", |s| Value::int(i64::try_from(s.sessions).ok())),
    Column::<Source>::new("statuses", Type::List, "the statuses that it can tell",
        |s| Value::List(s.statuses.iter().map(|status| status.word().into()).collect())).fit(Fit::Prose("tells: ")),
    Column::<Source>::new("note", Type::Text, "what it is, or what is wrong with it", |s| Value::text(s.note.as_ref()))
        .fit(Fit::Prose("")),
];

#[rustfmt::skip]
pub static COLUMN_COLUMNS: &[Column<Heading>] = &[
    Column::new("name", Type::Text, "the column's name", |c| Value::text(Some(c.name))),
    Column::new("type", Type::Text, "its type, as Nushell calls it", |c| Value::text(Some(c.kind.word()))),
    Column::new("standard", Type::Bool, "whether it is printed by default", |c| Value::Bool(c.group == Group::Standard)),
    Column::<Heading>::new("description", Type::Text, "what it holds", |c| Value::text(Some(c.description)))
        .fit(Fit::Prose("")),
];
