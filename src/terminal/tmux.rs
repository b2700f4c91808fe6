//! Finds a pane in tmux, and moves the user's own client there or attaches a new one.
//!
//! In this file, a session and a client are tmux's own, and not an agent's.

use std::ffi::OsStr;

use super::command::JumpError;
use super::pane::{CommandRunner, Pane, UserLocation};
use super::placement::Placement;
use crate::os::Pid;

/// Three commands that list the panes, the clients, and the client that tmux itself would choose.
///
/// Sessions, windows and panes are known by their ids, never by their names. A title may hold
/// anything, so it is last in its line.
#[rustfmt::skip]
const LIST_COMMANDS: [&str; 12] = [
    "list-panes", "-a", "-F",
    "pane #{pane_pid} #{session_id} #{window_id} #{pane_id} #{pane_title}", ";",
    "list-clients", "-F", "client #{client_activity} #{session_id} #{pane_id} #{client_name}", ";",
    "display-message", "-p", "latest #{client_name}",
];
/// The number of fields in the longest line, which is a pane's.
const MAX_FIELDS: usize = 5;

/// A pane within one tmux session. Grouped sessions share panes, so a pane may be listed for each.
struct TmuxPane<'a> {
    root: Option<Pid>,
    session_id: &'a str,
    window_id: &'a str,
    id: &'a str,
    title: &'a str,
}

struct TmuxClient<'a> {
    name: &'a str,
    /// When the client was last typed in, in whole seconds.
    last_activity: u64,
    session_id: &'a str,
    /// The pane that the client shows.
    pane_id: &'a str,
}

/// The output of [`LIST_COMMANDS`].
#[derive(Default)]
pub struct TmuxServer<'a> {
    panes: Vec<TmuxPane<'a>>,
    clients: Vec<TmuxClient<'a>>,
    /// The name of the client that tmux itself would choose.
    default_client: &'a str,
}

/// Finds the pane, with a command that switches the user's client to it, or else attaches a client.
pub fn find_pane(
    placement: &Placement,
    user: &UserLocation,
    run: CommandRunner<'_>,
) -> Result<Pane, JumpError> {
    let Some(socket) = placement.sockets.first() else {
        return Err("its socket can't be found".into());
    };
    let tmux = placement
        .control_command("tmux")
        .with_args([OsStr::new("-S"), socket.as_os_str()]);
    // Without -u, titles lose all but ASCII under LANG=C.
    let output = run(&tmux.with_args(["-u"]).with_args(LIST_COMMANDS))?;
    let server = TmuxServer::parse(&output);

    let user_session = user_session_id(user, placement.server);
    let is_user_inside = user_session.is_some() || user.lineage.contains(&placement.server);
    // A user with a terminal outside this server attaches there, and moves no other client.
    let client = if is_user_inside || !user.has_terminal {
        server.choose_client(user, user_session.as_deref())
    } else {
        None
    };
    let Some(pane) = server.choose_pane(placement.root, client) else {
        return Err("it is not in any pane, but perhaps in a popup".into());
    };

    let target = format!("{}:{}.{}", pane.session_id, pane.window_id, pane.id);
    let command = match client {
        Some(client) => tmux.with_args(["switch-client", "-Z", "-c", client.name, "-t", &target]),
        None if is_user_inside => return Err("no client is attached to it".into()),
        // Attaching alone would leave the pane hidden behind a zoomed one.
        None => tmux
            .with_args(["select-pane", "-Z", "-t", &target, ";"])
            .with_args(["attach-session", "-t", &target]),
    };
    Ok(Pane {
        command,
        attaches: client.is_none(),
        is_current: client.is_some_and(|client| client.pane_id == pane.id),
        title: Some(pane.title.to_owned()),
    })
}

/// Returns the id of the session in `$TMUX`, which is `SOCKET,PID,SESSION`, if it is on `server`.
fn user_session_id(user: &UserLocation, server: Pid) -> Option<String> {
    let mut parts = user.tmux_variable.as_ref()?.rsplit(',');
    let session_number = parts.next()?;
    let user_server = Pid::parse(parts.next()?)?;
    if user_server != server {
        return None;
    }
    Some(format!("${session_number}"))
}

impl<'a> TmuxServer<'a> {
    pub fn parse(output: &'a str) -> Self {
        let mut server = Self::default();
        for line in output.lines() {
            let Some((kind, rest)) = line.split_once(' ') else {
                continue;
            };
            let fields: Vec<_> = rest.splitn(MAX_FIELDS, ' ').collect();
            match (kind, fields.as_slice()) {
                ("pane", &[root, session_id, window_id, id, title]) => {
                    server.panes.push(TmuxPane {
                        root: Pid::parse(root),
                        session_id,
                        window_id,
                        id,
                        title,
                    });
                }
                ("client", &[last_activity, session_id, pane_id, name]) => {
                    server.clients.push(TmuxClient {
                        name,
                        last_activity: last_activity.parse().unwrap_or(0),
                        session_id,
                        pane_id,
                    });
                }
                ("latest", _) => server.default_client = rest,
                _ => {}
            }
        }
        server
    }

    /// Chooses the client that the user most likely sits at.
    fn choose_client(
        &self,
        user: &UserLocation,
        user_session: Option<&str>,
    ) -> Option<&TmuxClient<'a>> {
        let user_pane = self.find_user_pane(user);
        self.clients.iter().max_by_key(|client| {
            let shows_user = match user_pane {
                Some(pane) => pane.id == client.pane_id,
                // A popup or a key binding has no pane, only a session.
                None => user_session == Some(client.session_id),
            };
            let is_default = client.name == self.default_client;
            (shows_user, client.last_activity, is_default)
        })
    }

    fn find_user_pane(&self, user: &UserLocation) -> Option<&TmuxPane<'a>> {
        self.panes
            .iter()
            .find(|pane| pane.root.is_some_and(|root| user.lineage.contains(&root)))
    }

    /// Chooses the session through which to reach the pane of `root`. The client's own session is
    /// best, and then one without clients, in which nobody else is moved.
    fn choose_pane(&self, root: Pid, client: Option<&TmuxClient<'_>>) -> Option<&TmuxPane<'a>> {
        let client_session = client.map(|client| client.session_id);
        let candidates = self.panes.iter().filter(|pane| pane.root == Some(root));
        candidates.min_by_key(|pane| {
            let is_other_session = client_session != Some(pane.session_id);
            (is_other_session, self.has_client(pane.session_id))
        })
    }

    fn has_client(&self, session_id: &str) -> bool {
        self.clients
            .iter()
            .any(|client| client.session_id == session_id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::placement::TerminalProgram;

    /// The sessions `$0` and `$1` are grouped. Pid 20 is in the pane `%2`.
    const OUTPUT: &str = "\
        pane 20 $0 @1 %2 a title\n\
        pane 30 $0 @0 %0 \n\
        pane 20 $1 @1 %2 a title\n\
        pane 30 $1 @0 %0 \n\
        pane 40 $2 @5 %5 \n\
        client 100 $0 %0 /dev/a\n\
        client 100 $2 %5 /dev/b\n\
        client 100 $2 %5 /dev/c\n\
        latest /dev/b\n";

    fn user(lineage: &[i64], tmux_variable: Option<&str>) -> UserLocation {
        UserLocation {
            lineage: lineage.iter().filter_map(|pid| Pid::new(*pid)).collect(),
            tmux_variable: tmux_variable.map(Into::into),
            has_terminal: true,
        }
    }

    fn jump_command(user: &UserLocation) -> String {
        let placement = Placement::example(TerminalProgram::Tmux, &["/s"]);
        let pane = find_pane(&placement, user, &mut |_| Ok(OUTPUT.into())).unwrap();
        pane.command.to_string()
    }

    #[test]
    fn the_callers_client_moves_and_no_other() {
        let in_own_session = "tmux -S /s switch-client -Z -c /dev/a -t '$0:@1.%2'";
        let in_pane_with_stale_variable = user(&[30, 10], Some("/s,10,2"));
        assert_eq!(jump_command(&in_pane_with_stale_variable), in_own_session);
        let in_popup = user(&[99, 10], Some("/s,10,0"));
        assert_eq!(jump_command(&in_popup), in_own_session);

        let in_free_session = "tmux -S /s switch-client -Z -c /dev/b -t '$1:@1.%2'";
        assert_eq!(jump_command(&user(&[40, 10], None)), in_free_session);
        let desktop_hotkey = UserLocation {
            has_terminal: false,
            ..user(&[], None)
        };
        assert_eq!(jump_command(&desktop_hotkey), in_free_session);
    }

    #[test]
    fn from_outside_or_another_server_it_attaches() {
        let attach = "tmux -S /s select-pane -Z -t '$1:@1.%2' ';' attach-session -t '$1:@1.%2'";
        assert_eq!(jump_command(&user(&[], None)), attach);
        assert_eq!(jump_command(&user(&[], Some("/other,11,0"))), attach);
    }
}
