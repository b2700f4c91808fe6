//! Reads what was typed into a project's Gemini terminals, from its `logs.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::base::cache::Cache;
use crate::base::text;
use crate::input::file::{self, MIB, Stamp};
use crate::input::json::{self, Object};

const MAX_BYTES: u64 = 16 * MIB;

/// A prompt or a slash command. A one-shot run leaves none.
pub struct TypedInput {
    /// The id of the first session of the process that got the input, whatever session the process
    /// was in by then. So this id stands for the process.
    pub first_session_id: String,
    pub text: String,
    pub time: Timestamp,
}

impl TypedInput {
    pub fn is_clear(&self) -> bool {
        matches!(self.first_word(), "/clear" | "/new")
    }

    pub fn is_resume(&self) -> bool {
        matches!(self.first_word(), "/resume" | "/chat")
    }

    pub fn is_quit(&self) -> bool {
        matches!(self.first_word(), "/quit" | "/exit")
    }

    fn first_word(&self) -> &str {
        self.text.split(' ').next().unwrap_or_default()
    }
}

/// The last good reading of each file.
#[derive(Default)]
pub struct InputCache(Cache<PathBuf, Option<CachedInputs>>);

struct CachedInputs {
    stamp: Stamp,
    inputs: Arc<[TypedInput]>,
}

impl InputCache {
    /// The inputs at or after `since`, newest first. Gemini rewrites the file in place, and it is
    /// only a help, so a file that can't be parsed is no fault.
    pub fn read_since(&self, path: &Path, since: Timestamp) -> Option<Arc<[TypedInput]>> {
        let stamp = Stamp::at(path).ok()?;
        self.0
            .with_entry(path.to_owned(), Option::default, |cached| {
                let is_current = matches!(cached, Some(cached) if cached.stamp == stamp);
                if !is_current && let Some(inputs) = read_inputs(path, since) {
                    *cached = Some(CachedInputs { stamp, inputs });
                }
                Some(Arc::clone(&cached.as_ref()?.inputs))
            })
    }
}

fn read_inputs(path: &Path, since: Timestamp) -> Option<Arc<[TypedInput]>> {
    let contents = file::read(path, MAX_BYTES).ok()?;
    let items = json::array(&contents.text).ok()?;
    let mut inputs = Vec::new();
    for item in items.into_iter().rev() {
        let Some(input) = parse_input(&item.object()) else {
            continue;
        };
        if input.time < since {
            break;
        }
        inputs.push(input);
    }
    Some(inputs.into())
}

fn parse_input(item: &Object<'_>) -> Option<TypedInput> {
    Some(TypedInput {
        first_session_id: item.get("sessionId").text()?,
        time: item.get("timestamp").time()?,
        text: text::clean_prose(&item.get("message").exact()?)?,
    })
}
