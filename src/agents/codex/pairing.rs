//! Pairs the threads in the daemon with the interfaces that show them. Nothing records that link.
//!
//! A thread is Codex's word for a session, and an interface is a client in a terminal.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::os::Pid;

/// A title that shows a thread's id has at least this many of its characters.
const ID_LENGTH_IN_TITLE: usize = 24;

/// A `codex` in a terminal that is a client of the daemon.
pub struct TerminalInterface {
    pub pid: Pid,
    pub tty: String,
    /// The directory in which the interface starts its threads.
    pub cwd: PathBuf,
    /// The title of the interface's pane, which only the terminal can tell.
    pub title: Option<String>,
}

/// A thread that somebody started in an interface.
pub struct DaemonThread<'a> {
    pub id: Option<&'a str>,
    pub name: Option<&'a str>,
    /// The directory is not known before the first prompt.
    pub cwd: Option<&'a Path>,
}

/// An interface, with the indices of the threads that its title could name.
struct TitledInterface<'a> {
    interface: &'a TerminalInterface,
    named_threads: Vec<usize>,
}

/// For each thread, the one interface that can be showing it, if that is beyond doubt.
pub fn pair_threads<'a>(
    threads: &[DaemonThread<'_>],
    interfaces: &'a [TerminalInterface],
) -> Vec<Option<&'a TerminalInterface>> {
    let mut titled = Vec::new();
    for interface in interfaces {
        let named_threads = (0..threads.len())
            .filter(|&index| interface.title_names(&threads[index]))
            .collect();
        titled.push(TitledInterface {
            interface,
            named_threads,
        });
    }
    (0..threads.len())
        .map(|index| find_interface(index, threads, &titled))
        .collect()
}

/// The interface of the thread at `index`: the only one whose title names it, or else the only one
/// in its directory.
fn find_interface<'a>(
    index: usize,
    threads: &[DaemonThread<'_>],
    interfaces: &[TitledInterface<'a>],
) -> Option<&'a TerminalInterface> {
    // An interface whose title could name another thread is no candidate.
    let mut candidates = Vec::new();
    let mut by_title = Vec::new();
    for titled in interfaces {
        if titled.named_threads.is_empty() {
            candidates.push(titled.interface);
        } else if titled.named_threads == [index] {
            candidates.push(titled.interface);
            by_title.push(titled.interface);
        }
    }
    if let [only] = by_title[..] {
        return Some(only);
    }

    let (by_directory, elsewhere): (Vec<_>, Vec<_>) = candidates
        .into_iter()
        .partition(|interface| interface.fits_directory(&threads[index]));
    let [only] = by_directory[..] else {
        return None;
    };
    // A thread stays loaded for a minute after its interface has quit or begun another thread. So
    // an interface that merely fits is not enough: no rival may be able to be in it.
    let rivals = find_rivals(index, threads, interfaces);
    if may_show_rival(only, &elsewhere, &rivals) {
        return None;
    }
    Some(only)
}

/// The other threads, except for those that a title places apart from the thread at `index`.
fn find_rivals<'t>(
    index: usize,
    threads: &'t [DaemonThread<'t>],
    interfaces: &[TitledInterface<'_>],
) -> Vec<&'t DaemonThread<'t>> {
    let mut placed: HashSet<usize> = HashSet::new();
    for titled in interfaces {
        if !titled.named_threads.contains(&index) {
            placed.extend(&titled.named_threads);
        }
    }
    (0..threads.len())
        .filter(|other| *other != index && !placed.contains(other))
        .map(|other| &threads[other])
        .collect()
}

/// Whether `interface` may be showing one of the `rivals`, rather than the thread that it fits.
fn may_show_rival(
    interface: &TerminalInterface,
    interfaces_elsewhere: &[&TerminalInterface],
    rivals: &[&DaemonThread<'_>],
) -> bool {
    let rival_directories: HashSet<&Path> = rivals.iter().filter_map(|rival| rival.cwd).collect();
    if rival_directories.contains(interface.cwd.as_path()) {
        return true;
    }
    // Each rival without a directory needs a vacant interface, or it may be in this one.
    let rivals_without_directory = rivals.iter().filter(|rival| rival.cwd.is_none()).count();
    let vacant_interfaces = interfaces_elsewhere
        .iter()
        .filter(|other| !rival_directories.contains(other.cwd.as_path()))
        .count();
    rivals_without_directory > vacant_interfaces
}

impl TerminalInterface {
    fn fits_directory(&self, thread: &DaemonThread<'_>) -> bool {
        thread.cwd.is_none_or(|cwd| cwd == self.cwd)
    }

    /// Whether the title shows the thread's id, or its name in a directory that fits.
    fn title_names(&self, thread: &DaemonThread<'_>) -> bool {
        let Some(title) = &self.title else {
            return false;
        };
        if let Some(id) = thread.id
            && let Some(start_of_id) = id.get(..ID_LENGTH_IN_TITLE)
            && title.contains(start_of_id)
        {
            return true;
        }
        let (Some(shown), Some(name)) = (name_in_title(title), thread.name) else {
            return false;
        };
        // A long name is cut, and ends in dots.
        let is_cut_name = shown
            .strip_suffix("...")
            .is_some_and(|start| name.starts_with(start));
        self.fits_directory(thread) && (shown == name || is_cut_name)
    }
}

/// The usual title is `NAME | DIRECTORY`, after a spinner or a call for action.
fn name_in_title(title: &str) -> Option<&str> {
    let (mut name, _directory) = title.rsplit_once(" | ")?;
    if let Some((_, rest)) = name.split_once("] Action Required | ") {
        name = rest;
    }
    Some(name.trim_start_matches(is_spinner).trim_start())
}

/// The spinner is drawn with Braille patterns.
fn is_spinner(c: char) -> bool {
    ('\u{2800}'..='\u{28ff}').contains(&c)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Parses `NAME@DIRECTORY`, where either part may be empty.
    fn thread(text: &str) -> DaemonThread<'_> {
        let (name, cwd) = text.split_once('@').unwrap();
        DaemonThread {
            id: None,
            name: non_empty(name),
            cwd: non_empty(cwd).map(Path::new),
        }
    }

    fn non_empty(text: &str) -> Option<&str> {
        if text.is_empty() { None } else { Some(text) }
    }

    /// Parses `TITLE@DIRECTORY`.
    fn interface(text: &str) -> TerminalInterface {
        let (title, cwd) = text.split_once('@').unwrap();
        TerminalInterface {
            pid: Pid::INIT,
            tty: String::new(),
            cwd: cwd.into(),
            title: Some(title.into()),
        }
    }

    /// The index of the interface that the first thread is paired with.
    fn pair(threads: &[&str], interfaces: &[&str]) -> Option<usize> {
        let threads: Vec<_> = threads.iter().copied().map(thread).collect();
        let interfaces: Vec<_> = interfaces.iter().copied().map(interface).collect();
        let paired = pair_threads(&threads, &interfaces)[0]?;
        interfaces
            .iter()
            .position(|each| std::ptr::eq(each, paired))
    }

    #[test]
    fn a_directory_or_a_title_settles_it() {
        assert_eq!(pair(&["@"], &["@a"]), Some(0));
        assert_eq!(pair(&["x@a", "y@b", "@"], &["@b", "@a", "@c"]), Some(1));
        assert_eq!(
            pair(
                &["x@a", "y@a"],
                &["y | a@a", "[ . ] Action Required | x | a@a"]
            ),
            Some(1)
        );
        assert_eq!(
            pair(&["x | long@a", "@a"], &["⠋ x | lo... | a@a", "a@a"]),
            Some(0)
        );
        assert_eq!(pair(&["@", "y@a"], &["y | a@a", "a@a"]), Some(1));
        assert_eq!(pair(&["x@a", "x@b"], &["x | b@b", "x | a@a"]), Some(1));
    }

    #[test]
    fn any_doubt_leaves_it_open() {
        assert_eq!(pair(&["x@a", "y@a"], &["@a", "@a"]), None);
        assert_eq!(
            pair(&["x@a", "x@a"], &["x | a@a", "a@a"]),
            None,
            "namesakes"
        );
        assert_eq!(
            pair(&["x@a", "y@a"], &["y | a@a"]),
            None,
            "its interface has quit"
        );
        assert_eq!(
            pair(&["x@a", "@"], &["a@a"]),
            None,
            "its interface has begun another"
        );
        assert_eq!(pair(&["x@a"], &["@b"]), None);
    }
}
