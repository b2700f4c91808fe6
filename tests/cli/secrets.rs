//! No secret leaves the program, whichever way the text goes.

use crate::world::*;

/// Put together here, so that no line looks like a real key to a scanner.
fn key() -> String {
    format!("sk-ant-{}", "api03-MADEUP0123456789abcdefMADEUP")
}

/// A session with a secret in each of its free texts.
fn leaky(world: &World) -> Claude {
    let record = json!({"status": "waiting", "waitingFor": "permission prompt"});
    let claude = world.claude(&format!("use {}", key()), record);
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "psql postgres://ada:MADEUP@db/shop"}});
    let reply = json!({"type": "text", "text": "I set DB_PASSWORD=MADEUP"});
    let rows = [
        json!({"type": "user", "cwd": world.shop, "timestamp": iso(9), "message": {"content": format!("deploy with {}", key())}}),
        wrote(world.write("shop/cart.rs", "")),
        json!({"type": "assistant", "timestamp": iso(1), "message": {"content": [reply, call]}}),
    ];
    world.transcript(&claude, &rows);
    claude
}

#[track_caller]
fn assert_masked(text: &str) {
    assert!(text.contains("***") && !text.contains("MADEUP"), "{text}");
}

#[test]
fn every_format_and_command_masks() {
    let world = World::new();
    let mut claude = leaky(&world);
    let formats = [
        "",
        "--long",
        "--long --json",
        "--long --format jsonl",
        "--long --csv --excel",
        "--long --tsv",
    ];
    let show = format!("show {}", claude.process.pid);
    let listings = PLACES.iter().map(|place| format!("sessions {place}"));
    for command in listings.chain(["peers".into(), show]) {
        for format in formats
            .into_iter()
            .chain(["--template '{name} {instruction:sh} {asking} {last_reply}'"])
        {
            assert_masked(&world.run(&format!("{command} {format}")).exits(0).stdout);
        }
    }
    assert_masked(&world.run("guard cart.rs").stdout);
    assert_masked(&world.spawn("watch --json --long").line());
    let expected = json!({
        "name": "use sk-ant-***", "instruction": "deploy with sk-ant-***", "last_reply": "I set DB_PASSWORD=***",
        "asking": "Bash: psql postgres://ada:***@db/shop",
    });
    assert_has(&world.only_row(), expected);

    claude.process.kill();
    for format in formats {
        assert_masked(&world.run(&format!("history {format}")).exits(0).stdout);
    }
}

#[test]
fn every_hook_masks_a_peers_name() {
    let world = World::new();
    let _peer = leaky(&world);
    let input = |event, tool| json!({"hook_event_name": event, "tool_name": tool, "tool_input": {"command": "rm cart.rs"}});
    for (agent, input) in [
        ("claude", input("PreToolUse", "Bash")),
        ("codex", input("PreToolUse", "Bash")),
        ("gemini", input("BeforeTool", "run_shell_command")),
        ("qwen", input("PreToolUse", "run_shell_command")),
        (
            "copilot",
            json!({"toolName": "bash", "toolArgs": {"command": "rm cart.rs"}}),
        ),
    ] {
        if !has_bash(agent) {
            continue;
        }
        world.write(
            "input",
            merged(input, json!({"cwd": world.shop})).to_string(),
        );
        assert_masked(
            &world
                .run(&format!("guard --hook {agent} <~/input"))
                .quiet()
                .stdout,
        );
    }
}

#[test]
fn completions_mask() {
    let world = World::new();
    let _claude = leaky(&world);
    assert_masked(
        &world
            .run("__complete words squadrant show ''")
            .quiet()
            .stdout,
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_hosts_text_is_masked_again() {
    let world = World::new();
    let _claude = world.claude("PLACEHOLDER", json!({}));
    let program = format!("\"$SQ\" \"$@\" | sed s/PLACEHOLDER/{}/", key());
    let program = world.script("unmasked", &program);
    let listing = world.run(&format!(
        "--host box --remote-program {} --json",
        program.display()
    ));
    assert_eq!(column(&listing.quiet().rows(), "name"), ["sk-ant-***"]);
}

fn said(kind: &str, text: &str) -> Value {
    json!({"type": kind, "timestamp": iso(0), "message": {"content": [{"type": "text", "text": text}]}})
}

#[test]
fn a_secret_that_one_row_gives_away_is_masked_in_the_others() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let rows = [
        said("assistant", "is it still hunter2madeup?"),
        said("user", "my password is: hunter2madeup"),
        said("assistant", "so I typed hunter2madeup, and it worked"),
    ];
    world.transcript(&claude, &rows);
    for command in [
        "log",
        "log --limit 1",
        "log --kind reply --json",
        "log --grep typed",
        "--grep typed -o match",
        "-o last_reply",
    ] {
        let printed = world.run(command).quiet().stdout;
        assert!(
            printed.contains("typed ***, and") && !printed.contains("madeup"),
            "{command}: {printed}"
        );
    }
    assert_masked(&world.spawn("log -f --limit 1 --json").line());
    for command in ["log", "sessions"] {
        assert_eq!(
            world
                .run(&format!("{command} --grep hunter2 --count"))
                .quiet()
                .stdout,
            "0\n"
        );
        assert_eq!(
            world
                .run(&format!("{command} --grep 'is: ***' --count"))
                .quiet()
                .stdout,
            "1\n"
        );
    }
}

#[test]
fn a_random_word_is_masked_in_what_was_said_but_not_in_an_id_or_a_branch() {
    let word = "q7Lm2ZxV9cRt4KpB8wJd3HzN";
    let world = World::new();
    world.write("shop/.git/HEAD", format!("ref: refs/heads/{word}\n"));
    let claude = world.claude(&format!("use {word}"), json!({"sessionId": word}));
    world.transcript(&claude, &[said("user", word)]);
    for place in PLACES {
        let expected = json!({"name": "use ***", "instruction": "***", "first_prompt": "***", "id": word, "branch": word});
        assert_has(&world.rows(place)[0], expected);
    }
}
