//! The names of threads, which are in each home's `session_index.jsonl`.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use super::thread;
use crate::base::cache::Cache;
use crate::discover::{Findings, SessionReport};
use crate::input::file::Stamp;
use crate::input::{json, lines};
use crate::transcript::LIMIT;

/// For each index: how it was when last read, and the title of each thread that was looked up.
#[derive(Default)]
pub struct TitleCache(Cache<PathBuf, (Stamp, Titles)>);

type Titles = HashMap<String, Option<String>>;

impl TitleCache {
    /// Names each thread that has a rollout.
    pub fn fill(&self, reports: &mut [SessionReport], findings: &mut Findings) {
        let mut by_index: HashMap<PathBuf, Vec<&mut SessionReport>> = HashMap::new();
        for report in reports {
            if let Some(home) = report
                .transcript
                .as_ref()
                .and_then(|rollout| thread::home_of(rollout.path()))
            {
                by_index
                    .entry(home.join("session_index.jsonl"))
                    .or_default()
                    .push(report);
            }
        }
        for (index, reports) in by_index {
            let Some(stamp) = findings.or_warn(&index, Stamp::at(&index)) else {
                continue;
            };
            self.0
                .with(index.clone(), Default::default, |(read, titles)| {
                    let ids: Vec<&str> = reports
                        .iter()
                        .filter_map(|report| report.id.as_deref())
                        .collect();
                    if *read != stamp || !ids.iter().all(|id| titles.contains_key(*id)) {
                        (*read, *titles) = (stamp, read_titles(&index, &ids, findings));
                    }
                    for report in reports {
                        let title = report.id.as_ref().and_then(|id| titles.get(id)?.clone());
                        report.name = title.or(report.name.take());
                    }
                });
        }
    }
}

fn read_titles(index: &Path, ids: &[&str], findings: &mut Findings) -> Titles {
    let mut titles: Titles = ids.iter().map(|id| ((*id).to_owned(), None)).collect();
    let mut untitled = titles.len();
    let read = lines::backwards(index, LIMIT, |line| {
        json::with_line(line, |row| {
            if let Some(slot @ None) = row.get("id").exact().and_then(|id| titles.get_mut(&*id)) {
                *slot = row.get("thread_name").text();
                untitled -= usize::from(slot.is_some());
            }
        });
        if untitled == 0 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    findings.or_warn(index, read);
    titles
}
