//! Keeps the sessions in which the texts of `--grep` occur, and gives each its excerpt.

use crate::base::error::Warning;
use crate::base::progress::Progress;
use crate::base::{parallel, text};
use crate::discover::SessionReport;
use crate::transcript::grep::Grep;

pub fn keep_matching(
    texts: &[String],
    reports: &mut Vec<&mut SessionReport>,
    warnings: &mut Vec<Warning>,
) {
    if texts.is_empty() {
        return;
    }
    let (grep, progress) = (Grep::new(texts), Progress::of(reports.len()));
    let found = parallel::filter_map(reports, 1, |report| {
        // A session that has no title is named for its directory.
        let title = report
            .name
            .as_deref()
            .filter(|_| report.name != report.cwd.as_deref().and_then(text::last_part));
        let is_hopeless =
            report.lacks_a_text && !title.is_some_and(|title| grep.matches_any(title));
        let found = grep.search(title, report.transcript.as_deref().filter(|_| !is_hopeless));
        progress.step();
        Some(found.map_err(|fault| fault.warning(report.transcript.as_ref()?.path())))
    });
    for (report, found) in reports.iter_mut().zip(found) {
        report.excerpt = found
            .map_err(|warning| warnings.extend(warning))
            .unwrap_or_default();
    }
    reports.retain(|report| report.excerpt.is_some());
}
