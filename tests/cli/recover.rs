//! What `recover` lists, and what its patch brings back.

use std::fs;

use crate::world::*;

const CART: &str = "fn one() {}\n\n\n\n\nfn two() {}\n\n\n\n\nfn three() {}\n";

fn world() -> World {
    let world = World::with_commit(&["till"]);
    world.write("shop/cart", CART);
    world.by_hand("git add cart; git commit -qm cart --date=1.hour.ago");
    world.write("wipe", "git checkout -q -- . && git clean -qfd");
    world
}

fn read(world: &World, path: &str) -> String {
    fs::read_to_string(world.shop.join(path)).unwrap()
}

fn lost(world: &World) -> Vec<String> {
    column(&world.run("recover --json").quiet().rows(), "path")
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn work_that_a_script_wipes_is_listed_told_once_and_comes_back() {
    let world = world();
    let (mut me, mut peer) = (world.at_work("claude"), world.at_work("codex"));
    peer.edit("cart", "one() {}", "one() { by_the_peer() }");
    world.by_hand(
        "echo 'by hand' >>till; printf '#!/bin/sh\\n' >tool; chmod +x tool; ln -s till link",
    );
    let status = || {
        world
            .sh("git status --short; git diff; ls -l tool | cut -c4; readlink link")
            .stdout
    };
    let before = status();
    me.run_guarded("sh ../wipe");

    let rows = world.run("recover --json").quiet().rows();
    assert_eq!(column(&rows, "path"), ["cart", "link", "till", "tool"]);
    assert_has(
        &rows[0],
        json!({"agent": "codex", "id": peer.id, "source": "copy", "call": "sh ../wipe"}),
    );
    assert_has(&rows[2], json!({"agent": null, "lines": 1}));
    assert!(
        world
            .run("recover")
            .stdout
            .contains("squadrant recover --patch | git apply")
    );
    assert!(
        world
            .on_terminal(100, "$SQ changes 2>&1")
            .contains("vanished from 4 files")
    );
    let is_told = |reply: String| reply.contains("squadrant recover") && reply.contains("cart");
    assert!(is_told(me.hook("make")) && !is_told(me.hook("make")));
    assert!(is_told(peer.hook("make")) && !is_told(peer.hook("make")));

    world.recover();
    assert_eq!(status(), before);
    assert_eq!(lost(&world), [""; 0]);
}

#[test]
fn ordinary_work_loses_nothing() {
    let world = world();
    let mut me = world.at_work("claude");
    me.edit("cart", "one() {}", "one() { first_try() }")
        .run_guarded("true >out");
    me.edit("cart", "first_try", "second_attempt");
    me.run_guarded("git stash -q && git stash pop -q");
    me.put("draft", "fn moved() {}\n")
        .run_guarded("mv draft final");
    me.run_guarded("git add -A && git commit -qm step");
    me.edit("cart", "two() {}", "two() { stashed() }")
        .run_guarded("git stash -q");
    me.run_guarded("git switch -q --detach HEAD~1");
    assert_eq!(lost(&world), [""; 0]);
}

#[test]
fn the_patch_keeps_what_has_been_written_since() {
    let world = world();
    let mut me = world.at_work("claude");
    world.write("shop/cart", CART.replace("one() {}", "one() { lost() }"));
    me.run_guarded("sh ../wipe")
        .edit("cart", "three() {}", "three() { newer() }");
    world.recover();
    let both = CART
        .replace("one() {}", "one() { lost() }")
        .replace("three() {}", "three() { newer() }");
    assert_eq!(read(&world, "cart"), both);
}

#[test]
fn lines_that_have_been_written_anew_get_conflict_markers() {
    let world = world();
    let mut me = world.at_work("claude");
    world.write("shop/till", "an afternoon of work\n");
    me.run_guarded("sh ../wipe")
        .edit("till", "old", "something else");
    world
        .sh("$SQ recover --patch | git apply")
        .exits(0)
        .warns("conflict markers");
    let text = read(&world, "till");
    assert!(
        ["<<<<<<<", "an afternoon of work", "something else"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn with_no_hook_the_logs_of_every_agent_bring_work_back() {
    for agent in [
        "claude", "codex", "gemini", "pi", "copilot", "qwen", "kimi", "vibe", "opencode",
    ] {
        let world = world();
        let mut session = world.at_work(agent);
        session
            .edit("cart", "fn two() {}\n", "fn two() { work() }\n")
            .put("new", "fn new() {}\n");
        let before = [read(&world, "cart"), read(&world, "new")];
        world.by_hand("sh ../wipe");
        let rows = world.run("recover --json").exits(0).rows();
        assert_eq!(column(&rows, "source"), ["log", "log"], "{agent}");
        assert!(world.run("recover").stdout.contains("may lack"));
        world.recover();
        assert_eq!(
            [read(&world, "cart"), read(&world, "new")],
            before,
            "{agent}"
        );
        assert!(!world.path(".local/state/squadrant").exists());
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn an_ignored_file_and_one_outside_git_are_copied_when_a_call_names_them() {
    let world = world();
    world.by_hand(
        "echo .env >.git/info/exclude; echo KEY=1 >.env; mkdir ../notes; echo plan >../notes/plan",
    );
    let mut me = world.at_work("claude");
    me.run_guarded("make");
    assert!(!world.path(".local/state/squadrant").exists());
    me.run_guarded("rm -r .env ../notes");
    assert_eq!(world.run("recover --print .env").quiet().stdout, "KEY=1\n");
    assert_eq!(
        world.run("recover --print ../notes/plan").quiet().stdout,
        "plan\n"
    );
    world.run("recover --print till").fails(1, "no lost work");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_time_chooses_a_version_that_is_not_lost() {
    let world = world();
    let mut me = world.at_work("claude");
    me.put("new", "first version\n").run_guarded("make");
    let then = jiff::Timestamp::now();
    world.by_hand("true");
    me.edit("new", "first", "second").run_guarded("make");
    assert_eq!(lost(&world), [""; 0]);
    assert_eq!(
        world
            .run(&format!("recover --print --at {then} new"))
            .quiet()
            .stdout,
        "first version\n"
    );
    world
        .sh(&format!("$SQ recover --patch --at {then} | git apply"))
        .quiet();
    assert_eq!(read(&world, "new"), "first version\n");
}

#[test]
fn the_logs_have_the_version_between_two_edits() {
    for agent in ["claude", "codex", "gemini", "pi"] {
        let world = world();
        let mut session = world.at_work(agent);
        session.put("new", "first version\n");
        let then = jiff::Timestamp::now();
        world.by_hand("true");
        session.edit("new", "first version\n", "second version\n");
        let printed = world.run(&format!("recover --print --at {then} new"));
        assert_eq!(printed.exits(0).stdout, "first version\n", "{agent}");
    }
}

#[test]
fn a_time_gives_no_work_that_had_been_committed_by_then() {
    let world = world();
    let mut me = world.at_work("claude");
    me.edit("cart", "fn two() {}\n", "fn two() { work() }\n")
        .put("new", "fn new() {}\n");
    world.by_hand("echo 'fn four() {}' >>cart; git commit -qam second");
    let now = jiff::Timestamp::now();
    let rows = world.run(&format!("recover --json --at {now}")).rows();
    assert_eq!(column(&rows, "path"), ["new"]);
}

#[test]
fn an_edit_that_cannot_be_played_again_is_named_once_it_is_lost() {
    for agent in ["claude", "codex", "gemini", "pi"] {
        let world = world();
        world.by_hand("echo 'by hand' >>cart");
        let mut session = world.at_work(agent);
        session.edit("cart", "by hand\n", "by hand\nfn four() {}\n");
        assert_eq!(lost(&world), [""; 0], "{agent}");
        world.by_hand("git stash -q");
        assert_eq!(lost(&world), [""; 0], "{agent}");

        world.by_hand("git stash drop -q");
        let told = world.run("recover").exits(0).stderr;
        assert!(told.contains("cart has lost an edit"), "{agent}: {told}");
        assert!(!told.contains("no lost work"), "{agent}: {told}");
        // PowerShell's line has the name in quotes.
        let unquoted = told.replace('"', "");
        assert!(unquoted.contains(" log --patch --grep=cart`"), "{told}");
        let shown = world.run("log --patch --grep=cart").stdout;
        assert!(shown.contains("+fn four() {}"), "{agent}: {shown}");
    }
}

#[test]
fn an_edit_that_cannot_be_played_again_is_not_lost_by_a_rename() {
    let world = world();
    world.by_hand("echo 'by hand' >draft");
    let mut me = world.at_work("claude");
    me.edit("draft", "by hand\n", "by hand\nfn four() {}\n");
    world.by_hand("git add draft; git mv draft final");
    assert_eq!(lost(&world), [""; 0]);
    world.by_hand("git commit -qm final");
    assert_eq!(lost(&world), [""; 0]);
}

#[test]
fn a_mistyped_path_is_not_just_said_to_have_lost_nothing() {
    let told = world().run("recover card").exits(0).stderr;
    assert!(told.contains("there is no file called card"), "{told}");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn each_suggested_command_keeps_the_times_that_chose_the_rows() {
    let world = world();
    let mut me = world.at_work("claude");
    me.put("one", "first version\n");
    me.put("two", "first version\n").run_guarded("make");
    let then = jiff::Timestamp::now();
    world.by_hand("true");
    me.edit("one", "first", "second");
    me.edit("two", "first", "second").run_guarded("make");

    let screen = world
        .run(&format!("recover --at {then} --since 1h"))
        .quiet()
        .stdout;
    let commands: Vec<_> = screen
        .lines()
        .filter_map(|line| line.strip_prefix("  squadrant"))
        .collect();
    assert_eq!(commands.len(), 3, "{screen}");
    for command in commands {
        let command = command.trim_end_matches("| git apply");
        let printed = world.sh(&format!("$SQ {command}")).quiet().stdout;
        assert!(printed.contains("first version"), "{command}: {printed}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_suggested_command_works_below_the_top_of_the_tree() {
    let world = world();
    world.by_hand("mkdir sub; touch sub/keep; git add sub; git commit -qm sub; echo work >>till");
    world.at_work("claude").run_guarded("sh ../wipe");
    let screen = world.sh("cd sub; $SQ recover").quiet().stdout;
    let command = screen
        .lines()
        .find(|line| line.contains("--patch"))
        .unwrap();
    let command = command.replace("squadrant", "$SQ");
    world
        .sh("cd sub; $SQ recover --patch")
        .warns("plain git apply skips");
    world.sh(&format!("cd sub; {command}")).exits(0);
    assert_eq!(read(&world, "till"), "old\nwork\n");
}

#[test]
fn edits_in_quick_succession_all_come_back() {
    let world = world();
    let mut me = world.at_work("claude");
    for name in ["one", "two", "three"] {
        me.hook("true >>cart");
        me.edit(
            "cart",
            &format!("{name}() {{}}"),
            &format!("{name}() {{ {name}_done() }}"),
        );
    }
    let before = read(&world, "cart");
    world.by_hand("git reset -q --hard");
    world.recover();
    assert_eq!(read(&world, "cart"), before);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn what_the_wiping_call_writes_next_neither_hides_the_loss_nor_is_lost_itself() {
    for (write, written) in [
        ("echo 'fn mine() {}' >>cart", "fn mine() {}"),
        ("perl -pi -e 's/three/mine/' cart", "fn mine() {}"),
    ] {
        let world = world();
        let (mut me, mut peer) = (world.at_work("claude"), world.at_work("codex"));
        peer.edit("cart", "one() {}", "one() { by_the_peer() }");
        me.run_guarded(&format!("sh ../wipe; {write}"));
        world.recover();
        let text = read(&world, "cart");
        assert!(
            text.contains("by_the_peer") && text.contains(written),
            "{write}: {text}"
        );
    }
}

#[test]
fn a_committed_line_is_never_replaced_without_markers() {
    let world = world();
    world.by_hand("git switch -qc up; echo upstream >till; git commit -qam up; git switch -q main; echo by hand >till");
    world
        .at_work("claude")
        .run_guarded("git reset -q --hard up");
    world
        .sh("$SQ recover --patch | git apply")
        .warns("conflict markers");
    assert!(read(&world, "till").contains("upstream"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_file_that_a_person_has_made_anew_since_its_loss_is_listed() {
    let world = world();
    world.by_hand("seq -f 'note %g of many' 20 >notes");
    world.at_work("claude").run_guarded("sh ../wipe");
    world.by_hand("echo something else >notes");
    assert_eq!(lost(&world), ["notes"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn an_aborted_merge_and_a_closed_editor_lose_nothing() {
    let world = world();
    world.by_hand("git switch -qc up; echo theirs >till; git commit -qam up; git switch -q main; echo ours >till; git commit -qam ours");
    world.by_hand("printf 'b0VIM\\0' >.till.swp; ! git -c merge.conflictStyle=diff3 merge -q up");
    world.at_work("claude").run_guarded("git merge --abort");
    world.by_hand("rm .till.swp");
    assert_eq!(lost(&world), [""; 0]);
}

#[test]
fn a_file_that_git_would_convert_is_left_out_of_the_patch() {
    let world = world();
    world.by_hand("echo 'secret filter=turn' >.git/info/attributes; git config filter.turn.smudge rev; echo fresh >secret; echo work >>till");
    world.at_work("claude").run_guarded("sh ../wipe");
    world
        .sh("$SQ recover --patch | git apply")
        .warns("secret is left out");
    assert!(!world.shop.join("secret").exists() && read(&world, "till").contains("work"));
    assert_eq!(
        world.run("recover --print secret").quiet().stdout,
        "fresh\n"
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_notice_of_a_great_loss_says_that_it_is_not_complete() {
    let world = world();
    world.by_hand("mkdir data; for n in $(seq 310); do echo $n >data/$n; done");
    // On a slow machine one hook may not copy them all.
    eventually(|| {
        world.hook("sh ../wipe");
        let copies = fs::read_dir(world.path(".local/state/squadrant/v1/contents"));
        (copies.unwrap().count() == 310).then_some(())
    });
    world.by_hand("sh ../wipe");
    assert!(world.hook("make").contains("and perhaps other files"));
    assert_eq!(lost(&world).len(), 310);
}
