//! The parts of the tests' world that are Unix's own.

use std::fs;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
pub use std::os::unix::fs::symlink;
use std::os::unix::net::UnixListener;
pub use std::os::unix::net::UnixStream as DoorStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use nix::sys::signal::{self, Signal};
use nix::unistd::{self, Pid};

use crate::world::{Outcome, World};

/// A socket's path must be short, and TMPDIR may not be.
pub fn temporary_directory() -> (tempfile::TempDir, PathBuf) {
    let directory = tempfile::tempdir_in("/tmp").unwrap();
    let path = directory.path().canonicalize().unwrap();
    (directory, path)
}

/// Sets the variables without which no program runs.
pub fn set_basic_variables(command: &mut Command, _home: &Path) {
    command.env("PATH", "/usr/bin:/bin");
}

pub fn run_script(mut shell: Command, script: &str) -> Output {
    shell.args(["-c", script]).output().unwrap()
}

pub fn script_as_command(mut shell: Command, script: &str) -> Command {
    shell.args(["-c", script]);
    shell
}

pub fn set_name(command: &mut Command, name: &str) {
    command.arg0(name);
}

/// If this process wrote the copy, another test's child could inherit it open, and Linux would not run it.
pub fn copy_program(from: &Path, to: &Path) {
    Outcome::from(Command::new("/bin/cp").arg(from).arg(to).output().unwrap()).quiet();
}

pub fn user_id() -> Option<u32> {
    Some(unistd::geteuid().as_raw())
}

/// `signal` is a name such as `SIGINT`.
pub fn send_signal(pid: u32, signal: &str) {
    let signal: Signal = signal.parse().unwrap();
    signal::kill(Pid::from_raw(pid.cast_signed()), signal).unwrap();
}

pub fn fifo(path: &Path) {
    unistd::mkfifo(path, nix::sys::stat::Mode::S_IRWXU).unwrap();
}

pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
    fs::set_permissions(path, fs::Permissions::from_mode(mode)).unwrap();
}

/// The socket at which a new stand-in reports, and its address.
pub fn open_door(directory: &Path) -> (DoorListener, String) {
    let path = directory.join("door");
    (
        UnixListener::bind(&path).unwrap(),
        path.to_str().unwrap().to_owned(),
    )
}

pub type DoorListener = UnixListener;

impl World {
    pub fn socket(&self, name: &str) -> PathBuf {
        let path = self.home.join(name);
        UnixListener::bind(&path).unwrap();
        set_mode(&path, 0o600);
        path
    }

    /// What a script that succeeds prints on a terminal of this width.
    pub fn on_terminal(&self, width: u16, script: &str) -> String {
        let size = nix::pty::Winsize {
            ws_row: 50,
            ws_col: width,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        let terminal = nix::pty::openpty(&size, None).unwrap();
        // Other tests' children may inherit the terminal, so its closing can't mark the end.
        let script = format!("trap 'echo END' EXIT; set -e; {script}");
        let mut shell = self.command("/bin/sh");
        let child = shell
            .args(["-c", &script])
            .stdout(terminal.slave)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut master, mut screen) = (fs::File::from(terminal.master), Vec::new());
        while !screen.ends_with(b"END\r\n") {
            let mut byte = [0];
            master.read_exact(&mut byte).unwrap();
            screen.extend(byte);
        }
        Outcome::from(child.wait_with_output().unwrap()).exits(0);
        String::from_utf8(screen)
            .unwrap()
            .replace("END\r\n", "")
            .replace('\r', "")
    }
}

/// Until this is dropped, a link to itself stands in place of a file or folder. Not even root can read that.
pub struct Unreadable {
    path: PathBuf,
    aside: PathBuf,
}

impl Unreadable {
    pub const CAUSE: &str = "symbolic links";

    pub fn new(world: &World, path: &Path) -> Self {
        let aside = world.home.join("aside");
        fs::rename(path, &aside).unwrap();
        symlink(path, path).unwrap();
        Self {
            path: path.to_owned(),
            aside,
        }
    }
}

impl Drop for Unreadable {
    fn drop(&mut self) {
        fs::remove_file(&self.path).unwrap();
        fs::rename(&self.aside, &self.path).unwrap();
    }
}
