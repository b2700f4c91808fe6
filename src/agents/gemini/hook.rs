//! Gemini CLI's hook. Before a tool runs it can tell the user, or ask. The model hears afterwards.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::installation;
use super::spec::SPEC;
use crate::discover::AgentSpec;
use crate::hook::installed::{Inspection, Problem};
use crate::hook::{
    EventName, HookCall, HookEvent, HookProtocol, Notice, PluginSupport, SESSION_START, runner,
    settings,
};
use crate::input::Fault;
use crate::input::json::Object;
use crate::os::context::Context;

const EVENTS: &[EventName] = &[
    SESSION_START,
    EventName("BeforeTool", HookEvent::BeforeTool),
    EventName("AfterTool", HookEvent::AfterTool),
];
const UNATTENDED_FLAGS: &[&str] = &["-p", "--prompt", "--acp", "--experimental-acp"];

pub struct GeminiHook;

impl HookProtocol for GeminiHook {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn description(&self) -> &'static str {
        "Gemini CLI"
    }

    fn parse(&self, input: &Object<'_>) -> Result<Option<HookCall>, Fault> {
        HookCall::parse(input, EVENTS, &SPEC.tools)
    }

    /// A headless run would wait for ever for the answer.
    fn can_ask(&self, _call: &HookCall, context: &Context) -> bool {
        !is_in_ci(context)
            && !has_bare_prompt(context)
            && runner::is_interactive(context, UNATTENDED_FLAGS)
    }

    fn reply(&self, event: HookEvent, notice: &Notice) -> Value {
        match event {
            HookEvent::SessionStart => context_for_model("SessionStart", notice),
            HookEvent::BeforeTool => reply_before_tool(notice),
            HookEvent::AfterTool => context_for_model("AfterTool", notice),
        }
    }

    fn model_hears_afterwards(&self) -> bool {
        true
    }

    fn settings(&self, command: &str) -> String {
        // Any code but 0 and 1 denies the tool, even the shell's code for a missing program.
        let command = format!("{command}{}", settings::NEVER_FAILS);
        settings::grouped_json(EVENTS, &settings::matcher(&SPEC.tools), &command)
    }

    fn advice(&self) -> &'static str {
        "merge this into ~/.gemini/settings.json. Gemini CLI runs hooks only in folders that you trust"
    }

    fn check_settings(&self, inspection: &Inspection<'_>) -> Result<PathBuf, Problem> {
        installation::check_settings(inspection)
    }

    fn plugin(&self) -> Option<PluginSupport> {
        Some(PluginSupport {
            commands: "gemini extensions link .",
            check: installation::check_plugin,
            adds_tools_to_shared_hook: false,
        })
    }
}

fn is_in_ci(context: &Context) -> bool {
    ["CI", "GITHUB_ACTIONS"]
        .iter()
        .any(|name| context.text_var(name) == Some("true"))
}

/// A prompt on the command line may make a run headless even without a flag.
fn has_bare_prompt(context: &Context) -> bool {
    runner::recognise(&[&SPEC], context)
        .is_some_and(|gemini| gemini.arguments().subcommand().is_some())
}

fn reply_before_tool(notice: &Notice) -> Value {
    match notice.decision.word() {
        // Without a system message the user would not see a denial at all.
        Some(decision) => {
            json!({"decision": decision, "reason": notice.text, "systemMessage": notice.text})
        }
        None if notice.is_only_for_model => json!({}),
        None => json!({"systemMessage": notice.text}),
    }
}

fn context_for_model(event_name: &str, notice: &Notice) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": notice.text}})
}
