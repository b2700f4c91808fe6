//! The stages of one listing of this machine, from top to bottom.

use std::collections::{HashMap, HashSet};

use super::listing::Listing;
use super::place::PathResolver;
use super::stages::departure::{self, Answered};
use super::stages::usage::{self, UsageMeter};
use super::stages::{
    caller, containers, describe, ended, find, finish, launcher, lineage, overlap, search,
    unrecognised, verify,
};
use crate::agents::Agent;
use crate::discover::{Findings, Request, Scan, SessionReport};
use crate::session::{Key, Lookups, Query, ScopeMembers, Session};
use crate::supervisors::orchestrator;
use crate::supervisors::wolfpack::Wolfpack;
use crate::transcript::grep::Grep;

/// What the stages keep from one listing to the next.
#[derive(Default)]
pub struct State {
    wolfpack: Wolfpack,
    resolver: PathResolver,
    meter: UsageMeter,
    /// The agents' last reports, if there may be a next listing.
    reports: Option<Vec<SessionReport>>,
    /// The sessions in the last answer.
    answered: HashMap<Key, Answered>,
}

impl State {
    pub fn for_following() -> Self {
        Self {
            reports: Some(Vec::new()),
            ..Self::default()
        }
    }

    pub fn remember(&mut self, listing: &Listing) {
        let answered = |session: &Session| {
            let transcript = listing.transcripts.get(&session.key).cloned();
            (
                session.key,
                Answered {
                    session: session.clone(),
                    transcript,
                },
            )
        };
        self.answered = listing.sessions.iter().map(answered).collect();
    }
}

pub fn run(scan: &Scan, agents: &[Box<dyn Agent>], query: &Query, state: &mut State) -> Listing {
    let request = Request {
        grep: Grep::new(&query.filter.texts),
        ..Request::new(query.needs())
    };

    // Find what the sources say. Logs come first, so that a session that starts meanwhile is not taken for ended.
    let logged = ended::read_logs(scan, agents, query, &request);
    let present = if logged.is_some() {
        &ended::request_for_running(&request)
    } else {
        &request
    };
    let terminals = find::terminals(scan, query, &mut state.wolfpack);
    let mut findings = find::sessions(scan, agents, query, present, &terminals.reports);
    if let Some(last) = &mut state.reports {
        find::restore_unreadable(&mut findings, last);
        last.clone_from(&findings.reports);
    }
    findings.append(terminals);

    // Check the reports, and relate them to one another.
    containers::translate_all(scan, &mut findings.reports);
    find::add_strays(scan, agents, query, present, &mut findings);
    overlap::drop_copies(&mut findings.reports);
    verify::check_all(scan, present, query.stale_after, &mut findings.reports);
    lineage::link_all(scan, present, &mut findings);
    lineage::keep_parents_busy(&mut findings.reports);
    overlap::note_shared_ids(&mut findings.reports);
    let projects = orchestrator::read(scan, present, &mut findings);
    lineage::name_parents(&mut findings.reports);
    let boundaries = usage::session_pids(scan, agents, query, present, &findings.reports);
    let tried = caller::apply_scope(scan, &query.scope, present, &mut findings).err();
    find::warn_of_sandbox(scan, &query.scope, &mut findings);
    if let Some(logged) = logged {
        ended::replace_running(&mut findings, logged);
    }

    unrecognised::warn(scan, &mut findings);

    // Settle the cheap columns, by which sessions are chosen.
    let Findings {
        mut reports,
        sources,
        mut warnings,
        directories,
        ..
    } = findings;
    state.resolver.refresh(&projects);
    finish::add_cheap_columns(scan, &request, &mut state.resolver, &mut reports);
    launcher::add_launchers(&scan.table, &query.scope, &mut reports);
    let filter = state.resolver.resolve_filter(&query.filter);
    let here = state.resolver.peer_places(&query.scope);
    let members = ScopeMembers::new(
        &query.scope,
        &here,
        reports.iter().map(|report| &report.session),
    );

    // Add the costly columns. A session that has just left the answer is reported once more, and needs them too.
    let is_wanted = |report: &&mut SessionReport| {
        members.includes(report) && filter.may_accept(report)
            || members.is_pinned(report)
            || state.answered.contains_key(&report.key)
    };
    let mut wanted: Vec<_> = reports.iter_mut().filter(is_wanted).collect();
    search::keep_matching(&filter.texts, &mut wanted, &mut warnings);
    state
        .meter
        .add_usage(request.lookups, &mut wanted, &boundaries);
    describe::add_costly_columns(
        scan,
        &request,
        &mut state.resolver,
        &mut wanted,
        &mut warnings,
    );
    let transcripts = wanted
        .iter()
        .filter_map(|report| Some((report.key, report.transcript.clone()?)))
        .collect();
    let departed = departure::last_rows(&request, &state.answered, &reports);

    // Choose and sort.
    let projects = projects.into_iter().map(|project| project.name).collect();
    let mut listing = Listing {
        filter,
        transcripts,
        departed,
        sources,
        directories,
        projects,
        tried,
        now: scan.now,
        sandbox: if request.lookups.contains(Lookups::STRAYS) {
            scan.sandbox()
        } else {
            None
        },
        ..Listing::default()
    };
    listing.add(
        reports.into_iter().map(|report| report.session).collect(),
        &members,
        query,
    );
    let mut warned = HashSet::new();
    warnings.retain(|warning| warned.insert(warning.path.clone()));
    Listing {
        warnings,
        here,
        ..listing
    }
}
