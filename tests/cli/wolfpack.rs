//! Wolfpack's files, and a broker that speaks its protocol well or badly.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};

use crate::world::*;

const SECRET: &str = "conv-0123456789abcdef";

fn frame(kind: u8, payload: &Value) -> Vec<u8> {
    let payload = payload.to_string();
    [
        &[kind][..],
        &(payload.len() as u32).to_be_bytes(),
        payload.as_bytes(),
    ]
    .concat()
}

fn serve(world: &World, answer: impl Fn(&mut UnixStream) + Send + 'static) {
    let listener = UnixListener::bind(world.directory(".wolfpack").join("broker.sock")).unwrap();
    let request = br#"{"id":1,"method":"list_sessions","params":{}}"#;
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut received = vec![0; 5 + request.len()];
            if stream.read_exact(&mut received).is_ok()
                && received == [&[1, 0, 0, 0, request.len() as u8][..], request].concat()
            {
                answer(&mut stream);
            }
            // Closing is not enough: a child that another test is starting holds a copy until its exec.
            let _ = stream.shutdown(Shutdown::Both);
        }
    });
}

fn broker(world: &World, sessions: Value) {
    let reply = json!({"id": 1, "status": "ok", "payload": {"kind": "list_sessions", "sessions": sessions}});
    let frames = [frame(5, &json!({"event": "unasked"})), frame(2, &reply)].concat();
    serve(world, move |stream| _ = stream.write_all(&frames));
}

fn listed(world: &World, name: &str, pid: u32, env: Value) -> Value {
    json!({"id": format!("id-{name}"), "name": name, "cwd": world.shop, "pid": pid, "alive": true, "started_at_ms": ago(0), "command": ["a-prompt"], "env": env})
}

fn identity(world: &World, name: &str, parent: Option<&str>) -> Value {
    let parent = parent.map(
        |name| json!({"wolfpackSessionId": format!("id-{name}"), "wolfpackSessionName": name}),
    );
    json!({"wolfpackSessionId": format!("id-{name}"), "wolfpackSessionName": name, "projectPath": world.shop, "agentKind": "cursor", "parentSession": parent})
}

fn identities(world: &World, sessions: Value) {
    world.write(
        "Dev/.wolfpack/session-identities.json",
        json!({"schemaVersion": 1, "sessions": sessions}).to_string(),
    );
}

#[test]
fn the_broker_decides_what_runs() {
    let world = World::new();
    let shell = world.process();
    identities(
        &world,
        json!([
            identity(&world, "a", None),
            identity(&world, "killed", None)
        ]),
    );
    assert_eq!(column(&world.rows(""), "health"), ["unknown", "unknown"]);

    let left_over = world.socket(".wolfpack-broker");
    std::fs::rename(left_over, world.directory(".wolfpack").join("broker.sock")).unwrap();
    // Another test's child may hold the listener for the instant between its fork and its exec.
    eventually(|| {
        (column(&world.run("--json").rows(), "health") == ["dead", "dead"]).then_some(())
    });

    std::fs::remove_file(world.path(".wolfpack/broker.sock")).unwrap();
    broker(
        &world,
        json!([
            listed(&world, "a", shell.pid, json!([])),
            listed(
                &world,
                "memory",
                shell.pid,
                json!([["WOLFPACK_AGENT_KIND", "amp"]])
            )
        ]),
    );
    let rows = world.rows("--sort name");
    assert_has(
        &rows[0],
        json!({"name": "a", "id": "id-a", "agent": "cursor", "health": "live", "status": "unknown", "pid": shell.pid, "supervisor": "wolfpack"}),
    );
    assert_has(
        &rows[1],
        json!({"name": "killed", "health": "dead", "pid": null}),
    );
    assert_has(
        &rows[2],
        json!({"name": "memory", "agent": "amp", "health": "live"}),
    );
    assert_eq!(world.names("--agent amp"), ["memory"]);
}

#[test]
fn a_broker_that_misbehaves_costs_one_warning() {
    type Answer = fn(&mut UnixStream);
    let answers: [(Answer, &str); 6] = [
        (|stream| _ = stream.read(&mut [0]), "did not answer in time"),
        (
            |stream| while stream.write_all(&frame(5, &json!({}))).is_ok() {},
            "did not answer in time",
        ),
        (
            |stream| _ = stream.write_all(b"HTTP/1.1 400"),
            "not in its protocol",
        ),
        (
            |stream| _ = stream.write_all(&[2, 0xff, 0, 0, 0]),
            "larger than the limit of 16 MiB",
        ),
        (
            |stream| _ = stream.write_all(&[2, 0, 0, 1, 0, b'{']),
            "hung up",
        ),
        (
            |stream| {
                _ = stream.write_all(&frame(
                    2,
                    &json!({"id": 1, "status": "error", "error": SECRET}),
                ))
            },
            "no list of sessions",
        ),
    ];
    for (answer, cause) in answers {
        let world = World::new();
        let _claude = world.claude("cart", json!({}));
        identities(&world, json!([identity(&world, "a", None)]));
        serve(&world, answer);
        let listing = world
            .run("--json --sort name")
            .warns(cause)
            .says("broker.sock");
        assert_eq!(column(&listing.rows(), "health"), ["unknown", "live"]);
    }
}

#[test]
fn the_file_is_found_as_wolfpack_finds_it_and_a_bad_entry_costs_only_itself() {
    let world = World::new();
    let file = |name: &str| {
        json!({"schemaVersion": 1, "sessions": [identity(&world, name, None)]}).to_string()
    };
    for directory in ["configured", "variable"] {
        world.write(
            &format!("{directory}/.wolfpack/session-identities.json"),
            file(directory),
        );
    }
    world.write("exact", file("exact"));
    identities(
        &world,
        json!([7, {"wolfpackSessionName": "no id"}, identity(&world, "default", None)]),
    );
    assert_eq!(
        column(
            &world.run("--json").warns("skipped 2 of 3 entries").rows(),
            "name"
        ),
        ["default"]
    );

    world.write(
        ".wolfpack/config.json",
        "\u{feff}{\r\n\"devDir\": \" ~/configured/ \", \"port\": 1}\r\n",
    );
    for (variables, name) in [
        ("", "configured"),
        ("WOLFPACK_DEV_DIR=~/variable", "variable"),
        (
            "WOLFPACK_DEV_DIR=/x WOLFPACK_SESSION_IDENTITY_PATH=~/exact",
            "exact",
        ),
    ] {
        assert_eq!(
            column(
                &world.sh(&format!("{variables} $SQ --json")).quiet().rows(),
                "name"
            ),
            [name]
        );
    }
    world.write(
        "configured/.wolfpack/session-identities.json",
        r#"{"schemaVersion":2,"sessions":[]}"#,
    );
    world.run("--json").warns("schema version is unsupported");
}

#[test]
fn no_output_holds_an_external_id_a_command_or_an_environment() {
    let world = World::new();
    let shell = world.process();
    identities(
        &world,
        json!([merged(
            identity(&world, "a", None),
            json!({"externalAgent": {"id": SECRET}})
        )]),
    );
    broker(
        &world,
        json!([listed(
            &world,
            "b",
            shell.pid,
            json!([["WOLFPACK_EXTERNAL_AGENT_ID", SECRET], ["KEY", "hunter2"]])
        )]),
    );
    assert_eq!(column(&world.rows(""), "external_id"), ["conv-0...cdef"; 2]);
    let listings =
        ["-l", "-l --csv", "-l --json"].map(|arguments| world.run(arguments).quiet().stdout);
    let first_event = world.spawn("watch --json -l").event().to_string();
    let mut all = world.run("sources").quiet().stdout;
    for output in listings.iter().chain([&first_event]) {
        assert!(output.contains("conv-0...cdef"), "{output}");
        all += output;
    }
    assert!(
        [SECRET, "hunter2", "a-prompt"]
            .iter()
            .all(|secret| !all.contains(secret))
    );
    world.run(&format!("show {SECRET}")).exits(1);
}

#[test]
fn an_agent_inside_a_session_is_one_row() {
    let world = World::new();
    let (mut wrapper, mut other) = (world.process(), world.process());
    let mut claude = world.claude_in(wrapper.child(), "cart", json!({}));
    let _nested = world.claude_in(claude.process.child(), "nested", json!({}));
    identities(
        &world,
        json!([
            identity(&world, "child", Some("alpha")),
            identity(&world, "alpha", None)
        ]),
    );
    broker(
        &world,
        json!([
            listed(&world, "alpha", wrapper.pid, json!([])),
            listed(&world, "child", other.pid, json!([]))
        ]),
    );

    let rows = world.rows("--sort name");
    assert_eq!(column(&rows, "supervisor_name"), ["alpha", "child", "null"]);
    assert_eq!(
        column(&rows, "parent"),
        ["null", claude.text("sessionId"), claude.text("sessionId")]
    );
    for selector in ["alpha", "id-alpha", "cart"] {
        assert_has(
            &world.run(&format!("show {selector} --json")).quiet().json(),
            json!({"agent": "claude", "pid": claude.process.pid}),
        );
    }
    assert_has(
        &claude.process.sh("$SQ whoami --json").json(),
        json!({"name": "cart", "supervisor": "wolfpack"}),
    );
    let inherited = format!("CLAUDE_PID={} $SQ whoami --json", claude.process.pid);
    assert_has(
        &other.sh(&inherited).json(),
        json!({"name": "child", "via": "ancestor", "parent_name": "cart"}),
    );
    assert_has(
        &world
            .sh("WOLFPACK_SESSION_NAME=alpha $SQ whoami --json")
            .json(),
        json!({"name": "cart", "via": "WOLFPACK_SESSION_NAME"}),
    );
}

#[test]
fn the_tree_survives_dangling_and_cyclic_parents() {
    let world = World::new();
    let family = [
        ("a", Some("z")),
        ("b", Some("gone")),
        ("c", Some("d")),
        ("d", Some("c")),
        ("e", Some("e")),
        ("y", Some("a")),
        ("z", None),
    ];
    identities(
        &world,
        family
            .iter()
            .map(|(name, parent)| identity(&world, name, *parent))
            .collect(),
    );
    let table = world.run("--tree --sort name --no-header").quiet().stdout;
    let names: Vec<_> = table
        .lines()
        .map(|line| line.split(" cursor").next().unwrap().trim_end())
        .collect();
    assert_eq!(names, ["b", "z", "└─ a", "   └─ y", "c", "└─ d", "e"]);
    assert_has(
        &world.run("show b --json").json(),
        json!({"parent": "id-gone", "parent_name": "gone"}),
    );
}

#[test]
fn a_status_counts_only_while_recent_and_from_the_agent() {
    let world = World::new();
    let shell = world.process();
    broker(&world, json!([listed(&world, "a", shell.pid, json!([]))]));
    for (authority, age, status) in [
        ("manifest", 0, "waiting"),
        ("fallback", 0, "unknown"),
        ("manifest", 120, "unknown"),
    ] {
        let entry = json!({"state": "needs-input", "authority": authority, "freshness": "fresh", "stale": false, "observedAt": iso(age)});
        world.write(
            ".wolfpack/agent-runtime-state.json",
            json!({"schemaVersion": 1, "sessions": {"id-a": entry}}).to_string(),
        );
        assert_has(
            &world.only_row(),
            json!({"status": status, "health": "live"}),
        );
    }
    for (run, status) in [("id-a", "busy"), ("id-other", "unknown")] {
        world.write(
            "shop/.wolfpack/agent-status.json",
            json!({"state": "working", "capabilities": ["semantic-state"], "runId": run})
                .to_string(),
        );
        assert_has(&world.only_row(), json!({"status": status}));
    }
}

#[test]
fn a_wait_goes_on_with_the_agent_that_starts_inside() {
    let world = World::new();
    let mut wrapper = world.process();
    broker(
        &world,
        json!([listed(&world, "alpha", wrapper.pid, json!([]))]),
    );
    let mut wait = world.spawn_settled("wait alpha --appear 1m --until idle --json --long");
    let _claude = world.claude_in(wrapper.child(), "cart", json!({}));
    assert_has(
        &wait.event(),
        json!({"name": "cart", "supervisor_name": "alpha"}),
    );
    assert_eq!(wait.code(), 0);
}

#[test]
fn a_broker_that_falls_silent_adds_no_session_to_a_watch() {
    let world = World::new();
    let mut wrapper = world.process();
    let mut claude = world.claude_in(wrapper.child(), "cart", json!({}));
    identities(
        &world,
        json!([
            identity(&world, "alpha", None),
            identity(&world, "killed", None)
        ]),
    );
    let reply = json!({"id": 1, "status": "ok", "payload": {"sessions": [listed(&world, "alpha", wrapper.pid, json!([]))]}});
    let silence = world.home.join("silence");
    serve(&world, move |stream| {
        _ = if silence.exists() {
            stream.read(&mut [0])
        } else {
            stream.write(&frame(2, &reply))
        }
    });

    let watch = world.spawn("watch --json -o name,status,supervisor_name");
    assert_eq!(watch.event()["peer"]["name"], "cart");
    world.write("silence", "");
    assert_has(&watch.event(), json!({"type": "session_awareness_error"}));
    claude.update(json!({"status": "busy"}));
    assert_has(&watch.change(), json!({"changed": ["status"]}));
}
