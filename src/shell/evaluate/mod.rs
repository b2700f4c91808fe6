//! Follows a script through its control flow, directories and variables, to the programs it runs.

mod builtins;
mod control;
mod evaluator;
mod expand;
mod fields;
mod overlay;
mod parameter;
mod reading;
mod run;
mod state;

use std::path::Path;

use self::evaluator::{COMMAND_COST, Evaluator};
use self::state::Shell;
use super::effect::Effects;
use super::machine::Machine;
use super::parse;

/// The bytes of arguments after which an evaluation ends, since loops and variables multiply them.
const BUDGET: usize = 4 << 20;

/// What a command in a log did, by its text alone. A `cd` in it is taken to have succeeded.
pub fn logged(text: &str, directory: &Path) -> Effects {
    let (script, is_whole) = parse::script(text);
    // A log may have thousands of commands. Only nested loops run out of this budget.
    let budget = (text.len() + 16).saturating_mul(COMMAND_COST).min(BUDGET);
    let mut evaluator = Evaluator::new(None, budget);
    evaluator.script(&script, Shell::new(directory));
    evaluator.finish(is_whole)
}

/// What a command would do on this machine now. If it only reads, the machine is asked nothing.
pub fn planned(text: &str, directory: &Path, machine: &mut dyn Machine) -> Effects {
    let (script, is_whole) = parse::script(text);
    let mut evaluator = Evaluator::new(Some(machine), BUDGET);
    if !reading::script_only_reads(&script) {
        evaluator.script(&script, Shell::new(directory));
    }
    evaluator.finish(is_whole)
}
