//! macOS's Terminal.app, through AppleScript.

use super::{Pane, Placement, applescript};

/// A tab whose shell has exited keeps the name of a tty that another may have by now. An invisible window
/// fails when it is asked for its tabs, and a window's place in the list changes as it is raised.
const SCRIPT: &str = r#"
tell application id "com.apple.Terminal"
    repeat with aWindow in windows
        set itsTabs to {}
        try
            set itsTabs to tabs of aWindow
        end try
        repeat with aTab in itsTabs
            if tty of aTab is wanted and processes of aTab is not {} then
                set itsId to id of aWindow
                set selected of aTab to true
                set miniaturized of window id itsId to false
                set frontmost of window id itsId to true
                activate
                return
            end if
        end repeat
    end repeat
end tell
error "Terminal.app has no tab on " & wanted
"#;

pub fn pane(placement: &Placement) -> Pane {
    Pane::behind(applescript::command(SCRIPT, &[("wanted", &placement.tty)]))
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    #[test]
    fn the_script_selects_the_tab_with_the_tty() {
        let line = pane(&Placement::example(Kind::TerminalApp, &[]))
            .command
            .to_string();
        assert!(
            line.contains("com.apple.Terminal") && line.contains("if tty of aTab is wanted"),
            "{line}"
        );
        assert!(
            line.contains("-e try -e 'set itsTabs") && line.contains("frontmost of window id"),
            "{line}"
        );
        assert!(line.ends_with(" /dev/pts/7"), "{line}");
    }
}
