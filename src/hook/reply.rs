//! What the guard has to say, and the forms of reply that several agents take.

use serde_json::{Value, json};

use super::call::HookEvent;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    /// The call goes on.
    Tell,
    Ask,
    Deny,
}

impl Decision {
    /// The word that stops a call. All agents have the same ones.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Tell => None,
            Self::Ask => Some("ask"),
            Self::Deny => Some("deny"),
        }
    }
}

/// The guard's answer to one call.
pub struct Notice {
    pub text: String,
    /// What the model hears in place of a question's text, once the user has said yes.
    pub after_consent: String,
    pub decision: Decision,
    /// The user need not see the text.
    pub is_only_for_model: bool,
}

/// The reply that Claude Code defined, and several other agents took over.
pub fn hook_specific_output(event: HookEvent, notice: &Notice) -> Value {
    let event_name = match event {
        HookEvent::SessionStart => "SessionStart",
        HookEvent::BeforeTool => "PreToolUse",
        HookEvent::AfterTool => "PostToolUse",
    };
    let mut output = json!({"hookEventName": event_name});
    if let Some(decision) = notice.decision.word() {
        output["permissionDecision"] = json!(decision);
        output["permissionDecisionReason"] = json!(notice.text);
    }
    // The model is given the reason for a denial, but not the reason for a question.
    match notice.decision {
        Decision::Tell => output["additionalContext"] = json!(notice.text),
        Decision::Ask => output["additionalContext"] = json!(notice.after_consent),
        Decision::Deny => {}
    }
    let mut reply = json!({"hookSpecificOutput": output});
    if notice.decision == Decision::Tell && !notice.is_only_for_model {
        reply["systemMessage"] = json!(notice.text);
    }
    reply
}

/// A reply with just the text, and the decision if that stops the call.
pub fn decision_and_reason(notice: &Notice) -> Value {
    let mut reply = json!({"reason": notice.text});
    if let Some(decision) = notice.decision.word() {
        reply["decision"] = json!(decision);
    }
    reply
}
