//! Claude Code's hook protocol: what it asks, and how findings are put to it.

use std::path::PathBuf;

use super::judge::{Finding, Kind};
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::output::json::{push_key, push_object, push_value};
use crate::session::column::Value;

/// A crowded repository must not fill the model's context.
const MAX_LINES: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    SessionStart,
    PreToolUse,
}

pub struct Call {
    pub moment: Moment,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub path: Option<PathBuf>,
    pub command: Option<String>,
    bypasses_permissions: bool,
}

/// `None` for an event that there is nothing to say about.
pub fn parse(input: &str) -> Result<Option<Call>, Fault> {
    let fields = json::object(input)?;
    let moment = match fields.get("hook_event_name").exact().as_deref() {
        Some("SessionStart") => Moment::SessionStart,
        Some("PreToolUse") => Moment::PreToolUse,
        Some(_) => return Ok(None),
        None => return Err(Fault::Shape("it has no hook_event_name")),
    };
    let arguments = fields.get("tool_input").object();
    let (path, command) = match fields.get("tool_name").exact().as_deref() {
        Some("Write" | "Edit" | "MultiEdit") => (arguments.get("file_path").path(), None),
        Some("NotebookEdit") => (arguments.get("notebook_path").path(), None),
        Some("Bash") => (None, arguments.get("command").exact().map(String::from)),
        _ => (None, None),
    };
    Ok(Some(Call {
        moment,
        session_id: fields.get("session_id").text(),
        cwd: fields.get("cwd").path(),
        path,
        command,
        bypasses_permissions: fields.get("permission_mode").is("bypassPermissions"),
    }))
}

impl Call {
    /// Where nobody can answer, Claude takes a question for a refusal.
    pub fn is_attended(&self, context: &Context) -> bool {
        !self.bypasses_permissions
            && context.text_var("CLAUDE_CODE_SESSION_ATTENDED") != Some("0")
            && !context
                .text_var("CLAUDE_CODE_ENTRYPOINT")
                .is_some_and(|entrypoint| entrypoint.starts_with("sdk-"))
    }
}

/// The hook's output, which is empty if there is nothing to say. It never allows: that would skip the
/// user's own permission prompt.
pub fn reply(moment: Moment, findings: &[Finding], asks: bool) -> String {
    let is_start = moment == Moment::SessionStart;
    let mut relevant: Vec<_> =
        findings.iter().filter(|finding| (finding.kind == Kind::PeerPresent) == is_start).collect();
    // The reason for a question must not be among the lines that are cut.
    relevant.sort_by_key(|finding| finding.kind != Kind::ClaimConflict);
    let mut lines: Vec<_> =
        relevant.iter().map(|finding| format!("squadrant: {}.", finding.message)).collect();
    if lines.is_empty() {
        return String::new();
    }
    if lines.len() > MAX_LINES {
        let more = lines.len() - MAX_LINES;
        lines.splice(MAX_LINES.., [format!("squadrant: and {more} more.")]);
    }
    let summary = lines.join("\n");
    let advice = if is_start {
        "These agent sessions share your files and git state. Leave changes that are not yours as they are."
    } else {
        "Take care not to overwrite or discard the other session's work."
    };
    let context = format!("{summary}\n{advice}");
    let mut specific = vec![
        ("hookEventName", if is_start { "SessionStart" } else { "PreToolUse" }),
        ("additionalContext", &context),
    ];
    if asks && !is_start {
        specific.extend([("permissionDecision", "ask"), ("permissionDecisionReason", &summary)]);
    }

    let mut out = String::from("{");
    push_key(&mut out, "hookSpecificOutput", true);
    push_object(&mut out, specific.into_iter().map(|(name, text)| (name, Value::Text(text.into()))));
    if !is_start {
        push_key(&mut out, "systemMessage", false);
        push_value(&mut out, &Value::Text(summary.as_str().into()));
    }
    out + "}\n"
}
