//! `changes`, in real git.

use crate::world::*;

/// Each row as `path state agent`, with a `?` if it is inferred.
fn changes(world: &World, arguments: &str) -> Vec<String> {
    let rows = world
        .run(&format!("changes --json {arguments}"))
        .exits(0)
        .rows();
    let describe = |row: &Value| {
        let [path, state, agent] =
            ["path", "state", "agent"].map(|name| row[name].as_str().unwrap_or("-"));
        format!(
            "{path} {state} {agent}{}",
            if row["inferred"] == true { "?" } else { "" }
        )
    };
    rows.iter().map(describe).collect()
}

fn at_work<'a>(world: &'a World, agent: &'static str) -> Talk<'a> {
    let mut talk = world.talk(agent);
    talk.log(Step::Prompt("go"));
    talk
}

#[test]
fn every_agent_gets_its_own_files_also_after_it_has_exited() {
    for agent in AGENTS {
        let world = World::with_commit(&["tool", "named", "gone", "by hand"]);
        world.write("format", "echo tidy >tidy");
        let mut talk = at_work(&world, agent);
        talk.write("tool")
            .run("echo new >named && false")
            .run("rm gone")
            .run("sh ../format")
            .log(Step::Reply("done"));
        world.by_hand("echo new >'by hand'");
        let expected = [
            "by hand modified -",
            "gone deleted A",
            "named modified A",
            "tidy untracked A?",
            "tool modified A",
        ];
        let expected = expected.map(|row| row.replace('A', agent));
        assert_eq!(changes(&world, ""), expected);
        assert_eq!(changes(&world, "--running"), expected[1..]);
        talk.exit();
        assert_eq!(changes(&world, ""), expected, "after its exit");
        assert_has(
            &world.run("changes --json tool").rows()[0],
            json!({"running": false, "id": talk.id, "worktree": world.shop}),
        );
    }
}

#[test]
fn a_file_that_a_rarer_tool_wrote_has_its_owner() {
    let command = json!({"action": "start", "command": "echo new >file"});
    let edit = json!({"command": "str_replace", "path": "file"});
    for (agent, tool) in [
        ("vibe", Tool::Named("process.start", &command)),
        ("kilo", Tool::Named("background_process", &command)),
        ("copilot", Tool::Named("str_replace_editor", &edit)),
    ] {
        let world = World::with_commit(&["file"]);
        let mut talk = at_work(&world, agent);
        talk.log(Step::Call(tool));
        world.write("shop/file", "new\n");
        talk.log(Step::Result(tool, true)).log(Step::Reply("done"));
        assert_eq!(changes(&world, ""), [format!("file modified {agent}")]);
        let calls = world.run(&format!("log {} --kind call --json", talk.id));
        assert_has(&calls.rows()[0], json!({"failed": false}));
    }
}

#[test]
fn a_commit_or_a_restore_ends_ownership_and_a_stash_does_not() {
    for index in ["--index-version 2", "--index-version 4"] {
        let world = World::with_commit(&["committed", "restored", "restored by hand", "stashed"]);
        world.by_hand(&format!("git update-index {index}"));
        let mut talk = at_work(&world, "claude");
        talk.write("committed")
            .write("restored")
            .write("restored by hand")
            .write("stashed");
        talk.run("git restore restored");
        world.by_hand(
            "git commit -qm second committed; git restore 'restored by hand'; git stash -q; git stash pop -q",
        );
        world.by_hand("for file in committed restored*; do echo more >>\"$file\"; done");
        let expected = [
            "committed modified -",
            "restored modified -",
            "restored by hand modified claude?",
            "stashed modified claude",
        ];
        assert_eq!(changes(&world, ""), expected);
    }
}

#[test]
fn a_path_that_is_mistyped_is_no_all_clear() {
    let world = World::with_commit(&["gone", "clean"]);
    world.by_hand("rm gone");
    world.run("changes gone --json").quiet();
    world
        .run("changes gnoe --json")
        .warns("there is no file called gnoe");
    world
        .run("changes clean")
        .warns("no uncommitted file matches");
}

#[test]
fn a_write_counts_however_many_turns_ago_and_wherever_the_session_started() {
    let world = World::with_commit(&["a"]);
    let claude = world.claude("far", json!({"cwd": world.directory("elsewhere")}));
    let mut rows = vec![wrote(world.write("shop/a", "new"))];
    rows.extend(vec![
        json!({"type": "user", "timestamp": iso(0), "message": {"content": "more"}});
        200
    ]);
    world.transcript(&claude, &rows);
    assert_eq!(changes(&world, ""), ["a modified claude"]);
}

#[test]
fn what_fits_two_sessions_is_left_open() {
    let world = World::with_commit(&["a"]);
    let (mut one, mut other) = (at_work(&world, "claude"), at_work(&world, "codex"));
    one.log(Step::Call(Tool::Shell("make")));
    other
        .run("echo 'echo new >a' >../script")
        .run("sh ../script");
    assert_eq!(changes(&world, ""), ["a modified -"]);
    // A failed command that left a file as it was did not write it.
    other.run("false && rm a");
    assert_eq!(changes(&world, ""), ["a modified -"]);
}

#[test]
fn mine_keeps_what_is_the_callers_alone() {
    let world = World::with_commit(&["own", "both", "theirs"]);
    let mut me = at_work(&world, "claude");
    let mut peer = at_work(&world, "codex");
    me.write("own").write("both");
    peer.write("both").write("theirs");
    assert_eq!(
        me.sh("$SQ changes --mine --template {path}")
            .warns("both is left out")
            .stdout,
        "own\n"
    );
    world
        .run("changes --mine")
        .fails(1, "--mine needs a session");
    let screen = world.run("changes").exits(0).stdout;
    let lines: Vec<_> = screen
        .lines()
        .map(|line| {
            line.split_whitespace()
                .take(2)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect();
    assert_eq!(
        lines,
        [
            "claude claude,",
            "modified both",
            "modified own",
            "",
            "shop codex,",
            "modified both",
            "modified theirs"
        ]
    );
}

#[test]
fn renamed_ignored_and_oddly_named_files_are_found() {
    let world = World::with_commit(&["old", "src/a"]);
    world.by_hand("printf '.env\\nbuild/\\n' >.git/info/exclude; mkdir build; echo x >build/compiled; ln -s src link; echo link >>.git/info/exclude");
    let mut talk = at_work(&world, "claude");
    talk.write(".env")
        .write("build/notes")
        .write("link/a")
        .write("-a\nb *")
        .run("git mv old new");
    let expected = [
        "-a\nb * untracked",
        ".env untracked",
        "build/notes untracked",
        "new renamed",
        "src/a modified",
    ];
    assert_eq!(
        changes(&world, ""),
        expected.map(|row| format!("{row} claude"))
    );
    assert_has(
        &world.run("changes -l --json new").rows()[0],
        json!({"old_path": "old", "staged": true, "ignored": false}),
    );
    assert_eq!(
        changes(&world, "build/notes link"),
        ["build/notes untracked claude", "src/a modified claude"]
    );
}

#[test]
fn without_git_or_a_repository_the_message_says_so() {
    let world = World::with_commit(&["a"]);
    for command in ["changes", "worktrees"] {
        world
            .sh(&format!("PATH=/nowhere $SQ {command}"))
            .fails(2, "git is not on the PATH");
        world
            .sh(&format!("cd; $SQ {command}"))
            .fails(2, "is in no git repository");
    }
    world
        .run("changes /etc")
        .fails(2, "outside this working tree");
    world.run("changes").warns("nothing is uncommitted");
    world.write("shop/.git/index", "broken");
    world.run("changes").fails(2, "git failed in");
}

#[test]
fn no_certain_owner_is_wrong_and_no_writer_is_missed() {
    const FILES: [&str; 5] = ["a", "b", "src/c", "new", "src/new"];
    let play = |seed: u64| {
        let world = World::with_commit(&FILES[..3]);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut talks = ["claude", "codex", "gemini"].map(|agent| at_work(&world, agent));
        for _ in 0..6 {
            for _ in 0..7 {
                let (talk, file) = (
                    &mut talks[random.usize(..3)],
                    FILES[random.usize(..FILES.len())],
                );
                let (undo, commit) = (
                    format!("git restore {file} || rm -f {file}"),
                    format!("git add {file} && git commit -qm x || true"),
                );
                match random.u8(..9) {
                    0..3 => _ = talk.write(file),
                    3 => {
                        _ = talk.run(&format!(
                            "echo by {} >>{file}; {}",
                            talk.agent,
                            random.bool()
                        ))
                    }
                    4 => world.by_hand(&format!("echo more >>{file}")),
                    5 => world.by_hand(&undo),
                    6 => world.by_hand(&commit),
                    7 => _ = talk.run(&format!("git restore {file}")),
                    _ => _ = talk.run(&commit),
                }
            }
            let rows = changes(&world, "");
            for file in FILES {
                let added = world.sh(&format!("if git cat-file -e HEAD:{file}; then git diff HEAD -- {file} | sed -n 's/^+//p'; else cat {file}; fi")).stdout;
                for agent in talks.iter().map(|talk| talk.agent) {
                    let named = |mark: &str| {
                        rows.iter().any(|row| {
                            row.starts_with(&format!("{file} "))
                                && row.ends_with(&format!("{agent}{mark}"))
                        })
                    };
                    assert!(
                        !named("") || added.contains(agent),
                        "seed {seed}: {agent} is not in {file}: {rows:?}"
                    );
                    assert!(
                        named("") || !added.ends_with(&format!("{agent}\n")),
                        "seed {seed}: {agent} wrote {file} last: {rows:?}"
                    );
                }
            }
        }
    };
    std::thread::scope(|scope| (0..6).for_each(|seed| _ = scope.spawn(move || play(seed))));
}

#[test]
fn where_takes_a_path_as_the_shell_would() {
    let world = World::with_commit(&["src/cart.rs", "cart.rs"]);
    world.by_hand("echo new | tee cart.rs src/cart.rs");
    for path in [
        "src/cart.rs",
        "~/shop/src/cart.rs",
        "./cart.rs",
        "../src/cart.rs",
        "~/shop/src/",
    ] {
        let rows = world
            .sh(&format!("cd src; $SQ changes --json --where 'path={path}'"))
            .rows();
        assert_eq!(column(&rows, "path"), ["src/cart.rs"], "{path}");
    }
}
