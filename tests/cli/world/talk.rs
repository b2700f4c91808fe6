//! One conversation, as each agent that has a log would write it down. A behaviour that they share is tested once,
//! over [`AGENTS`].

use std::fs;
use std::path::{Path, PathBuf};

use super::{
    Claude, StandIn, Value, World, age_file, ago, append, codex, gemini, iso, json, lines, merged,
    more, opencode, pi, time,
};

/// Whether squadrant can read the commands that an agent logs here. On Windows most are PowerShell's.
pub fn has_bash(agent: &str) -> bool {
    cfg!(unix) || ["claude", "copilot", "kimi", "pi"].contains(&agent)
}

pub const AGENTS: [&str; 10] = [
    "claude", "codex", "opencode", "gemini", "pi", "copilot", "qwen", "vibe", "kimi", "kilo",
];

#[derive(Clone, Copy)]
pub enum Tool<'a> {
    /// Gives a file this text.
    Write(&'a Path, &'a str),
    /// Replaces the first text by the second.
    Edit(&'a Path, &'a str, &'a str),
    Shell(&'a str),
    /// A tool that only this agent has, with its arguments.
    Named(&'static str, &'a Value),
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    Prompt(&'a str),
    Call(Tool<'a>),
    /// The last call has ended, and has succeeded or not.
    Result(Tool<'a>, bool),
    /// Ends the turn.
    Reply(&'a str),
    /// Ends the turn with this error.
    Failure(&'a str),
}

pub struct Talk<'a> {
    pub(super) world: &'a World,
    pub agent: &'static str,
    pub id: String,
    pub pid: u32,
    pub log: PathBuf,
    pub(super) processes: Vec<StandIn>,
    pub(super) claude: Option<Claude>,
    database: Option<opencode::Database>,
    /// Counts the steps, less the results, and numbers the calls and messages.
    count: u32,
    /// When the last call was made.
    called: i64,
}

impl World {
    /// A running session in `shop` that has had no prompt yet.
    pub fn talk(&self, agent: &'static str) -> Talk<'_> {
        let mut id = self.unique(&format!("ses_{agent}"));
        let (mut claude, mut database) = (None, None);
        let mut processes = Vec::new();
        let log = match agent {
            "claude" => {
                let session = claude.insert(self.claude("claude", json!({})));
                id = session.text("sessionId").to_owned();
                self.transcript(session, &[])
            }
            "codex" => {
                processes.push(codex::start(self, "exec"));
                id = codex::hold(self, &mut processes[0], 1);
                codex::rollout(self, &id, json!({}), &[])
            }
            "opencode" | "kilo" => {
                processes.push(self.program(agent, agent));
                database
                    .insert(opencode::Database::of(self, agent))
                    .session(&id, agent);
                let log = self
                    .directory(&format!(".local/share/{agent}/log"))
                    .join("opencode.log");
                let fields = format!(
                    "message=\"creating instance\" directory={}",
                    self.shop.display()
                );
                processes[0].append(
                    &log,
                    &format!("timestamp={:.3} level=INFO run=r {fields}\n", time(0)),
                );
                log
            }
            "gemini" => {
                processes.push(gemini::start(self, ""));
                gemini::chat(self, &id, processes[0].started(), &[])
            }
            "pi" => {
                processes.push(pi::start(self));
                pi::session(self, &id, processes[0].started(), &[])
            }
            "copilot" => {
                processes.push(more::copilot(self, &id));
                more::copilot_session(self, &id, &[])
            }
            "qwen" => {
                processes.push(more::qwen(self, ""));
                more::qwen_record(self, &processes[0], &id, json!({}));
                more::qwen_chat(self, &id, &[])
            }
            "vibe" => {
                processes.extend(more::vibe(self, &id));
                age_file(
                    &self.write(&format!(".vibe/logs/session/active/{id}.lock.json"), ""),
                    60,
                );
                more::vibe_session(self, &id, &[], &[])
            }
            "kimi" => {
                processes.push(more::kimi(self));
                more::kimi_session(self, &id, json!({}), &[])
            }
            _ => panic!("no such agent: {agent}"),
        };
        let pid = claude
            .as_ref()
            .map_or_else(|| processes[0].pid, |claude| claude.process.pid);
        Talk {
            world: self,
            agent,
            id,
            pid,
            log,
            processes,
            claude,
            database,
            count: 0,
            called: 0,
        }
    }
}

impl Talk<'_> {
    pub fn log(&mut self, step: Step<'_>) -> &mut Self {
        if !matches!(step, Step::Result(..)) {
            self.count += 1;
            self.called = ago(0);
        }
        let id = &format!("c{}", self.count);
        let (common, rows) = match self.agent {
            "claude" => (
                json!({"timestamp": iso(0), "cwd": self.world.shop}),
                self.claude_rows(step, id),
            ),
            "codex" => (json!({}), self.codex_rows(step, id)),
            "gemini" => (
                json!({"id": id, "timestamp": iso(0)}),
                vec![self.gemini_row(step, id)],
            ),
            "pi" => (json!({}), vec![pi::message(time(0), pi_message(step, id))]),
            "copilot" => (json!({}), vec![copilot_event(step, id)]),
            "qwen" => (
                json!({"timestamp": iso(0), "sessionId": self.id, "cwd": self.world.shop}),
                vec![qwen_row(step, id)],
            ),
            "vibe" => (json!({}), vec![self.vibe_row(step, id)]),
            "kimi" => (json!({"time": ago(0)}), kimi_rows(step, id)),
            _ => return self.store(step, id),
        };
        append(
            &self.log,
            lines(
                &rows
                    .into_iter()
                    .map(|row| merged(common.clone(), row))
                    .collect::<Vec<_>>(),
            ),
        );
        self
    }

    /// Ends its processes, as the agent would on its way out.
    pub fn exit(&mut self) {
        if let Some(mut claude) = self.claude.take() {
            fs::remove_file(&claude.path).unwrap();
            claude.process.kill();
        }
        if self.agent == "qwen" {
            fs::remove_file(
                self.world
                    .home
                    .join(format!(".qwen/sessions/{}.json", self.pid)),
            )
            .unwrap();
        }
        self.processes
            .drain(..)
            .rev()
            .for_each(|mut process| process.kill());
    }

    fn claude_rows(&mut self, step: Step<'_>, id: &str) -> Vec<Value> {
        let status = if matches!(step, Step::Reply(_) | Step::Failure(_)) {
            "idle"
        } else {
            "busy"
        };
        self.claude
            .as_mut()
            .unwrap()
            .update(json!({"status": status}));
        let said = |role: &str, content: Value| json!({"type": role, "message": {"role": role, "id": id, "content": content}});
        vec![match step {
            Step::Prompt(text) => said("user", json!(text)),
            Step::Call(tool) => {
                let (name, input) = tool.spelled("claude");
                said(
                    "assistant",
                    json!([{"type": "tool_use", "id": id, "name": name, "input": input}]),
                )
            }
            Step::Result(_, succeeded) => said(
                "user",
                json!([{"type": "tool_result", "tool_use_id": id, "is_error": !succeeded}]),
            ),
            Step::Reply(text) => {
                json!({"type": "assistant", "message": {"id": id, "content": parts(text), "stop_reason": "end_turn"}})
            }
            Step::Failure(text) => merged(
                said("assistant", parts(text)),
                json!({"isApiErrorMessage": true}),
            ),
        }]
    }

    fn codex_rows(&self, step: Step<'_>, id: &str) -> Vec<Value> {
        let item =
            |payload| json!({"timestamp": iso(0), "type": "response_item", "payload": payload});
        let completed = |item| {
            codex::event(
                "item_completed",
                json!({"item": item, "started_at_ms": self.called}),
            )
        };
        match step {
            Step::Prompt(text) => codex::prompt(self.world, text),
            Step::Call(Tool::Shell(command)) => {
                let arguments = json!({"cmd": command}).to_string();
                vec![item(
                    json!({"type": "function_call", "call_id": id, "name": "exec_command", "arguments": arguments}),
                )]
            }
            Step::Call(Tool::Write(path, text)) => {
                vec![item(codex_patch(id, "Add", path, &marked('+', text)))]
            }
            Step::Call(Tool::Edit(path, old, new)) => {
                let hunk = format!("@@\n{}{}", marked('-', old), marked('+', new));
                vec![item(codex_patch(id, "Update", path, &hunk))]
            }
            Step::Call(Tool::Named(..)) => panic!("no named tools for Codex"),
            Step::Result(tool, succeeded) => {
                let status = if succeeded { "completed" } else { "failed" };
                let done = match tool {
                    Tool::Shell(command) => {
                        json!({"type": "CommandExecution", "command": ["sh", "-c", command], "exit_code": i32::from(!succeeded)})
                    }
                    Tool::Write(path, _) | Tool::Edit(path, ..) => {
                        json!({"type": "FileChange", "changes": {path.to_str().unwrap(): {}}})
                    }
                    Tool::Named(..) => panic!("no named tools for Codex"),
                };
                let verdict = format!("Exit code: {}", i32::from(!succeeded));
                let output =
                    json!({"type": "function_call_output", "call_id": id, "output": verdict});
                let done = completed(merged(done, json!({"id": id, "status": status})));
                // The two accounts of a call end at different times.
                std::thread::sleep(std::time::Duration::from_millis(1));
                vec![done, item(output)]
            }
            Step::Reply(text) => vec![
                completed(json!({"type": "AgentMessage", "content": parts(text)})),
                codex::event("task_complete", json!({"last_agent_message": text})),
            ],
            Step::Failure(text) => vec![codex::event(
                "task_complete",
                json!({"error": {"message": text}}),
            )],
        }
    }

    /// A message is logged again when its call moves on, with the time that it first had.
    fn gemini_row(&self, step: Step<'_>, id: &str) -> Value {
        let calling = |tool: Tool<'_>, status: &str| {
            let (name, args) = tool.spelled("gemini");
            let call = json!({"id": id, "name": name, "args": args, "status": status, "timestamp": iso(0)});
            json!({"type": "gemini", "timestamp": self.called, "toolCalls": [call]})
        };
        match step {
            Step::Prompt(text) => json!({"type": "user", "content": text}),
            Step::Call(tool) => calling(tool, "scheduled"),
            Step::Result(tool, succeeded) => {
                calling(tool, if succeeded { "success" } else { "error" })
            }
            Step::Reply(text) => json!({"type": "gemini", "content": text}),
            Step::Failure(text) => json!({"type": "error", "content": text}),
        }
    }

    fn vibe_row(&self, step: Step<'_>, id: &str) -> Value {
        let effect = |tool: Tool<'_>| {
            let (name, input) = tool.spelled("vibe");
            json!({"type": "effect", "detail": {"toolName": name, "input": input}})
        };
        let (entry, status, error) = match step {
            Step::Prompt(text) => (more::vibe_message("user", text), "running", None),
            Step::Call(tool) => (effect(tool), "running", None),
            Step::Result(tool, succeeded) => {
                let state = json!({"status": if succeeded { "completed" } else { "failed" }});
                (
                    merged(
                        effect(tool),
                        json!({"generationStatus": "completed", "state": state}),
                    ),
                    "running",
                    None,
                )
            }
            Step::Reply(text) => (more::vibe_message("assistant", text), "idle", None),
            Step::Failure(text) => (json!({}), "failed", Some(text)),
        };
        let entry = merged(
            entry,
            json!({"id": id, "createdAt": self.called, "updatedAt": ago(0)}),
        );
        let state = json!({"session": {"status": {"type": status}, "updatedAt": ago(0)}, "latestTurn": {"error": {"message": error}}});
        json!({"type": "projection_delta", "payload": {"delta": [{"entry": entry}, {"state": state}]}})
    }

    /// opencode has the conversation in its database, and the state of the turn in its log.
    fn store(&mut self, step: Step<'_>, id: &str) -> &mut Self {
        let session = &self.id;
        let calling = |tool: Tool<'_>, state: Value| {
            let (name, input) = tool.spelled("opencode");
            let state = merged(
                json!({"input": input, "time": {"start": self.called, "end": ago(0)}}),
                state,
            );
            json!({"type": "tool", "tool": name, "callID": id, "state": state})
        };
        let done =
            json!({"role": "assistant", "time": {"created": self.called, "completed": ago(0)}});
        let unfinished = json!({"role": "assistant", "time": {"created": self.called}});
        let (message, part, logged) = match step {
            Step::Prompt(text) => (
                merged(unfinished, json!({"role": "user"})),
                parts(text)[0].clone(),
                "loop step=0".into(),
            ),
            Step::Call(tool) => (
                unfinished,
                calling(tool, json!({"status": "running", "metadata": {}})),
                "loop step=1".into(),
            ),
            Step::Result(tool, succeeded) => {
                let status = if succeeded { "completed" } else { "error" };
                let metadata = match tool {
                    Tool::Shell(_) => json!({"exit": i32::from(!succeeded)}),
                    _ => json!({}),
                };
                let state = json!({"status": status, "metadata": metadata});
                (
                    merged(done, json!({"finish": "tool-calls"})),
                    calling(tool, state),
                    "loop step=1".into(),
                )
            }
            Step::Reply(text) => (done, parts(text)[0].clone(), "\"exiting loop\"".into()),
            Step::Failure(text) => (
                merged(done, json!({"error": {"data": {"message": text}}})),
                json!({}),
                format!("process error={}", json!(text)),
            ),
        };
        self.database.as_ref().unwrap().message(
            session,
            self.count.try_into().unwrap(),
            message,
            &[part],
        );
        let line = format!(
            "timestamp={:.3} level=INFO run=r message={logged} session.id={session}\n",
            time(0)
        );
        self.processes[0].append(&self.log, &line);
        self
    }
}

impl Tool<'_> {
    /// The tool's name and arguments in this agent.
    fn spelled(self, agent: &str) -> (&'static str, Value) {
        let [write, edit, shell] = match agent {
            "claude" | "kimi" => ["Write", "Edit", "Bash"],
            "gemini" => ["write_file", "replace", "run_shell_command"],
            "qwen" => ["write_file", "edit", "run_shell_command"],
            "vibe" => ["write_file", "edit", "file_system.bash"],
            "copilot" => ["create", "edit", "bash"],
            _ => ["write", "edit", "bash"],
        };
        let [path, content, old, new] = match agent {
            "claude" | "gemini" | "qwen" => ["file_path", "content", "old_string", "new_string"],
            "opencode" => ["filePath", "content", "oldString", "newString"],
            "pi" => ["path", "content", "oldText", "newText"],
            "copilot" => ["path", "file_text", "old_str", "new_str"],
            _ => ["path", "content", "old_string", "new_string"],
        };
        match self {
            Self::Write(file, text) => (write, json!({path: file, content: text})),
            Self::Edit(file, before, after) => (edit, json!({path: file, old: before, new: after})),
            Self::Shell(command) => (shell, json!({"command": command})),
            Self::Named(name, arguments) => (name, arguments.clone()),
        }
    }
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}

fn codex_patch(id: &str, action: &str, path: &Path, body: &str) -> Value {
    let patch = format!(
        "*** Begin Patch\n*** {action} File: {}\n{body}*** End Patch",
        path.display()
    );
    json!({"type": "custom_tool_call", "call_id": id, "name": "apply_patch", "input": patch})
}

fn parts(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn pi_message(step: Step<'_>, id: &str) -> Value {
    match step {
        Step::Prompt(text) => json!({"role": "user", "content": text}),
        Step::Call(tool) => {
            let (name, arguments) = tool.spelled("pi");
            let call = json!({"type": "toolCall", "id": id, "name": name, "arguments": arguments});
            json!({"role": "assistant", "stopReason": "toolUse", "content": [call]})
        }
        Step::Result(_, succeeded) => {
            json!({"role": "toolResult", "toolCallId": id, "isError": !succeeded})
        }
        Step::Reply(text) => {
            json!({"role": "assistant", "stopReason": "stop", "content": parts(text)})
        }
        Step::Failure(text) => {
            json!({"role": "assistant", "stopReason": "error", "errorMessage": text})
        }
    }
}

fn copilot_event(step: Step<'_>, id: &str) -> Value {
    let (kind, data) = match step {
        Step::Prompt(text) => ("user.message", json!({"content": text})),
        Step::Call(tool) => {
            let (name, arguments) = tool.spelled("copilot");
            (
                "tool.execution_start",
                json!({"toolCallId": id, "toolName": name, "arguments": arguments}),
            )
        }
        Step::Result(_, succeeded) => (
            "tool.execution_complete",
            json!({"toolCallId": id, "success": succeeded}),
        ),
        Step::Reply(text) => ("assistant.message", json!({"content": text})),
        Step::Failure(text) => ("session.error", json!({"message": text})),
    };
    more::copilot_event(kind, data)
}

fn qwen_row(step: Step<'_>, id: &str) -> Value {
    match step {
        Step::Prompt(text) => more::qwen_said("user", json!({"text": text})),
        Step::Call(tool) => {
            let (name, args) = tool.spelled("qwen");
            more::qwen_said(
                "assistant",
                json!({"functionCall": {"id": id, "name": name, "args": args}}),
            )
        }
        Step::Result(_, succeeded) => {
            json!({"type": "tool_result", "toolCallResult": {"callId": id, "status": if succeeded { "success" } else { "error" }}})
        }
        Step::Reply(text) => more::qwen_said("assistant", json!({"text": text})),
        Step::Failure(text) => {
            let event = json!({"event.name": "qwen-code.api_error", "prompt_id": "a########1", "status_code": 400, "error_message": text});
            json!({"type": "system", "subtype": "ui_telemetry", "systemPayload": {"uiEvent": event}})
        }
    }
}

fn kimi_rows(step: Step<'_>, id: &str) -> Vec<Value> {
    let event = |event| json!({"type": "context.append_loop_event", "event": event});
    match step {
        Step::Prompt(text) => vec![more::kimi_prompt(text)],
        Step::Call(tool) => {
            let (name, args) = tool.spelled("kimi");
            vec![event(
                json!({"type": "tool.call", "toolCallId": id, "name": name, "args": args}),
            )]
        }
        Step::Result(_, succeeded) => {
            vec![event(
                json!({"type": "tool.result", "toolCallId": id, "result": {"isError": !succeeded}}),
            )]
        }
        Step::Reply(text) => vec![
            event(json!({"type": "content.part", "part": {"text": text}})),
            json!({"type": "turn.ended"}),
        ],
        Step::Failure(text) => {
            vec![json!({"type": "turn.ended", "reason": "failed", "error": {"message": text}})]
        }
    }
}
