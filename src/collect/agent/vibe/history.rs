//! Vibe's sessions by their folders.

use jiff::Timestamp;

use super::{HOME_VARIABLE, NAME, SESSIONS, home, store};
use crate::base::text;
use crate::collect::claim::{Claim, Trail};
use crate::collect::history;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let Some(home) = home(survey.context) else { return };
    let folders = history::folders(&home.join("logs/session").join(SESSIONS), 1, reading);
    history::read_logs(
        &folders,
        |name| name == store::META,
        since,
        reading,
        |path| {
            let Some((folder, id)) =
                path.parent().and_then(|folder| Some((folder, text::last_part(folder)?)))
            else {
                return Ok(None);
            };
            if store::parent(folder).is_some() {
                return Ok(None);
            }
            let meta = store::meta(path)?;
            let story = store::story(survey, folder, history::needs(survey))?;
            Ok(history::claim(NAME, id, folder, &story).map(|claim| Claim {
                title: meta.title,
                cwd: meta.cwd,
                started_at: meta.began,
                ..claim
            }))
        },
    );
}

/// The folder is `<home>/logs/session/unified/<id>`.
pub fn resume(survey: &Survey, trail: &Trail) -> Option<Resume> {
    let home = trail.log.as_ref()?.ancestors().nth(4)?;
    Some(Resume::new("vibe --resume {id}").in_profile(survey.context, HOME_VARIABLE, home, ".vibe"))
}
