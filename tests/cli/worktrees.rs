//! `worktrees`, in real git.

use crate::world::*;

fn with_trees(names: &str) -> World {
    let world = World::with_commit(&["a", "b"]);
    world.by_hand(&format!("for name in {names}; do git worktree add -q ../$name; done"));
    world
}

#[test]
fn abandoned_work_comes_first_and_overlaps_are_named() {
    let world = with_trees("busy left merged");
    let _alice = world.claude("alice", json!({"cwd": world.home.join("busy")}));
    let mut gone = world.claude("gone", json!({"cwd": world.home.join("left")}));
    world.transcript(&gone, &[json!({"type": "user", "cwd": world.home.join("left"), "timestamp": iso(0), "message": {"content": "go"}})]);
    gone.process.kill();
    world.by_hand("echo 1 >../busy/a; cd ../left; echo 2 >a; git commit -qam x; cd ../merged; echo 3 >b; git commit -qam y");
    world.by_hand("git merge -q --squash merged; git commit -qm squashed");
    let rows = world.run("worktrees --json").quiet().rows();
    assert_eq!(column(&rows, "state"), ["unfinished", "active", "clean", "clean"]);
    assert_has(
        &rows[0],
        json!({"branch": "left", "changes": 0, "ahead": 1, "behind": 1, "overlaps": ["busy"], "overlap_paths": ["a"]}),
    );
    assert!(rows[0]["resume_command"].as_str().unwrap().contains(gone.text("sessionId")));
    assert_has(
        &rows[1],
        json!({"path": world.home.join("busy"), "sessions": ["alice"], "changes": 1, "overlaps": ["left"]}),
    );
    assert!(world.on_terminal(80, "$SQ worktrees --color=never").contains("also changed elsewhere: a"));
    assert_eq!(
        column(&world.run("changes --repo --json").quiet().rows(), "worktree"),
        [world.home.join("busy").to_str().unwrap()]
    );

    assert_has(
        &world.run("worktrees --json --base left --sort branch").rows()[1],
        json!({"branch": "left", "state": "clean", "ahead": 0}),
    );
    world.run("worktrees --base=--all").fails(2, "names no commit");
}

#[test]
fn a_tree_is_clean_only_if_nothing_in_it_could_be_lost() {
    let world = with_trees("broken secret shop/inner");
    world.write("shop/.git/worktrees/broken/index", "broken");
    world.write("shop/.git/info/exclude", ".env");
    let mut talk = world.talk("claude");
    talk.log(Step::Prompt("go")).write("../secret/.env").exit();
    let rows = world.run("worktrees --json --sort branch").warns("git failed in").rows();
    assert_eq!(column(&rows, "state"), ["unfinished", "clean", "clean", "unfinished"]);
    assert_eq!(
        rows.iter().map(|row| row["changes"].as_i64()).collect::<Vec<_>>(),
        [None, Some(0), Some(0), Some(1)]
    );
}
