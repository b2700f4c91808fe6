//! Works on paths as text, without asking the file system.

use std::path::{Component, Path, PathBuf};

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
}
