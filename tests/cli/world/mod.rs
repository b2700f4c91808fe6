//! A temporary home, in which a test arranges sessions and then runs the program.

mod claude;
pub mod codex;
mod everyone;
pub mod gemini;
mod hook;
pub mod kernel;
pub mod more;
#[cfg(unix)]
mod neighbours;
pub mod newer;
pub mod opencode;
mod outcome;
pub mod pi;
mod process;
mod repository;
mod stream;
mod system;
mod talk;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

pub use claude::{Claude, wrote};
pub use hook::is_stop;
use jiff::Timestamp;
pub use outcome::{Outcome, assert_has, column};
pub use process::{StandIn, example};
pub use serde_json::{Value, json};
pub use stream::Stream;
pub use system::{Unreadable, fifo, send_signal, set_mode, symlink, user_id};
pub use talk::{AGENTS, Step, Talk, Tool, has_bash};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const PROGRAM: &str = env!("CARGO_BIN_EXE_squadrant");
/// No process has this pid.
pub const BAIT: &str = "2147483647.json";
/// Far less than a huge file, and far more than the program needs.
pub const MEMORY_CAP: u64 = 512 << 20;

pub struct World {
    pub home: PathBuf,
    /// A git repository called `shop`, and the directory that the program runs in.
    pub shop: PathBuf,
    _directory: tempfile::TempDir,
}

impl World {
    pub fn new() -> Self {
        #[cfg(unix)]
        neighbours::start();
        Self::empty()
    }

    fn empty() -> Self {
        let (directory, home) = system::temporary_directory();
        let world = Self {
            shop: home.join("shop"),
            home,
            _directory: directory,
        };
        world.repository("shop");
        world
    }

    /// An id or name that no other home has. Some agents' processes lead other tests to this one.
    pub fn unique(&self, prefix: &str) -> String {
        let home = self.home.file_name().unwrap().to_str().unwrap();
        format!("{prefix}_{}", &home[".tmp".len()..])
    }

    /// A path in the home, with this system's separators.
    pub fn path(&self, relative: &str) -> PathBuf {
        self.home.join(relative).components().collect()
    }

    pub fn repository(&self, relative: &str) -> PathBuf {
        self.git_dir(&format!("{relative}/.git"));
        self.path(relative)
    }

    /// The least that git takes for a repository's own directory.
    pub fn git_dir(&self, relative: &str) {
        self.write(&format!("{relative}/HEAD"), "ref: refs/heads/main\n");
        self.directory(&format!("{relative}/objects"));
        self.directory(&format!("{relative}/refs"));
    }

    /// A linked worktree of `shop`, as `git worktree add` leaves it.
    pub fn worktree(&self, relative: &str, branch: &str) -> PathBuf {
        let git_dir = format!("shop/.git/worktrees/{branch}");
        self.write(
            &format!("{git_dir}/HEAD"),
            format!("ref: refs/heads/{branch}\n"),
        );
        self.write(&format!("{git_dir}/commondir"), "../..\n");
        self.write(
            &format!("{relative}/.git"),
            format!("gitdir: {}/{git_dir}\n", self.home.display()),
        );
        self.path(relative)
    }

    pub fn directory(&self, relative: &str) -> PathBuf {
        fs::create_dir_all(self.path(relative)).unwrap();
        self.path(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// An executable shell script.
    pub fn script(&self, relative: &str, body: &str) -> PathBuf {
        let (text, path) = (
            self.write("script", format!("#!/bin/sh\n{body}\n")),
            self.write(relative, ""),
        );
        // A child of another test could inherit our descriptor of the file, which would make it busy.
        self.sh(&format!(
            "rm {0} && cp {1} {0} && chmod +x {0}",
            path.display(),
            text.display()
        ))
        .quiet();
        path
    }

    pub fn write_lines(&self, relative: &str, rows: &[Value]) -> PathBuf {
        self.write(relative, lines(rows))
    }

    /// An Autohand record for `pid`, working in `shop`, unless `fields` say otherwise.
    /// Its heartbeat lies ahead, so that it is fresh however slow the test is.
    pub fn autohand(&self, pid: u32, id: &str, fields: Value) -> PathBuf {
        let record = json!({
            "version": 1, "pid": pid, "sessionId": id, "workspaceRoot": self.shop, "projectName": "shop", "model": "m1",
            "mode": "interactive", "status": "working", "startedAt": iso(600), "updatedAt": iso(-3600),
            "messageCount": 4, "contextPercent": 62.5, "tokensUsed": 100,
        });
        self.write(
            &format!(".autohand/active-agents/{id}.json"),
            merged(record, fields).to_string(),
        )
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("HOME", &self.home)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("SQ", std::path::absolute(PROGRAM).unwrap());
        system::set_basic_variables(&mut command, &self.home);
        // No test reaches a network: every host is this home.
        command.env("SQUADRANT_SSH", "sh -c 'PATH=$PATH:${SQ%/*} exec sh' ssh");
        command.current_dir(&self.shop).stdin(Stdio::null());
        command
    }

    /// Runs a shell script, in which `$SQ` is the program.
    pub fn sh(&self, script: &str) -> Outcome {
        let output = system::run_script(self.command("/bin/sh"), script);
        Outcome::from(output).within(&self.home)
    }

    /// Runs the program. The arguments are written as in a shell.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.sh(&format!("exec $SQ {arguments}"))
    }

    pub fn spawn(&self, arguments: &str) -> Stream {
        self.spawn_script(&format!("exec $SQ {arguments}"))
    }

    fn spawn_script(&self, script: &str) -> Stream {
        Stream::start(&mut system::script_as_command(
            self.command("/bin/sh"),
            script,
        ))
    }

    /// Spawns the program, and returns once it has taken its first look.
    /// It shows that by warning of a broken record, which is there only until then.
    #[track_caller]
    pub fn spawn_settled(&self, arguments: &str) -> Stream {
        self.spawn_script_settled(&format!("exec $SQ {arguments}"))
    }

    /// Like [`Self::spawn_settled`], for a script that runs the program.
    #[track_caller]
    pub fn spawn_script_settled(&self, script: &str) -> Stream {
        let bait = self.bait();
        let stream = self.spawn_script(script);
        while !stream.warning().contains(BAIT) {}
        fs::remove_file(bait).unwrap();
        stream
    }

    /// A broken record, which a look at Claude's sessions reports.
    pub fn bait(&self) -> PathBuf {
        let path = self.write(&format!(".claude/sessions/{BAIT}"), "[]");
        age_file(&path, 60);
        path
    }

    /// Every column of the sessions in this home. Once an agent's data directory exists, all its processes
    /// on the machine are found: the developer's and other tests' too.
    pub fn own_rows(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("sessions --json --long --cwd ~ {arguments}"))
            .exits(0)
            .rows()
    }

    /// Every column of the sessions in one process, by id. They need have no directory.
    pub fn rows_of(&self, process: &StandIn) -> Vec<Value> {
        let rows = self.run("--json --long --sort id").exits(0).rows();
        rows.into_iter()
            .filter(|row| row["pid"] == process.pid)
            .collect()
    }

    /// Every column of a listing that gives no warning.
    pub fn rows(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("sessions --json --long {arguments}"))
            .quiet()
            .rows()
    }

    pub fn names(&self, arguments: &str) -> Vec<String> {
        column(&self.rows(&format!("--sort name {arguments}")), "name")
    }

    #[track_caller]
    pub fn only_row(&self) -> Value {
        let [row] = self.rows("").try_into().expect("exactly one row");
        row
    }
}

/// A path from the root of the drive that the tests run on.
pub fn rooted(path: &str) -> PathBuf {
    std::path::absolute(path).unwrap()
}

/// The line with which a shell of this system runs `command` in `directory`.
pub fn line_in(directory: &Path, command: &str) -> String {
    let directory = directory.to_str().unwrap();
    if cfg!(windows) {
        let directory = directory.replace('\\', "/");
        return format!("Set-Location -LiteralPath '{directory}'; if ($?) {{ {command} }}");
    }
    format!("cd {directory} && {command}")
}

/// The flags for this machine, and for a host where there is a shell to play one.
pub const PLACES: &[&str] = if cfg!(unix) {
    &["", "--host box"]
} else {
    &[""]
};

/// Text with the separators that this system has in an absolute path.
pub fn native(text: &str) -> String {
    text.replace('/', std::path::MAIN_SEPARATOR_STR)
}

/// `base` with `fields` over it. A null removes a field.
pub fn merged(mut base: Value, fields: Value) -> Value {
    let object = base.as_object_mut().unwrap();
    object.extend(fields.as_object().unwrap().clone());
    object.retain(|_, value| !value.is_null());
    base
}

pub fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

pub fn append(path: &Path, contents: impl AsRef<[u8]>) {
    let mut file = fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .unwrap();
    file.write_all(contents.as_ref()).unwrap();
}

/// Pads a file to 4 GiB with zeros, which take no room.
pub fn huge(path: &Path) {
    fs::File::options()
        .create(true)
        .append(true)
        .open(path)
        .unwrap()
        .set_len(4 << 30)
        .unwrap();
}

pub fn ago(seconds: i64) -> i64 {
    Timestamp::now().as_millisecond() - seconds * 1000
}

pub fn time(seconds_ago: i64) -> Timestamp {
    Timestamp::from_millisecond(ago(seconds_ago)).unwrap()
}

pub fn iso(seconds_ago: i64) -> String {
    time(seconds_ago).to_string()
}

pub fn age_file(path: &Path, seconds: u64) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds))
        .unwrap();
}

/// Long enough for a loaded machine. It only ever runs out in a test that fails.
pub const PATIENCE: Duration = Duration::from_secs(30);

#[track_caller]
pub fn eventually<T>(mut probe: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(started.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(5));
    }
}
