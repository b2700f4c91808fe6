//! What a session is yet to hear. One hook finds a loss, and each session's own hook tells it once.

use std::path::PathBuf;
use std::time::Instant;

use super::space::Space;
use super::store::{self, Store};
use crate::base::text;
use crate::input::file::{self, MIB};

/// A file with this extension says that the notice of the same name has been told.
const TOLD: &str = "told";

fn mailbox(store: &Store, session: &str) -> PathBuf {
    store
        .path("notices")
        .join(store::name_for(session.as_bytes()))
}

/// Leaves a text for a session. Two hooks that find the same `event` leave it only once.
pub fn post(store: &Store, session: &str, event: &str, text: &str, deadline: Instant) {
    let path = mailbox(store, session).join(store::name_for(event.as_bytes()));
    // A notice that can't be kept costs no work, so its failure is passed over.
    let _ = Space::open(store, deadline).and_then(|mut space| space.write(&path, text.as_bytes()));
}

/// The texts that a session has not heard yet. No later call gives them again.
pub fn collect(store: &Store, session: &str, deadline: Instant) -> Vec<String> {
    let paths = file::children(&mailbox(store, session), |name| !name.ends_with(TOLD));
    let mut texts = Vec::new();
    for path in paths.unwrap_or_default() {
        let Ok(contents) = file::read(&path, MIB) else {
            continue;
        };
        let told = path.with_extension(TOLD);
        if Space::open(store, deadline)
            .and_then(|mut space| space.create(&told))
            .is_ok()
        {
            texts.push(text::escape(&contents.text).into_owned());
        }
        if told.exists() {
            let _ = std::fs::remove_file(path);
        }
    }
    texts
}
