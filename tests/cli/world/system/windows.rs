//! The parts of the tests' world that are Windows' own. What Windows lacks panics, so a test that needs it is marked as
//! ignored there.

#![allow(unsafe_code)]

#[path = "../../../stand_in/small_shell.rs"]
mod small_shell;

use std::fs::{self, File};
use std::net::Ipv4Addr;
pub use std::net::{TcpListener as DoorListener, TcpStream as DoorStream};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, io, ptr};

use windows_sys::Win32::Foundation::{CloseHandle, FALSE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_BACKUP_SEMANTICS, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::CreateNamedPipeW;
use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};

use self::small_shell::Shell;
use crate::world::World;

/// The path has no short names, and no `\\?\` before it.
pub fn temporary_directory() -> (tempfile::TempDir, PathBuf) {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().canonicalize().unwrap();
    let path = path.to_str().unwrap().trim_start_matches(r"\\?\").into();
    (directory, path)
}

/// Sets the variables without which no program runs. Only git is on the `PATH`.
pub fn set_basic_variables(command: &mut Command, home: &Path) {
    let path = env::var_os("PATH").unwrap();
    let with_git = env::split_paths(&path).find(|directory| directory.join("git.exe").exists());
    command
        .env("PATH", with_git.expect("the tests need git"))
        .env("SystemRoot", env::var_os("SystemRoot").unwrap())
        .env("USERPROFILE", home);
}

pub fn run_script(shell: Command, script: &str) -> Output {
    Shell::like(&shell).run(script)
}

pub fn script_as_command(shell: Command, script: &str) -> Command {
    Shell::like(&shell).program(script)
}

/// The first word of a command line is the executable's path on Windows.
pub fn set_name(_command: &mut Command, _name: &str) {}

pub fn copy_program(from: &Path, to: &Path) {
    fs::copy(from, to).unwrap();
}

pub fn user_id() -> Option<u32> {
    None
}

pub fn send_signal(pid: u32, signal: &str) {
    assert_eq!(signal, "SIGKILL", "Windows has no signals");
    // SAFETY: the calls take no pointer, and the handle is closed once.
    unsafe {
        let process = OpenProcess(PROCESS_TERMINATE, FALSE, pid);
        assert_ne!(TerminateProcess(process, 1), FALSE);
        CloseHandle(process);
    }
}

pub fn symlink(_target: impl AsRef<Path>, _link: impl AsRef<Path>) -> io::Result<()> {
    panic!("Wine makes no symbolic links, and Windows only for an administrator")
}

pub fn fifo(_path: &Path) {
    panic!("Windows has no FIFOs")
}

pub fn set_mode(_path: impl AsRef<Path>, _mode: u32) {
    panic!("Windows has no permission bits")
}

/// The socket at which a new stand-in reports, and its address.
pub fn open_door(_directory: &Path) -> (DoorListener, String) {
    let listener = DoorListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let address = listener.local_addr().unwrap().to_string();
    (listener, address)
}

impl World {
    /// A named pipe, which stays until the last test has ended. It takes one client.
    pub fn socket(&self, name: &str) -> PathBuf {
        let world = self.home.file_name().unwrap().display();
        let path = PathBuf::from(format!(r"\\.\pipe\LOCAL\{world}\{name}"));
        let wide: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
        // SAFETY: the name ends in a NUL.
        let pipe = unsafe {
            CreateNamedPipeW(
                wide.as_ptr(),
                PIPE_ACCESS_DUPLEX,
                0,
                1,
                0,
                0,
                0,
                ptr::null(),
            )
        };
        assert_ne!(pipe, INVALID_HANDLE_VALUE, "{}", io::Error::last_os_error());
        path
    }

    pub fn on_terminal(&self, _width: u16, _script: &str) -> String {
        panic!("the tests have no terminal on Windows")
    }
}

/// Until this is dropped, a file or folder is open and shared with nobody.
pub struct Unreadable {
    _held: File,
}

impl Unreadable {
    /// Wine and Windows word the cause differently.
    pub const CAUSE: &str = "warning: ";

    pub fn new(_world: &World, path: &Path) -> Self {
        let mut options = File::options();
        options
            .read(true)
            .share_mode(0)
            .custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
        Self {
            _held: options.open(path).unwrap(),
        }
    }
}
