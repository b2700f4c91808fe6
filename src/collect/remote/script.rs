//! What a host's `sh` is told. It goes to standard input, since login shells differ in how they read a quote.

use std::path::{Path, PathBuf};

use crate::base::quote;
use crate::base::vocabulary::Vocabulary;
use crate::session::column::{self, SESSION_COLUMNS};
use crate::session::{Filter, Health, Lookups, ProjectFilter, Query, Scope};

/// A reply is what stands between these, after all that the login shell's files have printed.
pub const BEGIN: &str = "\n@squadrant begin\n";
pub const END: &str = "\n@squadrant end\n";
/// Asks for one reply.
pub const LOOK: &str = "look\n";

/// A shell that ssh starts has little on its path.
const PATH: &str = "PATH=$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin";

pub struct Script {
    /// Defines `look`.
    pub setup: String,
    /// For a host that is followed: makes it write to standard error whenever a status changes.
    pub bell: Option<String>,
    /// Whether a reply has sessions in other places too, and lists the keys of those that fit.
    pub lists_places: bool,
    /// Whether a reply's rows are sessions.
    pub is_of_sessions: bool,
}

impl Script {
    /// `home` is the user's on this machine.
    pub fn new(query: &Query, program: &str, home: Option<&Path>, is_following: bool) -> Self {
        let program = program_word(program);
        let columns = columns(query, is_following).join(",");
        // A host refuses an agent that it doesn't know, and is then asked again for all of them.
        let agents: String = query
            .filter
            .agents
            .iter()
            .map(|agent| flag("agent", agent))
            .collect();
        let again = if agents.is_empty() { "" } else { " || try" };
        let narrowing = narrowing(&query.filter, is_following);
        let mut command = match query.scope {
            Scope::Ended(since) => format!("history --since={}ms", since.as_millis()),
            _ => format!("sessions --stale-after={}ms", query.stale_after.as_millis()),
        };

        // One who follows must tell a session that has moved away from one that has ended.
        let places = places(&query.filter, home);
        let lists_places = is_following && !places.is_empty();
        let mut list_places = ":".to_owned();
        if lists_places {
            list_places =
                format!("run sessions{places} --columns=key --tsv --no-header 2>/dev/null");
        } else {
            command += &places;
        }

        // The keys are listed before and after the rows, since a session may start or end in between.
        let setup = format!(
            r#"{PATH}
run() {{ {program} "$@" </dev/null; }}
places() {{ {list_places}; }}
try() {{ printf %s '{BEGIN}'; places; run {command} --columns={columns}{narrowing} "$@" --json 2>&1; code=$?; places; [ $code != 2 ]; }}
look() {{
    try{agents}{again}
    printf '\n%s%s' $code '{END}'
}}
"#
        );
        let bell = format!(
            "{program} watch --columns=status,health --tsv --no-header </dev/null >&2 2>/dev/null &\n\
             trap 'kill $!' EXIT\n"
        );
        Self {
            setup,
            bell: is_following.then_some(bell),
            lists_places,
            is_of_sessions: true,
        }
    }

    /// For a command with other rows, which the host filters by their sessions.
    pub fn for_rows(
        command: &str,
        arguments: &[String],
        filter: &Filter,
        program: &str,
        home: Option<&Path>,
    ) -> Self {
        let rest: Vec<_> = arguments
            .iter()
            .map(|word| quote::in_quotes(word))
            .collect();
        let mut flags = narrowing(filter, false) + &place_flags(filter, home);
        flags.extend(filter.agents.iter().map(|agent| flag("agent", agent)));
        flags.extend(
            filter
                .healths
                .iter()
                .map(|health| flag("health", health.word())),
        );
        let line = format!(
            "{} {command}{flags} --long --json {}",
            program_word(program),
            rest.join(" ")
        );
        let setup = format!(
            "{PATH}\nlook() {{ printf %s '{BEGIN}'; {line} </dev/null 2>&1; printf '\\n%s%s' $? '{END}'; }}\n"
        );
        Self {
            setup,
            bell: None,
            lists_places: false,
            is_of_sessions: false,
        }
    }
}

fn program_word(program: &str) -> String {
    match program.strip_prefix("~/") {
        Some(rest) => format!("\"$HOME\"/{}", quote::in_quotes(rest)),
        None => quote::in_quotes(program),
    }
}

/// The columns that cost a host no look-up beyond those that the query needs.
fn columns(query: &Query, is_following: bool) -> Vec<&'static str> {
    // Only `health` says which sessions run, and `inferred` which values are guesses. The caller and the
    // host's name are known here.
    let mut needs = query.needs() | column::HEALTH.heading.needs | column::INFERRED.heading.needs;
    needs.lookups -= Lookups::CALLER | Lookups::HOST;
    if is_following {
        // These columns show a turn that began and ended between two replies.
        needs = needs | column::STATUS_AGE.heading.needs | column::NAME.heading.needs;
    }
    let headings = SESSION_COLUMNS.iter().map(|column| &column.heading);
    headings
        .filter(|heading| needs.contains(heading.needs))
        .map(|heading| heading.name)
        .collect()
}

/// The search, and flags that only spare the host some work. The rest of the filter is applied here.
fn narrowing(filter: &Filter, is_following: bool) -> String {
    let mut flags: String = filter.texts.iter().map(|text| flag("grep", text)).collect();
    if !is_following {
        flags.extend(
            filter
                .statuses
                .iter()
                .map(|status| flag("status", status.word())),
        );
        if filter.running || !filter.healths.is_empty() && !filter.healths.contains(&Health::Dead) {
            flags += " --running";
        }
    }
    flags
}

/// The flags for the filter's projects and directories, if there is a path among them.
fn places(filter: &Filter, home: Option<&Path>) -> String {
    let is_path = |project: &ProjectFilter| matches!(project, ProjectFilter::Path(_));
    if filter.directories.is_empty() && !filter.projects.iter().any(is_path) {
        return String::new();
    }
    place_flags(filter, home)
}

fn place_flags(filter: &Filter, home: Option<&Path>) -> String {
    // The shell has expanded `~` before we see it, and the home there may be elsewhere. Either reading will do.
    let path_flags = |name: &str, path: &PathBuf| {
        let mut flags = flag(name, &path.to_string_lossy());
        if let Some(rest) = home.and_then(|home| path.strip_prefix(home).ok()) {
            flags += &flag(name, &format!("~/{}", rest.to_string_lossy()));
        }
        flags
    };
    let projects = filter.projects.iter().map(|project| match project {
        ProjectFilter::Name(name) => flag("project", name),
        ProjectFilter::Path(path) => path_flags("project", path),
    });
    projects
        .chain(
            filter
                .directories
                .iter()
                .map(|path| path_flags("cwd", path)),
        )
        .collect()
}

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
            columns(
                &Query {
                    columns: wanted.to_vec(),
                    ..Query::default()
                },
                false,
            )
        };
        let few = asked(&[column::PID, column::HOST, column::IS_SELF]);
        assert!(
            ["key", "agent", "status", "health", "inferred", "pid"]
                .iter()
                .all(|name| few.contains(name))
        );
        assert!(
            !["name", "instruction", "branch", "host", "is_self"]
                .iter()
                .any(|name| few.contains(name))
        );
        assert!(asked(&[column::INSTRUCTION]).contains(&"instruction"));
    }

    #[test]
    fn one_who_follows_is_told_of_sessions_that_leave_the_filter() {
        let filter = Filter {
            statuses: vec![StatusFilter::Is(Status::Busy)],
            healths: vec![Health::Live],
            ..Filter::default()
        };
        assert_eq!(narrowing(&filter, false), " --status='busy' --running");
        assert_eq!(narrowing(&filter, true), "");
    }

    #[test]
    fn a_path_in_the_home_also_means_the_same_in_the_home_there() {
        let mut filter = Filter {
            projects: vec![ProjectFilter::Name("shop".into())],
            ..Filter::default()
        };
        let home = Some(Path::new("/home/me"));
        assert_eq!(places(&filter, home), "");
        filter.directories = vec!["/home/me/it's".into(), "/srv".into()];
        assert_eq!(
            places(&filter, home),
            r#" --project='shop' --cwd='/home/me/it'"'"'s' --cwd='~/it'"'"'s' --cwd='/srv'"#
        );
    }
}
