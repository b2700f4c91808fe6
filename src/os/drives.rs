//! Finds where this machine has a path that was written on Windows.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

use super::System;
use super::container::unescape_path;
use crate::base::parallel::lock;
use crate::base::windows_path::{Root, WindowsPath};

/// A path as this machine's calls take it. Any path but one of Windows stays as it is.
///
/// WSL has each drive mounted somewhere. A path that isn't here gets forward slashes, so that it
/// has its parts, and stays relative, so that nothing looks it up.
pub fn locate(path: &Path) -> Cow<'_, Path> {
    if System::CURRENT == System::Windows {
        return match WindowsPath::parse_on_windows(path) {
            Some(parsed) => Cow::Owned(parsed.to_path()),
            None => Cow::Borrowed(path),
        };
    }
    let Some(parsed) = WindowsPath::parse(path) else {
        return Cow::Borrowed(path);
    };
    let Some(mut located) = mount_point(&parsed.root) else {
        return Cow::Owned(parsed.to_path_with_slashes());
    };
    let mut parts = parsed.parts.iter();
    for part in &mut parts {
        let Some(entry) = entry_in_any_case(&located, part) else {
            located.push(part);
            break;
        };
        located = entry;
    }
    located.extend(parts);
    if parsed.ends_in_slash {
        located.push("");
    }
    Cow::Owned(located)
}

fn mount_point(root: &Root<'_>) -> Option<PathBuf> {
    match root {
        Root::Drive(letter) => drive_mount_point(*letter),
        Root::Share { server, share } if is_this_distribution(server, share) => Some("/".into()),
        Root::Share { .. } => None,
    }
}

fn drive_mount_point(letter: char) -> Option<PathBuf> {
    static MOUNTS: LazyLock<String> =
        LazyLock::new(|| fs::read_to_string("/proc/mounts").unwrap_or_default());

    if let Some(mounted) = find_drive(&MOUNTS, letter) {
        return Some(mounted);
    }
    let usual = PathBuf::from(format!("/mnt/{}", letter.to_ascii_lowercase()));
    if usual.is_dir() { Some(usual) } else { None }
}

/// Windows reaches each of WSL's distributions as a share.
fn is_this_distribution(server: &str, share: &str) -> bool {
    let is_wsl = matches!(server.to_lowercase().as_str(), "wsl$" | "wsl.localhost");
    is_wsl && std::env::var("WSL_DISTRO_NAME").is_ok_and(|name| share.eq_ignore_ascii_case(&name))
}

/// Finds a drive in the text of `/proc/mounts`, where a backslash reads `\134`.
/// Public for the fuzzer.
pub fn find_drive(mounts: &str, letter: char) -> Option<PathBuf> {
    let sources = [format!("{letter}:"), format!(r"{letter}:\134")];
    let option = format!(r";path={letter}:\;");
    for line in mounts.lines() {
        let fields: Vec<_> = line.split(' ').collect();
        if let [source, point, _type, options, ..] = fields[..]
            && (sources.iter().any(|known| known == source) || options.contains(&option))
        {
            return Some(unescape_path(point));
        }
    }
    None
}

/// The path of a name in a directory, in the letter case that the disk has it in. Listing a
/// directory of Windows is slow from WSL, so each answer is kept.
fn entry_in_any_case(directory: &Path, name: &str) -> Option<PathBuf> {
    static FOUND: LazyLock<Mutex<HashMap<PathBuf, Option<PathBuf>>>> =
        LazyLock::new(Mutex::default);

    let asked = directory.join(name);
    if let Some(found) = lock(&FOUND).get(&asked) {
        return found.clone();
    }
    let found = find_entry(directory, name);
    lock(&FOUND).insert(asked, found.clone());
    found
}

fn find_entry(directory: &Path, name: &str) -> Option<PathBuf> {
    let lower_case = name.to_lowercase();
    let mut in_other_case = None;
    for entry in fs::read_dir(directory).ok()?.flatten() {
        if entry.file_name() == name {
            return Some(entry.path());
        }
        if entry.file_name().to_string_lossy().to_lowercase() == lower_case {
            in_other_case = Some(entry.path());
        }
    }
    in_other_case
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_is_found_as_each_version_of_wsl_lists_it() {
        let mounts = r"C:\134Program\040Files\134Docker /Docker/host 9p rw,aname=drvfs 0 0
C:\134 /c 9p rw,aname=drvfs;path=C:\;uid=1000 0 0
drvfs /my\040disks/d 9p rw,aname=drvfs;path=D:\;uid=1000 0 0
E: /mnt/e drvfs rw,noatime 0 0";
        assert_eq!(find_drive(mounts, 'C'), Some("/c".into()));
        assert_eq!(find_drive(mounts, 'D'), Some("/my disks/d".into()));
        assert_eq!(find_drive(mounts, 'E'), Some("/mnt/e".into()));
        assert_eq!(find_drive(mounts, 'F'), None);
    }
}
