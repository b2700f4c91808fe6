//! Filters, order and selectors.

use crate::world::*;

fn crowd(world: &World) -> [Claude; 4] {
    let mut sessions = [
        world.claude("a", json!({"status": "busy", "startedAt": ago(10), "peerProtocol": 2})),
        world.claude(
            "b",
            json!({"status": "waiting", "startedAt": ago(20), "cwd": world.directory("shop/src")}),
        ),
        world.claude(
            "c",
            json!({"cwd": world.directory("Été"), "messagingSocketPath": rooted("/gone"), "peerProtocol": 10}),
        ),
        world.claude("d", json!({"cwd": world.directory("api")})),
    ];
    sessions[3].process.kill();
    sessions
}

#[test]
fn values_are_ored_and_filters_anded() {
    let world = World::new();
    let _crowd = crowd(&world);
    for (filters, names) in [
        ("--status BUSY,idle", "ac"),
        ("--status busy --status waiting", "ab"),
        ("--status busy,idle --project SHOP", "a"),
        ("--project été --project api", "cd"),
        ("--live-only", "ab"),
        ("--live-only --health dead", "abd"),
        ("--running", "abc"),
        ("--agent Claude,pi", "abcd"),
        ("--agent codex", ""),
        ("--cwd src", "b"),
        ("--cwd .", "ab"),
        ("--cwd ../sho", ""),
    ] {
        assert_eq!(world.names(filters).concat(), names, "{filters}");
    }
}

#[test]
fn running_comes_first_and_nulls_sort_last() {
    let world = World::new();
    let _crowd = crowd(&world);
    for (sort, names) in [
        ("", "bacd"),
        ("--sort -name", "dcba"),
        ("--sort peer_protocol,-name", "acdb"),
        ("--sort=-peer_protocol,name", "cabd"),
    ] {
        assert_eq!(column(&world.rows(sort), "name").concat(), names, "{sort}");
    }
}

#[test]
fn an_unknown_value_lists_the_valid_ones() {
    let world = World::new();
    for (flags, valid) in [
        ("--status asleep", "idle, busy"),
        ("--health ok", "live, stale"),
        ("--agent clod", "claude, codex"),
        ("-o nonsense", "name, agent"),
        ("--sort via", "name, agent"),
    ] {
        world.run(flags).fails(2, valid);
    }
    world.run("--agent cursor --json").quiet();
}

#[test]
fn a_selector_is_exact_before_it_is_a_prefix() {
    let world = World::new();
    let first = world.claude("cart", json!({"sessionId": "abcd-1111"}));
    let _second = world.claude("abcd", json!({"sessionId": "ffff-2222"}));
    let key = world
        .run("show cart -o key --tsv --no-header")
        .quiet()
        .stdout;
    for (selector, name) in [
        ("abcd-1111", "cart"),
        ("abcd-", "cart"),
        (&first.process.pid.to_string(), "cart"),
        (key.trim(), "cart"),
        ("abcd", "abcd"),
        ("ffff", "abcd"),
    ] {
        assert_has(
            &world.run(&format!("show {selector} --json")).quiet().json(),
            json!({"name": name, "branch": "main"}),
        );
    }
    world.run("show fff").fails(1, "no session matches 'fff'");
    world
        .run("show cart --status busy")
        .fails(1, "no session matches");
}

#[test]
fn a_restarted_session_outranks_its_leftover() {
    let world = World::new();
    let mut old = world.claude("old", json!({"sessionId": "same"}));
    old.process.kill();
    let _new = world.claude("new", json!({"sessionId": "same"}));
    assert_eq!(column(&world.rows(""), "health"), ["live", "dead"]);
    assert_has(
        &world.run("show same --json").quiet().json(),
        json!({"name": "new", "note": null}),
    );
    assert_has(
        &world.run("show old --json").exits(4).json(),
        json!({"health": "dead"}),
    );
}

#[test]
fn one_id_in_two_terminals_is_two_rows_and_ambiguous() {
    let world = World::new();
    let sessions = ["a", "b"].map(|name| world.claude(name, json!({"sessionId": "same"})));
    let rows = world.rows("--sort name");
    assert_eq!(
        column(&rows, "note"),
        [1, 0].map(|other| format!("its id is shared with pid {}", sessions[other].process.pid))
    );
    let keys = column(&rows, "key");
    world.run("show same").says(&keys[0]).fails(3, &keys[1]);
}

#[test]
fn sources_lists_every_place_even_on_an_empty_machine() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    let sources = world.run("sources --json").quiet().rows();
    let mut names = column(&sources, "source");
    names.dedup();
    assert_eq!(
        names.join(" "),
        "claude codex opencode gemini pi autohand copilot qwen vibe kimi kilo \
 grok cline antigravity cursor amp droid auggie kiro goose crush aider wolfpack squadrant"
    );
    assert_has(
        &sources[0],
        json!({"state": "ok", "sessions": 1, "statuses": ["idle", "busy", "shell", "waiting"]}),
    );
    assert_has(
        &sources[1],
        json!({"state": "absent", "path": world.home.join(".codex"), "statuses": ["idle", "busy", "waiting"]}),
    );
}

#[test]
fn lists_may_have_spaces_and_failed_is_a_status() {
    let world = World::new();
    let claudes = [("a", "idle"), ("b", "busy"), ("c", "idle")]
        .map(|(name, status)| world.claude(name, json!({"status": status})));
    let failure = json!({"type": "assistant", "isApiErrorMessage": true, "message": {"content": "overloaded"}});
    world.transcript(&claudes[2], &[failure]);
    assert_eq!(world.names("--status failed"), ["c"]);
    assert_eq!(world.names("--status 'busy, failed'"), ["b", "c"]);
    assert_eq!(
        world
            .run("--status busy -o 'name, status' --csv")
            .quiet()
            .stdout,
        "name,status\nb,busy\n"
    );
}

#[test]
fn a_flag_that_would_do_nothing_is_refused_and_a_slip_gets_a_suggestion() {
    let world = World::new();
    for arguments in [
        "show a --sort name",
        "summary --tree",
        "whoami --sort name",
        "history --tree",
        "--tree --json",
    ] {
        world.run(arguments).exits(2);
    }
    world.run("-o stauts").fails(2, "did you mean status");
}
