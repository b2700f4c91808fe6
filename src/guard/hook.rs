//! The guard as a hook: which agent's protocol answers, and whether a call is stopped.

use std::path::PathBuf;

pub use crate::hook::installed::{Problem, ReadHookArguments as HookArguments};
pub use crate::hook::{HookEvent as Moment, read_input};

use super::check::Verdict;
use super::finding::{Finding, Kind};
use super::notice;
use crate::agents;
use crate::base::vocabulary::{Vocabulary, vocabulary};
use crate::hook::installed::Inspection;
use crate::hook::{
    Decision, HookCall, HookEvent, HookProtocol, POST_TOOL_USE, PRE_TOOL_USE, SESSION_START, host,
    settings,
};
use crate::input::script::target::Target;
use crate::input::{Fault, json};
use crate::os::context::Context;
use crate::transcript::ToolKind;

vocabulary! {
    pub enum Hook {
        Claude = "claude", "Claude Code";
        Codex = "codex", "Codex, which can't ask, and so denies";
        Gemini = "gemini", "Gemini CLI";
        Qwen = "qwen", "Qwen Code";
        Copilot = "copilot", "GitHub Copilot CLI";
        Opencode = "opencode", "opencode 1 and 2";
        Kilo = "kilo", "Kilo";
        Pi = "pi", "pi";
        Kimi = "kimi", "Kimi Code";
        Vibe = "vibe", "Mistral Vibe";
        Grok = "grok", "Grok Build";
        Auto = "auto", "whichever agent runs it, as in the plugin";
    }
}

/// A hook's input, with the tool reduced to what the guard checks.
pub struct CheckedCall {
    pub moment: HookEvent,
    pub session_id: Option<String>,
    pub cwd: Option<PathBuf>,
    pub tool: Tool,
    call: HookCall,
}

pub enum Tool {
    Write(Vec<Target>),
    /// The directory is relative to the session's.
    Shell {
        command: String,
        directory: PathBuf,
    },
    Other,
}

impl From<HookCall> for CheckedCall {
    fn from(call: HookCall) -> Self {
        let tool = match call.tool.kind {
            ToolKind::Write | ToolKind::Edit => Tool::Write(call.tool.files.clone()),
            ToolKind::Shell => Tool::Shell {
                command: call.tool.command.clone().unwrap_or_default(),
                directory: call.tool.directory.clone().unwrap_or_default(),
            },
            _ => Tool::Other,
        };
        Self {
            moment: call.event,
            session_id: call.session_id.clone(),
            cwd: call.cwd.clone(),
            tool,
            call,
        }
    }
}

/// The two ways in which the hook may be installed in an agent.
pub struct Installation {
    /// The user's file of settings in which the hook works.
    pub pasted: Result<PathBuf, Problem>,
    pub plugin: Result<(), Problem>,
}

impl Hook {
    fn protocol(self) -> &'static dyn HookProtocol {
        let named = agents::find(self.word()).and_then(|agent| agent.hook());
        named.unwrap_or(agents::FALLBACK_HOOK)
    }

    pub fn parse_call(self, input: &str) -> Result<Option<CheckedCall>, Fault> {
        let call = self.protocol().parse(&json::object(input)?)?;
        Ok(call.map(CheckedCall::from))
    }

    /// The hook that is to answer. There is none if another agent than the named one runs it, as
    /// Copilot runs a project's settings for Claude Code.
    pub fn for_host(self, context: &Context) -> Option<Self> {
        let Some(host) = host::recognise(&agents::specs(), context) else {
            return Some(self);
        };
        let hook = Self::parse(host.agent()).ok()?;
        if self == hook || self == Self::Auto {
            Some(hook)
        } else {
            None
        }
    }

    pub fn repeats_questions(self) -> bool {
        self.protocol().repeats_questions()
    }

    /// How the hook is installed for this user. `None` if there is no home directory.
    pub fn installation(
        self,
        context: &Context,
        read_arguments: HookArguments,
    ) -> Option<Installation> {
        if self == Self::Auto {
            return None;
        }
        let protocol = self.protocol();
        let inspection = Inspection {
            context,
            agent: self.word(),
            folder: protocol.settings_folder(context)?,
            read_arguments,
        };
        let pasted = protocol.check_settings(&inspection);
        let plugin = match protocol.plugin() {
            Some(plugin) => (plugin.check)(&inspection),
            None => Err(Problem::Absent),
        };
        Some(Installation { pasted, plugin })
    }

    /// The commands that install the plugin in a clone, for an agent that takes one.
    pub fn plugin_commands(self) -> Option<&'static str> {
        Some(self.protocol().plugin()?.commands)
    }

    /// The hook's output, which is empty if there is nothing to say. The hook asks about the kinds
    /// in `fail_on`. Without that list it never stops a call.
    pub fn reply(
        self,
        call: &CheckedCall,
        verdict: &Verdict,
        fail_on: Option<&[Kind]>,
        context: &Context,
    ) -> String {
        let call = &call.call;
        let protocol = self.protocol();
        let stop_on = match call.event {
            HookEvent::BeforeTool => fail_on,
            HookEvent::SessionStart | HookEvent::AfterTool => None,
        };
        let findings: Vec<_> = verdict
            .findings
            .iter()
            .filter(|finding| is_worth_telling(finding, call.event, stop_on.unwrap_or_default()))
            .collect();
        let decision = match stop_on {
            Some(kinds) => decide(&findings, kinds, || {
                !call.is_unattended && protocol.can_ask(call, context)
            }),
            None => Decision::Tell,
        };
        match notice::compose(call.event, &findings, &verdict.doubts, decision) {
            Some(notice) => format!("{}\n", protocol.reply(call.event, &notice)),
            None => String::new(),
        }
    }

    /// The settings that install this hook.
    pub fn settings(self, program: &str) -> String {
        let command = format!("{program} guard --hook {}", self.word());
        if self == Self::Auto {
            shared_plugin_settings(&command)
        } else {
            self.protocol().settings(&command)
        }
    }

    /// Tells the user where the settings go.
    pub fn advice(self) -> &'static str {
        if self == Self::Auto {
            return "these are the hooks of the plugin, which several agents share";
        }
        self.protocol().advice()
    }

    /// The exit code with which the hook can fail, and the tool still runs.
    pub fn failure_code(self) -> u8 {
        if self == Self::Auto {
            // Some of the plugin's agents take any other code for a denial.
            return 0;
        }
        self.protocol().failure_code()
    }
}

fn is_worth_telling(finding: &Finding, event: HookEvent, stop_on: &[Kind]) -> bool {
    match finding.kind {
        Kind::WorkAtRisk => event == HookEvent::BeforeTool,
        kind => !finding.is_routine || stop_on.contains(&kind),
    }
}

/// Work at risk always stops a call. The kinds in `stop_on` do so only where the user can be asked.
fn decide(findings: &[&Finding], stop_on: &[Kind], can_ask: impl FnOnce() -> bool) -> Decision {
    let has = |kind: &Kind| findings.iter().any(|finding| finding.kind == *kind);
    let must_stop = has(&Kind::WorkAtRisk);
    let should_ask = must_stop || stop_on.iter().any(has);
    if should_ask && can_ask() {
        Decision::Ask
    } else if must_stop {
        Decision::Deny
    } else {
        Decision::Tell
    }
}

/// The hooks of the plugin that several agents share: for the events and tools of them all.
fn shared_plugin_settings(command: &str) -> String {
    let mut names = Vec::new();
    for hook in agents::hooks() {
        if !hook
            .plugin()
            .is_some_and(|plugin| plugin.adds_tools_to_shared_hook)
        {
            continue;
        }
        for tool in hook.spec().tools.guarded() {
            if !names.contains(&tool.name) {
                names.push(tool.name);
            }
        }
    }
    settings::grouped_json(
        &[SESSION_START, PRE_TOOL_USE, POST_TOOL_USE],
        &format!("^({})$", names.join("|")),
        &format!("{command} || true"),
    )
}
