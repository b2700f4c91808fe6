//! The rows of a Claude transcript that are in the user's name. Many are Claude's own.

use super::results;
use crate::input::json::Object;
use crate::session::Fields;
use crate::transcript::typed::{self, Element};
use crate::transcript::{Entry, TurnMark, texts};

const INTERRUPTED: &str = "[Request interrupted";
/// Claude adds this text to the result of a search for tools.
const TOOL_LOADED: &str = "Tool loaded.";
/// Old versions log a hook's refusal of a prompt as a prompt, with no origin and no tag.
const STOPPED_BY_HOOK: &str = "Operation stopped by hook";

/// A user's row holds a prompt, an interruption, or the results of tools.
pub fn add_user_row(row: &Object<'_>, wanted: Fields, entries: &mut Vec<Entry>) {
    let content = row.get("message").object().get("content");
    let mut has_results = false;
    for part in content.objects() {
        if part.get("type").is("tool_result") {
            results::add_result(&part, row, wanted, entries);
            entries.push(Entry::Turn(TurnMark::Working, None));
            has_results = true;
        }
    }
    let parts = texts(content);
    if parts.iter().any(|text| text.starts_with(INTERRUPTED)) {
        return entries.push(Entry::Turn(TurnMark::Ended, None));
    }
    if !is_from_person(row) || row.get("isCompactSummary").is_true() {
        return;
    }
    if let Some(command) = own_command(&parts) {
        return entries.push(command);
    }
    let typed = typed_text(&parts, row);
    if has_results {
        // The user has typed these words with an approval.
        entries.extend(Entry::remark(typed.trim_start_matches(TOOL_LOADED)));
    } else if !typed.is_empty() && !typed.starts_with(STOPPED_BY_HOOK) {
        if row
            .fields()
            .any(|(name, value)| name == "parentUuid" && value.is_null())
        {
            entries.push(Entry::Origin);
        }
        entries.push(Entry::Turn(TurnMark::Began, None));
        // An accepted plan is what the session works on, but the words are the model's.
        if is_accepted_plan(row, &typed) && wanted.contains(Fields::DETAILS) {
            entries.extend(Entry::reply(&typed));
        } else {
            entries.extend(Entry::prompt(&typed));
        }
    }
}

/// A prompt that was typed during a turn, as it enters the queue or is taken back from it. Old
/// versions log it nowhere else.
pub fn queued_prompt(row: &Object<'_>) -> Option<Entry> {
    let typed = typed_text(&texts(row.get("content")), row);
    // The queue also takes slash commands and the reports of background tasks.
    if typed.starts_with(['{', '/']) {
        return None;
    }
    match &*row.get("operation").exact()? {
        "enqueue" => Entry::prompt(&typed).map(Entry::queued),
        "popAll" | "popOne" => Some(Entry::Withdrawn(typed)),
        _ => None,
    }
}

/// A prompt that was typed during a turn, as it is given to the model.
pub fn attached_prompt(row: &Object<'_>) -> Option<Entry> {
    let attachment = row.get("attachment").object();
    let is_prompt =
        attachment.get("type").is("queued_command") && attachment.get("commandMode").is("prompt");
    if !is_prompt || !is_from_person(&attachment) {
        return None;
    }
    Entry::prompt(&typed_text(&texts(attachment.get("prompt")), &attachment))
}

/// Old versions mark such a prompt only by the words around the plan.
fn is_accepted_plan(row: &Object<'_>, text: &str) -> bool {
    let has_wording = text.starts_with("Implement the following plan:")
        && text.contains("read the full transcript at:");
    has_wording || !row.get("planContent").is_null()
}

fn is_from_person(row: &Object<'_>) -> bool {
    let origin = row.get("origin").object().get("kind");
    (origin.is_null() || origin.is("human")) && !row.get("isMeta").is_true()
}

fn own_command(parts: &[String]) -> Option<Entry> {
    let element = Element::at_start(parts.last()?)?;
    if element.name != "bash-input" {
        return None;
    }
    Entry::own_command(element.content)
}

/// What the user typed, among the parts of the message in `row`. Empty if that is nothing.
fn typed_text(parts: &[String], row: &Object<'_>) -> String {
    // A skill or a custom command opens with this tag. A built-in one, which is no prompt, doesn't.
    if let Some(command) = parts
        .iter()
        .find(|part| part.starts_with("<command-message>"))
    {
        return slash_command(command).unwrap_or_default();
    }
    let source = row.get("promptSource");
    let is_from_keyboard = source.is("typed") || source.is("queued");
    let mut typed = Vec::new();
    for part in parts {
        let text = if is_from_keyboard {
            typed::after_elements(part, is_context)
        } else if is_notification(part) {
            ""
        } else {
            typed::after_injected(part)
        };
        if !text.is_empty() {
            typed.push(text);
        }
    }
    typed.join("\n")
}

/// Whether an element with this name is one that Claude adds to what was typed.
fn is_context(name: &str) -> bool {
    name.starts_with("system-") || name.starts_with("ide_")
}

/// In old versions a sentence for the model follows the element, and the row has no origin.
fn is_notification(text: &str) -> bool {
    Element::at_start(text).is_some_and(|element| element.name.ends_with("-notification"))
}

fn slash_command(text: &str) -> Option<String> {
    let name = text_in_tag(text, "command-name")?;
    let arguments = text_in_tag(text, "command-args").unwrap_or_default();
    Some(format!("{name} {arguments}"))
}

fn text_in_tag<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (inner, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(inner)
}
