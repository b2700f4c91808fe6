//! `peers`, `guard` and the hook.

use std::path::Path;

use jiff::Timestamp;

use crate::world::*;

fn kinds(outcome: Outcome) -> Vec<String> {
    column(&outcome.rows(), "kind")
        .into_iter()
        .filter(|kind| kind != "peer_present")
        .collect()
}

fn writer(world: &World, status: &str) -> Claude {
    let claude = world.claude("writer", json!({"status": status}));
    world.transcript(&claude, &[wrote(world.write("shop/src/cart.rs", "theirs"))]);
    claude
}

fn hook(world: &World, prefix: &str, flags: &str, fields: Value) -> Outcome {
    let edit = json!({"hook_event_name": "PreToolUse", "session_id": "me", "cwd": world.shop, "tool_name": "Edit", "tool_input": {"file_path": "src/cart.rs"}});
    world.write("input", merged(edit, fields).to_string());
    world.sh(&format!(
        "cd /; {prefix} $SQ guard --hook claude {flags} <~/input"
    ))
}

#[test]
fn the_root_covers_every_file_however_it_is_spelled() {
    let world = World::new();
    let _writer = writer(&world, "idle");
    for root in ["/", "//", "/.", "/./"] {
        assert_eq!(
            kinds(world.run(&format!("guard {root} --json"))),
            ["file_collision"],
            "{root}"
        );
    }
}

#[test]
fn peers_are_the_others_in_this_working_tree() {
    let world = World::new();
    let at = |name: &str, cwd| world.claude(name, json!({"cwd": cwd}));
    let (mut own, mut dead) = (
        at("own", world.shop.clone()),
        at("dead", world.shop.clone()),
    );
    dead.process.kill();
    let _others = [
        at("below", world.directory("shop/src")),
        at("linked", world.worktree("shop/.worktrees/w", "w")),
        at("far", world.repository("api")),
        at("plain", world.directory("notes")),
        at("under-plain", world.directory("notes/a")),
    ];
    for (script, names) in [
        ("$SQ peers", vec!["below"]),
        ("$SQ peers --repo", vec!["below", "linked"]),
        ("cd ~/notes; $SQ peers", vec!["plain"]),
    ] {
        let rows = own
            .process
            .sh(&format!("{script} --json --sort name"))
            .quiet()
            .rows();
        assert_eq!(column(&rows, "name"), names);
        assert!(rows[0].get("paths_written").is_some() && rows[0].get("branch").is_none());
    }
}

#[test]
fn each_tier_adds_to_the_one_before() {
    let world = World::new();
    let mut peer = writer(&world, "busy");
    let guard = |flags: &str| {
        world.run(&format!(
            "guard src/cart.rs other.rs --command 'git tag v1' --json {flags}"
        ))
    };
    assert_eq!(
        column(&guard("--tier passive").quiet().rows(), "kind"),
        ["peer_present"]
    );
    assert_eq!(kinds(guard("").quiet()), ["git_mutation", "file_collision"]);
    assert_eq!(
        kinds(guard("--tier coordinate --yes").quiet()),
        ["git_mutation", "file_collision", "claim_conflict"]
    );
    assert_has(
        &guard("--tier coordinate").exits(5).rows()[3],
        json!({"path": "src/cart.rs", "peer": "writer"}),
    );
    guard("--fail-on git_mutation").exits(5);
    world
        .sh("SQUADRANT_AWARENESS=Coordinate $SQ guard src/cart.rs")
        .exits(5);
    world
        .sh("SQUADRANT_AWARENESS=loud $SQ guard")
        .fails(2, "passive, warn, coordinate");

    peer.update(json!({"pidDomain": "elsewhere"}));
    guard("--tier coordinate").exits(0);
    peer.update(json!({"pidDomain": null, "status": "idle"}));
    guard("--tier coordinate").exits(0);
    peer.process.kill();
    assert!(guard("--tier coordinate").quiet().rows().is_empty());
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn paths_are_compared_resolved_and_before_the_clamp() {
    let world = World::new();
    let process = world.process();
    let written: Vec<_> = (0..30).map(|number| format!("src/{number}")).collect();
    world.autohand(
        process.pid,
        "a",
        json!({"activity": {"pathsWritten": written, "claims": ["src/claimed"]}}),
    );
    world.write("shop/src/29", "");
    symlink(world.directory("shop/src"), world.home.join("link")).unwrap();
    symlink("src/29", world.shop.join("dangling")).unwrap();
    for path in [
        "./src//29",
        "new/../src/29",
        "~/link/29",
        "~/link/../src/29",
        "dangling",
    ] {
        assert_eq!(
            kinds(world.run(&format!("guard {path} --tier coordinate --json"))),
            ["file_collision"],
            "{path}"
        );
    }
    assert_eq!(
        kinds(
            world
                .sh("cd /; $SQ guard ~/shop/src/claimed --tier coordinate --json")
                .exits(5)
        ),
        ["claim_conflict"]
    );
}

#[test]
fn git_in_another_repository_is_judged_by_its_peers() {
    let world = World::new();
    let _peer = world.claude("far", json!({"cwd": world.repository("api")}));
    for (command, found) in [
        ("git commit", 0),
        ("git -C ../api commit", 1),
        ("cd ~/api && sudo git stash", 1),
        ("git -C ../api log", 0),
    ] {
        assert_eq!(
            kinds(world.run(&format!("guard --json --command '{command}'"))).len(),
            found,
            "{command}"
        );
    }
}

#[test]
fn drift_needs_no_peer() {
    let world = World::new();
    world
        .run("guard --json --head abcd")
        .warns("--head was not checked");
    world.write("shop/.git/refs/heads/main", "ab".repeat(20));
    assert!(kinds(world.run("guard --json --head ABABAB").quiet()).is_empty());
    assert_eq!(
        kinds(world.run("guard --json --head abcd").quiet()),
        ["repo_drift"]
    );
    world.run("guard --head main").fails(2, "hex digits");
}

#[test]
fn the_hook_tells_asks_or_denies_and_never_allows() {
    let world = World::new();
    let _sessions = [
        writer(&world, "busy"),
        world.claude("own", json!({"sessionId": "me"})),
    ];
    let start = hook(&world, "", "", json!({"hook_event_name": "SessionStart"}))
        .quiet()
        .stdout;
    assert!(
        start.contains("writer") && !start.contains("own"),
        "{start}"
    );

    let told = hook(&world, "", "", json!({})).quiet().json();
    assert!(
        told["hookSpecificOutput"]["additionalContext"]
            .as_str()
            .unwrap()
            .contains(r#"src/cart.rs of "writer" (claude, busy)"#)
    );
    let write = |fields| merged(json!({"tool_name": "Write"}), fields);
    let shell =
        |tool: &str, command: &str| json!({"tool_name": tool, "tool_input": {"command": command}});
    for (prefix, flags, fields, decision) in [
        ("", "", json!({}), None),
        ("", "--tier coordinate", json!({}), Some("ask")),
        (
            "",
            "--fail-on git_mutation",
            shell("Bash", "git reset"),
            Some("ask"),
        ),
        (
            "CLAUDE_CODE_SESSION_ATTENDED=0",
            "--tier coordinate",
            json!({}),
            None,
        ),
        ("", "--fail-on repo_drift", write(json!({})), Some("ask")),
        (
            "",
            "",
            write(json!({"permission_mode": "bypassPermissions"})),
            Some("ask"),
        ),
        (
            "",
            "",
            write(json!({"permission_mode": "dontAsk"})),
            Some("deny"),
        ),
        (
            "CLAUDE_CODE_SESSION_ATTENDED=0",
            "",
            write(json!({})),
            Some("deny"),
        ),
        (
            "CLAUDE_CODE_ENTRYPOINT=sdk-cli",
            "",
            shell("Monitor", "rm -r src"),
            Some("deny"),
        ),
        ("", "--yes", write(json!({})), None),
    ] {
        let reply = hook(&world, prefix, flags, fields).quiet().json();
        assert_eq!(
            reply["hookSpecificOutput"]["permissionDecision"].as_str(),
            decision,
            "{prefix} {flags}"
        );
    }
    for silent in [
        json!({"tool_name": "Read"}),
        json!({"tool_input": {"file_path": "other"}}),
        json!({"hook_event_name": "Stop"}),
        write(json!({"cursor_version": "2"})),
        shell("Bash", "SQUADRANT_AWARENESS=passive rm -r src"),
        shell("Bash", "git add other && git commit -m x other && git push"),
    ] {
        assert_eq!(hook(&world, "", "", silent).quiet().stdout, "");
    }
    assert!(
        hook(&world, "", "", shell("Bash", "git switch topic"))
            .stdout
            .contains("`git switch` changes")
    );
}

#[test]
fn in_a_crowd_the_reason_stays_short() {
    let world = World::new();
    let write = |number| {
        let claude = world.claude(&format!("writer-{number}"), json!({}));
        world.transcript(
            &claude,
            &Vec::from_iter(
                (0..9).map(|file| wrote(world.write(&format!("shop/src/{number}{file}"), ""))),
            ),
        );
        claude
    };
    let _crowd: Vec<_> = (0..8).map(write).collect();
    let reply = hook(
        &world,
        "",
        "",
        json!({"tool_name": "Bash", "tool_input": {"command": "rm -r src; rm src/00"}}),
    )
    .quiet()
    .json();
    let reason = reply["hookSpecificOutput"]["permissionDecisionReason"]
        .as_str()
        .unwrap();
    assert!(
        reason.contains(r#"src/04 and 4 more of "writer-0""#) && reason.contains(") and 3 more."),
        "{reason}"
    );
    assert!(
        reason.len() < 700 && reason.matches("src/00").count() == 1,
        "{reason}"
    );
}

#[test]
fn a_failing_hook_never_exits_2() {
    let world = World::new();
    for script in [
        "echo nonsense | $SQ guard --hook claude",
        "$SQ guard --hook claude",
        "$SQ guard --hook claude --teir warn",
        "$SQ guard --hook clod",
        "$SQ guard --hok claude",
        "$SQ gaurd --hook=claude",
        #[cfg(unix)]
        "$SQ guard --hook claude </dev/zero",
    ] {
        world.sh(script).fails(1, "\n");
    }
    for no_hook in [
        "show --hookx",
        "guard --head zz claude",
        "--agent claude --nope",
    ] {
        world.run(no_hook).exits(2);
    }
    hook(&world, "SQUADRANT_AWARENESS=loud", "", json!({})).fails(1, "SQUADRANT_AWARENESS");
}

/// The paths of the collisions that a command would have.
fn collisions(world: &World, command: &str) -> Vec<String> {
    world.write("command", command);
    let mut rows = world
        .run(r#"guard --yes --json --command "$(cat ~/command)""#)
        .quiet()
        .rows();
    rows.retain(|row| row["kind"] == "file_collision");
    column(&rows, "path")
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn a_command_collides_with_the_files_that_it_would_overwrite_or_remove() {
    let world = World::new();
    let _peer = writer(&world, "idle");
    symlink("src", world.shop.join("link")).unwrap();
    for command in [
        "echo x >src/cart.rs",
        "cd src && sed -i s/a/b/ *.rs",
        "rm -r src",
        "rm -r link/",
        "rm -rf ~/shop",
        "cd /; rm -rf ~",
        "mv src lib",
        "cp /tmp/cart.rs src",
        "cp x link/cart.rs",
        "mv $(mktemp) src/cart.rs",
        "find . -name '*.rs' -delete",
        "git clean -fd",
    ] {
        assert_eq!(collisions(&world, command), ["src/cart.rs"], "{command}");
    }
    for command in [
        "cat src/cart.rs >copy",
        "cp src/cart.rs .",
        "cp x $y src",
        "mv x .",
        "rm *.rs src/*.o sr link",
    ] {
        assert_eq!(collisions(&world, command), [""; 0], "{command}");
    }
    assert_eq!(
        kinds(world.run("guard src --json").quiet()),
        ["file_collision"]
    );
}

#[test]
fn a_directory_that_a_peer_claims_covers_its_files() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "a", json!({"activity": {"claims": ["src"]}}));
    world
        .run("guard src/deep/cart.rs --tier coordinate")
        .exits(5);
    world.run("guard src2/cart.rs --tier coordinate").exits(0);
}

#[test]
fn a_collision_ends_once_the_caller_has_written_later() {
    let world = World::new();
    let (peer, mut own) = (
        writer(&world, "busy"),
        world.claude("own", json!({"sessionId": "me"})),
    );
    world.by_hand("GIT_COMMITTER_DATE='2001-01-01 00:00' git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m first");
    let wrote_at = |age| {
        [merged(
            wrote(world.path("shop/src/cart.rs")),
            json!({"timestamp": iso(age)}),
        )]
    };
    world.transcript(&peer, &wrote_at(60));
    for (age, expected) in [(90, vec!["file_collision", "claim_conflict"]), (30, vec![])] {
        world.transcript(&own, &wrote_at(age));
        assert_eq!(
            kinds(
                own.process
                    .sh("$SQ guard src --tier coordinate --yes --json")
                    .quiet()
            ),
            expected
        );
        assert_eq!(
            hook(&world, "", "", json!({})).quiet().stdout.is_empty(),
            expected.is_empty()
        );
    }
}

#[test]
fn what_all_worktrees_share_has_them_all_as_peers() {
    let world = World::new();
    let _peer = world.claude("linked", json!({"cwd": world.worktree("fix", "fix")}));
    for (command, found) in [
        ("git commit; git branch new; git stash list", 0),
        ("git stash pop", 1),
        ("git branch -D old", 1),
        ("git tag -f v1", 1),
        ("git clone url x && git -C x stash", 0),
    ] {
        assert_eq!(
            world
                .run(&format!("guard --json --command '{command}'"))
                .quiet()
                .rows()
                .len(),
            found,
            "{command}"
        );
    }
}

#[test]
#[cfg(target_os = "macos")]
fn a_sandbox_is_not_assumed_from_its_variable() {
    let world = World::new();
    let _writer = writer(&world, "busy");
    assert_has(
        &world
            .sh("SANDBOX_RUNTIME=1 $SQ peers --json")
            .quiet()
            .rows()[0],
        json!({"health": "live"}),
    );
}

#[test]
#[cfg(target_os = "linux")]
fn in_claudes_sandbox_nobody_is_said_to_be_absent() {
    let world = World::new();
    for command in ["guard", "peers"] {
        let alone = world
            .sh(&format!("SANDBOX_RUNTIME=1 $SQ {command} --format table"))
            .exits(0)
            .stderr;
        assert!(
            alone.contains("sandbox hides other processes") && !alone.contains("no other session"),
            "{alone}"
        );
    }
    // To a sandbox, a process outside looks just as one that is gone.
    writer(&world, "busy").process.kill();
    let peers = world
        .sh("SANDBOX_RUNTIME=1 $SQ peers --json")
        .warns("sandbox hides other processes")
        .rows();
    assert_has(&peers[0], json!({"name": "writer", "health": "unknown"}));
}

/// Claude's rows for a shell command that was run in `cwd`.
fn ran(cwd: &Path, command: &str, is_error: bool) -> [Value; 2] {
    let call =
        json!({"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}});
    let result = json!({"type": "tool_result", "tool_use_id": call["id"], "is_error": is_error});
    [
        json!({"type": "assistant", "cwd": cwd, "message": {"role": "assistant", "content": [call]}}),
        json!({"type": "user", "message": {"role": "user", "content": [result]}}),
    ]
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_successful_command_of_claude_is_among_its_writes() {
    let world = World::new();
    let claude = world.claude("a", json!({}));
    world.write("shop/renamed/inner", "");
    world.write("shop/docs/moved", "");
    let rows = [
        ran(
            &world.shop.join("src"),
            "sed -i p cart.rs; echo >~/notes",
            false,
        ),
        ran(&world.shop, "echo >failed", true),
        ran(
            &world.shop,
            "rm *.o $x; git restore .; cp $x docs; ls >/dev/null",
            false,
        ),
        ran(&world.shop, "mv old renamed; cp moved docs", false),
    ];
    world.transcript(&claude, rows.as_flattened());
    let written = json!([
        "docs/moved",
        "renamed",
        "old",
        world.home.join("notes"),
        "src/cart.rs"
    ]);
    assert_eq!(world.only_row()["paths_written"], written);
    assert_eq!(
        collisions(&world, "rm renamed/inner docs/other"),
        ["renamed/inner"]
    );
}

#[test]
#[cfg_attr(windows, ignore = "the commands are those of a POSIX shell")]
fn so_is_one_of_codex_gemini_or_pi() {
    let world = World::new();
    let mut host = codex::start(&world, "");
    let execution = |script: &str, exit_code| {
        let cwd = format!("file://{}/a%20b", world.shop.display());
        let item = json!({"type": "CommandExecution", "command": ["/bin/bash", "-lc", script], "cwd": cwd, "exit_code": exit_code});
        codex::event("item_completed", json!({"item": item}))
    };
    let rows = [
        codex::prompt(&world, "go"),
        vec![execution("rm x", 0), execution("rm y", 1)],
    ]
    .concat();
    codex::rollout(&world, &codex::hold(&world, &mut host, 1), json!({}), &rows);

    let _gemini = gemini::start(&world, "");
    let shell = |command: &str, output: &str| {
        json!({"id": command, "name": "run_shell_command", "args": {"command": command, "dir_path": "a b"},
            "status": "success", "result": [{"functionResponse": {"response": {"output": output}}}]})
    };
    let calls = [
        shell("rm x", "Output: (empty)"),
        shell("rm y", "Output: no\nExit Code: 1"),
    ];
    gemini::chat(
        &world,
        "g",
        Timestamp::now(),
        &[merged(
            gemini::message("gemini", ""),
            json!({"toolCalls": calls}),
        )],
    );

    let _pi = pi::start(&world);
    let bash = |command: &str, is_error: bool| {
        let call = json!({"type": "toolCall", "id": command, "name": "bash", "arguments": {"command": command}});
        [
            json!({"role": "assistant", "content": [call], "stopReason": "toolUse"}),
            json!({"role": "toolResult", "toolCallId": command, "isError": is_error}),
        ]
        .map(|message| pi::message(Timestamp::now(), message))
    };
    pi::session(
        &world,
        "p",
        Timestamp::now(),
        [bash("rm 'a b/x'", false), bash("rm y", true)].as_flattened(),
    );

    let rows = world
        .run("--json --cwd . -o agent,paths_written --sort agent")
        .quiet()
        .rows();
    assert_eq!(
        rows,
        ["codex", "gemini", "pi"].map(|agent| json!({"agent": agent, "paths_written": ["a b/x"]}))
    );
}

#[test]
fn a_head_that_cannot_be_read_is_said_once() {
    let world = World::new();
    world.write("shop/.git/HEAD", "ref: refs/heads/.invalid\n");
    world.run("guard --json --head abcd").warns("reftable");
    let watch = world.spawn("watch --peers --json");
    assert_has(
        &watch.event(),
        json!({"type": "session_awareness_error", "path": world.path("shop/.git/HEAD")}),
    );
    let _peer = world.claude("peer", json!({}));
    assert_has(&watch.event(), json!({"type": "session_peer_joined"}));
}
