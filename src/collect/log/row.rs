//! A row of `log`.

use std::sync::Arc;

use crate::base::text;
use crate::collect::remote::rows::RemoteRow;
use crate::input::json::Object;
use crate::session::Session;
use crate::session::column::{FieldType, Fit, Group, Value, columns, computed, field};
use crate::transcript::Message;

pub struct LogRow {
    pub session: Arc<Session>,
    /// The texts in here are masked, and safe to show.
    pub said: Message,
    /// The diff of the call's edits, if it was asked for.
    pub patch: Option<String>,
}

impl LogRow {
    pub(super) fn texts_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let said = &mut self.said;
        let optional = [&mut said.error, &mut said.subagent, &mut self.patch];
        optional.into_iter().flatten().chain([&mut said.text])
    }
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
    SUBAGENT = field!(subagent = said.subagent, "the task of the sub-agent whose row it is"),
    PATCH = field!(patch, "with --patch, the diff of a call's edits")
        .group(Group::OnRequest).fit(Fit::Prose("")),
}

impl RemoteRow for LogRow {
    const COMMAND: &str = "log";

    fn from_json(row: &Object<'_>) -> Option<Self> {
        let lines = |name| Some(text::clean_lines(&row.get(name).exact()?));
        let kind = FieldType::from_json(row.get("kind"))?;
        let said = Message {
            tool: row.get("tool").text(),
            failed: FieldType::from_json(row.get("failed")),
            duration: FieldType::from_json(row.get("duration")),
            error: lines("error"),
            subagent: row.get("subagent").text(),
            ..Message::new(
                kind,
                lines("text").unwrap_or_default(),
                row.get("time").time(),
            )
        };
        Some(Self {
            session: Arc::new(Session::from_row(row)),
            said,
            patch: lines("patch"),
        })
    }

    fn set_host(&mut self, host: &str) {
        Arc::make_mut(&mut self.session).host = Some(host.to_owned());
    }
}
