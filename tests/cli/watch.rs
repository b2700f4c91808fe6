//! `watch`.

use std::fs;
use std::io::{Seek, Write};

use crate::scripts::failure;
use crate::world::*;

#[track_caller]
fn expect(watch: &Stream, kind: &str, name: &str, adds: Value) -> Value {
    let event = watch.change();
    assert_has(
        &event,
        merged(adds, json!({"type": format!("session_peer_{kind}")})),
    );
    assert_eq!(event["peer"]["name"], name, "{event}");
    event
}

#[test]
fn a_session_joins_changes_and_leaves() {
    let world = World::new();
    let mut first = world.claude("first", json!({}));
    let watch = world.spawn("watch --json");
    expect(&watch, "joined", "first", json!({"reason": "initial"}));

    first.update(json!({"updatedAt": ago(-5), "statusUpdatedAt": ago(50)}));
    let second = world.claude("second", json!({}));
    expect(&watch, "joined", "second", json!({"reason": "started"}));
    first.update(json!({"status": "busy"}));
    let update = expect(
        &watch,
        "updated",
        "first",
        json!({"changed": ["status", "reported_status"]}),
    );
    assert_eq!(
        (&update["previous"]["status"], &update["peer"]["status"]),
        (&json!("idle"), &json!("busy"))
    );
    world.transcript(&first, &[wrote(world.shop.join("a"))]);
    eventually(|| (watch.change()["peer"]["paths_written"] == json!(["a"])).then_some(()));

    fs::remove_file(&second.path).unwrap();
    expect(&watch, "left", "second", json!({"reason": "ended"}));
    first.process.kill();
    expect(&watch, "left", "first", json!({"reason": "died"}));
}

#[test]
fn filters_match_and_unmatch() {
    let world = World::new();
    let (_waiting, mut cart) = (
        world.claude("w", json!({"status": "waiting"})),
        world.claude("cart", json!({})),
    );
    let watch = world.spawn("watch --json --status waiting");
    expect(&watch, "joined", "w", json!({"reason": "initial"}));
    cart.update(json!({"status": "waiting"}));
    expect(&watch, "joined", "cart", json!({"reason": "matched"}));
    cart.update(json!({"status": "busy"}));
    expect(&watch, "left", "cart", json!({"reason": "unmatched"}));
}

#[test]
fn a_registry_may_appear_and_be_recreated() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "a", json!({}));
    let watch = world.spawn("watch --json");
    expect(&watch, "joined", "shop", json!({"reason": "initial"}));
    for name in ["first", "second"] {
        let _claude = world.claude(name, json!({}));
        expect(&watch, "joined", name, json!({"reason": "started"}));
        // Wine removes no folder while it is being listed.
        eventually(|| fs::remove_dir_all(world.home.join(".claude")).ok());
        expect(&watch, "left", name, json!({"reason": "ended"}));
    }
}

#[test]
fn a_broken_record_is_one_error_and_its_session_stays_until_it_dies() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({}));
    let watch = world.spawn("watch --json");
    watch.event();
    fs::write(&cart.path, "{").unwrap();
    assert_has(
        &watch.event(),
        json!({"type": "session_awareness_error", "path": cart.path, "recoverable": true}),
    );
    let _later = world.claude("later", json!({}));
    assert_has(
        &watch.event(),
        json!({"type": "session_peer_joined", "reason": "started"}),
    );
    cart.process.kill();
    assert_has(
        &watch.event(),
        json!({"type": "session_peer_left", "reason": "died"}),
    );
}

#[test]
fn thousands_of_torn_writes_give_no_departure_and_the_right_final_state() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({}));
    let watch = world.spawn("watch --json");
    watch.event();
    let file = fs::File::options().write(true).open(&cart.path).unwrap();
    for round in 0..5000 {
        let text = merged(
            cart.record.clone(),
            json!({"status": (["busy", "waiting"][round % 2])}),
        )
        .to_string();
        let (head, tail) = text.as_bytes().split_at(round % text.len());
        file.set_len(0).unwrap();
        (&file).rewind().unwrap();
        (&file).write_all(head).unwrap();
        std::thread::sleep(std::time::Duration::from_micros(100));
        (&file).write_all(tail).unwrap();
    }
    drop(file);
    cart.update(json!({"status": "shell"}));
    while expect(&watch, "updated", "cart", json!({}))["peer"]["status"] != "shell" {}
}

#[test]
fn peers_only_and_drift() {
    let world = World::new();
    let _sessions = [
        world.claude("far", json!({"cwd": world.repository("api")})),
        world.claude("near", json!({})),
    ];
    let [old, new] = ["a", "b"].map(|digit| digit.repeat(40));
    world.write(
        "shop/.git/packed-refs",
        format!("# pack-refs\n{old} refs/heads/main\n"),
    );
    let watch = world.spawn("watch --peers --json");
    expect(&watch, "joined", "near", json!({}));
    world.write("shop/.git/refs/heads/main", &new);
    assert_has(
        &watch.event(),
        json!({"type": "repo_drift", "previous": old, "current": new}),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a signal")]
fn it_ends_cleanly_on_ctrl_c_and_when_its_reader_leaves() {
    let world = World::new();
    let _claude = world.claude(
        "cart",
        json!({"status": "waiting", "waitingFor": "dialog open"}),
    );
    let mut watch = world.spawn("watch -o +status,branch");
    assert!(
        watch
            .line()
            .ends_with("joined   cart (claude)  ! waiting  dialog open; branch: main; initial")
    );
    send_signal(watch.child.id(), "SIGINT");
    assert_eq!(watch.code(), 0);

    let mut pipeline = world.spawn("watch --csv -o name | head -2");
    assert_eq!(pipeline.line(), "type,timestamp,detail,name");
    assert!(pipeline.line().ends_with("Z,initial,cart"));
    assert_eq!(pipeline.code(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_reader_may_pause_for_more_events_than_a_pipe_usually_holds() {
    let world = World::new();
    let _claudes: Vec<_> = (0..40)
        .map(|number| world.claude(&format!("s{number}"), json!({})))
        .collect();
    let template = format!("{{name}} {}", "x".repeat(2500));
    let mut command = world.command(env!("CARGO_BIN_EXE_squadrant"));
    let piped = std::process::Stdio::piped();
    let mut watch = command
        .args(["watch", "--template", &template])
        .stdout(piped)
        .spawn()
        .unwrap();
    // Nothing is read, so only a watch whose writes don't block gets to count all this as written.
    let written = || {
        let counts = std::fs::read_to_string(format!("/proc/{}/io", watch.id())).ok()?;
        counts
            .lines()
            .find_map(|line| line.strip_prefix("wchar: ")?.parse::<u64>().ok())
    };
    eventually(|| written().filter(|bytes| *bytes > 40 * 2500));
    watch.kill().unwrap();
    assert_eq!(
        watch
            .wait_with_output()
            .unwrap()
            .stdout
            .iter()
            .filter(|byte| **byte == b'\n')
            .count(),
        40
    );
}

#[test]
fn on_reports_only_those_transitions() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "busy"}));
    world.bait();
    let watch = world
        .spawn("watch --on waiting,finished,failed,died --template '{name} {transition} {error}'");
    assert!(watch.warning().contains(BAIT));
    let _new = world.claude("new", json!({"status": "waiting"}));
    assert_eq!(watch.line(), "new waiting ");
    cart.update(json!({"status": "idle"}));
    assert_eq!(watch.line(), "cart finished ");
    // A whole turn between two looks.
    world.transcript(&cart, &[failure()]);
    cart.update(json!({"promptedAt": ago(-1), "statusUpdatedAt": ago(-2)}));
    assert_eq!(watch.line(), "cart failed 429 Too many requests");
    cart.process.kill();
    assert!(watch.line().starts_with("cart died"));
}

#[test]
fn the_transition_is_the_last_field() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({}));
    let json = world.spawn("watch --json -o status");
    assert!(
        json.line()
            .ends_with(r#""reason":"initial","peer":{"status":"idle"},"transition":null}"#)
    );
    world.bait();
    let tsv = world.spawn("watch --tsv -o name --on waiting");
    assert_eq!(tsv.line(), "type\ttimestamp\tdetail\tname\ttransition");
    cart.update(json!({"status": "waiting"}));
    assert_has(
        &json.change(),
        json!({"changed": ["status"], "transition": "waiting"}),
    );
    assert!(tsv.line().ends_with("\t\tcart\twaiting"));
}

#[test]
fn a_line_for_people_has_the_project_and_always_a_change() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "dreaming"}));
    let watch = world.spawn("watch");
    assert!(
        watch
            .line()
            .ends_with("  shop  joined   cart (claude)  unknown  initial")
    );
    let witness = world.spawn("watch --json");
    witness.event();
    cart.update(json!({"status": "musing"}));
    assert_has(&witness.change(), json!({"changed": ["reported_status"]}));
    cart.update(json!({"status": "busy", "name": "basket"}));
    let line = watch.line();
    assert!(
        line.ends_with("updated  basket (claude)  busy  was unknown; was called cart"),
        "{line}"
    );
}
