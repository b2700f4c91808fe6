//! `diff`, whose patches real git must take.

use crate::world::*;

/// The lines that a patch removes and adds.
fn changed(patch: &str) -> Vec<&str> {
    let is_header = |line: &str| line.starts_with("--- ") || line.starts_with("+++ ");
    patch
        .lines()
        .filter(|line| line.starts_with(['-', '+']) && !is_header(line))
        .collect()
}

/// Checks that the patch from this command turns the last commit into the working tree.
#[track_caller]
fn assert_gives_working_tree(world: &World, command: &str) {
    let trees = world.sh(&format!(
        "set -e; $SQ {command} >../patch; export GIT_INDEX_FILE=../index
        git read-tree HEAD 2>/dev/null || true; git apply --cached ../patch 2>/dev/null; git write-tree
        git add -A 2>/dev/null; git write-tree; git diff --cached --stat $(git write-tree) >&2; rm ../index"
    ));
    let trees = trees.quiet().stdout;
    let (applied, added) = trees.trim().split_once('\n').unwrap();
    assert_eq!(applied, added, "{}", world.sh("cat -v ../patch").stdout);
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no such file name")]
fn a_patch_is_exact_for_every_kind_of_change() {
    let world = World::with_commit(&["gone", "renamed", "mode", "link", "emptied", "unended"]);
    world.by_hand(r"printf 'a\r\nb\r\n' >crlf; printf '\0a' >binary; printf 'a\351\n' >latin; git add .; git commit -qm more");
    let mut talk = world.at_work("claude");
    talk.edit("crlf", "b\r\n", "c\r\nd")
        .edit("unended", "old\n", "old")
        .put("empty", "")
        .put("emptied", "");
    for name in [
        "with space",
        "-dash",
        "tab\there",
        "new\nline",
        "quote\"back\\slash",
        "ünï 名",
        "deep/er/file",
    ] {
        talk.put(name, "text\n");
    }
    for command in [
        "rm gone",
        "git mv renamed 'new name'",
        "chmod +x mode",
        "ln -sf mode link",
        r"printf '\0b' >binary",
        r"printf '\0c' >new-binary",
        r"printf 'b\351\n' >>latin",
        "echo true >script; chmod +x script",
    ] {
        talk.run(command);
    }
    assert_gives_working_tree(&world, "diff claude");
    assert_gives_working_tree(&world, "diff");
    world.by_hand("git add -A");
    assert_gives_working_tree(&world, "diff claude");
    world.by_hand("git commit -qm all; $SQ diff --commit HEAD | git apply --cached -R; git diff --cached --quiet HEAD~");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_patch_has_files_as_git_would_store_them() {
    let world = World::with_commit(&["file"]);
    world.by_hand("git config core.autocrlf true; git config filter.loud.clean 'tr a-z A-Z'; echo '*.loud filter=loud' >.git/info/attributes");
    let mut talk = world.at_work("claude");
    talk.put("file", "old\r\nnew\r\n")
        .put("added", "one\r\n")
        .run("echo quiet >a.loud");
    assert_eq!(
        changed(&world.run("diff claude").quiet().stdout),
        ["+QUIET", "+one", "+new"]
    );
    assert_gives_working_tree(&world, "diff claude");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_repository_without_a_commit_has_patches() {
    let world = World::new();
    world.configure_git();
    world.by_hand("git init -q");
    let mut talk = world.at_work("claude");
    talk.write("staged")
        .write("untracked")
        .run("git add staged");
    assert_gives_working_tree(&world, "diff claude");
}

#[test]
fn neighbouring_lines_are_staged_one_owner_after_the_other() {
    let world = World::with_commit(&["file"]);
    world.by_hand(r"printf 'one\ntwo\nthree' >file; git commit -qam lines");
    let mut claude = world.at_work("claude");
    let mut gemini = world.at_work("gemini");
    gemini.edit("file", "two\n", "two by gemini\n");
    claude.edit("file", "one\n", "one by claude\n").edit(
        "file",
        "three",
        "three\nfour by claude\n",
    );
    let stage = |selector: &str| {
        world.by_hand(&format!("$SQ diff {selector} | git apply --cached"));
        world.sh("git show :file").stdout
    };
    assert_eq!(stage(&gemini.id), "one\ntwo by gemini\nthree");
    assert_eq!(
        stage("claude"),
        "one by claude\ntwo by gemini\nthree\nfour by claude\n"
    );
    assert_eq!(
        changed(&gemini.sh("$SQ diff").quiet().stdout),
        ["-two", "+two by gemini"]
    );
    assert_eq!(gemini.sh("$SQ diff --unstaged").quiet().stdout, "");
}

#[test]
fn a_line_with_two_owners_is_in_both_patches_with_a_warning() {
    let world = World::with_commit(&["file"]);
    world.by_hand("echo 'total = price(item) + tax(item)' >file; git commit -qam line");
    let mut claude = world.at_work("claude");
    let mut gemini = world.at_work("gemini");
    claude.edit("file", "price", "net_price");
    gemini.edit("file", "tax", "vat");
    let line = [
        "-total = price(item) + tax(item)",
        "+total = net_price(item) + vat(item)",
    ];
    let patch = world
        .run(&format!("diff {}", gemini.id))
        .warns("file also has work by claude");
    assert_eq!(changed(&patch.stdout), line);
    assert_eq!(
        changed(&world.run("diff claude").warns("can't be parted").stdout),
        line
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_plain_move_takes_no_line_from_its_owner() {
    let world = World::with_commit(&["file"]);
    let mut claude = world.at_work("claude");
    let mut pi = world.at_work("pi");
    claude.write("file");
    world.by_hand("echo by hand >>file");
    pi.run("mv file moved");
    assert_eq!(
        changed(&claude.sh("$SQ diff").quiet().stdout),
        ["+by claude"]
    );
    let rename = "diff --git a/file b/moved\nrename from file\nrename to moved\n";
    assert_eq!(pi.sh("$SQ diff").quiet().stdout, rename);
    assert_gives_working_tree(&world, "diff 2>/dev/null");
}

#[test]
fn a_merge_is_not_committed_in_parts() {
    let world = World::with_commit(&["file"]);
    world.by_hand(
        "git switch -qc topic; echo x >new; git add .; git commit -qm topic; git switch -q main",
    );
    world.by_hand("git merge -q --no-ff --no-commit topic");
    world
        .sh("GIT_INDEX_FILE=../index $SQ diff")
        .fails(2, "a merge is under way");
    world.sh("GIT_INDEX_FILE=.git/index $SQ diff").quiet();
}

#[test]
fn what_is_only_inferred_or_ignored_is_left_out_with_a_warning() {
    let world = World::with_commit(&["file"]);
    world.by_hand("echo .env >.git/info/exclude; echo 'echo private >notes' >../script");
    let mut talk = world.at_work("claude");
    talk.write("file").run("sh ../script");
    let patch = talk
        .sh("$SQ diff")
        .warns("notes is left out, since its owner is only inferred");
    assert_eq!(changed(&patch.stdout), ["+by claude"]);
    assert_eq!(
        changed(&talk.sh("$SQ diff --inferred -- notes").quiet().stdout),
        ["+private"]
    );
    talk.write(".env");
    assert_eq!(
        talk.sh("$SQ diff -- .env").warns("git ignores it").stdout,
        ""
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn people_get_headings_and_no_control_characters() {
    let world = World::with_commit(&["file"]);
    let mut talk = world.at_work("claude");
    talk.put("file", "old\n\x1b]0;title\x07\n");
    world.by_hand("echo by hand >notes");
    let screen = world.on_terminal(80, "$SQ diff --color=never");
    let headings: Vec<_> = screen
        .lines()
        .filter(|line| line.starts_with('#'))
        .collect();
    assert_eq!(headings, ["# claude  claude, busy", "# no known session"]);
    assert!(screen.contains("+\\u001b]0;title\\u0007"), "{screen}");
    assert!(
        world
            .on_terminal(80, "$SQ diff")
            .contains("\x1b[32m+by hand")
    );
    world
        .run("diff file")
        .fails(1, "for the file, type `diff -- file`");
}
