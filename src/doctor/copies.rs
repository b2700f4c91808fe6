//! The check of the folder that holds the guard's copies.

use super::check::{self, CheckState, DoctorCheck};
use crate::base::time;
use crate::copies::{KEEP_VARIABLE, Store};
use crate::input::file::MIB;
use crate::os::context::Context;

pub fn examine(context: &Context) -> DoctorCheck {
    let (state, detail) = match Store::locate(context) {
        Some(store) => describe(&store, context),
        None => (
            CheckState::Failed,
            "there is no home directory to keep them in; set XDG_STATE_HOME".to_owned(),
        ),
    };
    DoctorCheck::new("copies", state, detail)
}

fn describe(store: &Store, context: &Context) -> (CheckState, String) {
    let folder = check::show_without_user(&store.folder, context);
    let size = format!("{:.1} MiB in {folder}", store.size() as f64 / MIB as f64);
    if !store.is_on() {
        (
            CheckState::Warning,
            format!("{size}; {KEEP_VARIABLE} is 0, so no more are made"),
        )
    } else if !store.is_writable() {
        (
            CheckState::Failed,
            format!("{size}, which can't be written; mend that, or set XDG_STATE_HOME"),
        )
    } else if let Some(complaint) = &store.complaint {
        (CheckState::Warning, format!("{size}; {complaint}"))
    } else if !store.unknown_formats().is_empty() {
        (
            CheckState::Warning,
            format!("{size}; some need a newer squadrant, and are left as they are"),
        )
    } else {
        let keep = time::format_brief(store.keep.as_secs());
        (
            CheckState::Ok,
            format!("{size}, which can be written; each is kept for {keep}"),
        )
    }
}
