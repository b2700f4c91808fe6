//! A real process that stands in for an agent, and does what it is told: see `tests/stand_in`.

use std::collections::BTreeMap;
use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, UNIX_EPOCH};

use jiff::Timestamp;

use super::system::{self, DoorListener, DoorStream};
use super::{Outcome, PATIENCE, PROGRAM, ROOT, Value, World, eventually, json, kernel, lines};

const NAME: &str = "stand-in";
const SOCKET_VARIABLE: &str = "STAND_IN_SOCKET";

static BUILT: LazyLock<PathBuf> = LazyLock::new(|| example(NAME, "tests/stand_in"));

/// `cargo test` builds the examples, but `cargo test --test cli` does not.
pub fn example(name: &str, source: &str) -> PathBuf {
    let profile = Path::new(PROGRAM).parent().unwrap();
    let built = profile.join("examples").join(format!("{name}{EXE_SUFFIX}"));
    let modified = |path: &Path| path.metadata().and_then(|file| file.modified()).ok();
    let mut sources = walkdir::WalkDir::new(Path::new(ROOT).join(source))
        .into_iter()
        .flatten();
    if sources.any(|source| modified(&built) < modified(source.path())) {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["build", "--example", name, "--target-dir"])
            .arg(profile.parent().unwrap());
        cargo
            .args(profile.ends_with("release").then_some("--release"))
            .current_dir(ROOT);
        Outcome::from(cargo.output().unwrap()).exits(0);
    }
    std::path::absolute(built).unwrap()
}

pub struct StandIn {
    pub pid: u32,
    /// `None` for one that another stand-in started.
    child: Option<Child>,
    is_killed: bool,
    connection: BufReader<DoorStream>,
    variables: BTreeMap<String, String>,
    home: PathBuf,
}

impl World {
    /// A process in `shop` that looks like no agent.
    pub fn process(&self) -> StandIn {
        self.program(NAME, NAME)
    }

    /// A process in `shop` that runs a file called `executable`. Its command line starts with its name.
    pub fn program(&self, executable: &str, command_line: &str) -> StandIn {
        let (door, mut words) = (Door::new(), command_line.split_whitespace());
        let mut command = self.command(installed(&self.home, executable));
        system::set_name(&mut command, words.next().unwrap());
        command.args(words).env(SOCKET_VARIABLE, &door.address);
        let child = command.stdout(Stdio::null()).spawn().unwrap();
        door.admit(child.id(), Some(child), &self.home)
    }
}

impl StandIn {
    /// Like [`World::process`], as its child.
    pub fn child(&mut self) -> Self {
        self.child_program(NAME, NAME)
    }

    /// Like [`World::program`], as its child.
    pub fn child_program(&mut self, executable: &str, command_line: &str) -> Self {
        let (door, mut variables) = (Door::new(), json!(self.variables));
        variables[SOCKET_VARIABLE] = json!(door.address);
        let words: Vec<_> = command_line.split_whitespace().collect();
        let executable = installed(&self.home, executable);
        let pid = self
            .ask(json!({"do": "start", "executable": executable, "words": words, "variables": variables}));
        door.admit(pid.as_u64().unwrap() as u32, None, &self.home)
    }

    /// Makes a child that is still a copy of it, as each command is for an instant.
    pub fn fork(&mut self) -> u32 {
        self.ask(json!({"do": "fork"})).as_u64().unwrap() as u32
    }

    /// Runs a script in a shell below it, as an agent's tool does. `$SQ` is the program.
    #[track_caller]
    pub fn sh(&mut self, script: &str) -> Outcome {
        let request = json!({"do": "run", "script": script, "variables": self.variables});
        let (code, stdout, stderr) = serde_json::from_value(self.ask(request)).unwrap();
        let outcome = Outcome {
            code,
            stdout,
            stderr,
        };
        outcome.within(&self.home)
    }

    /// Like [`Self::sh`], and on Unix neither this script nor one before it may take `bytes` of memory.
    #[track_caller]
    pub fn sh_within(&mut self, bytes: u64, script: &str) -> Outcome {
        if cfg!(windows) {
            return self.sh(script);
        }
        self.ask(json!({"do": "limit", "bytes": bytes}));
        let outcome = self.sh(script);
        let peak = self.ask(json!({"do": "measure"})).as_u64().unwrap();
        assert!(peak < bytes, "`{script}` took {peak} bytes");
        outcome
    }

    /// Sets a variable for all that it starts from now on.
    pub fn export(&mut self, name: &str, value: impl ToString) {
        self.variables.insert(name.to_owned(), value.to_string());
    }

    /// Changes its working directory.
    pub fn enter(&mut self, directory: &Path) {
        self.ask(json!({"do": "enter", "path": directory}));
    }

    /// Holds a file open for appending, and creates it if need be.
    pub fn open(&mut self, path: &Path) {
        self.append(path, "");
    }

    /// Appends to a file, which stays open.
    pub fn append(&mut self, path: &Path, text: &str) {
        self.ask(json!({"do": "append", "path": path, "text": text}));
    }

    pub fn append_lines(&mut self, path: &Path, rows: &[Value]) {
        self.append(path, &lines(rows));
    }

    /// Holds a file open with an exclusive lock.
    pub fn lock(&mut self, path: &Path) {
        self.ask(json!({"do": "lock", "path": path}));
    }

    /// Lets go of a file, and of its lock.
    pub fn close(&mut self, path: &Path) {
        self.ask(json!({"do": "close", "path": path}));
    }

    /// Listens on a free TCP port of the loopback address.
    pub fn listen(&mut self) -> u16 {
        self.ask(json!({"do": "listen"})).as_u64().unwrap() as u16
    }

    /// Listens on a Unix socket.
    pub fn bind(&mut self, path: &Path) {
        self.ask(json!({"do": "bind", "path": path}));
    }

    /// Connects to the socket that `server` has opened last. Its `address` is a port or a path.
    pub fn connect(&mut self, server: &mut Self, address: impl ToString) {
        self.ask(json!({"do": "connect", "address": address.to_string()}));
        server.ask(json!({"do": "accept"}));
    }

    /// Gets a controlling terminal of its own, which later children share, and returns the device's path.
    pub fn take_terminal(&mut self) -> String {
        self.ask(json!({"do": "take a terminal"}))
            .as_str()
            .unwrap()
            .to_owned()
    }

    /// When it started, by the kernel. A log that begins then fits it, however slow the test is.
    pub fn started(&self) -> Timestamp {
        kernel::started(self.pid)
    }

    /// Dates a file as if the process before this one had written it, just before a quick restart.
    pub fn date_before_start(&self, path: &Path) {
        let written = self.started() - Duration::from_millis(300);
        let file = fs::File::options().write(true).open(path).unwrap();
        let since_epoch = written.as_duration().unsigned_abs();
        file.set_modified(UNIX_EPOCH + since_epoch).unwrap();
    }

    /// Sends a signal, and waits until the process is in `state`, as `ps` writes it.
    pub fn signal(&self, signal: &str, state: &str) {
        system::send_signal(self.pid, signal);
        eventually(|| kernel::state(self.pid).filter(|now| now == state));
    }

    /// Returns once it has ended. Its children stay.
    pub fn kill(&mut self) {
        if std::mem::replace(&mut self.is_killed, true) {
            return;
        }
        if let Some(child) = &mut self.child {
            child.kill().unwrap();
            child.wait().unwrap();
        } else {
            system::send_signal(self.pid, "SIGKILL");
            eventually(|| {
                kernel::state(self.pid)
                    .is_none_or(|state| state == "Z")
                    .then_some(())
            });
        }
    }

    #[track_caller]
    fn ask(&mut self, request: Value) -> Value {
        self.connection
            .get_mut()
            .write_all(format!("{request}\n").as_bytes())
            .unwrap();
        let mut line = String::new();
        let read = self.connection.read_line(&mut line);
        assert!(matches!(read, Ok(1..)), "no reply to {request}: {read:?}");
        let mut reply: Value = serde_json::from_str(&line).unwrap();
        assert!(reply["error"].is_null(), "{request}: {reply}");
        reply["ok"].take()
    }
}

impl Drop for StandIn {
    /// One that another stand-in started ends by itself, once its connection closes.
    fn drop(&mut self) {
        if self.child.is_some() {
            self.kill();
        }
    }
}

/// The stand-in's file under another name.
fn installed(home: &Path, name: &str) -> PathBuf {
    if name == NAME {
        return BUILT.clone();
    }
    let copy = home.join("bin").join(format!("{name}{EXE_SUFFIX}"));
    if !copy.exists() {
        std::fs::create_dir_all(home.join("bin")).unwrap();
        system::copy_program(&BUILT, &copy);
    }
    copy
}

/// The socket at which a new stand-in reports.
struct Door {
    address: String,
    listener: DoorListener,
    _directory: tempfile::TempDir,
}

impl Door {
    fn new() -> Self {
        let (directory, path) = system::temporary_directory();
        let (listener, address) = system::open_door(&path);
        Self {
            address,
            listener,
            _directory: directory,
        }
    }

    fn admit(self, pid: u32, child: Option<Child>, home: &Path) -> StandIn {
        self.listener.set_nonblocking(true).unwrap();
        let (stream, _) = eventually(|| self.listener.accept().ok());
        stream.set_nonblocking(false).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        let connection = BufReader::new(stream);
        StandIn {
            pid,
            child,
            is_killed: false,
            connection,
            variables: BTreeMap::new(),
            home: home.into(),
        }
    }
}
