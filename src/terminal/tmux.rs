//! tmux: moves the user's own client to the pane, or attaches a new one.

use super::command::Obstacle;
use super::pane::{Ask, Caller};
use super::{Pane, Placement};
use crate::os::Pid;

/// Ids go in and come out, never names. A title is last in its line, so it may hold anything.
#[rustfmt::skip]
const QUESTION: [&str; 12] = [
    "list-panes", "-a", "-F", "pane #{pane_pid} #{session_id} #{window_id} #{pane_id} #{pane_title}", ";",
    "list-clients", "-F", "client #{client_activity} #{session_id} #{pane_id} #{client_name}", ";",
    "display-message", "-p", "latest #{client_name}",
];

/// A pane as one session has it. Grouped sessions each have it.
struct Listed<'a> {
    root: Option<Pid>,
    session: &'a str,
    window: &'a str,
    id: &'a str,
    title: &'a str,
}

struct Client<'a> {
    name: &'a str,
    /// When it was last typed in, in whole seconds.
    activity: u64,
    session: &'a str,
    pane: &'a str,
}

#[derive(Default)]
pub struct Server<'a> {
    panes: Vec<Listed<'a>>,
    clients: Vec<Client<'a>>,
    /// The client that tmux itself would choose.
    latest: &'a str,
}

pub fn pane(placement: &Placement, caller: &Caller, ask: Ask<'_>) -> Result<Pane, Obstacle> {
    let socket = placement
        .sockets
        .first()
        .ok_or("its socket can't be found")?;
    let tmux = placement.program("tmux").with(["-S"]).with([socket]);
    // Without -u, titles lose all but ASCII under LANG=C.
    let answer = ask(&tmux.with(["-u"]).with(QUESTION))?;
    let server = Server::parse(&answer);

    let own_session = session_in(caller.tmux.as_deref(), placement.server);
    let is_inside = own_session.is_some() || caller.lineage.contains(&placement.server);
    let client = server
        .client_of(caller, own_session.as_deref())
        .filter(|_| is_inside || !caller.has_terminal);
    let listed = server
        .pane(placement.root, client)
        .ok_or("in none of its panes: perhaps in a popup")?;
    let target = format!("{}:{}.{}", listed.session, listed.window, listed.id);
    let command = match client {
        Some(client) => tmux.with(["switch-client", "-Z", "-c", client.name, "-t", &target]),
        None if is_inside => return Err("no client is attached to it".into()),
        // Attaching alone would leave the pane hidden behind a zoomed one.
        None => tmux.with([
            "select-pane",
            "-Z",
            "-t",
            &target,
            ";",
            "attach-session",
            "-t",
            &target,
        ]),
    };
    Ok(Pane {
        command,
        attaches: client.is_none(),
        is_current: client.is_some_and(|client| client.pane == listed.id),
        title: Some(listed.title.to_owned()),
    })
}

/// The session in `$TMUX`, which is `SOCKET,PID,SESSION`, if that is this server's.
fn session_in(variable: Option<&str>, server: Pid) -> Option<String> {
    let mut parts = variable?.rsplit(',');
    let session = parts.next()?;
    (Pid::parse(parts.next()?)? == server).then(|| format!("${session}"))
}

impl<'a> Server<'a> {
    pub fn parse(answer: &'a str) -> Self {
        let mut server = Self::default();
        for (kind, rest) in answer.lines().filter_map(|line| line.split_once(' ')) {
            match (kind, &rest.splitn(5, ' ').collect::<Vec<_>>()[..]) {
                ("pane", &[root, session, window, id, title]) => {
                    server.panes.push(Listed {
                        root: Pid::parse(root),
                        session,
                        window,
                        id,
                        title,
                    });
                }
                ("client", &[activity, session, pane, name]) => {
                    server.clients.push(Client {
                        name,
                        activity: activity.parse().unwrap_or(0),
                        session,
                        pane,
                    });
                }
                ("latest", _) => server.latest = rest,
                _ => {}
            }
        }
        server
    }

    /// The client that the user sits at. A popup or a key binding has no pane, only a session.
    fn client_of(&self, caller: &Caller, own_session: Option<&str>) -> Option<&Client<'a>> {
        let own_pane = self
            .panes
            .iter()
            .find(|pane| pane.root.is_some_and(|root| caller.lineage.contains(&root)));
        self.clients.iter().max_by_key(|client| {
            let shows_caller = match own_pane {
                Some(pane) => pane.id == client.pane,
                None => own_session == Some(client.session),
            };
            (shows_caller, client.activity, client.name == self.latest)
        })
    }

    /// In the client's own session if that has it, and else in one that moves nobody else.
    fn pane(&self, root: Pid, client: Option<&Client<'_>>) -> Option<&Listed<'a>> {
        self.panes
            .iter()
            .filter(|pane| pane.root == Some(root))
            .min_by_key(|pane| {
                let is_own = client.is_some_and(|client| client.session == pane.session);
                (
                    !is_own,
                    self.clients
                        .iter()
                        .any(|other| other.session == pane.session),
                )
            })
    }
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    /// `$0` and `$1` are grouped. Pid 20 is in `%2`.
    const ANSWER: &str = "pane 20 $0 @1 %2 a title\npane 30 $0 @0 %0 \npane 20 $1 @1 %2 a title\npane 30 $1 @0 %0 \n\
        pane 40 $2 @5 %5 \nclient 100 $0 %0 /dev/a\nclient 100 $2 %5 /dev/b\nclient 100 $2 %5 /dev/c\nlatest /dev/b\n";

    fn way(lineage: &[i64], tmux: Option<&str>, has_terminal: bool) -> String {
        let lineage = lineage
            .iter()
            .filter_map(|number| Pid::new(*number))
            .collect();
        let caller = Caller {
            lineage,
            tmux: tmux.map(Into::into),
            has_terminal,
        };
        let found = pane(
            &Placement::example(Kind::Tmux, &["/s"]),
            &caller,
            &mut |_| Ok(ANSWER.into()),
        )
        .unwrap();
        found.command.to_string()
    }

    #[test]
    fn the_callers_client_moves_and_no_other() {
        let in_own_session = "tmux -S /s switch-client -Z -c /dev/a -t '$0:@1.%2'";
        assert_eq!(
            way(&[30, 10], Some("/s,10,2"), true),
            in_own_session,
            "a pane outweighs $TMUX"
        );
        assert_eq!(
            way(&[99, 10], Some("/s,10,0"), true),
            in_own_session,
            "a popup"
        );
        let in_free_session = "tmux -S /s switch-client -Z -c /dev/b -t '$1:@1.%2'";
        assert_eq!(way(&[40, 10], None, true), in_free_session);
        assert_eq!(way(&[], None, false), in_free_session, "a desktop's hotkey");
    }

    #[test]
    fn from_outside_or_another_server_it_attaches() {
        let attach = "tmux -S /s select-pane -Z -t '$1:@1.%2' ';' attach-session -t '$1:@1.%2'";
        assert_eq!(way(&[], None, true), attach);
        assert_eq!(way(&[], Some("/other,11,0"), true), attach);
    }
}
