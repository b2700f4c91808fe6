//! Puts the guard's findings into a few sentences, for the user and for the model.

use std::collections::HashSet;

use super::finding::{Finding, FindingKind};
use super::harm::Harm;
use super::rule;
use crate::base::text;
use crate::hook::{Decision, HookEvent, Notice, TIER_VARIABLE};

/// These limits keep a crowded repository from filling the model's context. `MAX_SESSIONS` also
/// limits the messages and the doubts.
const MAX_SESSIONS: usize = 5;
const MAX_FILES: usize = 5;
const MAX_PATH_LENGTH: usize = 120;

/// Gives `None` if there is nothing to say. `doubts` are the things that could not be checked.
pub fn compose(
    event: HookEvent,
    findings: &[&Finding],
    doubts: &[String],
    decision: Decision,
) -> Option<Notice> {
    let at_risk = of_kind(findings, FindingKind::WorkAtRisk);
    let mut sentences = if event == HookEvent::SessionStart {
        peer_sentences(findings)
    } else if at_risk.is_empty() {
        collision_sentences(findings)
    } else {
        risk_sentences(&at_risk, decision)
    };
    for doubt in doubts.iter().take(MAX_SESSIONS) {
        sentences.push(format!("The check is not complete: {doubt}"));
    }
    // A moved HEAD alone is no reason to interrupt the user.
    let concerns_user = !sentences.is_empty() || decision != Decision::Tell;
    for finding in of_kind(findings, FindingKind::RepoDrift) {
        sentences.push(format!("Note that {}", finding.message));
    }
    if sentences.is_empty() {
        return None;
    }
    Some(Notice {
        text: format!("squadrant: {}.", sentences.join(". ")),
        decision,
        is_only_for_model: event != HookEvent::BeforeTool || !concerns_user,
    })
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
        let files = files_by_session(&files);
        sentences.push(format!("another session is working on {files}"));
        sentences.push("Keep its changes".to_owned());
    }
    let git_commands = of_kind(findings, FindingKind::GitMutation);
    if !git_commands.is_empty() {
        sentences.push(messages(&git_commands));
    }
    sentences
}

fn risk_sentences(findings: &[&Finding], decision: Decision) -> Vec<String> {
    // A finding without a path is about a process that the call would signal.
    let (files, about_processes): (Vec<&Finding>, Vec<&Finding>) =
        findings.iter().partition(|finding| finding.path.is_some());
    let mut sentences = Vec::new();
    if let Some(worst) = files.iter().filter_map(|finding| finding.harm).max() {
        sentences.push(format!(
            "this would {} uncommitted work that is not yours: {}",
            rule::verb(worst),
            files_by_session(&files)
        ));
        sentences.push(advice(worst).to_owned());
    }
    if !about_processes.is_empty() {
        sentences.push(messages(&about_processes));
        sentences.push("End only what you started, by its pid".to_owned());
    }
    if decision == Decision::Deny {
        // Grok cuts a long reason short, so the condition comes before the means of letting the
        // call through.
        sentences.push(format!(
            "Only with the user's consent, begin a shell command with {TIER_VARIABLE}=passive to \
             let it through"
        ));
    }
    sentences
}

fn advice(harm: Harm) -> &'static str {
    match harm {
        Harm::Take => {
            "Stage just your own lines, with `squadrant diff --unstaged | git apply --cached`"
        }
        Harm::Stash | Harm::Discard => {
            "Restore or stash, by name, only files that are yours alone, or wait until that work \
             is committed"
        }
        _ => {
            "Read such a file and edit it rather than replace it, or wait until that work is \
             committed"
        }
    }
}

fn messages(findings: &[&Finding]) -> String {
    let messages = findings.iter().map(|finding| finding.message.clone());
    shortened_list(messages, MAX_SESSIONS, "; ")
}

/// Names each session once, after its files.
fn files_by_session(findings: &[&Finding]) -> String {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for finding in findings {
        let path = finding.path.as_deref().map(text::show_path);
        let path = text::clamp(&path.unwrap_or_default(), MAX_PATH_LENGTH).to_string();
        match groups
            .iter_mut()
            .find(|(peer, _)| *peer == finding.peer_description)
        {
            Some((_, paths)) => paths.push(path),
            None => groups.push((&finding.peer_description, vec![path])),
        }
    }
    let mut phrases = Vec::new();
    for (peer, paths) in groups {
        let paths = shortened_list(paths, MAX_FILES, ", ");
        phrases.push(format!("{paths} of {peer}"));
    }
    shortened_list(phrases, MAX_SESSIONS, "; ")
}

/// Joins the first `limit` distinct items, and says how many more there are.
fn shortened_list(
    items: impl IntoIterator<Item = String>,
    limit: usize,
    separator: &str,
) -> String {
    let mut items: Vec<_> = items.into_iter().collect();
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    if items.len() <= limit {
        return items.join(separator);
    }
    let shown = items[..limit].join(separator);
    format!("{shown} and {} more", items.len() - limit)
}
