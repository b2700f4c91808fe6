//! Works on paths as text, without asking the file system.

use std::borrow::Cow;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use super::windows_path::WindowsPath;

/// The path without `.`, and without each `..` that undoes a name or follows the root. Links are
/// not followed.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() || normal.has_root() => {
                normal.pop();
            }
            _ => normal.push(part),
        }
    }
    normal
}

/// Gives a directory or file of Windows its one spelling. Any other path stays as it is.
pub fn respell(path: PathBuf) -> PathBuf {
    match WindowsPath::parse(&path) {
        Some(mut parsed) => {
            parsed.ends_in_slash = false;
            parsed.to_path()
        }
        None => path,
    }
}

/// Whether a path is an absolute one of Windows, whichever system this is.
pub fn is_of_windows(path: &Path) -> bool {
    WindowsPath::parse(path).is_some()
}

/// Those of some absolute paths of Unix and of Windows that are absolute here too.
pub fn of_this_system<'a>(paths: &[&'a str]) -> impl Iterator<Item = &'a Path> {
    paths
        .iter()
        .map(|path| Path::new(*path))
        .filter(|path| path.is_absolute())
}

/// What a process in `directory` means by `path`, on Unix or on Windows.
pub fn join(directory: &Path, path: &Path) -> PathBuf {
    if let Some(parsed) = WindowsPath::parse(directory) {
        return match parsed.join(path) {
            // Git Bash has a `/tmp` of its own, and no log says where that is.
            Some(joined) if !path.starts_with("/tmp") => joined.to_path(),
            _ => path.to_owned(),
        };
    }
    // In a directory of Unix, `C:\notes` is the name of a file.
    let is_of_unix = || directory.has_root() && WindowsPath::parse_on_windows(directory).is_none();
    if is_of_windows(path) && !is_of_unix() {
        return path.to_owned();
    }
    directory.join(path)
}

/// A path as it is printed, or given to git. On Windows an absolute path has backslashes only, and
/// a relative one has git's slashes.
pub fn spelled(path: &Path) -> Cow<'_, Path> {
    if MAIN_SEPARATOR == '/' {
        return Cow::Borrowed(path);
    }
    match (WindowsPath::parse(path), path.to_str()) {
        (Some(parsed), _) => Cow::Owned(parsed.to_path()),
        (None, Some(text)) if !path.is_absolute() && !text.starts_with('/') => {
            Cow::Owned(text.replace('\\', "/").into())
        }
        (None, _) => Cow::Borrowed(path),
    }
}

/// A path as a POSIX shell has it, which in Git Bash too means forward slashes.
pub fn in_shell(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dots_are_resolved_where_the_text_allows() {
        for (path, normal) in [
            ("/shop/./src/../docs", "/shop/docs"),
            ("/shop/../../docs", "/docs"),
            ("./src/..", ""),
            ("src/../../../docs", "../../docs"),
        ] {
            assert_eq!(normalize(Path::new(path)), Path::new(normal), "{path}");
        }
    }

    #[test]
    fn a_path_is_joined_by_the_rules_of_its_directory() {
        #[rustfmt::skip]
        let cases = [
            (r"C:\shop",  r"src\a.rs",      r"C:\shop\src\a.rs"),
            (r"C:\shop",  "src/",           r"C:\shop\src\"),
            (r"C:\shop",  "/d/docs/a.md",   r"D:\docs\a.md"),
            (r"C:\shop",  r"\\?\d:\a.md",   r"D:\a.md"),
            (r"C:\shop",  "/docs",          r"C:\docs"),
            (r"C:\shop",  "/tmp/a",         "/tmp/a"),
            ("/c/shop",   "C:/docs",        "C:/docs"),
            ("",          "C:/docs",        "C:/docs"),
            ("/shop",     "/c/docs",        "/c/docs"),
        ];
        for (directory, path, expected) in cases {
            let joined = join(Path::new(directory), Path::new(path));
            assert_eq!(joined.as_os_str(), expected, "{path} in {directory}");
        }
    }
}
