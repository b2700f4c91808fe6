//! Vibe's sessions by their folders.

use std::path::Path;

use jiff::Timestamp;

use super::spec::{self, SESSIONS, SPEC};
use super::store::{self, Folder, Meta};
use crate::base::text;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::session::{Lookups, Parent, Session};

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else { return findings };
    let folders = ended::folders(&home.join("logs/session").join(SESSIONS), 1, &mut findings);
    let read = |path: &Path| {
        let folder = path.parent().ok_or(Fault::Absent)?;
        let parent = Parent::named(store::parent(folder), None);
        if parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
            return Ok(None);
        }
        let Meta { title, cwd, began, .. } = store::meta(path)?;
        let header = Session {
            id: text::last_part(folder),
            name: title,
            parent,
            cwd,
            started_at: began,
            ..Session::default()
        };
        let report = ended::report(&SPEC, request, header, Folder::new(scan, folder))?;
        Ok(report.map(|report| SessionReport { resume: spec::resume(scan.context, folder), ..report }))
    };
    ended::read_logs(&folders, |name| name == store::META, since, &mut findings, read);
    findings
}
