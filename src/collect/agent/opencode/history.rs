//! opencode's sessions by its database.

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::{Connection, Row};

use super::{Brand, Opencode};
use crate::base::{text, time};
use crate::collect::claim::{Claim, Trail};
use crate::collect::history;
use crate::collect::reading::Reading;
use crate::collect::resume::Resume;
use crate::collect::survey::Survey;
use crate::input::sqlite;

const DATA_VARIABLE: &str = "XDG_DATA_HOME";
const DEFAULT_DATA: &str = ".local/share";

const RECENT: &str = "
    SELECT id, directory, version, time_created, time_updated
    FROM session WHERE time_updated >= ? AND parent_id IS NULL";

pub fn read(opencode: &Opencode, survey: &Survey, since: Timestamp, reading: &mut Reading) {
    let Some(data) = survey.context.location(DATA_VARIABLE, DEFAULT_DATA) else { return };
    let Brand { name, database_variable, .. } = opencode.brand;
    let usual = format!("{name}.db");
    let path = data.join(name).join(survey.context.var(database_variable).unwrap_or(usual.as_ref()));
    let recent = |connection: &Connection| {
        let mut query = connection.prepare(RECENT)?;
        query.query_map([since.as_millisecond()], |row| Ok(header(row)))?.collect()
    };
    let headers = sqlite::Database::new(path.clone(), &["session"]).read(recent);
    let headers: Vec<Claim> = reading.or_warn(&path, headers).unwrap_or_default();
    let trail = Trail { log: Some(path.clone()), story: None };
    for header in headers {
        let record =
            opencode.record(&trail, header.id.as_deref(), history::needs(survey), &mut reading.warnings);
        let Some((id, record)) = header.id.zip(record) else { continue };
        reading.claims.extend(history::claim(name, id, &path, &record.story).map(|claim| Claim {
            cwd: header.cwd,
            version: header.version,
            started_at: header.started_at,
            updated_at: record.story.last_active.or(header.updated_at),
            ..claim
        }));
    }
}

fn header(row: &Row) -> Claim {
    let words = |column: usize| row.get_ref(column).ok()?.as_str().ok();
    let time = |column: usize| time::from_millis(row.get(column).ok()?);
    Claim {
        id: words(0).and_then(text::clean),
        cwd: words(1).map(PathBuf::from),
        version: words(2).and_then(text::clean),
        started_at: time(3),
        updated_at: time(4),
        ..Claim::default()
    }
}

pub fn resume(brand: Brand, survey: &Survey, trail: &Trail) -> Option<Resume> {
    let (resume, database) = (Resume::new(brand.resume), trail.log.as_deref()?);
    let is_usual = database.ends_with(format!("{0}/{0}.db", brand.name));
    Some(if is_usual {
        resume.in_profile(survey.context, DATA_VARIABLE, database.ancestors().nth(2)?, DEFAULT_DATA)
    } else {
        resume.with(survey.context, DATA_VARIABLE).setting(brand.database_variable, database)
    })
}
