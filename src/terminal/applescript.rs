//! Runs a fixed AppleScript on one argument.

use super::Command;

/// The script knows the argument as `wanted`. It is never part of the script's text.
pub fn command(script: &str, wanted: &str) -> Command {
    let body = script.trim().lines().map(str::trim);
    let lines = ["on run {wanted}"].into_iter().chain(body).chain(["end run"]);
    Command::new("/usr/bin/osascript").with(lines.flat_map(|line| ["-e", line])).with([wanted])
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_line_is_an_option_and_the_argument_comes_last() {
        assert_eq!(
            super::command("\n  beep\n", "/dev/ttys007").to_string(),
            "/usr/bin/osascript -e 'on run {wanted}' -e beep -e 'end run' /dev/ttys007"
        );
    }
}
