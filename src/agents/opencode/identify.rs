//! Decides which run in the log is which process's. The run then names the session.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};

use super::log::Runs;
use super::process::LogWriter;
use super::run::OpencodeRun;
use crate::discover::pairing::{self, Pairing};
use crate::session::Inferred;

/// How long after its process a run may begin. Under load that takes about 13 s.
const MAX_STARTUP: SignedDuration = SignedDuration::from_secs(40);

/// Keeps only the runs that may belong to one of the `writers`.
pub fn forget_other_runs(runs: &mut Runs, writers: &[LogWriter]) {
    let mut named_ids = HashSet::new();
    let mut starts_by_directory: HashMap<&Path, Vec<Timestamp>> = HashMap::new();
    for writer in writers {
        named_ids.extend(&writer.run_ids);
        if let Some(cwd) = &writer.report.cwd
            && let Some(started) = writer.report.started_at
        {
            starts_by_directory.entry(cwd).or_default().push(started);
        }
    }
    runs.by_id
        .retain(|id, run| named_ids.contains(id) || began_near_a_start(run, &starts_by_directory));
}

fn began_near_a_start(run: &OpencodeRun, starts: &HashMap<&Path, Vec<Timestamp>>) -> bool {
    let Some(run_start) = &run.start else {
        return false;
    };
    let Some(process_starts) = starts.get(run_start.directory.as_path()) else {
        return false;
    };
    process_starts
        .iter()
        .any(|started| run_start.time.duration_since(*started).abs() < 2 * MAX_STARTUP)
}

/// Finds each process's run: exactly where a descriptor shows it, and otherwise by its start.
/// A process whose run is not found gets a note that says why.
pub fn pair_with_runs<'w, 'r>(
    runs: &'r Runs,
    writers: &'w mut [LogWriter],
) -> Vec<(&'w mut LogWriter, &'r OpencodeRun)> {
    let mut pairs = Vec::new();
    let mut taken_ids = HashSet::new();
    let mut unpaired: BTreeMap<PathBuf, Vec<&mut LogWriter>> = BTreeMap::new();
    for writer in writers {
        if let Some((id, run)) = find_by_descriptor(runs, writer) {
            taken_ids.insert(id);
            pairs.push((writer, run));
        } else {
            let cwd = writer.report.cwd.clone().unwrap_or_default();
            unpaired.entry(cwd).or_default().push(writer);
        }
    }
    for (cwd, group) in unpaired {
        let free_runs = runs
            .by_id
            .iter()
            .filter(|(id, _)| !taken_ids.contains(id))
            .map(|(_, run)| run);
        pairs.extend(pair_by_start(group, &cwd, free_runs));
    }
    pairs
}

/// Prefers a run with a session, since the interface has a descriptor and an empty run of its own.
fn find_by_descriptor<'r>(
    runs: &'r Runs,
    writer: &LogWriter,
) -> Option<(&'r String, &'r OpencodeRun)> {
    writer
        .run_ids
        .iter()
        .filter_map(|id| runs.by_id.get_key_value(id))
        .max_by_key(|(_, run)| run.session_id.is_some())
}

/// Pairs the processes in the directory `cwd` with the runs that began there.
fn pair_by_start<'w, 'r>(
    writers: Vec<&'w mut LogWriter>,
    cwd: &Path,
    runs: impl Iterator<Item = &'r OpencodeRun>,
) -> Vec<(&'w mut LogWriter, &'r OpencodeRun)> {
    let mut runs_here = Vec::new();
    let mut run_starts = Vec::new();
    for run in runs {
        if let Some(start) = &run.start
            && start.directory == cwd
        {
            runs_here.push(run);
            run_starts.push(start.time);
        }
    }
    let process_starts: Vec<_> = writers
        .iter()
        .map(|writer| writer.report.started_at.unwrap_or_default())
        .collect();
    let pairings = pairing::pair_by_start(&process_starts, &run_starts, MAX_STARTUP);

    let mut pairs = Vec::new();
    for (writer, pairing) in writers.into_iter().zip(pairings) {
        let report = &mut writer.report;
        match pairing {
            Pairing::First(index) => {
                let run = runs_here[index];
                if run.session_id.is_some() {
                    report.inferred |= Inferred::ID;
                    report.add_note(pairing.note());
                }
                pairs.push((writer, run));
            }
            Pairing::NoSession => report.add_note("no id: its start is not in the log's tail"),
            _ => report.add_note(pairing.note()),
        }
    }
    pairs
}
