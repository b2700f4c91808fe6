//! Runs a fixed AppleScript with arguments.

use std::path::Path;

use super::command::ControlCommand;

const OSASCRIPT: &str = "/usr/bin/osascript";

pub fn is_available() -> bool {
    Path::new(OSASCRIPT).exists()
}

/// Returns the command that runs `script`. Each argument is a variable's name and its value.
///
/// The values are passed on the command line, so they never become part of the script's text.
pub fn command(script: &str, arguments: &[(&str, &str)]) -> ControlCommand {
    let (names, values): (Vec<_>, Vec<_>) = arguments.iter().copied().unzip();
    let first_line = format!("on run {{{}}}", names.join(", "));
    let mut options = vec!["-e", &first_line];
    for line in script.trim().lines() {
        options.extend(["-e", line.trim()]);
    }
    options.extend(["-e", "end run"]);
    ControlCommand::new(OSASCRIPT)
        .with_args(options)
        .with_args(values)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_line_is_an_option_and_the_argument_comes_last() {
        assert_eq!(
            super::command("\n  beep\n", &[("wanted", "/dev/ttys007")]).to_string(),
            "/usr/bin/osascript -e 'on run {wanted}' -e beep -e 'end run' /dev/ttys007"
        );
    }
}
