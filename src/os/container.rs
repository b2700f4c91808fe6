//! Translates the paths and pids of a process in a container. Only Linux has such processes.
//!
//! "The host" is the file system as this program sees it.

use std::cmp::Reverse;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use super::Pid;
use super::files::{self, FileId, MAX_LINKS};

/// A name that no file can have. A loop of links resolves to it, so that opening the path fails.
const IMPOSSIBLE_NAME: &str = "\0";

/// The file system of a process that has a root directory of its own.
#[derive(Debug)]
pub struct Container {
    /// The container's root as the host reaches it: `/proc/PID/root/`.
    root: PathBuf,
    /// The longest mount point comes first, so the first that matches a path is the one in effect.
    mounts: Vec<ContainerMount>,
}

#[derive(Debug)]
struct ContainerMount {
    /// The mount point inside the container.
    point: PathBuf,
    /// The path of the same directory on the host, if the two share it.
    host_path: Option<PathBuf>,
}

/// A line of `/proc/PID/mountinfo`.
pub struct Mount {
    device: String,
    /// The directory within the device that is mounted, which `proc(5)` calls the mount's root.
    directory: PathBuf,
    point: PathBuf,
}

impl Container {
    /// The container of a process. `None` if the process has our root, or we may not inspect it.
    pub fn for_process(pid: Pid) -> Option<Self> {
        static HOST_ROOT: LazyLock<Option<FileId>> =
            LazyLock::new(|| FileId::at(Path::new("/proc/self/root/")));

        if !cfg!(target_os = "linux") {
            return None;
        }
        let host_root = (*HOST_ROOT)?;
        let root = root_directory(pid);
        if FileId::at(&root)? == host_root {
            return None;
        }
        let host_mounts = read_mounts("/proc/self/mountinfo");
        let mut mounts = Vec::new();
        // A later mount hides an earlier one at the same point, and the sort below is stable.
        for mount in read_mounts(&format!("/proc/{pid}/mountinfo"))
            .into_iter()
            .rev()
        {
            mounts.push(ContainerMount {
                host_path: find_on_host(&mount, &root, &host_mounts),
                point: mount.point,
            });
        }
        mounts.sort_by_key(|mount| Reverse(mount.point.as_os_str().len()));
        Some(Self { root, mounts })
    }

    /// Translates an absolute path of the container for the host. The result is in a directory that
    /// both share, or else under the container's root.
    pub fn to_host_path(&self, path: &Path) -> PathBuf {
        let under_root = resolve_under_root(&self.root, path);
        let resolved = Path::new("/").join(under_root.strip_prefix(&self.root).unwrap_or(path));
        for mount in &self.mounts {
            if let Ok(below) = resolved.strip_prefix(&mount.point) {
                return match &mount.host_path {
                    Some(host_path) => join_without_trailing_slash(host_path, below),
                    None => under_root,
                };
            }
        }
        under_root
    }

    /// Translates a path of the host for the container: the reverse of [`Self::to_host_path`].
    pub fn to_container_path(&self, path: &Path) -> Option<PathBuf> {
        for mount in &self.mounts {
            if let Some(host_path) = &mount.host_path
                && let Ok(below) = path.strip_prefix(host_path)
            {
                return Some(mount.point.join(below));
            }
        }
        let below = path.strip_prefix(&self.root).ok()?;
        Some(Path::new("/").join(below))
    }
}

fn root_directory(pid: Pid) -> PathBuf {
    PathBuf::from(format!("/proc/{pid}/root/"))
}

/// Finds where the host has the directory that the container at `root` has mounted.
fn find_on_host(mount: &Mount, root: &Path, host_mounts: &[Mount]) -> Option<PathBuf> {
    for host_mount in host_mounts {
        if host_mount.device != mount.device {
            continue;
        }
        let Ok(below) = mount.directory.strip_prefix(&host_mount.directory) else {
            continue;
        };
        let candidate = join_without_trailing_slash(&host_mount.point, below);
        if let Some(id) = FileId::at(&candidate)
            && FileId::at(&resolve_under_root(root, &mount.point)) == Some(id)
        {
            return Some(candidate);
        }
    }
    None
}

/// A plain `join` would add a slash for an empty `below`.
fn join_without_trailing_slash(directory: &Path, below: &Path) -> PathBuf {
    directory.join(below).components().collect()
}

/// Resolves the links in a path under `/proc/PID/root` as that process would, so that none leads
/// out of its root. `None` for any other path.
pub fn resolve_if_in_container(path: &Path) -> Option<PathBuf> {
    let mut parts = path.strip_prefix("/proc").ok()?.iter();
    let pid = Pid::parse(parts.next()?.to_str()?)?;
    if parts.next()? != "root" {
        return None;
    }
    Some(resolve_under_root(&root_directory(pid), parts.as_path()))
}

/// Resolves the links and `..` in `path` as if `root` were `/`. The result starts with `root`.
fn resolve_under_root(root: &Path, path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    let mut remaining = path.to_owned();
    let mut links_followed = 0;
    while let Some(part) = remaining.components().next() {
        let mut after_part: PathBuf = remaining.components().skip(1).collect();
        match part {
            Component::RootDir => resolved.clear(),
            Component::ParentDir => {
                resolved.pop();
            }
            Component::Normal(name) => match fs::read_link(root.join(&resolved).join(name)) {
                Ok(_) if links_followed == MAX_LINKS => return root.join(IMPOSSIBLE_NAME),
                Ok(target) => {
                    after_part = target.join(after_part);
                    links_followed += 1;
                }
                Err(_) => resolved.push(name),
            },
            Component::CurDir | Component::Prefix(_) => {}
        }
        remaining = after_part;
    }
    root.join(resolved)
}

fn read_mounts(mountinfo_path: &str) -> Vec<Mount> {
    let table = fs::read(mountinfo_path).unwrap_or_default();
    parse_mounts(&String::from_utf8_lossy(&table))
}

/// Parses the text of a `mountinfo` file. Public for the fuzzer.
pub fn parse_mounts(table: &str) -> Vec<Mount> {
    table.lines().filter_map(parse_mount).collect()
}

fn parse_mount(line: &str) -> Option<Mount> {
    let fields: Vec<_> = line.split(' ').collect();
    let [_id, _parent_id, device, directory, point, ..] = fields[..] else {
        return None;
    };
    Some(Mount {
        device: device.to_owned(),
        directory: unescape_path(directory),
        point: unescape_path(point),
    })
}

/// Reads a path in a table of mounts, where the kernel writes these four characters in octal.
pub(super) fn unescape_path(field: &str) -> PathBuf {
    field
        .replace(r"\040", " ")
        .replace(r"\011", "\t")
        .replace(r"\012", "\n")
        .replace(r"\134", r"\")
        .into()
}

/// The pid that a process has in its own namespace. `None` if that namespace is ours.
pub fn inner_pid(pid: Pid) -> Option<Pid> {
    let status = fs::read(format!("/proc/{pid}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    // The line has a pid for each namespace, from ours inwards.
    let pids = status
        .lines()
        .find_map(|line| line.strip_prefix("NSpid:"))?;
    let innermost = pids.split_whitespace().skip(1).last()?;
    Pid::parse(innermost)
}

/// Whether we are in the initial pid namespace, from which every process can be seen.
pub fn sees_all_processes() -> bool {
    /// `PROC_PID_INIT_INO` in the kernel's source.
    const INITIAL_NAMESPACE_INODE: u64 = 0xEFFF_FFFC;

    let Ok(namespace) = fs::metadata("/proc/self/ns/pid") else {
        return false;
    };
    files::inode(&namespace) == INITIAL_NAMESPACE_INODE && Path::new("/proc/1/stat").exists()
}

/// Whether Docker, Podman or the like has run since the machine started. `user_directory` is
/// `XDG_RUNTIME_DIR`.
pub fn has_runtime(user_directory: Option<PathBuf>) -> bool {
    if !cfg!(target_os = "linux") {
        return false;
    }
    has_runtime_files(Path::new("/run")) || user_directory.as_deref().is_some_and(has_runtime_files)
}

fn has_runtime_files(directory: &Path) -> bool {
    ["docker.sock", "containerd", "libpod"]
        .iter()
        .any(|name| directory.join(name).exists())
}

/// Whether a machine id, as Claude Code records it, is that of this machine.
pub fn is_this_machine(id: &str) -> bool {
    !id.is_empty() && fs::read_to_string("/etc/machine-id").is_ok_and(|ours| ours.trim() == id)
}

#[cfg(all(test, unix))]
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
            let path = Path::new("/").join(name).join("passwd");
            let reached = resolve_under_root(root.path(), &path);
            assert!(reached.starts_with(root.path()), "{}", reached.display());
            assert!(!reached.exists(), "{}", reached.display());
        }
    }
}
