//! Checks that a hook's command runs this program, with arguments that make it stop a call.

use std::env;
use std::path::{Path, PathBuf};

use super::inspection::{Inspection, Problem};
use crate::hook::settings::NEVER_FAILS;
use crate::os::System;
use crate::os::context::Context;

/// In a POSIX shell, these may follow the command without hiding its reply.
const POSIX_ENDINGS: &[&str] = &["|| true", "|| exit 0", "|| exit 1", "2>/dev/null"];
const SHELL_OPERATORS: [char; 8] = ['|', '&', ';', '<', '>', '`', '(', '\n'];
/// Within these quotes the shell doesn't expand a home directory.
const QUOTED_HOMES: &[&str] = &["\"~", "'~", "'$"];

pub fn check(inspection: &Inspection<'_>, line: &str) -> Result<(), Problem> {
    let line = without_harmless_endings(line, System::CURRENT)?;
    let words = shlex::split(line).unwrap_or_default();
    let (program, arguments) = match &words[..] {
        [program, subcommand, arguments @ ..]
            if subcommand == "guard" && !line.contains(SHELL_OPERATORS) =>
        {
            (program, arguments)
        }
        _ => {
            return Err(Problem::unchecked(
                "its command is more than a plain `squadrant guard`, and can't be checked",
            ));
        }
    };
    check_arguments(inspection, arguments)?;
    if QUOTED_HOMES.iter().any(|start| line.starts_with(start)) {
        return Err(Problem::broken(
            "its program's path is in quotes, where the shell doesn't expand it",
        ));
    }
    if !is_this_program(&find_program(inspection.context, program)?) {
        return Err(Problem::unchecked("it runs another program than this one"));
    }
    Ok(())
}

fn without_harmless_endings(line: &str, system: System) -> Result<&str, Problem> {
    let line = line.trim();
    let mut line = line.strip_suffix(NEVER_FAILS).unwrap_or(line).trim_end();
    for ending in POSIX_ENDINGS {
        let Some(rest) = line.strip_suffix(ending) else {
            continue;
        };
        // The line still works if the agent happens to start Git Bash.
        if system == System::Windows {
            return Err(Problem::Unchecked(format!(
                "its command ends in `{ending}`, which Windows PowerShell can't run; update the \
                 plugin, or print the settings again"
            )));
        }
        line = rest.trim_end();
    }
    Ok(line)
}

fn check_arguments(inspection: &Inspection<'_>, arguments: &[String]) -> Result<(), Problem> {
    let agent = inspection.agent;
    match (inspection.read_arguments)(arguments, inspection.context) {
        Ok(named) if named == agent || named == "auto" => Ok(()),
        Ok(named) => Err(Problem::broken(format!(
            "its command is for {named}; write --hook {agent}"
        ))),
        Err(cause) => Err(Problem::Broken(cause)),
    }
}

/// The file that a shell would run for this word.
fn find_program(context: &Context, word: &str) -> Result<PathBuf, Problem> {
    if !word.contains('/') {
        let first = context.find_programs(word).into_iter().next();
        return first.ok_or_else(|| Problem::unchecked("its program is not on the PATH"));
    }
    let path = word
        .replacen("$HOME/", "~/", 1)
        .replacen("${HOME}/", "~/", 1);
    match context.configured_path(&path) {
        Some(path) if path.is_file() => Ok(path),
        _ => Err(Problem::broken(
            "its command names a program that is not there",
        )),
    }
}

fn is_this_program(path: &Path) -> bool {
    let this_program = env::current_exe().and_then(|own| own.canonicalize());
    match (this_program, path.canonicalize()) {
        (Ok(this_program), Ok(path)) => this_program == path,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_ending_that_every_shell_takes_passes_on_windows() {
        const COMMAND: &str = "squadrant guard --hook auto";
        for (ending, passes_on_windows) in [
            ("", true),
            ("; exit 0", true),
            (" || true", false),
            (" || exit 1", false),
            (" 2>/dev/null; exit 0", false),
        ] {
            let line = format!("{COMMAND}{ending}");
            assert_eq!(without_harmless_endings(&line, System::Linux), Ok(COMMAND));
            let on_windows = without_harmless_endings(&line, System::Windows);
            assert_eq!(on_windows == Ok(COMMAND), passes_on_windows, "{line}");
        }
    }
}
