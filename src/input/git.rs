//! Reads working trees, branches and commits from git's files, by git's own rules.

use std::fs::{self};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::base::error::Warning;
use crate::base::text;
use crate::input::file::{self, MIB};
use crate::input::lines;
use crate::os::files::path_from_bytes;
use crate::os::files::{self, OpenError};

const PACKED_REFS_LIMIT: u64 = 64 * MIB;
/// The placeholder in a repository that keeps its refs in a reftable.
const REFTABLE_HEAD: &str = "ref: refs/heads/.invalid";

/// One git working tree, or a bare repository.
#[derive(Debug)]
pub struct Worktree {
    /// The top of its files, or a bare repository's own directory.
    pub root: PathBuf,
    pub is_bare: bool,
    /// The main working tree, or git's own directory where that doesn't tell of one.
    pub repository: PathBuf,
    /// Holds this tree's `HEAD`.
    pub git_dir: PathBuf,
    /// Holds the refs that all trees share, so it is the same for all of them and for no other.
    pub common_dir: PathBuf,
}

/// What git makes of one directory, on its way up from where it was started.
pub enum Discovery {
    Found(Worktree),
    /// A `.git` file that leads nowhere, at which git gives up.
    Broken,
    Nothing,
}

/// `directory` must have its links resolved.
pub fn discover(directory: &Path) -> Discovery {
    let dot_git = directory.join(".git");
    let found = match fs::symlink_metadata(&dot_git) {
        Ok(entry) if entry.is_dir() => open(dot_git, Some(directory)),
        Ok(entry) if entry.is_symlink() && dot_git.is_dir() => {
            open(file::resolve(&dot_git), Some(directory))
        }
        Ok(entry) if entry.is_file() || dot_git.is_file() => {
            let git_dir = read_path(&dot_git, "gitdir: ");
            let found = git_dir
                .and_then(|git_dir| open(file::resolve(&directory.join(git_dir)), Some(directory)));
            return found.map_or(Discovery::Broken, Discovery::Found);
        }
        _ => None,
    };
    // A `.git` belongs to the tree around it, which the next step up finds.
    let as_git_dir = || {
        if directory.ends_with(".git") {
            None
        } else {
            open(directory.to_owned(), None)
        }
    };
    found
        .or_else(as_git_dir)
        .map_or(Discovery::Nothing, Discovery::Found)
}

/// The repository in `git_dir`, if git would accept it. `top` is the directory whose `.git` led there.
fn open(git_dir: PathBuf, top: Option<&Path>) -> Option<Worktree> {
    read_head(&git_dir).filter(|head| reference(head).is_some() || is_commit(head))?;
    let has = |directory: &Path, name| files::may_execute(&directory.join(name));
    let has_store = |directory: &Path| has(directory, "objects") && has(directory, "refs");
    if has_store(&git_dir) {
        let layout = Layout::of(&git_dir);
        let tree = layout
            .worktree
            .or(top.map(Path::to_owned))
            .filter(|_| !layout.is_bare);
        let is_bare = tree.is_none();
        // With `.git` leading to a bare `.bare`, the directory that holds both is the project.
        let root = tree
            .or(top.map(Path::to_owned))
            .unwrap_or_else(|| git_dir.clone());
        return Some(Worktree {
            repository: root.clone(),
            root,
            is_bare,
            common_dir: git_dir.clone(),
            git_dir,
        });
    }
    // Only a linked worktree has these files. A submodule is a repository of its own.
    let common_dir = file::resolve(&git_dir.join(read_path(&git_dir.join("commondir"), "")?));
    let root = match top {
        Some(top) => top.to_owned(),
        None => file::resolve(
            git_dir
                .join(read_path(&git_dir.join("gitdir"), "")?)
                .parent()?,
        ),
    };
    has_store(&common_dir).then(|| Worktree {
        root,
        is_bare: false,
        repository: main_tree(&common_dir),
        git_dir,
        common_dir,
    })
}

fn main_tree(common_dir: &Path) -> PathBuf {
    let is_hidden = common_dir
        .file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    match common_dir.parent() {
        Some(parent) if is_hidden => parent.to_owned(),
        // A submodule's files are under its superproject's, and say where its tree is.
        _ => Layout::of(common_dir)
            .worktree
            .unwrap_or_else(|| common_dir.to_owned()),
    }
}

/// What a repository's settings say of its main working tree.
#[derive(Default)]
struct Layout {
    is_bare: bool,
    worktree: Option<PathBuf>,
}

impl Layout {
    fn of(git_dir: &Path) -> Self {
        let mut config = read(&git_dir.join("config")).unwrap_or_default();
        if setting(&config, "extensions", "worktreeConfig").is_some_and(is_true) {
            config = format!(
                "{config}\n{}",
                read(&git_dir.join("config.worktree")).unwrap_or_default()
            );
        }
        Self {
            is_bare: setting(&config, "core", "bare").is_some_and(is_true),
            worktree: setting(&config, "core", "worktree")
                .map(|tree| file::resolve(&git_dir.join(tree))),
        }
    }
}

/// The last value of a setting. A name alone means `true`.
fn setting<'a>(config: &'a str, section: &str, name: &str) -> Option<&'a str> {
    let (mut is_in_section, mut found) = (false, None);
    for line in config.lines().map(str::trim) {
        if let Some((header, _)) = line.strip_prefix('[').and_then(|line| line.split_once(']')) {
            is_in_section = header.eq_ignore_ascii_case(section);
        } else if is_in_section {
            let (key, value) = line.split_once('=').unwrap_or((line, "true"));
            if key.trim().eq_ignore_ascii_case(name) {
                found = match value.trim().strip_prefix('"') {
                    Some(quoted) => quoted.split('"').next(),
                    None => value.split(['#', ';']).next().map(str::trim),
                };
            }
        }
    }
    found
}

fn is_true(value: &str) -> bool {
    ["true", "yes", "on", "1"]
        .iter()
        .any(|word| value.eq_ignore_ascii_case(word))
}

/// `None` on a detached HEAD, or if it can't be read.
pub fn branch(worktree: &Worktree) -> Option<String> {
    let head = read_head(&worktree.git_dir).filter(|head| head != REFTABLE_HEAD)?;
    text::clean(reference(&head)?.strip_prefix("refs/heads/")?)
}

/// The commit that HEAD is at. `None` before the first one.
pub fn head(worktree: &Worktree) -> Result<Option<String>, Warning> {
    let unreadable = |cause| Warning::new(&worktree.git_dir.join("HEAD"), cause);
    let mut value = read_head(&worktree.git_dir).ok_or_else(|| unreadable("it can't be read"))?;
    if value == REFTABLE_HEAD {
        return Err(unreadable(
            "the refs are in a reftable, which squadrant can't read",
        ));
    }
    // A branch may stand for another, as deep as git follows that.
    for _ in 0..5 {
        let Some(name) = reference(&value) else { break };
        match read(&worktree.common_dir.join(name)).or_else(|| packed(&worktree.common_dir, name)) {
            Some(next) => value = next,
            None => return Ok(None),
        }
    }
    if is_commit(&value) {
        Ok(Some(value))
    } else {
        Err(unreadable("it leads to no commit"))
    }
}

fn read_head(git_dir: &Path) -> Option<String> {
    let path = git_dir.join("HEAD");
    match read_short(&path) {
        // With `core.preferSymlinkRefs`, it is a link to its branch.
        Err(OpenError::Link) => Some(format!("ref: {}", fs::read_link(&path).ok()?.display())),
        head => Some(text::lossy(&head.ok()??).into_owned()),
    }
}

fn is_commit(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn reference(head: &str) -> Option<&str> {
    let name = head.strip_prefix("ref:")?.trim_start();
    (name.starts_with("refs/") && name.split('/').all(file::is_file_name)).then_some(name)
}

fn packed(common_dir: &Path, name: &str) -> Option<String> {
    let (ending, mut commit) = (format!(" {name}"), None);
    let scanned = lines::backwards(&common_dir.join("packed-refs"), PACKED_REFS_LIMIT, |line| {
        commit = line
            .strip_suffix(ending.as_bytes())
            .map(|commit| String::from_utf8_lossy(commit).into_owned());
        if commit.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    scanned.ok().and(commit)
}

fn read(path: &Path) -> Option<String> {
    Some(file::decode(&read_bytes(path)?))
}

/// The path that follows `prefix` in a file. It need not be UTF-8.
fn read_path(file: &Path, prefix: &str) -> Option<PathBuf> {
    Some(path_from_bytes(
        read_bytes(file)?.strip_prefix(prefix.as_bytes())?,
    ))
}

fn read_bytes(path: &Path) -> Option<Vec<u8>> {
    match read_short(path) {
        Ok(None) | Err(OpenError::Link) => Some(file::read(path, MIB).ok()?.text.trim_end().into()),
        bytes => bytes.ok().flatten(),
    }
}

/// Reads a file with one call, since every listing reads these. `None` if it is too long for that.
fn read_short(path: &Path) -> Result<Option<Vec<u8>>, OpenError> {
    let mut bytes = [0; 4096];
    let file = files::open_no_follow(path)?;
    // Reading at an offset takes nothing out of a FIFO.
    let length = files::read_at(&file, &mut bytes, 0).map_err(OpenError::Other)?;
    Ok((length < bytes.len()).then(|| bytes[..length].trim_ascii_end().to_vec()))
}

/// When HEAD last came to another commit or branch, to the second, and the commits before and after.
pub fn last_move(worktree: &Worktree) -> Option<(Timestamp, String, String)> {
    let mut found = None;
    let scanned = lines::backwards(&worktree.git_dir.join("logs/HEAD"), MIB, |line| {
        let line = String::from_utf8_lossy(line);
        let (entry, message) = line.split_once('\t').unwrap_or((&line, ""));
        if let [old, new, .., seconds, _zone] = entry.split(' ').collect::<Vec<_>>()[..]
            && is_commit(old)
            && is_commit(new)
            && (old != new || message.starts_with("checkout"))
        {
            found = seconds
                .parse()
                .ok()
                .and_then(|seconds| Timestamp::from_second(seconds).ok())
                .map(|time| (time, old.to_owned(), new.to_owned()));
        }
        if found.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    scanned.ok().and(found)
}
