//! Finds a pane in kitty, through its remote control socket. kitty calls a pane a window.

use std::ffi::OsString;

use super::command::{ControlCommand, JumpError};
use super::pane::{CommandRunner, Pane, exactly_one};
use super::placement::Placement;
use crate::input::json::{self, Json, Object};

pub fn find_pane(placement: &Placement, run: CommandRunner<'_>) -> Result<Pane, JumpError> {
    let kitty = remote_control(placement)?;
    // The output also holds each window's environment, which is never looked at.
    let output = run(&kitty.with_args(["ls"]))?;
    let os_windows = json::array(&output)
        .map_err(|fault| format!("its list of windows is unreadable: {fault}"))?;
    let mut panes = Vec::new();
    for os_window in os_windows.into_iter().map(Json::object) {
        for tab in os_window.get("tabs").objects() {
            for window in tab.get("windows").objects() {
                if window.get("pid").pid() == Some(placement.root)
                    && let Some(id) = window.get("id").count()
                {
                    panes.push(Pane {
                        command: kitty.with_args(["focus-window", "--match", &format!("id:{id}")]),
                        attaches: false,
                        is_current: [&os_window, &tab, &window].into_iter().all(is_focused),
                        title: window.get("title").text(),
                    });
                }
            }
        }
    }
    exactly_one(panes).ok_or_else(|| "not in any of its windows".into())
}

/// Returns `kitty @ --to unix:SOCKET`.
fn remote_control(placement: &Placement) -> Result<ControlCommand, JumpError> {
    // The socket `kitty-ipc-*` serves `--single-instance`, not remote control.
    let socket = placement
        .sockets
        .iter()
        .find(|path| !path.to_string_lossy().contains("kitty-ipc-"))
        .ok_or("it has no socket: set allow_remote_control and listen_on in kitty.conf")?;
    let mut address = OsString::from("unix:");
    address.push(socket);
    let kitty = placement.control_command("kitty");
    Ok(kitty.with_args(["@", "--to"]).with_args([address]))
}

fn is_focused(object: &Object<'_>) -> bool {
    object.get("is_focused").is_true()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::placement::TerminalProgram;

    #[test]
    fn the_window_is_the_one_that_started_the_root() {
        let placement = Placement::example(TerminalProgram::Kitty, &["@kitty-ipc-0", "@my kitty"]);
        let output = r#"[{"tabs": [
            {"windows": [{"id": 1, "pid": 21}]},
            {"windows": [{"id": 4, "pid": 20}]}
        ]}]"#;
        let pane = find_pane(&placement, &mut |_| Ok(output.into())).unwrap();
        assert_eq!(
            pane.command.to_string(),
            "kitty @ --to 'unix:@my kitty' focus-window --match id:4"
        );
        let error = find_pane(&placement, &mut |_| Ok("[7]".into())).unwrap_err();
        assert_eq!(error, "not in any of its windows");
    }
}
