//! `processes`, and `whoami --pid` of a detached process.

use crate::world::*;

/// A session whose children get the variables that Claude Code sets.
fn session(world: &World, name: &str) -> Claude {
    let mut claude = world.claude(name, json!({}));
    let (pid, id) = (claude.process.pid, claude.text("sessionId").to_owned());
    claude.process.export("CLAUDE_PID", pid);
    claude.process.export("CLAUDE_CODE_SESSION_ID", id);
    claude.process.export("PASSWORD", "hunter2");
    let prompt = json!({"type": "user", "timestamp": iso(0), "cwd": world.shop, "message": {"role": "user", "content": "serve"}});
    world.transcript(&claude, &[prompt]);
    claude
}

/// A process whose parent has gone, as after `nohup server &`.
fn detached(claude: &mut Claude, command_line: &str) -> StandIn {
    let mut shell = claude.process.child();
    let process = shell.child_program(command_line.split(' ').next().unwrap(), command_line);
    shell.kill();
    process
}

fn exit(claude: &mut Claude) {
    std::fs::remove_file(&claude.path).unwrap();
    claude.process.kill();
}

/// The command lists the whole machine's, other tests' too.
fn rows(world: &World, arguments: &str) -> Vec<Value> {
    let outcome = world
        .run(&format!("processes --json --long {arguments}"))
        .exits(0);
    assert!(!outcome.stdout.contains("hunter2"));
    outcome
        .rows()
        .into_iter()
        .filter(|row| row["cwd"] == json!(world.shop))
        .collect()
}

fn pids(world: &World, arguments: &str) -> Vec<u32> {
    rows(world, arguments)
        .iter()
        .map(|row| row["pid"].as_u64().unwrap() as u32)
        .collect()
}

#[test]
fn a_detached_server_has_its_session_and_is_an_orphan_once_that_has_ended() {
    for is_clean in [true, false] {
        let world = World::new();
        let mut claude = session(&world, "cart");
        let (mut server, _stranger) = (detached(&mut claude, "vite"), world.process());
        let (port, id) = (
            server.listen().to_string(),
            claude.text("sessionId").to_owned(),
        );
        let common = json!({"pid": server.pid, "program": "vite", "agent": "claude", "id": id, "ports": [port]});
        let [row] = rows(&world, "").try_into().unwrap();
        assert_has(
            &row,
            merged(common.clone(), json!({"name": "cart", "orphaned": false})),
        );
        assert!(rows(&world, "--orphaned").is_empty());
        let whoami = format!("whoami --pid {} --json", server.pid);
        assert_has(&world.run(&whoami).quiet().json(), json!({"name": "cart"}));

        if is_clean {
            exit(&mut claude)
        } else {
            claude.process.kill()
        }
        for place in PLACES {
            let [row] = rows(&world, &format!("--orphaned {place}"))
                .try_into()
                .unwrap();
            assert_has(&row, merged(common.clone(), json!({"orphaned": true})));
        }
        assert_has(&world.run(&whoami).exits(4).json(), json!({"id": id}));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_terminal_an_editor_and_another_session_are_no_orphans_and_nor_is_what_they_run() {
    let world = World::new();
    let mut claude = session(&world, "cart");
    let mut kept =
        ["tmux", "nvim", "ssh-agent", "unheard-of"].map(|program| detached(&mut claude, program));
    kept[3].take_terminal();
    let _below: Vec<_> = kept.iter_mut().map(StandIn::child).collect();
    let mut nested = world.claude_in(claude.process.child(), "nested", json!({}));
    let (its_own, server) = (nested.process.child(), detached(&mut claude, "vitest"));
    exit(&mut claude);
    assert_eq!(pids(&world, "--orphaned"), [server.pid]);
    assert_eq!(pids(&world, "--where name=nested"), [its_own.pid]);
}

#[test]
fn a_browser_and_a_container_engine_are_the_users_but_a_headless_browser_is_an_orphan() {
    let world = World::new();
    let mut claude = session(&world, "cart");
    let _users = ["firefox-esr", "chrome", "dockerd"].map(|program| detached(&mut claude, program));
    let mut opener = detached(&mut claude, "xdg-open");
    let _opened = opener.child_program("chromium", "chromium");
    let mut headless = detached(&mut claude, "chrome --headless=new");
    let renderer = headless.child_program("chrome", "chrome --type=renderer");
    exit(&mut claude);
    assert_eq!(
        pids(&world, "--orphaned --sort started_at,pid"),
        [headless.pid, renderer.pid]
    );
    assert_eq!(pids(&world, "--where note~yours"), [opener.pid]);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix socket")]
fn a_server_is_no_orphan_while_a_program_is_connected_to_it() {
    for is_tcp in [true, false] {
        let world = World::new();
        let mut claude = session(&world, "cart");
        let mut wrapper = detached(&mut claude, "npm");
        let mut server = wrapper.child();
        let mut database = detached(&mut claude, "postgres");
        let open = |process: &mut StandIn| {
            if is_tcp {
                return process.listen().to_string();
            }
            let path = world.home.join(format!("{}.socket", process.pid));
            process.bind(&path);
            path.display().to_string()
        };
        let address = open(&mut database);
        server.connect(&mut database, address);
        exit(&mut claude);
        assert_eq!(pids(&world, "--orphaned").len(), 3);

        let mut user = world.process();
        let address = open(&mut server);
        user.connect(&mut server, address);
        assert_eq!(
            column(&rows(&world, ""), "note"),
            ["a program is connected to it"; 3]
        );
        assert!(rows(&world, "--orphaned").is_empty());
        user.kill();
        assert_eq!(pids(&world, "--orphaned").len(), 3);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix socket")]
fn a_program_with_a_window_is_no_orphan() {
    let world = World::new();
    let mut claude = session(&world, "cart");
    let mut viewer = detached(&mut claude, "unheard-of");
    let mut display = world.process();
    let socket = world.directory(".X11-unix").join("X0");
    display.bind(&socket);
    viewer.connect(&mut display, socket.display());
    exit(&mut claude);
    let [row] = rows(&world, "").try_into().unwrap();
    assert_has(
        &row,
        json!({"pid": viewer.pid, "orphaned": false, "note": "it has a window"}),
    );
    let screen = world.on_terminal(100, "$SQ processes --cwd ~ --color never");
    assert!(
        screen.contains("claude, ended") && screen.contains("it has a window"),
        "{screen}"
    );
}

#[test]
fn the_process_of_a_session_in_another_home_is_no_orphan() {
    let world = World::new();
    let mut codex = world.program("codex", "codex");
    codex.export("CODEX_THREAD_ID", "elsewhere");
    let mut shell = codex.child();
    let server = shell.child();
    shell.kill();
    assert_has(
        &rows(&world, &format!("--where pid={}", server.pid))[0],
        json!({"orphaned": false}),
    );
}

#[test]
fn clearing_a_session_makes_no_orphan() {
    let world = World::new();
    let mut claude = session(&world, "cart");
    let server = detached(&mut claude, "vite");
    claude.update(json!({"sessionId": "after-clear"}));
    let [row] = rows(&world, "").try_into().unwrap();
    assert_has(&row, json!({"pid": server.pid, "orphaned": false}));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_session_that_has_been_given_the_pid_of_an_older_one_does_not_get_its_processes() {
    let world = World::new();
    let mut launcher = world.process();
    // No test can have a pid used again, so the variable names a process that starts later.
    // The process can't be `sleep`, since macOS withholds the variables of its own programs.
    let script = "while [ ! -s ../pid ]; do sleep 0.01; done; CLAUDE_PID=$(cat ../pid) CLAUDE_CODE_SESSION_ID=older exec $SQ wait --timeout 60 newer --until ended";
    let older = launcher
        .sh(&format!("({script}) >/dev/null 2>&1 & echo $!; sleep 0.05"))
        .quiet()
        .json();
    let newer = world.claude("newer", json!({}));
    world.write("pid", newer.process.pid.to_string());
    let row = eventually(|| rows(&world, &format!("--where pid={older}")).pop());
    world.sh(&format!("kill {older}")).quiet();
    assert_has(&row, json!({"id": "older", "name": null, "orphaned": true}));
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn people_see_a_server_and_its_workers_on_one_line() {
    let world = World::new();
    let mut claude = session(&world, "cart");
    let mut server = claude.process.child_program("node", "node");
    let _workers: Vec<_> = (0..30)
        .map(|_| server.child_program("node", "node"))
        .collect();
    let port = server.listen();
    let screen = world.on_terminal(100, "$SQ processes --cwd ~ --color never");
    let [session, line] = screen.lines().collect::<Vec<_>>()[..] else {
        panic!("{screen}")
    };
    assert!(session.starts_with("cart  claude, "), "{screen}");
    assert!(
        line.contains(&format!("{}  node ×31", server.pid)) && line.contains(&format!(":{port}")),
        "{screen}"
    );
}
