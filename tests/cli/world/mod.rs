//! A temporary home, in which a test arranges sessions and then runs the program.

mod outcome;
mod process;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use jiff::Timestamp;
pub use outcome::{Outcome, Stream, assert_has, column};
pub use process::StandIn;
pub use serde_json::{Value, json};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_squadrant");

pub struct World {
    pub home: PathBuf,
    /// A git repository called `shop`, and the directory that the program runs in.
    pub shop: PathBuf,
    _directory: tempfile::TempDir,
}

/// A stand-in for Claude Code, with its record and socket.
pub struct Claude {
    pub process: StandIn,
    pub record: Value,
    pub path: PathBuf,
}

impl World {
    pub fn new() -> Self {
        // A socket's path must be short, and TMPDIR may not be.
        let directory = tempfile::tempdir_in("/tmp").unwrap();
        let home = directory.path().canonicalize().unwrap();
        let world = Self { shop: home.join("shop"), home, _directory: directory };
        world.repository("shop");
        world
    }

    pub fn repository(&self, relative: &str) -> PathBuf {
        self.write(&format!("{relative}/.git/HEAD"), "ref: refs/heads/main\n");
        self.home.join(relative)
    }

    /// A linked worktree of `shop`, as `git worktree add` leaves it.
    pub fn worktree(&self, relative: &str, branch: &str) -> PathBuf {
        let git_dir = format!("shop/.git/worktrees/{branch}");
        self.write(&format!("{git_dir}/HEAD"), format!("ref: refs/heads/{branch}\n"));
        self.write(&format!("{git_dir}/commondir"), "../..\n");
        self.write(&format!("{relative}/.git"), format!("gitdir: {}/{git_dir}\n", self.home.display()));
        self.home.join(relative)
    }

    pub fn directory(&self, relative: &str) -> PathBuf {
        fs::create_dir_all(self.home.join(relative)).unwrap();
        self.home.join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.home.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn write_lines(&self, relative: &str, rows: &[Value]) -> PathBuf {
        self.write(relative, rows.iter().map(|row| format!("{row}\n")).collect::<String>())
    }

    pub fn socket(&self, name: &str) -> PathBuf {
        let path = self.home.join(name);
        UnixListener::bind(&path).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        path
    }

    pub fn process(&self) -> StandIn {
        StandIn::start(self.command("/bin/sh"), &self.home)
    }

    /// An idle, live session in `shop`, unless `fields` say otherwise.
    pub fn claude(&self, name: &str, fields: Value) -> Claude {
        self.claude_in(self.process(), name, fields)
    }

    pub fn claude_in(&self, process: StandIn, name: &str, fields: Value) -> Claude {
        let pid = process.pid;
        let record = json!({
            "pid": pid, "sessionId": format!("{pid:08x}-0000-4000-8000-000000000000"), "name": name, "cwd": self.shop,
            "procStart": process.start_ticks(), "startedAt": ago(0), "updatedAt": ago(0), "statusUpdatedAt": ago(0),
            "status": "idle", "kind": "interactive", "version": "2.1.358",
            "messagingSocketPath": self.socket(&format!("{pid}.sock")),
        });
        let mut claude =
            Claude { process, record, path: self.directory(".claude/sessions").join(format!("{pid}.json")) };
        claude.update(fields);
        claude
    }

    /// Writes a Claude session's transcript where Claude would.
    pub fn transcript(&self, claude: &Claude, rows: &[Value]) -> PathBuf {
        let slug = claude.text("cwd").replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.write_lines(&format!(".claude/projects/{slug}/{}.jsonl", claude.text("sessionId")), rows)
    }

    /// An Autohand record for `pid`, working in `shop`, unless `fields` say otherwise.
    pub fn autohand(&self, pid: u32, id: &str, fields: Value) -> PathBuf {
        let record = json!({
            "version": 1, "pid": pid, "sessionId": id, "workspaceRoot": self.shop, "projectName": "shop", "model": "m1",
            "mode": "interactive", "status": "working", "startedAt": iso(600), "updatedAt": iso(0),
            "messageCount": 4, "contextPercent": 62.5, "tokensUsed": 100,
        });
        self.write(&format!(".autohand/active-agents/{id}.json"), merged(record, fields).to_string())
    }

    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("PATH", "/usr/bin:/bin").env("SQ", PROGRAM);
        command.current_dir(&self.shop).stdin(Stdio::null());
        command
    }

    /// Runs a shell script, in which `$SQ` is the program.
    pub fn sh(&self, script: &str) -> Outcome {
        self.command("/bin/sh").args(["-c", script]).output().unwrap().into()
    }

    /// Runs the program. The arguments are written as in a shell.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.sh(&format!("exec $SQ {arguments}"))
    }

    pub fn spawn(&self, arguments: &str) -> Stream {
        Stream::start(self.command("/bin/sh").args(["-c", &format!("exec $SQ {arguments}")]))
    }

    /// Every column of a listing that gives no warning.
    pub fn rows(&self, arguments: &str) -> Vec<Value> {
        self.run(&format!("sessions --json --long {arguments}")).quiet().rows()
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

impl Claude {
    pub fn update(&mut self, fields: Value) {
        self.record = merged(self.record.take(), fields);
        fs::write(&self.path, self.record.to_string()).unwrap();
    }

    pub fn text(&self, field: &str) -> &str {
        self.record[field].as_str().unwrap()
    }
}

/// `base` with `fields` over it. A null removes a field.
pub fn merged(mut base: Value, fields: Value) -> Value {
    let object = base.as_object_mut().unwrap();
    object.extend(fields.as_object().unwrap().clone());
    object.retain(|_, value| !value.is_null());
    base
}

pub fn ago(seconds: i64) -> i64 {
    Timestamp::now().as_millisecond() - seconds * 1000
}

pub fn iso(seconds_ago: i64) -> String {
    Timestamp::from_millisecond(ago(seconds_ago)).unwrap().to_string()
}

pub fn age_file(path: &Path, seconds: u64) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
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

/// The row that Claude logs after a successful write.
pub fn wrote(path: impl AsRef<Path>) -> Value {
    json!({"type": "user", "timestamp": iso(0), "toolUseResult": {"type": "create", "filePath": path.as_ref()},
        "message": {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}})
}
