//! `usage`: its rows, filters, prices and table. [`agents`] has what each agent logs.

mod agents;

use std::path::PathBuf;

use crate::world::*;

const DAY: i64 = 86_400;

/// One of Claude's replies, with 1, 2 and 3 tokens beside its input.
fn reply(id: &str, model: &str, seconds_ago: i64, input: i64) -> Value {
    let usage = json!({"input_tokens": input, "cache_creation_input_tokens": 1, "cache_read_input_tokens": 2, "output_tokens": 3});
    json!({"type": "assistant", "timestamp": iso(seconds_ago), "message": {"id": id, "model": model, "usage": usage, "content": []}})
}

/// The log of a Claude session that has ended.
fn ended(world: &World, project: &str, id: &str, rows: &[Value]) -> PathBuf {
    let prompt = json!({"type": "user", "timestamp": rows[0]["timestamp"], "cwd": world.directory(project),
        "message": {"content": format!("work on {id}")}});
    world.write_lines(
        &format!(".claude/projects/p/{id}.jsonl"),
        &[&[prompt], rows].concat(),
    )
}

/// The rows as lines, with spaces between the cells.
fn table(world: &World, arguments: &str) -> Vec<String> {
    let script = format!("TZ=UTC $SQ usage --tsv --no-header --null - {arguments}");
    let printed = world.sh(&script).exits(0).quiet().stdout;
    printed
        .lines()
        .map(|line| line.replace('\t', " "))
        .collect()
}

fn day(seconds_ago: i64) -> String {
    iso(seconds_ago)[..10].to_owned()
}

fn two_projects() -> World {
    let world = World::new();
    let cart = [
        reply("old", "big", 40 * DAY, 9994),
        reply("a", "big", 2 * DAY, 94),
        reply("b", "small", 0, 4),
    ];
    ended(&world, "shop", "cart", &cart);
    ended(&world, "api", "index", &[reply("c", "big", 0, 994)]);
    world
}

#[test]
fn each_request_falls_on_its_own_day_within_the_last_thirty() {
    let world = two_projects();
    let rows = world.sh("TZ=UTC $SQ usage --json").quiet().rows();
    let first = json!({"day": day(2 * DAY), "input_tokens": 94, "cache_write_tokens": 1, "cache_read_tokens": 2,
        "output_tokens": 3, "total_tokens": 100, "requests": 1, "cost": null, "requests_without_cost": 1, "inferred": []});
    assert_eq!(rows.len(), 2);
    assert_eq!(rows[0], first);
    assert_has(&rows[1], json!({"total_tokens": 1010, "requests": 2}));
    assert_eq!(
        table(&world, "--since 1y -o total_tokens"),
        ["10000", "100", "1010"]
    );
    assert_eq!(table(&world, "--since 1h -o total_tokens"), ["1010"]);
}

#[test]
fn days_are_local() {
    let world = World::new();
    let late = merged(
        reply("a", "big", 0, 4),
        json!({"timestamp": "2026-05-31T23:30:00Z"}),
    );
    ended(&world, "shop", "cart", &[late]);
    for (zone, periods) in [
        ("UTC0", "2026-05-31,2026-05-25,2026-05\n"),
        ("CET-1", "2026-06-01,2026-06-01,2026-06\n"),
    ] {
        let flags = "--since 2026-01-01 --by day,week,month -o day,week,month --csv --no-header";
        assert_eq!(
            world.sh(&format!("TZ={zone} $SQ usage {flags}")).stdout,
            periods
        );
    }
}

#[test]
fn a_period_is_tested_by_any_date_within_it() {
    let world = World::new();
    let wednesday = merged(
        reply("a", "big", 0, 4),
        json!({"timestamp": "2026-03-04T12:00:00Z"}),
    );
    ended(&world, "shop", "cart", &[wednesday]);
    for test in [
        "day=2026/03/04",
        "week=2026-03-08",
        "month=2026-03",
        "month=2026-03-31",
    ] {
        assert_eq!(
            table(&world, &format!("--since 2026-03 --where {test} -o day")),
            ["2026-03-04"]
        );
    }
    world
        .run("usage --where day=2026-03")
        .fails(2, "a whole month");
}

#[test]
fn the_keys_come_first_and_the_largest_row_leads() {
    let world = two_projects();
    let header = world
        .run("usage --by 'Project, model' --by project --csv")
        .stdout;
    assert!(
        header.starts_with("project,model,input_tokens,"),
        "{header}"
    );
    assert_eq!(
        table(&world, "--by project,model -o project,model,total_tokens"),
        ["api big 1000", "shop big 100", "shop small 10"]
    );
    assert_eq!(
        table(&world, "--by session -o session,name"),
        ["index work on index", "cart work on cart"]
    );
    world
        .run("usage -o model")
        .fails(2, "the column model needs --by model");
    world
        .run("usage --sort name")
        .fails(2, "the column name needs --by session");
    world.run("usage --by branch").fails(2, "project");
}

#[test]
fn a_test_of_a_key_chooses_requests_and_any_other_chooses_sums() {
    let world = two_projects();
    for (flags, totals) in [
        ("--project shop", &["100", "10"][..]),
        ("--where model=big", &["100", "1000"]),
        ("--where 'total_tokens>1005'", &["1010"]),
        ("--by agent --where 'day>=yesterday'", &["1010"]),
        ("--where 'total_tokens>1B'", &[]),
        ("--running", &[]),
        ("--agent codex", &[]),
    ] {
        assert_eq!(
            table(&world, &format!("-o total_tokens {flags}")),
            totals,
            "{flags}"
        );
    }
    world.run("usage --where 'day>soon'").fails(2, "expected");
    world
        .run("usage --agent pi")
        .says("no request of that period matches");
}

#[test]
fn a_running_session_counts_once_and_passes_the_filters_as_it_is_now() {
    let world = two_projects();
    let claude = world.claude("till", json!({"status": "busy"}));
    world.transcript(&claude, &[reply("d", "big", 0, 44)]);
    assert_eq!(table(&world, "--by agent -o total_tokens"), ["1160"]);
    assert_eq!(
        table(&world, "--by session --status busy -o name,total_tokens"),
        ["till 50"]
    );
}

#[test]
fn a_forks_copies_are_its_parents_while_that_has_a_log() {
    let world = World::new();
    let shared = reply("a", "big", 60, 94);
    let parent = ended(
        &world,
        "shop",
        "parent",
        &[reply("first", "big", 90, 4), shared.clone()],
    );
    ended(&world, "shop", "fork", &[shared, reply("b", "big", 0, 14)]);
    let by_session = || table(&world, "--by session -o session,total_tokens");
    assert_eq!(by_session(), ["parent 110", "fork 20"]);
    std::fs::remove_file(parent).unwrap();
    assert_eq!(by_session(), ["fork 120"]);
}

#[test]
fn a_fork_that_marks_its_copies_yields_them_whichever_file_is_older() {
    let world = World::new();
    let shared = reply("a", "big", 60, 94);
    let copy = merged(
        shared.clone(),
        json!({"forkedFrom": {"sessionId": "parent"}}),
    );
    ended(&world, "shop", "fork", &[copy, reply("b", "big", 0, 14)]);
    ended(&world, "shop", "parent", &[shared]);
    assert_eq!(
        table(&world, "--by session -o session,total_tokens"),
        ["parent 100", "fork 20"]
    );
}

#[test]
fn a_cost_that_is_known_only_for_a_whole_run_is_inferred_once_it_is_divided() {
    let world = World::new();
    let sum = json!({"inputTokens": 388, "cacheCreationInputTokens": 2, "cacheReadInputTokens": 4, "outputTokens": 6, "costUSD": 8});
    let total = json!({"type": "cost-state", "totalCostUSD": 8, "modelUsage": {"big[1m]": sum}});
    ended(
        &world,
        "shop",
        "cart",
        &[
            reply("a", "big", 2 * DAY, 94),
            reply("b", "big", 0, 194),
            total,
        ],
    );
    let columns = "-o total_tokens,cost,inferred";
    assert_eq!(table(&world, &format!("--by model {columns}")), ["400 8 "]);
    assert_eq!(table(&world, columns), ["100 2 cost", "300 6 cost"]);
    assert_eq!(
        table(&world, &format!("--by model --since 1d {columns}")),
        ["300 6 cost"]
    );
}

const PRICES: &str = r#"{"big": {"input_cost_per_token": 0.01, "output_cost_per_token": 0,
    "cache_read_input_token_cost": 0, "cache_creation_input_token_cost": 0,
    "input_cost_per_token_above_1k_tokens": 1}}"#;

#[test]
fn a_price_file_fills_in_by_each_requests_size_and_names_once_what_it_lacks() {
    let world = two_projects();
    ended(
        &world,
        "api",
        "long",
        &[reply("d", "big", 0, 2000), reply("e", "small", DAY, 4)],
    );
    world.write("prices.json", format!("\u{feff}{PRICES}"));
    for script in [
        "$SQ usage --prices '~/prices.json'",
        "SQUADRANT_PRICES=~/prices.json $SQ usage",
        #[cfg(unix)]
        "cat ~/prices.json | SQUADRANT_PRICES=/missing $SQ usage --prices /dev/stdin",
    ] {
        let columns = "-o cost,requests_without_cost,inferred --csv --no-header";
        let outcome = world
            .sh(&format!("export TZ=UTC; {script} {columns}"))
            .exits(0);
        assert_eq!(outcome.stdout, "0.94,0,cost\n,1,\n2009.94,1,cost\n");
        assert!(
            outcome.stderr.ends_with(" has no price for small\n"),
            "{outcome:?}"
        );
        assert_eq!(outcome.stderr.lines().count(), 1);
    }
}

#[test]
fn a_bad_price_file_is_refused_with_its_cause() {
    let world = two_projects();
    for (contents, cause) in [
        ("", "the file is empty"),
        ("[]", "not a JSON object"),
        ("{\"big\": {", "cut short"),
        ("{\"big\": {\"input\": 1}}", "input_cost_per_token"),
    ] {
        world.write("prices.json", contents);
        world.run("usage --prices ~/prices.json").fails(2, cause);
    }
    world.run("usage --prices ~").fails(2, "directory");
    huge(&world.write("prices.json", ""));
    let endless = if cfg!(unix) {
        "/dev/zero"
    } else {
        "~/prices.json"
    };
    world
        .run(&format!("usage --prices {endless}"))
        .fails(2, "larger than the limit");
    let from_variable = world.sh("SQUADRANT_PRICES=gone.json $SQ usage");
    from_variable.fails(2, "SQUADRANT_PRICES gone.json: no such file");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn the_table_has_bars_and_a_total_and_keeps_them_on_a_narrow_screen() {
    let world = World::new();
    ended(
        &world,
        "shop",
        "cart",
        &[reply("a", "big", 0, 94), reply("b", "small", 0, 4)],
    );
    ended(&world, "api", "index", &[reply("c", "big", 0, 994)]);
    world.write("prices.json", PRICES);
    let on_screen = |width| {
        world.on_terminal(
            width,
            "$SQ usage --since 2026-01-01 --by project --color never --prices ~/prices.json 2>/dev/null",
        )
    };
    insta::assert_snapshot!(on_screen(100) + &on_screen(44) + &on_screen(20));
}

#[test]
fn a_log_that_cant_be_read_or_understood_costs_a_warning_and_no_other_row() {
    let world = two_projects();
    huge(&ended(&world, "shop", "huge", &[reply("d", "big", 0, 14)]));
    world.write_lines(
        ".claude/projects/p/strange.jsonl",
        &vec![json!({"novel": 1}); 9],
    );
    let outcome = world
        .run("usage --by agent -o total_tokens --csv --no-header")
        .exits(0);
    assert_eq!(outcome.stdout, "1130\n");
    assert!(
        outcome.stderr.contains("huge.jsonl") && outcome.stderr.contains("strange.jsonl"),
        "{outcome:?}"
    );
}

#[test]
fn an_agent_that_logs_no_requests_is_named() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "a", json!({}));
    world
        .run("usage")
        .says("log no requests, and are left out: autohand");
}

#[test]
#[cfg(unix)]
fn hosts_add_up_their_own_by_the_callers_days_and_prices() {
    let here = World::new();
    let (there, name) = crate::hosts::machine();
    let at = |id, input| {
        merged(
            reply(id, "big", 0, input),
            json!({"timestamp": "2026-05-31T23:30:00Z"}),
        )
    };
    ended(&here, "shop", "cart", &[at("a", 94)]);
    ended(&there, "shop", "till", &[at("b", 194), at("c", 1994)]);
    here.write("prices.json", PRICES);
    let ssh = here.write(
        "ssh",
        "while [ \"$1\" != -- ]; do shift; done; TZ=UTC0 HOME=/tmp/$2 exec \"$3\"",
    );
    let run = |flags: &str| {
        let flags =
            format!("--since 2026-01-01 --host local,{name} --prices ~/prices.json --csv {flags}");
        here.sh(&format!(
            "TZ=CET-1 SQUADRANT_SSH='sh {}' $SQ usage {flags}",
            ssh.display()
        ))
        .quiet()
        .stdout
    };
    let sum = run("");
    assert_eq!(
        sum.lines().nth(1),
        Some("2026-06-01,2282,3,6,9,2300,3,1996.88,0,cost"),
        "{sum}"
    );
    assert_eq!(
        run("--by host -o host,total_tokens --no-header"),
        format!("{name},2200\nlocal,100\n")
    );
    assert_eq!(
        run("--where host=local -o total_tokens --no-header"),
        "100\n"
    );
}
