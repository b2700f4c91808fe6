//! Starts stand-in sessions in a temporary home and runs the real program over them.
//!
//! `cargo run --example demo` lists them. Arguments are passed on: `cargo run --example demo -- top`.

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, fs};

use jiff::Timestamp;
use serde_json::{Value, json};

/// Set for the copy of this program that plays `squadrant`.
const AS_SQUADRANT: &str = "SQUADRANT_DEMO";

struct Part {
    name: &'static str,
    project: &'static str,
    /// Seconds in its status.
    age: i64,
    prompt: &'static str,
    wrote: &'static [&'static str],
    state: State,
}

enum State {
    Asks(&'static str),
    Runs(&'static str),
    Failed(&'static str),
    Replied(&'static str),
    Crashed,
}

#[rustfmt::skip]
const CAST: &[Part] = &[
    Part { name: "fix-login", project: "shop", age: 150, state: State::Asks("rm -rf build && make test"),
        prompt: "The login form forgets the redirect after a wrong password. Fix it, and add a test.",
        wrote: &["src/auth/session.rs", "src/auth/form.rs", "tests/login.rs"] },
    Part { name: "bump-deps", project: "api", age: 20, state: State::Asks("git push origin main"),
        prompt: "Update the dependencies, and push if the tests pass.", wrote: &["Cargo.toml"] },
    Part { name: "search-index", project: "docs", age: 400, state: State::Failed("API Error: 429 rate limit exceeded"),
        prompt: "Rebuild the search index for the new pages.", wrote: &[] },
    Part { name: "結帳修正", project: "shop", age: 40, state: State::Runs("cargo test checkout"),
        prompt: "結帳時的稅額算錯了,請修正。", wrote: &["src/checkout/tax.rs"] },
    Part { name: "migrate-db", project: "api", age: 720, state: State::Runs("sqlx migrate run"),
        prompt: "Split the orders table by year.", wrote: &["migrations/0042_orders.sql"] },
    Part { name: "release-notes", project: "docs", age: 7500, state: State::Replied("The notes are ready. Shall I open a pull request?"),
        prompt: "Write the release notes for 2.4.", wrote: &["CHANGELOG.md"] },
    Part { name: "crashed", project: "api", age: 600, state: State::Crashed, prompt: "Profile the slow query.", wrote: &[] },
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if env::var_os(AS_SQUADRANT).is_some() {
        return Ok(squadrant::main());
    }
    // A socket's path must be short, and TMPDIR may not be.
    let directory = tempfile::tempdir_in("/tmp")?;
    let home = directory.path().canonicalize()?;
    let _stand_ins = CAST
        .iter()
        .zip(1..)
        .map(|(part, number)| start(&home, part, number))
        .collect::<Result<Vec<_>, _>>()?;
    let terminal = env::vars().filter(|(name, _)| ["TERM", "NO_COLOR", "TZ"].contains(&name.as_str()));
    let mut program = Command::new(env::current_exe()?);
    program.arg0("squadrant").args(env::args_os().skip(1)).current_dir(home.join("code/shop"));
    let status = program.env_clear().envs(terminal).env("HOME", &home).env(AS_SQUADRANT, "1").status()?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

/// A process with the record, socket and transcript that Claude Code would make. It ends when this program does.
fn start(home: &Path, part: &Part, number: u32) -> Result<Child, Box<dyn Error>> {
    let mut process = Command::new("cat").stdin(Stdio::piped()).spawn()?;
    let pid = process.id();
    let cwd = home.join("code").join(part.project);
    fs::create_dir_all(cwd.join(".git/objects"))?;
    fs::create_dir_all(cwd.join(".git/refs"))?;
    fs::write(cwd.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    let socket = home.join(format!("{pid}.sock"));
    UnixListener::bind(&socket)?;
    fs::set_permissions(&socket, fs::Permissions::from_mode(0o600))?;

    let id = format!("{:08x}-0000-4000-8000-000000000000", number.wrapping_mul(0x9e37_79b9));
    let since = Timestamp::now().as_millisecond() - part.age * 1000;
    let status = match part.state {
        State::Asks(_) => "waiting",
        State::Runs(_) | State::Crashed => "busy",
        State::Failed(_) | State::Replied(_) => "idle",
    };
    let record = json!({
        "pid": pid, "sessionId": id, "name": part.name, "cwd": cwd, "messagingSocketPath": socket,
        "status": status, "waitingFor": "permission prompt", "startedAt": since, "statusUpdatedAt": since,
    });
    for (path, rows) in [
        (format!("sessions/{pid}.json"), vec![record]),
        (format!("projects/{}/{id}.jsonl", part.project), transcript(part, &cwd)),
    ] {
        let path = home.join(".claude").join(path);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        fs::write(path, rows.iter().map(|row| format!("{row}\n")).collect::<String>())?;
    }
    if let State::Crashed = part.state {
        process.kill()?;
        process.wait()?;
    }
    Ok(process)
}

fn transcript(part: &Part, cwd: &Path) -> Vec<Value> {
    let now = Timestamp::now().to_string();
    let says = |content: Value, stop: &str| {
        let usage = json!({"input_tokens": 700 * part.prompt.len()});
        let message =
            json!({"model": "claude-opus", "content": [content], "stop_reason": stop, "usage": usage});
        json!({"type": "assistant", "timestamp": now, "message": message})
    };
    let mut rows = vec![json!({"type": "user", "timestamp": now, "message": {"content": part.prompt}})];
    for path in part.wrote {
        let message = json!({"content": [{"type": "tool_result"}]});
        let result = json!({"filePath": cwd.join(path)});
        rows.push(json!({"type": "user", "timestamp": now, "message": message, "toolUseResult": result}));
    }
    match part.state {
        State::Asks(command) | State::Runs(command) => {
            let call =
                json!({"type": "tool_use", "id": "call", "name": "Bash", "input": {"command": command}});
            rows.push(says(call, "tool_use"));
        }
        State::Replied(text) => rows.push(says(json!({"type": "text", "text": text}), "end_turn")),
        State::Failed(text) => {
            let message = json!({"content": [{"type": "text", "text": text}]});
            rows.push(
                json!({"type": "assistant", "timestamp": now, "isApiErrorMessage": true, "message": message}),
            );
        }
        State::Crashed => {}
    }
    rows
}
