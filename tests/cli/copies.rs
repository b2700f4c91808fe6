//! The folder of copies: what goes into it, and what it survives.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::time::Duration;

use crate::world::*;

fn folder(world: &World) -> PathBuf {
    world.path(".local/state/squadrant")
}

fn start_hook(world: &World) -> Child {
    let mut hook = world.command(PROGRAM);
    hook.args(["guard", "--hook", "claude"]);
    hook.stdin(fs::File::open(world.home.join("input")).unwrap());
    hook.stdout(std::process::Stdio::null()).spawn().unwrap()
}

fn text_of(file: usize, round: usize) -> String {
    format!("file {file} in round {round}\n").repeat(400)
}

fn write_round(world: &World, round: usize) {
    for file in 0..30 {
        world.write(&format!("shop/{round}-{file}"), text_of(file, round));
    }
}

/// Removes the files, and brings back those that are listed. Returns their number.
fn assert_listed_copies_are_whole(world: &World) -> usize {
    world.by_hand("git clean -qf");
    let paths = column(&world.run("recover --json").quiet().rows(), "path");
    world.recover();
    for path in &paths {
        let (round, file) = path.split_once('-').unwrap();
        let expected = text_of(file.parse().unwrap(), round.parse().unwrap());
        assert!(
            fs::read_to_string(world.shop.join(path)).unwrap() == expected,
            "{path}"
        );
    }
    paths.len()
}

#[test]
fn only_a_hook_before_a_call_that_may_write_makes_a_copy() {
    let world = World::with_commit(&["cart"]);
    world.by_hand("echo work >>cart");
    world.hook("ls -l; git status | grep cart");
    world.hook_with("SQUADRANT_KEEP=0", "make");
    for arguments in ["guard --command 'rm cart'", "recover", "changes", "doctor"] {
        world.run(arguments);
    }
    assert!(!folder(&world).exists());
    world.hook_with("XDG_STATE_HOME=~/state", "make");
    assert!(!folder(&world).exists() && world.path("state/squadrant").exists());
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn copies_are_private_and_equal_contents_are_kept_once() {
    let world = World::with_commit(&["cart"]);
    world.by_hand("echo work | tee cart copy");
    world.hook_with("umask 0;", "make");
    world.hook("make");
    let open =
        "cd ~/.local/state; find squadrant -perm -g=r -o -perm -o=r -o -perm -g=x -o -perm -o=x";
    assert_eq!(world.sh(open).quiet().stdout, "");
    assert_eq!(
        fs::read_dir(folder(&world).join("v1/contents"))
            .unwrap()
            .count(),
        1
    );
    assert!(
        world
            .run("doctor")
            .stdout
            .contains("in ~/.local/state/squadrant, which can be written")
    );
}

#[test]
fn work_of_which_no_copy_can_be_kept_stops_only_a_call_that_destroys_it() {
    let world = World::with_commit(&["cart"]);
    world.by_hand("echo work >>cart");
    fs::File::create(world.shop.join("data"))
        .unwrap()
        .set_len(17 << 20)
        .unwrap();
    assert!(!is_stop(&world.hook("rm cart")));
    let reply = world.hook("rm data");
    assert!(is_stop(&reply) && reply.contains("over 16 MiB"), "{reply}");

    world.by_hand("rm -r ~/.local/state; touch ~/.local/state");
    assert!(is_stop(&world.hook("rm cart")));
    assert_eq!(world.hook("make"), "");
    assert!(world.run("doctor").stdout.contains("can't be written"));
}

#[test]
fn forty_hooks_at_once_leave_whole_copies() {
    let world = World::with_commit(&["cart"]);
    world.hook_input("unknown", "make");
    write_round(&world, 0);
    let hooks: Vec<_> = (0..40).map(|_| start_hook(&world)).collect();
    for mut hook in hooks {
        assert!(hook.wait().unwrap().success());
    }
    // On a slow machine all forty may have run out of time.
    world.hook("make");
    assert_eq!(assert_listed_copies_are_whole(&world), 30);
}

#[test]
fn hooks_that_are_killed_spoil_no_copy() {
    let world = World::with_commit(&["cart"]);
    let mut random = fastrand::Rng::with_seed(1);
    write_round(&world, 0);
    let began = std::time::Instant::now();
    world.hook("make");
    let usual = began.elapsed().as_micros() as u64;
    for round in 1..30 {
        write_round(&world, round);
        let mut hook = start_hook(&world);
        std::thread::sleep(Duration::from_micros(random.u64(..usual * 2)));
        hook.kill().unwrap();
        hook.wait().unwrap();
    }
    assert!(assert_listed_copies_are_whole(&world) >= 30);
}

/// A limit on the size of files stands in for a full disk: a write fails in its middle.
#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_write_that_fails_spoils_no_copy_and_blocks_no_call() {
    let world = World::with_commit(&["cart"]);
    write_round(&world, 0);
    world.hook("make");
    for (round, blocks) in [(1, 0), (2, 4), (3, 12), (4, 20)] {
        write_round(&world, round);
        let limit = format!("trap '' XFSZ; ulimit -f {blocks};");
        assert_eq!(world.hook_with(&limit, "make"), "");
    }
    assert!(is_stop(
        &world.hook_with("trap '' XFSZ; ulimit -f 0;", "rm 4-0")
    ));
    assert_eq!(
        fs::read_dir(folder(&world).join("v1/partial"))
            .unwrap()
            .count(),
        0
    );
    world.hook("make");
    assert_eq!(assert_listed_copies_are_whole(&world), 150);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_damaged_copy_is_named_and_never_given_out() {
    let world = World::with_commit(&["cart"]);
    world.by_hand("echo work >new");
    world.hook("make");
    world.by_hand(
        "rm new; for copy in ~/.local/state/squadrant/v1/contents/*; do echo ruin >$copy; done",
    );
    let outcome = world.run("recover --patch").says("damaged");
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_folder_of_an_unknown_format_is_left_alone() {
    let world = World::with_commit(&["cart"]);
    let later = world.write(".local/state/squadrant/v2/contents/a", "later");
    age_file(&later, 400 * 86_400);
    world.by_hand("echo work >new");
    world.hook("make");
    assert!(later.exists());
    world.run("recover").says("need a newer squadrant");
}

/// `samples/v1` is what the first release with copies wrote. It must never change.
#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_sample_of_format_1_opens_whole() {
    let world = World::with_commit(&["cart"]);
    let sample = Path::new(ROOT).join("tests/cli/samples/v1");
    fs::create_dir_all(folder(&world)).unwrap();
    let sample = shlex::try_quote(sample.to_str().unwrap()).unwrap();
    world.by_hand(&format!("cp -R {sample} ~/.local/state/squadrant/"));
    let recover = |arguments: &str| {
        world
            .run(&format!("recover --since 2026-01-01 {arguments}"))
            .exits(0)
    };
    let rows = recover("/tmp/squadrant-sample --json").rows();
    assert_eq!(
        column(&rows, "call"),
        ["rm -r ../notes", "sh ../wipe", "sh ../wipe"]
    );
    for (path, text) in [
        ("notes/plan", "a plan\n"),
        ("shop/100% é", "new\n"),
        ("shop/cart", "old\nsecond draft\n"),
    ] {
        assert_eq!(
            recover(&format!("--print '/tmp/squadrant-sample/{path}'")).stdout,
            text
        );
    }
}
