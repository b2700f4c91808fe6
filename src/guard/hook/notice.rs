//! Findings in words, for the user and for the model.

use super::Moment;
use crate::guard::judge::{Finding, Kind};

/// A crowded repository must not fill the model's context.
const MAX_LINES: usize = 10;

pub struct Notice {
    pub for_user: String,
    pub for_model: String,
    pub asks: bool,
}

impl Notice {
    /// `None` if there is nothing to say. Who is here is said only at the start.
    pub fn of(moment: Moment, findings: &[Finding], asks: bool) -> Option<Self> {
        let is_start = moment == Moment::SessionStart;
        let mut relevant: Vec<_> =
            findings.iter().filter(|finding| (finding.kind == Kind::PeerPresent) == is_start).collect();
        if relevant.is_empty() {
            return None;
        }
        // The reason for a question must not be among the lines that are cut.
        relevant.sort_by_key(|finding| {
            (finding.kind != Kind::ClaimConflict, finding.kind != Kind::FileCollision)
        });
        let shown = relevant.iter().take(MAX_LINES);
        let mut lines: Vec<_> = shown.map(|finding| format!("squadrant: {}.", finding.message)).collect();
        if relevant.len() > MAX_LINES {
            lines.push(format!("squadrant: and {} more.", relevant.len() - MAX_LINES));
        }
        let advice = match moment {
            Moment::SessionStart => {
                "These agent sessions share your files and git state. Leave changes that are not yours as they are."
            }
            Moment::BeforeTool => "Take care not to overwrite or discard the other session's work.",
            Moment::AfterTool => "Check that you have not overwritten or discarded the other session's work.",
        };
        let for_user = lines.join("\n");
        Some(Self { for_model: format!("{for_user}\n{advice}"), for_user, asks })
    }
}
