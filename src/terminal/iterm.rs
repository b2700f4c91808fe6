//! Focuses a pane of iTerm2, through AppleScript.

use super::applescript;
use super::pane::Pane;
use super::placement::Placement;

const SCRIPT: &str = r#"
tell application id "com.googlecode.iterm2"
    repeat with aWindow in windows
        repeat with aTab in tabs of aWindow
            repeat with aSession in sessions of aTab
                if tty of aSession is wanted then
                    select aSession
                    select aTab
                    select aWindow
                    activate
                    return
                end if
            end repeat
        end repeat
    end repeat
end tell
error "iTerm2 has no pane on " & wanted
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
    fn the_script_selects_the_session_with_the_tty() {
        let placement = Placement::example(TerminalProgram::ITerm, &[]);
        let line = scripted_pane(&placement).command.to_string();
        assert!(
            line.contains("-e 'if tty of aSession is wanted then' -e 'select aSession'"),
            "{line}"
        );
        assert!(line.ends_with(" /dev/pts/7"), "{line}");
    }
}
