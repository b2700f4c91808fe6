//! The flags that ask only how many rows there are, or whether there is one.

use crate::base::error::Exit;
use crate::cli::answer::CommandAnswer;

#[derive(clap::Args, Clone, Copy, Default)]
#[command(next_help_heading = "Output")]
pub struct CountFlags {
    /// Print only the number of rows
    #[arg(long)]
    count: bool,
    /// Print nothing, and exit 1 if there is no row
    #[arg(short, long, conflicts_with = "count")]
    pub quiet: bool,
}

impl CountFlags {
    pub fn is_asked(self) -> bool {
        self.count || self.quiet
    }

    /// The answer for this many rows, if one of the flags is set.
    pub fn answer(self, row_count: usize) -> Option<CommandAnswer> {
        if self.quiet {
            Some(Self::quiet_answer(row_count > 0))
        } else if self.count {
            Some(CommandAnswer::text(format!("{row_count}\n")))
        } else {
            None
        }
    }

    pub fn quiet_answer(has_a_row: bool) -> CommandAnswer {
        if has_a_row {
            CommandAnswer::nothing()
        } else {
            CommandAnswer::nothing().with_exit(Exit::NotFound)
        }
    }
}
