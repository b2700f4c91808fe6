//! Findings in a few words, for the user and for the model.

use super::call::Moment;
use crate::base::text;
use crate::guard::finding::{Finding, Kind};
use crate::guard::harm::Harm;
use crate::guard::plan::TIER_VARIABLE;
use crate::guard::rule;

/// A crowded repository must not fill the model's context.
const MAX_SESSIONS: usize = 5;
const MAX_FILES: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Decision {
    Tell,
    Ask,
    Deny,
}

impl Decision {
    /// Every agent has the same words.
    pub fn word(self) -> Option<&'static str> {
        match self {
            Self::Tell => None,
            Self::Ask => Some("ask"),
            Self::Deny => Some("deny"),
        }
    }
}

pub struct Notice {
    pub text: String,
    pub decision: Decision,
    /// Only the model needs to know.
    pub is_aside: bool,
}

impl Notice {
    /// `None` if there is nothing to say.
    pub fn of(
        moment: Moment,
        findings: &[&Finding],
        doubts: &[String],
        decision: Decision,
    ) -> Option<Self> {
        let of_kind = |kind| {
            findings
                .iter()
                .copied()
                .filter(move |finding| finding.kind == kind)
        };
        let mut sentences = if moment == Moment::SessionStart {
            let peers = some(
                of_kind(Kind::PeerPresent)
                    .map(|finding| finding.whose.clone())
                    .collect(),
                MAX_SESSIONS,
                ", ",
            );
            Vec::from_iter((!peers.is_empty()).then(|| format!("other agent sessions share this working tree: {peers}. Leave changes that are not yours as they are")))
        } else if of_kind(Kind::WorkAtRisk).next().is_some() {
            at_risk(&of_kind(Kind::WorkAtRisk).collect::<Vec<_>>(), decision)
        } else {
            let files: Vec<_> = of_kind(Kind::FileCollision)
                .chain(of_kind(Kind::ClaimConflict))
                .collect();
            let git = some(
                of_kind(Kind::GitMutation)
                    .map(|finding| finding.message.clone())
                    .collect(),
                MAX_SESSIONS,
                "; ",
            );
            let files = (!files.is_empty()).then(|| {
                format!(
                    "another session is working on {}. Keep its changes",
                    by_session(&files)
                )
            });
            files
                .into_iter()
                .chain((!git.is_empty()).then_some(git))
                .collect()
        };
        sentences.extend(
            doubts
                .iter()
                .take(MAX_SESSIONS)
                .map(|doubt| format!("The check is not complete: {doubt}")),
        );
        let is_aside =
            moment != Moment::BeforeTool || sentences.is_empty() && decision == Decision::Tell;
        sentences.extend(
            of_kind(Kind::RepoDrift).map(|finding| format!("Note that {}", finding.message)),
        );
        (!sentences.is_empty()).then(|| Self {
            text: format!("squadrant: {}.", sentences.join(". ")),
            decision,
            is_aside,
        })
    }
}

fn at_risk(findings: &[&Finding], decision: Decision) -> Vec<String> {
    let (files, signals): (Vec<&Finding>, Vec<_>) =
        findings.iter().partition(|finding| finding.path.is_some());
    let mut sentences = Vec::new();
    if let Some(harm) = files.iter().filter_map(|finding| finding.harm).max() {
        sentences.push(format!(
            "this would {} uncommitted work that is not yours: {}",
            rule::verb(harm),
            by_session(&files)
        ));
        sentences.push(String::from(match harm {
            Harm::Take => "Stage and commit your own files by name; `squadrant changes --mine` lists them",
            Harm::Stash | Harm::Discard => {
                "Restore or stash, by name, only files that are yours alone, or wait until that work is committed"
            }
            _ => "Read such a file and edit it rather than replace it, or wait until that work is committed",
        }));
    }
    if !signals.is_empty() {
        sentences.push(some(
            signals
                .iter()
                .map(|finding| finding.message.clone())
                .collect(),
            MAX_SESSIONS,
            "; ",
        ));
        sentences.push("End only what you started, by its pid".to_owned());
    }
    if decision == Decision::Deny {
        // Grok cuts a long reason short, so the condition comes before the way through.
        sentences.push(format!("Only with the user's consent, begin a shell command with {TIER_VARIABLE}=passive to let it through"));
    }
    sentences
}

/// Names each session once, after its files.
fn by_session(findings: &[&Finding]) -> String {
    let mut groups: Vec<(&str, Vec<String>)> = Vec::new();
    for finding in findings {
        let path = text::clamp(
            &finding
                .path
                .as_deref()
                .map(text::show_path)
                .unwrap_or_default(),
            120,
        )
        .to_string();
        match groups.iter_mut().find(|(whose, _)| *whose == finding.whose) {
            Some((_, paths)) => paths.push(path),
            None => groups.push((&finding.whose, vec![path])),
        }
    }
    some(
        groups
            .into_iter()
            .map(|(whose, paths)| format!("{} of {whose}", some(paths, MAX_FILES, ", ")))
            .collect(),
        MAX_SESSIONS,
        "; ",
    )
}

/// The first distinct items, and how many more there are.
fn some(mut items: Vec<String>, most: usize, separator: &str) -> String {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
    let more = if items.len() > most {
        format!(" and {} more", items.len() - most)
    } else {
        String::new()
    };
    items[..items.len().min(most)].join(separator) + &more
}
