//! Whether a hook's command runs this program, with arguments that make it stop a call.

use std::path::{Path, PathBuf};

use super::inspection::{Inspection, Problem};

/// What may follow the command without hiding its reply.
const ENDINGS: &[&str] = &["|| true", "|| exit 0", "|| exit 1", "2>/dev/null"];

pub fn check(inspection: &Inspection<'_>, line: &str) -> Result<(), Problem> {
    let mut line = line.trim();
    for ending in ENDINGS {
        line = line.strip_suffix(ending).unwrap_or(line).trim_end();
    }
    let words = shlex::split(line).unwrap_or_default();
    let is_simple = !line.contains(['|', '&', ';', '<', '>', '`', '(', '\n']);
    let (program, arguments) = match &words[..] {
        [program, command, arguments @ ..] if command == "guard" && is_simple => {
            (program, arguments)
        }
        _ => {
            return Err(Problem::Unchecked(
                "its command is more than a plain `squadrant guard`, and can't be checked"
                    .to_owned(),
            ));
        }
    };
    let named =
        (inspection.read_arguments)(arguments, inspection.context).map_err(Problem::Broken)?;
    if named != inspection.agent && named != "auto" {
        return Err(Problem::broken(format!(
            "its command is for {named}; write --hook {}",
            inspection.agent
        )));
    }
    if ["\"~", "'~", "'$"]
        .iter()
        .any(|start| line.starts_with(start))
    {
        return Err(Problem::broken(
            "its program's path is in quotes, where the shell doesn't expand it",
        ));
    }
    check_program(inspection, program)
}

fn check_program(inspection: &Inspection<'_>, program: &str) -> Result<(), Problem> {
    let found = if program.contains('/') {
        let path = ["$HOME/", "${HOME}/"]
            .iter()
            .fold(program.to_owned(), |path, home| {
                path.replacen(home, "~/", 1)
            });
        let path = inspection
            .context
            .configured_path(&path)
            .filter(|path| path.is_file());
        path.ok_or_else(|| Problem::broken("its command names a program that is not there"))?
    } else {
        let first = inspection.context.programs(program).into_iter().next();
        first.ok_or_else(|| Problem::Unchecked("its program is not on the PATH".to_owned()))?
    };
    let real = |path: &Path| path.canonicalize().ok();
    let own: Option<PathBuf> = std::env::current_exe().ok().as_deref().and_then(real);
    if own.is_some() && real(&found) == own {
        return Ok(());
    }
    Err(Problem::Unchecked(
        "it runs another program than this one".to_owned(),
    ))
}
