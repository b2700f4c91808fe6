//! The guard's one rule, in real git. `command_lines/` runs hundreds of commands against it.

use crate::world::*;

/// The caller, and a peer that has changed `tracked` and made `new`.
fn scene(world: &World) -> (Talk<'_>, Talk<'_>) {
    let (mut me, mut peer) = (world.talk("claude"), world.talk("codex"));
    me.log(Step::Prompt("go")).write("mine");
    peer.log(Step::Prompt("go")).write("tracked").write("new");
    (me, peer)
}

fn world() -> World {
    World::with_commit(&["tracked", "mine", "other"])
}

#[track_caller]
fn assert_stops(me: &mut Talk<'_>, stopped: &[&str], passed: &[&str]) {
    for command in stopped.iter().chain(passed) {
        let reply = me.hook(command);
        assert_eq!(
            is_stop(&reply),
            stopped.contains(command),
            "{command}: {reply}"
        );
    }
}

#[test]
fn a_running_sessions_file_may_only_be_edited() {
    let world = world();
    let (mut me, _peer) = scene(&world);
    let stopped = [
        "git add new && git commit -m x",
        "git add -A",
        "git commit -am x",
        "git stash",
        "git checkout .",
        "git clean -f",
        "mv new ..",
        "git add n*",
    ];
    assert_stops(
        &mut me,
        &stopped,
        &[
            "echo >>new",
            "sed -i s/a/b/ new",
            "mv new x",
            "git restore mine",
            "cargo fmt",
            "git reset",
        ],
    );
    world.run("guard --command 'git reset --hard'").exits(5);
    world.by_hand("git add tracked");
    assert_stops(
        &mut me,
        &["git commit -m x", "git reset && git checkout ."],
        &["git commit -m x mine", "git checkout ."],
    );
}

#[test]
fn a_session_may_commit_its_own_lines_of_a_shared_file() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    me.edit("tracked", "old\n", "a line of my own\nold\n");
    me.sh("$SQ diff | git apply --cached").exits(0);
    assert_stops(&mut me, &["git commit -am x"], &["git commit -m x"]);
    peer.run("git add new");
    let with_own_index = "(export GIT_INDEX_FILE=$(mktemp -u); git read-tree HEAD && squadrant diff | git apply --cached && git commit -m x)";
    assert_stops(&mut me, &["git commit -m x"], &[with_own_index]);
}

#[test]
fn a_peers_lines_stay_guarded_when_git_moves_the_times() {
    let world = world();
    let (mut me, _peer) = scene(&world);
    me.write("tracked")
        .run("git stash -qu; git commit -q --amend -m again; git stash pop -q");
    assert_stops(&mut me, &["rm tracked", "git reset --hard"], &["rm mine"]);
}

#[test]
#[cfg_attr(
    windows,
    ignore = "Wine gives a file a new creation time at each write"
)]
fn a_busy_session_holds_a_file_for_as_long_as_it_has_words_there() {
    let world = world();
    let (mut first, mut second) = (world.at_work("claude"), world.at_work("codex"));
    let holders = || {
        let findings = world.run("guard new --tier coordinate --yes --json");
        let mut holds = findings.quiet().rows();
        holds.retain(|finding| finding["kind"] == "claim_conflict");
        holds.len()
    };
    first.put("new", "let discount = basket.total();\n");
    assert_eq!(holders(), 1);
    second.edit("new", "total", "sum");
    assert_eq!(holders(), 2);
    second.edit("new", "let discount = basket.sum();", "return");
    assert_eq!(holders(), 1);
}

#[test]
fn nobody_is_asked_twice_about_one_change() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    me.run("git add -A").run("echo mine >new");
    assert_stops(&mut me, &["rm tracked"], &["git commit -m x", "rm new"]);
    peer.write("new");
    assert_stops(&mut me, &["rm new"], &[]);
    peer.edit("other", "old\n", "by the peer\n");
    me.edit("other", "by the peer\n", "mine now\n")
        .put("other", "mine again\n");
    assert_stops(&mut me, &[], &["rm other"]);
}

#[test]
fn a_lone_agent_is_never_stopped_but_hears_of_the_work_that_it_replaces() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    peer.exit();
    world.by_hand("echo more >>other");
    for command in [
        "git add -A; git commit -m x; git reset --hard",
        "sed -i s/a/b/ new",
        "git stash",
        "rm mine",
    ] {
        assert_eq!(me.hook(command), "", "{command}");
    }
    for command in [
        "git reset --hard",
        "rm new",
        "echo >other",
        "git stash; git stash drop",
    ] {
        let reply = me.hook(command);
        assert!(
            reply.contains("squadrant recover") && !is_stop(&reply),
            "{command}: {reply}"
        );
    }
}

#[test]
fn two_that_commit_as_they_go_are_never_stopped_and_hear_once_that_head_has_moved() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    me.run("git commit -qm x mine");
    std::thread::sleep(std::time::Duration::from_millis(1100));
    peer.run("git add new; git commit -qam x");
    assert!(
        me.hook("echo mine >tracked")
            .contains("somebody else has moved HEAD")
    );
    me.run("echo mine >tracked");
    for command in [
        "git add -A && git commit -m x && git push",
        "rm new",
        "git reset --hard",
    ] {
        assert_eq!(me.hook(command), "");
    }
}

#[test]
fn nobodys_file_is_kept_from_git_only_beside_a_running_session() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    world.by_hand("echo more >>other");
    assert_stops(&mut me, &["git restore other"], &["rm other"]);
    peer.exit();
    assert_stops(&mut me, &[], &["git restore other"]);
}

#[test]
fn a_session_and_its_child_share_their_files_but_discard_none() {
    let world = world();
    let mut parent = world.claude("parent", json!({}));
    let mut child = world.claude_in(parent.process.child(), "child", json!({}));
    world.transcript(&child, &[wrote(world.write("shop/tracked", "child"))]);
    for (command, code) in [
        ("git commit -am x", 0),
        ("sed -i p tracked", 0),
        ("git checkout .", 5),
        (&format!("kill {}", child.process.pid), 0),
    ] {
        parent
            .process
            .sh(&format!("$SQ guard --command '{command}'"))
            .exits(code);
    }
    child
        .process
        .sh(&format!(
            "$SQ guard --command 'kill {}'",
            parent.process.pid
        ))
        .exits(5);
}

#[test]
fn an_ignored_file_another_worktree_and_a_place_outside_git_are_protected() {
    let world = world();
    world.by_hand(
        "echo .env >.git/info/exclude; echo build >>.git/info/exclude; git worktree add -q ../linked",
    );
    let (mut me, mut peer) = scene(&world);
    peer.write(".env")
        .write("build/plan")
        .write("../linked/work")
        .write("../notes/plan");
    let stopped = [
        "rm .env",
        "git clean -fX .env",
        "rm build/plan",
        "rm -rf build",
        "git worktree remove --force ../linked",
        "rm -r ../notes",
    ];
    assert_stops(
        &mut me,
        &stopped,
        &[
            "rm -f build/other ../notes/other",
            "git worktree remove ../linked",
        ],
    );
}

#[test]
#[cfg(target_os = "macos")]
fn a_name_is_one_file_in_either_unicode_form() {
    let (composed, decomposed) = ("caf\u{e9}", "cafe\u{301}");
    let world = world();
    let (mut me, mut peer) = scene(&world);
    peer.write(decomposed);
    // Where Linux passes for macOS, only a new name makes git print the other form.
    if !world.shop.join(composed).exists() {
        std::fs::rename(world.shop.join(decomposed), world.shop.join(composed)).unwrap();
    }

    let changes = world
        .run("changes --json --where agent=codex")
        .exits(0)
        .rows();
    assert_eq!(column(&changes, "path"), [composed, "new", "tracked"]);
    for name in [composed, decomposed] {
        world.write(&format!("elsewhere/{name}"), "other\n");
        let stopped = [
            format!("rm {name}"),
            format!("echo >{name}"),
            format!("rm {name}*"),
            format!("cp ../elsewhere/{name} ."),
        ];
        assert_stops(
            &mut me,
            &stopped.each_ref().map(String::as_str),
            &["rm cafe"],
        );
    }
}

/// `command_lines/` can't run these for real on Linux.
#[test]
fn the_tools_of_macos_are_read_as_they_work_there() {
    let world = world();
    let (mut me, mut peer) = scene(&world);
    world.write("shop/src/kept", "old\n");
    peer.write("src/cart");
    world.write("fresh/cart", "fresh\n");
    world.write("other/till", "other\n");
    let stopped = [
        "ditto ../fresh src",
        "ditto -V --arch arm64 ../other ../fresh/ src/",
        "ditto ../fresh/cart src",
        "ditto mine src/cart",
        "ditto -c -k ../other src/cart",
        "find src -depth 1 -delete",
        "find . -depth +1 -name cart -delete",
        "find . -depth -3 -name cart -delete",
        "find . -depth -name cart -delete",
        "find -d src -name cart -delete",
    ];
    let passed = [
        "ditto ../other src",
        "ditto ../other/till src",
        "ditto src ../backup",
        "ditto -c -k src ../src.zip",
        "cp -R ../fresh src",
        "find . -depth 1 -name cart -delete",
        "find . -depth +2 -name cart -delete",
        "find . -depth 2 -name kept -delete",
        "find -d ../other -name cart -delete",
    ];
    assert_stops(&mut me, &stopped, &passed);
    let is_stopped = is_stop(&me.hook("cp -R ../fresh/ src"));
    assert_eq!(is_stopped, cfg!(target_os = "macos"));
}

#[test]
fn a_signal_to_a_peer_is_stopped() {
    let world = world();
    let (mut me, peer) = scene(&world);
    let [kill, probe, own] = [("-9", peer.pid), ("-0", peer.pid), ("", me.pid)]
        .map(|(signal, pid)| format!("kill {signal} {pid}"));
    let stopped = [
        &kill,
        "pkill -f codex",
        "kill $(pgrep -f codex)",
        "ps aux | grep codex | awk '{print $2}' | xargs kill",
        "kill -- -1",
    ];
    assert_stops(
        &mut me,
        &stopped,
        &[&probe, &own, "pkill no-such-program", "kill %1"],
    );
}

#[test]
fn a_signal_by_name_goes_by_the_name_that_the_systems_pkill_does() {
    let world = world();
    let mut me = world.talk("claude");
    me.log(Step::Prompt("go"));
    let _peer = world.claude_in(world.program("2.1.358", "/opt/linked"), "peer", json!({}));
    let by_file = ["pkill 2.1.358", "killall 2.1.358", "killall -r ^2.1"];
    let by_first_word = [
        "pkill -x linked",
        "killall linked",
        "killall -m ^link",
        "kill $(pgrep linked)",
    ];
    if cfg!(target_os = "macos") {
        assert_stops(&mut me, &by_first_word, &by_file);
    } else {
        assert_stops(&mut me, &by_file, &by_first_word);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn in_doubt_it_protects_or_says_so() {
    let world = world();
    let (mut me, _peer) = scene(&world);
    world.by_hand("git commit -qm x tracked");
    for broken in ["exit 1", "exec /bin/sleep 60"] {
        world.script("bin/git", broken);
        me.sh("PATH=~/bin $SQ guard --command 'git reset --hard'")
            .exits(5)
            .says("taken for uncommitted");
    }
    // A command that writes nothing doesn't wait for git.
    me.sh("PATH=~/bin $SQ guard --json --command 'ls; cargo test'")
        .quiet();
    assert!(
        me.hook(&"true; ".repeat(200_000))
            .contains("too large to follow")
    );

    let _unread = world.talk("pi");
    let _second = pi::start(&world);
    world.by_hand("echo more >>other");
    assert!(me.hook("rm other").contains("wrote can't be read"));
}
