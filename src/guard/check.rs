//! Finds the files and sessions that a call affects, has a copy made, and applies the rule.

use std::mem;
use std::sync::Arc;

use super::deadline::Deadlines;
use super::finding::{self, Finding, FindingKind, Tier};
use super::harm::Harms;
use super::machine::LiveMachine;
use super::plan::Plan;
use super::reached::Reached;
use super::rule::Verdict;
use super::signals::{self, Processes};
pub use super::workspace::Caller;
use super::workspace::Workspace;
use super::{claims, drift, git_state, losses, stashes};
use crate::base::error::Warning;
use crate::copies::record::Call;
use crate::copies::{Store, notices};
use crate::os::context::Context;
use crate::recover::draft::Timelines;
use crate::session::peers::{Reach, is_peer};
use crate::session::{Place, column};
use crate::shell::effect::{Effect, Verb};
use crate::shell::evaluate;
use crate::shell::target::Action;
use crate::work::attribution;
use crate::work::git::Git;

#[derive(Clone)]
pub struct Report {
    pub here: Arc<Place>,
    pub findings: Vec<Finding>,
    /// The work of others that the call destroys, and of which a copy is kept.
    pub copied: Vec<Finding>,
    /// What the caller has not yet heard of work that has vanished.
    pub news: Vec<String>,
    /// Why the findings may not be all.
    pub doubts: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl Report {
    pub fn is_empty(&self) -> bool {
        self.findings.is_empty() && self.copied.is_empty() && self.doubts.is_empty()
    }
}

/// Why the guard is run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    CommandLine,
    SessionStart,
    /// The only occasion on which a copy is made.
    BeforeCall {
        is_heard: bool,
    },
    AfterCall,
}

pub struct Request {
    pub plan: Plan,
    pub tier: Tier,
    pub occasion: Occasion,
    pub caller: Caller,
    pub deadlines: Deadlines,
}

/// Checks a call. On the way, `interim` is given the reports that hold if time runs out.
pub fn check(context: &Context, request: Request, interim: &mut dyn FnMut(Report)) -> Report {
    let Request {
        plan,
        tier,
        occasion,
        caller,
        deadlines,
    } = request;
    let mut workspace = Workspace::new(context, &plan.cwd, caller, deadlines);
    if tier == Tier::Coordinate {
        workspace.query.columns.push(column::CLAIMS);
    }
    let mut check = Check {
        tier: if plan.is_waved_through() {
            Tier::Passive
        } else {
            tier
        },
        occasion,
        findings: Vec::new(),
        file_findings: Vec::new(),
        doubts: Vec::new(),
        interim,
        workspace,
    };
    let news = check.run(&plan);
    Report {
        news,
        ..check.report()
    }
}

struct Check<'a> {
    workspace: Workspace<'a>,
    tier: Tier,
    occasion: Occasion,
    findings: Vec<Finding>,
    /// These are made anew as more is known.
    file_findings: Vec<Finding>,
    doubts: Vec<String>,
    interim: &'a mut dyn FnMut(Report),
}

impl Check<'_> {
    /// Returns the news for the caller.
    fn run(&mut self, plan: &Plan) -> Vec<String> {
        let processes = Processes::default();
        let effects = self.effects(plan, &processes);
        let is_seen = |effect: &Effect| !matches!(effect, Effect::Unseen { .. } | Effect::Chmod(_));
        if matches!(
            self.occasion,
            Occasion::CommandLine | Occasion::SessionStart
        ) {
            self.add_peers();
        } else if effects.is_empty() {
            return Vec::new();
        }
        if effects.iter().any(|effect| self.may_destroy(effect)) {
            self.file_findings.push(Finding::about_nobody(
                "it may destroy uncommitted work, and there was no time to copy that",
            ));
        }
        self.publish();

        let store = Store::locate(self.workspace.context);
        let ended = self.judge_files(plan, &effects, store.as_ref());
        if self.tier > Tier::Passive && effects.iter().any(is_seen) {
            self.judge_the_rest(&effects, &processes);
        }
        let Some(store) =
            store.filter(|store| store.is_on() && self.occasion != Occasion::CommandLine)
        else {
            return Vec::new();
        };
        let report = self.report();
        let is_at_risk = report
            .findings
            .iter()
            .any(|finding| finding.kind == FindingKind::WorkAtRisk);
        (self.interim)(report);
        if !ended.is_empty() {
            losses::announce(ended, &store, &self.workspace);
        }
        let is_heard = matches!(
            self.occasion,
            Occasion::BeforeCall { is_heard: true } | Occasion::AfterCall
        );
        let is_stopped = self.occasion != Occasion::AfterCall && is_at_risk;
        match &self.workspace.caller.session_id {
            Some(id) if is_heard && !is_stopped => {
                notices::collect(&store, id, self.workspace.deadlines.end)
            }
            _ => Vec::new(),
        }
    }

    fn report(&self) -> Report {
        let mut findings = [&self.findings[..], &self.file_findings].concat();
        findings.retain(|finding| finding.kind.tier() <= self.tier);
        findings.sort_by_key(|finding| {
            !matches!(
                finding.kind,
                FindingKind::PeerPresent | FindingKind::GitMutation
            )
        });
        let is_copied = |finding: &mut Finding| {
            finding
                .risk
                .as_ref()
                .is_some_and(|risk| risk.verdict == Verdict::Tell)
        };
        let company = self.workspace.known_company();
        Report {
            here: Arc::clone(&self.workspace.here),
            copied: findings.extract_if(.., is_copied).collect(),
            findings,
            news: Vec::new(),
            doubts: self.doubts.clone(),
            warnings: company
                .map(|company| company.attribution.listing.warnings.clone())
                .unwrap_or_default(),
        }
    }

    /// Hands over the findings so far, in case there is no time for more.
    fn publish(&mut self) {
        let mut report = self.report();
        report
            .doubts
            .push("there was no time to finish it".to_owned());
        (self.interim)(report);
    }

    /// What the call does here and now, other than reading.
    fn effects(&mut self, plan: &Plan, processes: &Processes) -> Vec<Effect> {
        if !plan.is_posix {
            return vec![Effect::unseen_in(&plan.directory)];
        }
        let shell = self.workspace.context.text_var("SHELL").unwrap_or_default();
        let mut machine = LiveMachine {
            has_globstar: shell.ends_with("zsh")
                || shell.ends_with("fish")
                || plan.command.contains("globstar"),
            workspace: &mut self.workspace,
            processes,
        };
        let of_command = evaluate::planned(&plan.command, &plan.directory, &mut machine);
        let mut effects = [&plan.effects[..], &of_command.list].concat();
        if of_command.is_cut {
            self.doubts
                .push("the command is too large to follow to its end".to_owned());
            effects.push(Effect::unseen_in(&plan.directory));
        }
        effects.retain(|effect| !effect.only_reads());
        effects
    }

    /// Whether an effect may destroy something, as far as that shows at a glance.
    fn may_destroy(&self, effect: &Effect) -> bool {
        if let Effect::Git(command) = effect {
            let destroys = |verb: &Verb| {
                matches!(
                    verb,
                    Verb::Discard | Verb::Clean(_) | Verb::RemoveTree { .. }
                )
            };
            return command.steps.iter().any(|step| destroys(&step.verb));
        }
        let mut replaced = effect
            .targets()
            .filter(|target| target.action == Action::Replace);
        replaced.any(|target| self.workspace.absolute(&target.path).exists())
    }

    fn add_peers(&mut self) {
        let here = Arc::clone(&self.workspace.here);
        for (_, peer) in self.workspace.company().others() {
            if is_peer(peer, &here, Reach::Worktree) {
                self.findings.push(Finding::about_peer(
                    peer,
                    FindingKind::PeerPresent,
                    "is in this working tree",
                ));
            }
        }
    }

    fn judge_the_rest(&mut self, effects: &[Effect], processes: &Processes) {
        if self.occasion != Occasion::CommandLine {
            self.add_peers();
        }
        self.findings
            .extend(git_state::findings(effects, &mut self.workspace));
        self.findings
            .extend(signals::findings(effects, processes, &mut self.workspace));
        self.findings
            .extend(stashes::findings(effects, &mut self.workspace));
        if self.occasion != Occasion::CommandLine {
            self.findings
                .extend(drift::since_last_write(&mut self.workspace));
        }
    }

    /// Copies and judges the files that the call reaches. Returns the drafts that have ended since
    /// the last copy.
    fn judge_files(&mut self, plan: &Plan, effects: &[Effect], store: Option<&Store>) -> Timelines {
        let call = matches!(self.occasion, Occasion::BeforeCall { .. }).then(|| Call {
            agent: self.workspace.caller.agent.to_owned(),
            session: self.workspace.caller.session_id.clone(),
            text: plan.describe(),
        });
        let mut reached = Reached::copy(effects, store, call, &mut self.workspace);
        if !reached.destroys_uncopied() {
            self.file_findings.clear();
            self.publish();
        }

        self.judge_by_owners(&mut reached);
        if self.tier == Tier::Coordinate && !reached.steps.is_empty() {
            let here = Arc::clone(&self.workspace.here);
            self.findings.extend(claims::findings(
                &reached.steps,
                self.workspace.company(),
                &here,
            ));
        }
        if let Some(failure) = &self.workspace.failure
            && (self.occasion == Occasion::CommandLine || !self.file_findings.is_empty())
        {
            self.doubts.push(format!(
                "every write of a running session was taken for uncommitted, as {failure}"
            ));
        }
        reached.backup.ended
    }

    /// Reads the running sessions' logs, and the ended ones' only for lines that those don't explain.
    fn judge_by_owners(&mut self, reached: &mut Reached<'_>) {
        let is_destroyed = reached.harms.values().any(Harms::destroy);
        let speaks_of_all = self.occasion == Occasion::CommandLine && !reached.steps.is_empty();
        if !is_destroyed
            && (reached.harms.is_empty() && !speaks_of_all
                || self.workspace.company().others().next().is_none())
        {
            self.file_findings.clear();
            return;
        }
        let git = Git::until(self.workspace.context, self.workspace.deadlines.end);
        let now = self.workspace.company().attribution.listing.now;
        let changed = reached
            .inventory
            .changed_files(reached.harms.keys(), git, now);
        let mut round = reached.judge(&changed, git, &mut self.workspace);
        self.file_findings = mem::take(&mut round.findings);
        if round.wants_ended_sessions
            && let Some(since) = attribution::earliest(&changed)
        {
            self.publish();
            self.workspace.company().attribution.add_ended(since);
            round = reached.judge(&changed, git, &mut self.workspace);
            self.file_findings = mem::take(&mut round.findings);
        }
        let here = Arc::clone(&self.workspace.here);
        let company = self.workspace.company();
        for (index, peer) in company.others() {
            let is_unread = company.attribution.unread.contains(&index)
                || !company
                    .attribution
                    .listing
                    .transcripts
                    .contains_key(&peer.key);
            // A hook runs on every call, so it speaks of such a peer only where nothing else explains a file.
            let matters = round.suspects.contains(&index)
                || speaks_of_all && is_peer(peer, &here, Reach::Worktree);
            if is_unread && matters {
                self.doubts.push(format!(
                    "what {} wrote can't be read",
                    finding::describe_peer(peer)
                ));
            }
        }
    }
}
