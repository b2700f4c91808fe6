//! `man` prints the manual. `man` is the one command that writes files, and only where it is told
//! to.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::base::error::{self, Error};
use crate::base::text;
use crate::cli::answer::CommandAnswer;
use crate::cli::command::CliCommand;
use crate::cli::invocation::Invocation;
use crate::cli::shell::man;
use crate::cli::spec::{CommandSpec, Example, HelpSection};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write the main page and one for each command into this directory
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
}

impl CliCommand for Args {
    const SPEC: CommandSpec = CommandSpec {
        section: HelpSection::ForSettingUp,
        rank: 5,
        description: "\
            Prints the source of the main page. With --out-dir it writes all pages.",
        examples: &[Example::new(
            "Install the pages for yourself",
            "man --out-dir ~/.local/share/man/man1",
        )],
        reads_agents: false,
        ..CommandSpec::NO_ROWS
    };

    fn run(&self, invocation: &mut Invocation<'_>) -> Result<CommandAnswer, Error> {
        let mut pages = man::pages(invocation.grammar());
        let Some(directory) = &self.out_dir else {
            let main_page = pages.swap_remove(0);
            return Ok(CommandAnswer::text(main_page.source));
        };
        let directory = invocation.context.absolute(directory)?;
        fs::create_dir_all(&directory).map_err(|error| write_error(&directory, &error))?;
        for page in pages {
            let path = directory.join(page.file_name);
            fs::write(&path, page.source).map_err(|error| write_error(&path, &error))?;
        }
        Ok(CommandAnswer::nothing())
    }
}

fn write_error(path: &Path, error: &io::Error) -> Error {
    let path = text::show_path(path);
    Error::failure(format!("can't write {path}: {}", error::describe(error)))
}
