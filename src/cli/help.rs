//! The examples of each command, for `--help`, the manual and Nushell.

use std::fmt::Write;

use super::name::NAME;
use crate::collect::log::LOG_COLUMNS;
use crate::collect::processes::PROCESS_COLUMNS;
use crate::doctor::CHECK_COLUMNS;
use crate::guard::finding::FINDING_COLUMNS;
use crate::session::column::{
    COLUMN_COLUMNS, Column, Heading, SESSION_COLUMNS, SOURCE_COLUMNS, VIA,
};
use crate::session::summary::SUMMARY_COLUMNS;
use crate::work::changes::CHANGE_COLUMNS;
use crate::work::worktrees::TREE_COLUMNS;

/// Each is the command, what the example does, and the arguments after the program's name.
#[rustfmt::skip]
const EXAMPLES: &[(&str, &str, &str)] = &[
    (NAME, "Every session", ""),
    (NAME, "Those that wait for you", "--status waiting"),
    (NAME, "Whose is each uncommitted file?", "changes"),
    (NAME, "What was said in the last two hours", "log --since 2h"),
    ("sessions", "Those that wait for you, the longest first", "sessions --status waiting --sort -status_age"),
    ("sessions", "This project's, in all its worktrees, with their branches", "sessions --project . -o +branch"),
    ("sessions", "Which one eats the memory, and which holds a port", "sessions -o name,memory,ports --sort -memory"),
    ("sessions", "A test of any column, printed or not", "sessions --where 'memory>1G'"),
    ("sessions", "Chosen columns, for a script", "sessions --running -o name,pid,cwd --json"),
    ("sessions", "Is any at work in this project?", "sessions --project . --running --quiet"),
    ("sessions", "A line of your own for each", "sessions --template '{name} is {status} in {cwd:sh}'"),
    ("sessions", "On this machine and two others, through ssh", "sessions --host local,devbox,gpu1"),
    ("summary", "For a prompt: nothing when none runs", "summary"),
    ("summary", "For a status bar", "summary --template '{waiting} of {total}'"),
    ("top", "The live view", "top"),
    ("top", "This project's, with a bell when one needs you", "top --project . --bell"),
    ("top", "For a tmux popup", "top --quit-on-jump"),
    ("jump", "To whoever has waited longest; again for the next", "jump"),
    ("jump", "To a session, by a part of its name", "jump login"),
    ("jump", "The command that would get there", "jump login --print"),
    ("whoami", "The session that this shell runs in, and how that is known", "whoami -o name,agent,via"),
    ("whoami", "Just its id", "whoami -o id --tsv --no-header"),
    ("show", "Everything about one session", "show fix-login"),
    ("show", "Its socket, for a script", "show fix-login --project shop -o address --tsv --no-header"),
    ("peers", "Who else is in this working tree, and what they wrote", "peers"),
    ("peers", "Who is at work in any worktree of this repository", "peers --repo --status busy"),
    ("changes", "Whose is each uncommitted file?", "changes"),
    ("changes", "Who changed this one?", "changes src/cart.rs"),
    ("changes", "What Codex has left in any worktree", "changes --repo --agent codex"),
    ("worktrees", "Which have unfinished work, and which overlap", "worktrees"),
    ("worktrees", "Just what each holds", "worktrees -o branch,changes,ahead"),
    ("processes", "What each session has running", "processes"),
    ("processes", "What ended sessions have left, with its ports", "processes --orphaned -o pid,program,ports"),
    ("history", "What ran in this project in the last month", "history --project . --since 30d"),
    ("history", "The session about the cart bug, however long ago", "history --grep 'cart bug'"),
    ("history", "The line that resumes the latest one", "history --limit 1 -o resume_command --tsv --no-header"),
    ("log", "One session's conversation", "log fix-login"),
    ("log", "Everybody's replies of the last two hours", "log --since 2h --kind reply"),
    ("log", "The commands that failed today", "log --since today --where failed=true"),
    ("watch", "A line whenever a session starts or stops waiting", "watch --status waiting"),
    ("watch", "Only when one needs you, or is done", "watch --on waiting,finished,failed --template '{name}: {transition}'"),
    ("watch", "Events in this working tree, as JSON", "watch --peers --json"),
    ("wait", "Until its turn is over", "wait fix-login --until idle,shell --timeout 10m"),
    ("wait", "Right after sending it a prompt", "wait fix-login --next --until idle,shell,waiting"),
    ("wait", "For all that are at work here; exit 6 if one's turn failed", "wait --project . --status busy --check"),
    ("guard", "Has another session written this file?", "guard src/cart.rs"),
    ("guard", "Exit 5 if a command would lose another's work", "guard --command 'git reset --hard'"),
    ("guard", "The settings that install it in Claude Code", "guard --hook claude --print-config"),
    ("doctor", "Is all well, and is the guard on?", "doctor"),
    ("doctor", "Only what needs a remedy", "doctor --where 'state!=ok'"),
    ("sources", "Why is a session not listed?", "sources"),
    ("columns", "What -o and --sort take", "columns"),
    ("completions", "The script for bash", "completions bash"),
    ("man", "Install the pages for yourself", "man --out-dir ~/.local/share/man/man1"),
];

/// The commands by the job that they do. The short help gives a line to each of the first three groups' commands.
const GROUPS: [(&str, &[&str]); 5] = [
    (
        "Who needs me?",
        &["sessions", "top", "jump", "summary", "show"],
    ),
    (
        "Whose work is this?",
        &["changes", "worktrees", "peers", "guard", "processes"],
    ),
    ("What was said?", &["log", "history"]),
    ("For scripts:", &["whoami", "wait", "watch"]),
    (
        "For setting up:",
        &["doctor", "sources", "columns", "completions", "man"],
    ),
];

/// The commands, for the program's own help.
pub fn commands(root: &clap::Command, is_short: bool) -> String {
    let heading = *clap::builder::Styles::default().get_header();
    let mut text = String::new();
    for (index, (title, names)) in GROUPS.into_iter().enumerate() {
        // clap starts a line's width afresh only at a newline that has text of its own style after it.
        let gap = if index == 0 {
            ""
        } else if is_short {
            "\n"
        } else {
            "\n\n"
        };
        let _ = write!(text, "{heading}{gap}{title}{heading:#}");
        if is_short && index >= 3 {
            let _ = write!(text, " {}", names.join(", "));
            continue;
        }
        for name in names {
            let about = root
                .find_subcommand(name)
                .and_then(|command| command.get_about())
                .cloned()
                .unwrap_or_default();
            let _ = write!(text, "\n  {name:13}{about}");
        }
    }
    text + &format!(
        "\n\n`{0} COMMAND -h` has the options. `{0}` alone runs `sessions`.",
        root.get_name()
    )
}

/// What each example of `command` does, and its command line.
pub fn examples(command: &str, program: &str) -> Vec<(&'static str, String)> {
    let own = EXAMPLES.iter().filter(|(name, ..)| *name == command);
    own.map(|(_, purpose, arguments)| {
        (
            *purpose,
            format!("{program} {arguments}").trim_end().to_owned(),
        )
    })
    .collect()
}

/// The end of a command's `--help`.
pub fn after_help(command: &str, program: &str) -> String {
    let heading = *clap::builder::Styles::default().get_header();
    let mut text = String::new();
    let names: Vec<_> = columns(command).iter().map(|column| column.name).collect();
    if !names.is_empty() && command != NAME {
        let _ = write!(
            text,
            "{heading}Columns:{heading:#}\n  {}\n\n",
            names.join(", ")
        );
    }
    let _ = write!(text, "{heading}Examples:{heading:#}");
    for (purpose, line) in examples(command, program) {
        let _ = write!(text, "\n  # {purpose}\n  {line}");
    }
    text
}

/// The columns that a command can print.
pub fn columns(command: &str) -> Vec<Heading> {
    fn headings<'a, T: 'a>(columns: impl IntoIterator<Item = &'a Column<T>>) -> Vec<Heading> {
        columns.into_iter().map(|column| column.heading).collect()
    }
    match command {
        "completions" | "man" | "jump" => Vec::new(),
        "summary" => headings(SUMMARY_COLUMNS),
        "sources" => headings(SOURCE_COLUMNS),
        "columns" => headings(COLUMN_COLUMNS),
        "changes" => headings(CHANGE_COLUMNS),
        "worktrees" => headings(TREE_COLUMNS),
        "log" => headings(LOG_COLUMNS),
        "processes" => headings(PROCESS_COLUMNS),
        "doctor" => headings(CHECK_COLUMNS),
        "guard" => headings(FINDING_COLUMNS),
        "whoami" => [headings(SESSION_COLUMNS.iter().copied()), vec![VIA.heading]].concat(),
        _ => headings(SESSION_COLUMNS.iter().copied()),
    }
}
