//! Pairs the threads in Codex's daemon with the terminal interfaces that show them. Nothing records that link.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::lock::LOCKS;
use super::spec::{NAME, SPEC};
use crate::agents::agent::IN_A_SERVER;
use crate::discover::recognition::{self, AgentProcess, Purpose};
use crate::discover::{Request, Scan, SessionReport};
use crate::os::{self, Pid};
use crate::session::{Hosting, Inferred, Lookups, Session};

/// A title has at least this much of an id.
const ID_IN_TITLE: usize = 24;
/// With these it can run in a terminal for long, and shows none of the daemon's threads.
const OTHER_USES: &[&str] = &[
    "exec",
    "e",
    "review",
    "login",
    "logout",
    "mcp",
    "sandbox",
    "debug",
    "apply",
    "cloud",
    "queue",
    "agents",
    "--remote",
    "--no-daemon",
];

/// A `codex` in a terminal that is a client of the daemon.
struct Interface {
    pid: Pid,
    tty: String,
    cwd: PathBuf,
    /// Its pane's title, which only the terminal can tell.
    title: Option<String>,
}

/// A thread that somebody started in an interface.
struct Thread<'a> {
    id: &'a str,
    name: Option<&'a str>,
    /// Not known before its first prompt.
    cwd: Option<&'a Path>,
}

/// The process of the interface that shows a session. This scans the process table.
pub fn showing(
    session: &Session,
    all: &[&Session],
    title_of: &mut dyn FnMut(Pid) -> Option<String>,
) -> Result<Pid, &'static str> {
    let is_shown = |other: &&Session| is_in_daemon(other) && leader(other, all).key == other.key;
    let shown: Vec<_> = all.iter().copied().filter(is_shown).collect();
    let own = shown
        .iter()
        .position(|other| other.key == leader(session, all).key)
        .ok_or(IN_A_SERVER)?;
    let mut interfaces = recognition::each_process(&SPEC, Interface::of);
    for interface in &mut interfaces {
        interface.title = title_of(interface.pid);
    }
    let threads: Vec<_> = shown.into_iter().map(thread).collect();
    let found = pair(&threads, &interfaces)[own]
        .ok_or("no single Codex interface fits it, by directory or by title")?;
    Ok(interfaces[found].pid)
}

/// Only the shared daemon has an address.
fn is_in_daemon(session: &Session) -> bool {
    session.agent == NAME && session.local.hosting == Hosting::Daemon && session.address.is_some()
}

/// A sub-agent is shown where the thread that started it is.
fn leader<'a>(session: &'a Session, all: &[&'a Session]) -> &'a Session {
    let parent = |child: &&Session| {
        all.iter()
            .copied()
            .find(|other| child.parent_key() == Some(other.key) && other.pid == child.pid)
    };
    std::iter::successors(Some(session), parent)
        .take(all.len())
        .last()
        .unwrap_or(session)
}

fn thread(session: &Session) -> Thread<'_> {
    let id = session.id.as_deref().unwrap_or_default();
    Thread {
        id,
        name: session.name.as_deref(),
        cwd: session.cwd.as_deref(),
    }
}

/// Gives each of the daemon's threads its interface's terminal, where directories alone settle that.
pub fn infer_terminals(scan: &Scan, request: &Request, reports: &mut [SessionReport]) {
    // A sub-agent has no interface of its own.
    let shown: Vec<_> = reports
        .iter_mut()
        .filter(|report| is_in_daemon(report) && report.parent.is_none())
        .collect();
    if !request.lookups.contains(Lookups::TTY) || shown.is_empty() {
        return;
    }
    let interfaces: Vec<_> = scan
        .processes(&SPEC, request)
        .iter()
        .filter_map(Interface::of)
        .collect();
    let threads: Vec<_> = shown
        .iter()
        .map(|report| Thread {
            id: "",
            name: None,
            cwd: report.cwd.as_deref(),
        })
        .collect();
    let found = pair(&threads, &interfaces);
    for (report, found) in shown.into_iter().zip(found) {
        if let Some(index) = found {
            report.tty = Some(interfaces[index].tty.clone());
            report.inferred |= Inferred::TTY;
        }
    }
}

/// For each thread, the index of the one interface that can be showing it.
///
/// A thread stays loaded for a minute after its interface has quit or begun another, so one that merely fits
/// is not enough: no other thread may be able to be in it.
fn pair(threads: &[Thread<'_>], interfaces: &[Interface]) -> Vec<Option<usize>> {
    let named_by = |interface: &Interface| {
        let titled = threads
            .iter()
            .enumerate()
            .filter(|_| interface.title.is_some());
        Vec::from_iter(
            titled
                .filter(|(_, thread)| interface.names(thread))
                .map(|(index, _)| index),
        )
    };
    let named: Vec<_> = interfaces.iter().map(named_by).collect();
    let showing = |own: usize| {
        let is_free = |index: &usize| named[*index].iter().all(|thread| *thread == own);
        let free = || (0..interfaces.len()).filter(is_free);
        if let [titled] = Vec::from_iter(free().filter(|index| !named[*index].is_empty()))[..] {
            return Some(titled);
        }
        let [found] =
            Vec::from_iter(free().filter(|index| interfaces[*index].fits(&threads[own])))[..]
        else {
            return None;
        };

        let placed: HashSet<_> = named
            .iter()
            .filter(|named| !named.contains(&own))
            .flatten()
            .collect();
        let rivals = (0..threads.len()).filter(|other| *other != own && !placed.contains(other));
        let directories: Vec<_> = rivals.map(|rival| threads[rival].cwd).collect();
        let contested: HashSet<_> = directories.iter().flatten().collect();
        let has_rival = |index: usize| contested.contains(&interfaces[index].cwd.as_path());
        // Each thread without a directory needs an interface of its own, or it may be in this one.
        let unplaced = directories
            .iter()
            .filter(|directory| directory.is_none())
            .count();
        let vacant = free()
            .filter(|index| *index != found && !has_rival(*index))
            .count();
        (!has_rival(found) && unplaced <= vacant).then_some(found)
    };
    (0..threads.len()).map(showing).collect()
}

impl Interface {
    fn of(found: &AgentProcess<'_>) -> Option<Self> {
        let tty = found.process.terminal?.to_string();
        if found.purpose != Purpose::Session || found.arguments.has_any(OTHER_USES) {
            return None;
        }
        let is_lock = |path: &Path| path.parent().is_some_and(|folder| folder.ends_with(LOCKS));
        if os::open_files(found.pid)
            .iter()
            .any(|file| is_lock(&file.path))
        {
            return None;
        }
        // `--cd` moves its threads, and not the process.
        let chosen = found.arguments.value(&["-C", "--cd"]);
        let cwd = os::cwd(found.pid)?
            .join(chosen.unwrap_or_default())
            .canonicalize()
            .ok()?;
        Some(Self {
            pid: found.pid,
            tty,
            cwd,
            title: None,
        })
    }

    fn fits(&self, thread: &Thread<'_>) -> bool {
        thread.cwd.is_none_or(|cwd| cwd == self.cwd)
    }

    /// The usual title is `NAME | DIRECTORY`, after a spinner or a call for action. A long name ends in dots.
    fn names(&self, thread: &Thread<'_>) -> bool {
        let Some(title) = &self.title else {
            return false;
        };
        if thread
            .id
            .get(..ID_IN_TITLE)
            .is_some_and(|start| title.contains(start))
        {
            return true;
        }
        let (Some((shown, _)), Some(name)) = (title.rsplit_once(" | "), thread.name) else {
            return false;
        };
        let shown = shown
            .split_once("] Action Required | ")
            .map_or(shown, |(_, rest)| rest);
        let shown = shown
            .trim_start_matches(|c| ('\u{2800}'..='\u{28ff}').contains(&c))
            .trim_start();
        let is_cut_name = shown
            .strip_suffix("...")
            .is_some_and(|start| name.starts_with(start));
        self.fits(thread) && (shown == name || is_cut_name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Threads are `NAME@DIRECTORY` and interfaces `TITLE@DIRECTORY`, where either part may be empty.
    fn pair(threads: &[&'static str], interfaces: &[&str]) -> Option<usize> {
        let thread = |text: &&'static str| {
            let (name, cwd) = text.split_once('@').unwrap();
            Thread {
                id: "",
                name: (!name.is_empty()).then_some(name),
                cwd: (!cwd.is_empty()).then_some(cwd.as_ref()),
            }
        };
        let interface = |text: &&str| {
            let (title, cwd) = text.split_once('@').unwrap();
            Interface {
                pid: Pid::INIT,
                tty: String::new(),
                cwd: cwd.into(),
                title: Some(title.into()),
            }
        };
        let threads: Vec<_> = threads.iter().map(thread).collect();
        super::pair(
            &threads,
            &interfaces.iter().map(interface).collect::<Vec<_>>(),
        )[0]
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
