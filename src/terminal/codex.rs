//! The pane of a thread in Codex's daemon, which is that of the interface that shows it.

use super::{Obstacle, Pane};
use crate::collect::interface::{self, Thread};
use crate::os::Pid;
use crate::session::{Hosting, Session};

pub fn pane(
    session: &Session,
    all: &[&Session],
    mut pane_of: impl FnMut(Pid) -> Result<Pane, Obstacle>,
) -> Result<Pane, Obstacle> {
    // Only the shared daemon has an address.
    let is_shown = |other: &&Session| {
        other.local.hosting == Hosting::Daemon
            && other.address.is_some()
            && leader(other, all).key == other.key
    };
    let shown: Vec<_> = all.iter().copied().filter(is_shown).collect();
    let own = shown.iter().position(|other| other.key == leader(session, all).key);
    let own = own.ok_or("it runs in an editor's server, and not in a terminal")?;
    let mut interfaces = interface::running();
    let mut panes = Vec::new();
    for interface in &mut interfaces {
        let pane = pane_of(interface.pid);
        interface.title = pane.as_ref().ok().and_then(|pane| pane.title.clone());
        panes.push(pane);
    }
    let threads: Vec<_> = shown.into_iter().map(thread).collect();
    let found = interface::pair(&threads, &interfaces)[own];
    panes.swap_remove(found.ok_or("no single Codex interface fits it, by directory or by title")?)
}

/// A sub-agent is shown where the thread that started it is.
fn leader<'a>(session: &'a Session, all: &[&'a Session]) -> &'a Session {
    let parent = |child: &&Session| {
        all.iter().copied().find(|other| child.parent_key() == Some(other.key) && other.pid == child.pid)
    };
    std::iter::successors(Some(session), parent).take(all.len()).last().unwrap_or(session)
}

fn thread(session: &Session) -> Thread<'_> {
    let id = session.id.as_deref().unwrap_or_default();
    Thread { id, name: session.name.as_deref(), cwd: session.cwd.as_deref() }
}
