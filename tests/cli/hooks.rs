//! What each agent's hook protocol hears and answers. `guard.rs` has the findings, and Claude's questions.

use crate::world::*;

const AGENTS: [&str; 5] = ["claude", "codex", "gemini", "qwen", "copilot"];
const WARNING: &str = r#"src/cart.rs of "writer" (claude, busy)"#;

fn writer(world: &World) -> Claude {
    let claude = world.claude("writer", json!({"status": "busy"}));
    world.transcript(&claude, &[wrote(world.write("shop/src/cart.rs", "theirs"))]);
    claude
}

/// From a caller that has no terminal.
fn hook(world: &World, agent: &str, input: Value) -> Outcome {
    run_hook(world, agent, input).quiet()
}

fn run_hook(world: &World, agent: &str, input: Value) -> Outcome {
    world.write(
        "input",
        merged(json!({"cwd": world.shop}), input).to_string(),
    );
    world.sh(&format!("cd /; $SQ guard --hook {agent} <~/input"))
}

fn call(event: &str, tool: &str, arguments: Value) -> Value {
    json!({"hook_event_name": event, "tool_name": tool, "tool_input": arguments})
}

#[test]
fn each_tool_that_writes_is_told_or_denied_where_nobody_can_be_asked() {
    let world = World::new();
    let _peer = writer(&world);
    let patch = "*** Begin Patch\n*** Add File: new\n+x\n*** Update File: old\n*** Move to: src/cart.rs\n*** End Patch";
    let file = json!({"file_path": "src/cart.rs"});
    let (to_user, to_model) = ("/systemMessage", "/hookSpecificOutput/additionalContext");
    let denied = "/hookSpecificOutput/permissionDecisionReason";
    let copilot = |tool, arguments| {
        let field = if tool == "edit" {
            "/additionalContext"
        } else {
            "/permissionDecisionReason"
        };
        (
            "copilot",
            json!({"toolName": tool, "toolArgs": arguments}),
            field,
        )
    };
    for (agent, input, field) in [
        (
            "codex",
            call("PreToolUse", "apply_patch", json!({"command": patch})),
            denied,
        ),
        (
            "codex",
            call("PreToolUse", "Bash", json!({"command": "rm -r src"})),
            denied,
        ),
        (
            "gemini",
            call("BeforeTool", "replace", file.clone()),
            to_user,
        ),
        (
            "gemini",
            call("AfterTool", "write_file", file.clone()),
            to_model,
        ),
        (
            "gemini",
            call(
                "BeforeTool",
                "run_shell_command",
                json!({"command": "rm cart.rs", "dir_path": "src"}),
            ),
            "/reason",
        ),
        ("qwen", call("PreToolUse", "edit", file.clone()), to_user),
        (
            "qwen",
            call(
                "PostToolUse",
                "run_shell_command",
                json!({"command": ">cart.rs", "directory": "src"}),
            ),
            to_model,
        ),
        (
            "qwen",
            call("PreToolUse", "monitor", json!({"command": "rm -r src"})),
            denied,
        ),
        copilot("create", json!({"path": "src/cart.rs"})),
        copilot("edit", json!(r#"{"path":"src/cart.rs"}"#)),
        copilot("apply_patch", json!(patch)),
        copilot("bash", json!({"command": "tee src/cart.rs"})),
    ] {
        let is_command = [r#""rm "#, r#""tee "#, r#"">"#]
            .iter()
            .any(|start| input.to_string().contains(start));
        if is_command && !has_bash(agent) {
            continue;
        }
        let reply = hook(&world, agent, input.clone()).json();
        assert!(
            reply
                .pointer(field)
                .and_then(Value::as_str)
                .is_some_and(|text| text.contains(WARNING)),
            "{input}"
        );
        assert_eq!(
            reply.to_string().contains(r#""deny""#),
            field.ends_with("eason"),
            "{reply}"
        );
        assert!(!reply.to_string().contains(r#""ask""#), "{reply}");
    }
}

#[test]
fn each_model_is_told_at_the_start_who_is_here() {
    let world = World::new();
    let _peer = writer(&world);
    for agent in AGENTS {
        let reply = hook(
            &world,
            agent,
            json!({"hook_event_name": "SessionStart", "source": "startup"}),
        )
        .stdout;
        assert!(
            reply.contains("additionalContext") && reply.contains("share this working tree"),
            "{agent}: {reply}"
        );
        assert_eq!(
            hook(&world, agent, json!({"hook_event_name": "Stop"})).stdout,
            ""
        );
    }
}

#[test]
fn no_input_or_mistake_blocks_a_tool() {
    let world = World::new();
    let _peer = writer(&world);
    let shell = |command: Value| {
        let arguments = json!({"command": command});
        merged(
            call("PreToolUse", "Bash", arguments.clone()),
            json!({"toolName": "bash", "toolArgs": arguments}),
        )
    };
    let odd = [
        json!(7),
        json!("$(".repeat(100_000)),
        json!("rm \0 x/;".repeat(9000)),
    ]
    .map(shell);
    for agent in AGENTS {
        let failure = if agent == "copilot" { 0 } else { 1 };
        for script in [
            "echo nonsense |",
            "echo '{}' |",
            "echo '{\"a\":' |",
            "</dev/null",
            #[cfg(unix)]
            "</dev/zero",
            #[cfg(unix)]
            "<&-",
        ] {
            world
                .sh(&format!("{script} $SQ guard --hook {agent}"))
                .fails(failure, "hook's input");
        }
        for flags in [
            "guard --hook AGENT --teir warn",
            "guard --hok AGENT",
            "gaurd --hook=AGENT",
        ] {
            world
                .run(&flags.replace("AGENT", agent))
                .fails(failure, "\n");
        }
        world
            .run(&format!("guard --tier {agent}"))
            .fails(2, "--tier");
        for input in &odd {
            let outcome = run_hook(&world, agent, input.clone());
            // Under Wine on a loaded machine, a huge input may outlast the hook's deadline.
            if cfg!(windows) && outcome.stderr.contains("no time to check") {
                outcome.fails(failure, "no time to check");
            } else {
                assert!(!outcome.quiet().stdout.contains("ecision"));
            }
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn an_input_that_is_never_closed_is_answered() {
    let world = World::new();
    let _peer = writer(&world);
    world.write(
        "input",
        call("PreToolUse", "Edit", json!({"file_path": "src/cart.rs"})).to_string(),
    );
    let script = "mkfifo ~/pipe; exec 3<>~/pipe; cat ~/input >&3; $SQ guard --hook claude <&3";
    assert!(
        world.sh(script).quiet().json()["systemMessage"]
            .as_str()
            .unwrap()
            .contains(WARNING)
    );
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_printed_settings_outlive_the_program() {
    let world = World::new();
    for agent in AGENTS {
        let printed = world
            .run(&format!("guard --hook {agent} --print-config"))
            .exits(0);
        assert!(
            printed.stderr.contains(&format!("~/.{agent}/")),
            "{}",
            printed.stderr
        );
        let hooks = &printed.json()["hooks"];
        let entry = &hooks[match agent {
            "gemini" => "BeforeTool",
            "copilot" => "preToolUse",
            _ => "PreToolUse",
        }][0];
        let command = entry["bash"]
            .as_str()
            .or(entry["hooks"][0]["command"].as_str())
            .unwrap();
        assert!(command.contains(&format!("--hook {agent}")), "{command}");
        let without_the_program = world.sh(&format!("PATH=/nowhere; {command}"));
        without_the_program.exits(match agent {
            "copilot" | "claude" | "gemini" => 0,
            _ => 127,
        });
    }
    world.run("guard --print-config").fails(2, "--hook");
}

#[test]
fn a_hook_answers_when_cmd_passes_the_end_of_its_line_on() {
    let world = World::new();
    let _peer = writer(&world);
    let input = call(
        "PreToolUse",
        "write_file",
        json!({"file_path": "src/cart.rs", "content": ""}),
    );
    for words in ["'qwen;' exit 0", "qwen ';' exit 0"] {
        assert!(is_stop(&hook(&world, words, input.clone()).stdout));
    }
}

#[test]
fn a_powershell_command_is_not_stopped_and_gets_a_copy() {
    let in_claude = call("PreToolUse", "PowerShell", json!({"command": "rm cart"}));
    let in_copilot = json!({"toolName": "powershell", "toolArgs": {"command": "rm cart"}});
    for (agent, input) in [("claude", in_claude), ("copilot", in_copilot)] {
        let world = World::with_commit(&["cart"]);
        let mut peer = world.at_work("claude");
        peer.put("cart", "theirs\n");
        assert_eq!(hook(&world, agent, input).stdout, "");
        // Without the log, only a copy can bring the work back.
        world.by_hand("rm -r ~/.claude/projects; git checkout -q cart");
        world.recover();
        assert_eq!(world.sh("cat cart").stdout, "theirs\n", "{agent}");
    }
}

#[test]
fn a_hook_that_another_agent_runs_blocks_nothing() {
    let world = World::new();
    let _peer = writer(&world);
    world.write(
        "input",
        call("PreToolUse", "Bash", json!({"command": "rm -r src"})).to_string(),
    );
    let mut copilot = world.talk("copilot");
    assert_eq!(
        copilot
            .sh("$SQ guard --hook claude <~/input; echo nonsense | $SQ guard --hook claude")
            .quiet()
            .stdout,
        ""
    );
}

#[test]
fn a_hooks_words_are_no_prompt_of_geminis() {
    let world = World::new();
    let mut talk = world.talk("gemini");
    talk.log(Step::Prompt(
        "<hook_context>squadrant: others are here</hook_context>",
    ));
    assert_has(
        &world.own_rows("")[0],
        json!({"status": "idle", "instruction": null}),
    );
    talk.log(Step::Prompt(
        "<hook_context>squadrant: others are here</hook_context>\n\ngo",
    ));
    assert_has(
        &world.own_rows("")[0],
        json!({"status": "busy", "instruction": "go"}),
    );
}
