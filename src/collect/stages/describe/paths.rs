//! Resolves the paths that a session has written or claimed.

use std::cmp::Reverse;
use std::fs;
use std::mem;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::{HashSet, HashSetExt};

use crate::base::parallel::lock;
use crate::base::path::respell;
use crate::collect::place::PathResolver;
use crate::discover::Scan;
use crate::input::file;
use crate::session::{Activity, Session, WrittenFile};
use crate::transcript::{LogSummary, Period, ShellWrite};

/// The most paths that a column lists.
const MAX_PATHS: usize = 20;

/// The one resolver of a listing, which the threads take turns with.
pub type SharedResolver<'a> = Mutex<&'a mut PathResolver>;

/// Takes the writes out of the summary, and makes the `paths_written` column of them.
pub fn written_paths(
    scan: &Scan,
    resolver: &SharedResolver<'_>,
    session: &Session,
    summary: &mut LogSummary,
) -> Option<Vec<PathBuf>> {
    let mut writes = summary.writes.take()?;
    let shell_writes = mem::take(&mut summary.shell_writes);
    if summary.is_cut && writes.is_empty() && shell_writes.is_empty() {
        // The part of the log that was not read may have writes.
        return None;
    }

    for write in &mut writes {
        write.path = resolve(resolver, session, &write.path);
    }
    drop_repeated(&mut writes, |write| &write.path);
    if !shell_writes.is_empty() {
        add_shell_writes(
            &mut writes,
            shell_writes,
            scan,
            &mut lock(resolver),
            session,
        );
        writes.sort_by_key(|write| Reverse(write.time));
        drop_repeated(&mut writes, |write| &write.path);
    }
    Some(for_column(session, writes.iter().map(|write| &write.path)))
}

pub fn add_claims(
    activity: &mut Activity,
    resolver: &SharedResolver<'_>,
    session: &Session,
    mut claims: Vec<PathBuf>,
) {
    for path in &mut claims {
        *path = resolve(resolver, session, path);
    }
    drop_repeated(&mut claims, |path| path);
    activity.claims = Some(for_column(session, claims.iter()));
    activity.resolved_claims = Some(claims);
}

/// Makes a path from a log comparable with others: absolute, and with its links resolved.
fn resolve(resolver: &SharedResolver<'_>, session: &Session, path: &Path) -> PathBuf {
    let absolute = session.path_on_this_machine(path);
    lock(resolver).resolve(&absolute)
}

/// Keeps the first item for each path.
fn drop_repeated<T>(items: &mut Vec<T>, path_of: impl Fn(&T) -> &PathBuf) {
    let mut seen = HashSet::with_capacity(items.len());
    items.retain(|item| seen.insert(path_of(item).as_os_str().to_owned()));
}

fn add_shell_writes(
    writes: &mut Vec<WrittenFile>,
    shell_writes: Vec<ShellWrite>,
    scan: &Scan,
    resolver: &mut PathResolver,
    session: &Session,
) {
    let cwd = resolver.resolve(&session.path_on_this_machine(Path::new("")));
    for mut write in shell_writes {
        let expanded = scan.context.resolve_from(Path::new(""), &write.target.path);
        write.target.path = session.path_on_this_machine(&expanded);
        let Some(path) = resolver.resolve_written(&write.target) else {
            continue;
        };
        let was_written = write.succeeded || has_changed_during(&path, &write.period);
        // A command such as `git restore .` names the whole directory, and no particular file.
        if was_written && !cwd.starts_with(&path) {
            let time = write.period.end();
            writes.push(WrittenFile { path, time });
        }
    }
}

fn has_changed_during(path: &Path, period: &Period) -> bool {
    let Ok(metadata) = fs::symlink_metadata(path) else {
        return false;
    };
    let times = file::change_times(&metadata);
    times.into_iter().any(|time| period.covers(time))
}

/// The first few paths, each relative to the session's working tree if it is inside.
fn for_column<'a>(session: &Session, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let paths = paths.take(MAX_PATHS);
    match &session.local.place {
        Some(place) => paths
            .map(|path| respell(place.relative(path).to_owned()))
            .collect(),
        None => paths.cloned().collect(),
    }
}
