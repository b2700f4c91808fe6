//! The titles of threads, which are in the `session_index.jsonl` of each home.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::paths;
use crate::base::cache::Cache;
use crate::discover::{Findings, SessionReport};
use crate::input::file::Stamp;
use crate::input::{json, lines};
use crate::transcript::MAX_SUMMARY_BYTES;

/// The titles that were read from each index, by its path.
#[derive(Default)]
pub struct TitleCache(Cache<PathBuf, TitleIndex>);

#[derive(Default)]
struct TitleIndex {
    /// The file's stamp when it was last read.
    stamp: Stamp,
    titles: TitlesById,
}

/// Has each thread that was looked up, with `None` if the index gives it no title.
type TitlesById = HashMap<String, Option<String>>;

impl TitleCache {
    /// Names each thread that has a rollout and a title.
    pub fn name_threads(&self, reports: &mut [SessionReport], findings: &mut Findings) {
        let mut reports_by_index: HashMap<PathBuf, Vec<&mut SessionReport>> = HashMap::new();
        for report in reports {
            if let Some(path) = index_path(report) {
                reports_by_index.entry(path).or_default().push(report);
            }
        }
        for (path, reports) in reports_by_index {
            let Some(stamp) = findings.or_warn(&path, Stamp::at(&path)) else {
                continue;
            };
            self.0
                .with_entry(path.clone(), TitleIndex::default, |index| {
                    index.refresh(&path, stamp, &reports, findings);
                    index.name_threads(reports);
                });
        }
    }
}

impl TitleIndex {
    /// Reads the file again if it has changed, or if one of the threads has not been looked up.
    fn refresh(
        &mut self,
        path: &Path,
        stamp: Stamp,
        reports: &[&mut SessionReport],
        findings: &mut Findings,
    ) {
        let ids: Vec<&str> = reports
            .iter()
            .filter_map(|report| report.id.as_deref())
            .collect();
        if self.stamp != stamp || ids.iter().any(|id| !self.titles.contains_key(*id)) {
            self.stamp = stamp;
            self.titles = read_titles(path, &ids, findings);
        }
    }

    fn name_threads(&self, reports: Vec<&mut SessionReport>) {
        for report in reports {
            if let Some(id) = &report.id
                && let Some(Some(title)) = self.titles.get(id)
            {
                report.name = Some(title.clone());
            }
        }
    }
}

fn index_path(report: &SessionReport) -> Option<PathBuf> {
    let rollout = report.transcript.as_ref()?.path();
    Some(paths::home_of(rollout)?.join("session_index.jsonl"))
}

/// Reads an index from its end, until each of the `ids` has its newest title.
fn read_titles(path: &Path, ids: &[&str], findings: &mut Findings) -> TitlesById {
    let mut titles: TitlesById = ids.iter().map(|id| ((*id).to_owned(), None)).collect();
    let mut untitled = titles.len();
    let outcome = lines::backwards(path, MAX_SUMMARY_BYTES, |line| {
        json::with_line(line, |row| {
            if let Some(id) = row.get("id").exact()
                && let Some(slot) = titles.get_mut(&*id)
                && slot.is_none()
                && let Some(title) = row.get("thread_name").text()
            {
                *slot = Some(title);
                untitled -= 1;
            }
        });
        if untitled == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    findings.or_warn(path, outcome);
    titles
}
