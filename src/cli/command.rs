//! The trait that each command's arguments implement.

use super::answer::CommandAnswer;
use super::invocation::Invocation;
use super::spec::CommandSpec;
use crate::base::error::Error;

pub trait CliCommand {
    const SPEC: CommandSpec;

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error>;

    /// Whether, with these arguments, the command returns rows at once and does nothing else. Only
    /// then may another program run it through the library.
    fn can_be_embedded(&self) -> bool {
        Self::SPEC.is_in_plugin
    }
}
