//! Recognises the programs that people keep using after the session that started them has ended.

use std::collections::HashMap;
use std::path::Path;

use crate::base::text;
use crate::os::{self, Kernel, Pid, System, ancestors};

/// A name also matches with a suffix after punctuation, as in `tmux: server` and `firefox-esr`.
#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    // Terminals and multiplexers.
    "tmux", "screen", "zellij", "abduco", "dtach", "mosh", "wolfpack", "herdr", "sshd", "kitty",
    "alacritty", "wezterm", "ghostty", "foot", "konsole", "xterm", "urxvt", "tilix", "terminator",
    "gnome-terminal", "ptyxis", "iterm2", "terminal", "warp", "windowsterminal", "mintty",
    // Editors.
    "vi", "vim", "gvim", "mvim", "nvim", "neovide", "emacs", "nano", "hx", "helix", "micro", "kak",
    "code", "codium", "cursor", "windsurf", "zed", "sublime_text", "subl", "idea", "pycharm",
    "webstorm", "goland", "clion", "rustrover", "xcode", "kate", "gedit", "devenv", "notepad",
    // Key agents.
    "ssh-agent", "gpg-agent", "keyboxd", "dirmngr", "scdaemon", "gnome-keyring", "keychain", "op",
    "git-credential",
    // Container engines and virtual machines, whose users can't be seen from outside.
    "docker", "dockerd", "com.docker", "containerd", "podman", "conmon", "rootlesskit",
    "slirp4netns", "pasta", "gvproxy", "colima", "limactl", "vfkit", "orbstack", "qemu-system",
    "vboxheadless", "vboxsvc", "wsl", "wslhost",
    // Services of the whole desktop, which the first program that needs one starts.
    "dbus-daemon", "dbus-launch", "pipewire", "pulseaudio", "xclip", "xsel", "wl-copy",
    "tailscaled", "openvpn",
];
/// Programs whose names also begin those of people's own scripts, such as `code-watch.sh`.
#[rustfmt::skip]
const ORDINARY_WORDS: &[&str] = &[
    "screen", "foot", "terminal", "warp", "vi", "nano", "hx", "helix", "micro", "code", "cursor",
    "zed", "idea", "kate", "op", "docker", "pasta", "zen", "arc", "opera",
];
/// The words that may be joined to one of the `ORDINARY_WORDS`, as in `code-insiders`.
const EDITIONS: &[&str] = &[
    "bin", "cli", "insiders", "oss", "editor", "terminal", "desktop", "proxy", "browser", "tunnel",
];
#[rustfmt::skip]
const BROWSERS: &[&str] = &[
    "firefox", "librewolf", "zen", "chrome", "chromium", "google chrome", "google-chrome", "brave",
    "msedge", "microsoft edge", "opera", "vivaldi", "safari", "arc", "epiphany", "qutebrowser",
];

/// Remembers for each process that it was asked about whether that is a user's program.
pub struct UserPrograms<'a> {
    kernel: &'a Kernel,
    verdicts: HashMap<Pid, bool>,
}

impl<'a> UserPrograms<'a> {
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            verdicts: HashMap::new(),
        }
    }

    pub fn includes(&mut self, pid: Pid) -> bool {
        let verdict = self.verdicts.entry(pid);
        *verdict.or_insert_with(|| is_user_program(self.kernel, pid))
    }

    /// The user's programs among the processes that were asked about.
    pub fn found(&self) -> impl Iterator<Item = Pid> {
        self.verdicts
            .iter()
            .filter(|(_, is_user_program)| **is_user_program)
            .map(|(pid, _)| *pid)
    }
}

/// Whether a process is a terminal, an editor, a browser with a window or the like.
fn is_user_program(kernel: &Kernel, pid: Pid) -> bool {
    // Init is above all processes, so it would make them all the user's.
    if pid == Pid::INIT {
        return false;
    }
    let executable = os::executable(pid);
    let file_name = executable.as_deref().and_then(text::clean_file_name);
    let short_name = ancestors::short_name(kernel, pid);
    let mut names = [&file_name, &short_name].into_iter().flatten();
    if names.any(|name| is_among(PROGRAMS, name)) {
        return true;
    }

    // Only the executable's name shows a browser. A script has a short name of its own, and an MCP
    // server may well be named for the browser that it drives.
    let is_browser = file_name
        .as_ref()
        .is_some_and(|name| is_among(BROWSERS, name));
    let is_desktop_program = is_browser || executable.as_deref().is_some_and(is_mac_application);
    if is_desktop_program && !is_headless_browser(pid) {
        return true;
    }
    System::CURRENT != System::Windows && holds_a_terminal(pid)
}

/// Whether a process is a browser that was started without a window, or one of its helpers.
pub fn is_headless_browser(pid: Pid) -> bool {
    for ancestor in ancestors::list(pid) {
        let has_flag = has_headless_flag(ancestor.pid);
        let executable = os::executable(ancestor.pid);
        let Some(name) = executable.as_deref().and_then(text::clean_file_name) else {
            continue;
        };
        if name.contains("headless") || (has_flag && is_among(BROWSERS, &name)) {
            return true;
        }
    }
    false
}

fn has_headless_flag(pid: Pid) -> bool {
    let Some(command_line) = os::program(pid, |_| true) else {
        return false;
    };
    // Chrome joins its arguments into one.
    let mut words = command_line.words().flat_map(str::split_whitespace);
    words.any(|word| word.starts_with('-') && word.trim_start_matches('-').starts_with("headless"))
}

/// A process that holds the master side of a pseudo-terminal is a terminal itself.
fn holds_a_terminal(pid: Pid) -> bool {
    os::open_files(pid)
        .iter()
        .any(|file| file.path.ends_with("ptmx"))
}

/// Python does not count, though its framework build is packed as an application.
fn is_mac_application(executable: &Path) -> bool {
    let path = executable.to_string_lossy();
    path.contains(".app/Contents/MacOS/") && !path.contains("/Python.app/")
}

fn is_among(names: &[&str], name: &str) -> bool {
    let name = name.to_lowercase();
    names.iter().any(|known| is_same_program(known, &name))
}

/// Whether `name` is `known`, perhaps with a version or an edition after it.
fn is_same_program(known: &str, name: &str) -> bool {
    let Some(rest) = name.strip_prefix(known) else {
        return false;
    };
    if ORDINARY_WORDS.contains(&known)
        && let Some(suffix) = rest.strip_prefix(['-', '_'])
    {
        return EDITIONS.contains(&suffix) || suffix.starts_with(|c: char| c.is_ascii_digit());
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
