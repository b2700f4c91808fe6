//! What scripts do, by their text alone. `tests/cli/command_lines` runs hundreds more for real.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use super::effect::{Effect, Effects};
use super::evaluate;
use super::target::{Inside, Target};
use crate::base::path::in_shell;
use crate::input::edit::{Edit, TextChange};

fn effects(script: &str) -> Effects {
    evaluate::logged(script, Path::new(""))
}

/// The paths that a script writes. In brackets is the name that is written inside a directory.
fn written(script: &str) -> String {
    let describe = |Target { path, inside, .. }: &Target| match inside {
        Inside::Never => path.display().to_string(),
        Inside::Named(name) => format!("{}[{}]", path.display(), name.display()),
        Inside::Unknown => format!("{}[?]", path.display()),
    };
    let written = Vec::from_iter(effects(script).writes().map(describe));
    written.join(" ").replace(MAIN_SEPARATOR, "/")
}

fn texts(script: &str) -> Vec<Edit> {
    let mut edits = Vec::new();
    for effect in effects(script).list {
        if let Effect::Text(edit) = effect {
            edits.push(edit);
        }
    }
    edits
}

/// The commands that change git's state, each with its directory.
fn mutations(script: &str) -> Vec<String> {
    let mut found = Vec::new();
    for effect in effects(script).list {
        if let Effect::Git(git) = effect
            && git.reach.is_some()
        {
            let name = git.name.trim_start_matches("git ");
            let directory = PathBuf::from_iter(git.directory.components());
            found.push(format!("{name} {}", in_shell(&directory)).trim().to_owned());
        }
    }
    found
}

#[test]
fn control_flow_means_what_it_does_in_the_shell() {
    for (script, expected) in [
        (
            "false && rm a; true || rm b; true && rm c; false || rm d",
            "c d",
        ),
        (
            "if false; then rm a; elif true; then rm b; else rm c; fi",
            "b",
        ),
        ("if make; then rm a; else rm b; fi", "a b"),
        ("! true && rm a; ! false && rm b", "b"),
        (
            "unused() { rm a; }; used() { rm \"$1\"; return; rm c; }; used b",
            "b",
        ),
        ("rm a; exit; rm b", "a"),
        ("(exit); rm a", "a"),
        ("x=b; case $x in a) rm a;; b) rm b;; esac", "b"),
    ] {
        assert_eq!(written(script), expected, "{script}");
    }
}

#[test]
fn each_way_to_overwrite_or_remove_is_found() {
    for (script, expected) in [
        ("echo a >x 2>>y &>z >|w >&v 2>&1 <in", "x y z w v"),
        (">x; cat <<EOF >'a b'\nrm no\nEOF", "x a b"),
        ("{ ls; } >x; (cd d; ls) >y", "x y"),
        ("rm -rf -- -a b/ && unlink c", "-a b/ c"),
        (
            "mv a d/b; cp -r x y/z out; cp -t to f",
            "a d/b[a] out[x] out[z] to[f]",
        ),
        ("t=$(mktemp); mv $t a; cp -r x/. b; cp x/* c", "a[?] b c[*]"),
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
        assert_eq!(written(script), expected, "{script}");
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
            "cd /t; top=$PWD; cd /a; rm \"$top/x\"; cd \"$OLDPWD\"; rm y",
            "/t/x /t/y",
        ),
        ("f=a.rs; rm $f \"${f}.bak\" '$f'", "a.rs a.rs.bak $f"),
        (
            "for f in a b; do cp $f $f.bak; done >log",
            "log a.bak[a] b.bak[b]",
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
        assert_eq!(written(script), expected, "{script}");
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
        assert_eq!(written(script), "", "{script}");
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
#[test]
fn a_here_document_is_an_edit_only_if_it_reaches_the_file_as_it_is() {
    let whole = || {
        vec![Edit::new(
            "d/a".as_ref(),
            TextChange::Overwrite("x\n".into()),
        )]
    };
    let added = || vec![Edit::new("d/a".as_ref(), TextChange::add("x\n".into()))];
    for (script, expected) in [
        ("cat >d/a <<'E'\nx\nE", whole()),
        ("cd d && cat <<E >>a\nx\nE\nmake", added()),
        ("cat <<E | sudo tee -a d/a\nx\nE", added()),
        ("cd d; apply_patch <<E\n*** Add File: a\n+x\nE", whole()),
        ("python3 - >d/a <<E\nx\nE", Vec::new()),
        ("cat b - >d/a <<E\nx\nE", Vec::new()),
    ] {
        assert_eq!(texts(script), expected, "{script}");
    }
}
#[test]
fn git_commands_that_change_state_are_found_with_their_directory() {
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
        ("cd a; cd -; pushd b; popd; git branch -D old", "branch"),
        ("git --git-dir=/o/.git checkout -- -h", "checkout /o/.git"),
        ("cd /a || exit; git reset", "reset /a"),
        ("cd /a & cd /b | git commit", "commit"),
        ("f() { git commit -m x; }; f", "commit"),
        (
            "function f { git symbolic-ref HEAD refs/heads/x; }; f",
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
            "cd /a; cd ../other && git log && cd \"$OLDPWD\" && git reset",
            "reset /a",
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
        assert_eq!(mutations(script), [expected], "{script}");
    }
}

#[test]
fn mentions_and_queries_of_git_are_not() {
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
        assert_eq!(mutations(script), [""; 0], "{script}");
    }
}
