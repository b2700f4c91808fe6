//! Generates the manual pages.

use clap::builder::StyledStr;
use clap::{Arg, Command};

use super::roff::Roff;
use crate::agents;
use crate::base::vocabulary::Vocabulary;
use crate::cli::help;
use crate::cli::spec::{CommandSpec, ExitMeaning, Grammar, Returns, Specs};
use crate::session::column::{Group, Heading};
use crate::session::{Freshness, Health, ProcessState, SocketState};

/// The day on which the pages last changed. A fixed one keeps them the same on every machine.
const DATE: &str = "2027-01-02";

/// The sections that are about the whole program, each under a line of the form `[TITLE]`.
const SHARED_SECTIONS: &str = include_str!("manual.txt");

const COLUMN_GROUPS: [(Group, &str); 4] = [
    (Group::Standard, "Standard"),
    (Group::Activity, "Activity, added by peers and watch"),
    (Group::Long, "Long"),
    (Group::OnRequest, "Only when named"),
];

pub struct ManPage {
    pub file_name: String,
    pub source: String,
}

/// The main page, then one for each command.
pub fn pages(Grammar { root, specs }: Grammar) -> Vec<ManPage> {
    let mut root = root.disable_help_subcommand(true);
    root.build();
    let mut pages = vec![main_page(&root, specs)];
    for command in root.get_subcommands() {
        let spec = specs.get(command.get_name());
        pages.push(command_page(root.get_name(), command, spec));
    }
    pages
}

fn main_page(root: &Command, specs: Specs) -> ManPage {
    let program = root.get_name();
    let mut roff = begin_page(program, program, root);
    add_shared_section(&mut roff, "DESCRIPTION");
    roff.section("COMMANDS");
    let mut exits = Vec::new();
    let mut other_pages = Vec::new();
    for command in root.get_subcommands() {
        let name = command.get_name();
        roff.item(name, &help::summary(command));
        exits.extend(exits_of(command, specs.get(name)));
        other_pages.push(format!("{program}-{name}(1)"));
    }
    add_reference(&mut roff, root, specs.program);
    add_exits(&mut roff, exits);
    add_examples(&mut roff, specs.program, program);
    end_page(roff, program, &other_pages.join(", "))
}

fn command_page(program: &str, command: &Command, spec: &CommandSpec) -> ManPage {
    let title = format!("{program}-{}", command.get_name());
    let mut roff = begin_page(program, &title, command);
    roff.section("DESCRIPTION");
    roff.paragraphs(spec.description);
    add_reference(&mut roff, command, spec);
    add_exits(&mut roff, exits_of(command, spec));
    add_examples(&mut roff, spec, program);
    end_page(roff, &title, &format!("{program}(1)"))
}

fn begin_page(program: &str, title: &str, command: &Command) -> Roff {
    let mut roff = Roff::default();
    let version = env!("CARGO_PKG_VERSION");
    let heading = title.to_uppercase();
    roff.raw_line(&format!(".TH {heading} 1 {DATE} \"{program} {version}\""));
    roff.section("NAME");
    roff.text(&format!("{title} - {}", help::summary(command)));
    roff.section("SYNOPSIS");
    let usage = command.clone().render_usage().to_string();
    roff.verbatim(usage.trim_start_matches("Usage:").lines().map(str::trim));
    roff
}

fn end_page(mut roff: Roff, title: &str, see_also: &str) -> ManPage {
    roff.section("SEE ALSO");
    roff.text(see_also);
    ManPage {
        file_name: format!("{title}.1"),
        source: roff.into_source(),
    }
}

/// Adds the options, the columns, and the sections that explain them.
fn add_reference(roff: &mut Roff, command: &Command, spec: &CommandSpec) {
    roff.section("OPTIONS");
    for argument in command.get_arguments().filter(|flag| !flag.is_hide_set()) {
        add_option(roff, argument);
    }
    if has_flag(command, "host") {
        add_shared_section(roff, "MACHINES");
    }
    let columns = (spec.columns)();
    if !columns.is_empty() {
        add_columns(roff, &columns);
    }
    if columns.iter().any(|column| column.name == "health") {
        add_health(roff);
    }
    if spec.reads_agents {
        add_shared_section(roff, "ENVIRONMENT");
        add_shared_section(roff, "FILES");
    }
}

fn has_flag(command: &Command, id: &str) -> bool {
    command.get_arguments().any(|flag| flag.get_id() == id)
}

fn add_option(roff: &mut Roff, argument: &Arg) {
    roff.item(&option_tag(argument), &plain_help(argument.get_help()));
    if !argument.get_action().takes_values() {
        return;
    }
    if let [default] = argument.get_default_values() {
        roff.text(&format!("[default: {}]", default.to_string_lossy()));
    }
    for value in argument.get_possible_values() {
        roff.raw_line(".br");
        roff.text(&format!(
            "{}: {}",
            value.get_name(),
            plain_help(value.get_help())
        ));
    }
}

/// Such as `-o, --columns LIST`, or just `PATH` for a positional argument.
fn option_tag(argument: &Arg) -> String {
    let mut names = Vec::new();
    if let Some(letter) = argument.get_short() {
        names.push(format!("-{letter}"));
    }
    if let Some(long) = argument.get_long() {
        names.push(format!("--{long}"));
    }
    let mut tag = names.join(", ");
    if argument.get_action().takes_values()
        && let Some([value_name, ..]) = argument.get_value_names()
    {
        tag += &format!(" {value_name}");
    }
    tag.trim().to_owned()
}

fn plain_help(help: Option<&StyledStr>) -> String {
    help.map(ToString::to_string).unwrap_or_default()
}

fn add_columns(roff: &mut Roff, columns: &[Heading]) {
    roff.section("COLUMNS");
    for (group, title) in COLUMN_GROUPS {
        let members: Vec<_> = columns
            .iter()
            .filter(|column| column.group == group)
            .collect();
        let is_only_group = members.len() == columns.len();
        if !members.is_empty() && !is_only_group {
            roff.subsection(title);
        }
        for column in members {
            let meaning = format!("{} ({})", column.description, column.kind.word());
            roff.item(column.name, &meaning);
        }
    }
}

fn add_health(roff: &mut Roff) {
    roff.section("HEALTH");
    roff.text("Health is the worst that three signals say. Every row that is not live has a note.");
    add_words::<Health>(roff, "health");
    add_words::<ProcessState>(roff, "process");
    add_words::<SocketState>(roff, "socket");
    add_words::<Freshness>(roff, "freshness");
}

fn add_words<V: Vocabulary>(roff: &mut Roff, column: &str) {
    roff.subsection(column);
    for value in V::all() {
        roff.item(value.word(), value.meaning());
    }
}

/// The command's own exit codes, and those that follow from its flags.
fn exits_of(command: &Command, spec: &CommandSpec) -> Vec<ExitMeaning> {
    let mut exits = vec![ExitMeaning::DONE, ExitMeaning::FAILURE];
    if has_flag(command, "quiet") {
        exits.push(ExitMeaning::NOT_FOUND);
    }
    // A live view goes on when a host fails.
    let prints_once = matches!(spec.returns, Returns::Rows | Returns::OneRow);
    if has_flag(command, "host") && prints_once {
        exits.push(ExitMeaning::HOST_FAILED);
    }
    exits.extend(spec.exits);
    exits
}

fn add_exits(roff: &mut Roff, mut exits: Vec<ExitMeaning>) {
    roff.section("EXIT STATUS");
    exits.sort_by_key(|entry| entry.exit as u8);
    for (index, entry) in exits.iter().enumerate() {
        let is_repeat = exits[..index].contains(entry);
        if !is_repeat {
            roff.item(&(entry.exit as u8).to_string(), entry.meaning);
        }
    }
}

fn add_examples(roff: &mut Roff, spec: &CommandSpec, program: &str) {
    roff.section("EXAMPLES");
    for example in spec.examples {
        roff.raw_line(".TP");
        roff.text(example.purpose);
        roff.verbatim([example.command_line(program).as_str()]);
    }
}

fn add_shared_section(roff: &mut Roff, title: &str) {
    let Some((_, rest)) = SHARED_SECTIONS.split_once(&format!("[{title}]\n")) else {
        return;
    };
    let text = rest.split("\n[").next().unwrap_or_default();
    let agent_names: Vec<_> = agents::specs().iter().map(|spec| spec.name).collect();
    roff.section(title);
    roff.paragraphs(&text.replace("{agents}", &agent_names.join(", ")));
}
