//! An agent is found however it was installed and started.

use crate::world::{World, gemini, json};

#[test]
#[cfg_attr(windows, ignore = "needs a process title")]
fn an_agent_is_known_by_its_executable_and_arguments() {
    for (home, executable, command_line, agent) in [
        (
            ".local/share/opencode",
            ".opencode-wrapped_",
            "/nix/store/a/bin/.opencode-wrapped_",
            "opencode",
        ),
        (
            ".gemini",
            "node",
            "node /bin/gemini --include-directories skills",
            "gemini",
        ),
        (".gemini", "node", "node /bin/gemini --yolo", "gemini"),
        (".gemini", "gemini", "gemini", "gemini"),
        (
            ".pi/agent",
            "bun",
            "bun /lib/pi-coding-agent/dist/cli.js",
            "pi",
        ),
        (".pi/agent", "node", "pi-rpc", "pi"),
        (".pi/agent", "pi", "pi", "pi"),
    ] {
        let world = World::new();
        world.directory(home);
        world.write("bin/package.json", "{}");
        let process = world.program(executable, command_line);
        let rows = world.own_rows("");
        let found: Vec<_> = rows
            .iter()
            .map(|row| json!([row["agent"], row["pid"]]))
            .collect();
        assert_eq!(found, [json!([agent, process.pid])], "{command_line}");
    }
}

#[test]
fn a_launcher_is_no_row() {
    let world = World::new();
    let mut launcher = gemini::start(&world, "");
    let session = launcher.child_program("node", "node --max-old-space-size=9 /bin/gemini");
    let pids: Vec<_> = world
        .own_rows("")
        .iter()
        .map(|row| row["pid"].clone())
        .collect();
    assert_eq!(pids, [session.pid]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a process title")]
fn a_claude_with_no_record_is_named_where_a_user_looks_for_it() {
    let world = World::new();
    world.directory(".claude");
    let hidden = world.program("2.1.42", "claude");
    let utility = world.program("claude", "claude mcp list");
    let names = |text: &str, pid: u32| {
        text.split(|c: char| !c.is_ascii_digit())
            .any(|word| word == pid.to_string())
    };
    for text in [
        world.run("sources --json").quiet().stdout,
        world.run("sessions").exits(0).stderr,
    ] {
        assert!(
            names(&text, hidden.pid) && !names(&text, utility.pid),
            "{text}"
        );
    }
    assert_eq!(world.run("--json").quiet().rows().len(), 0);
}
