//! Qwen's sessions by their chats.

use jiff::Timestamp;

use super::{HOME_VARIABLE, NAME, RUNTIME_VARIABLE, chat, header, home, projects};
use crate::collect::claim::Claim;
use crate::collect::history;
use crate::collect::log::Part;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;

pub fn read(survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let Some(home) = home(survey.context) else { return };
    let projects = history::folders(&projects(survey.context, &home), 1, reading);
    let folders: Vec<_> = projects.iter().map(|project| project.join("chats")).collect();
    history::read_logs(&folders, history::is_jsonl, since, reading, |log| {
        let Some(header) = header(log)? else { return Ok(None) };
        let story = survey.readers.logs.story(Part::whole(log), &chat::FORMAT, history::needs(survey))?;
        let claim = history::claim(NAME, header.id, log, &story);
        Ok(claim.map(|claim| Claim { cwd: header.cwd, started_at: Some(header.began), ..claim }))
    });
}

pub fn resume(survey: &Survey) -> Resume {
    Resume::new("qwen --resume {id}")
        .with(survey.context, HOME_VARIABLE)
        .with(survey.context, RUNTIME_VARIABLE)
}
