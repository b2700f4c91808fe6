//! Shares the name `squadrant` with the orchestrator, whose hooks and crews call it by that name.

use std::ffi::OsString;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};

use super::name::NAME;
use crate::base::error::{self, Error, Exit};
use crate::base::text;
use crate::os::context::Context;
use crate::os::{self, files::FileId};

/// The orchestrator's hooks run these. Claude Code takes exit 2, a usage error's, for a block.
const HOOK_COMMANDS: &[&str] = &["hooks", "crew"];
/// The command line that is being handed on, then each program that it has been handed to.
/// The next on the PATH may be a second copy of this program, or a shim that leads back to it.
const TRIED: &str = "SQUADRANT_HANDED_ON";

/// Replaces this process with the next `squadrant` on the PATH, for `arguments` that begin with none of our commands.
/// If there is no such program, it returns what is to be said in place of the usage error, if anything is.
pub fn hand_over(context: &Context, program: &str, arguments: &[OsString]) -> Option<Error> {
    let line = format!("{:x}\n", digest(arguments));
    let tried = context
        .text_var(TRIED)
        .filter(|tried| tried.starts_with(&line))
        .unwrap_or(&line);
    let is_untried = |path: &PathBuf| tried.lines().all(|known| Path::new(known) != path);
    if let Some(next) = others(context)
        .into_iter()
        .find(is_untried)
        .filter(|_| program == NAME)
    {
        let mut command = context.command(&next);
        command
            .args(arguments)
            .env(TRIED, format!("{tried}{}\n", next.display()));
        let failure = os::exec(&mut command);
        let message = format!(
            "can't start {}: {}",
            text::show_path(&next),
            error::describe(&failure)
        );
        return Some(Error::new(Exit::NotFound, message));
    }
    let command = HOOK_COMMANDS
        .iter()
        .find(|command| arguments[0] == **command)?;
    let message =
        format!("`{command}` is a command of the squadrant orchestrator, which is not on the PATH");
    Some(Error::new(Exit::NotFound, message))
}

/// The arguments may hold a prompt, which has no place in the environment.
fn digest(arguments: &[OsString]) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(arguments)
}

/// The other programs of this name on the PATH.
fn others(context: &Context) -> Vec<PathBuf> {
    let identity = |path: &Path| path.metadata().ok().map(|file| FileId::of(&file));
    let own = std::env::current_exe()
        .ok()
        .and_then(|path| identity(&path));
    context
        .programs(NAME)
        .into_iter()
        .filter(|path| identity(path) != own)
        .collect()
}
