//! `history` and `resume_command`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::world::*;

const DAY: i64 = 86_400;

fn prompt(cwd: &Path, text: &str, seconds_ago: i64) -> Value {
    json!({"type": "user", "cwd": cwd, "timestamp": iso(seconds_ago), "message": {"role": "user", "content": text}})
}

fn transcript(world: &World, profile: &str, cwd: &Path, id: &str, rows: &[Value]) -> PathBuf {
    let slug = cwd
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write_lines(&format!("{profile}/projects/{slug}/{id}.jsonl"), rows)
}

/// An ended Claude session in `shop`.
fn ended(world: &World, id: &str, seconds_ago: i64) -> PathBuf {
    transcript(
        world,
        ".claude",
        &world.shop,
        id,
        &[prompt(&world.shop, "go", seconds_ago)],
    )
}

fn ids(world: &World, arguments: &str) -> Vec<String> {
    column(
        &world
            .run(&format!("history --json {arguments}"))
            .exits(0)
            .rows(),
        "id",
    )
}

fn pi_session(world: &World, id: &str, seconds_ago: i64) {
    let said = pi::message(
        time(seconds_ago),
        json!({"role": "user", "content": "for pi"}),
    );
    pi::session(world, id, time(seconds_ago), &[said]);
}

/// One of the user's, and its sub-agent.
fn opencode_sessions(world: &World) {
    let (shop, time) = (world.shop.display(), ago(9));
    let said = json!({"type": "text", "text": "for opencode"});
    let rows = format!(
        r#"CREATE TABLE session (id, parent_id, title, directory, time_created, time_updated, version, model, revert,
            tokens_input, tokens_output, tokens_reasoning, tokens_cache_read, tokens_cache_write);
        INSERT INTO session (id, parent_id) VALUES ('ses_o1', NULL), ('ses_task', 'ses_o1');
        UPDATE session SET title = 'titled', directory = '{shop}', time_created = {time}, time_updated = {time};
        CREATE TABLE message AS SELECT id, id AS session_id, time_created, '{{"role": "user"}}' AS data FROM session;
        CREATE TABLE part AS SELECT id, id AS message_id, '{said}' AS data FROM message;"#
    );
    let path = world.directory(".local/share/opencode").join("opencode.db");
    rusqlite::Connection::open(path)
        .unwrap()
        .execute_batch(&rows)
        .unwrap();
}

#[test]
fn every_agent_has_its_ended_sessions_and_its_line() {
    let world = World::new();
    let titles = [
        json!({"type": "custom-title", "customTitle": "mine"}),
        json!({"type": "ai-title", "aiTitle": "its"}),
    ];
    let rows = [
        &[
            prompt(&world.shop, "first", 90),
            prompt(&world.shop, "for claude", 60),
        ],
        &titles[..],
    ]
    .concat();
    transcript(&world, ".claude", &world.shop, "c1", &rows);
    gemini::chat(
        &world,
        "g1",
        time(50),
        &[gemini::message("user", "for gemini")],
    );
    pi_session(&world, "p1", 30);
    let turn = [codex::prompt(&world, "for codex"), codex::reply(900)].concat();
    codex::rollout(&world, "x1", json!({"timestamp": iso(9)}), &turn);
    codex::rollout(
        &world,
        "helper",
        json!({"thread_source": "subagent"}),
        &turn,
    );
    world.write_lines(
        ".codex/session_index.jsonl",
        &[json!({"id": "x1", "thread_name": "named"})],
    );
    opencode_sessions(&world);

    let rows = world.run("history --json --sort agent").exits(0).rows();
    let expected = [
        ("claude", "c1", "mine", "claude --resume c1"),
        ("codex", "x1", "named", "codex resume x1"),
        ("gemini", "g1", "shop", "gemini --resume g1"),
        ("opencode", "ses_o1", "titled", "opencode -s ses_o1"),
        ("pi", "p1", "shop", "pi --session p1"),
    ];
    assert_eq!(rows.len(), expected.len());
    for (row, (agent, id, name, command)) in rows.iter().zip(expected) {
        assert_has(
            row,
            json!({"agent": agent, "id": id, "name": name, "instruction": format!("for {agent}")}),
        );
        assert_has(
            row,
            json!({"health": "dead", "status": "unknown", "pid": null, "project": "shop"}),
        );
        assert_eq!(row["resume_command"], line_in(&world.shop, command));
        assert!(
            row["started_at"].is_string() && row["updated_at"].is_string(),
            "{row}"
        );
    }
}

#[test]
fn the_period_goes_by_the_times_in_a_log_and_the_newest_comes_first() {
    let world = World::new();
    for (id, days) in [("b", 2), ("a", 1), ("touched", 9), ("c", 6)] {
        ended(&world, id, days * DAY);
    }
    assert_eq!(ids(&world, ""), ["a", "b", "c"]);
    assert_eq!(ids(&world, "--since 10d"), ["a", "b", "c", "touched"]);
    assert_eq!(ids(&world, "--since 7000000d --limit 2"), ["a", "b"]);
    assert_eq!(ids(&world, "--sort -id -n 1"), ["c"]);
    assert_eq!(ids(&world, "--project elsewhere"), [""; 0]);
    world
        .run("history --since 1h")
        .warns("no ended session was active in the last 1h");
    world
        .run("history --project elsewhere")
        .warns("matches the filters");
    world
        .run("history --since soon")
        .fails(2, "expected a duration");
}

#[test]
fn what_runs_what_was_never_prompted_and_subagents_are_left_out() {
    let world = World::new();
    let mut running = world.claude("running", json!({"sessionId": "running"}));
    ended(&world, "running", 5);
    let own = ended(&world, "twice", 60);
    world.directory(".claude-copy/sessions");
    transcript(
        &world,
        ".claude-copy",
        &world.shop,
        "twice",
        &[prompt(&world.shop, "go", 90)],
    );
    transcript(
        &world,
        ".claude",
        &world.shop,
        "unused",
        &[prompt(&world.shop, "<command-name>/exit</command-name>", 5)],
    );
    let delegated = [merged(
        prompt(&world.shop, "help", 5),
        json!({"isSidechain": true}),
    )];
    transcript(&world, ".claude", &world.shop, "agent-1", &delegated);
    transcript(
        &world,
        ".claude",
        &world.shop,
        "twice/subagents/agent-2",
        &delegated,
    );
    gemini::chat(&world, "opened", time(50), &[]);
    let [row] = world
        .run("history --json -l")
        .exits(0)
        .rows()
        .try_into()
        .unwrap();
    assert_has(&row, json!({"id": "twice", "record": own}));

    let line = line_in(&world.shop, "claude --resume running");
    assert_eq!(world.rows("--agent claude")[0]["resume_command"], line);
    running.process.kill();
    assert_eq!(ids(&world, ""), ["running", "twice"]);
}

#[test]
fn a_session_that_an_unidentified_process_may_have_is_not_called_ended() {
    let world = World::new();
    let _processes = [pi::start(&world), pi::start(&world)];
    pi_session(&world, "either", 0);
    pi_session(&world, "before", 600);
    let [row] = world
        .run("history --json")
        .exits(0)
        .rows()
        .try_into()
        .unwrap();
    assert_eq!(row["id"], "before");
    assert!(
        row["note"]
            .as_str()
            .unwrap()
            .contains("may have resumed it"),
        "{row}"
    );
}

#[test]
fn claude_resumes_where_its_transcript_is_filed() {
    let world = World::new();
    let (below, tree) = (
        world.shop.join("src"),
        world.path("shop/.claude/worktrees/x"),
    );
    let start = prompt(&world.shop, "go", 60);
    transcript(
        &world,
        ".claude",
        &world.shop,
        "stayed",
        &[start.clone(), prompt(&below, "after cd", 9)],
    );
    let moved = json!({"type": "relocated", "relocatedCwd": tree});
    transcript(
        &world,
        ".claude",
        &tree,
        "moved",
        &[start, moved, prompt(&tree.join("src"), "after cd", 5)],
    );
    let rows = world.run("history --json").quiet().rows();
    assert_eq!(
        [&rows[0]["cwd"], &rows[1]["cwd"]],
        [&json!(tree), &json!(world.shop)]
    );
}

#[test]
#[cfg_attr(windows, ignore = "the lines are those of a POSIX shell")]
fn the_line_chooses_the_profile() {
    let world = World::new();
    let home = world.home.display();
    ended(&world, "plain", 9);
    transcript(
        &world,
        "work",
        &world.shop,
        "other",
        &[prompt(&world.shop, "go", 5)],
    );
    pi_session(&world, "p1", 30);
    fs::rename(world.path(".pi/agent"), world.home.join("pi")).unwrap();
    let script = "CLAUDE_CONFIG_DIR=~/work PI_CODING_AGENT_DIR=../shop/../pi $SQ history --json";
    let lines = column(&world.sh(script).exits(0).rows(), "resume_command");
    let commands: Vec<_> = lines
        .iter()
        .map(|line| line.split_once(" && ").unwrap().1)
        .collect();
    assert_eq!(
        commands,
        [
            &format!("CLAUDE_CONFIG_DIR={home}/work claude --resume other"),
            "env -u CLAUDE_CONFIG_DIR claude --resume plain",
            &format!("PI_CODING_AGENT_DIR={home}/shop/../shop/../pi pi --session p1"),
        ]
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_variable_for_pis_sessions_replaces_the_usual_folders() {
    let world = World::new();
    pi_session(&world, "moved", 30);
    world.sh("mv ~/.pi/agent/sessions/* ~/flat").quiet();
    pi_session(&world, "usual", 30);
    let history = world.sh("PI_CODING_AGENT_SESSION_DIR=~/flat $SQ history --json");
    assert_eq!(column(&history.quiet().rows(), "id"), ["moved"]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn no_directory_becomes_a_command_in_any_format() {
    let names = [
        "a b",
        "it's; touch hit #",
        "$(touch hit)`touch hit`",
        "\\'; touch hit #",
        "%s\n-x\n",
        "é\t\x1b[2J\u{202e}",
    ];
    for name in names {
        let world = World::new();
        let agent = world.write(
            "bin/claude",
            "#!/bin/sh\nprintf '%s|' \"$PWD\" \"$CLAUDE_CONFIG_DIR\" \"$@\"\n",
        );
        set_mode(agent, 0o755);
        let (directory, profile) = (
            world.directory(name),
            format!(".claude-{}", name.trim_end()),
        );
        world.directory(&format!("{profile}/sessions"));
        transcript(
            &world,
            &profile,
            &directory,
            "c1",
            &[prompt(&directory, "go", 5)],
        );

        let line = column(
            &world.run("history --json").quiet().rows(),
            "resume_command",
        )
        .remove(0);
        assert!(!line.contains(char::is_control), "{line:?}");
        let expected = format!(
            "{}|{}|--resume|c1|",
            directory.display(),
            world.home.join(profile).display()
        );
        assert_eq!(
            world
                .sh(&format!("PATH=~/bin:$PATH; {line}"))
                .quiet()
                .stdout,
            expected
        );
        for format in ["tsv", "csv", "table"] {
            world.sh(&format!(
                "PATH=~/bin:$PATH; $SQ history -o resume_command --no-header --format {format} | sh"
            ));
        }
        assert!(
            !world.shop.join("hit").exists() && !directory.join("hit").exists(),
            "{name:?}"
        );
    }
}

#[test]
fn what_could_be_taken_for_an_option_gets_no_line() {
    let world = World::new();
    for id in ["--dangerously-skip-permissions", "a b", "a;b", "x.jsonl"] {
        ended(&world, id, 5);
    }
    for (id, cwd) in [("relative", "-P"), ("cut", "/a\0b")] {
        transcript(
            &world,
            ".claude",
            Path::new(cwd),
            id,
            &[prompt(Path::new(cwd), "go", 5)],
        );
    }
    assert_eq!(
        column(
            &world.run("history --json").quiet().rows(),
            "resume_command"
        ),
        ["null"; 6]
    );
}

#[test]
fn a_bad_log_costs_no_other_row() {
    let world = World::new();
    let good = ended(&world, "good", 5);
    fs::write(
        good.with_file_name("noise.jsonl"),
        b"\xff\0{\"type\":\"user\"\n",
    )
    .unwrap();
    world.write(".claude/projects/.DS_Store", "");
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStrExt;
        let name = std::ffi::OsStr::from_bytes(b"\xff.jsonl");
        let _ = fs::write(good.with_file_name(name), "");
        fifo(&good.with_file_name("pipe.jsonl"));
    }
    #[cfg(windows)]
    fs::create_dir(good.with_file_name("pipe.jsonl")).unwrap();
    let rows = world
        .run("history --json")
        .warns("pipe.jsonl: not a regular file")
        .rows();
    assert_eq!(column(&rows, "id"), ["good"]);
}

#[test]
fn since_takes_times_as_people_type_them() {
    let world = World::new();
    for (name, days) in [("recent", 0), ("old", 30)] {
        let row = json!({"type": "user", "cwd": world.shop, "timestamp": iso(days * 86_400), "message": {"content": name}});
        age_file(
            &world.write_lines(&format!(".claude/projects/shop/{name}.jsonl"), &[row]),
            days as u64 * 86_400,
        );
    }
    let date = iso(5 * 86_400)[..10].to_owned();
    for since in [
        "yesterday",
        "Monday",
        "2 days ago",
        "7D",
        &date,
        &date.replace('-', ""),
    ] {
        let rows = world
            .run(&format!("history --since '{since}' --json"))
            .quiet()
            .rows();
        assert_eq!(column(&rows, "id"), ["recent"], "{since}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_resume_line_survives_tsv_whatever_the_directory_is_called() {
    let world = World::new();
    world.script("bin/claude", "pwd");
    for name in [
        "back\\slash",
        "می\u{200c}خواهم",
        "👩\u{200d}💻 it's",
        "tab\there",
        "$(false)",
    ] {
        let directory = world.directory(name);
        let row = json!({"type": "user", "cwd": directory, "timestamp": iso(0), "message": {"content": "go"}});
        world.write_lines(".claude/projects/shop/a.jsonl", &[row]);
        let resumed = world
            .sh(r#"PATH=~/bin:$PATH; eval "$($SQ history --tsv --no-header -o resume_command)""#);
        assert_eq!(resumed.quiet().stdout, format!("{}\n", directory.display()));
    }
}
