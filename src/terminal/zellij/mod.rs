//! Finds a pane in zellij.
//!
//! zellij tells neither a pane's pid nor its tty. So a pane is identified by its directory and its
//! command, if no other pane has both.

mod fingerprint;
pub mod layout;

use std::path::Path;

use self::fingerprint::{Fingerprint, ZellijPane, choose_matching};
use super::command::{ControlCommand, JumpError};
use super::pane::{CommandRunner, Pane, exactly_one};
use super::placement::Placement;
use crate::input::json::{self, Json};
use crate::os::{self, CommandLine, Pid, ProcessSearch, ancestors};

pub fn find_pane(placement: &Placement, run: CommandRunner<'_>) -> Result<Pane, JumpError> {
    let socket = exactly_one(&placement.sockets).ok_or("its socket can't be found")?;
    // A renamed session still reports the socket that it was started with, and a new session may
    // have taken that name.
    if count_servers_started_with(socket) > 1 {
        return Err("another of its sessions was started under the same name".into());
    }
    let wanted = Fingerprint {
        directory: os::cwd(placement.root),
        command: distinctive_command(placement),
    };
    let action = action_command(placement, socket).ok_or("its socket has an unknown form")?;
    find_by_fingerprint(&action, &wanted, run)
}

fn count_servers_started_with(socket: &Path) -> usize {
    let has_socket = |server: &CommandLine| server.words().any(|word| Path::new(word) == socket);
    let servers = find_programs_named("zellij");
    servers.into_iter().filter(has_socket).count()
}

/// Returns `zellij action` for the session at `socket`, which is `DIRECTORY/VERSION/SESSION`.
fn action_command(placement: &Placement, socket: &Path) -> Option<ControlCommand> {
    let directory = socket.parent()?.parent()?;
    let session = socket.file_name()?.to_str()?;
    let command = placement
        .control_command("zellij")
        .with_variable("ZELLIJ_SOCKET_DIR", directory)
        .with_args([&format!("--session={session}"), "action"]);
    Some(command)
}

/// Returns the command line of the pane's job, unless another pane in the same directory runs the
/// same command. The process table is searched for such a pane, because zellij reports only one of
/// a shell's jobs.
fn distinctive_command(placement: &Placement) -> Option<String> {
    let job = os::program(placement.job.unwrap_or(placement.root), |_| true)?;
    for other in find_programs_named(job.name()) {
        if other.words().eq(job.words()) && is_in_lookalike_pane(other.pid, placement) {
            return None;
        }
    }
    let words: Vec<_> = job.words().collect();
    Some(words.join(" "))
}

/// Whether a process runs in another pane of the same server, and that pane has the same directory.
fn is_in_lookalike_pane(pid: Pid, placement: &Placement) -> bool {
    let Some(root) = find_pane_root(pid, placement.server) else {
        return false;
    };
    root != placement.root && os::cwd(root) == os::cwd(placement.root)
}

/// Finds the child of `server` that `pid` is, or descends from.
fn find_pane_root(pid: Pid, server: Pid) -> Option<Pid> {
    let lineage = ancestors::list(pid);
    let child_and_parent = lineage.windows(2).find(|pair| pair[1].pid == server)?;
    Some(child_and_parent[0].pid)
}

fn find_programs_named(wanted: &str) -> Vec<CommandLine> {
    let is_wanted = |name: &str| name == wanted;
    ProcessSearch::default().find(|pid| os::program(pid, is_wanted))
}

/// Asks zellij for its panes, and picks the `wanted` one. `action` is from [`action_command`].
fn find_by_fingerprint(
    action: &ControlCommand,
    wanted: &Fingerprint,
    run: CommandRunner<'_>,
) -> Result<Pane, JumpError> {
    // Without a client, zellij accepts a command and does nothing.
    let clients = run(&action.with_args(["list-clients"]))?;
    let first_after_header = clients.lines().nth(1);
    if first_after_header.is_none() {
        return Err("no client is attached to it".into());
    }
    // Before 0.44, zellij has no `list-panes`, and can be sent only to a tab.
    if let Ok(pane_list) = run(&action.with_args(["list-panes", "--json"])) {
        return find_in_pane_list(action, wanted, &pane_list);
    }
    let layout = run(&action.with_args(["dump-layout"]))?;
    find_in_layout(action, wanted, &layout)
}

fn find_in_pane_list(
    action: &ControlCommand,
    wanted: &Fingerprint,
    pane_list: &str,
) -> Result<Pane, JumpError> {
    let entries = json::array(pane_list)
        .map_err(|fault| format!("its list of panes is unreadable: {fault}"))?;
    let mut panes = Vec::new();
    for entry in entries.into_iter().map(Json::object) {
        if entry.get("is_plugin").is_true() {
            continue;
        }
        let fingerprint = Fingerprint {
            directory: entry.get("pane_cwd").path(),
            command: entry.get("pane_command").exact().map(Into::into),
        };
        panes.push(ZellijPane {
            fingerprint,
            details: entry,
        });
    }
    let entry = choose_matching(panes, wanted)?;
    let id = entry.get("id").count().ok_or("its pane has no id")?;
    let command = action.with_args(["focus-pane-id", &format!("terminal_{id}")]);
    Ok(Pane {
        title: entry.get("title").text(),
        ..Pane::focused_by(command)
    })
}

fn find_in_layout(
    action: &ControlCommand,
    wanted: &Fingerprint,
    layout: &str,
) -> Result<Pane, JumpError> {
    let position = choose_matching(layout::parse_panes(layout), wanted)?;
    let tab = position.tab_number.to_string();
    if !position.is_in_front {
        return Err(format!(
            "it shares tab {tab} with other panes, and focusing a pane needs zellij 0.44 or later"
        ));
    }
    Ok(Pane::focused_by(action.with_args(["go-to-tab", &tab])))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::placement::TerminalProgram;

    const PANES: &str = r#"[
        {"id": 1, "is_plugin": true},
        {"id": 1, "pane_cwd": "/a", "pane_command": "claude"},
        {"id": 2, "pane_cwd": "/a", "pane_command": "vim"},
        {"id": 3, "pane_cwd": "/b", "pane_command": "claude"}
    ]"#;

    fn jump_command(directory: &str, command: Option<&str>) -> Result<String, JumpError> {
        let placement = Placement::example(TerminalProgram::Zellij, &[]);
        let action = action_command(&placement, Path::new("/run/zellij/0.44.1/-my s")).unwrap();
        let wanted = Fingerprint {
            directory: Some(directory.into()),
            command: command.map(Into::into),
        };
        let pane = find_by_fingerprint(&action, &wanted, &mut |_| Ok(PANES.into()))?;
        Ok(pane.command.to_string())
    }

    #[test]
    fn a_pane_is_taken_only_if_no_other_looks_like_it() {
        let focus = "ZELLIJ_SOCKET_DIR=/run/zellij zellij '--session=-my s' action focus-pane-id";
        assert_eq!(
            jump_command("/a", Some("claude")),
            Ok(format!("{focus} terminal_1"))
        );
        assert_eq!(jump_command("/b", None), Ok(format!("{focus} terminal_3")));
        assert!(jump_command("/a", None).is_err());
        assert!(jump_command("/c", Some("claude")).is_err());
    }
}
