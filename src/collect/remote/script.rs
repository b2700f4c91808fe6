//! Writes the script for a host's `sh`.
//!
//! The script goes to standard input, since login shells differ in how they read a quote.

use std::path::Path;

use crate::base::quote;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::{self, SESSION_COLUMNS};
use crate::session::{Filter, Health, Lookups, ProjectFilter, Query, Scope};

/// A reply stands between these marks, after all that the login shell's files have printed.
pub const BEGIN: &str = "\n@squadrant begin\n";
pub const END: &str = "\n@squadrant end\n";
/// The line that asks for one reply.
pub const ASK: &str = "look\n";

/// A shell that ssh starts has little on its path.
const EXTEND_PATH: &str =
    "PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin";

pub struct HostScript {
    /// Defines the shell function that [`ASK`] calls.
    pub setup: String,
    /// For a host that is followed: starts a `watch` that reports each change on standard error.
    pub watcher: Option<String>,
    pub reply_kind: ReplyKind,
}

#[derive(Clone, Copy)]
pub enum ReplyKind {
    Sessions {
        /// Whether the reply also has sessions outside the filter's projects and directories, and
        /// lists the keys of those inside.
        lists_places: bool,
    },
    OtherRows,
}

impl HostScript {
    /// `home` is the user's on this machine.
    pub fn for_sessions(
        query: &Query,
        program: &str,
        home: Option<&Path>,
        is_following: bool,
    ) -> Self {
        let program = quote_program(program);
        let sessions = format!("sessions --stale-after={}ms", query.stale_after.as_millis());
        let mut command = match query.scope {
            Scope::Ended(since) => format!("history --since={}ms", since.as_millis()),
            Scope::WithEnded(since) => format!("{sessions} --since={}ms", since.as_millis()),
            _ => sessions,
        };
        // A follower must tell a session that has moved away from one that has ended. So it gets
        // the sessions of all places, and a separate list of those that are in the wanted ones.
        let places = place_flags_if_any_path(&query.filter, home);
        let lists_places = is_following && !places.is_empty();
        let list_keys = if lists_places {
            format!("run sessions{places} --columns=key --tsv --no-header 2>/dev/null")
        } else {
            command += &places;
            ":".to_owned()
        };
        command += &narrowing_flags(&query.filter, is_following);

        // An older host refuses an agent or a column that it doesn't know. It is then asked again
        // for all agents, and at last for all its columns.
        let try_columns = format!("try --columns={}", columns(query, is_following).join(","));
        let mut attempts = format!("{try_columns} || try --long");
        if !query.filter.agents.is_empty() {
            attempts = format!("{try_columns}{} || {attempts}", agent_flags(&query.filter));
        }
        // The keys are listed before and after the rows, since a session may start or end between.
        let setup = format!(
            r#"{EXTEND_PATH}
run() {{ {program} "$@" </dev/null; }}
places() {{ {list_keys}; }}
try() {{
    printf %s '{BEGIN}'
    places
    run {command} "$@" --json 2>&1
    code=$?
    places
    [ $code != 2 ]
}}
look() {{
    {attempts}
    printf '\n%s%s' $code '{END}'
}}
"#
        );
        Self {
            setup,
            watcher: is_following.then(|| watcher(&program)),
            reply_kind: ReplyKind::Sessions { lists_places },
        }
    }

    /// For a command whose rows are no sessions. The host filters them by their sessions.
    pub fn for_rows(
        command: &str,
        arguments: &[String],
        filter: &Filter,
        program: &str,
        home: Option<&Path>,
    ) -> Self {
        let mut line = format!("{} {command}", quote_program(program));
        line += &narrowing_flags(filter, false);
        line += &place_flags(filter, home);
        line += &agent_flags(filter);
        for health in &filter.healths {
            line += &flag("health", health.word());
        }
        line += " --long --json";
        for argument in arguments {
            line += &format!(" {}", quote::in_quotes(argument));
        }
        let setup = format!(
            r#"{EXTEND_PATH}
look() {{
    printf %s '{BEGIN}'
    {line} </dev/null 2>&1
    printf '\n%s%s' $? '{END}'
}}
"#
        );
        Self {
            setup,
            watcher: None,
            reply_kind: ReplyKind::OtherRows,
        }
    }
}

fn watcher(program: &str) -> String {
    format!(
        "{program} watch --columns=status,health --tsv --no-header </dev/null >&2 2>/dev/null &\n\
         trap 'kill $!' EXIT\n"
    )
}

/// Quotes the program's path, in which `~/` means the home on that host.
fn quote_program(program: &str) -> String {
    match program.strip_prefix("~/") {
        Some(rest) => format!("\"$HOME\"/{}", quote::in_quotes(rest)),
        None => quote::in_quotes(program),
    }
}

/// The columns that cost a host no look-up beyond those that the query needs.
fn columns(query: &Query, is_following: bool) -> Vec<&'static str> {
    // Only `health` says which sessions run, and only `inferred` which values are guesses.
    let mut needs = query.needs() | column::HEALTH.heading.needs | column::INFERRED.heading.needs;
    // The caller and the host's name are known here.
    needs.lookups -= Lookups::CALLER | Lookups::HOST;
    if is_following {
        // These columns show a turn that began and ended between two replies.
        needs = needs | column::STATUS_AGE.heading.needs | column::NAME.heading.needs;
    }
    SESSION_COLUMNS
        .iter()
        .filter(|column| needs.contains(column.heading.needs))
        .map(|column| column.heading.name)
        .collect()
}

/// The search, and flags that only spare the host some work. The whole filter is applied here too.
fn narrowing_flags(filter: &Filter, is_following: bool) -> String {
    let mut flags: String = filter.texts.iter().map(|text| flag("grep", text)).collect();
    // A follower must also hear of the sessions that leave the filter.
    if is_following {
        return flags;
    }
    for status in &filter.statuses {
        flags += &flag("status", status.word());
    }
    let excludes_dead = !filter.healths.is_empty() && !filter.healths.contains(&Health::Dead);
    if filter.running || excludes_dead {
        flags += " --running";
    }
    flags
}

fn agent_flags(filter: &Filter) -> String {
    filter
        .agents
        .iter()
        .map(|agent| flag("agent", agent))
        .collect()
}

/// Only the host can resolve a path. Projects' names alone are compared here.
fn place_flags_if_any_path(filter: &Filter, home: Option<&Path>) -> String {
    let is_path = |project: &ProjectFilter| matches!(project, ProjectFilter::Path(_));
    if filter.directories.is_empty() && !filter.projects.iter().any(is_path) {
        return String::new();
    }
    place_flags(filter, home)
}

/// The flags for the filter's projects and directories.
fn place_flags(filter: &Filter, home: Option<&Path>) -> String {
    let mut flags = String::new();
    for project in &filter.projects {
        flags += &match project {
            ProjectFilter::Name(name) => flag("project", name),
            ProjectFilter::Path(path) => path_flags("project", path, home),
        };
    }
    for directory in &filter.directories {
        flags += &path_flags("cwd", directory, home);
    }
    flags
}

/// A path in the home is sent in both forms. The shell has expanded `~` before we see it, and the
/// host's home may be elsewhere.
fn path_flags(name: &str, path: &Path, home: Option<&Path>) -> String {
    let mut flags = flag(name, &path.to_string_lossy());
    if let Some(home) = home
        && let Ok(rest) = path.strip_prefix(home)
    {
        flags += &flag(name, &format!("~/{}", rest.to_string_lossy()));
    }
    flags
}

/// A flag with its quoted value, after a space.
fn flag(name: &str, value: &str) -> String {
    format!(" --{name}={}", quote::in_quotes(value))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::session::{Status, StatusFilter, column};

    #[test]
    fn a_host_is_asked_for_no_look_up_that_the_query_does_not_need() {
        let asked = |wanted: &[_]| {
            let query = Query {
                columns: wanted.to_vec(),
                ..Query::default()
            };
            columns(&query, false)
        };
        let few = asked(&[column::PID, column::HOST, column::IS_SELF]);
        for name in ["key", "agent", "status", "health", "inferred", "pid"] {
            assert!(few.contains(&name), "{name}");
        }
        for name in ["name", "instruction", "branch", "host", "is_self"] {
            assert!(!few.contains(&name), "{name}");
        }
        assert!(asked(&[column::INSTRUCTION]).contains(&"instruction"));
    }

    #[test]
    fn a_follower_is_told_of_sessions_that_leave_the_filter() {
        let filter = Filter {
            statuses: vec![StatusFilter::Is(Status::Busy)],
            healths: vec![Health::Live],
            ..Filter::default()
        };
        assert_eq!(
            narrowing_flags(&filter, false),
            " --status='busy' --running"
        );
        assert_eq!(narrowing_flags(&filter, true), "");
    }

    #[test]
    fn a_path_in_the_home_also_means_the_same_in_the_home_there() {
        let mut filter = Filter {
            projects: vec![ProjectFilter::Name("shop".into())],
            ..Filter::default()
        };
        let home = Some(Path::new("/home/me"));
        assert_eq!(place_flags_if_any_path(&filter, home), "");
        filter.directories = vec!["/home/me/it's".into(), "/srv".into()];
        assert_eq!(
            place_flags_if_any_path(&filter, home),
            r#" --project='shop' --cwd='/home/me/it'"'"'s' --cwd='~/it'"'"'s' --cwd='/srv'"#
        );
    }
}
