//! Starts stand-in sessions in a temporary home and runs the real program over them.
//!
//! `cargo run --example demo` lists them. Arguments are passed on: `cargo run --example demo -- top`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode, Stdio};
use std::time::UNIX_EPOCH;
use std::{env, fs, iter};

use jiff::Timestamp;
use serde_json::{Value, json};

/// Set for the copy of this program that plays `squadrant`.
const AS_SQUADRANT: &str = "SQUADRANT_DEMO";

/// Set for a copy that plays a session, and only waits.
const AS_STAND_IN: &str = "SQUADRANT_DEMO_SESSION";

const DAY: i64 = 86_400;

struct Part {
    name: &'static str,
    project: &'static str,
    /// Seconds in its status.
    age: i64,
    prompt: &'static str,
    wrote: &'static [&'static str],
    /// A file that it wrote, with its text, and that has vanished since.
    lost: Option<(&'static str, &'static str)>,
    /// Its list of tasks, of which it has done the first.
    tasks: &'static [&'static str],
    /// The subject of a commit that it has made.
    committed: Option<&'static str>,
    state: State,
}

enum State {
    Asks(&'static str),
    Runs(&'static str),
    Failed(&'static str),
    Replied(&'static str),
    Crashed,
    /// It has exited after this reply.
    Left(&'static str),
}

/// What a part has unless it says otherwise.
const USUAL: Part = Part {
    name: "",
    project: "",
    age: 0,
    prompt: "",
    wrote: &[],
    lost: None,
    tasks: &[],
    committed: None,
    state: State::Crashed,
};

#[rustfmt::skip]
const CAST: &[Part] = &[
    Part { name: "fix-login", project: "shop", age: 150, state: State::Asks("rm -rf build && make test"),
        prompt: "The login form forgets the redirect after a wrong password. Fix it, and add a test.",
        wrote: &["src/auth/session.rs", "src/auth/form.rs", "tests/login.rs"],
        tasks: &["Keep the redirect", "Add a test", "Run the suite"], ..USUAL },
    Part { name: "bump-deps", project: "api", age: 20, state: State::Asks("git push origin main"),
        prompt: "Update the dependencies, and push if the tests pass.", wrote: &["Cargo.toml"], ..USUAL },
    Part { name: "search-index", project: "docs", age: 400, state: State::Failed("API Error: 429 rate limit exceeded"),
        prompt: "Rebuild the search index for the new pages.", ..USUAL },
    Part { name: "結帳修正", project: "shop", age: 40, state: State::Runs("cargo test checkout"),
        prompt: "結帳時的稅額算錯了,請修正。", wrote: &["src/checkout/tax.rs"],
        lost: Some(("tests/tax.rs", "#[test]\nfn rounds_up() {\n    assert_eq!(tax(199), 10);\n}\n")), ..USUAL },
    Part { name: "migrate-db", project: "api", age: 720, state: State::Runs("sqlx migrate run"),
        prompt: "Split the orders table by year.", wrote: &["migrations/0042_orders.sql"],
        tasks: &["Write the migration", "Run it", "Check the indexes", "Update the queries"], ..USUAL },
    Part { name: "release-notes", project: "docs", age: 7500, state: State::Replied("The notes are ready. Shall I open a pull request?"),
        prompt: "Write the release notes for 2.4.", wrote: &["CHANGELOG.md"], ..USUAL },
    Part { name: "crashed", project: "api", age: 600, state: State::Crashed, prompt: "Profile the slow query.", ..USUAL },
    Part { name: "cart-totals", project: "shop", age: 3000, prompt: "Fix the cart bug: a discount is applied twice.", wrote: &["src/cart.rs"],
        state: State::Left("The discount now applies once, and the tests pass.\n\nI did NOT run the migrations."),
        committed: Some("Test a cart with a discount"), ..USUAL },
    Part { name: "rate-limits", project: "api", age: DAY + 600, prompt: "Limit each key to 100 requests a minute, and say so in a header.",
        tasks: &["Count the requests", "Add the header"], state: State::Left("Each key now has a limit."), ..USUAL },
    Part { name: "dark-mode", project: "docs", age: 2 * DAY, prompt: "Add a dark mode.", state: State::Left("It follows the system."), ..USUAL },
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if env::var_os(AS_SQUADRANT).is_some() {
        return Ok(squadrant::main());
    }
    if env::var_os(AS_STAND_IN).is_some() {
        std::io::stdin().read_line(&mut String::new())?;
        return Ok(ExitCode::SUCCESS);
    }
    let (_directory, home) = system::temporary_home()?;
    for project in ["shop", "api", "docs"] {
        repository(&home, project)?;
    }
    let _stand_ins = CAST
        .iter()
        .zip(1..)
        .map(|(part, number)| start(&home, part, number))
        .collect::<Result<Vec<_>, _>>()?;
    let terminal = env::vars().filter(|(name, _)| is_passed_on(name));
    let mut program = Command::new(env::current_exe()?);
    system::set_name(&mut program, "squadrant");
    program
        .args(env::args_os().skip(1))
        .current_dir(home.join("code/shop"));
    let status = program
        .env_clear()
        .envs(terminal)
        .env("HOME", &home)
        .env("USERPROFILE", &home)
        .env(AS_SQUADRANT, "1")
        .status()?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

fn is_passed_on(variable: &str) -> bool {
    ["TERM", "NO_COLOR", "TZ", "PATH", "SYSTEMROOT"].contains(&variable.to_uppercase().as_str())
}

/// A repository in which the files that the sessions will change were committed long ago.
fn repository(home: &Path, project: &str) -> Result<(), Box<dyn Error>> {
    let root = home.join("code").join(project);
    let files = CAST
        .iter()
        .filter(|part| part.project == project)
        .filter_map(|part| part.wrote.first());
    files
        .into_iter()
        .try_for_each(|file| write(&root.join(file), OLD_TEXT))?;
    for words in [
        "init -b main",
        "add .",
        "-c user.name=demo -c user.email=demo@example.invalid commit -m start",
    ] {
        let mut git = Command::new("git");
        git.env_clear()
            .envs(env::vars().filter(|(name, _)| is_passed_on(name)))
            .env("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
        if !git
            .args(words.split(' '))
            .current_dir(&root)
            .output()?
            .status
            .success()
        {
            return Err(format!("git {words} failed").into());
        }
    }
    Ok(())
}

const OLD_TEXT: &str = "pub fn run() {\n    todo!()\n}\n";

fn new_text(part: &Part) -> String {
    format!("/// {}\npub fn run() {{\n    done();\n}}\n", part.prompt)
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    fs::write(path, text)
}

/// A process with the record, socket and transcript that Claude Code would make. It ends when this program does.
fn start(home: &Path, part: &Part, number: u32) -> Result<Child, Box<dyn Error>> {
    let mut process = Command::new(env::current_exe()?)
        .env(AS_STAND_IN, "1")
        .stdin(Stdio::piped())
        .spawn()?;
    let pid = process.id();
    let cwd = home.join("code").join(part.project);
    let socket = system::socket(home, pid)?;

    let id = format!(
        "{:08x}-0000-4000-8000-000000000000",
        number.wrapping_mul(0x9e37_79b9)
    );
    let since = Timestamp::from_millisecond(Timestamp::now().as_millisecond() - part.age * 1000)?;
    for file in part.wrote {
        write(&cwd.join(file), &new_text(part))?;
        fs::File::options()
            .write(true)
            .open(cwd.join(file))?
            .set_modified(UNIX_EPOCH + since.as_duration().unsigned_abs())?;
    }
    let status = match part.state {
        State::Asks(_) => "waiting",
        State::Runs(_) | State::Crashed => "busy",
        State::Failed(_) | State::Replied(_) | State::Left(_) => "idle",
    };
    let record = json!({
        "pid": pid, "sessionId": id, "name": part.name, "cwd": cwd, "messagingSocketPath": socket,
        "status": status, "waitingFor": "permission prompt", "startedAt": since.as_millisecond(), "statusUpdatedAt": since.as_millisecond(),
    });
    let rows: String = transcript(part, &cwd, since)
        .iter()
        .map(|row| format!("{row}\n"))
        .collect();
    write(
        &home.join(format!(".claude/projects/{}/{id}.jsonl", part.project)),
        &rows,
    )?;
    if !matches!(part.state, State::Left(_)) {
        write(
            &home.join(format!(".claude/sessions/{pid}.json")),
            &record.to_string(),
        )?;
    }
    if let State::Crashed = part.state {
        process.kill()?;
        process.wait()?;
    }
    Ok(process)
}

fn transcript(part: &Part, cwd: &Path, time: Timestamp) -> Vec<Value> {
    let says = |content: Value, stop: &str| {
        let size = part.prompt.len();
        let usage = json!({"input_tokens": 7 * size, "cache_creation_input_tokens": 63 * size,
            "cache_read_input_tokens": 600 * size, "output_tokens": 30 * size});
        let message = json!({"model": "claude-opus", "content": [content], "stop_reason": stop, "usage": usage});
        json!({"type": "assistant", "message": message})
    };
    let call = |id: &str, name: &str, input: Value| {
        says(
            json!({"type": "tool_use", "id": id, "name": name, "input": input}),
            "tool_use",
        )
    };
    let result = |id: &str, output: &str| {
        let content = json!([{"type": "tool_result", "tool_use_id": id, "content": output}]);
        json!({"type": "user", "message": {"content": content}})
    };
    let mut rows = vec![
        json!({"type": "custom-title", "customTitle": part.name}),
        json!({"type": "user", "message": {"content": part.prompt}}),
    ];
    if !part.tasks.is_empty() {
        rows.push(call("plan", "TodoWrite", task_list(part.tasks)));
        rows.push(result("plan", ""));
    }
    if let Some(subject) = part.committed {
        let command = format!("git commit -am '{subject}'");
        rows.push(call("commit", "Bash", json!({"command": command})));
        rows.push(result("commit", &format!("[main 4c1f9e2] {subject}")));
    }
    let kept = part.wrote.iter().map(|file| (*file, new_text(part)));
    let lost = part.lost.map(|(file, text)| (file, text.to_owned()));
    for (file, text) in kept.chain(lost) {
        let path = cwd.join(file);
        let input = json!({"file_path": path, "content": text});
        let mut written = result(file, "");
        written["toolUseResult"] = json!({"filePath": path});
        rows.extend([call(file, "Write", input), written]);
    }
    match part.state {
        State::Asks(command) | State::Runs(command) => {
            rows.push(call("run", "Bash", json!({"command": command})))
        }
        State::Replied(text) | State::Left(text) => {
            rows.push(says(json!({"type": "text", "text": text}), "end_turn"))
        }
        State::Failed(text) => {
            let message = json!({"content": [{"type": "text", "text": text}]});
            rows.push(json!({"type": "assistant", "isApiErrorMessage": true, "message": message}));
        }
        State::Crashed => {}
    }
    for row in &mut rows {
        (row["timestamp"], row["cwd"]) = (json!(time.to_string()), json!(cwd));
    }
    rows
}

fn task_list(tasks: &[&str]) -> Value {
    let states = ["completed", "in_progress"]
        .into_iter()
        .chain(iter::repeat("pending"));
    let item = |(task, status)| json!({"content": task, "status": status});
    json!({"todos": tasks.iter().zip(states).map(item).collect::<Vec<_>>()})
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::PermissionsExt;
    use std::os::unix::net::UnixListener;
    use std::os::unix::process::CommandExt;

    use super::*;

    /// A socket's path must be short, and TMPDIR may not be.
    pub fn temporary_home() -> std::io::Result<(tempfile::TempDir, PathBuf)> {
        let directory = tempfile::tempdir_in("/tmp")?;
        let home = directory.path().canonicalize()?;
        Ok((directory, home))
    }

    pub fn socket(home: &Path, pid: u32) -> std::io::Result<Option<PathBuf>> {
        let socket = home.join(format!("{pid}.sock"));
        UnixListener::bind(&socket)?;
        fs::set_permissions(&socket, fs::Permissions::from_mode(0o600))?;
        Ok(Some(socket))
    }

    pub fn set_name(command: &mut Command, name: &str) {
        command.arg0(name);
    }
}

/// The sessions have no pipe on Windows, and the program keeps the demo's name.
#[cfg(windows)]
mod system {
    use super::*;

    pub fn temporary_home() -> std::io::Result<(tempfile::TempDir, PathBuf)> {
        let directory = tempfile::tempdir()?;
        let home = directory.path().to_owned();
        Ok((directory, home))
    }

    pub fn socket(_home: &Path, _pid: u32) -> std::io::Result<Option<PathBuf>> {
        Ok(None)
    }

    pub fn set_name(_command: &mut Command, _name: &str) {}
}
