//! iTerm2, through AppleScript.

use super::{Pane, Placement, applescript};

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

pub fn pane(placement: &Placement) -> Pane {
    Pane::behind(applescript::command(SCRIPT, &[("wanted", &placement.tty)]))
}

#[cfg(test)]
mod tests {
    use super::super::Kind;
    use super::*;

    #[test]
    fn the_script_selects_the_session_with_the_tty() {
        let line = pane(&Placement::example(Kind::ITerm, &[]))
            .command
            .to_string();
        assert!(
            line.contains("-e 'if tty of aSession is wanted then' -e 'select aSession'"),
            "{line}"
        );
        assert!(line.ends_with(" /dev/pts/7"), "{line}");
    }
}
