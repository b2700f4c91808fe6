//! Finds the git commands in a shell script that change what other sessions see.

use std::path::{Path, PathBuf};

use super::git_state::changes_state;
use crate::input::script::words::{self, Step, has_short_flag};

/// How deep `sh -c` and `eval` are followed.
const MAX_NESTING: usize = 4;
/// No directory has a longer path, and a script of nothing but `cd` must not build one.
const MAX_PATH: usize = 4096;

/// More directories and mutations than any real command has.
const MAX_REMEMBERED: usize = 256;

const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh"];

/// Words that stand before a command, and programs that run one, each with its options that take a value.
const WRAPPERS: &[(&str, &[&str])] = &[
    ("!", &[]),
    ("{", &[]),
    ("if", &[]),
    ("then", &[]),
    ("elif", &[]),
    ("else", &[]),
    ("while", &[]),
    ("until", &[]),
    ("do", &[]),
    ("function", &[]),
    ("builtin", &[]),
    ("command", &[]),
    ("nohup", &[]),
    ("setsid", &[]),
    ("exec", &["-a"]),
    ("time", &["-f", "-o"]),
    ("nice", &["-n"]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("doas", &["-u"]),
    ("env", &["-u", "--unset", "-C", "--chdir"]),
    ("sudo", &["-u", "--user", "-g", "--group", "-h", "-p", "-D", "--chdir"]),
    ("timeout", &["-k", "--kill-after", "-s", "--signal"]),
    ("xargs", &["-I", "-n", "-P", "-L", "-d", "-a", "-E", "-s"]),
];

const GIT_VALUE_OPTIONS: &[&str] =
    &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--super-prefix", "--config-env", "--exec-path"];

#[derive(Debug, PartialEq, Eq)]
pub struct Mutation {
    pub subcommand: String,
    /// Where git runs: relative to the script's directory, absolute, or under `~`.
    pub directory: PathBuf,
}

pub fn mutations(script: &str) -> Vec<Mutation> {
    let mut found = Vec::new();
    scan(script, PathBuf::new(), MAX_NESTING, &mut found);
    found
}

fn scan(script: &str, directory: PathBuf, nesting: usize, found: &mut Vec<Mutation>) {
    let mut shell = Shell { previous: directory.clone(), directory, nesting, ..Shell::default() };
    for step in words::steps(script) {
        match step {
            Step::Command(words) => shell.run(&words.iter().map(String::as_str).collect::<Vec<_>>(), found),
            Step::Enter => shell.subshells.push(shell.directory.clone()),
            Step::Leave => shell.directory = shell.subshells.pop().unwrap_or(shell.directory),
            Step::Otherwise => shell.cd_has_failed = shell.last == "cd",
            Step::Document(body) if SHELLS.contains(&shell.last.as_str()) => {
                shell.nest(&body, shell.directory.clone(), found)
            }
            Step::Document(_) => {}
        }
    }
}

/// As much of a shell's state as decides where a command runs.
#[derive(Default)]
struct Shell {
    directory: PathBuf,
    previous: PathBuf,
    pushed: Vec<PathBuf>,
    subshells: Vec<PathBuf>,
    /// The program of the last command.
    last: String,
    /// The next command is the one after `cd .. ||`.
    cd_has_failed: bool,
    nesting: usize,
}

impl Shell {
    fn run(&mut self, words: &[&str], found: &mut Vec<Mutation>) {
        let mut here =
            if std::mem::take(&mut self.cd_has_failed) { &self.previous } else { &self.directory }.clone();
        let [program, arguments @ ..] = unwrap(words, &mut here) else { return };
        let operand = arguments.iter().copied().find(|word| *word == "-" || !word.starts_with('-'));
        self.last = base_name(program).to_ascii_lowercase();
        match self.last.as_str() {
            "cd" if operand == Some("-") => std::mem::swap(&mut self.directory, &mut self.previous),
            "cd" => {
                self.previous.clone_from(&self.directory);
                change(&mut self.directory, operand.unwrap_or("~"));
            }
            "pushd" if self.pushed.len() < MAX_REMEMBERED => {
                self.pushed.push(self.directory.clone());
                change(&mut self.directory, operand.unwrap_or("."));
            }
            "popd" => self.directory = self.pushed.pop().unwrap_or(here),
            "git" => found.extend(
                git(arguments, here).filter(|new| found.len() < MAX_REMEMBERED && !found.contains(new)),
            ),
            "eval" => self.nest(&arguments.join(" "), here, found),
            shell if SHELLS.contains(&shell) => {
                let mut after_flag = arguments.iter().skip_while(|word| !has_short_flag(word, 'c')).skip(1);
                self.nest(after_flag.find(|word| !word.starts_with('-')).unwrap_or(&""), here, found);
            }
            _ => {}
        }
    }

    fn nest(&self, script: &str, directory: PathBuf, found: &mut Vec<Mutation>) {
        if let Some(nesting) = self.nesting.checked_sub(1) {
            scan(script, directory, nesting, found);
        }
    }
}

fn base_name(program: &str) -> &str {
    program.rsplit('/').next().unwrap_or(program)
}

/// Follows a change of directory. One that depends on a variable can't be followed, and is taken to stay here.
fn change(directory: &mut PathBuf, target: &str) {
    let target =
        ["$HOME", "${HOME}"].iter().fold(target.to_owned(), |target, home| target.replacen(home, "~", 1));
    if Path::new(&target).starts_with("~") {
        *directory = target.into();
    } else if !target.contains('$') && directory.as_os_str().len() + target.len() < MAX_PATH {
        directory.push(target);
    }
}

/// The command that is left after assignments and wrappers, which may change its `directory`.
fn unwrap<'a>(mut words: &'a [&'a str], directory: &mut PathBuf) -> &'a [&'a str] {
    while let [first, rest @ ..] = words {
        if let Some((variable, value)) = first
            .split_once('=')
            .filter(|(name, _)| name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'))
        {
            if matches!(variable, "GIT_DIR" | "GIT_WORK_TREE") {
                change(directory, value);
            }
            words = rest;
        } else if let Some((wrapper, valued)) = WRAPPERS.iter().find(|(name, _)| *name == base_name(first)) {
            let (options, rest) = split_options(rest, valued);
            options
                .iter()
                .filter(|(name, _)| matches!(*name, "-C" | "-D" | "--chdir"))
                .for_each(|(_, target)| change(directory, target));
            if *wrapper == "command" && options.iter().any(|(name, _)| name.eq_ignore_ascii_case("-v")) {
                return &[];
            }
            // The first operand of these is a time or a name.
            words = rest.get(usize::from(matches!(*wrapper, "timeout" | "function"))..).unwrap_or_default();
        } else {
            break;
        }
    }
    words
}

/// The leading options with their values, and the words after them.
fn split_options<'a>(mut words: &'a [&'a str], valued: &[&str]) -> (Vec<(&'a str, &'a str)>, &'a [&'a str]) {
    let mut options = Vec::new();
    while let [first, rest @ ..] = words
        && first.starts_with('-')
    {
        let (option, rest) = match rest {
            [value, rest @ ..] if valued.contains(first) => ((*first, *value), rest),
            _ => (first.split_once('=').unwrap_or((first, "")), rest),
        };
        options.push(option);
        words = rest;
    }
    (options, words)
}

fn git(arguments: &[&str], mut directory: PathBuf) -> Option<Mutation> {
    let (options, rest) = split_options(arguments, GIT_VALUE_OPTIONS);
    let value = |wanted: &str| options.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| *value);
    let moves = options.iter().filter(|(name, _)| *name == "-C").map(|(_, target)| *target);
    moves
        .chain(value("--work-tree").or(value("--git-dir")))
        .for_each(|target| change(&mut directory, target));

    let subcommand = rest.first()?.to_ascii_lowercase();
    let is_query = ["--help", "-h", "--version"].iter().any(|flag| value(flag).is_some());
    (!is_query && changes_state(&subcommand, &rest[1..])).then_some(Mutation { subcommand, directory })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(script: &str) -> Vec<String> {
        let describe = |mutation: &Mutation| {
            format!("{} {}", mutation.subcommand, mutation.directory.display()).trim().to_owned()
        };
        mutations(script).iter().map(describe).collect()
    }

    #[test]
    fn commands_that_change_state_are_found_with_their_directory() {
        for (script, expected) in [
            ("cd x && sudo git -C . stash", "stash x/."),
            ("A=1 env -u B C=2 /usr/bin/git -c a=b --no-pager pull", "pull"),
            ("true | git restore . &", "restore"),
            ("(cd a; ls); git clean -fd", "clean"),
            ("echo \"$(cd /r && git revert HEAD)\"", "revert /r"),
            ("echo `git reset --hard`", "reset"),
            ("bash -lc 'cd ~/a; git switch b'", "switch ~/a"),
            ("if true; then timeout -k 1 5 git push 2>&1; fi", "push"),
            ("git commit -m --help", "commit"),
            ("git commit -n -am \"$(cat <<'EOF'\nit's git push)\nEOF\n)\"", "commit"),
            ("echo $((1 << 2))\n>log git \\\n merge x", "merge"),
            ("cd a; cd -; pushd b; popd; cd \"$X\"; git branch -D old", "branch"),
            ("git --git-dir=/o/.git checkout -- -h", "checkout /o/.git"),
            ("cd /nope || git reset --hard", "reset"),
            ("cd /a || exit; git reset", "reset /a"),
            ("cd /a & cd /b | git commit", "commit"),
            ("f() { git commit -m x; }; f", "commit"),
            ("function f { git symbolic-ref HEAD refs/heads/x; }", "symbolic-ref"),
            ("bash <<EOF\ngit reset --hard\nEOF", "reset"),
            ("ls | xargs -n 1 git add", "add"),
            ("echo $'a\\'b'; GIT Commit", "commit"),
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
        ] {
            assert_eq!(found(script), [""; 0], "{script}");
        }
    }
}
