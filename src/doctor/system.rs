//! The checks of the machine.

use std::env;
use std::fs::File;
use std::path::PathBuf;

use super::check::{CheckState, DoctorCheck};
use crate::base::path;
use crate::discover::evidence::START_TOLERANCE;
use crate::os::context::Context;
use crate::os::{self, Kernel, Pid, System, usage};

/// Checks the process table by asking it about this process, of which the truth is known.
pub fn check_process_table(context: &Context) -> DoctorCheck {
    let build = format!(
        "squadrant {} on {} {}",
        env!("CARGO_PKG_VERSION"),
        env::consts::OS,
        env::consts::ARCH
    );
    let wrong_facts = match Pid::new(std::process::id().into()) {
        Some(pid) => find_wrong_facts(context, pid),
        None => Vec::new(),
    };
    if wrong_facts.is_empty() {
        let detail = format!("{build}; the process table describes this process correctly");
        return DoctorCheck::new("processes", CheckState::Ok, detail);
    }
    let detail = format!(
        "{build}; the system gives a wrong answer or none for this process's {}; \
         run it outside any sandbox, with /proc mounted on Linux, and report this if it persists",
        wrong_facts.join(", ")
    );
    DoctorCheck::new("processes", CheckState::Failed, detail)
}

/// The names of the facts about this process that the system gets wrong or doesn't give.
fn find_wrong_facts(context: &Context, pid: Pid) -> Vec<&'static str> {
    let process = Kernel::default().process(pid).found();
    let latest_start = (context.clock)() + START_TOLERANCE;
    let knows_parent = process.is_some_and(|process| process.parent == os::parent_pid());
    let knows_start = process.is_some_and(|process| process.started <= latest_start);
    let facts = [
        ("parent", knows_parent),
        ("start time", knows_start),
        ("place in the process table", is_in_process_table(pid)),
        ("owner", os::is_mine(pid)),
        ("executable", knows_executable(pid)),
        ("arguments", knows_arguments(pid)),
        ("directory", knows_directory(pid)),
        ("open files", knows_open_files(pid)),
        ("memory", knows_memory(pid)),
    ];
    facts
        .into_iter()
        .filter(|(_, is_right)| !is_right)
        .map(|(name, _)| name)
        .collect()
}

fn is_in_process_table(pid: Pid) -> bool {
    os::pids().contains(&pid) && !os::hides_processes()
}

fn knows_executable(pid: Pid) -> bool {
    os::executable(pid).is_some_and(|path| path.is_file())
}

fn knows_arguments(pid: Pid) -> bool {
    let Some(program) = os::program(pid, |_| true) else {
        return false;
    };
    let first_argument = env::args_os().next().unwrap_or_default();
    program.words().next() == first_argument.to_str()
}

fn knows_directory(pid: Pid) -> bool {
    match env::current_dir() {
        Ok(directory) => os::cwd(pid) == Some(path::respell(directory)),
        // There is nothing to compare the answer with.
        Err(_) => true,
    }
}

/// Opens a file and looks for it among the open ones. The check passes if the file can't be opened.
fn knows_open_files(pid: Pid) -> bool {
    let path = match System::CURRENT {
        System::Windows => os::as_on_disk(os::executable(pid).unwrap_or_default()),
        System::Linux | System::MacOs => PathBuf::from("/dev/null"),
    };
    let Ok(_held_open) = File::open(&path) else {
        return true;
    };
    os::open_files(pid).iter().any(|file| file.path == path)
}

fn knows_memory(pid: Pid) -> bool {
    usage::sample(pid).is_some_and(|sample| sample.resident_bytes > 0)
}

/// Checks that the first squadrant on the `PATH` is this one. A hook calls squadrant by its name,
/// and lets every call through if there is none.
pub fn check_path(context: &Context) -> DoctorCheck {
    let this_program = env::current_exe().and_then(|path| path.canonicalize()).ok();
    let programs = context.find_programs("squadrant");
    let Some(first) = programs.first() else {
        let detail =
            "hooks find no squadrant, and so stop nothing; add this one's directory to the PATH";
        return DoctorCheck::new("PATH", CheckState::Warning, detail);
    };
    if first.canonicalize().ok() != this_program {
        let detail =
            "hooks find another squadrant first; put this one's directory earlier on the PATH";
        return DoctorCheck::new("PATH", CheckState::Warning, detail);
    }
    DoctorCheck::new("PATH", CheckState::Ok, "hooks find this program")
}
