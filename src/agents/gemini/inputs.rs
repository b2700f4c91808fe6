//! What was typed into a project's Gemini terminals, from its `logs.json`.
//!
//! Each input there has the id of the first session of its process, whatever session that is in by then.
//! So this tells which process switched to a chat, with `/clear` or a resume. A one-shot run leaves no input.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::chat;
use crate::base::cache::Cache;
use crate::base::text;
use crate::discover::pairing::{LogCandidate, Opening, SessionFacts};
use crate::input::file::{self, MIB, Stamp};
use crate::input::json;

const LIMIT: u64 = 16 * MIB;
/// How long after `/clear` the next chat may begin.
const CLEARING: SignedDuration = SignedDuration::from_secs(10);

pub struct Input {
    pub process: String,
    text: String,
    pub time: Timestamp,
}

impl Input {
    fn is(&self, commands: &[&str]) -> bool {
        self.text
            .split(' ')
            .next()
            .is_some_and(|word| commands.contains(&word))
    }

    fn clears(&self) -> bool {
        self.is(&["/clear", "/new"])
    }

    pub fn resumes(&self) -> bool {
        self.is(&["/resume", "/chat"])
    }
}

/// Each file as it was when it was last read whole.
#[derive(Default)]
pub struct Inputs(Cache<PathBuf, Option<Version>>);

type Version = (Stamp, Arc<[Input]>);

impl Inputs {
    /// Newest first. The file is rewritten in place, and is only a help, so a bad one is no fault.
    pub fn since(&self, path: &Path, since: Timestamp) -> Option<Arc<[Input]>> {
        let stamp = Stamp::at(path).ok()?;
        self.0.with(path.to_owned(), Option::default, |known| {
            if known.as_ref().is_none_or(|(read, _)| *read != stamp)
                && let Some(inputs) = read(path, since)
            {
                *known = Some((stamp, inputs));
            }
            known.as_ref().map(|(_, inputs)| Arc::clone(inputs))
        })
    }
}

fn read(path: &Path, since: Timestamp) -> Option<Arc<[Input]>> {
    let contents = file::read(path, LIMIT).ok()?;
    let inputs = json::array(&contents.text)
        .ok()?
        .into_iter()
        .rev()
        .filter_map(|entry| {
            let entry = entry.object();
            let (process, time) = entry
                .get("sessionId")
                .text()
                .zip(entry.get("timestamp").time())?;
            Some(Input {
                process,
                time,
                text: text::clean_prose(&entry.get("message").exact()?)?,
            })
        });
    Some(inputs.take_while(|input| input.time >= since).collect())
}

/// The facts of each chat, and after those of each `/clear` whose chat is missing.
pub fn session_facts(chats: &[LogCandidate], inputs: &[Input]) -> Vec<SessionFacts> {
    let mut sessions: Vec<_> = chats.iter().map(LogCandidate::facts).collect();
    let mut cleared = HashMap::new();
    for input in inputs.iter().filter(|input| input.clears()) {
        let follows = |chat: &LogCandidate| {
            (SignedDuration::ZERO..CLEARING).contains(&chat.began.duration_since(input.time))
        };
        match chats
            .iter()
            .filter(|chat| follows(chat))
            .min_by_key(|chat| chat.began)
        {
            Some(chat) => _ = cleared.entry(&chat.id).or_insert(input),
            None => sessions.push(SessionFacts {
                began: input.time,
                last_active: input.time,
                opening: Opening::Later,
                user: Some(input.process.clone()),
                ..SessionFacts::default()
            }),
        }
    }
    for (session, chat) in sessions.iter_mut().zip(chats) {
        let clear = cleared.get(&chat.id).copied();
        let last = inputs
            .iter()
            .find(|input| leads_to(input, chat, inputs))
            .into_iter()
            .chain(clear);
        session.user = last
            .max_by_key(|input| input.time)
            .map(|input| input.process.clone());
        session.maker = Some(chat.id.clone());
        session.opening = match (clear, &session.user) {
            (Some(_), _) => Opening::Later,
            (None, Some(_)) => Opening::Unknown,
            (None, None) => Opening::First,
        };
        session.is_abandoned = match &session.user {
            Some(user) => inputs
                .iter()
                .find(|input| input.process == *user)
                .is_some_and(|last| {
                    last.is(&["/quit", "/exit"]) && last.time >= session.last_active
                }),
            None => chat.summary.ended.is_some(),
        };
    }
    sessions
}

/// Whether the process that got `input` was in this chat, or went there.
fn leads_to(input: &Input, chat: &LogCandidate, inputs: &[Input]) -> bool {
    let summary = &chat.summary;
    let before_the_end = |input: &&Input| summary.last_active.is_some_and(|end| input.time <= end);
    let is_last_of_its_process = || {
        let mut same = inputs
            .iter()
            .filter(before_the_end)
            .filter(|other| other.process == input.process);
        same.next().is_some_and(|last| last.time == input.time)
    };
    let is_its_prompt =
        summary.prompt.as_ref() == Some(&input.text) && Some(input.time) <= summary.prompted;
    let was_just_resumed =
        summary.word.as_deref() == Some(chat::OPENED) && summary.prompt.is_some();
    before_the_end(&input)
        && input.time >= chat.began
        && (input.process == chat.id
            || is_its_prompt
            || input.resumes() && was_just_resumed && is_last_of_its_process())
}
