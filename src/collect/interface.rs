//! Pairs the threads in Codex's daemon with the terminal interfaces that show them. Nothing records that link.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::agent::recognition::{self, Launch, Launchers, Role};
use super::claim::Claim;
use super::survey::Survey;
use crate::os::{self, Pid, Scanner, Table};
use crate::session::{Hosting, Inferred, Needs};

const AGENT: &str = "codex";
/// A title has at least this much of an id.
const ID_IN_TITLE: usize = 24;
/// With these it can run in a terminal for long, and shows none of the daemon's threads.
const OTHER_USES: &[&str] = &[
    "exec", "e", "review", "login", "logout", "mcp", "sandbox", "debug", "apply", "cloud", "queue", "agents",
    "--remote", "--no-daemon",
];

/// A `codex` in a terminal that is a client of the daemon.
pub struct Interface {
    pub pid: Pid,
    tty: String,
    pub cwd: PathBuf,
    /// Its pane's title, which only the terminal can tell.
    pub title: Option<String>,
}

/// A thread that somebody started in an interface.
pub struct Thread<'a> {
    pub id: &'a str,
    pub name: Option<&'a str>,
    /// Not known before its first prompt.
    pub cwd: Option<&'a Path>,
}

/// Scans the process table.
pub fn running() -> Vec<Interface> {
    let sightings = Scanner::default().find(recognition::sight);
    let launches = recognition::launches(AGENT, &sightings, &Table::default(), &mut Launchers::new());
    launches.iter().filter_map(Interface::of).collect()
}

/// Gives each of the daemon's threads its interface's terminal, where directories alone settle that.
pub(super) fn infer_terminals(survey: &Survey, claims: &mut [Claim]) {
    // Only the shared daemon has an address, and a sub-agent has no interface of its own.
    let is_shown = |claim: &&mut Claim| {
        claim.agent == AGENT
            && claim.hosting == Hosting::Daemon
            && claim.address.is_some()
            && claim.parent.is_none()
    };
    let shown: Vec<&mut Claim> = claims.iter_mut().filter(is_shown).collect();
    let is_wanted = survey.needs.contains(Needs::TTY) && !shown.is_empty();
    let Some(codex) = survey.driver(AGENT).filter(|_| is_wanted) else { return };
    let interfaces: Vec<_> = survey.launches(codex).iter().filter_map(Interface::of).collect();
    let threads: Vec<_> =
        shown.iter().map(|claim| Thread { id: "", name: None, cwd: claim.cwd.as_deref() }).collect();
    let found = pair(&threads, &interfaces);
    for (claim, found) in shown.into_iter().zip(found) {
        if let Some(index) = found {
            claim.tty = Some(interfaces[index].tty.clone());
            claim.inferred |= Inferred::TTY;
        }
    }
}

/// For each thread, the index of the one interface that can be showing it.
///
/// A thread stays loaded for a minute after its interface has quit or begun another, so one that merely fits
/// is not enough: no other thread may be able to be in it.
pub fn pair(threads: &[Thread<'_>], interfaces: &[Interface]) -> Vec<Option<usize>> {
    let named_by = |interface: &Interface| {
        let titled = threads.iter().enumerate().filter(|_| interface.title.is_some());
        Vec::from_iter(titled.filter(|(_, thread)| interface.names(thread)).map(|(index, _)| index))
    };
    let named: Vec<_> = interfaces.iter().map(named_by).collect();
    let showing = |own: usize| {
        let is_free = |index: &usize| named[*index].iter().all(|thread| *thread == own);
        let free = || (0..interfaces.len()).filter(is_free);
        if let [titled] = Vec::from_iter(free().filter(|index| !named[*index].is_empty()))[..] {
            return Some(titled);
        }
        let [found] = Vec::from_iter(free().filter(|index| interfaces[*index].fits(&threads[own])))[..]
        else {
            return None;
        };

        let placed: HashSet<_> = named.iter().filter(|named| !named.contains(&own)).flatten().collect();
        let rivals = (0..threads.len()).filter(|other| *other != own && !placed.contains(other));
        let directories: Vec<_> = rivals.map(|rival| threads[rival].cwd).collect();
        let contested: HashSet<_> = directories.iter().flatten().collect();
        let has_rival = |index: usize| contested.contains(&interfaces[index].cwd.as_path());
        // Each thread without a directory needs an interface of its own, or it may be in this one.
        let unplaced = directories.iter().filter(|directory| directory.is_none()).count();
        let vacant = free().filter(|index| *index != found && !has_rival(*index)).count();
        (!has_rival(found) && unplaced <= vacant).then_some(found)
    };
    (0..threads.len()).map(showing).collect()
}

impl Interface {
    fn of(launch: &Launch<'_>) -> Option<Self> {
        let tty = launch.process.terminal?.to_string();
        if launch.role != Role::Session || launch.arguments.has_any(OTHER_USES) {
            return None;
        }
        let is_lock =
            |path: &Path| path.parent().is_some_and(|folder| folder.ends_with("thread-writer-locks"));
        if os::open_files(launch.pid).iter().any(|file| is_lock(&file.path)) {
            return None;
        }
        // `--cd` moves its threads, and not the process.
        let chosen = launch.arguments.value(&["-C", "--cd"]);
        let cwd = os::cwd(launch.pid)?.join(chosen.unwrap_or_default()).canonicalize().ok()?;
        Some(Self { pid: launch.pid, tty, cwd, title: None })
    }

    fn fits(&self, thread: &Thread<'_>) -> bool {
        thread.cwd.is_none_or(|cwd| cwd == self.cwd)
    }

    /// The usual title is `NAME | DIRECTORY`, after a spinner or a call for action. A long name ends in dots.
    fn names(&self, thread: &Thread<'_>) -> bool {
        let Some(title) = &self.title else { return false };
        if thread.id.get(..ID_IN_TITLE).is_some_and(|start| title.contains(start)) {
            return true;
        }
        let (Some((shown, _)), Some(name)) = (title.rsplit_once(" | "), thread.name) else { return false };
        let shown = shown.split_once("] Action Required | ").map_or(shown, |(_, rest)| rest);
        let shown = shown.trim_start_matches(|c| ('\u{2800}'..='\u{28ff}').contains(&c)).trim_start();
        let is_cut_name = shown.strip_suffix("...").is_some_and(|start| name.starts_with(start));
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
            Interface { pid: Pid::INIT, tty: String::new(), cwd: cwd.into(), title: Some(title.into()) }
        };
        let threads: Vec<_> = threads.iter().map(thread).collect();
        super::pair(&threads, &interfaces.iter().map(interface).collect::<Vec<_>>())[0]
    }

    #[test]
    fn a_directory_or_a_title_settles_it() {
        assert_eq!(pair(&["@"], &["@a"]), Some(0));
        assert_eq!(pair(&["x@a", "y@b", "@"], &["@b", "@a", "@c"]), Some(1));
        assert_eq!(pair(&["x@a", "y@a"], &["y | a@a", "[ . ] Action Required | x | a@a"]), Some(1));
        assert_eq!(pair(&["x | long@a", "@a"], &["⠋ x | lo... | a@a", "a@a"]), Some(0));
        assert_eq!(pair(&["@", "y@a"], &["y | a@a", "a@a"]), Some(1));
        assert_eq!(pair(&["x@a", "x@b"], &["x | b@b", "x | a@a"]), Some(1));
    }

    #[test]
    fn any_doubt_leaves_it_open() {
        assert_eq!(pair(&["x@a", "y@a"], &["@a", "@a"]), None);
        assert_eq!(pair(&["x@a", "x@a"], &["x | a@a", "a@a"]), None, "namesakes");
        assert_eq!(pair(&["x@a", "y@a"], &["y | a@a"]), None, "its interface has quit");
        assert_eq!(pair(&["x@a", "@"], &["a@a"]), None, "its interface has begun another");
        assert_eq!(pair(&["x@a"], &["@b"]), None);
    }
}
