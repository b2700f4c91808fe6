//! The processes and files of Copilot, Qwen, Vibe, Kimi and Kilo, and of the agents that are only a process.

use std::path::PathBuf;

use super::{StandIn, Value, World, ago, iso, json, merged};

pub const QWEN_TOKEN: &str = "token-that-must-stay-secret";

/// Each agent with its data directory, executable, command line, and a file that it holds open.
pub const PROCESS_ONLY: [(&str, &str, &str, &str, &str); 8] = [
    (
        "cursor",
        ".cursor",
        "node",
        "agent --use-system-ca /share/cursor-agent/versions/1/index.js",
        "",
    ),
    (
        "amp",
        ".local/share/amp",
        "amp",
        "amp",
        ".cache/amp/logs/cli.log",
    ),
    ("droid", ".factory", "droid", "droid exec hello", ""),
    ("auggie", ".augment", "node", "node /bin/auggie", ""),
    ("kiro", ".kiro", "kiro-cli", "kiro-cli chat", ""),
    (
        "goose",
        ".local/share/goose",
        "goose",
        "goose session",
        ".local/share/goose/sessions/sessions.db",
    ),
    (
        "crush",
        ".local/share/crush",
        "crush",
        "crush -y",
        "shop/.crush/crush.db",
    ),
    ("aider", ".aider", "python3.12", "python /bin/aider", ""),
];

pub fn process_only(world: &World) -> Vec<StandIn> {
    let start = |(_, home, executable, command_line, held): (&str, &str, &str, &str, &str)| {
        world.directory(home);
        let mut process = world.program(executable, command_line);
        if !held.is_empty() {
            process.open(&world.write(held, ""));
        }
        process
    };
    PROCESS_ONLY.map(start).into()
}

/// A `copilot` that shows the session `id`, and holds nothing yet.
pub fn copilot(world: &World, id: &str) -> StandIn {
    let mut process = world.program("copilot", "copilot");
    let log =
        world
            .directory(".copilot/logs")
            .join(format!("process-{}-{}.log", ago(5), process.pid));
    process.append(
        &log,
        &format!("{} [INFO] Registering foreground session: {id}\n", iso(0)),
    );
    process
}

pub fn copilot_session(world: &World, id: &str, events: &[Value]) -> PathBuf {
    let folder = format!(".copilot/session-state/{id}");
    world.write(
        &format!("{folder}/workspace.yaml"),
        format!("cwd: {}\nname: 'Fix: {id}'\n", world.shop.display()),
    );
    world.write_lines(&format!("{folder}/events.jsonl"), events)
}

pub fn copilot_hold(world: &World, process: &mut StandIn, id: &str) {
    let name = format!("inuse.{}.hold", process.pid);
    process.lock(
        &world
            .directory(&format!(".copilot/session-state/{id}"))
            .join(name),
    );
}

pub fn copilot_event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "data": data, "timestamp": iso(0)})
}

/// A `qwen` that has not registered.
pub fn qwen(world: &World, arguments: &str) -> StandIn {
    world.directory(".qwen");
    world.program(
        "node",
        &format!("node --expose-gc /lib/qwen-code/cli.js {arguments}"),
    )
}

pub fn qwen_record(world: &World, process: &StandIn, id: &str, fields: Value) {
    let record = json!({
        "schemaVersion": 1, "pid": process.pid, "sessionId": id, "cwd": world.shop, "name": "shop-f4",
        "startedAt": ago(60), "qwenVersion": "0.24.4", "kind": "tui", "ipcToken": QWEN_TOKEN,
    });
    world.write(
        &format!(".qwen/sessions/{}.json", process.pid),
        merged(record, fields).to_string(),
    );
}

/// Each row is given its session, its directory and, unless it has one, the time.
pub fn qwen_chat(world: &World, id: &str, rows: &[Value]) -> PathBuf {
    let common = json!({"sessionId": id, "cwd": world.shop, "timestamp": iso(0)});
    let rows: Vec<_> = rows
        .iter()
        .map(|row| merged(common.clone(), row.clone()))
        .collect();
    let slug = world
        .shop
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    world.write_lines(&format!(".qwen/projects/{slug}/chats/{id}.jsonl"), &rows)
}

pub fn qwen_said(kind: &str, part: Value) -> Value {
    json!({"type": kind, "message": {"parts": [part]}})
}

/// A terminal, and its server, which holds the session `id`.
pub fn vibe(world: &World, id: &str) -> [StandIn; 2] {
    let mut terminal = world.program("vibe-rs", "vibe-rs");
    let command_line = if cfg!(windows) {
        r"python C:\venv\Scripts\vibe-app-server.exe"
    } else {
        "vibe-app-server"
    };
    let mut server = terminal.child_program("python3.12", command_line);
    server.lock(&world.write(&format!(".vibe/logs/session/active/{id}.lock"), ""));
    [terminal, server]
}

/// A session with a snapshot of these entries, in which it is idle, and a journal of what came after.
pub fn vibe_session(world: &World, id: &str, entries: &[Value], journal: &[Value]) -> PathBuf {
    let write = |name: &str, rows: &[Value]| {
        world.write_lines(&format!(".vibe/logs/session/unified/{id}/{name}"), rows)
    };
    let environment = json!({"working_directory": world.shop});
    write(
        "meta.json",
        &[
            json!({"title": "cart", "environment": environment, "config": {"model_name": "devstral"}}),
        ],
    );
    write("CURRENT", &[json!({"snapshot_sequence": 7})]);
    write("chunks/c.json", &[json!(entries)]);
    let generation = |name| format!("generations/0000000000000007/{name}.json");
    write(
        &generation("manifest"),
        &[json!({"projection_state": {"chunks": ["c"]}})],
    );
    write(
        &generation("projection-state"),
        &[json!({"snapshot": vibe_state("idle")})],
    );
    write(
        &generation("runtime-state"),
        &[json!({"compaction": {"token_threshold": 1000}})],
    );
    write("journal/0000000000000008.jsonl", journal)
}

pub fn vibe_state(status: &str) -> Value {
    let session = json!({
        "status": {"type": status}, "updatedAt": ago(-1),
        "contextUsage": {"totalTokens": 100}, "tokenUsage": {"totalTokens": 300},
    });
    json!({"session": session, "latestTurn": {}})
}

pub fn vibe_message(role: &str, text: &str) -> Value {
    json!({"type": "message", "role": role, "source": "turn_start", "content": [{"type": "text", "text": text}]})
}

pub fn kimi(world: &World) -> StandIn {
    world.write(
        ".kimi-code/workspaces.json",
        json!({"workspaces": {"wd_shop": {"root": world.shop}}}).to_string(),
    );
    let command_line = if cfg!(windows) {
        r"node C:\npm\kimi-code\dist\main.mjs"
    } else {
        "kimi-code"
    };
    world.program("node", command_line)
}

/// A session that was written just now, by the kernel's clock too.
pub fn kimi_session(world: &World, id: &str, state: Value, rows: &[Value]) -> PathBuf {
    let folder = format!(".kimi-code/sessions/wd_shop/{id}");
    world.write(
        &format!("{folder}/state.json"),
        merged(json!({"cwd": world.shop, "title": "cart"}), state).to_string(),
    );
    let rows: Vec<_> = rows
        .iter()
        .map(|row| merged(json!({"time": ago(-2)}), row.clone()))
        .collect();
    world.write_lines(&format!("{folder}/agents/main/wire.jsonl"), &rows)
}

pub fn kimi_prompt(text: &str) -> Value {
    json!({"type": "turn.prompt", "input": [{"type": "text", "text": text}], "origin": {"kind": "user"}})
}

/// A `kilo` that is in the middle of a turn of the session `id`.
pub fn kilo(world: &World, id: &str) -> StandIn {
    let mut process = world.program("kilo", "kilo");
    let log = world
        .directory(".local/share/kilo/log")
        .join("opencode.log");
    for fields in [
        format!(
            "message=\"creating instance\" directory={}",
            world.shop.display()
        ),
        format!("message=created id={id} version=7.7.9 parentID=undefined"),
        format!("message=loop session.id={id} step=0"),
    ] {
        process.append(
            &log,
            &format!(
                "timestamp={:.3} level=INFO run=k {fields}\n",
                process.started()
            ),
        );
    }
    process
}

/// A session of each, named for its agent.
pub fn everyone(world: &World) -> Vec<StandIn> {
    let mut processes = vec![
        copilot(world, "copilot"),
        qwen(world, ""),
        kimi(world),
        kilo(world, "ses_kilo"),
    ];
    copilot_session(
        world,
        "copilot",
        &[copilot_event("user.message", json!({"content": "one"}))],
    );
    qwen_record(world, &processes[1], "qwen", json!({}));
    qwen_chat(world, "qwen", &[qwen_said("user", json!({"text": "one"}))]);
    kimi_session(world, "kimi", json!({}), &[kimi_prompt("one")]);
    processes.extend(vibe(world, "vibe"));
    vibe_session(
        world,
        "vibe",
        &[
            vibe_message("user", "one"),
            vibe_message("assistant", "done"),
        ],
        &[],
    );
    processes
}
