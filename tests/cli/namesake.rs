//! Sharing the name `squadrant` with the orchestrator.

use crate::world::*;

/// Runs the program by its name, with these directories of the home first on the PATH.
fn run(world: &World, directories: &str, arguments: &str) -> Outcome {
    world.sh(&format!(
        "PATH=${{SQ%/*}}:{directories}:$PATH; echo input | squadrant {arguments}"
    ))
}

#[test]
fn a_command_that_is_not_ours_goes_to_the_next_program() {
    let world = World::new();
    world.script("npm/squadrant", r#"printf '[%s]' "$@"; cat; exit 9"#);
    assert_eq!(
        run(&world, "$HOME/npm", "hooks claude 'a b'")
            .exits(9)
            .stdout,
        "[hooks][claude][a b]input\n"
    );
    assert_eq!(
        run(&world, "$HOME/npm", "sessions --json").quiet().json(),
        json!([])
    );
    run(&world, "$HOME/npm", "sessions --nonsense").fails(2, "--nonsense");
}

#[test]
fn with_no_other_program_a_hook_is_not_blocked() {
    let world = World::new();
    symlink(PROGRAM, world.directory("link").join("squadrant")).unwrap();
    world.script("shim/squadrant", r#"exec "$SQ" "$@""#);
    world.script("shop/squadrant", "echo a program in the checkout ran");
    for command in ["hooks claude", "crew done"] {
        run(&world, "$HOME/link:$HOME/shim:.", command).fails(1, "the squadrant orchestrator");
    }
    run(&world, "$HOME/shim", "sesions").fails(2, "sessions");
}
