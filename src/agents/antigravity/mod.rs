//! Antigravity's CLI, whose process holds a lock on `presence/<id>.lock`. It has never been run.

mod spec;
mod steps;

use self::spec::SPEC;
use self::steps::FORMAT;
use super::agent::Agent;
use crate::base::text;
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, processes, status};
use crate::os;
use crate::transcript::Format;

pub struct Antigravity;

impl Agent for Antigravity {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        let findings = processes::if_installed(&SPEC, scan, |home, findings| {
            let mut reports = Vec::new();
            for (mut report, _) in processes::sessions(&SPEC, scan, request, findings) {
                let open = report.pid.map(os::open_files).unwrap_or_default();
                let locks = open.iter().filter(|file| {
                    file.path
                        .parent()
                        .is_some_and(|folder| folder.ends_with("presence"))
                });
                match locks
                    .filter_map(|lock| {
                        text::clean(lock.path.file_name()?.to_str()?.strip_suffix(".lock")?)
                    })
                    .next()
                {
                    Some(id) => {
                        let log = home
                            .join("brain")
                            .join(&id)
                            .join(".system_generated/logs/transcript.jsonl");
                        report.identify(id);
                        status::follow(
                            scan,
                            request,
                            &mut report,
                            scan.log(&log, &FORMAT),
                            Screen::Headless,
                            findings,
                        );
                    }
                    None => report.add_note("no id: it holds no conversation's lock"),
                }
                reports.push(report);
            }
            reports
        });
        findings.resumed_by(Resume::new("agy --conversation {id}"))
    }
}
