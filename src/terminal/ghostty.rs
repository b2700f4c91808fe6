//! Ghostty on macOS, through AppleScript.

use super::command::Obstacle;
use super::{Pane, Placement, applescript};
use crate::os;

/// Up to 1.3.1 a terminal has no `tty`, and can be told only by a directory that no other has.
const SCRIPT: &str = r#"
tell application id "com.mitchellh.ghostty"
    set found to {}
    repeat with aTerminal in terminals
        try
            set isIt to (tty of aTerminal is wanted)
        on error
            set isIt to (working directory of aTerminal is itsDirectory)
        end try
        if isIt then set end of found to contents of aTerminal
    end repeat
    if (count of found) is 1 then
        focus (item 1 of found)
        activate
        return
    end if
end tell
error "Ghostty has no pane that is surely the one on " & wanted
"#;

pub fn pane(placement: &Placement) -> Result<Pane, Obstacle> {
    applescript::is_available()
        .then(|| focus(placement))
        .ok_or_else(|| "that can be steered only on macOS".into())
}

/// The pane's first process is `login`, which is root's, and its job is the shell.
fn focus(placement: &Placement) -> Pane {
    let directory = os::cwd(placement.job.unwrap_or(placement.root)).unwrap_or_default();
    let arguments = [
        ("wanted", &*placement.tty),
        ("itsDirectory", &directory.to_string_lossy()),
    ];
    Pane::behind(applescript::command(SCRIPT, &arguments))
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    #[test]
    fn the_script_focuses_the_terminal_with_the_tty() {
        let line = focus(&Placement::example(Kind::Ghostty, &[]))
            .command
            .to_string();
        assert!(
            line.contains("on run {wanted, itsDirectory}")
                && line.contains("'end run' /dev/pts/7 "),
            "{line}"
        );
    }
}
