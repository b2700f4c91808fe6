//! The patches that several agents edit files with.

use super::target::Action;
use crate::input::script::target::Target;

/// The files that a patch adds, changes, removes or moves a file to.
pub fn targets(patch: &str) -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    for (action, path) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        if let Some(moved) = targets.last_mut().filter(|_| action == "Move to") {
            moved.action = Action::Replace;
        }
        match action {
            "Update File" => targets.push(Target::new(path.trim(), Action::Edit)),
            "Add File" | "Delete File" | "Move to" => targets.push(Target::new(path.trim(), Action::Replace)),
            _ => {}
        }
    }
    targets
}
