//! Autohand's records, from a stand-in that writes as it does.

use crate::world::*;

#[test]
fn every_generation_of_the_record_is_read() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "s", json!({"status": "idle", "mode": "rpc"}));
    assert_has(
        &world.only_row(),
        json!({
            "agent": "autohand", "name": "shop", "status": "idle", "health": "live", "kind": "rpc", "model": "m1", "socket": "none",
            "context_left": 62.5, "message_count": 4, "total_tokens": 100, "phase": null, "paths_written": null,
        }),
    );

    let paths: Vec<_> = (0..30).map(|number| format!("src/{number}.ts")).collect();
    let activity = json!({"phase": "waiting_input", "instruction": "é".repeat(300), "command": "ls\x1b[2J", "pathsWritten": paths, "claims": ["./a", 7]});
    let communication = json!({"protocol": 1, "instanceId": "i", "alias": "builder", "endpoint": world.socket("peer.sock")});
    world.autohand(
        process.pid,
        "s",
        json!({"activity": activity, "communication": communication, "sessionTokensUsed": 900}),
    );
    assert_has(
        &world.only_row(),
        json!({
            "name": "builder", "status": "waiting", "reported_status": "working", "socket": "present", "peer_protocol": 1, "total_tokens": 900,
            "instruction": "é".repeat(199) + "…", "command": "ls", "paths_written": paths[..20], "claims": ["a"],
        }),
    );

    world.autohand(
        process.pid,
        "s",
        json!({"activity": "new", "communication": [], "contextPercent": 900, "updatedAt": "lately"}),
    );
    assert_has(
        &world.only_row(),
        json!({"status": "busy", "context_left": null, "updated_at": null, "freshness": "unknown"}),
    );
}

#[test]
fn a_missed_heartbeat_is_stale_and_no_peer_and_the_file_stays() {
    let world = World::new();
    let mut process = world.process();
    let path = world.autohand(process.pid, "s", json!({"updatedAt": iso(120)}));
    assert_has(
        &world.only_row(),
        json!({"health": "stale", "note": "no heartbeat for 2m"}),
    );
    assert!(world.run("peers --json").quiet().rows().is_empty());
    process.kill();
    assert_has(&world.only_row(), json!({"health": "dead"}));
    assert!(path.exists());
    let moved = world.sh("mv ~/.autohand ~/moved; AUTOHAND_HOME=~/moved $SQ --json");
    assert_eq!(moved.quiet().rows().len(), 1);
}

#[test]
fn a_pid_that_would_signal_a_group_is_not_checked() {
    let world = World::new();
    for pid in [json!(0), json!(-1), json!(4_294_967_297_i64), json!("1")] {
        world.autohand(1, "s", json!({"pid": pid}));
        assert_has(&world.only_row(), json!({"pid": null, "health": "unknown"}));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_writer_that_rewrites_in_place_never_looks_like_a_departure() {
    let world = World::new();
    let mut agent = world.process();
    let path = world.autohand(agent.pid, "s", json!({}));
    let watch = world.spawn("watch --json -o key,status,message_count");
    assert_has(&watch.event(), json!({"reason": "initial"}));
    // Each redirection empties the file before it is written again.
    let rewrite = format!(
        "r=$(cat {0}); i=0; while [ $i -lt 3000 ]; do echo \"$r\" >{0}; i=$((i+1)); done",
        path.display()
    );
    agent.sh(&rewrite).quiet();
    world.autohand(agent.pid, "s", json!({"status": "idle", "messageCount": 5}));
    assert_has(
        &watch.change(),
        json!({"type": "session_peer_updated", "changed": ["status", "message_count"]}),
    );
}
