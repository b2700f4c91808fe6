//! A process that has a root directory of its own, as in a container on Linux. Elsewhere there is none.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use super::Pid;

/// As many links as the kernel follows.
const MAX_LINKS: usize = 40;

#[derive(Debug)]
pub struct Container {
    /// Its root as it is reached from here.
    root: PathBuf,
    /// Each of its mount points, the longest first, with the same directory's path here if it has one.
    mounts: Vec<(PathBuf, Option<PathBuf>)>,
}

pub struct Mount {
    device: String,
    /// Which directory of the device is mounted.
    source: PathBuf,
    point: PathBuf,
}

impl Container {
    /// `None` for a process that has our root, or that we may not inspect.
    pub fn of(pid: Pid) -> Option<Self> {
        static OURS: LazyLock<Option<(u64, u64)>> =
            LazyLock::new(|| identity(Path::new("/proc/self/root/")));
        let root = PathBuf::from(format!("/proc/{pid}/root/"));
        let ours = (*OURS)?;
        identity(&root).filter(|theirs| *theirs != ours)?;
        let read = |process: &str| {
            mounts(&String::from_utf8_lossy(
                &fs::read(format!("/proc/{process}/mountinfo")).unwrap_or_default(),
            ))
        };
        let own = read("self");
        let shared = |theirs: &Mount| {
            let same_device = own.iter().filter(|mount| mount.device == theirs.device);
            let mut paths = same_device.filter_map(|mount| {
                Some(
                    mount
                        .point
                        .join(theirs.source.strip_prefix(&mount.source).ok()?)
                        .components()
                        .collect::<PathBuf>(),
                )
            });
            paths.find(|path| {
                identity(path)
                    .is_some_and(|here| Some(here) == identity(&within(&root, &theirs.point)))
            })
        };
        let mut mounts: Vec<_> = read(&pid.to_string())
            .iter()
            .rev()
            .map(|mount| (mount.point.clone(), shared(mount)))
            .collect();
        mounts.sort_by_key(|(point, _)| std::cmp::Reverse(point.as_os_str().len()));
        Some(Self { root, mounts })
    }

    /// The path here of one of its absolute paths: in a directory that it shares with us, or else under its root.
    pub fn on_host(&self, path: &Path) -> PathBuf {
        let inside = within(&self.root, path);
        let real = Path::new("/").join(inside.strip_prefix(&self.root).unwrap_or(path));
        match self
            .mounts
            .iter()
            .find_map(|(point, shared)| Some((shared, real.strip_prefix(point).ok()?)))
        {
            Some((Some(shared), below)) => shared.join(below).components().collect(),
            _ => inside,
        }
    }

    /// The reverse of [`Self::on_host`].
    pub fn inside(&self, path: &Path) -> Option<PathBuf> {
        let shared = self.mounts.iter().filter_map(|(point, shared)| {
            Some(point.join(path.strip_prefix(shared.as_ref()?).ok()?))
        });
        shared
            .chain(
                path.strip_prefix(&self.root)
                    .map(|below| Path::new("/").join(below)),
            )
            .next()
    }
}

/// A path under `/proc/PID/root` with its links followed as that process would, so that none leads out. `None` for any other.
pub fn confined(path: &Path) -> Option<PathBuf> {
    let mut parts = path.strip_prefix("/proc").ok()?.iter();
    let pid = Pid::parse(parts.next()?.to_str()?)
        .filter(|_| parts.next().is_some_and(|part| part == "root"))?;
    Some(within(
        Path::new(&format!("/proc/{pid}/root/")),
        parts.as_path(),
    ))
}

fn within(root: &Path, path: &Path) -> PathBuf {
    let (mut real, mut rest, mut links) = (PathBuf::new(), path.to_owned(), 0);
    while let Some(part) = rest.components().next() {
        let mut after: PathBuf = rest.components().skip(1).collect();
        match part {
            Component::RootDir => real.clear(),
            Component::ParentDir => _ = real.pop(),
            Component::Normal(name) => match fs::read_link(root.join(&real).join(name)) {
                // No file has an empty byte in its name, so a loop leads nowhere.
                Ok(_) if links == MAX_LINKS => return root.join("\0"),
                Ok(target) => (after, links) = (target.join(after), links + 1),
                Err(_) => real.push(name),
            },
            _ => {}
        }
        rest = after;
    }
    root.join(real)
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path)
        .ok()
        .map(|found| (found.dev(), found.ino()))
}

/// Parses a `mountinfo`.
pub fn mounts(table: &str) -> Vec<Mount> {
    let path = |field: &str| {
        field
            .replace(r"\040", " ")
            .replace(r"\011", "\t")
            .replace(r"\012", "\n")
            .replace(r"\134", r"\")
            .into()
    };
    let mount = |line: &str| match line.split(' ').collect::<Vec<_>>()[..] {
        [_, _, device, source, point, ..] => Some(Mount {
            device: device.to_owned(),
            source: path(source),
            point: path(point),
        }),
        _ => None,
    };
    table.lines().filter_map(mount).collect()
}

/// The pid that a process has in its own namespace, if that is not ours.
pub fn inner_pid(pid: Pid) -> Option<Pid> {
    let status = fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    Pid::parse(
        status
            .lines()
            .find_map(|line| line.strip_prefix("NSpid:"))?
            .split_whitespace()
            .skip(1)
            .last()?,
    )
}

/// Whether we are in the first pid namespace, from which every process of this kernel can be seen.
pub fn sees_all() -> bool {
    const FIRST: u64 = 0xEFFF_FFFC;
    identity(Path::new("/proc/self/ns/pid")).is_some_and(|(_, inode)| inode == FIRST)
        && Path::new("/proc/1/stat").exists()
}

/// Whether Docker, Podman or the like has run since the machine started.
pub fn has_runtime(user_directory: Option<PathBuf>) -> bool {
    let has = |directory: PathBuf| {
        ["docker.sock", "containerd", "libpod"]
            .iter()
            .any(|name| directory.join(name).exists())
    };
    cfg!(target_os = "linux") && (has("/run".into()) || user_directory.is_some_and(has))
}

/// Whether a machine's id, as Claude Code records it, is this one's.
pub fn is_this_machine(id: &str) -> bool {
    !id.is_empty() && fs::read_to_string("/etc/machine-id").is_ok_and(|own| own.trim() == id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_link_leads_out_of_the_root() {
        let root = tempfile::tempdir().unwrap();
        for (name, target) in [
            ("absolute", "/etc"),
            ("upward", "../../../etc"),
            ("loop", "loop"),
        ] {
            std::os::unix::fs::symlink(target, root.path().join(name)).unwrap();
            let reached = within(root.path(), &Path::new("/").join(name).join("passwd"));
            assert!(
                reached.starts_with(root.path()) && !reached.exists(),
                "{}",
                reached.display()
            );
        }
    }
}
