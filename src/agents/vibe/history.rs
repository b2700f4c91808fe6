//! Finds Vibe's ended sessions by their folders.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::spec::{self, DEFAULT_ROOT, SESSIONS_FOLDER, SPEC};
use super::store;
use super::transcript::VibeTranscript;
use crate::base::text;
use crate::discover::{Findings, ReadRequest, Scan, SessionReport, ended};
use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::os::context::Context;
use crate::session::{LocalFacts, Lookups, Parent, Session};

pub fn read(scan: &Scan, request: &ReadRequest, since: Timestamp) -> Findings {
    let mut findings = Findings::default();
    let Some(home) = (SPEC.home)(scan.context) else {
        return findings;
    };
    let mut roots = vec![home.join(DEFAULT_ROOT)];
    roots.extend(configured_root(scan.context, &home));
    let mut folders = Vec::new();
    for root in roots {
        folders.extend(ended::folders_at_depth(
            &root.join(SESSIONS_FOLDER),
            1,
            &mut findings,
        ));
    }
    let is_meta = |name: &str| name == store::META_FILE;
    ended::read_logs(&SPEC, &folders, is_meta, since, &mut findings, |path| {
        read_session(scan, request, path)
    });
    if request.lookups.contains(Lookups::SUBAGENTS) {
        folders.retain(|folder| !folder.join(store::META_FILE).exists());
        let is_current = |name: &str| name == store::CURRENT_FILE;
        ended::read_logs(&SPEC, &folders, is_current, since, &mut findings, |path| {
            read_bare_subagent(scan, request, path)
        });
    }
    findings
}

fn read_session(
    scan: &Scan,
    request: &ReadRequest,
    meta_path: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let folder = meta_path.parent().ok_or(Fault::Absent)?;
    let parent = Parent::named(store::read_parent_id(folder), None);
    if parent.is_some() && !request.lookups.contains(Lookups::SUBAGENTS) {
        return Ok(None);
    }
    let meta = store::read_meta(meta_path)?;
    let header = Session {
        id: text::clean_file_name(folder),
        name: meta.title,
        local: LocalFacts {
            is_subagent: parent.is_some(),
            ..LocalFacts::default()
        },
        parent,
        cwd: meta.cwd,
        started_at: meta.started_at,
        ..Session::default()
    };
    let mut report =
        ended::build_report(&SPEC, request, header, VibeTranscript::new(scan, folder))?;
    if let Some(report) = &mut report {
        report.resume = spec::resume(scan.context, folder);
    }
    Ok(report)
}

/// Reads a sub-agent that has no `meta.json`, as is usual.
fn read_bare_subagent(
    scan: &Scan,
    request: &ReadRequest,
    current: &Path,
) -> Result<Option<SessionReport>, Fault> {
    let folder = current.parent().ok_or(Fault::Absent)?;
    let Some(origin) = store::read_subagent_origin(folder) else {
        return Ok(None);
    };
    let header = Session {
        id: text::clean_file_name(folder),
        local: LocalFacts {
            is_subagent: true,
            ..LocalFacts::default()
        },
        parent: Parent::named(Some(origin.parent_id), None),
        cwd: origin.cwd,
        ..Session::default()
    };
    ended::build_report(&SPEC, request, header, VibeTranscript::new(scan, folder))
}

/// The folder to which the `save_dir` setting sends the sessions.
fn configured_root(context: &Context, home: &Path) -> Option<PathBuf> {
    let config = file::read(&home.join("config.toml"), MIB).ok()?;
    let quoted = config.text.lines().find_map(save_dir_value)?;
    let unquoted = quoted.split(['"', '\'']).nth(1)?;
    context.configured_path(unquoted)
}

/// The text after the `=`, if this line of TOML sets `save_dir`.
fn save_dir_value(line: &str) -> Option<&str> {
    let setting = line.trim().trim_start_matches("session_logging.");
    setting.strip_prefix("save_dir")?.trim().strip_prefix('=')
}
