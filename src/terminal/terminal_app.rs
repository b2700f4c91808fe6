//! Focuses a tab of macOS's Terminal.app, through AppleScript.

use super::applescript;
use super::pane::Pane;
use super::placement::Placement;

/// The script allows for three habits of Terminal.app:
///
/// - A tab whose shell has exited keeps the name of its tty, which another tab may have taken.
/// - An invisible window fails when it is asked for its tabs.
/// - A window's place in the list changes as it is raised.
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

/// Returns the pane without asking for it, since the script looks for it when it runs.
pub fn scripted_pane(placement: &Placement) -> Pane {
    Pane::focused_by(applescript::command(SCRIPT, &[("wanted", &placement.tty)]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::placement::TerminalProgram;

    #[test]
    fn the_script_selects_the_tab_with_the_tty() {
        let placement = Placement::example(TerminalProgram::TerminalApp, &[]);
        let line = scripted_pane(&placement).command.to_string();
        for part in [
            "com.apple.Terminal",
            "if tty of aTab is wanted",
            "-e try -e 'set itsTabs",
            "frontmost of window id",
        ] {
            assert!(line.contains(part), "{line}");
        }
        assert!(line.ends_with(" /dev/pts/7"), "{line}");
    }
}
