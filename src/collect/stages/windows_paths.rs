//! Gives the directories of Windows' sessions one spelling, whichever the agent used.

use std::path::PathBuf;

use crate::base::{caseless, path};
use crate::discover::evidence::RUNS_ELSEWHERE;
use crate::discover::{Evidence, SessionReport};
use crate::os::{self, System, files};

pub fn respell_all(reports: &mut [SessionReport]) {
    for report in reports {
        // Even asking whether a pipe is a directory would connect to it.
        report.cwd = match report.cwd.take() {
            Some(cwd) if !files::is_device(&cwd) => Some(in_case_on_disk(path::respell(cwd))),
            _ => None,
        };
    }
}

/// A shell keeps a directory as it was typed, and Gemini CLI keeps it in lower case. A link stays,
/// since the agent files its session under that name.
fn in_case_on_disk(directory: PathBuf) -> PathBuf {
    if System::CURRENT != System::Windows {
        return directory;
    }
    let on_disk = os::as_on_disk(directory.clone());
    if caseless::are_equal(&on_disk.to_string_lossy(), &directory.to_string_lossy()) {
        on_disk
    } else {
        directory
    }
}

/// A profile of Windows can be read from WSL, but its pids say nothing about the processes there.
pub fn distrust_foreign_pids(reports: &mut [SessionReport]) {
    if System::CURRENT == System::Windows {
        return;
    }
    for report in reports {
        let is_of_windows = report.cwd.as_deref().is_some_and(path::is_of_windows);
        if is_of_windows && !matches!(report.evidence, Evidence::Ended(_)) {
            report.evidence = Evidence::Unverifiable(RUNS_ELSEWHERE);
        }
    }
}
