//! A session of every agent, each with as much to show as that agent can. A new agent joins them here.

use super::{
    Claude, StandIn, World, ago, codex, gemini, iso, json, merged, more, newer, opencode, pi, time,
    wrote,
};

pub struct Everyone {
    /// It waits, has a terminal and a transcript, and is the orchestrator's crew.
    pub claude: Claude,
    _others: Vec<StandIn>,
}

impl World {
    pub fn everyone(&self) -> Everyone {
        let mut claude = crew(self);
        let nested =
            json!({"status": "busy", "cwd": self.worktree("fix", "fix"), "startedAt": ago(50)});
        let nested = self.claude_in(claude.process.child(), "nested", nested);
        self.claude("crashed", json!({"cwd": self.repository("api")}))
            .process
            .kill();
        let mut others = vec![nested.process];
        others.extend([autohand, codex, gemini, opencode, pi].map(|start| start(self)));
        others.extend(more::everyone(self));
        others.extend(newer::everyone(self));
        wolfpack(self);
        Everyone {
            claude,
            _others: others,
        }
    }
}

fn crew(world: &World) -> Claude {
    let mut process = world.process();
    if cfg!(unix) {
        process.take_terminal();
    }
    process.listen();
    let record = json!({
        "status": "waiting", "waitingFor": "permission prompt", "startedAt": ago(100), "entrypoint": "cli",
        "peerProtocol": 1, "nameSource": "user", "tmux": "a:@1.%2",
    });
    let claude = world.claude_in(process, "cart", record);
    let call =
        json!({"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": "make"}});
    let reply = json!({"role": "assistant", "model": "opus", "usage": {"input_tokens": 70}, "content": [{"type": "text", "text": "On it."}, call]});
    world.transcript(
        &claude,
        &[
            json!({"type": "user", "message": {"role": "user", "content": "fix the cart"}}),
            wrote(world.shop.join("claude.rs")),
            json!({"type": "assistant", "timestamp": iso(0), "message": reply}),
        ],
    );
    let task = json!({"id": "t", "name": "task", "project": "shop", "state": "working", "sessionId": claude.text("sessionId"), "pid": claude.process.pid});
    world.write(".config/squadrant/state/shop/t.json", task.to_string());
    claude
}

fn autohand(world: &World) -> StandIn {
    let process = world.process();
    let activity = json!({"phase": "editing", "instruction": "go", "command": "ls", "pathsWritten": ["autohand.rs"], "claims": ["b"]});
    world.autohand(process.pid, "autohand", json!({"activity": activity}));
    process
}

/// Its tokens and its write are in the turn before the open one, where a reader may stop too soon.
fn codex(world: &World) -> StandIn {
    let mut host = codex::start(world, "--no-daemon");
    let id = codex::hold(world, &mut host, 1);
    let path = world.shop.join("codex.rs");
    let change = json!({"type": "FileChange", "status": "completed", "changes": {path.to_str().unwrap(): {}}});
    let rows = [
        codex::prompt(world, "one"),
        vec![codex::event("item_completed", json!({"item": change}))],
        codex::reply(900),
        codex::prompt(world, "two"),
    ];
    codex::rollout(world, &id, json!({}), &rows.concat());
    host
}

fn gemini(world: &World) -> StandIn {
    let process = gemini::start(world, "");
    let call = json!({"name": "write_file", "status": "success", "resultDisplay": {"filePath": world.shop.join("gemini.rs")}});
    let reply = json!({"model": "flash", "tokens": {"input": 50}, "toolCalls": [call]});
    let rows = [
        gemini::message("user", "one"),
        merged(gemini::message("gemini", ""), reply),
        gemini::message("gemini", "done"),
        gemini::message("user", "two"),
    ];
    gemini::chat(world, "gemini", process.started(), &rows);
    process
}

fn opencode(world: &World) -> StandIn {
    let process = opencode::start(world, "");
    opencode::begin(world, "a", process.started());
    for fields in [
        "message=created id=ses_a version=1.19.5 parentID=undefined",
        "message=loop session.id=ses_a step=0",
        "message=stream modelID=big session.id=ses_a small=false",
        "message=formatting file=/opencode.rs",
        "message=\"exiting loop\" session.id=ses_a",
    ] {
        opencode::log(world, &format!("run=a {fields}"));
    }
    process
}

fn pi(world: &World) -> StandIn {
    let process = pi::start(world);
    let call =
        json!({"type": "toolCall", "id": "a", "name": "write", "arguments": {"path": "pi.rs"}});
    let messages = [
        json!({"role": "user", "content": "one"}),
        json!({"role": "assistant", "stopReason": "toolUse", "model": "m", "usage": {"totalTokens": 60}, "content": [call]}),
        json!({"role": "toolResult", "toolCallId": "a", "isError": false}),
        json!({"role": "assistant", "stopReason": "stop", "content": [{"type": "text", "text": "done"}]}),
        json!({"role": "user", "content": "two"}),
    ];
    pi::session(
        world,
        "pi",
        process.started(),
        &messages.map(|message| pi::message(time(0), message)),
    );
    process
}

fn wolfpack(world: &World) {
    let terminal = json!({
        "wolfpackSessionId": "w", "wolfpackSessionName": "pack", "projectPath": world.shop, "agentKind": "cursor",
        "externalAgent": {"id": "conv-0123456789abcdef"},
    });
    let file = json!({"schemaVersion": 1, "sessions": [terminal]});
    world.write("Dev/.wolfpack/session-identities.json", file.to_string());
}
