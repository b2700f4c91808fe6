//! Puts the guard's findings into a few sentences, for the user and for the model.

use super::check::Report;
use super::finding::{Finding, FindingKind, Remedy, Risk};
use super::phrases::{self, MAX_SESSIONS, OwnedPath, by_owner, shortened_list};
use crate::base::text;
use crate::hook::{Decision, HookCall, HookEvent, Notice, TIER_VARIABLE};
use crate::os::System;
use crate::session::Dialect;
use crate::transcript::ToolKind;

/// Each text opens with this.
pub const SIGNATURE: &str = "squadrant: ";
const RECOVER: &str = "A copy is kept, and `squadrant recover` brings it back";

pub struct Composer<'a> {
    pub call: &'a HookCall,
    pub report: &'a Report,
    /// Those of the report's findings that are worth telling.
    pub findings: &'a [&'a Finding],
    pub decision: Decision,
}

impl Composer<'_> {
    /// Gives `None` if there is nothing to say.
    pub fn notice(&self) -> Option<Notice> {
        let at_risk = of_kind(self.findings, FindingKind::WorkAtRisk);
        let mut sentences = if self.call.event == HookEvent::SessionStart {
            peer_sentences(self.findings)
        } else if at_risk.is_empty() {
            collision_sentences(self.findings)
        } else {
            self.risk_sentences(&at_risk)
        };
        for doubt in self.report.doubts.iter().take(MAX_SESSIONS) {
            sentences.push(format!("The check is not complete: {doubt}"));
        }
        sentences.extend(self.report.news.iter().take(MAX_SESSIONS).cloned());
        // The rest alone is no reason to interrupt the user.
        let concerns_user = !sentences.is_empty() || self.decision != Decision::Tell;
        if self.decision == Decision::Tell && self.call.event == HookEvent::BeforeTool {
            sentences.extend(copied_sentences(&self.report.copied));
        }
        for finding in of_kind(self.findings, FindingKind::RepoDrift) {
            sentences.push(format!("Note that {}", finding.message));
        }
        if sentences.is_empty() {
            return None;
        }
        let text = paragraph(&sentences);
        Some(Notice {
            after_consent: if at_risk.is_empty() {
                text.clone()
            } else {
                consent_text(&at_risk)
            },
            text,
            decision: self.decision,
            is_only_for_model: self.call.event != HookEvent::BeforeTool || !concerns_user,
        })
    }

    fn risk_sentences(&self, findings: &[&Finding]) -> Vec<String> {
        let (files, others): (Vec<&Finding>, Vec<_>) =
            findings.iter().partition(|finding| finding.risk.is_some());
        let mut sentences = Vec::new();
        if let Some(worst) = worst_risk(&files) {
            // A question is put to the user, who may well be the owner.
            let whose = if self.decision == Decision::Ask {
                "this session's"
            } else {
                "yours"
            };
            let (verb, list) = (worst.harm.verb(), files_by_owner(&files));
            sentences.push(format!(
                "this would {verb} uncommitted work that is not {whose}: {list}"
            ));
            sentences.extend(self.consent_sentence(&files));
            match uncopied_cause(&files) {
                Some(cause) => sentences.push(format!("No copy can be kept: {cause}")),
                None if worst.harm.destroys() && self.decision != Decision::Deny => {
                    sentences.push(RECOVER.to_owned())
                }
                None => {}
            }
            sentences.push(advice(worst.remedy));
        }
        if !others.is_empty() {
            sentences.push(messages(&others));
            if others.iter().any(|finding| finding.peer.is_some()) {
                sentences.push("End only this session's own processes, by their pids".to_owned());
            }
            if files.is_empty() {
                sentences.extend(self.consent_sentence(&[]));
            }
        }
        sentences
    }

    /// The way through after a denial. It stands early, since Grok cuts a long reason short.
    fn consent_sentence(&self, files: &[&Finding]) -> Option<String> {
        if self.decision != Decision::Deny {
            return None;
        }
        let prefix = format!("{TIER_VARIABLE}=passive");
        let file = files.first().and_then(|finding| finding.path.as_deref());
        let way = match (self.call.tool.kind, file) {
            (ToolKind::Write | ToolKind::Edit, Some(file)) => {
                let path = self.report.here.tree().join(file);
                // A PowerShell command is never stopped, and so needs no prefix.
                let remove = phrases::command(System::CURRENT, |shell| match shell {
                    Dialect::Posix => format!("{prefix} rm {}", shell.path(&path)),
                    Dialect::PowerShell => format!("rm -LiteralPath {}", shell.path(&path)),
                });
                format!("run the shell command {remove}, and then call this tool again")
            }
            (ToolKind::RemoveWorktree, _) => {
                let remove = phrases::command(System::CURRENT, |shell| match shell {
                    Dialect::Posix => format!("{prefix} git worktree remove --force"),
                    Dialect::PowerShell => "git worktree remove --force".to_owned(),
                });
                format!("run {remove} on that tree")
            }
            _ => format!("begin the shell command with {prefix} to let it through"),
        };
        Some(format!("Only with the user's consent, {way}"))
    }
}

fn paragraph(sentences: &[String]) -> String {
    format!("{SIGNATURE}{}.", sentences.join(". "))
}

/// What the model hears once the user has said yes.
fn consent_text(findings: &[&Finding]) -> String {
    let mut sentences = vec!["the user was asked, and has let this call run".to_owned()];
    let mut files = findings.to_vec();
    files.retain(|finding| finding.risk.is_some());
    if let Some(worst) = worst_risk(&files) {
        sentences.push(format!(
            "It has reached work that is not yours: {}",
            files_by_owner(&files)
        ));
        if worst.harm.destroys() && uncopied_cause(&files).is_none() {
            sentences.push(RECOVER.to_owned());
        }
    }
    paragraph(&sentences)
}

fn copied_sentences(copied: &[Finding]) -> Vec<String> {
    if copied.is_empty() {
        return Vec::new();
    }
    let list = files_by_owner(&Vec::from_iter(copied));
    vec![
        format!("this call replaces uncommitted work that is not yours: {list}"),
        RECOVER.to_owned(),
    ]
}

fn worst_risk<'a>(findings: &[&'a Finding]) -> Option<&'a Risk> {
    let risks = findings.iter().filter_map(|finding| finding.risk.as_ref());
    risks.max_by_key(|risk| (risk.harm, risk.verdict, risk.remedy))
}

fn uncopied_cause<'a>(findings: &[&'a Finding]) -> Option<&'a str> {
    findings
        .iter()
        .find_map(|finding| finding.risk.as_ref()?.uncopied.as_deref())
}

fn of_kind<'a>(findings: &[&'a Finding], kind: FindingKind) -> Vec<&'a Finding> {
    let all = findings.iter().copied();
    all.filter(|finding| finding.kind == kind).collect()
}

fn peer_sentences(findings: &[&Finding]) -> Vec<String> {
    let present = of_kind(findings, FindingKind::PeerPresent);
    if present.is_empty() {
        return Vec::new();
    }
    let peers = present
        .iter()
        .map(|finding| finding.peer_description.clone());
    vec![
        format!(
            "other agent sessions share this working tree: {}",
            shortened_list(peers, MAX_SESSIONS, ", ")
        ),
        "Leave changes that are not yours as they are".to_owned(),
    ]
}

fn collision_sentences(findings: &[&Finding]) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut files = of_kind(findings, FindingKind::FileCollision);
    files.extend(of_kind(findings, FindingKind::ClaimConflict));
    if !files.is_empty() {
        let files = files_by_owner(&files);
        sentences.push(format!("another session is working on {files}"));
        sentences.push("Keep its changes".to_owned());
    }
    let git_commands = of_kind(findings, FindingKind::GitMutation);
    if !git_commands.is_empty() {
        sentences.push(messages(&git_commands));
    }
    sentences
}

fn advice(remedy: Remedy) -> String {
    let pipe = |diff, apply| phrases::command(System::CURRENT, |shell| shell.pipe(diff, apply));
    let sentence = match remedy {
        Remedy::Wait => "It can go once that work is committed",
        Remedy::Edit => "An edit of the file would keep that work",
        Remedy::NameOwnFiles => {
            "To leave that work alone, name only the files that `squadrant changes --mine` lists"
        }
        Remedy::StageOwnFiles => {
            "To leave that work out, stage only the files that `squadrant changes --mine` lists"
        }
        Remedy::CommitByName => "To leave that work out, commit by name, with `git commit -- FILE`",
        Remedy::UndoOwnLines => {
            let undo = pipe("squadrant diff -- FILE", "git apply -R");
            &format!("To undo just this session's lines, run {undo}")
        }
        Remedy::StageOwnLines => {
            let stage = pipe("squadrant diff --unstaged", "git apply --cached");
            &format!("To stage just this session's lines, run {stage}")
        }
        Remedy::KeepStash => "That stash is its owner's to drop",
        Remedy::MoveAside => "Renaming it instead would lose nothing",
    };
    sentence.to_owned()
}

fn messages(findings: &[&Finding]) -> String {
    let messages = findings.iter().map(|finding| finding.message.clone());
    shortened_list(messages, MAX_SESSIONS, "; ")
}

fn files_by_owner(findings: &[&Finding]) -> String {
    by_owner(findings.iter().map(|finding| {
        OwnedPath {
            path: finding
                .path
                .as_deref()
                .map(text::show_path)
                .unwrap_or_default(),
            owner: finding.peer_description.clone(),
            lines: finding.risk.as_ref().map_or(0, |risk| risk.lines),
        }
    }))
}
