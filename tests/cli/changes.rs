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

#[test]
fn every_agent_gets_its_own_files_also_after_it_has_exited() {
    for agent in AGENTS {
        let world = World::with_commit(&["tool", "named", "gone", "by hand"]);
        world.write("format", "echo tidy >tidy");
        let mut talk = world.at_work(agent);
        talk.write("tool")
            .run("echo new >named && false")
            .run("rm gone")
            .run("sh ../format")
            .log(Step::Reply("done"));
        world.by_hand("echo new >'by hand'");
        let expected = [
            "by hand modified -",
            if has_bash(agent) {
                "gone deleted A"
            } else {
                "gone deleted -"
            },
            if has_bash(agent) {
                "named modified A"
            } else {
                "named modified A?"
            },
            "tidy untracked A?",
            "tool modified A",
        ];
        let expected = expected.map(|row| row.replace('A', agent));
        assert_eq!(changes(&world, ""), expected);
        let owned = expected.iter().filter(|row| !row.ends_with('-'));
        assert_eq!(changes(&world, "--running"), Vec::from_iter(owned.cloned()));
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
        let mut talk = world.at_work(agent);
        talk.log(Step::Call(tool));
        world.write("shop/file", "new\n");
        talk.log(Step::Result(tool, true)).log(Step::Reply("done"));
        let doubt = if has_bash(agent) { "" } else { "?" };
        assert_eq!(
            changes(&world, ""),
            [format!("file modified {agent}{doubt}")]
        );
        let calls = world.run(&format!("log {} --kind call --json", talk.id));
        assert_has(&calls.rows()[0], json!({"failed": false}));
    }
}

#[test]
fn a_commit_or_a_restore_ends_ownership_and_a_stash_does_not() {
    let world = World::with_commit(&["committed", "restored", "stashed"]);
    let mut talk = world.at_work("claude");
    talk.write("committed").write("restored").write("stashed");
    world.by_hand("git commit -qm second committed; git restore restored; git stash -q");
    talk.run("git stash pop -q");
    world.by_hand("echo more | tee -a committed restored");
    let expected = [
        "committed modified -",
        "restored modified -",
        "stashed modified claude",
    ];
    assert_eq!(changes(&world, ""), expected);
}

#[test]
fn every_agent_gets_its_own_lines_of_a_shared_file() {
    let world = World::with_commit(&["file"]);
    let lines: String = AGENTS
        .iter()
        .map(|agent| format!("left for {agent}.\n"))
        .collect();
    world.write("shop/file", lines);
    world.by_hand("git commit -qam second");
    let mut talks = AGENTS.map(|agent| world.at_work(agent));
    for talk in &mut talks {
        let old = format!("left for {}.\n", talk.agent);
        let new = format!("taken by {0}.\nand kept by {0}.\n", talk.agent);
        talk.edit("file", &old, &new);
    }
    world.by_hand(
        "echo by hand >>file; git stash -q; git commit -q --amend -m again; git stash pop -q",
    );
    let rows = world
        .run("changes --template '{agent} {added} {removed} {inferred}'")
        .quiet()
        .stdout;
    let mut expected: Vec<_> = AGENTS
        .iter()
        .map(|agent| format!("{agent} 2 1 false"))
        .collect();
    expected.push(" 1 0 false".to_owned());
    let mut rows: Vec<_> = rows.lines().collect();
    rows.sort();
    expected.sort();
    assert_eq!(rows, expected);
    assert_eq!(
        changes(&world, &format!("--session {}", talks[1].id)),
        ["file modified codex"]
    );
    world
        .run("changes --session nobody-at-all")
        .fails(1, "nobody-at-all");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_command_keeps_the_lines_that_it_spells_when_the_times_have_moved() {
    let world = World::with_commit(&["document", "sed", "moved"]);
    let mut talk = world.at_work("claude");
    talk.run("cat >document <<'E'\nwritten from a here-document\nE")
        .run("sed -i.bak s/old/new/ sed; rm sed.bak")
        .run("mv moved elsewhere");
    let later = ago(-5) / 1000;
    world.by_hand(&format!("GIT_COMMITTER_DATE='{later} +0000' git commit -q --allow-empty -m later; touch document sed"));
    let expected = [
        "document modified claude",
        "elsewhere untracked claude",
        "moved deleted claude",
        "sed modified claude",
    ];
    assert_eq!(changes(&world, ""), expected);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn no_agents_command_takes_a_line_by_hand_beside_those_that_it_spells() {
    for agent in AGENTS {
        let world = World::with_commit(&["document", "echo", "sed"]);
        world.by_hand("echo by hand | tee -a document echo sed");
        let mut talk = world.at_work(agent);
        talk.run("cat >>document <<'E'\nfrom a here-document\nE")
            .run("echo appended >>echo")
            .run("sed -i.bak s/old/new/ sed; rm sed.bak");
        let rows = world.run("changes --template '{path} {agent} {added}'");
        let mut rows: Vec<_> = rows.quiet().stdout.lines().map(String::from).collect();
        rows.sort();
        let expected = ["document", "echo", "sed"]
            .map(|path| [format!("{path}  1"), format!("{path} {agent} 1")]);
        assert_eq!(rows, expected.concat());
    }
}

#[test]
fn gits_own_commands_make_no_owner() {
    let world = World::with_commit(&["file"]);
    world.by_hand("echo by hand >file; git stash -q");
    let mut talk = world.at_work("claude");
    talk.run("git stash pop");
    assert_eq!(changes(&world, ""), ["file modified -"]);
}

#[test]
#[cfg_attr(windows, ignore = "the commands are those of a POSIX shell")]
fn a_commit_has_its_sessions_after_a_rebase_and_a_squash() {
    let world = World::with_commit(&["shared", "gone", "renamed"]);
    let mut claude = world.at_work("claude");
    let mut codex = world.at_work("codex");
    world.by_hand(
        "echo unlike the others >gone; git commit -qa --amend -m first; git switch -qc topic",
    );
    claude
        .write("shared")
        .run("git mv renamed new; git commit -qam one")
        .exit();
    codex.write("shared").run("rm gone");
    world.by_hand("echo by hand >notes; git add .; git commit -qm two");
    let second = [
        "gone deleted codex",
        "notes added -",
        "shared modified codex",
    ];
    assert_eq!(changes(&world, "--commit HEAD"), second);

    world.by_hand("git switch -q main; echo x >upstream; git add .; git commit -qm up; git rebase -q main topic");
    assert_eq!(changes(&world, "--commit HEAD"), second);
    let both = [
        "gone deleted codex",
        "new renamed claude",
        "notes added -",
        "shared modified codex",
        "shared modified claude",
    ];
    assert_eq!(changes(&world, "--commit main.."), both);
    world.by_hand("git switch -q main; git merge -q --squash topic; git commit -qm all");
    assert_eq!(changes(&world, "--commit main"), both);
    assert_eq!(changes(&world, "--commit main~2 gone"), ["gone added -"]);
    world
        .run("changes --commit nowhere")
        .fails(2, "there is no commit called 'nowhere'");
    world
        .run("changes --commit=--output=x")
        .fails(2, "there is no commit called");
    world.sh("git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow; $SQ changes --commit HEAD").fails(2, "shallow clone");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_commit_has_its_session_from_another_checkout_but_not_from_another_project() {
    let world = World::with_commit(&["file"]);
    world.by_hand(
        "git worktree add -q ../shop-topic; git clone -q . ../clone; git init -q ../other",
    );
    let mut talk = world.at_work("claude");
    for place in ["shop-topic", "clone", "other"] {
        talk.put(
            &format!("../{place}/from {place}"),
            "a line that says enough\n",
        );
        world.by_hand(&format!("cp ../{place}/from* ."));
    }
    world.by_hand("git add .; git commit -qm all; git worktree remove -f ../shop-topic");
    let expected = [
        "from clone added claude",
        "from other added -",
        "from shop-topic added claude",
    ];
    assert_eq!(changes(&world, "--commit HEAD"), expected);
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
    let (mut one, mut other) = (world.at_work("claude"), world.at_work("codex"));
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
    let mut me = world.at_work("claude");
    let mut peer = world.at_work("codex");
    me.write("own").write("both");
    peer.write("both").write("theirs");
    assert_eq!(
        me.sh("$SQ changes --mine --template {path}")
            .warns("both is left out")
            .stdout,
        "own\n"
    );
    world.by_hand("echo by hand >>own");
    me.run("echo 'echo x >made' >../script").run("sh ../script");
    let left_out = me.sh("$SQ changes --mine --template {path}").exits(0);
    assert_eq!(left_out.stdout, "");
    assert!(
        left_out
            .stderr
            .contains("own is left out, since it has somebody else's lines")
    );
    assert!(
        left_out
            .stderr
            .contains("made is left out, since it is only inferred")
    );
    world.by_hand("rm made; printf 'old\\nby claude\\n' >own");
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
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn renamed_ignored_and_oddly_named_files_are_found() {
    let world = World::with_commit(&["old", "src/a"]);
    world.by_hand("printf '.env\\nbuild/\\n' >.git/info/exclude; mkdir build; echo x >build/compiled; ln -s src link; echo link >>.git/info/exclude");
    let mut talk = world.at_work("claude");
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
