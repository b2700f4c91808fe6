//! Copilot's sessions by their folders.

use jiff::Timestamp;

use super::{EVENTS, HOME_VARIABLE, NAME, SESSIONS, events, home, workspace};
use crate::base::text;
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::Part;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::session::Session;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let Some(home) = home(survey.context) else { return };
    let folders = history::folders(&home.join(SESSIONS), 1, reading);
    history::read_logs(
        &folders,
        |name| name == EVENTS,
        since,
        reading,
        |log| {
            let Some(id) = log.parent().and_then(text::last_part) else { return Ok(None) };
            let workspace = workspace::read(&log.with_file_name(workspace::FILE))?;
            let story =
                survey.readers.logs.story(Part::whole(log), &events::FORMAT, history::needs(survey))?;
            Ok(history::claim(NAME, id, log, &story).map(|claim| Claim {
                title: workspace.name,
                cwd: workspace.cwd,
                started_at: workspace.created,
                ..claim
            }))
        },
    );
}

pub fn resume(survey: &Survey, session: &Session) -> Option<Resume> {
    let home = session.record.as_ref()?.ancestors().nth(3)?;
    Some(Resume::new("copilot --resume={id}").in_profile(survey.context, HOME_VARIABLE, home, ".copilot"))
}
