//! What `log` tells beyond prompts and replies: all the user's words, errors, sub-agents, patches.

use crate::log::said;
use crate::world::*;

fn user(content: Value) -> Value {
    json!({"type": "user", "timestamp": iso(0), "message": {"role": "user", "content": content}})
}

fn call(id: &str, tool: &str, input: Value) -> Value {
    let content = json!([{"type": "tool_use", "id": id, "name": tool, "input": input}]);
    json!({"type": "assistant", "timestamp": iso(0), "message": {"content": content}})
}

fn result(id: &str, output: &str, is_error: bool) -> Value {
    user(
        json!([{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": is_error}]),
    )
}

fn reply(text: &str) -> Value {
    let content = json!([{"type": "text", "text": text}]);
    json!({"type": "assistant", "timestamp": iso(0), "message": {"content": content, "stop_reason": "end_turn"}})
}

fn codex_item(payload: Value) -> Value {
    json!({"timestamp": iso(0), "type": "response_item", "payload": payload})
}

fn codex_call(id: &str, tool: &str, arguments: Value, output: &str) -> Vec<Value> {
    vec![
        codex_item(
            json!({"type": "function_call", "call_id": id, "name": tool, "arguments": arguments.to_string()}),
        ),
        codex_item(json!({"type": "function_call_output", "call_id": id, "output": output})),
    ]
}

#[test]
fn all_that_the_user_typed_is_a_prompt_and_nothing_else_is() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let refusal = "The user doesn't want to proceed with this tool use. The user said:\nkeep it";
    let answer = json!({"toolUseResult": {"questions": [], "answers": {"Colour?": "red"}}});
    let rows = [
        user(json!("<ide_opened_file>a.rs</ide_opened_file>\nfix it")),
        call("a", "Bash", json!({"command": "rm cart"})),
        result("a", refusal, true),
        call("b", "Bash", json!({"command": "make"})),
        user(
            json!([{"type": "tool_result", "tool_use_id": "b"}, {"type": "text", "text": "but gently"}]),
        ),
        call(
            "c",
            "AskUserQuestion",
            json!({"questions": [{"question": "Colour?"}]}),
        ),
        merged(result("c", "answered", false), answer),
        user(json!("<bash-input>ls</bash-input>")),
        user(json!(
            "<bash-stdout>a.rs</bash-stdout><bash-stderr></bash-stderr>"
        )),
        user(json!(
            "<teammate-message teammate_id=\"b\">done</teammate-message>"
        )),
        user(json!("<tag-of-next-year>news</tag-of-next-year>")),
        merged(
            user(json!("wake up")),
            json!({"origin": {"kind": "scheduler"}}),
        ),
    ];
    world.transcript(&claude, &rows);
    assert_eq!(
        said(&world, "cart --kind prompt"),
        [
            "prompt fix it",
            "prompt keep it",
            "prompt but gently",
            "prompt red",
            "prompt !ls"
        ]
    );
    // Only a prompt that begins a turn is what the session works on.
    assert_eq!(world.only_row()["instruction"], "fix it");
}

#[test]
fn a_call_says_what_it_did_and_why_it_failed() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let rows = [
        call("a", "Grep", json!({"pattern": "round"})),
        result("a", "a.rs", false),
        call("b", "Skill", json!({"skill": "review"})),
        call("c", "mcp__db__query", json!({"table": "carts", "limit": 3})),
        result("c", "<tool_use_error>no such table</tool_use_error>", true),
    ];
    world.transcript(&claude, &rows);
    assert_eq!(
        world
            .run("log cart --csv -o tool,text,failed,error")
            .quiet()
            .stdout,
        "tool,text,failed,error\nGrep,round,false,\nSkill,review,,\n\
         mcp__db__query,limit=3 table=carts,true,no such table\n"
    );
}

#[test]
fn a_codex_command_fails_in_the_poll_that_sees_it_end() {
    let world = World::new();
    let talk = world.at_work("codex");
    let (running, ended) = (
        "Process running with session ID 7\nOutput:\n",
        "Process exited with code 2\nOutput:\nno rule",
    );
    let poll = json!({"session_id": 7, "chars": ""});
    let rows = [
        codex_call("a", "exec_command", json!({"cmd": "make"}), running),
        codex_call("b", "write_stdin", poll.clone(), running),
        codex_call("c", "write_stdin", poll, ended),
    ];
    append(&talk.log, lines(&rows.concat()));
    let rows = world
        .run(&format!("log {} --kind call --json", talk.id))
        .exits(0)
        .rows();
    assert_eq!(column(&rows, "text"), ["make"]);
    assert_eq!(rows[0]["failed"], true);
    assert!(column(&rows, "error")[0].ends_with("no rule"));
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_subagents_calls_are_rows_and_its_words_are_not() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let task = json!({"description": "Find the rounding", "prompt": "look"});
    let log = world.transcript(&claude, &[user(json!("fix it")), call("a", "Agent", task)]);
    let folder = log.with_extension("").join("subagents");
    let inner = [
        user(json!("look")),
        call("b", "Grep", json!({"pattern": "round"})),
        reply("Shall I go on?"),
    ];
    let inner = inner.map(|row| merged(row, json!({"isSidechain": true})));
    std::fs::create_dir_all(&folder).unwrap();
    append(&folder.join("agent-x.jsonl"), lines(&inner));
    append(
        &folder.join("agent-x.meta.json"),
        r#"{"description": "Find the rounding"}"#,
    );

    assert_eq!(
        world.run("log cart --csv -o text,subagent").quiet().stdout,
        "text,subagent\nfix it,\nFind the rounding,\nround,Find the rounding\n"
    );
    let screen = world.on_terminal(60, "$SQ log cart --color never");
    assert!(
        screen.ends_with("\n         sub-agent: Find the rounding\n         ▸ Grep round\n"),
        "{screen}"
    );
    assert_has(
        &world.only_row(),
        json!({"last_reply": null, "question": null}),
    );
}

#[test]
fn every_agents_edit_has_a_patch_that_can_be_searched() {
    for agent in AGENTS {
        let world = World::new();
        world.write("shop/a.rs", "let sum = 1;\n");
        let mut talk = world.at_work(agent);
        talk.edit("a.rs", "let sum = 1;", "let total = 1;");
        let search = format!("log {} --json --grep total", talk.id);
        assert_eq!(world.run(&search).stdout, "[]\n", "{agent}");
        let rows = world.run(&format!("{search} --patch")).exits(0).rows();
        let patch = format!(
            "@@ {}\n-let sum = 1;\n+let total = 1;",
            world.path("shop/a.rs").display()
        );
        assert_eq!(column(&rows, "patch"), [patch], "{agent}");
    }
}

#[test]
fn arguments_errors_and_patches_are_masked() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let content = "DB_PASSWORD=MADEUP123\n";
    let rows = [
        call(
            "a",
            "mcp__db__open",
            json!({"user": "ada", "password": "MADEUP456"}),
        ),
        result("a", "can't reach postgres://ada:MADEUP789@db", true),
        call(
            "b",
            "Write",
            json!({"file_path": world.shop.join(".env"), "content": content}),
        ),
        result("b", "ok", false),
    ];
    world.transcript(&claude, &rows);
    for format in ["table", "json", "csv", "markdown"] {
        let shown = world
            .run(&format!("log cart --patch --format {format}"))
            .quiet()
            .stdout;
        assert!(!shown.contains("MADEUP"), "{shown}");
        assert_eq!(shown.matches("***").count(), 3, "{shown}");
    }
    assert_eq!(said(&world, "cart --patch --grep MADEUP"), [""; 0]);
}

#[test]
fn markdown_is_a_document_for_log_and_a_table_for_the_others() {
    let world = World::new();
    let claude = world.claude("a|b", json!({}));
    let rows = [
        user(json!("fix it")),
        call("a", "Bash", json!({"command": "echo `date`"})),
        result("a", "no clock", true),
        reply("It has **failed**."),
    ];
    let rows = rows.map(|row| merged(row, json!({"timestamp": "2026-03-02T09:00:00Z"})));
    world.transcript(&claude, &rows);
    assert_eq!(
        world
            .sh("TZ=UTC $SQ log 'a|b' --format markdown")
            .quiet()
            .stdout,
        "# a\\|b\n\n## User · 2026-03-02 09:00\n\n> fix it\n\n## claude · 2026-03-02 09:00\n\n\
         - **Bash** `` echo `date` `` (failed)\n  ```text\n  no clock\n  ```\n\n> It has **failed**.\n"
    );
    assert_eq!(
        world.run("--format markdown -o name,status").quiet().stdout,
        "| name | status |\n| --- | --- |\n| a\\|b | idle |\n"
    );
}

#[test]
fn a_session_that_has_ended_is_completed() {
    let world = World::new();
    // A session without a title has its directory's name, which the machine's others must not share.
    let name = world.unique("till");
    let prompt = merged(user(json!("go")), json!({"cwd": world.repository(&name)}));
    world.write_lines(".claude/projects/p/a1.jsonl", &[prompt]);
    let offered = world
        .run("__complete words squadrant log till_")
        .quiet()
        .stdout;
    assert_eq!(offered, format!("{name}\tclaude, dead\n"));
    assert_eq!(said(&world, &name), ["prompt go"]);
}

#[test]
fn a_secret_that_an_edit_gives_away_is_masked_even_if_that_row_is_left_out() {
    let world = World::new();
    let mut talk = world.at_work("claude");
    talk.put(".env", "DB_PASSWORD=hunter2xyz\n")
        .log(Step::Reply("I chose hunter2xyz."));
    for narrowing in ["-n 1", "--patch -n 1", "--kind reply"] {
        let rows = said(&world, &format!("claude {narrowing}"));
        assert_eq!(rows, ["reply I chose ***."]);
    }
    assert_eq!(said(&world, "claude")[2], "reply I chose ***.");
}
