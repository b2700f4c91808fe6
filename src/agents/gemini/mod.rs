//! Gemini CLI, which starts a chat file in `tmp/<project>/chats` with each session, and records no pid.

mod chat;
mod history;
mod hook;
mod inputs;
pub mod installation;
mod projects;
mod spec;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use self::inputs::{Input, Inputs};
use self::projects::stores;
use self::spec::SPEC;
use super::Agent;
use crate::base::text;
use crate::base::time;
use crate::discover::clients::LINGER;
use crate::discover::pairing::{self, LogCandidate, ProcessFacts, StartMode};
use crate::discover::recognition::Arguments;
use crate::discover::recognition::Purpose;
use crate::discover::waiting::Screen;
use crate::discover::{AgentSpec, Findings, Request, Scan, SessionReport, processes};
use crate::hook::HookProtocol;
use crate::input::Fault;
use crate::session::Fields;
use crate::session::Inferred;
use crate::session::Status;
use crate::transcript::Format;
use crate::transcript::{Transcript, first_row};

/// How long after its process a session may begin. Under load it takes about 9 s.
const STARTUP: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default)]
pub struct Gemini {
    inputs: Inputs,
}

impl Agent for Gemini {
    fn spec(&self) -> &'static AgentSpec {
        &SPEC
    }

    fn hook(&self) -> Option<&'static dyn HookProtocol> {
        Some(&hook::GeminiHook)
    }

    fn formats(&self) -> &'static [&'static Format] {
        const FORMATS: &[&Format] = &[&chat::FORMAT];
        FORMATS
    }

    fn running(&self, scan: &Scan, request: &Request) -> Findings {
        processes::if_installed(&SPEC, scan, |_, findings| {
            let mut reports = self.reports(scan, request, findings);
            reports.extend(self.served(scan, request, &reports, findings));
            reports.iter_mut().for_each(|report| {
                report.resume = report
                    .record
                    .as_ref()
                    .map(|chat| spec::resume(scan.context, chat))
            });
            reports
        })
    }

    fn ended(&self, scan: &Scan, request: &Request, since: Timestamp) -> Findings {
        history::read(scan, request, since)
    }
}

impl Gemini {
    fn reports(
        &self,
        scan: &Scan,
        request: &Request,
        findings: &mut Findings,
    ) -> Vec<SessionReport> {
        let (mut reports, arguments): (Vec<_>, Vec<_>) =
            processes::sessions(&SPEC, scan, request, findings)
                .into_iter()
                .unzip();
        if reports.is_empty() {
            return reports;
        }
        let stores = stores(scan.context, findings);
        let arguments: HashMap<_, _> = reports
            .iter()
            .map(|report| report.key)
            .zip(arguments)
            .collect();
        for (cwd, group) in processes::by_directory(&mut reports) {
            let mut chats = Vec::new();
            let mut typed = None;
            for project in stores
                .iter()
                .filter_map(|(tmp, slugs)| Some(tmp.join(slugs.get(&cwd)?)))
            {
                let own = self
                    .inputs
                    .since(&project.join("logs.json"), processes::earliest(&group));
                let read = |path: &Path| {
                    read_chat(scan, request, path, own.as_deref().unwrap_or_default())
                };
                let recent =
                    pairing::recent_logs(scan, &project.join("chats"), &group, findings, read);
                if !recent.is_empty() {
                    // What was typed tells only of the chats beside it.
                    typed = own.filter(|_| chats.is_empty());
                    chats.extend(recent);
                }
            }
            let sessions = match &typed {
                Some(typed) => inputs::session_facts(&chats, typed),
                None => chats.iter().map(LogCandidate::facts).collect(),
            };
            let facts: Vec<_> = group
                .iter()
                .map(|report| process_facts(report, &arguments[&report.key]))
                .collect();
            for (report, pairing) in group
                .into_iter()
                .zip(pairing::follow(&facts, &sessions, STARTUP))
            {
                let screen = screen(&arguments[&report.key]);
                pairing::adopt(scan, report, pairing, &chats, screen);
            }
        }
        reports
    }

    /// The sessions of the servers that editors start: the chats with a prompt that no terminal had, since one began.
    fn served(
        &self,
        scan: &Scan,
        request: &Request,
        others: &[SessionReport],
        findings: &mut Findings,
    ) -> Vec<SessionReport> {
        if findings.daemons.is_empty() {
            return Vec::new();
        }
        let servers = scan
            .processes(&SPEC, request)
            .into_iter()
            .filter(|found| found.purpose == Purpose::Server);
        let servers: Vec<_> = servers
            .map(|found| SessionReport::of_process(SPEC.name, found.pid, found.process))
            .collect();
        let since = servers
            .iter()
            .filter_map(|server| server.started_at)
            .min()
            .unwrap_or(scan.now);
        let is_in_use = |chat: &LogCandidate| {
            let is_recent = chat.summary.status == Status::Busy
                || chat.summary.last_active > Some(time::before(scan.now, LINGER));
            is_recent
                && chat
                    .transcript
                    .summary(Fields::PROMPT)
                    .is_ok_and(|summary| summary.prompt.is_some())
        };
        let mut reports = Vec::new();
        for (tmp, slugs) in stores(scan.context, findings) {
            for (cwd, project) in slugs.into_iter().map(|(cwd, slug)| (cwd, tmp.join(slug))) {
                let chats = project.join("chats");
                let logs = scan.caches.folders.logs_since(&chats, since);
                let logs = findings.or_warn(&chats, logs).unwrap_or_default();
                let typed = (!logs.is_empty())
                    .then(|| self.inputs.since(&project.join("logs.json"), since))
                    .flatten()
                    .unwrap_or_default();
                for chat in logs
                    .iter()
                    .filter_map(|log| findings.or_warn(log, read_chat(scan, request, log, &[]))?)
                {
                    let is_anothers = others.iter().any(|other| other.has_id(&chat.id))
                        || typed.iter().any(|input| input.process == chat.id);
                    let earlier = servers
                        .iter()
                        .filter(|server| server.started_at <= chat.summary.last_active);
                    let server = earlier.max_by_key(|server| {
                        (server.cwd.as_ref() == Some(&cwd), server.started_at)
                    });
                    if let Some(server) = server.filter(|_| !is_anothers && is_in_use(&chat)) {
                        let mut report = server.clone().in_daemon();
                        report.identify(chat.id.clone());
                        (report.cwd, report.started_at, report.inferred) =
                            (Some(cwd.clone()), Some(chat.began), Inferred::ID);
                        chat.give_to(scan, &mut report, Screen::Remote);
                        reports.push(report);
                    }
                }
            }
        }
        reports
    }
}

fn process_facts(report: &SessionReport, arguments: &Arguments<'_>) -> ProcessFacts {
    let mut process = pairing::process_facts(report);
    if arguments.has(SPEC.headless_flags) {
        process.drawn = None;
        process.mode = StartMode::OneShot;
    }
    if arguments.has(&["-r", "--resume"]) {
        // The flag takes `latest` and a number too.
        let id = arguments
            .value(&["-r", "--resume"])
            .filter(|value| value.split('-').count() == 5)
            .and_then(text::clean);
        process.mode = StartMode::Resuming(id);
    }
    process
}

fn screen(arguments: &Arguments<'_>) -> Screen {
    let approves_all =
        arguments.has(&["-y", "--yolo"]) || arguments.value(&["--approval-mode"]) == Some("yolo");
    if approves_all || arguments.has(SPEC.headless_flags) {
        Screen::Headless
    } else {
        Screen::Animated
    }
}

/// Starting Gemini touches other sessions' files, so only the times inside a file count.
fn read_chat(
    scan: &Scan,
    request: &Request,
    path: &Path,
    typed: &[Input],
) -> Result<Option<LogCandidate>, Fault> {
    let header = first_row(path, |row| match row.get("sessionId").text() {
        Some(id) => Some(id)
            .zip(row.get("startTime").time())
            .filter(|_| !row.get("kind").is("subagent")),
        // A Gemini that starts removes the chats that have no prompt. One that is in use comes back with no header.
        None => {
            let start_of_id = path
                .file_stem()?
                .to_str()?
                .rsplit('-')
                .next()
                .filter(|part| part.len() == 8)?;
            let first = typed
                .iter()
                .rfind(|input| input.process.starts_with(start_of_id))?;
            Some((first.process.clone(), first.time))
        }
    })?;
    let Some((id, began)) = header else {
        return Ok(None);
    };
    let mut chat = LogCandidate::read(
        request,
        chat::transcript(scan.log(path, &chat::FORMAT), id.clone()),
        id,
        began,
    )?;
    if typed.iter().any(Input::resumes) {
        // Only its prompt ties a chat that was resumed to an input.
        let asked = scan.log(path, &chat::FORMAT).summary(Fields::PROMPT)?;
        let summary = Arc::make_mut(&mut chat.summary);
        summary.prompt.clone_from(&asked.prompt);
        summary.prompted = asked.prompted;
    }
    Ok(Some(chat))
}
