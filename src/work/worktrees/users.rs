//! Finds the sessions and the other programs that work in each tree.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::reason::KeepReason;
use super::tree::Tree;
use crate::agents;
use crate::base::parallel;
use crate::collect::Listing;
use crate::input::{Fault, file};
use crate::os::context::Context;
use crate::os::{self, CommandLine, Pid, ProcessTable};
use crate::session::{Session, Status};
use crate::transcript::Transcript;
use crate::work::activity::FileActivity;

/// Shells and terminal multiplexers hold no work. Whatever runs in one is a process of its own.
#[rustfmt::skip]
const SHELLS: &[&str] = &[
    "sh", "dash", "bash", "zsh", "fish", "nu", "elvish", "ksh", "tcsh", "pwsh", "powershell", "cmd",
    "tmux", "screen", "zellij", "OpenConsole",
];

/// How many processes a thread inspects at a time.
const PROCESS_BATCH: usize = 64;

/// Records in each tree the sessions and the programs that use it.
pub fn add_all(context: &Context, trees: &mut [Tree], listing: &Listing) {
    for session in &listing.sessions {
        add_session(context, trees, session, listing);
    }
    add_processes(context, trees, &listing.sessions);
    // From inside a sandbox no other process can be seen, so any tree may be in use.
    if listing.sandbox.is_some() {
        add_to_linked_trees(trees, &KeepReason::ProcessesHidden);
    }
}

/// Adds a session to the tree that its directory is in, and to those that its open turn works in.
fn add_session(context: &Context, trees: &mut [Tree], session: &Session, listing: &Listing) {
    let mut is_in_this_repository = false;
    if let Some(place) = &session.local.place
        && let Some(tree) = innermost_tree(trees, &place.directory)
    {
        add_to_own_tree(tree, session);
        is_in_this_repository = true;
    }

    let is_at_work = matches!(
        session.status,
        Status::Busy | Status::Waiting | Status::Shell
    );
    if !is_at_work || !session.is_running() {
        return;
    }
    let Some(transcript) = listing.transcripts.get(&session.key) else {
        return;
    };
    let outcome = add_to_visited_trees(context, trees, session, transcript.as_ref());
    if is_in_this_repository && let Err(fault) = outcome {
        // The session may be working in any of the trees.
        let message = format!("the log of {} can't be read: {fault}", session.label());
        add_to_linked_trees(trees, &KeepReason::CheckFailed(message));
    }
}

/// Adds a session whose own directory is in the tree. The most recently active such session that
/// has no parent becomes the tree's `last_session`, which is offered for resuming.
fn add_to_own_tree(tree: &mut Tree, session: &Session) {
    if session.is_running() {
        mark_active(tree, session);
    }
    let is_latest = match &tree.last_session {
        Some(last) => last_activity(session) >= last_activity(last),
        None => true,
    };
    // A session in a repository nested in the tree's directory is not the tree's to resume.
    if is_latest && session.parent.is_none() && tree.contains_session(session) {
        tree.last_session = Some(session.clone());
    }
}

fn last_activity(session: &Session) -> Timestamp {
    session.updated_at.unwrap_or(Timestamp::MIN)
}

/// Adds a session to the trees in which its open turn, or one of its sub-agents, works.
fn add_to_visited_trees(
    context: &Context,
    trees: &mut [Tree],
    session: &Session,
    transcript: &dyn Transcript,
) -> Result<(), Fault> {
    if let Some(agent) = agents::find(&session.agent) {
        for tree in trees.iter_mut() {
            if agent.has_subagent_in(session, transcript, &tree.listed.path)? {
                mark_active(tree, session);
            }
        }
    }
    // A session that asks which trees can be removed is done with them.
    if session.is_self {
        return Ok(());
    }
    let Some(since) = session.status_updated_at else {
        return Ok(());
    };
    for path in FileActivity::read(context, session, transcript, since)?.places() {
        if let Some(tree) = innermost_tree(trees, path) {
            mark_active(tree, session);
        }
    }
    Ok(())
}

/// The paths that a process uses.
struct ProcessPaths {
    pid: Pid,
    cwd: PathBuf,
    files: Vec<PathBuf>,
}

/// Adds each process to the trees that it has its directory or a file in.
fn add_processes(context: &Context, trees: &mut [Tree], sessions: &[Session]) {
    // Listing every process's files is slow, and matters only for a linked tree that has no reason
    // to be kept yet.
    let clean_trees: Vec<_> = trees
        .iter()
        .filter(|tree| !tree.listed.is_main && tree.reasons.is_empty())
        .map(|tree| tree.listed.path.clone())
        .collect();
    let processes = parallel::filter_map(&os::program_pids(), PROCESS_BATCH, |&pid| {
        let cwd = os::normal_form(os::cwd(pid)?);
        let files = files_used_in(&clean_trees, pid, &cwd);
        Some(ProcessPaths { pid, cwd, files })
    });

    let table = ProcessTable::default();
    for process in &processes {
        for path in std::iter::once(&process.cwd).chain(&process.files) {
            let Some(tree) = innermost_tree(trees, path) else {
                continue;
            };
            if is_part_of_this_command(context, &table, process) {
                continue;
            }
            match session_above(&table, process.pid, sessions) {
                Some(session) => mark_active(tree, session),
                None => mark_in_use(tree, process.pid),
            }
        }
    }
}

/// The paths in the `trees` that a process runs, has open or was given as an argument.
fn files_used_in(trees: &[PathBuf], pid: Pid, cwd: &Path) -> Vec<PathBuf> {
    if trees.is_empty() {
        return Vec::new();
    }
    let mut files: Vec<_> = os::open_files(pid)
        .into_iter()
        .map(|file| os::normal_form(file.path))
        .collect();
    files.extend(os::executable(pid).map(os::normal_form));

    let program = os::program(pid, |_| true);
    for word in program.iter().flat_map(CommandLine::words) {
        let after_equals_sign = word.rsplit('=').next().unwrap_or(word);
        let argument = os::normal_form(after_equals_sign.into());
        if mentions_any_tree(&argument, trees) {
            let path = cwd.join(argument);
            // The directory counts too, since a virtual environment's Python is a link that leads
            // out of the tree.
            files.extend(path.parent().map(file::resolve));
            files.push(file::resolve(&path));
        }
    }
    files.retain(|file| trees.iter().any(|tree| file.starts_with(tree)));
    files
}

/// Whether a part of `path` is the name of a tree's directory. Only such a path is worth resolving.
fn mentions_any_tree(path: &Path, trees: &[PathBuf]) -> bool {
    path.iter()
        .any(|part| trees.iter().any(|tree| tree.ends_with(part)))
}

/// Whether a process is this one, one above it, or one in its pipeline.
fn is_part_of_this_command(
    context: &Context,
    table: &ProcessTable,
    process: &ProcessPaths,
) -> bool {
    if table.ancestry(context.pid).any(|pid| pid == process.pid) {
        return true;
    }
    // The commands of a pipeline share their directory, their parent and their process group.
    let parent_and_group = |pid: Pid| {
        let found = table.process(pid).found()?;
        Some((found.parent, found.group))
    };
    context.cwd().is_ok_and(|cwd| cwd == process.cwd)
        && context.pid.and_then(parent_and_group) == parent_and_group(process.pid)
}

/// The session that started a process. `None` too if the nearest agent above it has several.
fn session_above<'a>(
    table: &ProcessTable,
    pid: Pid,
    sessions: &'a [Session],
) -> Option<&'a Session> {
    for ancestor in table.ancestry(Some(pid)) {
        let mut hosted = sessions
            .iter()
            .filter(|session| session.pid == Some(ancestor) && session.is_verified());
        match (hosted.next(), hosted.next()) {
            (None, _) => {}
            (Some(only), None) => return Some(only),
            (Some(_), Some(_)) => return None,
        }
    }
    None
}

/// The innermost tree that a path is in.
fn innermost_tree<'a>(trees: &'a mut [Tree], path: &Path) -> Option<&'a mut Tree> {
    trees
        .iter_mut()
        .filter(|tree| path.starts_with(&tree.listed.path))
        .max_by_key(|tree| tree.listed.path.as_os_str().len())
}

fn mark_active(tree: &mut Tree, session: &Session) {
    let name = session.label().into_owned();
    tree.sessions.insert((name, session.key));
    tree.reasons.push(KeepReason::Session);
}

/// Records that a process of no session's uses a linked tree. Only the first such process is named.
fn mark_in_use(tree: &mut Tree, pid: Pid) {
    let is_marked = tree
        .reasons
        .iter()
        .any(|reason| matches!(reason, KeepReason::InUse { .. }));
    if tree.listed.is_main || is_marked {
        return;
    }
    let program = os::executable_name(pid).unwrap_or_else(|| "a program".to_owned());
    if !SHELLS.contains(&program.as_str()) {
        tree.reasons.push(KeepReason::InUse { program, pid });
    }
}

/// Adds a reason to every tree but the main one.
fn add_to_linked_trees(trees: &mut [Tree], reason: &KeepReason) {
    for tree in trees.iter_mut().filter(|tree| !tree.listed.is_main) {
        tree.reasons.push(reason.clone());
    }
}
