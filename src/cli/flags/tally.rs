//! The flags that ask only how many rows there are, or whether there is one.

use crate::base::error::Exit;
use crate::cli::Answer;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Tally {
    /// Print only the number of rows
    #[arg(long)]
    count: bool,
    /// Print nothing, and exit 1 if there is no row
    #[arg(short, long, conflicts_with = "count")]
    quiet: bool,
}

impl Tally {
    pub fn is_asked(&self) -> bool {
        self.count || self.quiet
    }

    pub fn is_quiet(&self) -> bool {
        self.quiet
    }

    /// The answer for this many rows, if one of the flags is set.
    pub fn answer(&self, rows: usize) -> Option<Answer> {
        if self.quiet {
            let exit = if rows == 0 {
                Exit::NotFound
            } else {
                Exit::Done
            };
            return Some(Answer {
                exit,
                ..Answer::text(String::new())
            });
        }
        self.count.then(|| Answer::text(format!("{rows}\n")))
    }
}
