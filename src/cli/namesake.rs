//! Shares the name `squadrant` with the orchestrator, whose hooks and crews call it by that name.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use super::name::NAME;
use crate::base::error::{self, Error, Exit};
use crate::base::text;
use crate::os::context::Context;
use crate::os::{self, files::FileId};

/// The orchestrator's hooks run these. They must not end in a usage error, since Claude Code takes
/// its exit code, 2, for a block.
const HOOK_COMMANDS: &[&str] = &["hooks", "crew"];
/// Holds a digest of the arguments, then each program that they have been handed to, a line each.
/// The next program on the PATH may be a second copy of this one, or a shim that leads back to it.
const HANDED_ON_VARIABLE: &str = "SQUADRANT_HANDED_ON";

/// Replaces this process with the next `squadrant` on the PATH, for `arguments` that begin with
/// none of our commands. Returns `Ok` if there is no such program, and a usage error should follow.
pub fn hand_over(context: &Context, program: &str, arguments: &[OsString]) -> Result<(), Error> {
    let digest_line = format!("{:x}\n", digest(arguments));
    let handed_on = match context.text_var(HANDED_ON_VARIABLE) {
        Some(value) if value.starts_with(&digest_line) => value,
        _ => &digest_line,
    };
    if program == NAME
        && let Some(next) = find_untried_program(context, handed_on)
    {
        let mut command = context.command(&next);
        command.args(arguments);
        command.env(
            HANDED_ON_VARIABLE,
            format!("{handed_on}{}\n", next.display()),
        );
        let failure = os::exec(&mut command);
        let message = format!(
            "can't start {}: {}",
            text::show_path(&next),
            error::describe(&failure)
        );
        return Err(Error::new(Exit::NotFound, message));
    }
    if let Some(command) = HOOK_COMMANDS.iter().find(|name| arguments[0] == **name) {
        let message = format!(
            "`{command}` is a command of the squadrant orchestrator, which is not on the PATH"
        );
        return Err(Error::new(Exit::NotFound, message));
    }
    Ok(())
}

/// The arguments may hold a prompt, so only their digest goes into the environment.
fn digest(arguments: &[OsString]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(arguments)
}

/// Finds another program of this name on the PATH that is not among the lines of `handed_on`.
fn find_untried_program(context: &Context, handed_on: &str) -> Option<PathBuf> {
    let this_program = std::env::current_exe()
        .ok()
        .and_then(|path| FileId::at(&path));
    let was_tried = |path: &Path| handed_on.lines().any(|line| Path::new(line) == path);
    context
        .find_programs(NAME)
        .into_iter()
        .find(|path| FileId::at(path) != this_program && !was_tried(path))
}
