//! All that a script would do to files and processes.

use std::path::{Path, PathBuf};

use super::program::{Program, Surroundings};
use super::signal::{self, Victims};
use super::target::{Action, Target};
use super::walk::{self, Operation};
use super::{git, patch, writes};

/// Programs that change no file but those that [`writes`] finds. Any other may be a formatter or a generator.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "ls", "cat", "head", "tail", "wc", "nl", "grep", "rg", "find", "fd", "diff", "stat", "file", "tree", "du", "sed", "awk", "jq", "cut",
    "tr", "sort", "uniq", "echo", "printf", "test", "[", "[[", "true", "false", ":", "sleep", "wait", "date", "which", "ps", "pgrep",
    "lsof", "kill", "pkill", "mkdir", "tee", "done", "fi", "}", "squadrant",
];
const READING_GIT: &[&str] = &[
    "status",
    "diff",
    "log",
    "show",
    "blame",
    "branch",
    "fetch",
    "push",
    "add",
    "rev-parse",
    "ls-files",
    "grep",
];

#[derive(Clone, Debug)]
pub enum Effect {
    File(Target),
    Git(git::GitRequest),
    Signal(Victims),
    /// A file's mode changes, and its contents stay.
    Chmod(Target),
    /// A program in this directory may write files that it doesn't name.
    Opaque {
        directory: PathBuf,
        is_git: bool,
    },
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// In the order of the script.
    pub list: Vec<Effect>,
    /// The script was too large to follow to its end.
    pub is_cut: bool,
}

impl Effects {
    /// The effects of a script that starts in `directory`.
    pub fn of(
        script: &str,
        directory: &Path,
        budget: usize,
        surroundings: &mut dyn Surroundings,
    ) -> Self {
        let mut list = Vec::new();
        let is_whole =
            walk::walk(
                script,
                directory,
                budget,
                surroundings,
                &mut |operation| match operation {
                    Operation::Overwrite(path, _) => {
                        list.push(Effect::File(Target::new(path, Action::Replace)))
                    }
                    Operation::Append(path, _) => {
                        list.push(Effect::File(Target::new(path, Action::Edit)))
                    }
                    Operation::Run(program) => add_program(program, &mut list),
                },
            );
        list.retain(|effect| !matches!(effect, Effect::File(target) if target.path.starts_with("/dev") && !target.path.starts_with("/dev/shm")));
        Self {
            list,
            is_cut: !is_whole,
        }
    }

    /// The files that it writes by name or by pattern.
    pub fn writes(&self) -> impl DoubleEndedIterator<Item = &Target> {
        self.list.iter().filter_map(|effect| match effect {
            Effect::File(target) if target.action != Action::Read && target.is_known() => {
                Some(target)
            }
            _ => None,
        })
    }
}

fn add_program(program: &Program<'_>, list: &mut Vec<Effect>) {
    let anchored = |path: &Path| {
        Some(walk::join(
            program.directory,
            path.to_str().filter(|path| !matches!(*path, "" | "-"))?,
        ))
    };
    for target in writes::targets(program) {
        let source = target.source.as_deref().and_then(anchored);
        list.extend(anchored(&target.path).map(|path| {
            Effect::File(Target {
                path,
                source,
                ..target
            })
        }));
    }
    if program.name == "chmod" {
        // The first word that is no option is the mode, which may itself begin with a dash.
        let is_recursive = program.arguments.contains(&"-R");
        let mut words = program
            .arguments
            .iter()
            .filter(|word| !["-R", "-v", "-f", "--"].contains(word));
        words.next();
        for path in words.filter_map(|word| anchored(Path::new(word))) {
            list.push(Effect::Chmod(Target {
                is_recursive,
                ..Target::new(path, Action::Edit)
            }));
        }
    }
    let is_git = program.name == "git";
    if is_git {
        list.extend(git::requests(program).into_iter().map(Effect::Git));
    }
    list.extend(patch::undone(program).map(Effect::Git));
    list.extend(signal::victims(program).into_iter().map(Effect::Signal));
    let only_reads = is_git
        && program
            .arguments
            .first()
            .is_some_and(|subcommand| READING_GIT.contains(subcommand));
    if !only_reads && !TRANSPARENT.contains(&program.name) {
        list.push(Effect::Opaque {
            directory: program.directory.to_owned(),
            is_git,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::program::NoEnvironment;

    fn effects(script: &str) -> Effects {
        Effects::of(script, Path::new(""), walk::BUDGET, &mut NoEnvironment)
    }

    fn found(script: &str) -> String {
        let describe = |Target { path, entry, .. }: &Target| match entry {
            Some(entry) => format!("{}[{}]", path.display(), entry.display()),
            None => path.display().to_string(),
        };
        effects(script)
            .writes()
            .map(describe)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn each_way_to_overwrite_or_remove_is_found() {
        for (script, expected) in [
            ("echo a >x 2>>y &>z >|w >&v 2>&1 <in", "x z w v y"),
            (">x; cat <<EOF >'a b'\nrm no\nEOF", "x a b"),
            ("{ ls; } >x; (cd d; ls) >y", "x y"),
            ("rm -rf -- -a b/ && unlink c", "-a b/ c"),
            (
                "mv a d/b; cp -r x y/z out; cp -t to f",
                "a d/b[a] out[x] out[z] to[f]",
            ),
            (
                "t=$(mktemp); mv $t a; cp -r x/. b; cp x/* c",
                "a[\0] b c[*]",
            ),
            ("install -m 755 a b; ln -sf t l; cp -T a c", "b[a] l[t] c"),
            ("ls | sudo tee -a x y", "x y"),
            (
                "sed -i 's/a{1,2}/b/' x; sed -Ei.bak -e p -e q y; sed -i '' p z",
                "x y z",
            ),
            (
                "sed --in-place=.b p x; perl -0pi -e 's/a/b/' y; awk -i inplace '{print}' z",
                "x y z",
            ),
            (
                "truncate -s 0 x; dd if=a of=y; sort -o z a; curl -sSLo w u; wget -qO v u",
                "x y z w v",
            ),
            (
                "patch -p1 x <p; apply_patch <<E\n*** Update File: y\n*** Move to: z\n+*** Add File: no\nE",
                "x y z",
            ),
            ("git -C d rm c; git mv e f", "d/c e f[e]"),
            ("rm src/{a,b}.rs *.o", "src/a.rs src/b.rs *.o"),
            (
                "find src -name '*.rs' -exec sed -i p {} +; find t -type f -delete",
                "src/**/*.rs t/**/*",
            ),
            ("diff <(sort a) b | tee >(cat >x)", "x"),
        ] {
            assert_eq!(found(script), expected, "{script}");
        }
    }

    #[test]
    fn paths_follow_the_shell() {
        for (script, expected) in [
            (
                "cd a && rm x; cd /b; rm y; cd; rm z $HOME/w",
                "a/x /b/y ~/z ~/w",
            ),
            (
                "top=$PWD; cd /a; rm \"$top/x\"; cd \"$OLDPWD\"; rm y",
                "x y",
            ),
            ("f=a.rs; rm $f \"${f}.bak\" '$f'", "a.rs a.rs.bak $f"),
            (
                "for f in a b; do cp $f $f.bak; done >log",
                "a.bak[a] b.bak[b] log",
            ),
            (
                "for d in a b; do for f in x y; do rm $d/$f; done; done; rm z",
                "a/x a/y b/x b/y z",
            ),
            (
                "uv run --directory d rm x; env -C e sh -c 'rm y'; flock l -c 'rm z'",
                "d/x e/y z",
            ),
            (
                "bash <<E && rm y\ncd d; rm x\nE\necho 'rm z' | sh",
                "d/x y z",
            ),
            (
                "f=a; (f=b); rm $f; g='c d'; rm $g \"$g\"; l=(e 'f'); rm \"${l[@]}\"",
                "a c d c d e f",
            ),
            (
                "f=src/a.b.rs; rm ${f%.*} ${f%%.*} ${f#*/} ${f##*.} x{1..2}{a,b}",
                "src/a.b src/a a.b.rs rs x1a x1b x2a x2b",
            ),
            (
                "echo a b | xargs rm; printf '%s\\n' c d | grep -v d | while read -r f; do rm $f; done",
                "a b c",
            ),
            ("sh -c 'rm \"$1\"' _ a; echo >! b; noglob rm c", "a b c"),
            ("cat >t <<E\n  E\nrm no\nE\ncat <<-E\n\tE\nrm yes", "t yes"),
            (
                "python3 -c \"open('a', 'w').write(open('b').read())\"; node -e 'fs.readFileSync(\"c\")'",
                "a",
            ),
            ("cd \"$unknown\"; rm x /y", "/y"),
        ] {
            assert_eq!(found(script), expected, "{script}");
        }
    }

    #[test]
    fn reads_mentions_and_unknown_paths_are_not() {
        for script in [
            "cat a | grep '>' b 2>/dev/null >&2",
            "echo 'rm x' \"a > b\" # > c",
            "[[ a > b && c < d ]] && (( 1 > 2 )) && echo $((3 > 2))",
            "sed -n 's/i/j/p' x; perl -Mstrict -e 1 x; sort x; curl -o - u",
            "cp -n a b; ln -s a b; install -d a b; rm --help x",
            "docker rm x; npm rm x; aws s3 cp a b; ssh h rm x; docker run i sh -c 'rm x'",
            "rm $x \"$(ls)\" `ls` $1 a/$* ${x:-y}; ls | xargs rm; ls | xargs -I% mv % %.bak",
            "f=a; read f; rm $f; list=(rm x)",
            "cd $(mktemp -d) && echo >x",
            "git restore --staged a; git rm --cached a; git checkout main; git checkout -b a b",
            "find . -name x -mtime +3 -delete; find . -name x",
        ] {
            assert_eq!(found(script), "", "{script}");
        }
    }

    #[test]
    fn a_script_that_multiplies_itself_is_cut_short() {
        let nested = "for a in 1 2 3 4 5 6 7 8 9; do ".repeat(40) + "rm x";
        for script in [
            nested,
            "a=x;".to_owned() + &"a=$a$a;".repeat(99),
            "(".repeat(1 << 20),
            "sudo ".repeat(99_999),
        ] {
            assert!(effects(&script).is_cut, "{script:.40}");
        }
    }
}
