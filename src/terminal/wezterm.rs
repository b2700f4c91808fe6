//! Finds a pane in WezTerm, through `wezterm cli`.

use std::path::Path;

use super::command::JumpError;
use super::pane::{CommandRunner, Pane, exactly_one};
use super::placement::Placement;
use crate::input::json::{self, Json};

pub fn find_pane(placement: &Placement, run: CommandRunner<'_>) -> Result<Pane, JumpError> {
    let socket = placement
        .sockets
        .iter()
        .find(|path| is_control_socket(path))
        .ok_or("its socket can't be found")?;
    let cli = placement
        .control_command("wezterm")
        .with_variable("WEZTERM_UNIX_SOCKET", socket)
        .with_args(["cli", "--no-auto-start"]);

    let output = run(&cli.with_args(["list", "--format", "json"]))?;
    let panes = json::array(&output)
        .map_err(|fault| format!("its list of panes is unreadable: {fault}"))?;
    let matching = panes
        .into_iter()
        .map(Json::object)
        .filter(|pane| pane.get("tty_name").is(&placement.tty));
    let pane = exactly_one(matching).ok_or("no single pane has that terminal")?;
    let id = pane.get("pane_id").count().ok_or("its pane has no id")?;
    let command = cli.with_args(["activate-pane", "--pane-id", &id.to_string()]);
    Ok(Pane {
        title: pane.get("title").text(),
        ..Pane::focused_by(command)
    })
}

/// WezTerm also listens as an SSH agent, on `agent.PID`.
fn is_control_socket(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| stem != "agent")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::command::ControlCommand;
    use crate::terminal::placement::TerminalProgram;

    #[test]
    fn the_pane_is_the_one_with_the_tty_in_this_instance() {
        const CLI: &str = "WEZTERM_UNIX_SOCKET=/run/gui-sock-10 wezterm cli --no-auto-start";
        const PANES: &str = r#"[
            {"pane_id": 1, "tty_name": "/dev/pts/70"},
            {"pane_id": 3, "tty_name": "/dev/pts/7"}
        ]"#;
        let sockets = ["/run/agent.10", "/run/gui-sock-10"];
        let placement = Placement::example(TerminalProgram::WezTerm, &sockets);
        let run = &mut |command: &ControlCommand| {
            assert_eq!(command.to_string(), format!("{CLI} list --format json"));
            Ok(PANES.into())
        };
        let command = find_pane(&placement, run).unwrap().command;
        assert_eq!(
            command.to_string(),
            format!("{CLI} activate-pane --pane-id 3")
        );
        assert!(find_pane(&placement, &mut |_| Ok(r#"[{"pane_id": 1}]"#.into())).is_err());
    }
}
