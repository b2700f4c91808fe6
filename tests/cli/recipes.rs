//! The recipes that need only git and a shell, as the docs have them. `tests/e2e` runs the others.

use std::fs;
use std::path::Path;

use crate::world::*;

/// The script under the heading that starts with `title`, after a line that puts the program on the
/// `PATH`.
fn recipe(title: &str) -> String {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/recipes.md")).unwrap();
    let (_, section) = page.split_once(&format!("## {title}")).unwrap();
    let (_, block) = section.split_once("```sh\n").unwrap();
    let (script, _) = block.split_once("```").unwrap();
    format!("PATH=${{SQ%/*}}:$PATH\n{script}")
}

#[test]
fn a_sessions_socket() {
    let world = World::new();
    let session = world.claude("fix-login", json!({}));
    let socket = session.text("messagingSocketPath");
    assert_eq!(
        world.sh(&recipe("A session's socket")).quiet().stdout,
        format!("fix-login listens on {socket}\n")
    );
}

#[test]
fn waiting_for_a_turn_to_end() {
    let world = World::new();
    let mut session = world.claude("fix-login", json!({}));
    let wait = world.spawn_script_settled(&recipe("Wait for a turn"));
    session.update(json!({"status": "waiting"}));
    assert_eq!(wait.line(), "fix-login is waiting");
}

#[test]
fn a_spreadsheet() {
    let world = World::new();
    let _session = world.claude("fix-login", json!({"status": "waiting"}));
    world.sh(&recipe("A spreadsheet")).quiet();
    let sheet = fs::read_to_string(world.shop.join("sessions.csv")).unwrap();
    assert!(
        sheet.contains("\nfix-login,claude,waiting,shop,"),
        "{sheet}"
    );
}

#[test]
fn a_pre_commit_hook() {
    let world = World::with_commit(&["old"]);
    world.script("shop/.git/hooks/pre-commit", &recipe("A pre-commit hook"));
    let mut writer = world.claude("writer", json!({"status": "busy"}));
    world.write_as(&writer, &["my cart.rs"]);
    world
        .sh("git add . && git commit -m x")
        .exits(1)
        .says("holds my cart.rs");

    writer.update(json!({"status": "idle"}));
    world.sh("git commit -m x").exits(0);
}

#[test]
fn committing_ones_own_files_and_reviewing_anothers() {
    let world = World::with_commit(&["old", "theirs"]);
    world.by_hand("echo .env >.gitignore; git add .; git commit -qm ignore; git mv old moved");
    let mut own = world.claude("own", json!({}));
    let peer = world.claude("fix-login", json!({}));
    world.write_as(&own, &["it's $(mine) *", ".env", "moved"]);
    world.write_as(&peer, &["theirs", "new of theirs"]);
    // With its first text back, git sees `moved` as a rename.
    world.by_hand("git add theirs; echo old >moved; git add moved");

    own.process.sh(&recipe("Commit only")).exits(0);
    let committed = world.sh("git show --format= --name-only --no-renames");
    assert_eq!(committed.stdout, "it's $(mine) *\nmoved\nold\n");

    let diff = world.sh(&recipe("Review one")).stdout;
    assert_eq!(diff.matches("\n+fix-login\n").count(), 2, "{diff}");
}

#[test]
fn removing_the_clean_worktrees() {
    let world = World::with_commit(&["old"]);
    world.by_hand(
        "for name in done dirty used; do git worktree add -q ../$name; done; touch ../dirty/new",
    );
    let _user = world.claude("user", json!({"cwd": world.home.join("used")}));
    world.sh(&recipe("Remove the clean"));
    for (tree, is_kept) in [
        ("done", false),
        ("dirty", true),
        ("used", true),
        ("shop", true),
    ] {
        assert_eq!(world.home.join(tree).exists(), is_kept, "{tree}");
    }
}
