//! Grok, Cline and Antigravity, each with one prompt.

use super::*;

pub fn grok(world: &World, id: &str) -> StandIn {
    let mut process = world.program("grok", "grok");
    let folder = format!(".grok/sessions/shop/{id}");
    world.write(
        &format!("{folder}/summary.json"),
        json!({"info": {"id": id, "cwd": world.shop}, "head_branch": "then"}).to_string(),
    );
    let update =
        |update| json!({"params": {"update": update, "_meta": {"agentTimestampMs": ago(-2)}}});
    let updates = [
        update(json!({"sessionUpdate": "user_message_chunk", "content": {"text": "one"}})),
        update(
            json!({"sessionUpdate": "tool_call", "toolCallId": "c", "title": "run_terminal_command", "rawInput": {"command": "make"}}),
        ),
    ];
    world.write_lines(&format!("{folder}/updates.jsonl"), &updates);
    let events = [
        json!({"type": "turn_started"}),
        json!({"type": "permission_requested", "tool_name": "run_terminal_command"}),
    ];
    process.open(&world.write_lines(&format!("{folder}/events.jsonl"), &events));
    process
}

pub fn cline(world: &World, id: &str) -> StandIn {
    let process = world.program("cline", "cline");
    let record = json!({"session_id": id, "pid": process.pid, "status": "pending", "cwd": world.shop, "metadata": {"git": {"branch": "then"}}});
    let call = json!({"type": "tool_use", "id": "c", "name": "run_commands", "input": {"commands": ["make"]}});
    let messages = [
        json!({"role": "user", "content": "<user_input mode=\"act\">one</user_input>"}),
        json!({"role": "assistant", "content": [call]}),
    ];
    let stem = format!(".cline/data/sessions/{id}/{id}");
    world.write(
        &format!("{stem}.messages.json"),
        json!({"messages": messages}).to_string(),
    );
    world.write(&format!("{stem}.json"), record.to_string());
    process
}

pub fn antigravity(world: &World) -> StandIn {
    let (mut process, home) = (world.program("agy", "agy"), ".gemini/antigravity-cli");
    process.lock(&world.write(&format!("{home}/presence/agy.lock"), ""));
    let step = json!({"step_index": 0, "type": "USER_INPUT", "created_at": iso(-2), "content": "<USER_REQUEST>\none\n</USER_REQUEST>\n<MORE>"});
    world.write_lines(
        &format!("{home}/brain/agy/.system_generated/logs/transcript.jsonl"),
        &[step],
    );
    process
}

pub fn everyone(world: &World) -> Vec<StandIn> {
    vec![
        grok(world, "grok"),
        cline(world, "cline"),
        antigravity(world),
    ]
}
