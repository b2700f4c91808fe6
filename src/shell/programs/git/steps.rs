//! What each of git's subcommands does to uncommitted files.

use super::line::GitLine;
use super::reversal;
use crate::shell::effect::{Autostash, Depth, Files, GitStep, Source, Verb};
use crate::shell::options::Options;
use crate::shell::value::Value;

/// The files in a git directory that show that a rebase, or a merge of some kind, is under way.
const REBASING: &[&str] = &["rebase-merge", "rebase-apply"];
const MERGING: &[&str] = &["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"];

/// `input` is git's standard input, if that is known.
pub fn of(line: &GitLine, options: &Options<'_>, input: Option<&str>) -> Vec<GitStep> {
    let call = GitCall {
        line,
        options,
        input,
    };
    let step = match &*line.subcommand {
        "add" | "stage" | "clean" | "rm" | "read-tree" if options.has("n") => None,
        "commit" if options.has("i include") => {
            let added = call.on_operands(Verb::Add, Files::Tracked);
            let committed = GitStep::new(Verb::Commit, Files::Staged);
            return added.into_iter().chain([committed]).collect();
        }
        "add" | "stage" => call.add(),
        "commit" => call.commit(),
        "reset" => call.reset(),
        "restore" => call.restore(),
        "checkout" => call.checkout(),
        "switch" if options.has("f force discard-changes") => Some(call.discard_all()),
        "checkout-index" if call.is_forced() => call.on_operands(Verb::Discard, Files::Unstaged),
        "read-tree" if options.has("u") && options.has("reset") => Some(call.discard_all()),
        "rebase" | "am" if options.has("abort skip") => {
            Some(GitStep::new(Verb::Abort(REBASING), Files::Tracked))
        }
        "merge" | "cherry-pick" | "revert" if options.has("abort skip") => {
            Some(GitStep::new(Verb::Abort(MERGING), Files::Staged))
        }
        "pull" | "merge" | "rebase" => call.autostash(),
        "rm" => call.remove(),
        "clean" => call.clean(),
        "stash" => call.stash(),
        "submodule" => call.submodule(),
        "worktree" => call.worktree(),
        "apply" if !options.has("cached") => reversal::of_diff(options, input),
        _ => None,
    };
    Vec::from_iter(step.map(|step| call.with_submodules(step)))
}

struct GitCall<'a> {
    line: &'a GitLine,
    options: &'a Options<'a>,
    input: Option<&'a str>,
}

impl GitCall<'_> {
    fn is_forced(&self) -> bool {
        self.options.has("f force")
    }

    fn has_paths(&self) -> bool {
        !self.options.operands.is_empty() || self.options.has("pathspec-from-file")
    }

    fn on_operands(&self, verb: Verb, files: Files) -> Option<GitStep> {
        self.on(verb, files, &self.options.operands)
    }

    /// A step on some paths, or without any on the whole tree. `None` if no path is known.
    fn on(&self, verb: Verb, files: Files, paths: &[&Value]) -> Option<GitStep> {
        let mut step = GitStep::new(verb, files);
        if let Some(list) = self.options.value("pathspec-from-file") {
            if list.is("-")
                && let Some(input) = self.input
            {
                step.pathspecs = input.lines().map(String::from).collect();
            }
            return Some(step);
        }
        if self.line.has_unknown_option(self.options) && self.options.dashes.is_none() {
            return Some(step);
        }
        let known = paths.iter().filter_map(|path| path.known());
        step.pathspecs = known
            .filter(|path| !path.is_empty())
            .map(String::from)
            .collect();
        if step.pathspecs.is_empty() && !paths.is_empty() {
            return None;
        }
        Some(step)
    }

    /// Discards all tracked changes, for the files of the commit that the first operand names.
    fn discard_all(&self) -> GitStep {
        GitStep {
            source: source(self.options.operands.first().copied()),
            ..GitStep::new(Verb::Discard, Files::Tracked)
        }
    }

    fn with_submodules(&self, mut step: GitStep) -> GitStep {
        if step.verb == Verb::Discard && self.options.has("recurse-submodules") {
            step.depth = Depth::TreeAndSubmodules;
        }
        step
    }

    fn add(&self) -> Option<GitStep> {
        let files = if self.options.has("N intent-to-add") {
            return None;
        } else if self.options.has("u update renormalize p patch") {
            Files::Tracked
        } else if !self.options.has("A all") && !self.has_paths() {
            return None;
        } else if self.is_forced() {
            Files::AllAndIgnored
        } else {
            Files::All
        };
        self.on_operands(Verb::Add, files)
    }

    fn commit(&self) -> Option<GitStep> {
        if self.options.has("short porcelain long") {
            None
        } else if self.options.has("a all") {
            Some(GitStep::new(Verb::Commit, Files::Tracked))
        } else if self.has_paths() {
            self.on_operands(Verb::Commit, Files::Tracked)
        } else if self.options.has("o only") {
            None
        } else {
            Some(GitStep::new(Verb::Commit, Files::Staged))
        }
    }

    fn reset(&self) -> Option<GitStep> {
        if self.options.has("hard") {
            return Some(self.discard_all());
        }
        if self.options.has("merge") {
            return Some(GitStep::new(Verb::Discard, Files::Staged));
        }
        if self.options.has("soft keep") {
            return None;
        }
        let paths = &self.options.operands[self.options.dashes.unwrap_or(0)..];
        let mut step = self.on(Verb::Unstage, Files::Staged, paths)?;
        if self.options.dashes.is_none() {
            step.source = Source::MaybeFirstPathspec;
        }
        Some(step)
    }

    fn restore(&self) -> Option<GitStep> {
        let options = self.options;
        if !self.has_paths() {
            None
        } else if options.has("S staged") && !options.has("W worktree") {
            self.on_operands(Verb::Unstage, Files::Staged)
        } else if options.has("S staged s source") {
            Some(GitStep {
                source: source(options.value("s source")),
                ..self.on_operands(Verb::Discard, Files::Tracked)?
            })
        } else {
            self.on_operands(Verb::Discard, Files::Unstaged)
        }
    }

    fn checkout(&self) -> Option<GitStep> {
        let options = self.options;
        let (commit, paths) = match options.dashes {
            Some(dashes) => options.operands.split_at(dashes),
            None if options.has("pathspec-from-file") => (&options.operands[..], &[][..]),
            None if options.has("b B orphan t track detach") || !self.has_paths() => {
                return self.is_forced().then(|| self.discard_all());
            }
            None => {
                let files = if self.is_forced() {
                    Files::Tracked
                } else {
                    Files::Unstaged
                };
                return Some(GitStep {
                    source: Source::MaybeFirstPathspec,
                    ..self.on_operands(Verb::Discard, files)?
                });
            }
        };
        match commit.first() {
            _ if paths.is_empty() && !options.has("pathspec-from-file") => {
                self.is_forced().then(|| self.discard_all())
            }
            None => self.on(Verb::Discard, Files::Unstaged, paths),
            Some(commit) => Some(GitStep {
                source: source(Some(commit)),
                ..self.on(Verb::Discard, Files::Tracked, paths)?
            }),
        }
    }

    fn autostash(&self) -> Option<GitStep> {
        let options = self.options;
        if options.has("no-autostash continue quit edit-todo") {
            return None;
        }
        let is_set = |setting: &String| setting.ends_with(".autostash=true");
        let autostash = match &*self.line.subcommand {
            _ if options.has("autostash") || self.line.settings.iter().any(is_set) => {
                Autostash::Asked
            }
            "rebase" => Autostash::ForRebase,
            "pull" if options.has("r rebase") => Autostash::ForRebase,
            "pull" if !options.has("no-rebase") => Autostash::ForPull,
            _ => Autostash::ForMerge,
        };
        Some(GitStep::new(Verb::Autostash(autostash), Files::Tracked))
    }

    fn remove(&self) -> Option<GitStep> {
        if !self.is_forced() || self.options.has("cached") || !self.has_paths() {
            return None;
        }
        Some(GitStep {
            depth: Depth::TreeAndSubmodules,
            ..self.on_operands(Verb::Discard, Files::Tracked)?
        })
    }

    fn clean(&self) -> Option<GitStep> {
        if !self.is_forced() && !self.options.has("i interactive") {
            return None;
        }
        let mut choices = Vec::new();
        for name in self.options.names() {
            match name {
                "d" | "x" | "X" | "f" => choices.push(format!("-{name}")),
                "force" => choices.push("-f".to_owned()),
                _ => {}
            }
        }
        for pattern in self.options.values("e exclude") {
            choices.push(format!("--exclude={}", pattern.text()));
        }
        self.on_operands(Verb::Clean(choices), Files::AllAndIgnored)
    }

    fn stash(&self) -> Option<GitStep> {
        let options = self.options;
        let whole = |verb| Some(GitStep::new(verb, Files::Tracked));
        let paths = match options.operand_texts()[..] {
            _ if options.dashes == Some(0) => &options.operands[..],
            [] | ["save", ..] => &[],
            ["push", ..] => &options.operands[1..],
            ["pop" | "apply" | "branch", ..] => return whole(Verb::Unstash),
            ["clear", ..] => return whole(Verb::DropStash(None)),
            ["drop"] => return whole(Verb::DropStash(Some(stash_name("0")))),
            ["drop", name, ..] => return whole(Verb::DropStash(Some(stash_name(name)))),
            _ => return None,
        };
        let files = if options.has("a all") {
            Files::AllAndIgnored
        } else if options.has("u include-untracked") {
            Files::All
        } else if options.has("S staged") {
            Files::Staged
        } else if options.has("k keep-index") {
            Files::Unstaged
        } else {
            Files::Tracked
        };
        self.on(Verb::Stash, files, paths)
    }

    fn submodule(&self) -> Option<GitStep> {
        let files = match self.options.operand_texts()[..] {
            _ if !self.is_forced() => return None,
            ["update", ..] => Files::Tracked,
            ["deinit", ..] => Files::All,
            _ => return None,
        };
        Some(GitStep {
            depth: Depth::Submodules,
            ..self.on(Verb::Discard, files, &self.options.operands[1..])?
        })
    }

    fn worktree(&self) -> Option<GitStep> {
        let [_, trees @ ..] = &self.options.operands[..] else {
            return None;
        };
        if !self.options.action_is("remove") || trees.is_empty() {
            return None;
        }
        let is_forced = self.is_forced();
        self.on(Verb::RemoveTree { is_forced }, Files::AllAndIgnored, trees)
    }
}

fn source(commit: Option<&Value>) -> Source {
    match commit.and_then(Value::known) {
        None | Some("HEAD") => Source::Usual,
        Some(commit) => Source::Commit(commit.to_owned()),
    }
}

/// A bare number stands for that entry of the stash.
fn stash_name(typed: &str) -> String {
    match typed.parse::<usize>() {
        Ok(number) => format!("stash@{{{number}}}"),
        Err(_) => typed.to_owned(),
    }
}
