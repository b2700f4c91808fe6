//! Reads the log of a Copilot process, which says when it started and which session it shows.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::SESSIONS_FOLDER;
use crate::base::{text, time};
use crate::discover::{Findings, Scan};
use crate::input::file;
use crate::session::Fields;
use crate::transcript::{Entry, Line, LogFormat, Transcript};

/// The log is plain text. The id of the session on the screen is given as its title, so that the
/// newest one is found and cached like that of any log.
pub const FORMAT: LogFormat = LogFormat {
    gives: Fields::TITLE,
    parse,
};

fn parse(line: &[u8], _wanted: Fields) -> Line {
    let line = String::from_utf8_lossy(line);
    let Some((_, id)) = line.split_once("] Registering foreground session: ") else {
        return Line::default();
    };
    Line {
        time: None,
        entries: vec![Entry::Title(text::clean(id))],
    }
}

/// The file `<home>/logs/process-<milliseconds>-<pid>.log`.
pub struct ProcessLog<'a> {
    path: &'a Path,
    pub started_at: Timestamp,
}

impl<'a> ProcessLog<'a> {
    /// The log at `path`, if that has the name of one.
    pub fn from_path(path: &'a Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        let numbers = name.strip_prefix("process-")?.strip_suffix(".log")?;
        let (millis, _pid) = numbers.split_once('-')?;
        let started_at = time::from_millis(millis.parse().ok()?)?;
        Some(Self { path, started_at })
    }

    /// The folder of the session on the screen, unless that folder is missing.
    pub fn find_shown_session(&self, scan: &Scan, findings: &mut Findings) -> Option<PathBuf> {
        let summary = scan.log_file(self.path, &FORMAT).summary(Fields::TITLE);
        let summary = findings.or_warn(self.path, summary)?;
        let id = summary.title.as_ref().filter(|id| file::is_file_name(id))?;
        let home = self.path.parent()?.parent()?;
        let folder = home.join(SESSIONS_FOLDER).join(id);
        match folder.metadata() {
            Err(error) if file::is_missing(&error) => None,
            _ => Some(folder),
        }
    }
}
