//! `completions`.

use crate::base::vocabulary::words;
use crate::cli::Answer;
use crate::cli::shell::{self, Shell};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The shell
    #[arg(value_parser = words::<Shell>())]
    shell: Shell,
}

pub fn run(args: &Args, grammar: clap::Command) -> Answer {
    Answer::text(shell::script(args.shell, grammar))
}
