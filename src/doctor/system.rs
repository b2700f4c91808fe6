//! The checks of the machine.

use std::fs::File;
use std::path::Path;

use super::check::{Check, State};
use crate::os::context::Context;
use crate::os::{self, Kernel, Pid, usage};

/// Asks the system about this process, of which the truth is known.
pub fn own_process(context: &Context) -> Check {
    let about = format!(
        "squadrant {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        std::env::consts::OS,
        std::env::consts::ARCH
    );
    let wrong = Pid::new(std::process::id().into())
        .map(|pid| untruths(context, pid))
        .unwrap_or_default();
    if wrong.is_empty() {
        return Check::new(
            "processes",
            State::Ok,
            format!("{about}; the process table has it right"),
        );
    }
    let remedy =
        "run it outside any sandbox, with /proc mounted on Linux, and report this if it stays";
    Check::new(
        "processes",
        State::Failed,
        format!(
            "{about}; the system is wrong or silent about its {}; {remedy}",
            wrong.join(", ")
        ),
    )
}

fn untruths(context: &Context, pid: Pid) -> Vec<&'static str> {
    let process = Kernel::default().process(pid).found();
    let held = File::open("/dev/null");
    let facts = [
        (
            "parent",
            process.is_some_and(|process| process.parent == os::parent_pid()),
        ),
        (
            "start time",
            process.is_some_and(|process| {
                process.started <= (context.clock)() + jiff::SignedDuration::from_secs(2)
            }),
        ),
        (
            "place in the process table",
            os::pids().contains(&pid) && !os::hides_processes(),
        ),
        ("owner", os::is_mine(pid)),
        (
            "executable",
            os::executable(pid).is_some_and(|path| path.is_file()),
        ),
        (
            "arguments",
            os::program(pid, |_| true).is_some_and(|program| {
                program.words().next() == std::env::args_os().next().unwrap_or_default().to_str()
            }),
        ),
        (
            "directory",
            std::env::current_dir().map_or(true, |own| os::cwd(pid) == Some(own)),
        ),
        (
            "open files",
            held.is_err()
                || os::open_files(pid)
                    .iter()
                    .any(|file| file.path == Path::new("/dev/null")),
        ),
        (
            "memory",
            usage::sample(pid).is_some_and(|sample| sample.resident_bytes > 0),
        ),
    ];
    facts
        .into_iter()
        .filter(|(_, is_true)| !is_true)
        .map(|(what, _)| what)
        .collect()
}

/// A hook calls squadrant by its name, and lets every call through if it finds none.
pub fn program(context: &Context) -> Check {
    let own = std::env::current_exe()
        .and_then(|path| path.canonicalize())
        .ok();
    let (state, detail) = match context
        .programs("squadrant")
        .first()
        .map(|first| first.canonicalize().ok())
    {
        Some(first) if first == own => (State::Ok, "hooks find this program"),
        Some(_) => (
            State::Warning,
            "hooks find another squadrant first; put this one's directory earlier on the PATH",
        ),
        None => (
            State::Warning,
            "hooks find no squadrant, and so stop nothing; add this one's directory to the PATH",
        ),
    };
    Check::new("PATH", state, detail)
}
