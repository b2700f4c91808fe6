//! zellij. It tells no pane's pid or tty, so a pane is known by its directory and command, if no other has both.

pub mod layout;

use std::path::Path;

use self::layout::PaneFacts;
use super::command::Obstacle;
use super::pane::{Ask, only};
use super::{Command, Pane, Placement};
use crate::input::json::{self, Json};
use crate::os::{self, Pid, Program, Scanner, ancestors};

pub fn pane(placement: &Placement, ask: Ask<'_>) -> Result<Pane, Obstacle> {
    let socket = only(&placement.sockets).ok_or("its socket can't be found")?;
    // A renamed session keeps the name that it was bound under, and a new one can take that.
    let namesakes = programs_called("zellij");
    if namesakes
        .iter()
        .filter(|program| program.words().any(|word| Path::new(word) == socket))
        .count()
        > 1
    {
        return Err("another of its sessions was started under the same name".into());
    }
    let own = PaneFacts {
        directory: os::cwd(placement.root),
        command: telling_command(placement),
    };
    find(
        &actions(placement, socket).ok_or("its socket has an unknown form")?,
        &own,
        ask,
    )
}

/// `zellij action` for the session at `socket`, which is `DIRECTORY/VERSION/SESSION`.
fn actions(placement: &Placement, socket: &Path) -> Option<Command> {
    let zellij = placement
        .program("zellij")
        .with_variable("ZELLIJ_SOCKET_DIR", socket.parent()?.parent()?);
    Some(zellij.with([
        &format!("--session={}", socket.file_name()?.to_str()?),
        "action",
    ]))
}

/// The command line of the pane's job, unless a pane in the same directory runs the same.
/// zellij reports just one of a shell's jobs, so its own list may not show such twins.
fn telling_command(placement: &Placement) -> Option<String> {
    let job = os::program(placement.job.unwrap_or(placement.root), |_| true)?;
    let root_of = |pid: Pid| {
        Some(
            ancestors::of(pid)
                .windows(2)
                .find(|pair| pair[1].pid == placement.server)?[0]
                .pid,
        )
    };
    let is_twin = |other: &Program| {
        other.words().eq(job.words())
            && root_of(other.pid).is_some_and(|root| {
                root != placement.root && os::cwd(root) == os::cwd(placement.root)
            })
    };
    let has_twin = programs_called(job.name()).iter().any(is_twin);
    (!has_twin).then(|| job.words().collect::<Vec<_>>().join(" "))
}

fn programs_called(wanted: &str) -> Vec<Program> {
    Scanner::default().find(|pid| os::program(pid, |name| name == wanted))
}

fn find(action: &Command, own: &PaneFacts, ask: Ask<'_>) -> Result<Pane, Obstacle> {
    // Its first line is a header. Without a client, zellij takes a command and does nothing.
    if ask(&action.with(["list-clients"]))?.lines().count() < 2 {
        return Err("no client is attached to it".into());
    }
    match ask(&action.with(["list-panes", "--json"])) {
        Ok(answer) => by_id(action, own, &answer),
        Err(_) => by_tab(action, own, &ask(&action.with(["dump-layout"]))?),
    }
}

/// Since 0.44.
fn by_id(action: &Command, own: &PaneFacts, answer: &str) -> Result<Pane, Obstacle> {
    let panes =
        json::array(answer).map_err(|fault| format!("its list of panes is unreadable: {fault}"))?;
    let terminals = panes
        .into_iter()
        .map(Json::object)
        .filter(|pane| !pane.get("is_plugin").is_true());
    let with_looks = terminals.map(|pane| {
        let command = pane.get("pane_command").exact().map(Into::into);
        (
            PaneFacts {
                directory: pane.get("pane_cwd").path(),
                command,
            },
            pane,
        )
    });
    let pane = choose(with_looks.collect(), own)?;
    let id = pane.get("id").count().ok_or("its pane has no id")?;
    let command = action.with(["focus-pane-id", &format!("terminal_{id}")]);
    Ok(Pane {
        title: pane.get("title").text(),
        ..Pane::behind(command)
    })
}

/// Before 0.44, only a tab can be asked for.
fn by_tab(action: &Command, own: &PaneFacts, answer: &str) -> Result<Pane, Obstacle> {
    let place = choose(layout::panes(answer), own)?;
    if !place.is_in_front {
        return Err(format!(
            "it shares tab {}, and only zellij 0.44 or later can be told a pane",
            place.tab
        ));
    }
    Ok(Pane::behind(
        action.with(["go-to-tab", &place.tab.to_string()]),
    ))
}

fn choose<T>(mut panes: Vec<(PaneFacts, T)>, own: &PaneFacts) -> Result<T, Obstacle> {
    panes.retain(|(looks, _)| looks.directory.is_none() || looks.directory == own.directory);
    if panes.len() > 1 {
        panes.retain(|(looks, _)| own.command.is_some() && looks.command == own.command);
    }
    let sure = only(panes).filter(|(looks, _)| looks.directory.is_some());
    let (_, pane) = sure.ok_or("no single pane has its directory and command")?;
    Ok(pane)
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    const PANES: &str = r#"[{"id": 1, "is_plugin": true}, {"id": 1, "pane_cwd": "/a", "pane_command": "claude"},
        {"id": 2, "pane_cwd": "/a", "pane_command": "vim"}, {"id": 3, "pane_cwd": "/b", "pane_command": "claude"}]"#;

    fn way(directory: &str, command: Option<&str>) -> Result<String, Obstacle> {
        let action = actions(
            &Placement::example(Kind::Zellij, &[]),
            Path::new("/run/zellij/0.44.1/-my s"),
        )
        .unwrap();
        let own = PaneFacts {
            directory: Some(directory.into()),
            command: command.map(Into::into),
        };
        find(&action, &own, &mut |_| Ok(PANES.into())).map(|pane| pane.command.to_string())
    }

    #[test]
    fn a_pane_is_taken_only_if_no_other_looks_like_it() {
        let focus = "ZELLIJ_SOCKET_DIR=/run/zellij zellij '--session=-my s' action focus-pane-id";
        assert_eq!(way("/a", Some("claude")), Ok(format!("{focus} terminal_1")));
        assert_eq!(way("/b", None), Ok(format!("{focus} terminal_3")));
        assert!(way("/a", None).is_err() && way("/c", Some("claude")).is_err());
    }
}
