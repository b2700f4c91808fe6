//! Antigravity's CLI, whose process holds a lock on `presence/<id>.lock`. It has never been run.

use super::agent::Agent;
use crate::base::text;
use crate::discover::recognition::Rule;
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, processes, status};
use crate::input::json::{self, Object};
use crate::os;
use crate::session::{Fields, Status};
use crate::transcript::{Entry, Format, Line, Mark};

static SPEC: AgentSpec = AgentSpec {
    name: "antigravity",
    home: |context| context.in_home(".gemini/antigravity-cli"),
    // A request for approval is not logged.
    statuses: &[Status::Idle, Status::Busy],
    row_marks: &[r#""step_index""#],
    process: Rule {
        executables: &["agy"],
        ..Rule::NONE
    },
    ..AgentSpec::DEFAULT
};

const FORMAT: Format = Format {
    gives: Fields::TURN
        .union(Fields::SINCE)
        .union(Fields::PROMPT)
        .union(Fields::REPLY),
    parse: |line, _| json::with_line(line, step).unwrap_or_default(),
};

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

fn step(row: &Object<'_>) -> Line {
    let (kind, content) = (
        row.get("type").text(),
        row.get("content").exact().unwrap_or_default(),
    );
    let (said, mark) = match kind.as_deref() {
        Some("USER_INPUT") => (
            content
                .split("</USER_REQUEST>")
                .next()
                .and_then(|typed| Entry::prompt(typed.trim_start_matches("<USER_REQUEST>"))),
            Mark::Began,
        ),
        Some("PLANNER_RESPONSE") if row.get("tool_calls").objects().next().is_some() => {
            (Entry::reply(&content), Mark::Working)
        }
        Some("PLANNER_RESPONSE") => (Entry::reply(&content), Mark::Ended),
        _ => return Line::default(),
    };
    Line {
        time: row.get("created_at").time(),
        entries: said.into_iter().chain([Entry::Turn(mark, kind)]).collect(),
    }
}
