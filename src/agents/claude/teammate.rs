//! A teammate that runs in a pane of its own. It writes no record, and is known by its arguments.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finder::{self, Finder};
use super::spec::NAME;
use super::transcript::Conversation;
use super::{profiles, rows};
use crate::base::text;
use crate::discover::recognition::AgentProcess;
use crate::discover::waiting::Screen;
use crate::discover::{Findings, Request, Scan, SessionReport, status};
use crate::input::file::{self, MIB, Stamp};
use crate::input::{json, lines};
use crate::session::Parent;
use crate::transcript::has;

/// Whether a profile has a team, so that a search of the process table may find a teammate.
pub fn may_run(registries: &[PathBuf]) -> bool {
    registries.iter().any(|registry| {
        file::names(&registry.with_file_name("teams")).is_ok_and(|names| !names.is_empty())
    })
}

/// The report of a process, if it is a teammate in one of our profiles. Its lead is among the `listed` sessions, unless that has ended.
pub fn report(
    scan: &Scan,
    request: &Request,
    found: &AgentProcess<'_>,
    listed: &[SessionReport],
    findings: &mut Findings,
) -> Option<SessionReport> {
    let name = found.arguments.value(&["--agent-name"])?;
    let lead_id = text::clean(found.arguments.value(&["--parent-session-id"])?);
    let lead = listed
        .iter()
        .find(|report| report.agent == NAME && report.id == lead_id);

    let mut report = SessionReport::of_process(NAME, found.pid, found.process);
    report.name = text::clean(name);
    report.kind = Some("teammate".to_owned());
    report.parent = Some(Arc::new(Parent {
        id: lead_id,
        name: None,
        key: lead.map(|lead| lead.key),
    }));

    let team = found.arguments.value(&["--team-name"]);
    for registry in profiles::registries(scan.context) {
        if let Some(path) = find_log(&registry, &report, name, team) {
            report.id = path
                .file_stem()
                .and_then(|stem| text::clean(&stem.to_string_lossy()));
            let log = scan.log(&path, &rows::OWN);
            // A teammate's requests for approval are shown by its lead.
            status::follow(
                scan,
                request,
                &mut report,
                log.clone(),
                Screen::Headless,
                findings,
            );
            report.transcript = Some(Arc::new(Conversation::new(
                log,
                &Arc::<Finder>::default(),
                &report,
            )));
            report.resume = Some(profiles::resume(scan.context, &registry));
            report.record = Some(path);
            break;
        }
    }
    (lead.is_some() || report.id.is_some()).then_some(report)
}

/// The newest log in the teammate's directory whose rows have its name.
fn find_log(
    registry: &Path,
    teammate: &SessionReport,
    name: &str,
    team: Option<&str>,
) -> Option<PathBuf> {
    let mut logs = Vec::new();
    for folder in finder::folders_of(
        &registry.with_file_name("projects"),
        teammate.cwd.as_deref()?,
    ) {
        for log in file::children(&folder, |name| name.ends_with(".jsonl")).ok()? {
            let written = Stamp::at(&log).ok().and_then(|stamp| stamp.modified);
            if written >= teammate.started_at {
                logs.push((written, log));
            }
        }
    }
    logs.sort();
    logs.into_iter()
        .rev()
        .map(|(_, log)| log)
        .find(|log| is_of(log, name, team))
}

/// Goes by the newest message, since the rows between the messages have no names.
fn is_of(log: &Path, name: &str, team: Option<&str>) -> bool {
    let mut is_its_own = None;
    // A log that can't be read leaves the teammate without an id.
    let _ = lines::backwards(log, 64 * MIB, |line| {
        if has!(line, r#""message":"#) {
            is_its_own = json::with_line(line, |row| {
                let is_message = row.get("type").is("user") || row.get("type").is("assistant");
                let is_of_team = team.is_none_or(|team| row.get("teamName").is(team));
                is_message.then(|| row.get("agentName").is(name) && is_of_team)
            })
            .flatten();
        }
        if is_its_own.is_some() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    is_its_own == Some(true)
}
