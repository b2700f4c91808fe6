//! Writes the rows of `log` as a Markdown document.

use jiff::tz::TimeZone;

use super::conversation::{Speaker, name_and_host};
use super::markdown::{code, code_block, escape, quotation};
use crate::collect::log::LogRow;
use crate::transcript::MessageKind;

/// Remembers the last row, so that a document can be printed in pieces.
pub struct ConversationDocument {
    zone: TimeZone,
    /// Whether each heading has the session's name. If not, that is the document's title.
    names_sessions: bool,
    last_speaker: Option<Speaker>,
    is_in_list: bool,
}

impl ConversationDocument {
    pub fn new(zone: TimeZone, names_sessions: bool) -> Self {
        Self {
            zone,
            names_sessions,
            last_speaker: None,
            is_in_list: false,
        }
    }

    pub fn render(&mut self, rows: &[LogRow]) -> String {
        let mut out = String::new();
        for row in rows {
            let speaker = Speaker::of(row);
            if speaker == Speaker::User || self.last_speaker.as_ref() != Some(&speaker) {
                out += &self.heading(row, &speaker);
                self.last_speaker = Some(speaker);
                self.is_in_list = false;
            }
            let is_call = row.said.kind == MessageKind::Call;
            if !(is_call && self.is_in_list) {
                out.push('\n');
            }
            self.is_in_list = is_call;
            out += &body(row);
        }
        out
    }

    fn heading(&self, row: &LogRow, speaker: &Speaker) -> String {
        let name = escape(&name_and_host(&row.session));
        let mut parts = vec![match speaker {
            Speaker::User => "User".to_owned(),
            Speaker::Agent { .. } => escape(&row.session.agent),
        }];
        if self.names_sessions {
            parts.push(name.clone());
        }
        if let Some(time) = row.said.time {
            let time = self.zone.to_datetime(time);
            parts.push(time.strftime("%Y-%m-%d %H:%M").to_string());
        }
        let before = match self.last_speaker {
            Some(_) => "\n".to_owned(),
            None if self.names_sessions => String::new(),
            None => format!("# {name}\n\n"),
        };
        format!("{before}## {}\n", parts.join(" · "))
    }
}

fn body(row: &LogRow) -> String {
    match row.said.kind {
        MessageKind::Prompt | MessageKind::Reply => quotation(&row.said.text),
        MessageKind::Error => format!("**Error:** {}\n", escape(&row.said.text)),
        MessageKind::Compaction => "*The conversation was compacted.*\n".to_owned(),
        MessageKind::Call => call_item(row),
    }
}

fn call_item(LogRow { said, patch, .. }: &LogRow) -> String {
    const INDENT: &str = "  ";
    let mut item = "- ".to_owned();
    if let Some(task) = &said.subagent {
        item += &format!("*{}:* ", escape(task));
    }
    item += &format!("**{}**", escape(said.tool.as_deref().unwrap_or("tool")));
    let has_lines = said.text.contains('\n');
    if !has_lines && !said.text.is_empty() {
        item += &format!(" {}", code(&said.text));
    }
    if said.failed == Some(true) {
        item += " (failed)";
    }
    item.push('\n');
    if has_lines {
        item += &code_block(&said.text, "", INDENT);
    }
    if let Some(patch) = patch {
        item += &code_block(patch, "diff", INDENT);
    }
    if let Some(error) = &said.error {
        item += &code_block(error, "text", INDENT);
    }
    item
}
