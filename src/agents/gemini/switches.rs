//! Tells from what was typed which process has switched to a chat, with `/clear` or a resume.
//!
//! The mark of a process is the id of its first session, which Gemini logs with every input. All
//! lists of inputs here are newest first.

use std::collections::HashMap;

use jiff::SignedDuration;

use super::chat::OPENED_WORD;
use super::inputs::TypedInput;
use crate::discover::pairing::{LogCandidate, OrderInProcess, SessionFacts};

/// How long after `/clear` the next chat may begin.
const CLEAR_WINDOW: SignedDuration = SignedDuration::from_secs(10);

/// The facts of each chat, followed by those of each `/clear` whose chat is missing. A chat can be
/// missing because a Gemini that starts removes those that have no prompt.
pub fn session_facts(chats: &[LogCandidate], inputs: &[TypedInput]) -> Vec<SessionFacts> {
    let mut clears_by_chat = HashMap::new();
    let mut missing_chats = Vec::new();
    for clear in inputs.iter().filter(|input| input.is_clear()) {
        match find_chat_opened_by(clear, chats) {
            Some(chat) => {
                clears_by_chat.entry(&chat.id).or_insert(clear);
            }
            None => missing_chats.push(missing_chat_facts(clear)),
        }
    }

    let mut sessions = Vec::new();
    for chat in chats {
        let clear = clears_by_chat.get(&chat.id).copied();
        sessions.push(chat_facts(chat, clear, inputs));
    }
    sessions.extend(missing_chats);
    sessions
}

/// The first chat that began right after a `/clear`.
fn find_chat_opened_by<'a>(
    clear: &TypedInput,
    chats: &'a [LogCandidate],
) -> Option<&'a LogCandidate> {
    let window = SignedDuration::ZERO..CLEAR_WINDOW;
    chats
        .iter()
        .filter(|chat| window.contains(&chat.began.duration_since(clear.time)))
        .min_by_key(|chat| chat.began)
}

fn missing_chat_facts(clear: &TypedInput) -> SessionFacts {
    SessionFacts {
        began: clear.time,
        last_active: clear.time,
        order: OrderInProcess::Later,
        latest_mark: Some(clear.first_session_id.clone()),
        ..SessionFacts::default()
    }
}

/// The facts of a chat. `clear` is the `/clear` that opened it, if one did.
fn chat_facts(
    chat: &LogCandidate,
    clear: Option<&TypedInput>,
    inputs: &[TypedInput],
) -> SessionFacts {
    let newest_in_chat = inputs.iter().find(|input| leads_to(input, chat, inputs));
    let last_input = [newest_in_chat, clear]
        .into_iter()
        .flatten()
        .max_by_key(|input| input.time);

    let mut facts = chat.facts();
    facts.creator_mark = Some(chat.id.clone());
    facts.latest_mark = last_input.map(|input| input.first_session_id.clone());
    facts.order = match (clear, last_input) {
        (Some(_), _) => OrderInProcess::Later,
        (None, Some(_)) => OrderInProcess::Unknown,
        (None, None) => OrderInProcess::First,
    };
    facts.has_process_exited = match last_input {
        Some(input) => inputs_of_same_process(input, inputs)
            .next()
            .is_some_and(|newest| newest.is_quit() && newest.time >= facts.last_active),
        // A chat into which nothing was typed is a one-shot run, which exits as its turn ends.
        None => chat.summary.ended.is_some(),
    };
    facts
}

/// Whether the process that got `input` was in this chat, or went there.
fn leads_to(input: &TypedInput, chat: &LogCandidate, inputs: &[TypedInput]) -> bool {
    let summary = &chat.summary;
    let Some(last_active) = summary.last_active else {
        return false;
    };
    if input.time < chat.began || input.time > last_active {
        return false;
    }
    if input.first_session_id == chat.id {
        return true;
    }
    let is_last_prompt = summary.prompt.as_ref() == Some(&input.text)
        && summary.prompted.is_some_and(|logged| input.time <= logged);
    if is_last_prompt {
        return true;
    }

    // A resume leads to a chat that was just resumed, unless its process got another input first.
    let was_just_resumed = summary.word.as_deref() == Some(OPENED_WORD) && summary.prompt.is_some();
    if !input.is_resume() || !was_just_resumed {
        return false;
    }
    inputs_of_same_process(input, inputs)
        .find(|other| other.time <= last_active)
        .is_some_and(|newest| newest.time == input.time)
}

fn inputs_of_same_process<'a>(
    input: &TypedInput,
    inputs: &'a [TypedInput],
) -> impl Iterator<Item = &'a TypedInput> {
    inputs
        .iter()
        .filter(|other| other.first_session_id == input.first_session_id)
}
