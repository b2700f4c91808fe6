//! The squadrant orchestrator, whose config names projects and whose state names captains and crews.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;

use crate::base::text;
use crate::collect::claim::Claim;
use crate::collect::reading::Reading;
use crate::input::file::{self, MIB};
use crate::input::json::{self, Object};
use crate::input::{Fault, registry};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::{Role, Source, Supervision, Supervisor};

const NAME: &str = "squadrant";

#[derive(PartialEq)]
pub struct Project {
    pub name: String,
    pub path: PathBuf,
    pub captain: Option<String>,
}

/// A captain's or crew's job, and what identifies the session that does it.
#[derive(Default)]
struct Post {
    is_crew: bool,
    task_id: Option<String>,
    name: Option<String>,
    project: Option<String>,
    socket: Option<PathBuf>,
    session_id: Option<String>,
    pid: Option<Pid>,
    is_open: bool,
    created: Option<Timestamp>,
}

/// The configured projects. The file can hold a token, so no message quotes it.
pub fn projects(context: &Context, reading: &mut Reading) -> Vec<Project> {
    let path = context.location("SQUADRANT_CONFIG", ".config/squadrant/config.json");
    let mut projects = Vec::new();
    let outcome = path.as_deref().ok_or(Fault::Absent).and_then(|path| {
        let contents = file::read(path, MIB)?;
        let entries = json::object(&contents.text)?.get("projects").object();
        projects.extend(entries.fields().filter_map(|(name, entry)| project(context, name, &entry.object())));
        Ok(0)
    });
    reading.report(
        Source { note: Some("project names".to_owned()), ..Source::new(NAME, path.as_deref(), &[]) },
        outcome,
    );
    projects
}

fn project(context: &Context, name: &str, entry: &Object<'_>) -> Option<Project> {
    Some(Project {
        name: text::clean(name)?,
        path: context.configured_path(&entry.get("path").exact()?)?,
        captain: entry.get("captainName").text(),
    })
}

/// Marks the sessions that are captains and crews.
pub fn assign(context: &Context, projects: &[Project], reading: &mut Reading) {
    let state = context.in_home(".config/squadrant/state");
    let found =
        state.as_deref().ok_or(Fault::Absent).and_then(|state| posts(state, (context.clock)(), reading));
    let mut posts = Vec::new();
    let outcome = found.map(|recorded| posts.extend(recorded));
    let by_name: HashMap<_, _> = projects.iter().map(|project| (project.name.as_str(), project)).collect();
    let by_slug = projects.iter().rev().map(|project| (slug(&project.name), project)).collect();
    posts.extend(reading.claims.iter().filter_map(|claim| captain_by_socket(claim, &by_name, &by_slug)));
    // Later posts replace earlier ones, so a session that is given a second task shows the present one.
    posts.sort_by_key(|post| (post.is_crew, post.socket.is_some(), post.is_open, post.created));
    for (post, index) in holders(&posts, &reading.claims) {
        let holder = &mut reading.claims[index];
        let wrapper = holder.supervision.as_ref().and_then(|terminal| terminal.wrapper);
        holder.supervision = Some(Arc::new(Supervision { wrapper, ..supervision(post, &by_name) }));
    }
    let assigned = reading
        .claims
        .iter()
        .filter(|claim| claim.supervision.as_ref().is_some_and(|by| by.role.is_some()))
        .count();
    let source =
        Source { note: Some("captains and crews".to_owned()), ..Source::new(NAME, state.as_deref(), &[]) };
    reading.report(source, outcome.map(|()| assigned));
}

fn posts(state: &Path, now: Timestamp, reading: &mut Reading) -> Result<Vec<Post>, Fault> {
    let mut posts = Vec::new();
    for name in file::names(state)? {
        let path = state.join(&name);
        let found = if name == "liveness.json" {
            file::read(&path, MIB).and_then(|contents| {
                Ok(json::array(&contents.text)?
                    .iter()
                    .filter_map(|entry| live_captain(&entry.object()))
                    .collect())
            })
        } else if path.is_dir() {
            let project = text::last_part(&path);
            registry::names(&path, |name| name.ends_with(".json")).and_then(|names| {
                registry::read(&path, &names, now, &mut reading.warnings, |record| {
                    Ok(Some(post(record.name, &record.fields, project.as_deref())))
                })
            })
        } else {
            continue;
        };
        posts.extend(reading.or_warn(&path, found).into_iter().flatten());
    }
    Ok(posts)
}

/// A file in a project's directory: a crew's task, or the captain's own note.
fn post(file_name: &str, fields: &Object<'_>, directory: Option<&str>) -> Post {
    let is_crew = file_name != "captain.json";
    Post {
        is_crew,
        task_id: fields.get("id").text().filter(|_| is_crew),
        name: fields.get("name").text().filter(|_| is_crew),
        project: fields.get("project").text().or(directory.map(String::from)),
        socket: fields.get("messagingSocketPath").path(),
        session_id: fields.get("sessionId").text(),
        pid: fields.get("pid").pid(),
        is_open: !["done", "failed", "cancelled"].iter().any(|state| fields.get("state").is(state)),
        created: fields.get("createdAt").time(),
    }
}

fn live_captain(entry: &Object<'_>) -> Option<Post> {
    entry.get("role").is("captain").then(|| post("captain.json", entry, None))
}

/// A captain's socket is `squadrant-captain-<project>.sock`, which holds even after `/clear` changes its id.
fn captain_by_socket(
    claim: &Claim,
    by_name: &HashMap<&str, &Project>,
    by_slug: &HashMap<String, &Project>,
) -> Option<Post> {
    let file_name = claim.address.as_ref()?.file_name()?.to_str()?;
    let name = file_name.strip_prefix("squadrant-captain-")?.strip_suffix(".sock")?;
    let configured = by_name.get(name).or_else(|| by_slug.get(&slug(name)));
    let project = configured.map(|project| project.name.clone()).or_else(|| text::clean(name));
    Some(Post { project, socket: claim.address.clone(), ..Post::default() })
}

fn slug(name: &str) -> String {
    name.split(|c: char| !c.is_ascii_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
}

/// The index of the one session that each post names: by socket, else by id and pid, and never by directory.
fn holders<'a>(posts: &'a [Post], claims: &[Claim]) -> Vec<(&'a Post, usize)> {
    let (mut by_socket, mut by_id) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
    for (index, claim) in claims.iter().enumerate().filter(|_| !posts.is_empty()) {
        claim.address.iter().for_each(|socket| by_socket.entry(socket).or_default().push(index));
        claim.id.iter().for_each(|id| by_id.entry(id).or_default().push(index));
    }
    let is_running = |index: &usize| claims[*index].is_running();
    let holder = |post: &'a Post| {
        let mut named =
            post.socket.as_ref().and_then(|socket| by_socket.get(socket)).cloned().unwrap_or_default();
        if !named.iter().any(is_running) {
            let with_id = post.session_id.as_ref().and_then(|id| by_id.get(id)).into_iter().flatten();
            named.extend(with_id.filter(|index| post.pid.is_none_or(|pid| claims[**index].pid == Some(pid))));
        }
        if named.iter().any(is_running) {
            named.retain(is_running);
        }
        let first = *named.first()?;
        named.iter().all(|index| *index == first).then_some((post, first))
    };
    posts.iter().filter_map(holder).collect()
}

fn supervision(post: &Post, projects: &HashMap<&str, &Project>) -> Supervision {
    let captain = || projects.get(post.project.as_deref()?)?.captain.clone();
    Supervision {
        role: Some(if post.is_crew { Role::Crew } else { Role::Captain }),
        id: post.task_id.clone(),
        name: if post.is_crew { post.name.clone() } else { captain() },
        project: post.project.clone(),
        supervisor: Some(Supervisor::Squadrant),
        ..Supervision::default()
    }
}
