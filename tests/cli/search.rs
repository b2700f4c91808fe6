//! `--grep`, `--where`, and the columns that take a whole log.

use crate::world::*;

#[test]
fn grep_finds_what_was_said_in_every_agent_however_it_is_escaped() {
    for agent in AGENTS {
        let world = World::new();
        let mut talk = world.talk(agent);
        talk.log(Step::Prompt("the \"Cart\" bug in München"))
            .log(Step::Reply("a/b is fixed"));
        let found = |arguments: &str| {
            column(
                &world
                    .run(&format!("{arguments} --cwd ~ --json"))
                    .exits(0)
                    .rows(),
                "match",
            )
        };
        assert_eq!(
            found("sessions --grep '\"cart\" BUG'"),
            ["the \"Cart\" bug in München"],
            "{agent}"
        );
        talk.exit();
        assert_eq!(
            found("history --grep A/B --grep MÜNCHEN"),
            ["a/b is fixed"],
            "{agent}"
        );
        for place in PLACES {
            assert_eq!(
                found(&format!("history --grep A/B {place}")),
                ["a/b is fixed"],
                "{agent}"
            );
        }
        for absent in ["cart --grep absent", "timestamp", "c.rt"] {
            assert_eq!(
                found(&format!("history --grep {absent}")),
                [""; 0],
                "{agent}"
            );
        }
    }
}

#[test]
fn grep_finds_what_log_prints_in_any_case_and_form() {
    let command = "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>cart page</command-args>";
    for (said, typed) in [
        ("cafe\u{301}", "CAFÉ"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("ship 👩\u{200d}💻", "👩\u{200d}💻"),
        ("\x1b[31merr\x1b[0mor: failed", "error: failed"),
        ("two\n  lines", "two lines"),
        (command, "/review cart"),
    ] {
        let world = World::new();
        world.talk("claude").log(Step::Prompt(said)).exit();
        for command in ["log", "history"] {
            assert_eq!(
                world
                    .run(&format!("{command} --grep '{typed}' --count"))
                    .quiet()
                    .stdout,
                "1\n",
                "{command} {typed}"
            );
        }
    }
}

#[test]
fn where_reads_its_value_by_the_type_of_the_column() {
    let world = World::new();
    let _old = world.claude(
        "old",
        json!({"version": "2.1.9", "status": "idle", "statusUpdatedAt": ago(600)}),
    );
    let mut new = world.claude(
        "new",
        json!({"version": "2.1.100", "status": "busy", "statusUpdatedAt": ago(0)}),
    );
    let port = new.process.listen();
    let cases = [
        ("version>=2.1.99", vec!["new"]),
        ("status_age > 5m", vec!["old"]),
        ("status!=IDLE", vec!["new"]),
        ("name~E", vec!["new"]),
        ("started_at>yesterday", vec!["new", "old"]),
        ("memory>1T", vec![]),
        ("memory>1k' --where 'name=old", vec!["old"]),
        ("model=", vec!["new", "old"]),
        ("model!=null", vec![]),
        ("name=old,older", vec!["old"]),
        ("cwd=~/shop", vec!["new", "old"]),
        (&format!("ports={port}"), vec!["new"]),
    ];
    for (condition, names) in cases {
        for place in PLACES {
            let rows = world
                .run(&format!(
                    "--where '{condition}' -o name --sort name --json {place}"
                ))
                .quiet()
                .rows();
            assert_eq!(column(&rows, "name"), names, "{condition} {place}");
        }
    }
    assert_eq!(
        world
            .run("columns --where name=cost --count")
            .quiet()
            .stdout,
        "1\n"
    );
    world
        .run("--where status=wating")
        .fails(2, "valid values: idle, busy");
    world
        .run("log --where kind=calls")
        .fails(2, "valid values: prompt, reply");
    world
        .run("--where 'name=old and agent = claude'")
        .fails(2, "this is two tests");
    world
        .run("--where 'name=\"old and agent=claude\"' --json")
        .quiet();
    world
        .run("log --where agent=claud")
        .fails(2, "did you mean 'claude'");
    world
        .run("--where memory")
        .fails(2, "all in one pair of quotes");
    world
        .run("--where 'memory>lots'")
        .fails(2, "expected a size");
    world.run("--where 'memroy>1G'").fails(2, "memory");
}

#[test]
fn a_reply_that_is_logged_in_parts_counts_once_and_a_sub_agent_counts_too() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let part = |id: &str, output: i64| {
        let usage = json!({"input_tokens": 1, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 10, "output_tokens": output});
        json!({"type": "assistant", "timestamp": iso(0), "message": {"id": id, "model": "m", "usage": usage, "content": []}})
    };
    let link = json!({"type": "pr-link", "prUrl": "https://example.org/pull/7"});
    let mode = json!({"type": "permission-mode", "permissionMode": "plan"});
    let log = world.transcript(
        &claude,
        &[link, part("a", 1), part("a", 1000), part("b", 2000), mode],
    );
    let subagents = log.with_extension("").join("subagents");
    std::fs::create_dir_all(&subagents).unwrap();
    append(
        &subagents.join("agent-1.jsonl"),
        lines(&[merged(part("c", 4000), json!({"isSidechain": true}))]),
    );
    assert_has(
        &world.only_row(),
        json!({"total_tokens": 7333, "cost": null, "pull_request": "https://example.org/pull/7", "permission_mode": "plan"}),
    );
}

#[test]
fn the_quota_is_that_of_the_fullest_window_that_has_not_been_reset() {
    let world = World::new();
    let talk = world.talk("codex");
    let window = |used: f64, seconds_ago: i64| json!({"used_percent": used, "resets_at": ago(seconds_ago) / 1000});
    let quota = |primary: Value, secondary: Value| {
        let limits = json!({"rate_limits": {"primary": primary, "secondary": secondary}});
        append(&talk.log, lines(&[codex::event("token_count", limits)]));
        world.own_rows("")[0]["quota_used"].as_f64()
    };
    assert_eq!(quota(window(91.0, -600), window(40.0, -9999)), Some(91.0));
    assert_eq!(quota(window(91.0, 600), window(40.0, -9999)), Some(40.0));
    assert_eq!(quota(window(91.0, 600), window(40.0, 600)), None);

    // A model's own limit is not the account's.
    for (id, used) in [("codex", 92.0), ("codex_bengalfox", 0.0)] {
        let limits = json!({"rate_limits": {"limit_id": id, "primary": window(used, -600)}});
        append(&talk.log, lines(&[codex::event("token_count", limits)]));
        assert_has(&world.own_rows("")[0], json!({"quota_used": 92}));
    }
}

#[test]
fn a_total_that_is_stated_at_each_exit_includes_the_runs_before_it() {
    let world = World::new();
    let talk = world.talk("copilot");
    let exit = |input: i64| {
        let usage = json!({"inputTokens": input, "outputTokens": 5, "cacheReadTokens": 50});
        json!({"type": "session.shutdown", "data": {"sessionStartTime": 1, "modelMetrics": {"m": {"usage": usage}}}})
    };
    append(
        &talk.log,
        lines(&[
            exit(100),
            exit(300),
            json!({"type": "session.resume", "data": {}}),
        ]),
    );
    assert_has(&world.own_rows("")[0], json!({"total_tokens": 305}));
}
