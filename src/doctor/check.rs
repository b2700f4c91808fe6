//! A row of `doctor`.

use std::path::Path;

use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::os::context::Context;
use crate::session::column::{Column, Fit, Type, Value};

vocabulary! {
    pub enum State {
        Ok = "ok", "all is well";
        Warning = "warning", "something is not set up";
        Failed = "failed", "answers may be wrong, or work unprotected";
    }
}

pub struct Check {
    pub name: String,
    pub state: State,
    pub detail: String,
}

#[rustfmt::skip]
pub static CHECK_COLUMNS: &[Column<Check>] = &[
    Column::new("check", Type::Text, "what was checked", |check| Value::text(Some(&check.name))),
    Column::<Check>::new("state", Type::Text, "ok, warning or failed", |check| Value::word(check.state)).one_of::<State>(),
    Column::<Check>::new("detail", Type::Text, "what was found, and the remedy", |check| Value::text(Some(&check.detail))).fit(Fit::Prose("")),
];

impl Check {
    pub fn new(name: impl Into<String>, state: State, detail: impl AsRef<str>) -> Self {
        Self {
            name: name.into(),
            state,
            detail: text::clean_within(detail.as_ref(), 400).unwrap_or_default(),
        }
    }
}

/// A path that names no user: from the home on, or else only its last part.
pub fn show(path: &Path, context: &Context) -> String {
    match context
        .home
        .as_ref()
        .and_then(|home| path.strip_prefix(home).ok())
    {
        Some(rest) => format!("~/{}", text::show_path(rest)),
        None => format!("…/{}", text::last_part(path).unwrap_or_default()),
    }
}
