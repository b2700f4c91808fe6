//! The guard as a hook: which agent's protocol answers, and whether a call is stopped.

use std::sync::LazyLock;
use std::time::Instant;

use super::check::{Caller, Occasion, Report};
use super::finding::{Finding, FindingKind};
use super::notice::{Composer, SIGNATURE};
use crate::agents;
use crate::base::text;
use crate::base::vocabulary::Vocabulary;
use crate::copies::{Store, reasons};
use crate::hook::{
    Decision, HookCall, HookEvent, HookProtocol, POST_TOOL_USE, PRE_TOOL_USE, SESSION_START,
    runner, settings,
};
use crate::input::{Fault, json};
use crate::os::context::Context;

/// The value of `--hook`.
#[derive(Clone, Copy)]
pub enum Hook {
    Agent(&'static dyn HookProtocol),
    /// The hook of the plugin that several agents share, which answers as the agent that runs it.
    Auto,
}

impl Vocabulary for Hook {
    fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Hook>> = LazyLock::new(|| {
            let agent_hooks = agents::hooks().into_iter().map(Hook::Agent);
            agent_hooks.chain([Hook::Auto]).collect()
        });
        &ALL
    }

    fn word(self) -> &'static str {
        match self {
            Self::Agent(protocol) => protocol.spec().name,
            Self::Auto => "auto",
        }
    }

    fn meaning(self) -> &'static str {
        match self {
            Self::Agent(protocol) => protocol.description(),
            Self::Auto => "whichever agent runs it, as in the plugin",
        }
    }
}

impl Hook {
    /// The hook that answers the agent that runs this process. There is none if that is another
    /// agent than the named one, as when Copilot runs a project's settings for Claude Code.
    pub fn for_running_agent(self, context: &Context) -> Option<Self> {
        let Some(runner) = runner::recognise(&agents::specs(), context) else {
            return Some(self);
        };
        match self {
            Self::Auto => Self::parse(runner.agent()).ok(),
            Self::Agent(_) if self.word() == runner.agent() => Some(self),
            Self::Agent(_) => None,
        }
    }

    /// Reads the hook's input. Gives `None` for an event about which there is nothing to say.
    pub fn parse_call(self, input: &str) -> Result<Option<HookCall>, Fault> {
        self.protocol().parse(&json::object(input)?)
    }

    pub fn caller(self, call: &HookCall) -> Caller {
        Caller {
            agent: self.protocol().spec().name,
            session_id: call.session_id.clone(),
            chooses_cwd: self.protocol().cwd_is_the_commands(),
        }
    }

    pub fn occasion(self, call: &HookCall) -> Occasion {
        match call.event {
            HookEvent::SessionStart => Occasion::SessionStart,
            HookEvent::BeforeTool => Occasion::BeforeCall {
                is_heard: !self.protocol().model_hears_afterwards() && !call.comes_again,
            },
            HookEvent::AfterTool => Occasion::AfterCall,
        }
    }

    fn protocol(self) -> &'static dyn HookProtocol {
        match self {
            Self::Agent(protocol) => protocol,
            Self::Auto => agents::FALLBACK_HOOK,
        }
    }

    /// The hook's output, which is empty if there is nothing to say. The hook asks about the kinds
    /// in `fail_on`. `None` is for `--yes`: the hook then only tells, and stops no call, not even
    /// for work at risk.
    pub fn reply(
        self,
        call: &HookCall,
        report: &Report,
        fail_on: Option<&[FindingKind]>,
        context: &Context,
        deadline: Instant,
    ) -> String {
        let protocol = self.protocol();
        let stop_on = match call.event {
            HookEvent::BeforeTool => fail_on,
            HookEvent::SessionStart | HookEvent::AfterTool => None,
        };
        let findings: Vec<_> = report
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
        if decision == Decision::Tell && call.comes_again {
            return String::new();
        }
        let composer = Composer {
            call,
            report,
            findings: &findings,
            decision,
        };
        let Some(notice) = composer.notice() else {
            return String::new();
        };
        if decision == Decision::Ask {
            leave_reason(call, &notice.text, context, deadline);
        }
        let reply = protocol.reply(call.event, &notice).to_string();
        text::json_in_ascii(&reply) + "\n"
    }

    /// The settings that install this hook.
    pub fn settings(self, program: &str) -> String {
        let command = format!("{program} guard --hook {}", self.word());
        match self {
            Self::Agent(protocol) => protocol.settings(&command),
            Self::Auto => shared_plugin_settings(&command),
        }
    }

    /// Tells the user where the settings go.
    pub fn advice(self) -> &'static str {
        match self {
            Self::Agent(protocol) => protocol.advice(),
            Self::Auto => "these are the hooks of the plugin, which several agents share",
        }
    }

    /// The exit code with which the hook can fail, and the tool still runs.
    pub fn failure_code(self) -> u8 {
        match self {
            Self::Agent(protocol) => protocol.failure_code(),
            // Some of the plugin's agents take any other code for a denial.
            Self::Auto => 0,
        }
    }
}

/// Leaves the reason for a question where `top` finds it.
fn leave_reason(call: &HookCall, reason: &str, context: &Context, deadline: Instant) {
    let file = call.tool.files.first();
    let file_name = || text::clean_file_name(&file?.path);
    if let Some(store) = Store::locate(context).filter(Store::is_on)
        && let Some(session_id) = &call.session_id
        && let Some(subject) = call.tool.command.clone().or_else(file_name)
    {
        let reason = reason.trim_start_matches(SIGNATURE);
        reasons::leave(&store, session_id, &subject, reason, deadline);
    }
}

/// Work at risk is told only before the call, and a routine finding only if its kind is in
/// `stop_on`.
fn is_worth_telling(finding: &Finding, event: HookEvent, stop_on: &[FindingKind]) -> bool {
    match finding.kind {
        FindingKind::WorkAtRisk => event == HookEvent::BeforeTool,
        kind => !finding.is_routine || stop_on.contains(&kind),
    }
}

/// Work at risk always stops a call. The kinds in `stop_on` do so only where the user can be asked.
fn decide(
    findings: &[&Finding],
    stop_on: &[FindingKind],
    can_ask: impl FnOnce() -> bool,
) -> Decision {
    let has = |kind: &FindingKind| findings.iter().any(|finding| finding.kind == *kind);
    let must_stop = has(&FindingKind::WorkAtRisk);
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
        &format!("{command}{}", settings::NEVER_FAILS),
    )
}
