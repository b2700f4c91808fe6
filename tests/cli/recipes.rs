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
#[cfg_attr(windows, ignore = "needs a Unix program")]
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
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn waiting_for_a_turn_to_end() {
    let world = World::new();
    let mut session = world.claude("fix-login", json!({}));
    let wait = world.spawn_script_settled(&recipe("Wait for a turn"));
    session.update(json!({"status": "waiting"}));
    assert_eq!(wait.line(), "fix-login is waiting");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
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
#[cfg_attr(windows, ignore = "needs a Unix program")]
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
#[cfg_attr(windows, ignore = "Windows allows no such file name")]
fn reviewing_and_committing_one_sessions_lines_and_finding_their_conversation() {
    let world = World::with_commit(&["src/cart.rs", "old", "theirs"]);
    world.by_hand("echo .env >.git/info/exclude");
    let mut own = world.at_work("claude");
    let mut peer = world.at_work("codex");
    own.write("it's $(mine) *")
        .write(".env")
        .run("git mv old moved");
    peer.write("src/cart.rs")
        .write("theirs")
        .run("git add src theirs");
    own.edit("src/cart.rs", "old\n", "by claude, at the top\nold\n");
    let run = |title| {
        world
            .sh(&recipe(title)
                .replace("fix-login", "claude")
                .replace("less -RF", "cat"))
            .exits(0)
    };

    assert_eq!(run("Review one").stdout.matches("+by claude").count(), 2);
    run("Commit one");
    let git = |arguments: &str| world.sh(&format!("git {arguments}")).stdout;
    assert_eq!(
        git("show --format= --name-only --no-renames"),
        "it's $(mine) *\nmoved\nold\nsrc/cart.rs\n"
    );
    assert_eq!(git("show HEAD:src/cart.rs"), "by claude, at the top\nold\n");
    assert_eq!(git("status --porcelain"), "M  src/cart.rs\nM  theirs\n");
    assert!(run("From a line").stdout.contains("git mv old moved"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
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
