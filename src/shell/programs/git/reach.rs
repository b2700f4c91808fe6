//! What a git or gh subcommand does to the state that other sessions see.

use crate::session::peers::Reach;
use crate::shell::effect::HeadMove;
use crate::shell::options::{Options, is_among};

/// The options with which `branch` and `tag` only list, whatever their operands.
const LISTS: &str = "l list contains no-contains merged no-merged points-at";

/// These subcommands take the working tree to other commits.
const MOVE_HEAD: &str =
    "switch rebase merge pull bisect update-ref symbolic-ref filter-branch filter-repo";

/// Who would notice. Settings and the refs of remotes disturb nobody.
pub fn of_git(subcommand: &str, options: &Options<'_>) -> Option<Reach> {
    if changes_shared_state(subcommand, options) {
        Some(Reach::Repository)
    } else if changes_this_tree(subcommand, options) {
        Some(Reach::Worktree)
    } else {
        None
    }
}

/// The stash, and a branch or tag that is deleted or moved, belong to every worktree.
fn changes_shared_state(subcommand: &str, options: &Options<'_>) -> bool {
    match subcommand {
        "stash" => !options.action_is("list show create"),
        "branch" => options.has("d D delete m M move C f force") && !options.has(LISTS),
        "tag" => options.has("d delete f force"),
        "checkout" => options.has("B"),
        "switch" => options.has("C force-create"),
        "rebase" => options.has("update-refs"),
        "fetch" => options
            .operands
            .iter()
            .skip(1)
            .any(|refspec| is_into_local_ref(refspec.text())),
        "update-ref" => !options.action_is("HEAD"),
        "replace" => !options.operands.is_empty() && !options.has("l list"),
        "reflog" => options.action_is("expire delete drop") && !options.has("n"),
        "worktree" => {
            options.has("B") || options.action_is("move remove prune") && !options.has("n")
        }
        "filter-branch" | "fast-import" => true,
        "filter-repo" => !options.has("analyze version"),
        "lfs" => matches!(
            options.operand_texts()[..],
            ["migrate", "import" | "export", ..]
        ),
        _ => false,
    }
}

fn is_into_local_ref(refspec: &str) -> bool {
    refspec
        .split_once(':')
        .is_some_and(|(_, to)| !to.is_empty() && !to.starts_with("refs/remotes/"))
}

fn changes_this_tree(subcommand: &str, options: &Options<'_>) -> bool {
    let has_operands = !options.operands.is_empty();
    match subcommand {
        "merge" | "rebase" | "reset" | "checkout" | "switch" | "cherry-pick" | "pull"
        | "revert" | "restore" | "am" | "update-ref" | "checkout-index" | "mergetool"
        | "absorb" => true,
        "push" | "clean" | "add" | "stage" | "rm" | "mv" | "read-tree" => !options.has("n"),
        "commit" => !options.has("short porcelain long"),
        "apply" => options.has("apply") || !options.has("check stat numstat summary"),
        "update-index" => has_operands || !options.has("refresh really-refresh"),
        "merge-file" => !options.has("p stdout"),
        "branch" => {
            has_operands
                && !options.has(LISTS)
                && !options.has("a all r remotes u set-upstream-to unset-upstream")
        }
        "tag" => has_operands && !options.has(LISTS) && !options.has("n v verify"),
        "bisect" => has_operands && !options.action_is("log terms view visualize help"),
        "sparse-checkout" => has_operands && !options.action_is("list check-rules"),
        "notes" => has_operands && !options.action_is("list show get-ref"),
        "symbolic-ref" => options.operands.len() > 1 || options.has("d delete"),
        "worktree" => options.action_is("add"),
        "submodule" => options.action_is("add update deinit set-url set-branch absorbgitdirs"),
        "subtree" => options.action_is("add merge pull push") || options.has("b branch rejoin"),
        "lfs" => options.action_is("pull checkout"),
        "svn" | "p4" => options.action_is("rebase dcommit submit"),
        _ => false,
    }
}

/// Most of what gh does happens on the server.
pub fn of_gh(options: &Options<'_>) -> Option<(&'static str, Reach)> {
    match options.operand_texts()[..] {
        _ if options.has("h help") => None,
        ["co", ..] | ["pr", "checkout" | "co", ..] => Some(("pr checkout", Reach::Worktree)),
        ["pr", "merge", ..] if options.has("d delete-branch") => {
            Some(("pr merge", Reach::Repository))
        }
        ["pr", "close", ..] if options.has("d delete-branch") => {
            Some(("pr close", Reach::Repository))
        }
        ["issue", "develop", ..] if options.has("c checkout") => {
            Some(("issue develop", Reach::Worktree))
        }
        ["repo", "sync"] => Some(("repo sync", Reach::Repository)),
        _ => None,
    }
}

pub fn head_move(subcommand: &str, options: &Options<'_>) -> HeadMove {
    let moves = match (subcommand, &options.operand_texts()[..]) {
        ("checkout", _) if options.has("b B orphan detach") => true,
        ("checkout" | "reset", [commit]) if options.dashes != Some(0) && *commit != "HEAD" => {
            return HeadMove::UnlessFile((*commit).to_owned());
        }
        ("branch", _) => options.has("m M move"),
        _ => is_among(subcommand, MOVE_HEAD),
    };
    if moves {
        HeadMove::Moves
    } else {
        HeadMove::Stays
    }
}
