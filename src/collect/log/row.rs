//! A row of `log`.

use std::sync::Arc;

use crate::base::text;
use crate::collect::remote::rows::RemoteRow;
use crate::input::json::Object;
use crate::session::Session;
use crate::session::column::{FieldType, Fit, Group, Value, columns, computed, field};
use crate::transcript::conversation::Message;

pub struct LogRow {
    pub session: Arc<Session>,
    /// The text in here is masked, and safe to show.
    pub said: Message,
}

columns! {
    pub static LOG_COLUMNS for LogRow;

    TIME = field!(time = said.time, "when it was said"),
    NAME = computed!(name: Text, "the session's name", |row| row.session.name.to_value()),
    AGENT = computed!(agent: Text, "the session's agent", |row| row.session.agent.to_value()),
    ID = computed!(id: Text, "the session's id", |row| row.session.id.to_value()),
    KIND = field!(kind = said.kind, "prompt, reply, call, error or compaction"),
    TOOL = field!(tool = said.tool, "the tool of a call"),
    TEXT = computed!(text: Text, "all of it; for a call, the command, the path or the arguments",
        |row| if row.said.text.is_empty() { Value::Null } else { row.said.text.to_value() })
        .fit(Fit::Prose("")),
    FAILED = field!(failed = said.failed, "whether a call that has ended failed"),
    DURATION = field!(duration = said.duration, "how long a call took, with any wait for approval"),
    HOST = computed!(host: Text, "with --host, the session's machine",
        |row| row.session.host.to_value())
        .group(Group::Long),
    ERROR = field!(error = said.error, "the beginning of a failed call's output").fit(Fit::Prose("error: ")),
}

impl RemoteRow for LogRow {
    const COMMAND: &str = "log";

    fn from_json(row: &Object<'_>) -> Option<Self> {
        let said = Message {
            time: row.get("time").time(),
            kind: FieldType::from_json(row.get("kind"))?,
            tool: row.get("tool").text(),
            text: text::clean_lines(&row.get("text").exact().unwrap_or_default()),
            failed: FieldType::from_json(row.get("failed")),
            duration: FieldType::from_json(row.get("duration")),
            error: row
                .get("error")
                .exact()
                .map(|error| text::clean_lines(&error)),
        };
        Some(Self {
            session: Arc::new(Session::from_row(row)),
            said,
        })
    }

    fn set_host(&mut self, host: &str) {
        Arc::make_mut(&mut self.session).host = Some(host.to_owned());
    }
}
