//! The programs that people go on using when the session that started them is over.

use std::path::Path;

use crate::base::text;
use crate::os::{self, Kernel, Pid, ancestors};

/// A name also fits with more after a mark, as in `tmux: server` and `firefox-esr`.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    // Terminals and multiplexers.
    "tmux", "screen", "zellij", "abduco", "dtach", "mosh", "wolfpack", "herdr", "sshd", "kitty", "alacritty", "wezterm", "ghostty",
    "foot", "konsole", "xterm", "urxvt", "tilix", "terminator", "gnome-terminal", "ptyxis", "iterm2", "terminal", "warp",
    // Editors.
    "vi", "vim", "gvim", "mvim", "nvim", "neovide", "emacs", "nano", "hx", "helix", "micro", "kak", "code", "codium", "cursor",
    "windsurf", "zed", "sublime_text", "subl", "idea", "pycharm", "webstorm", "goland", "clion", "rustrover", "xcode", "kate", "gedit",
    // Key agents.
    "ssh-agent", "gpg-agent", "keyboxd", "dirmngr", "scdaemon", "gnome-keyring", "keychain", "op", "git-credential",
    // Container engines and virtual machines, whose users can't be seen from outside.
    "docker", "dockerd", "com.docker", "containerd", "podman", "conmon", "rootlesskit", "slirp4netns", "pasta", "gvproxy", "colima",
    "limactl", "vfkit", "orbstack", "qemu-system", "vboxheadless", "vboxsvc",
    // Services of the whole desktop, which the first program that needs one starts.
    "dbus-daemon", "dbus-launch", "pipewire", "pulseaudio", "xclip", "xsel", "wl-copy", "tailscaled", "openvpn",
];
/// Programs whose names also begin those of people's own scripts, such as `code-watch.sh`.
#[rustfmt::skip]
const ORDINARY_WORDS: &[&str] = &[
    "screen", "foot", "terminal", "warp", "vi", "nano", "hx", "helix", "micro", "code", "cursor", "zed", "idea", "kate", "op",
    "docker", "pasta", "zen", "arc", "opera",
];
/// The words that may be joined to one of the `ORDINARY_WORDS`, as in `code-insiders`.
const EDITIONS: &[&str] = &[
    "bin", "cli", "insiders", "oss", "editor", "terminal", "desktop", "proxy", "browser", "tunnel",
];
#[rustfmt::skip]
const BROWSERS: &[&str] = &[
    "firefox", "librewolf", "zen", "chrome", "chromium", "google chrome", "google-chrome", "brave", "msedge", "microsoft edge",
    "opera", "vivaldi", "safari", "arc", "epiphany", "qutebrowser",
];

/// Whether a process is a terminal, an editor, a browser with a window or the like.
pub fn is_one(kernel: &Kernel, pid: Pid) -> bool {
    // The first process, which is above all others, is no program's.
    if pid == Pid::INIT {
        return false;
    }
    let executable = os::executable(pid);
    let name = executable.as_deref().and_then(text::last_part);
    // A script's short name is its own, and an MCP server may well be named for the browser that it drives.
    let is_desktop_program = name.as_ref().is_some_and(|name| is_among(BROWSERS, name))
        || executable.as_deref().is_some_and(is_mac_application);
    [name, ancestors::short_name(kernel, pid)]
        .iter()
        .flatten()
        .any(|name| is_among(PROGRAMS, name))
        || is_desktop_program && !is_headless(pid)
        || holds_a_terminal(pid)
}

/// Whether a process is a browser that was started without a window, or one of its helpers.
pub fn is_headless(pid: Pid) -> bool {
    let is_flag =
        |word: &str| word.starts_with('-') && word.trim_start_matches('-').starts_with("headless");
    ancestors::of(pid).iter().any(|above| {
        // Chrome joins its arguments into one.
        let line = os::program(above.pid, |_| true);
        let has_flag =
            line.is_some_and(|line| line.words().flat_map(str::split_whitespace).any(is_flag));
        let name = os::executable(above.pid)
            .as_deref()
            .and_then(text::last_part)
            .unwrap_or_default();
        name.contains("headless") || has_flag && is_among(BROWSERS, &name)
    })
}

/// Whatever holds the master side of a terminal is a terminal itself.
fn holds_a_terminal(pid: Pid) -> bool {
    os::open_files(pid)
        .iter()
        .any(|file| file.path.ends_with("ptmx"))
}

/// A framework build of Python is packed as an application too.
fn is_mac_application(executable: &Path) -> bool {
    let path = executable.to_string_lossy();
    path.contains(".app/Contents/MacOS/") && !path.contains("/Python.app/")
}

fn is_among(names: &[&str], name: &str) -> bool {
    let lower = name.to_lowercase();
    names.iter().any(|known| is_same_program(known, &lower))
}

/// Whether `name` is `known`, perhaps with a version or an edition after it.
fn is_same_program(known: &str, name: &str) -> bool {
    let Some(rest) = name.strip_prefix(known) else {
        return false;
    };
    if ORDINARY_WORDS.contains(&known)
        && let Some(joined) = rest.strip_prefix(['-', '_'])
    {
        return EDITIONS.contains(&joined) || joined.starts_with(|c: char| c.is_ascii_digit());
    }
    !rest.starts_with(char::is_alphabetic)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_fits_with_a_version_or_an_edition_but_not_as_a_part_of_another() {
        for name in [
            "tmux: server",
            "Code Helper",
            "code-insiders",
            "screen-4.9.1",
            "vim.basic",
            "qemu-system-x86_64",
        ] {
            assert!(is_among(PROGRAMS, name), "{name}");
        }
        for name in [
            "code-watch.sh",
            "cursor_sync.sh",
            "micro-service",
            "vite",
            "opencode",
        ] {
            assert!(!is_among(PROGRAMS, name), "{name}");
        }
    }
}
