//! Finds the files that a script would overwrite or remove.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::walk::{self, Action, Program};
use super::{patch, word};

/// A file, or a directory with all that is under it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// Relative to the script's directory, absolute, or under `~`. It may be a pattern.
    pub path: PathBuf,
    /// For `cp a b`: if `b` is a directory, the name in it that is written instead. That may be unknown.
    pub entry: Option<PathBuf>,
    /// If the path is a link, the link goes, and what it leads to is left alone.
    pub unlinks: bool,
}

impl Target {
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), ..Self::default() }
    }

    fn removed(path: &str) -> Self {
        Self { unlinks: !path.ends_with('/'), ..Self::file(path) }
    }

    pub fn is_pattern(&self) -> bool {
        has_wildcard(&self.path) || self.entry.as_deref().is_some_and(has_wildcard)
    }
}

pub fn has_wildcard(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().iter().any(|byte| matches!(byte, b'*' | b'?'))
}

/// In the order of the script. A path that only running it would tell is left out.
pub fn targets(script: &str, budget: usize) -> Vec<Target> {
    let mut targets = Vec::new();
    walk::walk(script, budget, &mut |action| match action {
        Action::Redirect(path) => targets.push(Target::file(path)),
        Action::Run(program) => {
            for target in written_by(&program) {
                if let Some(path) = target.path.to_str().filter(|path| !matches!(*path, "" | "-")) {
                    targets.push(Target { path: walk::join(program.directory, path), ..target });
                }
            }
        }
    });
    targets.retain(|target| word::is_known(&target.path) && !target.path.starts_with("/dev"));
    targets
}

fn written_by(program: &Program<'_>) -> Vec<Target> {
    let parse = |valued| Options::parse(program.arguments, valued);
    let paths = match program.name {
        _ if program.arguments.contains(&"--help") => Vec::new(),
        "rm" | "unlink" | "trash" => return parse(&[]).operands.into_iter().map(Target::removed).collect(),
        "cp" | "mv" | "ln" => return copied(program.name, &parse(&["t", "target-directory", "S", "suffix"])),
        "install" => {
            return copied(
                "install",
                &parse(&["t", "target-directory", "m", "mode", "o", "owner", "g", "group"]),
            );
        }
        "git" => return git(program.arguments),
        "tee" | "sponge" => parse(&[]).operands,
        "shred" | "truncate" => parse(&["n", "s", "size", "r", "reference"]).operands,
        "sed" | "gsed" => edited(
            parse(&["e", "expression", "f", "file", "l", "i?", "I?"]),
            &["i", "I", "in-place"],
            &["e", "expression", "f", "file"],
        ),
        "perl" | "ruby" => {
            edited(parse(&["e", "E", "I", "r", "i?", "M?", "m?", "F?", "x?"]), &["i"], &["e", "E"])
        }
        "awk" | "gawk" if program.arguments.contains(&"inplace") => {
            edited(parse(&["i", "f", "F", "v"]), &["i"], &["f"])
        }
        "dd" => program.arguments.iter().filter_map(|word| word.strip_prefix("of=")).collect(),
        "sort" => parse(&["o", "output", "k", "t", "S", "T"]).values(&["o", "output"]).collect(),
        "curl" => parse(&["o", "output", "X", "H", "d", "u", "A", "F", "w", "b", "c", "e", "m", "x"])
            .values(&["o", "output"])
            .collect(),
        "wget" => {
            parse(&["O", "output-document", "o", "a", "P", "U"]).values(&["O", "output-document"]).collect()
        }
        "patch" => patched(parse(&["p", "i", "input", "o", "output", "d", "F", "r", "z", "B"])),
        "apply_patch" => {
            program.input.iter().chain(program.arguments).flat_map(|text| patch::paths(text)).collect()
        }
        _ => Vec::new(),
    };
    paths.into_iter().map(Target::file).collect()
}

fn copied(program: &str, options: &Options<'_>) -> Vec<Target> {
    let (destination, sources) =
        match (options.value(&["t", "target-directory"]), options.operands.as_slice()) {
            (Some(directory), sources) => (directory, sources),
            (None, [sources @ .., destination]) => (*destination, sources),
            (None, []) => return Vec::new(),
        };
    let overwrites = match program {
        "ln" => options.has(&["f", "force"]),
        "install" => !options.has(&["d", "directory"]),
        _ => !options.has(&["n", "no-clobber"]),
    };
    let mut targets = Vec::new();
    for source in sources {
        if program == "mv" {
            targets.push(Target::removed(source));
        }
        if overwrites {
            // Which entries `cp -r from/. to` overwrites is known only to `from`.
            let name = Path::new(source).file_name().filter(|name| !source.ends_with("/.") && *name != "*");
            let entry = name.map_or(word::UNKNOWN.into(), PathBuf::from);
            targets.push(Target {
                path: destination.into(),
                entry: Some(entry).filter(|_| !options.has(&["T", "no-target-directory"])),
                unlinks: program == "ln",
            });
        }
    }
    targets
}

/// The files of a program such as `sed`, whose first operand is its script unless an option gives that.
fn edited<'a>(mut options: Options<'a>, in_place: &[&str], script: &[&str]) -> Vec<&'a str> {
    let Some(suffix) = options.value(in_place) else { return Vec::new() };
    // On macOS the suffix is a word of its own.
    if suffix.is_empty() && options.action_is(&[".bak", ".orig"]) || options.operands.first() == Some(&"") {
        options.operands.remove(0);
    }
    let skipped = usize::from(!options.has(script));
    options.operands.into_iter().skip(skipped).collect()
}

fn patched(options: Options<'_>) -> Vec<&str> {
    if options.has(&["dry-run", "d"]) {
        return Vec::new();
    }
    options.value(&["o", "output"]).or(options.operands.first().copied()).into_iter().collect()
}

/// Only the files that the command names.
fn git(arguments: &[&str]) -> Vec<Target> {
    let [subcommand, arguments @ ..] = arguments else { return Vec::new() };
    let options = Options::parse(arguments, &["s", "source", "b", "B"]);
    let paths = match *subcommand {
        _ if options.has(&["h", "n", "dry-run"]) => &[],
        "mv" => return copied("mv", &options),
        "rm" if !options.has(&["cached"]) => options.operands.as_slice(),
        "restore" if options.has(&["W", "worktree"]) || !options.has(&["S", "staged"]) => &options.operands,
        // Without `--`, the first operand may be a branch.
        "checkout" if options.action_is(&["."]) => &options.operands,
        "checkout" => options.operands.get(options.dashes.unwrap_or(1)..).unwrap_or_default(),
        _ => &[],
    };
    // A colon begins a pathspec with rules of its own.
    paths.iter().filter(|path| !path.starts_with(':')).map(|path| Target::removed(path)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(script: &str) -> String {
        let describe = |Target { path, entry, .. }: &Target| match entry {
            Some(entry) => format!("{}[{}]", path.display(), entry.display()),
            None => path.display().to_string(),
        };
        targets(script, walk::BUDGET).iter().map(describe).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn each_way_to_overwrite_or_remove_is_found() {
        for (script, expected) in [
            ("echo a >x 2>>y &>z >|w >&v 2>&1 <in", "x y z w v"),
            (">x; cat <<EOF >'a b'\nrm no\nEOF", "x a b"),
            ("{ ls; } >x; (cd d; ls) >y", "x y"),
            ("rm -rf -- -a b/ && unlink c", "-a b/ c"),
            ("mv a d/b; cp -r x y/z out; cp -t to f", "a d/b[a] out[x] out[z] to[f]"),
            ("t=$(mktemp); mv $t a; cp -r x/. b; cp x/* c", "a[\0] b[\0] c[\0]"),
            ("install -m 755 a b; ln -sf t l; cp -T a c", "b[a] l[t] c"),
            ("ls | sudo tee -a x y", "x y"),
            ("sed -i 's/a{1,2}/b/' x; sed -Ei.bak -e p -e q y; sed -i '' p z", "x y z"),
            ("sed --in-place=.b p x; perl -0pi -e 's/a/b/' y; awk -i inplace '{print}' z", "x y z"),
            ("truncate -s 0 x; dd if=a of=y; sort -o z a; curl -sSLo w u; wget -qO v u", "x y z w v"),
            (
                "patch -p1 x <p; apply_patch <<E\n*** Update File: y\n*** Move to: z\n+*** Add File: no\nE",
                "x y z",
            ),
            ("git restore a; git checkout HEAD -- b; git -C d rm c; git mv e f", "a b d/c e f[e]"),
            ("rm src/{a,b}.rs *.o", "src/a.rs src/b.rs *.o"),
            ("find src -name '*.rs' -exec sed -i p {} +; find t -type f -delete", "src/**/*.rs t/**/*"),
            ("diff <(sort a) b | tee >(cat >x)", "x"),
        ] {
            assert_eq!(found(script), expected, "{script}");
        }
    }

    #[test]
    fn paths_follow_the_shell() {
        for (script, expected) in [
            ("cd a && rm x; cd /b; rm y; cd; rm z $HOME/w", "a/x /b/y ~/z ~/w"),
            ("top=$PWD; cd /a; rm \"$top/x\"; cd \"$OLDPWD\"; rm y", "x y"),
            ("f=a.rs; rm $f \"${f}.bak\" '$f'", "a.rs a.rs.bak $f"),
            ("for f in a b; do cp $f $f.bak; done >log", "a.bak[a] b.bak[b] log"),
            ("for d in a b; do for f in x y; do rm $d/$f; done; done; rm z", "a/x a/y b/x b/y z"),
            ("uv run --directory d rm x; env -C e sh -c 'rm y'; flock l -c 'rm z'", "d/x e/y z"),
            ("bash <<E && rm y\ncd d; rm x\nE\necho 'rm z' | sh", "d/x y z"),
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
            "f=a; read f; rm $f; g='a b'; rm $g; list=(rm x)",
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
        for script in
            [nested, "a=x;".to_owned() + &"a=$a$a;".repeat(99), "(".repeat(1 << 20), "sudo ".repeat(99_999)]
        {
            assert!(targets(&script, walk::BUDGET).len() < 20_000);
        }
    }
}
