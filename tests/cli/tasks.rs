//! How far a session has come with its own list of tasks.

use crate::world::*;

fn call(talk: &mut Talk<'_>, tool: &'static str, arguments: Value, succeeded: bool) {
    let tool = Tool::Named(tool, &arguments);
    talk.log(Step::Call(tool))
        .log(Step::Result(tool, succeeded));
}

fn list(title: &str, states: [&str; 3]) -> Value {
    let tasks = ["read", "fix", "test"].into_iter().zip(states);
    let tasks = tasks.map(|(task, status)| json!({title: task, "status": status}));
    json!({"todos": tasks.collect::<Vec<_>>()})
}

#[test]
fn the_last_list_that_was_accepted_counts_across_turns() {
    for (agent, tool, title) in [
        ("claude", "TodoWrite", "content"),
        ("gemini", "write_todos", "description"),
        ("qwen", "todo_write", "content"),
        ("kimi", "TodoList", "title"),
    ] {
        let world = World::new();
        let mut talk = world.at_work(agent);
        assert_eq!(world.own_rows("")[0]["tasks_total"], Value::Null);
        call(&mut talk, tool, list(title, ["pending"; 3]), true);
        call(
            &mut talk,
            tool,
            list(title, ["completed", "pending", "in_progress"]),
            true,
        );
        call(&mut talk, tool, list(title, ["completed"; 3]), false);
        talk.log(Step::Reply("So far.")).log(Step::Prompt("go on"));
        assert_has(
            &world.own_rows("")[0],
            json!({"agent": agent, "task": "test", "tasks_done": 1, "tasks_total": 3}),
        );
    }
}

#[test]
fn claudes_single_changes_add_up() {
    let world = World::new();
    let mut talk = world.at_work("claude");
    for (id, subject) in [("1", "read"), ("2", "fix"), ("3", "test")] {
        let content = json!([{"type": "tool_result", "tool_use_id": id}]);
        let task = json!({"task": {"id": id, "subject": subject}});
        let row = json!({"type": "user", "message": {"role": "user", "content": content}, "toolUseResult": task});
        append(&talk.log, lines(&[row]));
    }
    call(
        &mut talk,
        "TaskUpdate",
        json!({"taskId": "1", "status": "completed"}),
        true,
    );
    call(
        &mut talk,
        "TaskUpdate",
        json!({"taskId": "3", "status": "deleted"}),
        true,
    );
    assert_has(
        &world.only_row(),
        json!({"task": "fix", "tasks_done": 1, "tasks_total": 2}),
    );
}
