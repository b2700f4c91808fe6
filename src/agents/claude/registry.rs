//! Reads the records of Claude's running sessions, in `<profile>/sessions/<pid>.json`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::finder::{self, TranscriptFinder};
use super::spec::{BY_ID, BY_SOCKET, NAME, PID_VARIABLE, SOCKET_VARIABLE, SPEC, socket_pid};
use super::transcript::ClaudeTranscript;
use super::{background, profiles, record, rows};
use crate::discover::{Findings, ReadRequest, ResumeCommand, Scan, SessionReport, SessionVariable};
use crate::input::Fault;
use crate::input::registry::{self, RegistryRecord};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::Source;

/// The records to read in each registry.
#[derive(Clone, Copy)]
pub enum RecordNames<'a> {
    All,
    Only(&'a [String]),
}

pub struct RegistryReader<'a> {
    pub scan: &'a Scan<'a>,
    pub finder: &'a Arc<TranscriptFinder>,
}

impl RegistryReader<'_> {
    /// Reads all records, unless the request is only for the caller's and that is quickly found.
    pub fn read_requested(&self, request: &ReadRequest, registries: &[PathBuf]) -> Findings {
        if let Some(focus) = &request.focus {
            // Records are named by pid, so the caller's can usually be opened without a search.
            let context = self.scan.context;
            let names = likely_names(context, focus);
            let nearby = self.read(registries, RecordNames::Only(&names));
            if is_resolved(&BY_SOCKET, context, &nearby) && is_resolved(&BY_ID, context, &nearby) {
                return nearby;
            }
        }
        self.read(registries, RecordNames::All)
    }

    pub fn read(&self, registries: &[PathBuf], names: RecordNames<'_>) -> Findings {
        let mut findings = Findings::default();
        for directory in registries {
            let reports = self.read_one(directory, names, &mut findings);
            findings.add_source_with_reports(
                Source::new(NAME, Some(directory), SPEC.statuses),
                reports,
            );
            findings.watched_directories.push(directory.clone());
        }
        findings
    }

    fn read_one(
        &self,
        directory: &Path,
        names: RecordNames<'_>,
        findings: &mut Findings,
    ) -> Result<Vec<SessionReport>, Fault> {
        let names = match names {
            RecordNames::All => registry::names(directory, record::is_record_name)?,
            RecordNames::Only(names) => names.to_vec(),
        };
        let resume = profiles::resume(self.scan.context, directory);
        let warnings = &mut findings.warnings;
        registry::read(directory, &names, self.scan.now, warnings, |record| {
            self.report(&record, &resume)
        })
    }

    fn report(
        &self,
        record: &RegistryRecord<'_>,
        resume: &ResumeCommand,
    ) -> Result<Option<SessionReport>, Fault> {
        let scan = self.scan;
        let is_local = |domain: &str| scan.table.is_local_domain(domain);
        let Some(mut report) = record::parse(record, is_local)? else {
            return Ok(None);
        };
        if let Some(path) = finder::expected_path(&report) {
            background::bridge_handover(&mut report, &path, scan.now);
            let log = scan.log_file(&path, &rows::SESSION);
            report.transcript = Some(Arc::new(ClaudeTranscript::new(log, self.finder, &report)));
        }
        report.resume = Some(resume.clone());
        Ok(Some(report))
    }
}

/// The names of the records of the `focus` processes, and of those that the variables point to.
fn likely_names(context: &Context, focus: &[Pid]) -> Vec<String> {
    let mut pids = focus.to_vec();
    pids.extend(context.text_var(PID_VARIABLE).and_then(Pid::parse));
    pids.extend(context.text_var(SOCKET_VARIABLE).and_then(socket_pid));
    pids.sort();
    pids.dedup();
    pids.iter().map(|pid| format!("{pid}.json")).collect()
}

/// Whether the session that a variable names is among the findings, if the variable is set.
fn is_resolved(variable: &SessionVariable, context: &Context, findings: &Findings) -> bool {
    let Some(value) = context.text_var(variable.name) else {
        return true;
    };
    let mut reports = findings.reports.iter();
    reports.any(|report| (variable.names_session)(value, report))
}
