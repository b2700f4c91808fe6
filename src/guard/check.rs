//! Looks up what a plan concerns, and has it judged.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finding::{self, Finding, FindingKind, Tier};
use super::harm::{self, FileStep, Harm};
use super::neighbours::{self, Neighbour};
use super::plan::Plan;
use super::rule::Scene;
use super::surroundings::LiveEnvironment;
use super::workspace::GuardWorkspace;
use super::{drift, steps};
use crate::base::error::Warning;
use crate::base::text;
use crate::os::context::Context;
use crate::session::peers::{Reach, is_peer};
use crate::session::{Order, Place, Query, Session, column};
use crate::shell::effect::{Effect, Effects};
use crate::shell::git::Verb;
use crate::shell::target::Target;
use crate::shell::walk;
use crate::work::activity::FileActivity;
use crate::work::attribution::{self, Attribution, Counting, OwnedFile};
use crate::work::files::ChangedFile;

pub struct GuardReport {
    pub here: Arc<Place>,
    pub findings: Vec<Finding>,
    /// Why the findings may not be all.
    pub doubts: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// What only a hook knows or does.
pub struct HookContext<'a> {
    /// The caller's session, which its ancestors may not tell.
    pub session_id: Option<&'a str>,
}

pub fn check(
    context: &Context,
    plan: &Plan,
    tier: Tier,
    hooked: Option<HookContext<'_>>,
) -> GuardReport {
    let tier = if plan.is_waved_through() {
        Tier::Passive
    } else {
        tier
    };
    let mut columns = vec![column::NAME, column::STATUS];
    columns.extend((tier == Tier::Coordinate).then_some(column::CLAIMS));
    let mut attribution = Attribution::of_running(
        context,
        Query {
            columns,
            order: Some(Order::default()),
            ..Query::default()
        },
    );
    let caller = mark_caller(
        &mut attribution.listing.sessions,
        hooked.as_ref().and_then(|hooked| hooked.session_id),
    );
    let mut workspace = GuardWorkspace::new(context);
    let here = workspace.resolver.place(&plan.cwd);
    let mut check = Check {
        attribution,
        workspace,
        caller,
        verdict: GuardReport {
            here,
            findings: Vec::new(),
            doubts: Vec::new(),
            warnings: Vec::new(),
        },
    };

    check.presence();
    if tier > Tier::Passive {
        check.git_state(plan);
        let effects = check.effects(plan);
        check.files(plan, &effects, hooked.is_some());
    }
    if hooked.is_some() && tier > Tier::Passive && !plan.changes_nothing() {
        let caller = caller.map(|index| &check.attribution.sessions()[index]);
        let logged = caller.and_then(|caller| {
            Some((
                caller,
                check.attribution.listing.transcripts.get(&caller.key)?,
            ))
        });
        let drift = logged.and_then(|(caller, log)| {
            drift::since_last_write(context, &check.verdict.here, caller, log.as_ref())
        });
        check.verdict.findings.extend(drift);
    }
    let Check {
        attribution,
        mut verdict,
        ..
    } = check;
    verdict
        .findings
        .retain(|finding| finding.kind.tier() <= tier);
    GuardReport {
        warnings: attribution.listing.warnings,
        ..verdict
    }
}

/// Of two sessions with the caller's id, only the ancestry can tell which calls.
fn mark_caller(sessions: &mut [Session], id: Option<&str>) -> Option<usize> {
    let rank = |session: &Session| (id.is_some_and(|id| session.has_id(id)), session.is_self);
    let caller = (0..sessions.len())
        .max_by_key(|index| rank(&sessions[*index]))
        .filter(|index| rank(&sessions[*index]) > (false, false));
    sessions
        .iter_mut()
        .enumerate()
        .for_each(|(index, session)| session.is_self = Some(index) == caller);
    caller
}

struct Check<'a> {
    attribution: Attribution<'a>,
    workspace: GuardWorkspace<'a>,
    caller: Option<usize>,
    verdict: GuardReport,
}

impl Check<'_> {
    fn presence(&mut self) {
        let peers = self
            .attribution
            .sessions()
            .iter()
            .filter(|session| is_peer(session, &self.verdict.here, Reach::Worktree));
        self.verdict.findings.extend(peers.map(|peer| {
            Finding::about_peer(peer, FindingKind::PeerPresent, "is in this working tree")
        }));
    }

    fn git_state(&mut self, plan: &Plan) {
        let GuardWorkspace {
            context, resolver, ..
        } = &mut self.workspace;
        for mutation in &plan.mutations {
            let directory = context.resolve_from(&plan.directory, &mutation.directory);
            let place = resolver.place(&directory);
            if mutation.made.as_ref().is_some_and(|top| {
                resolver.resolve(&context.resolve_from(&plan.directory, top)) != place.tree()
            }) {
                continue;
            }
            let moves_head = mutation
                .moves_head
                .as_ref()
                .is_some_and(|word| word.is_empty() || !directory.join(word).exists());
            for peer in self
                .attribution
                .sessions()
                .iter()
                .filter(|session| is_peer(session, &place, mutation.reach))
            {
                let is_here = is_peer(peer, &place, Reach::Worktree);
                let predicate = format!(
                    "shares the {} that `{}` changes",
                    if is_here {
                        "working tree"
                    } else {
                        "repository"
                    },
                    mutation.subcommand
                );
                self.verdict.findings.push(Finding {
                    is_routine: !(is_here && moves_head),
                    ..Finding::about_peer(peer, FindingKind::GitMutation, &predicate)
                });
            }
        }
    }

    /// What the plan does here and now. Its signals are judged at once.
    fn effects(&mut self, plan: &Plan) -> Vec<Effect> {
        let (context, sessions) = (self.workspace.context, self.attribution.sessions());
        let found = OnceCell::new();
        let neighbours = || {
            found
                .get_or_init(|| {
                    neighbours::find(sessions, self.caller.map(|index| &sessions[index]))
                })
                .as_slice()
        };
        let shell = context.text_var("SHELL").unwrap_or_default();
        let has_globstar =
            shell.ends_with("zsh") || shell.ends_with("fish") || plan.command.contains("globstar");
        let mut surroundings = LiveEnvironment {
            workspace: &mut self.workspace,
            neighbours: &neighbours,
            has_globstar,
        };
        let command = if plan.may_harm {
            plan.command.as_str()
        } else {
            ""
        };
        let Effects { list, is_cut } =
            Effects::of(command, &plan.directory, walk::BUDGET, &mut surroundings);
        self.verdict
            .doubts
            .extend(is_cut.then(|| "the command is too large to follow to its end".to_owned()));

        let signalled = list.iter().filter_map(|effect| {
            if let Effect::Signal(victims) = effect {
                Some(victims)
            } else {
                None
            }
        });
        let mut hit: Vec<&Neighbour> = signalled
            .flat_map(|victims| neighbours::among(neighbours(), victims))
            .collect();
        hit.sort_by_key(|other| other.session);
        hit.dedup_by_key(|other| other.session);
        self.verdict.findings.extend(hit.into_iter().map(
            |Neighbour {
                 session, pid, name, ..
             }| {
                Finding::about_peer(
                    &sessions[*session],
                    FindingKind::WorkAtRisk,
                    &format!("runs {name} (pid {pid}), which this would signal"),
                )
            },
        ));
        let by_tool = plan.targets.iter().map(|target| {
            Effect::File(Target {
                path: context.resolve_from(&plan.cwd, &target.path),
                ..target.clone()
            })
        });
        by_tool.chain(list).collect()
    }

    fn files(&mut self, plan: &Plan, effects: &[Effect], is_hook: bool) {
        let places = self
            .attribution
            .sessions()
            .iter()
            .filter_map(|session| session.local.place.as_ref())
            .chain([&self.verdict.here]);
        let trees: Vec<_> = places
            .filter_map(|place| place.worktree.clone())
            .filter(|tree| !tree.is_bare)
            .collect();
        let steps = steps::of(effects, &plan.command, &trees, &mut self.workspace);
        self.claims(&steps);
        let files = self.workspace.files(self.attribution.listing.now);
        let mut owned = self.attribute(&files);
        let mut harms = self.play(&steps, &owned);
        // Ended sessions are many, and matter only for lost lines that no running one has written.
        let is_explained = |OwnedFile { owners, .. }: &OwnedFile| {
            !owners.has_unowned_work && owners.sessions.iter().all(|owner| !owner.is_inferred)
        };
        let may_lose = owned
            .iter()
            .zip(&harms)
            .any(|(file, harms)| harms.last() >= Some(&Harm::Stash) && !is_explained(file));
        let may_lose_ignored = files.iter().any(|file| file.status.is_ignored)
            && steps.iter().any(|step| {
                !matches!(
                    step,
                    FileStep::Write {
                        harm: Harm::Edit | Harm::Blind,
                        ..
                    }
                )
            });
        if (may_lose || may_lose_ignored)
            && let Some(since) = attribution::earliest(&files)
        {
            self.attribution.add_ended(since);
            owned = self.attribute(&files);
            harms = self.play(&steps, &owned);
        }

        let activity = self.callers_activity(&owned, &harms);
        let scene = Scene {
            here: &self.verdict.here,
            sessions: self.attribution.sessions(),
            callers_activity: &activity,
            caller: self.caller,
        };
        let harmed = || {
            owned
                .iter()
                .zip(&harms)
                .filter(|(_, harms)| !harms.is_empty())
        };
        self.verdict
            .findings
            .extend(harmed().flat_map(|(file, harms)| scene.judge(file, harms)));

        // A hook runs on every call, so it speaks of a peer that it can't read only where a file has no other explanation.
        let mut suspects: BTreeSet<_> = harmed()
            .filter(|(file, _)| file.owners.has_unowned_work)
            .flat_map(|(file, _)| scene.peers_at(&file.file))
            .map(|(index, _)| index)
            .collect();
        if !is_hook && !steps.is_empty() {
            suspects.extend(
                (0..scene.sessions.len())
                    .filter(|index| is_peer(&scene.sessions[*index], scene.here, Reach::Worktree)),
            );
        }
        let is_unread = |index: &usize| {
            self.attribution.unread.contains(index)
                || !self
                    .attribution
                    .listing
                    .transcripts
                    .contains_key(&scene.sessions[*index].key)
        };
        let doubts = suspects.into_iter().filter(is_unread).map(|index| {
            format!(
                "what {} wrote can't be read",
                finding::describe_peer(&scene.sessions[index])
            )
        });
        self.verdict.doubts.extend(doubts);
        let failure = self
            .workspace
            .failure
            .as_ref()
            .filter(|_| !is_hook || harmed().next().is_some());
        self.verdict.doubts.extend(failure.map(|failure| {
            format!("every write of a running session was taken for uncommitted, as {failure}")
        }));
    }

    fn attribute(&mut self, files: &[ChangedFile]) -> Vec<OwnedFile> {
        let files = self.attribution.prepare(files);
        self.attribution
            .attribute(self.workspace.git, &files, Counting::WhereNeeded)
    }

    fn play(&mut self, steps: &[FileStep], owned: &[OwnedFile]) -> Vec<BTreeSet<Harm>> {
        let files: Vec<_> = owned.iter().map(|owned| &owned.file).collect();
        let commits = steps.iter().any(|step| {
            matches!(
                step,
                FileStep::Git {
                    verb: Verb::Commit,
                    ..
                }
            )
        });
        let staged_by_caller = if commits {
            self.staged_by_caller(owned)
        } else {
            Vec::new()
        };
        harm::play(steps, &files, &staged_by_caller, |path| {
            fs::symlink_metadata(path).is_ok()
        })
    }

    /// The shared files of which only the caller's own lines are staged.
    fn staged_by_caller(&mut self, owned: &[OwnedFile]) -> Vec<PathBuf> {
        let Some(caller) = self.caller else {
            return Vec::new();
        };
        let mut partly_staged = Vec::new();
        for OwnedFile { file, owners } in owned {
            if file.status.is_staged
                && file.status.is_unstaged
                && owners.has(caller)
                && !owners.is_only(caller)
            {
                partly_staged.push(file.staged_part());
            }
        }
        let mut staged =
            self.attribution
                .attribute(self.workspace.git, &partly_staged, Counting::WhereNeeded);
        staged.retain(|part| part.owners.is_text && part.owners.is_only(caller));
        staged.into_iter().map(|part| part.file.path).collect()
    }

    /// What the caller has done since others wrote the files that the call harms.
    fn callers_activity(&self, owned: &[OwnedFile], harms: &[BTreeSet<Harm>]) -> FileActivity {
        let harmed = owned
            .iter()
            .zip(harms)
            .filter(|(_, harms)| !harms.is_empty());
        let owners = harmed.flat_map(|(file, _)| &file.owners.sessions);
        let others = owners.filter(|owner| Some(owner.session) != self.caller);
        if let Some(since) = others.map(|owner| owner.written_at).min()
            && let Some(caller) = self.caller.map(|index| &self.attribution.sessions()[index])
            && let Some(log) = self.attribution.listing.transcripts.get(&caller.key)
        {
            return FileActivity::read(self.workspace.context, caller, log.as_ref(), since)
                .unwrap_or_default();
        }
        FileActivity::default()
    }

    fn claims(&mut self, steps: &[FileStep]) {
        for peer in self.attribution.sessions().iter().filter(|session| {
            !session.is_self && session.is_verified() && !session.local.is_heartbeat_overdue
        }) {
            let claims = peer
                .activity
                .iter()
                .flat_map(|activity| activity.resolved_claims.iter().flatten());
            let overlap = |claim: &'_ Path, step: &FileStep| match step {
                FileStep::Write { path, .. } if path.starts_with(claim) => Some(path.clone()),
                FileStep::Write {
                    path,
                    is_recursive: true,
                    ..
                } if claim.starts_with(path) => Some(claim.to_owned()),
                _ => None,
            };
            for path in claims
                .flat_map(|claim| steps.iter().filter_map(|step| overlap(claim, step)))
                .collect::<BTreeSet<_>>()
            {
                let shown = self.verdict.here.relative(&path);
                let finding = Finding::about_peer(
                    peer,
                    FindingKind::ClaimConflict,
                    &format!("has claimed {}", text::show_path(shown)),
                );
                self.verdict.findings.push(Finding {
                    path: Some(shown.to_owned()),
                    ..finding
                });
            }
        }
    }
}
