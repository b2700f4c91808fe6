//! kitty, through its remote control socket.

use std::ffi::OsString;

use super::command::Obstacle;
use super::pane::{Ask, only};
use super::{Pane, Placement};
use crate::input::json::{self, Json, Object};

pub fn pane(placement: &Placement, ask: Ask<'_>) -> Result<Pane, Obstacle> {
    // `--single-instance` has a socket of its own.
    let socket = placement
        .sockets
        .iter()
        .find(|path| !path.to_string_lossy().contains("kitty-ipc-"));
    let mut address = OsString::from("unix:");
    address.push(
        socket.ok_or("it has no socket: set allow_remote_control and listen_on in kitty.conf")?,
    );
    let kitty = placement
        .program("kitty")
        .with(["@", "--to"])
        .with([address]);

    // The answer also holds each window's environment, which is never looked at.
    let answer = ask(&kitty.with(["ls"]))?;
    let frames = json::array(&answer)
        .map_err(|fault| format!("its list of windows is unreadable: {fault}"))?;
    let mut matching = Vec::new();
    for frame in frames.into_iter().map(Json::object) {
        for tab in objects(&frame, "tabs") {
            for window in objects(&tab, "windows")
                .filter(|window| window.get("pid").pid() == Some(placement.root))
            {
                let is_current = [&frame, &tab, &window]
                    .iter()
                    .all(|part| part.get("is_focused").is_true());
                matching.extend(window.get("id").count().map(|id| Pane {
                    is_current,
                    title: window.get("title").text(),
                    ..Pane::behind(kitty.with(["focus-window", "--match", &format!("id:{id}")]))
                }));
            }
        }
    }
    only(matching).ok_or_else(|| "in none of its windows".into())
}

fn objects<'a>(parent: &Object<'a>, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
    parent
        .get(key)
        .items()
        .into_iter()
        .flatten()
        .map(Json::object)
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    #[test]
    fn the_window_is_the_one_that_started_the_root() {
        let placement = Placement::example(Kind::Kitty, &["@kitty-ipc-0", "@my kitty"]);
        let answer = r#"[{"tabs": [{"windows": [{"id": 1, "pid": 21}]}, {"windows": [{"id": 4, "pid": 20}]}]}]"#;
        let found = pane(&placement, &mut |_| Ok(answer.into())).unwrap();
        assert_eq!(
            found.command.to_string(),
            "kitty @ --to 'unix:@my kitty' focus-window --match id:4"
        );
        assert_eq!(
            pane(&placement, &mut |_| Ok("[7]".into())).unwrap_err(),
            "in none of its windows"
        );
    }
}
