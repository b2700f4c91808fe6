//! Logs from Windows, which every system reads. No machine that runs these tests has their drive.

use crate::world::*;

const CWD: &str = r"Q:\src\My Proj";

fn ended_claude(world: &World, cwd: &str, writes: &[&str]) {
    let prompt =
        json!({"type": "user", "cwd": cwd, "timestamp": iso(9), "message": {"content": "go"}});
    let rows: Vec<Value> = [prompt]
        .into_iter()
        .chain(writes.iter().map(wrote))
        .collect();
    world.write_lines(".claude/projects/Q--src-My-Proj/c1.jsonl", &rows);
}

#[test]
fn a_session_has_the_same_fields_in_every_spelling() {
    for cwd in [CWD, "q:/src/My Proj/", r"\\?\Q:\src\My Proj"] {
        let world = World::new();
        let writes = [
            r"R:\notes.md",
            r"q:\src\My Proj\a\1.rs",
            "/q/src/My Proj/a/2.rs",
            r"a\3.rs",
            "Q:/src/My Proj/a/3.rs",
        ];
        ended_claude(&world, cwd, &writes);
        let [row] = world
            .run("history --long --json")
            .quiet()
            .rows()
            .try_into()
            .unwrap();
        assert_has(
            &row,
            json!({
                "cwd": CWD, "project": "My Proj", "name": "My Proj",
                "paths_written": ["a/3.rs", "a/2.rs", "a/1.rs", r"R:\notes.md"],
                "resume_command": "Set-Location -LiteralPath 'Q:/src/My Proj'; if ($?) { claude --resume c1 }",
            }),
        );
    }
}

#[test]
fn a_filter_takes_any_spelling() {
    let world = World::new();
    ended_claude(&world, CWD, &[]);
    for (filter, count) in [
        (r"--cwd 'Q:\src'", 1),
        ("--cwd 'q:/src/My Proj'", 1),
        (r"--cwd 'Q:\sr'", 0),
        (r"--project 'Q:\src\My Proj'", 1),
        ("--project 'My Proj'", 1),
        ("--where 'cwd=q:/src/My Proj'", 1),
        ("--where 'cwd=My Proj'", 1),
        ("--where cwd=Q:/src/", 1),
        ("--where cwd=R:/src/", 0),
    ] {
        let rows = world
            .run(&format!("history --json {filter}"))
            .exits(0)
            .rows();
        assert_eq!(rows.len(), count, "{filter}");
    }
}

#[test]
fn a_command_of_codex_is_not_read_as_a_posix_one() {
    let world = World::new();
    let arguments = json!({"cmd": r"echo x > src\a.rs", "workdir": CWD}).to_string();
    let item = |payload| json!({"timestamp": iso(0), "type": "response_item", "payload": payload});
    let mut rows = codex::prompt(&world, "go");
    rows[1]["payload"]["cwd"] = json!(CWD);
    rows.push(item(json!({"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": arguments})));
    rows.push(item(
        json!({"type": "function_call_output", "call_id": "c", "output": "Exit code: 0"}),
    ));
    codex::rollout(&world, "t1", json!({"cwd": CWD}), &rows);
    let [row] = world
        .run("history --long --json")
        .exits(0)
        .rows()
        .try_into()
        .unwrap();
    assert_has(&row, json!({"project": "My Proj", "paths_written": []}));
}

/// From WSL, the record's pid may be that of any process, or of none.
#[test]
#[cfg(unix)]
fn a_record_from_windows_is_neither_live_nor_dead() {
    let world = World::new();
    let mut claude = world.claude(
        "cart",
        json!({"cwd": CWD, "messagingSocketPath": r"\\.\pipe\LOCAL\cc-msg-0"}),
    );
    assert_has(
        &world.only_row(),
        json!({"health": "unknown", "process": "unknown"}),
    );
    claude.process.kill();
    assert_has(
        &world.only_row(),
        json!({"health": "unknown", "process": "unknown"}),
    );
}
