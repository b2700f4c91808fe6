//! Generates the manual pages.

use std::fmt::Write;

use clap::{Arg, Command};

use crate::agents;
use crate::base::error::Exit;
use crate::base::vocabulary::Vocabulary;
use crate::cli::help;
use crate::cli::name::NAME;
use crate::output::width;
use crate::session::column::Group;
use crate::session::{Freshness, Health, ProcessState, SocketState};

/// The day on which the pages last changed. A fixed one keeps them the same on every machine.
const DATE: &str = "2026-12-30";

/// Paragraphs and tagged lists for the pages, under lines of the form `[command SECTION]`.
const PROSE: &str = include_str!("manual.txt");

const EXITS: &[(Exit, &str, &[&str])] = &[
    (
        Exit::Done,
        "Done. An empty list and a closed pipe count as done.",
        &[],
    ),
    (
        Exit::NotFound,
        "No such session, or with --quiet no row.",
        &[
            "sessions",
            "jump",
            "whoami",
            "show",
            "peers",
            "changes",
            "worktrees",
            "processes",
            "history",
            "log",
            "wait",
            "sources",
            "columns",
        ],
    ),
    (Exit::NotFound, "A check of doctor has failed.", &["doctor"]),
    (Exit::Failure, "A usage error or a failure.", &[]),
    (
        Exit::Ambiguous,
        "The selector matches more than one session.",
        &["jump", "whoami", "show", "log", "wait"],
    ),
    (
        Exit::Ended,
        "The session has ended.",
        &["whoami", "show", "wait"],
    ),
    (Exit::Conflict, "The guard found a conflict.", &["guard"]),
    (
        Exit::TurnFailed,
        "With --check, a turn has failed.",
        &["wait"],
    ),
    (
        Exit::HostFailed,
        "A host failed. The other hosts' rows were printed.",
        &[
            "sessions",
            "summary",
            "show",
            "history",
            "log",
            "processes",
            "wait",
        ],
    ),
    (Exit::Timeout, "The wait timed out.", &["wait"]),
];

pub struct Page {
    pub file_name: String,
    pub source: String,
}

/// The main page, then one for each command.
pub fn pages(grammar: Command) -> Vec<Page> {
    let mut root = grammar.disable_help_subcommand(true);
    root.build();
    let commands = root
        .get_subcommands()
        .map(|command| page(&root, command, command.get_name()));
    [page(&root, &root, NAME)]
        .into_iter()
        .chain(commands)
        .collect()
}

fn page(root: &Command, command: &Command, topic: &str) -> Page {
    let (program, is_main) = (root.get_name(), topic == NAME);
    let title = if is_main {
        program.to_owned()
    } else {
        format!("{program}-{topic}")
    };
    let mut roff = Roff(format!(
        ".TH {} 1 {DATE} \"{program} {}\"\n",
        title.to_uppercase(),
        env!("CARGO_PKG_VERSION")
    ));
    let about = command
        .get_about()
        .map(ToString::to_string)
        .unwrap_or_default();
    roff.section("NAME").text(&format!("{title} - {about}"));
    roff.section("SYNOPSIS").verbatim(
        command
            .clone()
            .render_usage()
            .to_string()
            .trim_start_matches("Usage:")
            .lines()
            .map(str::trim),
    );
    roff.prose(topic, "DESCRIPTION");
    if is_main {
        roff.section("COMMANDS");
        root.get_subcommands().for_each(|command| {
            roff.item(
                command.get_name(),
                &command
                    .get_about()
                    .map(ToString::to_string)
                    .unwrap_or_default(),
            )
        });
    }
    roff.section("OPTIONS");
    command
        .get_arguments()
        .for_each(|argument| roff.option(argument));
    if command
        .get_arguments()
        .any(|argument| argument.get_id() == "host")
    {
        roff.prose(NAME, "MACHINES");
    }
    roff.columns(topic);
    if help::columns(topic)
        .iter()
        .any(|column| column.name == "health")
    {
        roff.health();
    }
    if !matches!(topic, "columns" | "completions" | "man") {
        roff.prose(NAME, "ENVIRONMENT");
        roff.prose(NAME, "FILES");
    }
    roff.section("EXIT STATUS");
    for (exit, meaning, _) in EXITS
        .iter()
        .filter(|(.., only)| is_main || only.is_empty() || only.contains(&topic))
    {
        roff.item(&(*exit as u8).to_string(), meaning);
    }
    roff.section("EXAMPLES");
    for (purpose, line) in help::examples(topic, program) {
        roff.request(".TP").text(purpose).verbatim([line.as_str()]);
    }
    let others: Vec<_> = root
        .get_subcommands()
        .map(|command| format!("{program}-{}(1)", command.get_name()))
        .collect();
    roff.section("SEE ALSO").text(&if is_main {
        others.join(", ")
    } else {
        format!("{program}(1)")
    });
    Page {
        file_name: format!("{title}.1"),
        source: roff.0,
    }
}

/// A page's source, as it grows.
struct Roff(String);

impl Roff {
    fn request(&mut self, line: &str) -> &mut Self {
        let _ = writeln!(self.0, "{line}");
        self
    }

    fn section(&mut self, title: &str) -> &mut Self {
        self.request(&format!(".SH {title}"))
    }

    /// Short source lines keep mandoc's lint quiet. The reader's formatter refills them.
    fn text(&mut self, text: &str) -> &mut Self {
        width::wrap(text, 66)
            .iter()
            .fold(self, |roff, line| roff.request(&escape(line)))
    }

    fn verbatim<'a>(&mut self, lines: impl IntoIterator<Item = &'a str>) -> &mut Self {
        lines
            .into_iter()
            .fold(self.request(".nf"), |roff, line| {
                roff.request(&escape(line))
            })
            .request(".fi")
    }

    fn item(&mut self, tag: &str, meaning: &str) {
        self.request(".TP")
            .request(&format!(".B \"{}\"", escape(tag)))
            .text(meaning);
    }

    fn option(&mut self, argument: &Arg) {
        let takes_value = argument.get_action().takes_values();
        let flags = argument
            .get_short()
            .map(|letter| format!("-{letter}"))
            .into_iter()
            .chain(argument.get_long().map(|long| format!("--{long}")));
        let value = argument
            .get_value_names()
            .and_then(|names| names.first())
            .filter(|_| takes_value)
            .map(|name| format!(" {name}"));
        let tag = flags.collect::<Vec<_>>().join(", ") + &value.unwrap_or_default();
        self.item(
            tag.trim(),
            &argument
                .get_help()
                .map(ToString::to_string)
                .unwrap_or_default(),
        );
        if let (true, [default]) = (takes_value, argument.get_default_values()) {
            self.text(&format!("[default: {}]", default.to_string_lossy()));
        }
        for value in argument
            .get_possible_values()
            .iter()
            .filter(|_| takes_value)
        {
            self.request(".br").text(&format!(
                "{}: {}",
                value.get_name(),
                value
                    .get_help()
                    .map(ToString::to_string)
                    .unwrap_or_default()
            ));
        }
    }

    fn columns(&mut self, topic: &str) {
        let columns = help::columns(topic);
        if columns.is_empty() {
            return;
        }
        self.section("COLUMNS");
        for (group, title) in [
            (Group::Standard, "Standard"),
            (Group::Activity, "Activity, added by peers and watch"),
            (Group::Long, "Long"),
        ] {
            for (index, column) in columns
                .iter()
                .filter(|column| column.group == group)
                .enumerate()
            {
                if index == 0 && columns.iter().any(|column| column.group != group) {
                    self.request(&format!(".SS {title}"));
                }
                self.item(
                    column.name,
                    &format!("{} ({})", column.description, column.kind.word()),
                );
            }
        }
    }

    fn health(&mut self) {
        self.section("HEALTH").text(
            "Health is the worst that three signals say. Every row that is not live has a note.",
        );
        self.words::<Health>("health");
        self.words::<ProcessState>("process");
        self.words::<SocketState>("socket");
        self.words::<Freshness>("freshness");
    }

    fn words<T: Vocabulary>(&mut self, column: &str) {
        self.request(&format!(".SS {column}"));
        T::ALL
            .iter()
            .for_each(|value| self.item(value.word(), value.meaning()));
    }

    /// A section of [`PROSE`], if it has that one. A paragraph of the form `tag :: text` is a list item.
    fn prose(&mut self, topic: &str, section: &str) {
        let Some((_, rest)) = PROSE.split_once(&format!("[{topic} {section}]\n")) else {
            return;
        };
        self.section(section);
        let prose = rest.split("\n[").next().unwrap_or_default().replace(
            "{agents}",
            &agents::specs()
                .iter()
                .map(|spec| spec.name)
                .collect::<Vec<_>>()
                .join(", "),
        );
        for (index, paragraph) in prose.split("\n\n").enumerate() {
            match paragraph.split_once(" :: ") {
                Some((tag, meaning)) => self.item(tag, meaning),
                None if index == 0 => _ = self.text(paragraph),
                None => _ = self.request(".PP").text(paragraph),
            }
        }
    }
}

fn escape(line: &str) -> String {
    let escaped = line
        .replace('\\', r"\e")
        .replace('-', r"\-")
        .replace('\'', r"\(aq")
        .replace('~', r"\(ti")
        .replace('"', r"\(dq");
    if escaped.starts_with('.') {
        format!(r"\&{escaped}")
    } else {
        escaped
    }
}
