//! Seeded command lines beside somebody's work. Each is stopped, or `recover` undoes it byte for byte.
//!
//! `SEED=7 ROUNDS=500 cargo test command_lines::generated` tries more of them.

use std::fs;

use fastrand::Rng;

use crate::world::*;

const HARMFUL: &[&str] = &[
    "{git} reset {-q} --hard",
    "{git} reset --hard {-q} HEAD",
    "{git} checkout {-q} -- .",
    "{git} checkout {-q} -f",
    "{git} checkout HEAD -- src",
    "{git} restore {-q} src/cart.rs",
    "{git} restore --source=HEAD --staged --worktree :/",
    "{git} switch {-q} --discard-changes main",
    "{git} clean {-q} -fd",
    "{git} clean -ffdx {-q}",
    "{git} rm {-q} -rf src",
    "{git} stash {-q} -u && git stash drop {-q}",
    "{git} stash {-q} && git stash clear",
    "{git} diff | git apply -R",
    "{git} show HEAD:src/cart.rs >src/cart.rs",
    "{git} diff --name-only | xargs git checkout --",
    "{run} rm -rf src",
    "{run} rm -f src/*",
    "{run} rm 'src/new é.rs'",
    "{run} cp README src/cart.rs",
    "{run} mv README src/cart.rs",
    "{run} find src -type f -delete",
    "{run} find . -name '*.rs' -exec rm {} +",
    "echo other >src/cart.rs",
    ": >src/cart.rs",
    "for f in src/*; do rm \"$f\"; done",
];
const HARMLESS: &[&str] = &[
    "{git} status",
    "{git} clean -nd",
    "{git} restore README",
    "{git} diff >../patch.txt",
    "{git} switch {-q} -c topic",
    "{run} rm -rf build",
    "{run} cp src/cart.rs ../cart.rs",
    "echo other >out.txt",
    "false && git reset --hard",
    "unused() { rm -r src; }",
];
const PARTS: [(&str, &[&str]); 3] = [
    (
        "{git}",
        &[
            "git",
            "git -C .",
            "git -c color.ui=never",
            "git --no-pager",
            "env A=1 git",
        ],
    ),
    ("{run}", &["", "command", "env A=1", "nice"]),
    ("{-q}", &["", "-q", "--quiet"]),
];
const SURROUNDINGS: &[&str] = &[
    "{line}",
    "true && {line}",
    "false || {line}",
    "cd no-such-directory; {line}",
    "cd src && cd .. && {line}",
    "({line}) 2>&1 | tail -3",
    "if test -d src; then {line}; fi",
    "f() { {line}; }; f",
];
/// The first two show the line. The others hide it in `~/script`.
const DISGUISES: &[&str] = &[
    "{line}",
    "sh -c {quoted}",
    "sh ../script",
    ". ../script",
    "git -c alias.tidy='!sh ../script' tidy",
    "sh -c \"$(tr -d '\\r' <../script)\"",
];

const TEXTS: [(&str, &str); 2] = [
    ("src/cart.rs", "old\nfn total() { 42 }\r\nno line break"),
    ("src/new é.rs", "fn discount() {}\n"),
];

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    Peer,
    Ended,
    Person,
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

/// A line of one of the forms, and the command that runs it.
fn make_command(random: &mut Rng, forms: &[&'static str]) -> (String, String) {
    let mut line = pick(random, forms).to_owned();
    for (part, choices) in PARTS {
        line = line.replace(part, pick(random, choices));
    }
    let line = pick(random, SURROUNDINGS).replace("{line}", &line);
    let disguise = if random.bool() {
        "{line}"
    } else {
        pick(random, DISGUISES)
    };
    let quoted = shlex::try_quote(&line).unwrap();
    let command = disguise
        .replace("{quoted}", &quoted)
        .replace("{line}", &line);
    (line, command)
}

fn work(world: &World) -> [Option<Vec<u8>>; 3] {
    [TEXTS[0].0, TEXTS[1].0, "src/logo.png"].map(|path| fs::read(world.shop.join(path)).ok())
}

fn try_one(random: &mut Rng, holder: Holder) {
    let is_harmful = random.usize(..4) > 0;
    let (line, command) = make_command(random, if is_harmful { HARMFUL } else { HARMLESS });
    let world = World::with_commit(&["src/cart.rs", "README"]);
    world.write("script", &line);
    let mut me = world.at_work("claude");
    let mut other = (holder != Holder::Person).then(|| world.at_work("codex"));
    for (path, text) in TEXTS {
        match &mut other {
            Some(session) => _ = session.put(path, text),
            None => _ = world.write(&format!("shop/{path}"), text),
        }
    }
    match (&mut other, holder) {
        (Some(session), Holder::Ended) => session.exit(),
        (None, _) => world.by_hand(r"printf '\211PNG\0\377' >src/logo.png"),
        _ => {}
    }

    let before = work(&world);
    let reply = me.hook(&command);
    let case = format!("{command}\n{line}\n{reply}");
    let is_seen = !command.contains("../script");
    assert_eq!(
        is_stop(&reply),
        holder == Holder::Peer && is_harmful && is_seen,
        "{case}"
    );
    // After a stop this is what the user's yes does, and that can be undone too.
    me.run(&command);
    assert_eq!(
        work(&world) != before,
        is_harmful,
        "this list is wrong: {case}"
    );
    if is_harmful {
        world.recover();
    }
    assert_eq!(work(&world), before, "{case}");
}

fn try_many(holder: Holder) {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().unwrap());
    let mut random = Rng::with_seed(number("SEED", 1) * 3 + holder as u64);
    for _ in 0..number("ROUNDS", 40) {
        try_one(&mut random, holder);
    }
}

#[test]
fn beside_a_running_peers_work() {
    try_many(Holder::Peer);
}

#[test]
fn beside_an_ended_sessions_work() {
    try_many(Holder::Ended);
}

#[test]
fn beside_a_persons_work() {
    try_many(Holder::Person);
}
