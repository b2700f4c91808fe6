//! Codex's threads by their rollouts, `sessions/<year>/<month>/<day>/rollout-*.jsonl`.

use std::path::Path;

use jiff::Timestamp;

use super::{NAME, read_titles, thread};
use crate::collect::agent::scanned::first_row;
use crate::collect::claim::{Claim, Trail};
use crate::collect::history;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::input::Fault;
use crate::session::{Needs, Session};

const HOME_VARIABLE: &str = "CODEX_HOME";
const DEFAULT_HOME: &str = ".codex";

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let mut homes: Vec<_> = [survey.context.in_home(DEFAULT_HOME), survey.context.path_var(HOME_VARIABLE)]
        .into_iter()
        .flatten()
        .collect();
    homes.dedup();
    for home in homes {
        let mut found = Reading::default();
        // A thread that is resumed stays filed under the day that it began, so no day can be passed over.
        let folders = history::folders(&home.join("sessions"), 3, &mut found);
        history::read_logs(&folders, history::is_jsonl, since, &mut found, |log| session(survey, log));
        if survey.needs.contains(Needs::TITLE) && !found.claims.is_empty() {
            let ids: Vec<_> = found.claims.iter().filter_map(|claim| claim.id.as_deref()).collect();
            let titles = read_titles(&home.join("session_index.jsonl"), &ids, reading);
            for claim in &mut found.claims {
                claim.title = claim.id.as_ref().and_then(|id| titles.get(id)?.clone());
            }
        }
        reading.append(found);
    }
}

/// A thread can be resumed once it has a rollout. A sub-agent is its parent's to resume.
pub fn resume(survey: &Survey, session: &Session, trail: &Trail) -> Option<Resume> {
    let home =
        trail.log.as_ref().filter(|_| session.kind.as_deref() != Some("subagent"))?.ancestors().nth(5)?;
    Some(Resume::new("codex resume {id}").in_profile(survey.context, HOME_VARIABLE, home, DEFAULT_HOME))
}

fn session(survey: &Survey, log: &Path) -> Result<Option<Claim>, Fault> {
    let header = first_row(log, |row| {
        let meta = row.get("type").is("session_meta").then(|| row.get("payload").object())?;
        let is_subagent = meta.get("thread_source").is("subagent")
            || !meta.get("source").object().get("subagent").is_null();
        let header = Claim {
            cwd: meta.get("cwd").path(),
            kind: meta.get("thread_source").text(),
            entrypoint: meta.get("originator").text(),
            version: meta.get("cli_version").text(),
            started_at: meta.get("timestamp").time(),
            ..Claim::default()
        };
        Some((meta.get("id").text().filter(|_| !is_subagent)?, header))
    })?;
    let Some((id, header)) = header else { return Ok(None) };
    let story = thread::story(survey, log, history::needs(survey) | Needs::SETTING)?;
    Ok(history::claim(NAME, id.clone(), log, &story).map(|claim| Claim {
        // A resumed thread can run in another directory than it began in.
        cwd: story.directory.clone().or(header.cwd),
        kind: header.kind,
        entrypoint: header.entrypoint,
        version: header.version,
        started_at: thread::created(&id).or(header.started_at),
        ..claim
    }))
}
