//! Focuses a pane of Ghostty on macOS, through AppleScript.

use super::applescript;
use super::command::JumpError;
use super::pane::Pane;
use super::placement::Placement;
use crate::os;

/// Up to Ghostty 1.3.1 a pane has no `tty`, and can be identified only by a directory that no other
/// pane has.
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

pub fn find_pane(placement: &Placement) -> Result<Pane, JumpError> {
    if !applescript::is_available() {
        return Err("Ghostty can be controlled only on macOS".into());
    }
    Ok(scripted_pane(placement))
}

fn scripted_pane(placement: &Placement) -> Pane {
    // The pane's first process is `login`, which belongs to root. The shell is its child.
    let shell = placement.job.unwrap_or(placement.root);
    let directory = os::cwd(shell).unwrap_or_default();
    let arguments = [
        ("wanted", placement.tty.as_str()),
        ("itsDirectory", &directory.to_string_lossy()),
    ];
    Pane::focused_by(applescript::command(SCRIPT, &arguments))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terminal::placement::TerminalProgram;

    #[test]
    fn the_script_focuses_the_terminal_with_the_tty() {
        let placement = Placement::example(TerminalProgram::Ghostty, &[]);
        let line = scripted_pane(&placement).command.to_string();
        assert!(line.contains("on run {wanted, itsDirectory}"), "{line}");
        assert!(line.contains("'end run' /dev/pts/7 "), "{line}");
    }
}
