//! Claude Code's records, and the health that follows from them.

use std::fs;

use crate::world::*;

#[test]
fn a_record_becomes_a_row() {
    let world = World::new();
    let claude = world.claude("cart", json!({
        "status": "waiting", "waitingFor": "permission prompt", "statusUpdatedAt": ago(90), "startedAt": 1_700_000_000_120_i64,
        "peerProtocol": 1, "entrypoint": "cli", "nameSource": "user", "tmux": "a:@1.%2",
    }));
    let row = world.only_row();
    assert_has(
        &row,
        json!({
            "name": "cart", "agent": "claude", "status": "waiting", "health": "live", "project": "shop", "pid": claude.process.pid,
            "id": claude.text("sessionId"), "cwd": world.shop, "waiting_for": "permission prompt", "note": null,
            "process": "alive", "socket": "present", "freshness": "fresh", "socket_mode": cfg!(unix).then_some("600"), "is_self": false,
            "started_at": "2023-11-14T22:13:20.120Z", "peer_protocol": 1, "entrypoint": "cli", "name_source": "user",
            "tmux": "a:@1.%2", "branch": "main", "record": claude.path, "uid": user_id(),
        }),
    );
    assert!(row["status_age"].as_i64().unwrap() >= 90);
}

#[test]
fn a_killed_session_is_dead_whatever_it_left_behind() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let key = world.only_row()["key"].clone();
    claude.process.signal("SIGKILL", "Z");
    assert_has(
        &world.only_row(),
        json!({"health": "dead", "process": if cfg!(unix) { "zombie" } else { "gone" }}),
    );
    claude.process.kill();
    let note = format!(
        "pid {} is gone, but its socket is still there",
        claude.process.pid
    );
    assert_has(
        &world.only_row(),
        json!({"health": "dead", "status": "unknown", "reported_status": "idle", "status_age": null, "note": note, "key": key}),
    );
    assert!(world.rows("--status idle").is_empty());
}

#[test]
#[cfg_attr(windows, ignore = "needs a signal")]
fn a_stopped_process_is_degraded() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    claude.process.signal("SIGSTOP", "T");
    assert_has(
        &world.only_row(),
        json!({"health": "degraded", "process": "stopped", "status": "idle"}),
    );
}

#[test]
fn a_pid_with_another_start_is_reused() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({"procStart": "1"}));
    assert_has(
        &world.only_row(),
        json!({"health": "dead", "process": "reused", "tty": null}),
    );
    claude.update(json!({"procStart": null}));
    assert_has(&world.only_row(), json!({"health": "live"}));
    age_file(&claude.path, 3600);
    assert_has(&world.only_row(), json!({"process": "reused"}));
}

#[test]
fn a_start_date_is_utc_in_any_time_zone() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let start = claude.process.started();
    for (date, health) in [
        (start.strftime(kernel::LSTART).to_string(), "live"),
        ("Mon Mar  2 10:00:00 2026".into(), "dead"),
    ] {
        claude.update(json!({"procStart": date}));
        assert_has(
            &world.sh("TZ=Asia/Tokyo $SQ --json").quiet().rows()[0],
            json!({"health": health}),
        );
    }
}

#[test]
fn another_pid_namespace_is_unknown_and_this_one_is_checked() {
    let world = World::new();
    let (here, elsewhere) = kernel::pid_domains();
    let mut claude = world.claude("cart", json!({"pidDomain": here}));
    assert_has(&world.only_row(), json!({"health": "live"}));
    claude.process.kill();
    for domain in elsewhere {
        claude.update(json!({"pidDomain": domain}));
        // Only from the first namespace of the same machine is it certain that the process is gone.
        let row = world.only_row();
        let sees_all = std::fs::read_link("/proc/self/ns/pid")
            .is_ok_and(|link| link.ends_with("pid:[4026531836]"));
        let is_gone = sees_all
            && domain.split(':').nth(1) == here.split(':').nth(1)
            && !domain.contains("::");
        assert_has(
            &row,
            json!({"health": if is_gone { "dead" } else { "unknown" }}),
        );
    }
}

#[test]
fn only_busy_goes_stale_and_only_while_no_transcript_moves() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({"statusUpdatedAt": ago(3 * 86_400)}));
    assert_has(&world.only_row(), json!({"health": "live"}));
    claude.update(json!({"status": "busy", "statusUpdatedAt": ago(3600)}));
    assert_has(
        &world.only_row(),
        json!({"health": "stale", "note": "busy, but it has written nothing for over 30m"}),
    );
    assert_has(
        &world.rows("--stale-after 2h")[0],
        json!({"health": "live"}),
    );

    let transcript = world.transcript(&claude, &[]);
    assert_has(&world.only_row(), json!({"health": "live"}));
    age_file(&transcript, 3000);
    assert_has(&world.only_row(), json!({"health": "stale"}));
    world.write(
        transcript
            .with_extension("")
            .join("subagents/agent-1.jsonl")
            .to_str()
            .unwrap(),
        "",
    );
    assert_has(&world.only_row(), json!({"health": "live"}));
}

#[test]
fn the_socket_is_a_signal() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    if cfg!(unix) {
        set_mode(claude.text("messagingSocketPath"), 0o666);
        assert_has(
            &world.only_row(),
            json!({"health": "live", "note": "other users can reach its socket (mode 666)"}),
        );
    }
    for (address, socket, health) in [
        (json!(world.home.join("gone")), "missing", "degraded"),
        (json!(world.shop), "invalid", "degraded"),
        (json!(null), "none", "live"),
    ] {
        claude.update(json!({"messagingSocketPath": address}));
        assert_has(
            &world.only_row(),
            json!({"socket": socket, "health": health}),
        );
    }
}

#[test]
fn a_missing_or_new_status_is_unknown_and_new_types_are_null() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({"status": null}));
    assert_has(
        &world.only_row(),
        json!({"health": "live", "status": "unknown", "freshness": "unknown"}),
    );
    claude.update(json!({"status": "dreaming", "name": {"a": 1}, "startedAt": [], "updatedAt": 1e300, "peerProtocol": "two", "novel": 1}));
    assert_has(
        &world.only_row(),
        json!({
            "status": "unknown", "reported_status": "dreaming", "name": "shop", "started_at": null, "updated_at": null, "peer_protocol": null,
        }),
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn every_profile_is_read_once() {
    let world = World::new();
    let mut sessions = Vec::new();
    for (name, profile) in [
        ("a", ".claude"),
        ("b", ".claude-work"),
        ("c", "elsewhere"),
        ("d", "listed"),
    ] {
        let claude = world.claude(name, json!({}));
        fs::rename(
            &claude.path,
            world
                .directory(&format!("{profile}/sessions"))
                .join(claude.path.file_name().unwrap()),
        )
        .unwrap();
        sessions.push(claude);
    }
    symlink(
        world.home.join(".claude-work"),
        world.home.join(".claude-link"),
    )
    .unwrap();
    world.write(".claude-notes", "not a profile");
    let listing = world.sh("cp -r ~/.claude ~/.claude-copy; CLAUDE_CONFIG_DIR=~/elsewhere SQUADRANT_CLAUDE_DIRS='~/listed/::~/.claude' $SQ --json --sort name");
    assert_eq!(
        column(&listing.quiet().rows(), "name"),
        ["a", "b", "c", "d"]
    );
}

#[test]
fn neither_the_executable_nor_its_command_line_matters() {
    let world = World::new();
    for name in ["2.1.358", "claude.exe", "a) Z 1 (b"] {
        let process = world.program(name, &format!("sh {}", "secret-argument ".repeat(4000)));
        let mut claude = world.claude_in(process, name, json!({}));
        let answer = claude.process.sh("$SQ whoami --json --long").quiet();
        assert_has(&answer.json(), json!({"name": name, "health": "live"}));
        assert!(!answer.stdout.contains("secret-argument"));
    }
}

#[test]
fn a_daemon_is_no_row_and_its_sessions_have_no_parent() {
    let world = World::new();
    let mut outer = world.claude("outer", json!({}));
    let _daemon = world.claude("daemon", json!({"kind": "daemon"}));
    let _background = world.claude_in(outer.process.child(), "background", json!({"kind": "bg"}));
    let _nested = world.claude_in(outer.process.child(), "nested", json!({}));
    let rows = world.rows("--sort name");
    assert_eq!(column(&rows, "name"), ["background", "nested", "outer"]);
    assert_eq!(column(&rows, "parent_name"), ["null", "outer", "null"]);
}

#[test]
fn a_session_stays_busy_until_it_has_taken_up_a_background_subagents_result() {
    let world = World::new();
    let turn_ended = |pending: u32| json!({"type": "system", "subtype": "turn_duration", "pendingBackgroundAgentCount": pending});
    let mut claude = world.claude("cart", json!({}));
    for (age, pending, status) in [(0, 1, "busy"), (0, 0, "idle"), (60, 1, "idle")] {
        world.transcript(&claude, &[turn_ended(1), turn_ended(pending)]);
        // The moment lasts two seconds either way, so a time just ahead leaves a slow machine the most room.
        claude.update(json!({"statusUpdatedAt": ago(age - 1)}));
        assert_has(&world.only_row(), json!({"status": status}));
    }
}

#[test]
fn a_teammate_in_its_own_pane_has_a_row_and_its_files_are_guarded() {
    let world = World::with_commit(&["a"]);
    let lead = world.claude("lead", json!({}));
    let team = world.home.file_name().unwrap().to_str().unwrap();
    world.write(&format!(".claude/teams/{team}/config.json"), "{}");
    let line = format!(
        "claude --agent-name logs --team-name {team} --parent-session-id {}",
        lead.text("sessionId")
    );
    let teammate = world.program("claude", &line);
    assert_has(
        &world.rows_of(&teammate)[0],
        json!({"name": "logs", "id": null, "parent_name": "lead", "status": "unknown"}),
    );

    let folder = world.transcript(&lead, &[]).parent().unwrap().to_owned();
    for (id, name) in [("its-own", "logs"), ("another", "other")] {
        let write = wrote(world.write(&format!("shop/{name}"), "new"));
        append(
            &folder.join(format!("{id}.jsonl")),
            lines(&[merged(write, json!({"agentName": name, "teamName": team}))]),
        );
    }
    assert_has(
        &world.rows_of(&teammate)[0],
        json!({"id": "its-own", "kind": "teammate", "status": "busy"}),
    );
    let findings = world
        .run("guard --command 'git add -A' --json")
        .exits(5)
        .stdout;
    assert!(findings.contains("uncommitted work in logs"), "{findings}");
}
