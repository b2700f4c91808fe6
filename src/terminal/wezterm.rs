//! WezTerm, through `wezterm cli`.

use super::command::Obstacle;
use super::pane::{Ask, only};
use super::{Pane, Placement};
use crate::input::json::{self, Json};

pub fn pane(placement: &Placement, ask: Ask<'_>) -> Result<Pane, Obstacle> {
    // WezTerm also listens as an SSH agent, on `agent.PID`.
    let mut sockets = placement.sockets.iter();
    let socket = sockets.find(|path| path.file_stem().is_some_and(|stem| stem != "agent"));
    let socket = socket.ok_or("its socket can't be found")?;
    let wezterm = placement
        .program("wezterm")
        .with_variable("WEZTERM_UNIX_SOCKET", socket);
    let cli = wezterm.with(["cli", "--no-auto-start"]);

    let answer = ask(&cli.with(["list", "--format", "json"]))?;
    let panes = json::array(&answer)
        .map_err(|fault| format!("its list of panes is unreadable: {fault}"))?;
    let matching = panes
        .into_iter()
        .map(Json::object)
        .filter(|pane| pane.get("tty_name").is(&placement.tty));
    let pane = only(matching).ok_or("no single pane has that terminal")?;
    let id = pane.get("pane_id").count().ok_or("its pane has no id")?;
    let command = cli.with(["activate-pane", "--pane-id", &id.to_string()]);
    Ok(Pane {
        title: pane.get("title").text(),
        ..Pane::behind(command)
    })
}

#[cfg(test)]
mod tests {
    use super::super::{Command, Kind};
    use super::*;

    #[test]
    fn the_pane_is_the_one_with_the_tty_in_this_instance() {
        const CLI: &str = "WEZTERM_UNIX_SOCKET=/run/gui-sock-10 wezterm cli --no-auto-start";
        let placement = Placement::example(Kind::WezTerm, &["/run/agent.10", "/run/gui-sock-10"]);
        let ask = &mut |command: &Command| {
            assert_eq!(command.to_string(), format!("{CLI} list --format json"));
            Ok(r#"[{"pane_id": 1, "tty_name": "/dev/pts/70"}, {"pane_id": 3, "tty_name": "/dev/pts/7"}]"#
                .into())
        };
        assert_eq!(
            pane(&placement, ask).unwrap().command.to_string(),
            format!("{CLI} activate-pane --pane-id 3")
        );
        assert!(pane(&placement, &mut |_| Ok(r#"[{"pane_id": 1}]"#.into())).is_err());
    }
}
