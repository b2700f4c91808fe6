//! pi's sessions by their files.

use jiff::Timestamp;

use super::{FORMAT, HOME_VARIABLE, NAME, SESSIONS_VARIABLE};
use crate::collect::agent::scanned;
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::Part;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let context = survey.context;
    let folders = match (context.path_var(SESSIONS_VARIABLE), context.location(HOME_VARIABLE, ".pi/agent")) {
        (Some(flat), _) => vec![flat],
        (None, Some(home)) => history::folders(&home.join("sessions"), 1, reading),
        (None, None) => return,
    };
    history::read_logs(&folders, history::is_jsonl, since, reading, |log| {
        let header = scanned::first_row(log, |row| {
            let id = row.get("id").text().filter(|_| row.get("type").is("session"))?;
            Some((id, row.get("cwd").path(), row.get("timestamp").time()))
        })?;
        let Some((id, cwd, started_at)) = header else { return Ok(None) };
        let story = survey.readers.logs.story(Part::whole(log), &FORMAT, history::needs(survey))?;
        Ok(history::claim(NAME, id, log, &story).map(|claim| Claim { cwd, started_at, ..claim }))
    });
}

pub fn resume(survey: &Survey) -> Resume {
    Resume::new("pi --session {id}")
        .with(survey.context, HOME_VARIABLE)
        .with(survey.context, SESSIONS_VARIABLE)
}
