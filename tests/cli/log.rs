//! `log`.

use crate::world::*;

pub fn said(world: &World, arguments: &str) -> Vec<String> {
    let rows = world
        .run(&format!("log --json {arguments}"))
        .exits(0)
        .rows();
    rows.iter()
        .map(|row| {
            format!(
                "{} {}",
                row["kind"].as_str().unwrap(),
                row["text"].as_str().unwrap()
            )
        })
        .collect()
}

fn claude_row(
    role: &str,
    id: &str,
    parent: Option<&str>,
    seconds_ago: i64,
    content: Value,
) -> Value {
    let message = json!({"role": role, "id": id, "content": content});
    json!({"type": role, "uuid": id, "parentUuid": parent, "timestamp": iso(seconds_ago), "message": message})
}

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

#[test]
fn the_first_rows_are_printed_before_later_sessions_are_read() {
    let world = World::new();
    let mut sessions = Vec::new();
    for number in 0..12 {
        let claude = world.claude(&format!("s{number}"), json!({}));
        let prompt = |text: String, age| json!({"type": "user", "timestamp": iso(age), "message": {"content": text}});
        // The first session goes on until after all the others.
        let last_age = if number == 0 { 0 } else { 995 - 10 * number };
        let log = world.transcript(
            &claude,
            &[
                prompt(format!("{number}a"), 1000 - 10 * number),
                prompt(format!("{number}b"), last_age),
            ],
        );
        sessions.push((claude, log));
    }
    let texts = column(&world.run("log --json").quiet().rows(), "text");
    assert_eq!(texts[..3], ["0a", "1a", "1b"]);
    assert_eq!(
        world.run("log --csv -o text").quiet().stdout,
        format!("text\n{}\n", texts.join("\n"))
    );

    // The warning shows when the last log is read.
    huge(&sessions[11].1);
    let merged = world.run("log --template '{text}' 2>&1").stdout;
    assert!(
        merged.starts_with("0a\n1a\n") && merged.contains("limit of 64"),
        "{merged}"
    );
}

#[test]
fn every_agent_gives_the_same_rows_while_it_runs_and_after() {
    for agent in AGENTS {
        let world = World::new();
        let (mut talk, path) = (world.talk(agent), world.shop.join("a.rs"));
        let reply = format!(
            "I did NOT run the migrations.\n\n{}",
            "And more. ".repeat(99).trim_end()
        );
        talk.log(Step::Prompt("fix\nit"));
        for (tool, succeeded) in [
            (Tool::Shell("make test"), false),
            (Tool::Write(&path, "x"), true),
        ] {
            talk.log(Step::Call(tool))
                .log(Step::Result(tool, succeeded));
        }
        talk.log(Step::Reply(&reply))
            .log(Step::Prompt("again"))
            .log(Step::Failure("400 no credit"));
        let call = format!("call {}", path.display());
        let expected = [
            "prompt fix\nit",
            "call make test",
            &call,
            &format!("reply {reply}"),
            "prompt again",
            "error 400 no credit",
        ];
        let id = talk.id.clone();
        assert_eq!(said(&world, &id), expected, "{agent}");
        talk.exit();
        assert_eq!(said(&world, &id), expected, "{agent}");
        assert_eq!(said(&world, "--cwd ~"), expected, "{agent}");
        assert_eq!(
            said(&world, &format!("{id} --limit 2")),
            expected[4..],
            "{agent}"
        );
        assert_eq!(
            said(&world, &format!("{id} --kind 'prompt, error' -n 2")),
            expected[4..],
            "{agent}"
        );
        assert_eq!(
            said(&world, &format!("{id} --where failed=true")),
            ["call make test"],
            "{agent}"
        );
        assert_eq!(
            said(&world, "--cwd ~ --grep 'not RUN'"),
            expected[3..4],
            "{agent}"
        );
        let shown = world.run(&format!("show {id} --json")).exits(4).json();
        assert_has(&shown, json!({"agent": agent, "first_prompt": "fix it"}));
    }
}

#[test]
fn a_rewound_turn_is_gone_and_neither_thinking_nor_output_is_a_row() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let call = json!([{"type": "thinking", "thinking": "hm"}, {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "ls"}}]);
    let rows = [
        claude_row("user", "1", None, 99, json!("one")),
        claude_row("assistant", "2", Some("1"), 90, call),
        claude_row(
            "user",
            "3",
            Some("2"),
            80,
            json!([{"type": "tool_result", "tool_use_id": "t", "content": "a.rs"}]),
        ),
        claude_row("assistant", "4", Some("3"), 70, text("listed")),
        claude_row("user", "5", Some("4"), 60, json!("regretted")),
        claude_row("assistant", "6", Some("5"), 50, text("done that")),
        claude_row("user", "7", Some("4"), 40, json!("two")),
    ];
    world.transcript(&claude, &rows);
    assert_eq!(
        said(&world, "cart"),
        ["prompt one", "call ls", "reply listed", "prompt two"]
    );
    assert_eq!(
        said(&world, "cart --since 75s"),
        ["reply listed", "prompt two"]
    );
    assert_has(
        &world.run("log cart --kind call --json").quiet().rows()[0],
        json!({"name": "cart", "tool": "Bash", "failed": false, "duration": 10}),
    );
    assert_eq!(world.names("--grep regretted"), [""; 0]);
}

#[test]
fn sessions_are_merged_by_time_and_a_day_is_the_default() {
    let world = World::new();
    let (cart, docs) = (
        world.claude("cart", json!({})),
        world.claude("docs", json!({})),
    );
    let prompt = |seconds_ago, text: &str| claude_row("user", text, None, seconds_ago, json!(text));
    world.transcript(
        &cart,
        &[
            prompt(99_999, "old"),
            prompt(30, "first"),
            prompt(10, "third"),
        ],
    );
    world.transcript(&docs, &[prompt(20, "second")]);
    assert_eq!(
        said(&world, ""),
        ["prompt first", "prompt second", "prompt third"]
    );
    assert_eq!(said(&world, "--grep old"), ["prompt old"]);
    assert_eq!(world.run("log cart docs --count").quiet().stdout, "4\n");
    world.run("log nobody").fails(1, "nobody");
    // A shell of Unix plays the host.
    if cfg!(windows) {
        return;
    }
    let remote = world.run("log docs --host box --json").quiet().rows();
    assert_has(
        &remote[0],
        json!({"host": "box", "name": "docs", "text": "second"}),
    );
    assert_eq!(said(&world, "--host box --grep THIRD"), ["prompt third"]);
    world.run("log nobody --host box").fails(1, "no session");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn people_get_a_wrapped_conversation_with_its_pauses_and_without_its_secrets() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let at = |time: &str, row| merged(row, json!({"timestamp": format!("2026-03-02T{time}:00Z")}));
    let call = json!([{"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "API_TOKEN=hunter2hunter2 make\ntest"}}]);
    let rows = [
        at(
            "09:00",
            claude_row("user", "1", None, 0, json!("Fix the cart")),
        ),
        at("09:01", claude_row("assistant", "2", None, 0, call)),
        at(
            "09:03",
            claude_row(
                "user",
                "3",
                None,
                0,
                json!([{"type": "tool_result", "tool_use_id": "t", "is_error": true}]),
            ),
        ),
        at(
            "09:03",
            claude_row(
                "assistant",
                "4",
                None,
                0,
                text("The tests fail, because the cart's total is rounded twice.\u{1b}[2J"),
            ),
        ),
        at("11:03", claude_row("user", "5", None, 0, json!("Go on"))),
    ];
    world.transcript(&claude, &rows);
    let expected = "\
── Monday 2 March 2026 ──

09:00  you
       Fix the cart

09:01  claude
       ▸ Bash API_TOKEN=*** make
         test  failed  2m
       The tests fail, because the cart's total is
       rounded twice.

── 2h later ──

11:03  you
       Go on
";
    assert_eq!(
        world.on_terminal(52, "TZ=UTC $SQ log cart --color never"),
        expected
    );
    assert_eq!(said(&world, "cart --grep hunter2"), [""; 0]);
}

#[test]
fn follow_prints_each_row_once() {
    for agent in ["claude", "gemini", "opencode"] {
        let world = World::new();
        let mut talk = world.talk(agent);
        talk.log(Step::Prompt("one"));
        let log = world.spawn(&format!(
            "log {} -f --template '{{kind}} {{text}}'",
            talk.id
        ));
        assert_eq!(log.line(), "prompt one");
        talk.log(Step::Call(Tool::Shell("ls")));
        assert_eq!(log.line(), "call ls");
        talk.log(Step::Result(Tool::Shell("ls"), true))
            .log(Step::Reply("done"));
        assert_eq!(log.line(), "reply done");
    }
}
