//! Keeps the sessions in which the texts of `--grep` occur, and gives each its excerpt.

use crate::base::error::Warning;
use crate::base::progress::SearchProgress;
use crate::base::{parallel, text};
use crate::discover::SessionReport;
use crate::input::Fault;
use crate::transcript::grep::Grep;

pub fn keep_matching(
    texts: &[String],
    reports: &mut Vec<&mut SessionReport>,
    warnings: &mut Vec<Warning>,
) {
    if texts.is_empty() {
        return;
    }
    let grep = Grep::new(texts);
    let progress = SearchProgress::new(reports.len());
    let results = parallel::filter_map(reports, 1, |report| {
        let result = find_excerpt(&grep, report);
        progress.advance();
        Some(result)
    });

    for (report, result) in reports.iter_mut().zip(results) {
        report.excerpt = match result {
            Ok(excerpt) => excerpt,
            Err(fault) => {
                if let Some(transcript) = &report.transcript {
                    warnings.extend(fault.warning(transcript.path()));
                }
                None
            }
        };
    }
    reports.retain(|report| report.excerpt.is_some());
}

fn find_excerpt(grep: &Grep, report: &SessionReport) -> Result<Option<String>, Fault> {
    let title = title(report);
    // A log that lacks one of the texts is worth reading only if the title may make up for it.
    if report.lacks_grep_text && !title.is_some_and(|title| grep.matches_any(title)) {
        return grep.search(title, None);
    }
    grep.search(title, report.transcript.as_ref())
}

/// A session without a title is named for its directory, and that name is not searched.
fn title(report: &SessionReport) -> Option<&str> {
    let name = report.name.as_deref()?;
    let directory_name = report.cwd.as_deref().and_then(text::clean_file_name);
    if directory_name.as_deref() == Some(name) {
        return None;
    }
    Some(name)
}
