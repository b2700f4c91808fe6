//! Vibe's sessions by their folders.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::{self, SESSIONS, SPEC};
use super::store::{self, Folder, Meta};
use crate::base::text;
use crate::discover::{Findings, Request, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::os::context::Context;
use crate::session::{Lookups, Parent, Session};

pub fn read(scan: &Scan, request: &Request, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let roots = [
        Some(home.join("logs/session")),
        save_directory(scan.context, &home),
    ];
    let folders: Vec<_> = roots
        .iter()
        .flatten()
        .flat_map(|root| ended::folders(&root.join(SESSIONS), 1, &mut findings))
        .collect();
    let read = |path: &Path| {
        let folder = path.parent().ok_or(Fault::Absent)?;
        let parent = Parent::named(store::parent(folder), None);
        if parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
            return Ok(None);
        }
        let Meta {
            title, cwd, began, ..
        } = store::meta(path)?;
        let header = Session {
            id: text::last_part(folder),
            name: title,
            parent,
            cwd,
            started_at: began,
            ..Session::default()
        };
        let report = ended::report(&SPEC, request, header, Folder::new(scan, folder))?;
        Ok(report.map(|report| SessionReport {
            resume: spec::resume(scan.context, folder),
            ..report
        }))
    };
    ended::read_logs(
        &SPEC,
        &folders,
        |name| name == store::META,
        since,
        &mut findings,
        read,
    );
    findings
}

/// Where the settings send the sessions instead.
fn save_directory(context: &Context, home: &Path) -> Option<PathBuf> {
    let settings = file::read(&home.join("config.toml"), MIB).ok()?;
    let value = settings.text.lines().find_map(|line| {
        line.trim()
            .trim_start_matches("session_logging.")
            .strip_prefix("save_dir")?
            .trim()
            .strip_prefix('=')
    })?;
    context.configured_path(value.split(['"', '\'']).nth(1)?)
}
