//! Cursor. A running session is known by its process alone, and an ended one by its transcript. It has never been run.

use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::agent::Agent;
use super::process_only::ProcessOnly;
use crate::base::text;
use crate::discover::recognition::Rule;
use crate::discover::{AgentSpec, Findings, Request, Resume, Scan, ended};
use crate::input::file;
use crate::input::json::{self, Object};
use crate::session::{Fields, Session};
use crate::transcript::{Entry, Format, Line, texts};

static SPEC: AgentSpec = AgentSpec {
    name: "cursor",
    home: |context| context.in_home(".cursor"),
    process: Rule {
        scripts: &["cursor-agent/index.js", "cursor-cli/index.js"],
        valued: &[
            "-m",
            "--model",
            "--resume",
            "--output-format",
            "--api-key",
            "--workspace",
        ],
        utilities: &[
            "login",
            "logout",
            "status",
            "whoami",
            "about",
            "update",
            "upgrade",
            "mcp",
            "models",
            "create-chat",
            "generate-rule",
            "install-shell-integration",
            "uninstall-shell-integration",
            "-v",
            "--list-models",
        ],
        servers: &["worker", "worker-server", "acp"],
        ..Rule::NONE
    },
    statuses: &[],
    row_marks: &[r#""role""#, r#""turn_ended""#],
    ..AgentSpec::DEFAULT
};

/// Its rows have no times, and its calls no results.
const FORMAT: Format = Format {
    gives: Fields::PROMPT.union(Fields::REPLY),
    parse: |line, _| Line {
        time: None,
        entries: Vec::from_iter(json::with_line(line, said).flatten()),
    },
};

pub struct Cursor;

impl Agent for Cursor {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        ProcessOnly(&SPEC).running(scan, request)
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        let mut findings = Findings::default();
        let Some(home) = (SPEC.home)(scan.context) else {
            return findings;
        };
        let projects = ended::folders(&home.join("projects"), 1, &mut findings);
        let folders: Vec<_> = projects
            .iter()
            .flat_map(|project| {
                ended::folders(&project.join("agent-transcripts"), 1, &mut findings)
            })
            .collect();
        ended::read_logs(
            &SPEC,
            &folders,
            ended::is_jsonl,
            since,
            &mut findings,
            |log| {
                let slug = log
                    .ancestors()
                    .nth(3)
                    .and_then(text::last_part)
                    .unwrap_or_default();
                let header = Session {
                    id: log.parent().and_then(text::last_part),
                    cwd: directory(Path::new("/"), &slug),
                    ..Session::default()
                };
                ended::report(&SPEC, request, header, scan.log(log, &FORMAT))
            },
        );
        findings.resumed_by(Resume::new("cursor-agent --resume {id}"))
    }
}

fn said(row: &Object<'_>) -> Option<Entry> {
    let said = texts(row.get("message").object().get("content")).join("\n");
    match said.split_once("<user_query>") {
        _ if row.get("role").is("assistant") => Entry::reply(&said),
        Some((_, typed)) => Entry::prompt(typed.split("</user_query>").next()?),
        None => Entry::prompt(&said).filter(|_| !said.starts_with('<')),
    }
}

/// The directory under `top` that a project's folder is named for. The name has a dash for each slash or other mark.
fn directory(top: &Path, slug: &str) -> Option<PathBuf> {
    file::children(top, |_| true)
        .ok()?
        .into_iter()
        .find_map(|child| {
            let name = text::dashed(Path::new(child.file_name()?));
            match slug
                .strip_prefix(Some(name.trim_matches('-')).filter(|name| !name.is_empty())?)?
            {
                "" => Some(child),
                rest => directory(&child, rest.strip_prefix('-')?.trim_start_matches('-')),
            }
        })
}
