//! `completions`.

use super::{Answer, Run};
use crate::base::vocabulary::words;
use crate::cli::shell::{self, Shell};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The shell
    #[arg(value_parser = words::<Shell>())]
    shell: Shell,
}

pub fn run(args: &Args, run: &Run<'_>) -> Answer {
    Answer::text(shell::script(args.shell, run.program))
}
