//! Reads an absolute path of Windows in any of its spellings, on any system.

use std::path::{Path, PathBuf};

const SEPARATORS: [char; 2] = ['\\', '/'];

/// What may stand before a drive: the kernel's own prefixes, and the slash of a `file:` URL.
const DRIVE_PREFIXES: [&str; 6] = ["", r"\\?\", "//?/", r"\\.\", r"\??\", "/"];
const SHARE_PREFIXES: [&str; 3] = [r"\\?\UNC\", "//?/UNC/", r"\\"];
/// The directories in which Cygwin, WSL and Git Bash have the drives.
const MOUNT_PREFIXES: [&str; 3] = ["/cygdrive/", "/mnt/", "/"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Root<'a> {
    /// The letter is a capital.
    Drive(char),
    Share {
        server: &'a str,
        share: &'a str,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct WindowsPath<'a> {
    pub root: Root<'a>,
    /// The names below the root. `..` is one too.
    pub parts: Vec<&'a str>,
    /// To `cp` and `mv`, a final slash says that the path names a directory.
    pub ends_in_slash: bool,
}

impl<'a> WindowsPath<'a> {
    /// Parses a path that only Windows can have written, such as `C:/src` or `\\?\C:\src`.
    pub fn parse(path: &'a Path) -> Option<Self> {
        // Nearly every path is one of Unix, and is ruled out by its first bytes.
        let bytes = path.as_os_str().as_encoded_bytes();
        if !matches!(
            bytes,
            [b'\\', ..] | [_, b':', ..] | [b'/', _, b':' | b'?', ..]
        ) {
            return None;
        }
        let text = path.to_str()?;
        Self::parse_on_drive(text).or_else(|| Self::parse_on_share(text))
    }

    /// Parses a path that is known to be one of Windows, so that `/c/src` is on a drive too.
    pub fn parse_on_windows(path: &'a Path) -> Option<Self> {
        Self::parse(path).or_else(|| Self::parse_mounted(path.to_str()?))
    }

    fn parse_on_drive(text: &'a str) -> Option<Self> {
        for prefix in DRIVE_PREFIXES {
            if let Some((letter, rest)) = text.strip_prefix(prefix).and_then(split_letter)
                && let Some(below) = rest.strip_prefix(':')
                && below.starts_with(SEPARATORS)
            {
                return Some(Self::new(Root::Drive(letter), below));
            }
        }
        None
    }

    fn parse_on_share(text: &'a str) -> Option<Self> {
        let rest = SHARE_PREFIXES
            .iter()
            .find_map(|prefix| text.strip_prefix(prefix))?;
        let (server, rest) = rest.split_once(SEPARATORS)?;
        let (share, below) = rest.split_once(SEPARATORS).unwrap_or((rest, ""));
        // `\\.\` and `\\?\` begin the name of a device.
        if matches!(server, "" | "." | "?") || share.is_empty() {
            return None;
        }
        Some(Self::new(Root::Share { server, share }, below))
    }

    fn parse_mounted(text: &'a str) -> Option<Self> {
        for prefix in MOUNT_PREFIXES {
            if let Some((letter, below)) = text.strip_prefix(prefix).and_then(split_letter)
                && (below.is_empty() || below.starts_with(SEPARATORS))
            {
                return Some(Self::new(Root::Drive(letter), below));
            }
        }
        None
    }

    fn new(root: Root<'a>, below: &'a str) -> Self {
        Self {
            root,
            parts: split(below).collect(),
            ends_in_slash: below.ends_with(SEPARATORS),
        }
    }

    /// The path that `other` names for a process of Windows in this directory.
    pub fn join(mut self, other: &'a Path) -> Option<Self> {
        if let Some(absolute) = Self::parse_on_windows(other) {
            return Some(absolute);
        }
        let other = other.to_str()?;
        if other.starts_with(SEPARATORS) {
            self.parts.clear();
        }
        self.parts.extend(split(other));
        self.ends_in_slash = other.ends_with(SEPARATORS);
        Some(self)
    }

    /// The one spelling that is shown: `C:\src` or `\\server\share\src`.
    pub fn to_path(&self) -> PathBuf {
        let below = self.join_parts(r"\");
        match self.root {
            Root::Drive(letter) => format!(r"{letter}:\{below}").into(),
            Root::Share { server, share } => format!(r"\\{server}\{share}\{below}").into(),
        }
    }

    /// A spelling that Unix takes for a relative path with the same parts.
    pub fn to_path_with_slashes(&self) -> PathBuf {
        let below = self.join_parts("/");
        match self.root {
            Root::Drive(letter) => format!("{letter}:/{below}").into(),
            Root::Share { server, share } => format!(r"\\{server}\{share}/{below}").into(),
        }
    }

    fn join_parts(&self, separator: &str) -> String {
        let mut joined = self.parts.join(separator);
        if self.ends_in_slash && !joined.is_empty() {
            joined.push_str(separator);
        }
        joined
    }
}

/// The first letter as a capital, and the text after it.
fn split_letter(text: &str) -> Option<(char, &str)> {
    let letter = text.chars().next().filter(char::is_ascii_alphabetic)?;
    Some((letter.to_ascii_uppercase(), &text[1..]))
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split(SEPARATORS)
        .filter(|part| !matches!(*part, "" | "."))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(path: Option<WindowsPath<'_>>) -> Option<String> {
        Some(path?.to_path().to_str()?.to_owned())
    }

    #[test]
    fn every_spelling_gives_the_same_path() {
        let expected = Some(r"C:\src\My Proj".to_owned());
        for text in [
            r"C:\src\My Proj",
            r"c:\src\\My Proj",
            "C:/src/./My Proj",
            r"\\?\C:\src\My Proj",
            "//?/C:/src/My Proj",
            "/c:/src/My Proj",
        ] {
            assert_eq!(
                spelled(WindowsPath::parse(Path::new(text))),
                expected,
                "{text}"
            );
        }
        for text in [
            "/c/src/My Proj",
            "/mnt/c/src/My Proj",
            "/cygdrive/c/src/My Proj",
        ] {
            let path = Path::new(text);
            assert_eq!(spelled(WindowsPath::parse_on_windows(path)), expected);
            assert_eq!(WindowsPath::parse(path), None, "{text}");
        }
        for text in [
            r"\\nas\code\shop",
            r"\\?\UNC\nas\code\shop",
            r"\\nas\code/shop",
        ] {
            let path = WindowsPath::parse(Path::new(text));
            assert_eq!(spelled(path).unwrap(), r"\\nas\code\shop");
        }
    }

    #[test]
    fn a_device_and_a_relative_path_are_none() {
        for text in [
            r"\\.\pipe\x",
            r"\\?\pipe\x",
            r"\\nas",
            "C:",
            "a:b",
            r"src\a",
            "/cc/a",
            "é:/",
        ] {
            assert_eq!(
                WindowsPath::parse_on_windows(Path::new(text)),
                None,
                "{text}"
            );
        }
    }
}
