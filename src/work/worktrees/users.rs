//! The sessions and the programs that work in each tree.

use std::path::{Path, PathBuf};

use super::reason::Reason;
use super::tree::Tree;
use crate::agents;
use crate::base::{parallel, text};
use crate::collect::Listing;
use crate::input::{Fault, file};
use crate::os::context::Context;
use crate::os::{self, Pid, Program, Table};
use crate::session::{Session, Status};
use crate::transcript::Transcript;
use crate::work::deeds::Deeds;

/// These hold no work. What runs in one is a process of its own.
const SHELLS: &[&str] = &[
    "sh", "dash", "bash", "zsh", "fish", "nu", "elvish", "ksh", "tcsh", "pwsh", "tmux", "screen",
    "zellij",
];

pub fn add(context: &Context, trees: &mut [Tree], listing: &Listing) {
    for session in &listing.sessions {
        let home = session
            .local
            .place
            .as_ref()
            .and_then(|place| around(trees, &place.directory));
        let is_resident = home.map(|tree| add_resident(tree, session)).is_some();
        if matches!(
            session.status,
            Status::Busy | Status::Waiting | Status::Shell
        ) && session.is_running()
            && let Some(transcript) = listing.transcripts.get(&session.key)
            && let Err(fault) = add_visitor(context, trees, session, transcript.as_ref())
            && is_resident
        {
            let cause = format!("the log of {} can't be read: {fault}", session.label());
            add_to_linked(trees, &Reason::Unreadable(cause));
        }
    }
    add_processes(context, trees, &listing.sessions);
    if listing.sandbox.is_some() {
        add_to_linked(trees, &Reason::ProcessesHidden);
    }
}

fn add_to_linked(trees: &mut [Tree], reason: &Reason) {
    for tree in trees.iter_mut().filter(|tree| !tree.listed.is_main) {
        tree.reasons.push(reason.clone());
    }
}

/// The innermost tree that a path is in.
fn around<'a>(trees: &'a mut [Tree], path: &Path) -> Option<&'a mut Tree> {
    let candidates = trees
        .iter_mut()
        .filter(|tree| path.starts_with(&tree.listed.path));
    candidates.max_by_key(|tree| tree.listed.path.as_os_str().len())
}

fn add_session(tree: &mut Tree, session: &Session) {
    tree.sessions
        .insert((session.label().into_owned(), session.key));
    tree.reasons.push(Reason::Session);
}

/// Adds a session whose own directory is in the tree.
fn add_resident(tree: &mut Tree, session: &Session) {
    if session.is_running() {
        add_session(tree, session);
    }
    let is_later = tree
        .last_session
        .as_ref()
        .is_none_or(|last| last.updated_at <= session.updated_at);
    if session.parent.is_none() && tree.has(session) && is_later {
        tree.last_session = Some(session.clone());
    }
}

/// Adds a session that is in the middle of a turn to the trees in which it or a sub-agent of its works.
fn add_visitor(
    context: &Context,
    trees: &mut [Tree],
    session: &Session,
    log: &dyn Transcript,
) -> Result<(), Fault> {
    if let Some(agent) = agents::find(&session.agent) {
        for tree in trees.iter_mut() {
            if agent.has_subagent_in(session, log, &tree.listed.path)? {
                add_session(tree, session);
            }
        }
    }
    // A session that asks which trees can go is done with them.
    let Some(since) = session.status_updated_at.filter(|_| !session.is_self) else {
        return Ok(());
    };
    for path in Deeds::read(context, session, log, since)?.places() {
        if let Some(tree) = around(trees, path) {
            add_session(tree, session);
        }
    }
    Ok(())
}

/// Adds the processes that use a tree.
fn add_processes(context: &Context, trees: &mut [Tree], sessions: &[Session]) {
    let table = Table::default();
    // The files of every process take long to list, and matter only for a tree that would else be clean.
    let unused: Vec<_> = trees
        .iter()
        .filter(|tree| !tree.listed.is_main && tree.reasons.is_empty())
        .map(|tree| tree.listed.path.clone())
        .collect();
    let places = |pid: &Pid| {
        let directory = os::cwd(*pid)?;
        let files = if unused.is_empty() {
            Vec::new()
        } else {
            files_in(&unused, *pid, &directory)
        };
        Some((*pid, directory, files))
    };
    for (pid, directory, files) in parallel::filter_map(&os::program_pids(), 64, places) {
        for path in std::iter::once(&directory).chain(&files) {
            if let Some(tree) = around(trees, path)
                && !is_part_of_this_command(context, &table, pid, &directory)
            {
                add_process(tree, pid, session_above(&table, pid, sessions));
            }
        }
    }
}

/// What a process in `directory` runs, has open or was given as an argument, in any of the `trees`.
fn files_in(trees: &[PathBuf], pid: Pid, directory: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = os::open_files(pid)
        .into_iter()
        .map(|file| file.path)
        .collect();
    files.extend(os::executable(pid));
    let program = os::program(pid, |_| true);
    for word in program.iter().flat_map(Program::words) {
        let argument = Path::new(word.rsplit('=').next().unwrap_or(word));
        if argument
            .iter()
            .any(|part| trees.iter().any(|tree| tree.ends_with(part)))
        {
            // A virtual environment's Python is a link that leads out of the tree.
            let path = directory.join(argument);
            files.extend(path.parent().map(file::resolve));
            files.push(file::resolve(&path));
        }
    }
    files.retain(|file| trees.iter().any(|tree| file.starts_with(tree)));
    files
}

/// `session` is the one that has started it.
fn add_process(tree: &mut Tree, pid: Pid, session: Option<&Session>) {
    if let Some(session) = session {
        return add_session(tree, session);
    }
    let program = os::executable(pid).and_then(|path| text::last_part(&path));
    let program = program.unwrap_or_else(|| "a program".to_owned());
    let is_named = tree
        .reasons
        .iter()
        .any(|reason| matches!(reason, Reason::InUse { .. }));
    if !tree.listed.is_main && !is_named && !SHELLS.contains(&program.as_str()) {
        tree.reasons.push(Reason::InUse { program, pid });
    }
}

/// Whether a process is this one, one above it, or one in its pipeline.
fn is_part_of_this_command(context: &Context, table: &Table, pid: Pid, directory: &Path) -> bool {
    let family = |pid: Pid| {
        table
            .process(pid)
            .found()
            .map(|process| (process.parent, process.group))
    };
    let is_in_pipeline = || {
        context.cwd().is_ok_and(|own| own == directory)
            && context.pid.and_then(family) == family(pid)
    };
    table.lineage(context.pid).any(|above| above == pid) || is_in_pipeline()
}

/// The session that has started a process. In a process with several sessions, none can be told.
fn session_above<'a>(table: &Table, pid: Pid, sessions: &'a [Session]) -> Option<&'a Session> {
    for above in table.lineage(Some(pid)) {
        let mut hosted = sessions
            .iter()
            .filter(|session| session.pid == Some(above) && session.is_verified());
        if let Some(first) = hosted.next() {
            return hosted.next().is_none().then_some(first);
        }
    }
    None
}
