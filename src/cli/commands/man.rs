//! `man`, the one command that writes files, and only when it is told where.

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::error::{self, Error};
use crate::base::text;
use crate::cli::shell::man;
use crate::cli::{Answer, Run};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Write the main page and one for each command into this directory
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    out_dir: Option<PathBuf>,
}

pub fn run(args: &Args, grammar: clap::Command, run: &Run<'_>) -> Result<Answer, Error> {
    let mut pages = man::pages(grammar);
    let Some(directory) = &args.out_dir else {
        return Ok(Answer::text(pages.swap_remove(0).source));
    };
    let directory = run.context.absolute(directory)?;
    let failed = |path: &Path, error| {
        Error::failure(format!(
            "can't write {}: {}",
            text::show_path(path),
            error::describe(&error)
        ))
    };
    fs::create_dir_all(&directory).map_err(|error| failed(&directory, error))?;
    for page in pages {
        let path = directory.join(page.file_name);
        fs::write(&path, page.source).map_err(|error| failed(&path, error))?;
    }
    Ok(Answer::text(String::new()))
}
