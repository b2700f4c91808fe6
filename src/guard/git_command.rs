//! Finds the git commands in a shell script that change what other sessions see.

use std::path::{Path, PathBuf};

use super::git_effect;
use crate::base::path::normalize;
use crate::session::peers::Reach;
use crate::shell::options::Options;
use crate::shell::program::NoEnvironment;
use crate::shell::program::Program;
use crate::shell::walk::{self, Operation};
use crate::shell::word;

/// More mutations and new repositories than any real command has.
const MAX_REMEMBERED: usize = 256;

#[derive(PartialEq, Eq)]
pub struct Mutation {
    /// Such as `git commit`.
    pub subcommand: String,
    pub reach: Reach,
    /// Where git runs: relative to the script's directory, absolute, or under `~`.
    pub directory: PathBuf,
    /// The repository around that directory which the script has just made, unless it was there before.
    pub made: Option<PathBuf>,
    /// It moves the branch that is checked out, unless this word of it names a file.
    pub moves_head: Option<String>,
}

pub fn mutations(script: &str) -> Vec<Mutation> {
    let (mut found, mut made) = (Vec::new(), Vec::new());
    walk::walk(
        script,
        Path::new(""),
        walk::BUDGET,
        &mut NoEnvironment,
        &mut |operation| {
            let Operation::Run(program) = operation else {
                return;
            };
            if found.len() + made.len() >= MAX_REMEMBERED {
                return;
            }
            made.extend(new_repository(program).as_deref().map(normalize));
            let Some((subcommand, reach)) = effect(program) else {
                return;
            };
            let directory = normalize(program.directory);
            let made = made.iter().rfind(|top| is_inside(&directory, top)).cloned();
            if made.as_deref().is_none_or(word::is_known) {
                let mutation = Mutation {
                    subcommand,
                    reach,
                    directory: word::known_part(program.directory),
                    made,
                    moves_head: git_effect::moves_head(program),
                };
                if !found.contains(&mutation) {
                    found.push(mutation);
                }
            }
        },
    );
    found
}

fn effect(program: &Program<'_>) -> Option<(String, Reach)> {
    match (program.name, program.arguments) {
        ("git", [subcommand, arguments @ ..]) => {
            let subcommand = subcommand.to_ascii_lowercase();
            git_effect::of_git(&subcommand, arguments)
                .map(|reach| (format!("git {subcommand}"), reach))
        }
        ("gh", arguments) => {
            git_effect::of_gh(arguments).map(|(words, reach)| (format!("gh {words}"), reach))
        }
        _ => None,
    }
}

fn new_repository(program: &Program<'_>) -> Option<PathBuf> {
    let valued = &[
        "b",
        "branch",
        "initial-branch",
        "o",
        "origin",
        "c",
        "config",
        "j",
        "jobs",
        "depth",
        "filter",
        "reference",
        "template",
        "separate-git-dir",
    ];
    let name = match (
        program.name,
        Options::parse(program.arguments, valued)
            .operands
            .as_slice(),
    ) {
        ("git", ["init"]) => "",
        ("git", ["init", name] | ["clone", _, name] | ["worktree", "add", name, ..]) => name,
        ("gh", ["repo", "clone", _, name, ..]) => name,
        ("git", ["clone", source]) | ("gh", ["repo", "clone", source]) => source
            .trim_end_matches('/')
            .trim_end_matches(".git")
            .rsplit(['/', ':'])
            .next()?,
        _ => return None,
    };
    Some(walk::join(program.directory, name))
}

fn is_inside(directory: &Path, top: &Path) -> bool {
    let is_below =
        |rest: &Path| rest.is_relative() && !rest.starts_with("..") && !rest.starts_with("~");
    directory.strip_prefix(top).is_ok_and(is_below)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(script: &str) -> Vec<String> {
        let describe = |mutation: &Mutation| {
            let subcommand = mutation.subcommand.trim_start_matches("git ");
            format!("{subcommand} {}", mutation.directory.display())
                .trim()
                .to_owned()
        };
        mutations(script).iter().map(describe).collect()
    }

    #[test]
    fn commands_that_change_state_are_found_with_their_directory() {
        for (script, expected) in [
            ("cd x && sudo git -C . stash", "stash x"),
            (
                "A=1 env -u B C=2 /usr/bin/git -c a=b --no-pager pull",
                "pull",
            ),
            ("true | git restore . &", "restore"),
            ("(cd a; ls); git clean -fd", "clean"),
            ("echo \"$(cd /r && git revert HEAD)\"", "revert /r"),
            ("echo `git reset --hard`", "reset"),
            ("bash -lc 'cd ~/a; git switch b'", "switch ~/a"),
            ("if true; then timeout -k 1 5 git push 2>&1; fi", "push"),
            ("git commit -m --help", "commit"),
            (
                "git commit -n -am \"$(cat <<'EOF'\nit's git push)\nEOF\n)\"",
                "commit",
            ),
            ("echo $((1 << 2))\n>log git \\\n merge x", "merge"),
            (
                "cd a; cd -; pushd b; popd; cd \"$X\"; git branch -D old",
                "branch",
            ),
            ("git --git-dir=/o/.git checkout -- -h", "checkout /o/.git"),
            ("cd /nope || git reset --hard", "reset"),
            ("cd /a || exit; git reset", "reset /a"),
            ("cd /a & cd /b | git commit", "commit"),
            ("f() { git commit -m x; }; f", "commit"),
            (
                "function f { git symbolic-ref HEAD refs/heads/x; }",
                "symbolic-ref",
            ),
            ("bash <<EOF\ngit reset --hard\nEOF", "reset"),
            ("ls | xargs -n 1 git add", "add"),
            ("echo $'a\\'b'; GIT Commit", "commit"),
            ("git branch --merged | xargs git branch -d", "branch"),
            ("ls | xargs -I{} git tag {}", "tag"),
            ("direnv exec . git commit", "commit"),
            ("never-heard-of-it --flag value -- git commit", "commit"),
            ("nix develop -c bash -c 'cd a; git pull'", "pull a"),
            (r"find . -name '*.orig' -exec git rm {} \;", "rm"),
            (
                "cd ../other && git log && cd \"$OLDPWD\" && git reset",
                "reset",
            ),
            ("((git reset --hard) || true)", "reset"),
            ("git clean -fd -evenv", "clean"),
            (
                "git submodule foreach --recursive 'git reset --hard'",
                "reset",
            ),
            ("gh pr checkout 123", "gh pr checkout"),
            ("gh -R a/b pr merge 1 -sd", "gh pr merge"),
            ("case $x in a) git add .;; esac", "add"),
        ] {
            assert_eq!(found(script), [expected], "{script}");
        }
    }

    #[test]
    fn mentions_and_queries_are_not() {
        for script in [
            "echo \"a; git commit\"",
            "echo 'a && git push' # ; git reset",
            "echo git commit",
            "echo a\\; git commit",
            "git stash list",
            "git commit --help",
            "git --help commit",
            "git help commit",
            "git clean -nd",
            "git push --dry-run",
            "git log --grep commit",
            "git -C commit status",
            "git branch -a",
            "git branch --contains x",
            "git tag -l 'v*'",
            "cat <<-EOF\n\tgit commit\n\tEOF",
            "echo '$(git commit)'",
            "legit commit",
            "git tag -n5 v1",
            "git worktree prune -n",
            "git rebase --show-current-patch",
            "command -v git commit",
            "git symbolic-ref HEAD",
            "git",
            "git -C",
            "git branch -al '*fix*'",
            "git tag -ln 'v*'",
            "git submodule foreach git status",
            "gh pr merge 1 --squash; gh pr view; gh pr checkout --help",
            "ssh host git pull; docker run image git pull; man git commit",
            "cd \"$dir\" && git init && git add .",
        ] {
            assert_eq!(found(script), [""; 0], "{script}");
        }
    }

    #[test]
    fn a_repository_that_the_script_makes_is_noted() {
        for (script, expected) in [
            (
                "git clone -b v1 host:a/b.git && git -C b/src checkout v2",
                Some("b"),
            ),
            ("git init t && cd ./t && git add .", Some("t")),
            ("git init t && cd t && cd .. && git add .", None),
            ("git init && git -C ../other add .", None),
        ] {
            assert_eq!(
                mutations(script)[0].made.as_deref(),
                expected.map(Path::new),
                "{script}"
            );
        }
    }
}
