//! Which git subcommands change what other sessions see.

use crate::input::script::words::has_short_flag;

/// Whether it moves HEAD or a ref, or changes the index, the stash or the files. `fetch` disturbs nobody.
pub fn changes_state(subcommand: &str, arguments: &[&str]) -> bool {
    let (mut flags, mut operands) = (Vec::new(), Vec::new());
    let mut words = arguments.iter().copied().take_while(|word| *word != "--");
    while let Some(word) = words.next() {
        if word.starts_with('-') {
            flags.push(word)
        } else {
            operands.push(word)
        }
        // A message can look like a flag.
        if subcommand != "branch" && (word == "--message" || word.ends_with('m') && has_short_flag(word, 'm'))
        {
            words.next();
        }
    }
    let has =
        |wanted: &[&str]| flags.iter().any(|flag| wanted.contains(&flag.split('=').next().unwrap_or(flag)));
    let has_short = |wanted: char| flags.iter().any(|flag| has_short_flag(flag, wanted));
    let action_is = |wanted: &[&str]| operands.first().is_some_and(|action| wanted.contains(action));
    let lists = || {
        has(&[
            "-l",
            "--list",
            "--contains",
            "--no-contains",
            "--merged",
            "--no-merged",
            "--points-at",
            "--sort",
            "--format",
        ])
    };
    match subcommand {
        _ if has(&["--help", "-h", "--dry-run", "--show-current-patch"]) => false,
        "commit" | "merge" | "rebase" | "reset" | "checkout" | "switch" | "cherry-pick" | "pull"
        | "revert" | "restore" | "am" | "update-ref" | "filter-branch" | "read-tree" | "checkout-index"
        | "update-index" => true,
        "push" | "clean" | "add" | "rm" | "mv" => !has_short('n'),
        "apply" => has(&["--apply"]) || !has(&["--check", "--stat", "--numstat", "--summary"]),
        "stash" => !action_is(&["list", "show", "create"]),
        "branch" => !operands.is_empty() && !lists(),
        "tag" if flags.iter().any(|flag| flag.starts_with("-n")) => false,
        "tag" => !operands.is_empty() && !lists() && !has(&["-v", "--verify"]),
        "bisect" => !operands.is_empty() && !action_is(&["log", "terms", "view", "visualize", "help"]),
        "worktree" => action_is(&["add", "move", "remove", "prune"]) && !has_short('n'),
        "sparse-checkout" => !operands.is_empty() && !action_is(&["list", "check-rules"]),
        "symbolic-ref" => operands.len() > 1,
        "submodule" => action_is(&["add", "update", "deinit"]),
        _ => false,
    }
}
