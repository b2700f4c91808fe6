//! Kimi's sessions by their folders.

use jiff::Timestamp;

use super::{HOME_VARIABLE, NAME, STATE, home, state, wire};
use crate::base::text;
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::Part;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let Some(home) = home(survey.context) else { return };
    let sessions = history::folders(&home.join("sessions"), 2, reading);
    let folders: Vec<_> = sessions.iter().map(|session| session.join("agents/main")).collect();
    history::read_logs(
        &folders,
        |name| name == "wire.jsonl",
        since,
        reading,
        |log| {
            let Some((folder, id)) =
                log.ancestors().nth(3).and_then(|folder| Some((folder, text::last_part(folder)?)))
            else {
                return Ok(None);
            };
            let state = state(&folder.join(STATE))?;
            let story = survey.readers.logs.story(Part::whole(log), &wire::FORMAT, history::needs(survey))?;
            Ok(history::claim(NAME, id, log, &story).map(|claim| Claim {
                title: state.title,
                cwd: state.cwd,
                started_at: state.created,
                ..claim
            }))
        },
    );
}

pub fn resume(survey: &Survey) -> Resume {
    Resume::new("kimi -S {id}").with(survey.context, HOME_VARIABLE)
}
