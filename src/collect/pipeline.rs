//! Runs the stages of one listing of this machine, in the order in which this file names them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::listing::Listing;
use super::place::PathResolver;
use super::stages::departure::{self, ListedSession};
use super::stages::resources::{self, ResourceMeter};
use super::stages::{
    caller, containers, describe, ended, find, finish, launcher, lineage, overlap, search,
    unrecognised, verify, windows_paths,
};
use crate::agents::Agent;
use crate::base::error::Warning;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport};
use crate::os::Pid;
use crate::session::{Key, Lookups, Query, Scope, ScopeMembers};
use crate::supervisors::orchestrator::{self, Project};
use crate::supervisors::wolfpack::Wolfpack;
use crate::transcript::Transcript;
use crate::transcript::grep::Grep;

/// The data that the stages keep from one listing to the next.
#[derive(Default)]
pub struct PipelineState {
    wolfpack: Wolfpack,
    resolver: PathResolver,
    resource_meter: ResourceMeter,
    /// The agents' reports in the last listing. `None` if there will be only one listing.
    last_reports: Option<Vec<SessionReport>>,
    last_answer: HashMap<Key, ListedSession>,
}

impl PipelineState {
    pub fn for_following() -> Self {
        Self {
            last_reports: Some(Vec::new()),
            ..Self::default()
        }
    }

    pub fn remember_answer(&mut self, listing: &Listing) {
        self.last_answer = HashMap::with_capacity(listing.sessions.len());
        for session in &listing.sessions {
            let listed = ListedSession {
                session: session.clone(),
                transcript: listing.transcripts.get(&session.key).cloned(),
            };
            self.last_answer.insert(session.key, listed);
        }
    }
}

/// The sources' reports once they are checked, with what else the checks have learnt.
struct CheckedFindings {
    findings: Findings,
    /// The orchestrator's configured projects.
    projects: Vec<Project>,
    /// The processes at which a session's tree ends, if the query asks for resources.
    tree_ends: HashSet<Pid>,
    /// Why no session was found for the caller, or for the processes that the scope names.
    no_session_reason: Option<String>,
}

pub fn run(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    state: &mut PipelineState,
) -> Listing {
    let request = ReadRequest {
        grep: Grep::new(&query.filter.texts),
        ..ReadRequest::new(query.needs())
    };

    // Logs are read first, so that a session that starts meanwhile is not taken for ended.
    let logged = ended::read_logs(scan, agents, query, &request);
    let wants_only_ended = matches!(query.scope, Scope::Ended(_));
    let running_request = if wants_only_ended {
        &ended::request_for_running(&request)
    } else {
        &request
    };
    let findings = find_running(scan, agents, query, running_request, state);
    let mut checked = check(scan, agents, query, running_request, findings);
    match logged {
        Some(logged) if wants_only_ended => ended::replace_running(&mut checked.findings, logged),
        Some(logged) if request.lookups.contains(Lookups::EVERY_LOG) => {
            ended::add_every_log(&mut checked.findings, logged);
        }
        Some(logged) => ended::add_ended(&mut checked.findings, logged),
        None => {}
    }
    unrecognised::warn(scan, &mut checked.findings);

    make_listing(scan, query, &request, checked, state)
}

/// Asks the supervisors and the agents for their sessions.
fn find_running(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
    state: &mut PipelineState,
) -> Findings {
    let terminals = find::terminals(scan, query, &mut state.wolfpack);
    let mut findings = find::sessions(scan, agents, query, request, &terminals.reports);
    if let Some(last_reports) = &mut state.last_reports {
        find::restore_unreadable(&mut findings, last_reports);
        last_reports.clone_from(&findings.reports);
    }
    findings.append(terminals);
    containers::translate_all(scan, &mut findings.reports);
    find::add_strays(scan, agents, query, request, &mut findings);
    windows_paths::respell_all(&mut findings.reports);
    windows_paths::distrust_foreign_pids(&mut findings.reports);
    findings
}

/// Checks the reports, and relates them to one another and to the caller.
fn check(
    scan: &Scan,
    agents: &[Box<dyn Agent>],
    query: &Query,
    request: &ReadRequest,
    mut findings: Findings,
) -> CheckedFindings {
    overlap::drop_copies(&mut findings.reports);
    verify::check_all(scan, request, query.stale_after, &mut findings.reports);
    lineage::link_all(scan, request, &mut findings);
    lineage::keep_parents_busy(&mut findings.reports);
    overlap::note_shared_ids(&mut findings.reports);
    let projects = orchestrator::read(scan, request, &mut findings);
    lineage::name_parents(&mut findings.reports);
    let tree_ends = resources::tree_ends(scan, agents, query, request, &findings.reports);
    let no_session_reason = caller::apply_scope(scan, &query.scope, request, &mut findings).err();
    find::warn_of_sandbox(scan, &query.scope, &mut findings);
    CheckedFindings {
        findings,
        projects,
        tree_ends,
        no_session_reason,
    }
}

/// Fills in the columns, and chooses and sorts the sessions.
fn make_listing(
    scan: &Scan,
    query: &Query,
    request: &ReadRequest,
    checked: CheckedFindings,
    state: &mut PipelineState,
) -> Listing {
    let mut reports = checked.findings.reports;
    let mut warnings = checked.findings.warnings;
    let resolver = &mut state.resolver;

    // Every session gets the cheap columns, since the scope and the filter choose by them.
    resolver.refresh(&checked.projects);
    finish::add_cheap_columns(scan, request, resolver, &mut reports);
    launcher::add_launchers(&scan.table, &query.scope, &mut reports);
    let filter = resolver.resolve_filter(&query.filter);
    let peer_places = resolver.peer_places(&query.scope);
    let sessions = reports.iter().map(|report| &report.session);
    let members = ScopeMembers::new(&query.scope, &peer_places, sessions);

    // Only the sessions that may be in the answer get the costly columns. So does a session that
    // has just left the answer, since it is reported once more.
    let mut wanted = Vec::new();
    for report in &mut reports {
        let may_be_in_answer =
            (members.includes(report) && filter.may_accept(report)) || members.is_pinned(report);
        if may_be_in_answer || state.last_answer.contains_key(&report.key) {
            wanted.push(report);
        }
    }
    search::keep_matching(&filter.texts, &mut wanted, &mut warnings);
    let meter = &mut state.resource_meter;
    meter.add_resources(request.lookups, &mut wanted, &checked.tree_ends);
    describe::add_costly_columns(scan, request, resolver, &mut wanted, &mut warnings);
    let transcripts = transcripts_by_key(&wanted);
    let departed = departure::last_rows(request, &state.last_answer, &reports);

    let project_names = checked.projects.into_iter().map(|project| project.name);
    let mut listing = Listing {
        filter,
        transcripts,
        departed,
        sources: checked.findings.sources,
        warnings: first_for_each_file(warnings),
        directories: checked.findings.watched_directories,
        projects: project_names.collect(),
        no_session_reason: checked.no_session_reason,
        now: scan.now,
        ..Listing::default()
    };
    if request.lookups.contains(Lookups::STRAYS) {
        listing.sandbox = scan.sandbox();
    }
    let sessions = reports.into_iter().map(|report| report.session).collect();
    listing.add_sessions(sessions, &members, query);
    listing.peer_places = peer_places;
    listing
}

fn transcripts_by_key(reports: &[&mut SessionReport]) -> HashMap<Key, Arc<dyn Transcript>> {
    reports
        .iter()
        .filter_map(|report| Some((report.key, report.transcript.clone()?)))
        .collect()
}

fn first_for_each_file(mut warnings: Vec<Warning>) -> Vec<Warning> {
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.path.clone()));
    warnings
}
