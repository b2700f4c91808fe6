//! What the patterns and the looking programs of a command would come to now. None of them is run.
//!
//! A search names only uncommitted files and other sessions' processes, since nothing else can be at risk.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};

use super::neighbours::{self, Neighbour};
use super::workspace::GuardWorkspace;
use crate::input::file::{self, MIB};
use crate::input::git_status::{FileState, StatusEntry};
use crate::shell::find::{Find, Node};
use crate::shell::options::Options;
use crate::shell::program::{Program, Surroundings};
use crate::shell::signal::{self, Victims};
use crate::shell::text_tools::Search;

/// No command line has room for more names.
const MAX_NAMES: usize = 100_000;

pub struct LiveEnvironment<'a, 'w> {
    pub workspace: &'a mut GuardWorkspace<'w>,
    pub neighbours: &'a dyn Fn() -> &'a [Neighbour],
    /// Whether `**` goes into directories, as in zsh.
    pub has_globstar: bool,
}

impl Surroundings for LiveEnvironment<'_, '_> {
    fn matches(&mut self, directory: &Path, pattern: &str) -> Vec<String> {
        let pattern = if self.has_globstar {
            pattern.to_owned()
        } else {
            pattern.replace("**", "*")
        };
        let directory = self.absolute(directory, "");
        let escaped = PathBuf::from(Pattern::escape(&directory.to_string_lossy()));
        let whole = self
            .workspace
            .context
            .resolve_from(&escaped, Path::new(&pattern));
        let options = MatchOptions {
            require_literal_leading_dot: !pattern
                .rsplit('/')
                .next()
                .is_some_and(|name| name.starts_with('.')),
            ..MatchOptions::new()
        };
        let found = glob::glob_with(&whole.to_string_lossy(), options)
            .into_iter()
            .flatten()
            .flatten()
            .take(MAX_NAMES);
        let names = found.filter(|path| !path.as_os_str().as_encoded_bytes().ends_with(b"."));
        names.map(|path| relative(&path, &directory)).collect()
    }

    fn output(&mut self, program: &Program<'_>) -> Option<String> {
        let directory = &self.absolute(program.directory, "");
        let operands = || Options::parse(program.arguments, &[]).operands;
        let lines = match (program.name, program.arguments) {
            ("find", arguments) => self.find(&Find::parse(arguments), directory),
            ("grep" | "egrep" | "rg", _) => self.search(program, directory)?,
            ("git", ["grep", arguments @ ..]) => self.search(
                &Program {
                    name: "grep",
                    arguments,
                    ..*program
                },
                directory,
            )?,
            ("git", ["rev-parse", "--show-toplevel"]) => {
                vec![relative(
                    &self.workspace.tree(directory)?.root,
                    Path::new(""),
                )]
            }
            ("git", [subcommand, arguments @ ..]) => {
                self.git(subcommand, &Options::parse(arguments, &[]), directory)?
            }
            ("ls", _) => match operands()[..] {
                [] => self.matches(directory, "*"),
                [one] if self.absolute(directory, one).is_dir() => {
                    self.matches(&self.absolute(directory, one), "*")
                }
                ref names => names.iter().map(|name| (*name).to_owned()).collect(),
            },
            ("realpath" | "readlink", [.., name]) => {
                vec![relative(&self.absolute(directory, name), Path::new(""))]
            }
            // Any other file may be a credential.
            ("cat", [name])
                if ["pid", ".txt", ".list"]
                    .iter()
                    .any(|ending| name.ends_with(ending)) =>
            {
                return Some(file::read(&self.absolute(directory, name), MIB).ok()?.text);
            }
            ("pgrep", arguments) => self.pids(Vec::from_iter(signal::matching(arguments))),
            ("pidof", _) => self.pids(
                operands()
                    .iter()
                    .map(|name| Victims::Named((*name).to_owned()))
                    .collect(),
            ),
            ("lsof" | "fuser", words) => self.pids(
                words
                    .iter()
                    .filter_map(|word| Some(Victims::ListeningOn(signal::port(word)?)))
                    .collect(),
            ),
            ("ps", words) => {
                let user = if words
                    .first()
                    .is_some_and(|flags| flags.contains(['u', 'f']))
                {
                    "user "
                } else {
                    ""
                };
                (self.neighbours)()
                    .iter()
                    .map(|other| {
                        format!(
                            "{user}{} {}",
                            other.pid,
                            other.command_line.replace('\n', " ")
                        )
                    })
                    .collect()
            }
            _ => return None,
        };
        Some(lines.into_iter().map(|line| line + "\n").collect())
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.workspace.context.text_var(name).map(String::from)
    }
}

impl LiveEnvironment<'_, '_> {
    fn absolute(&self, directory: &Path, name: &str) -> PathBuf {
        let context = self.workspace.context;
        context.resolve_from(
            &context.resolve_from(Path::new("/"), directory),
            Path::new(name),
        )
    }

    fn pids(&self, wanted: Vec<Victims>) -> Vec<String> {
        wanted
            .iter()
            .flat_map(|victims| neighbours::among((self.neighbours)(), victims))
            .map(|other| other.pid.to_string())
            .collect()
    }

    /// The files under `top` that may be at risk, relative to it. A file stands for itself.
    fn candidates(&mut self, top: &Path) -> Vec<PathBuf> {
        let top = self.workspace.resolver.resolve(top);
        if !top.is_dir() {
            return vec![PathBuf::new()];
        }
        let status = self
            .workspace
            .tree(&top)
            .and_then(|tree| Some((self.workspace.status(&tree.root, Vec::new())?, tree)));
        let paths: Vec<_> = match status {
            Some((entries, tree)) => entries
                .iter()
                .map(|entry| tree.root.join(&entry.path))
                .collect(),
            None => {
                let everything =
                    glob::glob(&format!("{}/**/*", Pattern::escape(&top.to_string_lossy())));
                everything
                    .into_iter()
                    .flatten()
                    .flatten()
                    .take(MAX_NAMES)
                    .collect()
            }
        };
        paths
            .iter()
            .filter_map(|path| Some(path.strip_prefix(&top).ok()?.to_owned()))
            .collect()
    }

    fn find(&mut self, find: &Find<'_>, directory: &Path) -> Vec<String> {
        let mut found = Vec::new();
        for top in &find.tops {
            let start = self.absolute(directory, top);
            let candidates = self.candidates(&start);
            let mut pruned: Option<&Path> = None;
            for below in candidates
                .iter()
                .flat_map(|path| path.ancestors())
                .collect::<BTreeSet<_>>()
            {
                let on_disk = if below.as_os_str().is_empty() {
                    start.components().collect()
                } else {
                    start.join(below)
                };
                let Ok(metadata) = fs::symlink_metadata(on_disk) else {
                    continue;
                };
                if pruned.is_none_or(|pruned| !below.starts_with(pruned)) {
                    let path = spelled(top, below);
                    let visit = find.visit(&Node {
                        path: &path,
                        depth: below.iter().count(),
                        metadata: &metadata,
                    });
                    pruned = visit.is_pruned.then_some(below);
                    found.extend(visit.is_found.then_some(path));
                }
            }
        }
        found
    }

    fn search(&mut self, program: &Program<'_>, directory: &Path) -> Option<Vec<String>> {
        let search = Search::parse(program)
            .filter(|search| search.options.has(&["l", "files-with-matches", "files"]))?;
        let globs: Vec<_> = search
            .options
            .values(&["include", "g", "glob"])
            .filter(|glob| !glob.starts_with('!'))
            .flat_map(Pattern::new)
            .collect();
        let mut found = Vec::new();
        for top in if search.paths.is_empty() {
            &["."][..]
        } else {
            &search.paths
        } {
            for below in self.candidates(&self.absolute(directory, top)) {
                let name = spelled(top, &below);
                let is_included = globs.is_empty()
                    || globs
                        .iter()
                        .any(|glob| glob.matches(&name) || glob.matches_path(&below));
                let has_match = || {
                    file::read(&self.absolute(directory, &name), 16 * MIB)
                        .is_ok_and(|contents| search.finds(&contents.text))
                };
                if is_included && has_match() {
                    found.push(name);
                }
            }
        }
        Some(found)
    }

    fn git(
        &mut self,
        subcommand: &str,
        options: &Options<'_>,
        directory: &Path,
    ) -> Option<Vec<String>> {
        let is_tracked = |entry: &StatusEntry| entry.state != FileState::Untracked;
        let is_listed: &dyn Fn(&StatusEntry) -> bool = match subcommand {
            "ls-files" if options.has(&["o", "others"]) => {
                &|entry| !is_tracked(entry) || options.has(&["m", "modified", "c", "cached"])
            }
            "ls-files" => &is_tracked,
            "diff" if !options.has(&["name-only"]) => return None,
            "diff" if options.has(&["cached", "staged"]) => &|entry| entry.is_staged,
            "diff" => {
                &|entry| is_tracked(entry) && (entry.is_unstaged || !options.operands.is_empty())
            }
            "status" => &|_| true,
            _ => return None,
        };
        let skipped = if subcommand == "diff" {
            options.dashes.unwrap_or(options.operands.len())
        } else {
            0
        };
        let (tree, directory) = (
            self.workspace.tree(directory)?,
            self.workspace.resolver.resolve(directory),
        );
        let entries = self.workspace.status(
            &directory,
            options.operands[skipped..].iter().map(Into::into).collect(),
        )?;
        let line = |entry: &StatusEntry| match subcommand {
            "ls-files" => Some(
                tree.root
                    .join(&entry.path)
                    .strip_prefix(&directory)
                    .ok()?
                    .display()
                    .to_string(),
            ),
            "status" => Some(format!(
                "{} {}",
                if is_tracked(entry) { " M" } else { "??" },
                entry.path.display()
            )),
            _ => Some(entry.path.display().to_string()),
        };
        Some(
            entries
                .iter()
                .filter(|entry| !entry.is_ignored && is_listed(entry))
                .filter_map(line)
                .collect(),
        )
    }
}

fn relative(path: &Path, directory: &Path) -> String {
    path.strip_prefix(directory)
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
}

fn spelled(top: &str, below: &Path) -> String {
    if below.as_os_str().is_empty() {
        top.to_owned()
    } else {
        relative(&Path::new(top).join(below), Path::new(""))
    }
}
