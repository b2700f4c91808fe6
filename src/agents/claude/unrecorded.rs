//! A Claude that has no record where it was looked for, and so is no row.

use std::collections::HashSet;
use std::path::PathBuf;

use super::spec::{BY_ID, BY_SOCKET, NAME, PID_VARIABLE, SPEC};
use crate::base::text;
use crate::discover::{Scan, SessionReport, Variable, recognition};
use crate::os::Pid;
use crate::os::context::Context;
use crate::session::Hosting;

/// The caller's session, where the variables show one that is not among the `recorded`. An older Claude that is
/// started inside another does not register.
pub fn caller(scan: &Scan, recorded: &[SessionReport]) -> Option<SessionReport> {
    let pid = Pid::parse(scan.context.text_var(PID_VARIABLE)?)?;
    if recorded.iter().any(|report| report.pid == Some(pid))
        || !scan.caller_lineage().any(|ancestor| ancestor == pid)
    {
        return None;
    }
    // A value that names a recorded session was inherited from that one.
    let own = |variable: Variable| {
        let value = scan.context.text_var(variable.name);
        value.filter(|value| !recorded.iter().any(|report| (variable.names)(value, report)))
    };
    let mut report = SessionReport::of_process(NAME, pid, scan.table.process(pid).found()?);
    if let Some(id) = own(BY_ID).and_then(text::clean) {
        report.identify(id);
    }
    report.address = own(BY_SOCKET).map(PathBuf::from);
    report.local.hosting = Hosting::Unlisted;
    report.add_note(format!("pid {pid} has no record"));
    Some(report)
}

/// Says which ones run beside the `listed` processes. This scans the process table.
pub fn explain(context: &Context, listed: &[Pid]) -> Option<String> {
    let is_there = |relative| context.in_home(relative).is_some_and(|path| path.exists());
    if !(is_there(".claude") || is_there(".local/share/claude")) {
        return None;
    }
    let listed: HashSet<_> = listed.iter().collect();
    let pids = recognition::each_process(&SPEC, |found| {
        (!listed.contains(&found.pid)).then(|| format!("pid {}", found.pid))
    });
    let cause = "it is an old one, or its CLAUDE_CONFIG_DIR is missing from SQUADRANT_CLAUDE_DIRS";
    (!pids.is_empty()).then(|| format!("Claude runs with no record ({}): {cause}", pids.join(", ")))
}
