//! `completions` prints a shell's completion script, or the Nushell module.

use crate::base::error::Error;
use crate::base::vocabulary::word_parser;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::invocation::Invocation;
use crate::cli::shell::{self, CompletionShell};
use crate::cli::spec::{CommandSpec, Example, HelpSection};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The shell
    #[arg(value_parser = word_parser::<CompletionShell>())]
    shell: CompletionShell,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForSettingUp,
        rank: 4,
        description: "\
            Prints a script that completes commands, flags, columns, projects and running \
            sessions. In bash or zsh, load it with eval \"$(squadrant completions SHELL)\". For \
            Nushell it prints a module whose commands return typed tables.",
        examples: &[Example::new("The script for bash", "completions bash")],
        reads_agents: false,
        ..CommandSpec::NO_ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let script = shell::script(self.shell, invocation.grammar());
        Ok(CommandAnswer::text(script))
    }
}
