//! Starts stand-in sessions in a temporary home and runs the real listing over them.
//!
//! `cargo run --example demo` lists them. Arguments are passed on: `cargo run --example demo -- peers`.

use std::error::Error;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, ExitCode, Stdio};
use std::{env, fs};

use jiff::Timestamp;
use serde_json::json;

/// Set for the copy of this program that plays `squadrant`.
const AS_SQUADRANT: &str = "SQUADRANT_DEMO";

/// Each session's name, id, project, status, and seconds in that status.
const CAST: &[(&str, &str, &str, &str, i64)] = &[
    ("fix-login", "7f3a9c1e", "shop", "waiting", 150),
    ("結帳修正", "c05d22b8", "shop", "busy", 40),
    ("release-notes", "19be6f04", "docs", "idle", 7500),
    ("migrate-db", "e4417a5d", "api", "busy", 3000),
    ("crashed", "5a60d3f2", "api", "busy", 600),
];

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if env::var_os(AS_SQUADRANT).is_some() {
        return Ok(squadrant::main());
    }
    // A socket's path must be short, and TMPDIR may not be.
    let directory = tempfile::tempdir_in("/tmp")?;
    let home = directory.path().canonicalize()?;
    let mut stand_ins = CAST.iter().map(|part| start(&home, part)).collect::<Result<Vec<_>, _>>()?;
    if let Some(mut crashed) = stand_ins.pop() {
        crashed.kill()?;
        crashed.wait()?;
    }
    let terminal = env::vars().filter(|(name, _)| ["TERM", "NO_COLOR", "TZ"].contains(&name.as_str()));
    let mut listing = Command::new(env::current_exe()?);
    listing.arg0("squadrant").args(env::args_os().skip(1)).current_dir(home.join("code/shop"));
    let status = listing.env_clear().envs(terminal).env("HOME", &home).env(AS_SQUADRANT, "1").status()?;
    Ok(ExitCode::from(status.code().unwrap_or(1) as u8))
}

/// A process with the record and socket that Claude Code would make. It ends when this program does.
fn start(
    home: &Path,
    &(name, id, project, status, age): &(&str, &str, &str, &str, i64),
) -> Result<Child, Box<dyn Error>> {
    let process = Command::new("cat").stdin(Stdio::piped()).spawn()?;
    let (pid, cwd) = (process.id(), home.join("code").join(project));
    fs::create_dir_all(cwd.join(".git/objects"))?;
    fs::create_dir_all(cwd.join(".git/refs"))?;
    fs::write(cwd.join(".git/HEAD"), "ref: refs/heads/main\n")?;
    let socket = home.join(format!("{pid}.sock"));
    UnixListener::bind(&socket)?;
    fs::set_permissions(&socket, fs::Permissions::from_mode(0o600))?;

    let since = Timestamp::now().as_millisecond() - age * 1000;
    let record = json!({
        "pid": pid, "sessionId": format!("{id}-0000-4000-8000-000000000000"), "name": name, "cwd": cwd,
        "status": status, "waitingFor": "permission prompt", "startedAt": since, "statusUpdatedAt": since,
        "messagingSocketPath": socket,
    });
    fs::create_dir_all(home.join(".claude/sessions"))?;
    fs::write(home.join(format!(".claude/sessions/{pid}.json")), record.to_string())?;
    Ok(process)
}
