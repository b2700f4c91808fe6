//! Runs a fixed AppleScript on arguments.

use super::Command;

const PROGRAM: &str = "/usr/bin/osascript";

pub fn is_available() -> bool {
    std::path::Path::new(PROGRAM).exists()
}

/// Each argument has the name that the script knows it by, and its value, which is never part of the script's text.
pub fn command(script: &str, arguments: &[(&str, &str)]) -> Command {
    let (names, values): (Vec<_>, Vec<_>) = arguments.iter().copied().unzip();
    let heading = format!("on run {{{}}}", names.join(", "));
    let lines = [&*heading]
        .into_iter()
        .chain(script.trim().lines().map(str::trim))
        .chain(["end run"]);
    Command::new(PROGRAM)
        .with(lines.flat_map(|line| ["-e", line]))
        .with(values)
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
