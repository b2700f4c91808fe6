//! Adds the costly columns to the sessions that are wanted: host, repository, branch and activity.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};
use jiff::Timestamp;

use super::claim::Trail;
use super::log::{LIMIT, MAX_WRITES, Story};
use super::place::Atlas;
use super::survey::Survey;
use crate::base::error::Warning;
use crate::base::parallel::{self, lock};
use crate::base::text;
use crate::input::git::{self, Worktree};
use crate::input::script::word::is_known;
use crate::input::script::writes::Target;
use crate::os;
use crate::session::{Activity, Checkout, Needs, Session, Status, Write};

const MAX_LIST: usize = 20;

pub fn all(
    survey: &Survey,
    atlas: &mut Atlas,
    mut rows: Vec<(&mut Session, Trail)>,
    warnings: &mut Vec<Warning>,
) {
    let host = survey.needs.contains(Needs::HOST).then(os::host_name).flatten();
    let mut checkouts = HashMap::new();
    for (session, _) in &mut rows {
        session.host.clone_from(&host);
        if survey.needs.intersects(Needs::REPOSITORY | Needs::BRANCH)
            && let Some(tree) = session.local.place.as_ref().and_then(|place| place.worktree.as_ref())
        {
            let known = checkouts.entry(Arc::as_ptr(tree)).or_insert_with(|| checkout(tree, survey.needs));
            session.checkout = Some(Arc::clone(known));
        }
    }
    if !survey.needs.intersects(Needs::ACTIVITY) {
        return;
    }
    // Each story is told as soon as it is read, since it is larger than what is kept of it.
    let (atlas, faults) = (Mutex::new(atlas), Mutex::new(Vec::new()));
    parallel::for_each(&mut rows, 1, |(session, trail)| {
        let mut own_faults = Vec::new();
        let driver = survey.readers.driver_of(&session.agent, session.local.hosting);
        if let Some(story) = driver.and_then(|driver| driver.story(survey, session, trail, &mut own_faults)) {
            tell(session, story, survey, &atlas);
        }
        lock(&faults).append(&mut own_faults);
    });
    let mut faults = lock(&faults);
    faults.sort_by(|a, b| a.path.cmp(&b.path));
    warnings.append(&mut faults);
}

fn checkout(tree: &Worktree, needs: Needs) -> Arc<Checkout> {
    Arc::new(Checkout {
        repo: Some(tree.repository.clone()),
        worktree: (!tree.is_bare).then(|| tree.root.clone()),
        branch: needs.contains(Needs::BRANCH).then(|| git::branch(tree)).flatten(),
    })
}

/// Gives a session the activity that its story and its status add up to.
fn tell(session: &mut Session, mut story: Story, survey: &Survey, atlas: &Mutex<&mut Atlas>) {
    let is_at_work = matches!(session.status, Status::Busy | Status::Waiting);
    // An agent that names its phase says itself what is current.
    let call = story.current_call().filter(|_| is_at_work || story.phase.is_some());
    let left =
        |(used, size): (i64, i64)| (1000.0 - 1000.0 * used as f64 / size as f64).round().max(0.0) / 10.0;
    let window = story.context_window.filter(|size| *size > 0);
    let mut activity = Activity {
        tool: call.and_then(|call| call.tool.clone()),
        command: call.and_then(|call| text::clean(call.command.as_ref()?)),
        asking: call.filter(|_| session.status == Status::Waiting).and_then(|call| call.asking()),
        // The record may show a new turn before the log does.
        error: story.error.filter(|_| !is_at_work || story.status == Status::Busy),
        phase: story.phase,
        instruction: story.prompt,
        last_reply: story.reply,
        model: story.model,
        context_tokens: story.context_tokens,
        context_window: window,
        context_left: story.context_left.or(story.context_tokens.zip(window).map(left)),
        total_tokens: story.total_tokens,
        message_count: story.message_count,
        ..Activity::default()
    };
    if story.is_cut {
        session.add_note(&format!("only the last {} MiB of its log were read", LIMIT >> 20));
        story.writes.take_if(|writes| writes.is_empty() && story.shell_writes.is_empty());
    }
    if story.has_more_writes {
        session.add_note(&format!("only the last {MAX_WRITES} files that it wrote are known"));
    }
    let cwd = session.cwd.clone().unwrap_or_default();
    if let Some(writes) = story.writes.filter(|_| survey.needs.contains(Needs::WRITES)) {
        let mut writes = resolved(writes, &cwd, atlas);
        if !story.shell_writes.is_empty() {
            writes.extend(shell_writes(story.shell_writes, &cwd, survey, &mut lock(atlas)));
            writes.sort_by_key(|write| Reverse(write.time));
            keep_first_of_each(&mut writes);
        }
        activity.writes = writes;
        activity.paths_written = Some(shown(session, activity.writes.iter().map(|write| &write.path)));
    }
    if let Some(claims) = story.claims {
        let claims = claims.into_iter().map(|path| Write { path, time: None }).collect();
        let claimed: Vec<_> = resolved(claims, &cwd, atlas).into_iter().map(|claim| claim.path).collect();
        activity.claims = Some(shown(session, claimed.iter()));
        activity.claimed = Some(claimed);
    }
    session.activity = Some(Arc::new(activity));
}

/// Makes paths comparable: absolute, with their links resolved, and each once.
fn resolved(mut writes: Vec<Write>, cwd: &Path, atlas: &Mutex<&mut Atlas>) -> Vec<Write> {
    for write in &mut writes {
        let path = cwd.join(&write.path);
        write.path = lock(atlas).resolve(&path);
    }
    keep_first_of_each(&mut writes);
    writes
}

fn keep_first_of_each(writes: &mut Vec<Write>) {
    let mut seen = HashSet::with_capacity(writes.len());
    writes.retain(|write| seen.insert(write.path.clone().into_os_string()));
}

/// A command such as `git restore .` names the session's whole directory, which says nothing of any file.
fn shell_writes(
    targets: Vec<(Target, Option<Timestamp>)>,
    cwd: &Path,
    survey: &Survey,
    atlas: &mut Atlas,
) -> Vec<Write> {
    let real_cwd = atlas.resolve(cwd);
    let resolve = |(mut target, time): (Target, _)| {
        target.path = match target.path.strip_prefix("~") {
            Ok(below) => survey.context.home.as_ref()?.join(below),
            Err(_) => cwd.join(&target.path),
        };
        Some(Write { path: atlas.resolve_written(&target), time })
    };
    targets
        .into_iter()
        .filter_map(resolve)
        .filter(|write| is_known(&write.path) && !real_cwd.starts_with(&write.path))
        .collect()
}

fn shown<'a>(session: &Session, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let place = session.local.place.as_ref();
    paths
        .take(MAX_LIST)
        .map(|path| place.map_or(path.as_path(), |place| place.relative(path)).to_owned())
        .collect()
}
