//! `worktrees`, in real git.

use crate::world::*;

fn with_trees(names: &str) -> World {
    let world = World::with_commit(&["a", "b"]);
    for name in names.split_whitespace() {
        world.by_hand(&format!("git worktree add -q ../{name}"));
    }
    world
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn abandoned_work_comes_first_and_overlaps_are_named() {
    let world = with_trees("busy left merged");
    let _alice = world.claude("alice", json!({"cwd": world.home.join("busy")}));
    let mut gone = world.claude("gone", json!({"cwd": world.home.join("left")}));
    world.transcript(&gone, &[json!({"type": "user", "cwd": world.home.join("left"), "timestamp": iso(0), "message": {"content": "go"}})]);
    gone.process.kill();
    world.by_hand("echo 1 >../busy/a; cd ../left; echo 2 >a; git commit -qam x; cd ../merged; echo 3 >b; git commit -qam y");
    world.by_hand("git merge -q --squash merged; git commit -qm squashed");
    let rows = world.run("worktrees --json").quiet().rows();
    assert_eq!(
        column(&rows, "state"),
        ["unfinished", "active", "clean", "clean"]
    );
    assert_has(
        &rows[0],
        json!({"branch": "left", "changes": 0, "ahead": 1, "behind": 1, "overlaps": ["busy"], "overlap_paths": ["a"]}),
    );
    assert!(
        rows[0]["resume_command"]
            .as_str()
            .unwrap()
            .contains(gone.text("sessionId"))
    );
    assert_has(
        &rows[1],
        json!({"path": world.home.join("busy"), "sessions": ["alice"], "changes": 1, "overlaps": ["left"]}),
    );
    assert!(
        world
            .on_terminal(80, "$SQ worktrees --color=never")
            .contains("also changed elsewhere: a")
    );
    assert_eq!(
        column(
            &world.run("changes --repo --json").quiet().rows(),
            "worktree"
        ),
        [world.home.join("busy").to_str().unwrap()]
    );

    assert_has(
        &world
            .run("worktrees --json --base left --sort branch")
            .rows()[1],
        json!({"branch": "left", "state": "clean", "ahead": 0}),
    );
    world
        .run("worktrees --base=--all")
        .fails(2, "names no commit");
}

#[test]
fn a_tree_is_clean_only_if_nothing_in_it_could_be_lost() {
    let world = with_trees("broken secret shop/inner");
    world.write("shop/.git/worktrees/broken/index", "broken");
    world.write("shop/.git/info/exclude", ".env");
    let mut talk = world.talk("claude");
    talk.log(Step::Prompt("go")).write("../secret/.env").exit();
    let rows = world
        .run("worktrees --json --sort branch")
        .warns("git failed in")
        .rows();
    assert_eq!(
        column(&rows, "state"),
        ["unfinished", "clean", "clean", "unfinished"]
    );
    assert_eq!(
        rows.iter()
            .map(|row| row["changes"].as_i64())
            .collect::<Vec<_>>(),
        [None, Some(0), Some(0), Some(1)]
    );
}

/// The row of the tree `~/t`.
#[track_caller]
fn row_of_t(world: &World) -> Value {
    let rows = world.run("worktrees --json").exits(0).rows();
    rows.into_iter()
        .find(|row| row["path"] == json!(world.home.join("t")))
        .unwrap()
}

/// Runs each script in a new tree `~/t`. Its row must then have this reason, or be clean if that is empty.
fn assert_reasons(ignored: &str, cases: &[(&str, &str)]) {
    for (script, reason) in cases {
        let world = with_trees("t");
        world.write("shop/.git/info/exclude", ignored.replace(' ', "\n"));
        world.by_hand(&format!("cd ../t; {script}"));
        let row = row_of_t(&world);
        let state = if reason.is_empty() {
            "clean"
        } else {
            "unfinished"
        };
        assert_eq!(row["state"], state, "{script}: {row}");
        assert!(
            row["reason"].as_str().unwrap_or_default().contains(reason),
            "{script}: {row}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn an_ignored_file_is_work_unless_it_is_build_output_or_a_copy() {
    assert_reasons(
        ".env *.db *.o app data/ dist/ out/ node_modules/ cache/ *.key",
        &[
            ("echo 1 >.env", "only copy of .env"),
            ("echo 1 >.env; echo 2 >../shop/.env", "only copy of .env"),
            ("echo 1 >.env; ln -s ../t/.env ../shop", "only copy of .env"),
            (
                "mkdir -p data/x; echo 1 >data/x/y; cp -R data ../shop; echo 2 >data/z",
                "only copy of data/z",
            ),
            (
                "mkdir dist; echo 1 >dist/a.js; echo 1 >dist/dev.db",
                "only copy of dist/dev.db",
            ),
            ("mkdir out; echo 1 >out/results.csv", "only copy of out"),
            (
                "mkdir -p src/build; echo 1 >src/build/a.key",
                "only copy of src/build/a.key",
            ),
            ("echo 1 >.env; cp .env ../shop", ""),
            (
                "echo 1 >../shop/.env; ln -s ../shop/.env .; mkdir data; touch empty.db",
                "",
            ),
            (
                "mkdir dist node_modules; echo 1 >dist/a.js; echo 1 >node_modules/a.db; echo 1 >a.o",
                "",
            ),
            (
                "mkdir cache; echo 1 >cache/CACHEDIR.TAG; echo 1 >cache/a.json; printf '\\177ELF' >app",
                "",
            ),
        ],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn work_among_build_output_is_found() {
    let clone = "git clone -q ../shop build/deps/lib; cd build/deps/lib";
    let environment =
        "mkdir -p env/lib; echo 1 | tee env/pyvenv.cfg env/CACHEDIR.TAG env/lib/ca.pem";
    assert_reasons(
        "build/ cache/ data/ env/",
        &[
            (
                "mkdir cache; echo 1 | tee cache/CACHEDIR.TAG cache/dev.db",
                "only copy of cache/dev.db",
            ),
            (
                "mkdir build; echo 1 | tee build/CMakeCache.txt build/.env",
                "only copy of build/.env",
            ),
            (
                "mkdir build; echo 1 >build/notes.md",
                "only copy of build/notes.md",
            ),
            (
                "mkdir -p build/doc; echo 1 | tee build/README.md build/doc/fonts.md",
                "",
            ),
            (
                "mkdir -p data/target; echo 1 >data/target/labels",
                "only copy of data/target/labels",
            ),
            (environment, ""),
            (
                &format!("{environment} env/train.py"),
                "only copy of env/train.py",
            ),
            (clone, ""),
            (
                &format!("{clone}; echo 1 >a"),
                "only copy of build/deps/lib",
            ),
            (
                &format!("{clone}; git commit -q --allow-empty -m fix"),
                "only copy of build/deps/lib",
            ),
        ],
    );
}

#[test]
fn a_program_elsewhere_uses_a_tree_through_an_open_file_or_an_argument() {
    let world = with_trees("t");
    let mut reader = world.program("reader", "reader");
    reader.enter(&world.home);
    reader.append(&world.path("t/a"), "");
    assert_has(
        &row_of_t(&world),
        json!({"reason": format!("reader (pid {}) uses it", reader.pid)}),
    );
    reader.kill();
    assert_has(&row_of_t(&world), json!({"state": "clean"}));
    let mut server = world.program("server", "server --root=t/public");
    server.enter(&world.home);
    assert_has(
        &row_of_t(&world),
        json!({"reason": format!("server (pid {}) uses it", server.pid)}),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn work_that_git_status_does_not_show_is_found() {
    let submodule = "git init -q ../lib; git -C ../lib commit -q --allow-empty -m lib
        git -c protocol.file.allow=always submodule -q add ~/lib lib
        git config -f .gitmodules submodule.lib.ignore all; git commit -qam lib";
    let merge = "git -C ../shop merge -q t";
    assert_reasons(
        "inner",
        &[
            (
                "echo 1 >a; git commit -qam a; echo 2 >b; GIT_SEQUENCE_EDITOR='echo break >' git rebase -qi --autostash main",
                "git rebase is in progress",
            ),
            ("git bisect start", "git bisect is in progress"),
            (
                "git update-index --assume-unchanged a; git update-index --skip-worktree b; echo 1 >a; echo 1 >b",
                "only copy of a, b",
            ),
            (
                "git update-index --assume-unchanged a; git update-index --skip-worktree b; rm b",
                "",
            ),
            (
                "git checkout -q --detach; echo 1 >a; git commit -qam a; git revert --no-edit HEAD",
                "detached HEAD",
            ),
            ("git worktree add -q inner", "contains the worktree inner"),
            ("git worktree lock .", "it is locked"),
            ("mv ../t ../moved", "its directory is missing"),
            ("rm .git; git init -q", "its directory is missing"),
            (
                "git -C ../shop checkout -q --orphan new",
                "name one with --base",
            ),
            (&format!("{submodule}; {merge}"), ""),
            (
                &format!("{submodule}; {merge}; echo 1 >lib/new"),
                "1 file is uncommitted",
            ),
            (
                &format!(
                    "{submodule}; git -C lib commit -q --allow-empty -m more; git update-index lib; git commit -q --amend -m lib; {merge}"
                ),
                "lib has unpushed commits",
            ),
        ],
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_branch_stays_merged_when_the_base_changes_the_same_file() {
    let start = "seq 20 >a; git commit -qam start; git -C ../shop merge -q t
        on_base() { (cd ../shop; echo $1 | cat - a >new; mv new a; git commit -qam $1); }
        echo one >>a; git commit -qam one; echo two >>a; git commit -qam two";
    let squash = "(cd ../shop; git merge -q --squash t; git commit -qm squashed)";
    let pick = "git -C ../shop cherry-pick";
    assert_reasons(
        "",
        &[
            (&format!("{start}; {squash}; on_base later"), ""),
            (
                &format!("{start}; on_base earlier; {squash}; on_base later"),
                "",
            ),
            (
                &format!("{start}; on_base earlier; {pick} t~1 t; on_base later"),
                "",
            ),
            (&format!("{start}; on_base earlier"), "1 file is not merged"),
            (
                &format!("{start}; on_base earlier; {pick} t~1"),
                "1 file is not merged",
            ),
            (
                &format!("{start}; {squash}; on_base later; echo three >>a; git commit -qam three"),
                "1 file is not merged",
            ),
            (
                &format!("{start}; {squash}; chmod +x a; git commit -qam mode"),
                "1 file is not merged",
            ),
        ],
    );
}

#[test]
#[cfg_attr(windows, ignore = "Windows allows no such file name")]
fn a_tree_with_a_newline_in_its_name_is_read() {
    let world = with_trees("");
    world.by_hand("git worktree add -q -b odd '../a\nb'; echo 1 >'../a\nb/new'");
    let rows = world.run("worktrees --json").quiet().rows();
    assert_has(
        &rows[0],
        json!({"path": world.home.join("a\nb"), "changes": 1}),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_bare_repository_is_the_base_even_if_git_may_not_run_in_it() {
    let world = with_trees("");
    world.by_hand("git clone -q --bare . ../bare; git -C ../bare worktree add -q ../t");
    world.by_hand(
        "git config --global safe.bareRepository explicit; cd ../t; echo 1 >a; git commit -qam a",
    );
    let rows = world.sh("cd ../t; $SQ worktrees --json").quiet().rows();
    assert_has(
        &rows[0],
        json!({"state": "unfinished", "ahead": 1, "reason": "1 file is not merged"}),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn what_git_could_not_read_is_not_called_clean() {
    let world = with_trees("t gone");
    world.by_hand("rm -r ../gone");
    world.script(
        "bin/git",
        "case $* in *status*) echo 'warning: could not open directory' >&2; esac; exec /usr/bin/git \"$@\"",
    );
    let rows = world.sh("PATH=~/bin:$PATH $SQ worktrees --json").rows();
    assert_eq!(column(&rows, "state"), ["unfinished"; 3]);
    let changes = world
        .sh("PATH=~/bin:$PATH $SQ changes --repo")
        .says("could not open")
        .says("gone is missing");
    assert!(
        !changes.stderr.contains("nothing is uncommitted"),
        "{changes:?}"
    );
}

#[test]
fn a_tree_in_which_a_program_runs_is_not_clean() {
    let world = with_trees("t");
    let tree = world.home.join("t");
    let mut shell = world.program("bash", "bash");
    shell.enter(&tree);
    assert_has(&row_of_t(&world), json!({"state": "clean", "reason": null}));
    assert_eq!(
        world
            .sh("cd ../t; $SQ worktrees --where state=clean --count | cat")
            .quiet()
            .stdout,
        "2\n"
    );

    let mut editor = shell.child_program("vim", "vim");
    assert_has(
        &row_of_t(&world),
        json!({"state": "unfinished", "reason": format!("vim (pid {}) uses it", editor.pid)}),
    );
    editor.kill();

    let mut alice = world.claude("alice", json!({}));
    let mut command = alice.process.child();
    command.enter(&tree);
    assert_has(
        &row_of_t(&world),
        json!({"state": "active", "sessions": ["alice"]}),
    );
}

#[test]
fn a_tree_is_active_while_a_turn_or_a_sub_agent_works_in_it() {
    let world = with_trees("t");
    let mut alice = world.claude(
        "alice",
        json!({"status": "busy", "statusUpdatedAt": ago(60)}),
    );
    let log = world.transcript(&alice, &[]);
    let subagents = log.with_extension("").join("subagents");
    std::fs::create_dir_all(&subagents).unwrap();
    append(&subagents.join("agent-1.jsonl"), "");
    let record = |is_finished: bool| {
        let meta = json!({"worktreePath": world.home.join("t"), "finished": is_finished});
        std::fs::write(subagents.join("agent-1.meta.json"), meta.to_string()).unwrap();
    };
    record(false);
    assert_has(
        &row_of_t(&world),
        json!({"state": "active", "sessions": ["alice"]}),
    );
    record(true);
    assert_has(&row_of_t(&world), json!({"state": "clean"}));
    let unreadable = Unreadable::new(&world, &subagents);
    let reason = column(&[row_of_t(&world)], "reason").remove(0);
    assert!(
        reason.contains("the log of alice can't be read"),
        "{reason}"
    );
    drop(unreadable);

    let call = json!({"type": "tool_use", "id": "1", "name": "Bash", "input": {"command": "cd ../t && npm test"}});
    append(
        &log,
        lines(&[json!({"type": "assistant", "timestamp": iso(9), "message": {"content": [call]}})]),
    );
    assert_has(
        &row_of_t(&world),
        json!({"state": "active", "sessions": ["alice"]}),
    );
    alice.update(json!({"status": "idle"}));
    assert_has(&row_of_t(&world), json!({"state": "clean"}));
}
