//! Resolves the paths that a session has written or claimed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use foldhash::{HashSet, HashSetExt};

use crate::base::parallel::lock;
use crate::collect::place::PathResolver;
use crate::discover::Scan;
use crate::input::file;
use crate::input::script::word::is_known;
use crate::session::{Session, Write};
use crate::transcript::ShellWrite;

pub const MAX_LIST: usize = 20;

/// Makes paths comparable: absolute, with their links resolved, and each once.
pub fn resolved(
    mut writes: Vec<Write>,
    session: &Session,
    resolver: &Mutex<&mut PathResolver>,
) -> Vec<Write> {
    for write in &mut writes {
        let path = session.locate(&write.path);
        write.path = lock(resolver).resolve(&path);
    }
    keep_first_of_each(&mut writes);
    writes
}

pub fn keep_first_of_each(writes: &mut Vec<Write>) {
    let mut seen = HashSet::with_capacity(writes.len());
    writes.retain(|write| seen.insert(write.path.clone().into_os_string()));
}

/// A command such as `git restore .` names the session's whole directory, which says nothing of any file.
pub fn shell_writes(
    targets: Vec<ShellWrite>,
    session: &Session,
    scan: &Scan,
    resolver: &mut PathResolver,
) -> Vec<Write> {
    let real_cwd = resolver.resolve(&session.locate(Path::new("")));
    let resolve = |ShellWrite {
                       mut target,
                       period,
                       succeeded,
                   }| {
        target.path = session.locate(&scan.context.seen_from(Path::new(""), &target.path));
        let path = resolver.resolve_written(&target);
        let has_changed = || {
            fs::symlink_metadata(&path).is_ok_and(|found| {
                file::change_times(&found)
                    .into_iter()
                    .any(|time| period.covers(time))
            })
        };
        (succeeded || has_changed()).then_some(Write {
            path,
            time: period.end(),
        })
    };
    targets
        .into_iter()
        .filter_map(resolve)
        .filter(|write| is_known(&write.path) && !real_cwd.starts_with(&write.path))
        .collect()
}

pub fn shown<'a>(session: &Session, paths: impl Iterator<Item = &'a PathBuf>) -> Vec<PathBuf> {
    let place = session.local.place.as_ref();
    paths
        .take(MAX_LIST)
        .map(|path| {
            place
                .map_or(path.as_path(), |place| place.relative(path))
                .to_owned()
        })
        .collect()
}
