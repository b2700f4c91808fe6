//! What a git command does to uncommitted files.

use std::path::PathBuf;

use super::options::Options;
use super::program::Program;

/// Which of the uncommitted files a command means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Files {
    /// Those that differ from the index.
    Unstaged,
    Staged,
    Tracked,
    /// Untracked ones too.
    All,
    AllAndIgnored,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verb {
    Add,
    Commit,
    Unstage,
    Stash,
    /// Brings a stash back.
    Unstash,
    DropStash,
    Discard,
    /// With the options that choose its files.
    Clean(Vec<String>),
    /// Removes the working trees that its pathspecs name.
    RemoveTree,
}

#[derive(Clone, Debug)]
pub struct GitRequest {
    pub verb: Verb,
    pub files: Files,
    /// Where git runs.
    pub directory: PathBuf,
    /// With none, the command means the whole tree.
    pub pathspecs: Vec<String>,
    /// The first pathspec may be a commit instead, as in `git checkout main`.
    pub may_name_commit: bool,
}

/// The options that take a value, which may itself look like an option or an operand.
pub fn valued(subcommand: &str) -> &'static [&'static str] {
    match subcommand {
        "branch" => &["u", "set-upstream-to", "sort", "format", "points-at"],
        "tag" => &[
            "m",
            "message",
            "F",
            "file",
            "u",
            "n?",
            "sort",
            "format",
            "points-at",
        ],
        "clean" => &["e", "exclude"],
        "push" => &["o", "push-option"],
        "fetch" => &["depth", "j", "jobs", "o"],
        "checkout" | "worktree" => &["b", "B"],
        "switch" => &["c", "C"],
        "subtree" => &["P", "prefix", "m", "message", "b", "branch"],
        "notes" => &["ref", "m", "message"],
        "commit" => &["m", "message", "F", "file", "C", "c", "S?", "u?"],
        "merge" | "pull" | "rebase" | "cherry-pick" | "revert" => {
            &["m", "message", "s", "X", "x?", "S?"]
        }
        "restore" => &["s", "source"],
        _ => &["m", "message"],
    }
}

pub fn requests(program: &Program<'_>) -> Vec<GitRequest> {
    let [subcommand, arguments @ ..] = program.arguments else {
        return Vec::new();
    };
    let options = Options::parse(arguments, valued(subcommand));
    let (operands, has) = (options.operands.as_slice(), |names: &[&str]| {
        options.has(names)
    });
    let request = |verb, files, pathspecs: &[&str]| GitRequest {
        verb,
        files,
        directory: program.directory.to_owned(),
        pathspecs: pathspecs
            .iter()
            .map(|pathspec| (*pathspec).to_owned())
            .collect(),
        may_name_commit: false,
    };
    let after_dashes = &operands[options.dashes.unwrap_or(0)..];
    let is_forced = has(&["f", "force"]);
    let one = match *subcommand {
        _ if has(&["h", "help", "dry-run"]) => return Vec::new(),
        "add" | "stage" | "clean" | "rm" | "read-tree" if has(&["n"]) => return Vec::new(),
        "add" | "stage" if has(&["N", "intent-to-add"]) => return Vec::new(),
        "add" | "stage" if has(&["u", "update"]) => request(Verb::Add, Files::Tracked, operands),
        "add" | "stage" if has(&["A", "all"]) || !operands.is_empty() => request(
            Verb::Add,
            if is_forced {
                Files::AllAndIgnored
            } else {
                Files::All
            },
            operands,
        ),
        "commit" if has(&["a", "all"]) => request(Verb::Commit, Files::Tracked, &[]),
        "commit" if has(&["i", "include"]) => {
            return vec![
                request(Verb::Add, Files::Tracked, operands),
                request(Verb::Commit, Files::Staged, &[]),
            ];
        }
        "commit" if !operands.is_empty() => request(Verb::Commit, Files::Tracked, operands),
        "commit" if !has(&["o", "only"]) => request(Verb::Commit, Files::Staged, &[]),
        "reset" if has(&["hard"]) => request(Verb::Discard, Files::Tracked, &[]),
        "reset" if has(&["merge"]) => request(Verb::Discard, Files::Staged, &[]),
        "reset" if !has(&["soft", "keep"]) => GitRequest {
            may_name_commit: options.dashes.is_none(),
            ..request(Verb::Unstage, Files::Staged, after_dashes)
        },
        "restore" if has(&["S", "staged"]) && !has(&["W", "worktree"]) => {
            request(Verb::Unstage, Files::Staged, operands)
        }
        "restore" if operands.is_empty() => return Vec::new(),
        "restore" if has(&["S", "staged", "s", "source"]) => {
            request(Verb::Discard, Files::Tracked, operands)
        }
        "restore" => request(Verb::Discard, Files::Unstaged, operands),
        "checkout" if options.dashes.is_some() && !after_dashes.is_empty() => request(
            Verb::Discard,
            if options.dashes == Some(0) {
                Files::Unstaged
            } else {
                Files::Tracked
            },
            after_dashes,
        ),
        "checkout" | "switch"
            if (is_forced || has(&["discard-changes"])) && operands.len() <= 1 =>
        {
            GitRequest {
                may_name_commit: true,
                ..request(
                    Verb::Discard,
                    Files::Tracked,
                    if *subcommand == "switch" {
                        &[]
                    } else {
                        operands
                    },
                )
            }
        }
        "checkout"
            if !operands.is_empty() && !has(&["b", "B", "orphan", "t", "track", "detach"]) =>
        {
            GitRequest {
                may_name_commit: true,
                ..request(Verb::Discard, Files::Unstaged, operands)
            }
        }
        "checkout-index" if is_forced => request(Verb::Discard, Files::Unstaged, operands),
        "read-tree" if has(&["u"]) && has(&["reset"]) => {
            request(Verb::Discard, Files::Tracked, &[])
        }
        "rebase" | "am" if has(&["abort", "skip"]) => request(Verb::Discard, Files::Tracked, &[]),
        "merge" | "cherry-pick" | "revert" if has(&["abort"]) => {
            request(Verb::Discard, Files::Staged, &[])
        }
        "rm" if is_forced && !has(&["cached"]) && !operands.is_empty() => {
            request(Verb::Discard, Files::Tracked, operands)
        }
        "clean" if is_forced || has(&["i", "interactive"]) => {
            let flags = ["d", "x", "X"]
                .into_iter()
                .filter(|flag| has(&[flag]))
                .map(|flag| format!("-{flag}"));
            let excluded = options
                .values(&["e", "exclude"])
                .map(|pattern| format!("--exclude={pattern}"));
            request(
                Verb::Clean(flags.chain(excluded).collect()),
                Files::AllAndIgnored,
                operands,
            )
        }
        "stash" => {
            let pathspecs = match operands {
                _ if options.dashes == Some(0) => operands,
                [] | ["save", ..] => &[],
                ["push", pathspecs @ ..] => pathspecs,
                ["pop" | "apply", ..] => return vec![request(Verb::Unstash, Files::Tracked, &[])],
                ["drop" | "clear", ..] => {
                    return vec![request(Verb::DropStash, Files::Tracked, &[])];
                }
                _ => return Vec::new(),
            };
            let choices: [(&[&str], _); 4] = [
                (&["a", "all"], Files::AllAndIgnored),
                (&["u", "include-untracked"], Files::All),
                (&["S", "staged"], Files::Staged),
                (&["k", "keep-index"], Files::Unstaged),
            ];
            request(
                Verb::Stash,
                choices
                    .iter()
                    .find(|(flags, _)| has(flags))
                    .map_or(Files::Tracked, |(_, files)| *files),
                pathspecs,
            )
        }
        "worktree" if is_forced && let ["remove", trees @ ..] = operands => {
            request(Verb::RemoveTree, Files::AllAndIgnored, trees)
        }
        _ => return Vec::new(),
    };
    vec![one]
}
