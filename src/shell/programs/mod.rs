//! What each program does, by its arguments. There is a file for each family of programs.
//!
//! A program that is not known here is unseen: it may write anything.

mod editors;
pub mod files;
pub mod filters;
pub mod find;
pub mod git;
mod inline;
mod readers;
pub mod runners;
pub mod signal;
pub mod test;

use super::effect::Effect;
use super::program::Program;

/// The effects of a program that runs no other command of the script.
pub fn effects(program: &Program<'_>) -> Vec<Effect> {
    if program.has_argument("--help") && program.name != "git" {
        return Vec::new();
    }
    let families = [
        git::effects,
        files::effects,
        editors::effects,
        inline::effects,
        signal::effects,
    ];
    for family in families {
        if let Some(effects) = family(program) {
            return effects;
        }
    }
    if readers::only_reads(program) {
        Vec::new()
    } else {
        vec![program.unseen()]
    }
}
