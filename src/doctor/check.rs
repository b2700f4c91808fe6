//! A row of `doctor`.

use std::path::Path;

use crate::base::text;
use crate::base::vocabulary::vocabulary;
use crate::os::context::Context;
use crate::session::column::{Fit, columns, field};

const MAX_DETAIL_CHARS: usize = 400;

vocabulary! {
    pub enum CheckState {
        Ok = "ok", "all is well";
        Warning = "warning", "something is not set up";
        Failed = "failed", "answers may be wrong, or work unprotected";
    }
}

pub struct DoctorCheck {
    pub name: String,
    pub state: CheckState,
    pub detail: String,
}

columns! {
    pub static CHECK_COLUMNS for DoctorCheck;

    CHECK = field!(check = name, "what was checked"),
    STATE = field!(state, "ok, warning or failed"),
    DETAIL = field!(detail, "what was found, and the remedy").fit(Fit::Prose("")),
}

impl DoctorCheck {
    pub fn new(name: impl Into<String>, state: CheckState, detail: impl AsRef<str>) -> Self {
        Self {
            name: name.into(),
            state,
            detail: text::clean_within(detail.as_ref(), MAX_DETAIL_CHARS).unwrap_or_default(),
        }
    }
}

/// Shows a path without the user's name: from `~` if it is in the home, else only its last part.
pub fn show_without_user(path: &Path, context: &Context) -> String {
    if let Some(home) = &context.home
        && let Ok(rest) = path.strip_prefix(home)
    {
        return format!("~/{}", text::show_path(rest));
    }
    format!("…/{}", text::clean_file_name(path).unwrap_or_default())
}
