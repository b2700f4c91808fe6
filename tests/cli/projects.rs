//! Project, repository, worktree and branch, from git's files and the orchestrator's config.

use std::path::Path;

use crate::world::*;

fn place(world: &World, cwd: &Path) -> Value {
    let claude = world.claude("it", json!({"cwd": cwd}));
    let row = world.only_row();
    std::fs::remove_file(claude.path).unwrap();
    row
}

#[test]
fn each_kind_of_working_tree_is_read() {
    let world = World::new();
    let linked = world.worktree("elsewhere/fix", "fix");
    assert_has(
        &place(&world, &world.directory("elsewhere/fix/src")),
        json!({"project": "shop", "repo": world.shop, "worktree": linked, "branch": "fix"}),
    );

    world.git_dir("shop/.git/modules/lib");
    world.write(
        "shop/.git/modules/lib/HEAD",
        format!("{}\n", "a".repeat(40)),
    );
    world.write("shop/lib/.git", "gitdir: ../.git/modules/lib\r\n");
    assert_has(
        &place(&world, &world.shop.join("lib")),
        json!({"project": "lib", "repo": world.shop.join("lib"), "branch": null}),
    );

    world.git_dir("api.git");
    world.write("api.git/worktrees/w/HEAD", "a".repeat(40));
    world.write("api.git/worktrees/w/commondir", "../..");
    world.write("w/.git", "gitdir: ../api.git/worktrees/w");
    assert_has(
        &place(&world, &world.home.join("w")),
        json!({"project": "api", "branch": null}),
    );

    world.write("shop/.git/HEAD", "ref: refs/heads/.invalid\n");
    assert_has(
        &place(&world, &world.shop),
        json!({"project": "shop", "branch": null}),
    );
    assert_has(
        &place(&world, Path::new("/no/such/notes")),
        json!({"project": "notes", "repo": null}),
    );
    assert_has(
        &place(&world, Path::new("relative")),
        json!({"project": "relative", "repo": null}),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn a_path_means_that_project_and_all_its_worktrees() {
    let world = World::new();
    symlink(&world.shop, world.home.join("link")).unwrap();
    let _sessions = [
        world.claude("by-link", json!({"cwd": world.home.join("link")})),
        world.claude("linked", json!({"cwd": world.worktree("fix", "fix")})),
        world.claude("namesake", json!({"cwd": world.repository("other/shop")})),
    ];
    for project in [".", "../link", "~/fix/", "'~/link/src/..'"] {
        assert_eq!(
            world.names(&format!("--project {project}")),
            ["by-link", "linked"],
            "{project}"
        );
    }
    assert_eq!(world.names("--project shop").len(), 3);
    assert_eq!(world.names("--cwd ~/link"), ["by-link"]);
}

#[test]
fn the_longest_configured_project_wins_however_the_file_was_saved() {
    let world = World::new();
    let config = json!({"projects": {"store": {"path": "~/shop/"}, "café": {"path": world.directory("shop/web")}, "odd": 7}});
    let text = format!("\u{feff}{config:#}").replace('\n', "\r\n");
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let linked = world.worktree("fix", "fix");
    for saved in [text.as_bytes(), &utf16] {
        world.write(".config/squadrant/config.json", saved);
        for (cwd, project) in [
            (&world.shop, "store"),
            (&world.path("shop/web/src"), "café"),
            (&world.shop.join("webby"), "store"),
            (&linked.join("web"), "café"),
        ] {
            assert_has(&place(&world, cwd), json!({"project": project}));
        }
    }
}

#[test]
fn spellings_are_one_place_exactly_where_the_file_system_takes_them_for_one() {
    let world = World::new();
    let on_disk = world.directory("cafe\u{301}");
    // On macOS the Unicode form never matters, even where Linux only passes for it.
    for (name, is_always_one) in [
        ("caf\u{e9}", cfg!(target_os = "macos")),
        ("CAFE\u{301}", false),
    ] {
        let spelling = world.home.join(name);
        let claude = world.claude("it", json!({"cwd": spelling}));
        assert_eq!(
            world.rows(&format!("--cwd '{}'", on_disk.display())).len(),
            usize::from(is_always_one || spelling.exists())
        );
        std::fs::remove_file(claude.path).unwrap();
    }
}
