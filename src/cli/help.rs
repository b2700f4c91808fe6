//! The parts of `--help` that come from the commands' specs, and the help texts that name an agent.

use std::fmt::Write;

use anstyle::Style as Paint;

use super::spec::{CommandSpec, Example, HelpSection, Specs};
use crate::session::column::{self, SESSION_COLUMNS};

/// The program without a command. `shell/manual.txt` has the text of its man page.
pub static PROGRAM_SPEC: CommandSpec = CommandSpec {
    examples: &[
        Example::new("Every session", ""),
        Example::new("Those that wait for you", "--status waiting"),
        Example::new("Whose is each uncommitted file?", "changes"),
        Example::new("What was said in the last two hours", "log --since 2h"),
    ],
    columns: || column::headings(SESSION_COLUMNS),
    ..CommandSpec::ROWS
};

// No command's file may name an agent, so the three texts that do are here.
pub const CHANGES_BY_AGENT_EXAMPLE: Example = Example::new(
    "What Codex has left in any worktree",
    "changes --repo --agent codex",
);
pub const INSTALL_GUARD_EXAMPLE: Example = Example::new(
    "The settings that install it in Claude Code",
    "guard --hook claude --print-config",
);
pub const HISTORY_DESCRIPTION: &str = "\
    Lists the sessions that have ended, newest first, each with the line that resumes it. \
    Sub-agents, and sessions that never had a prompt, are left out. Claude Code deletes its logs \
    after 30 days, unless its cleanupPeriodDays says more.";

const SECTIONS: [(HelpSection, &str); 5] = [
    (HelpSection::WhoNeedsMe, "Who needs me?"),
    (HelpSection::WhoseWork, "Whose work is this?"),
    (HelpSection::WhatWasSaid, "What was said, and spent?"),
    (HelpSection::ForScripts, "For scripts:"),
    (HelpSection::ForSettingUp, "For setting up:"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum HelpLength {
    /// `-h`, which must fit a small screen.
    Short,
    /// `--help`.
    Long,
}

impl HelpLength {
    /// What stands between two parts of the help.
    fn gap(self) -> &'static str {
        match self {
            Self::Short => "\n",
            Self::Long => "\n\n",
        }
    }
}

/// Adds the list of commands to the program's help, and columns and examples to each command's.
pub fn add_to(root: clap::Command, specs: Specs) -> clap::Command {
    let program = root.get_name().to_owned();
    let short = command_list(&root, specs, HelpLength::Short);
    let long = command_list(&root, specs, HelpLength::Long);
    root.help_template("{about}\n{usage-heading} {name} [COMMAND] [OPTIONS]{after-help}")
        .after_help(short)
        .after_long_help(format!("{long}\n\n{}", examples(specs.program, &program)))
        .mut_subcommands(|command| {
            let spec = specs.get(command.get_name());
            command.after_help(column_list(spec) + &examples(spec, &program))
        })
}

/// The command's summary, which is the doc comment of its variant.
pub fn summary(command: &clap::Command) -> String {
    let about = command.get_about();
    about.map(ToString::to_string).unwrap_or_default()
}

fn command_list(root: &clap::Command, specs: Specs, length: HelpLength) -> String {
    let heading = heading_paint();
    let mut text = String::new();
    for (section, title) in SECTIONS {
        let gap = if text.is_empty() { "" } else { length.gap() };
        // The gap is painted with the title. clap starts a line's width afresh only at a newline
        // that has text of its own style after it.
        let _ = write!(text, "{heading}{gap}{title}{heading:#}");

        let names = commands_in(section, specs);
        let is_minor = matches!(section, HelpSection::ForScripts | HelpSection::ForSettingUp);
        if length == HelpLength::Short && is_minor {
            let _ = write!(text, " {}", names.join(", "));
            continue;
        }
        for name in names {
            let about = root.find_subcommand(name).map(summary).unwrap_or_default();
            let _ = write!(text, "\n  {name:13}{about}");
        }
    }
    let program = root.get_name();
    let gap = length.gap();
    let _ = write!(
        text,
        "{gap}`{program} COMMAND -h` has the options. `{program}` alone runs `sessions`."
    );
    text
}

fn commands_in(section: HelpSection, specs: Specs) -> Vec<&'static str> {
    let mut commands = specs.commands.to_vec();
    commands.retain(|(_, spec)| spec.section == section);
    commands.sort_by_key(|(_, spec)| spec.rank);
    commands.into_iter().map(|(name, _)| name).collect()
}

fn column_list(spec: &CommandSpec) -> String {
    let columns = (spec.columns)();
    if columns.is_empty() {
        return String::new();
    }
    let heading = heading_paint();
    let names: Vec<_> = columns.iter().map(|column| column.name).collect();
    format!("{heading}Columns:{heading:#}\n  {}\n\n", names.join(", "))
}

fn examples(spec: &CommandSpec, program: &str) -> String {
    let heading = heading_paint();
    let mut text = format!("{heading}Examples:{heading:#}");
    for example in spec.examples {
        let line = example.command_line(program);
        let _ = write!(text, "\n  # {}\n  {line}", example.purpose);
    }
    text
}

fn heading_paint() -> Paint {
    *clap::builder::Styles::default().get_header()
}
