//! `memory`, `cpu_time` and `ports`, and `whoami --pid`.

use crate::world::*;

fn ports(world: &World, arguments: &str) -> Value {
    world
        .run(&format!("{arguments} --json -o ports"))
        .exits(0)
        .json()["ports"]
        .clone()
}

fn listed(mut ports: Vec<u16>) -> Value {
    ports.sort_unstable();
    ports.iter().map(u16::to_string).collect()
}

fn memory(world: &World, name: &str) -> u64 {
    world
        .run(&format!("show {name} --json -o memory"))
        .quiet()
        .json()["memory"]
        .as_u64()
        .unwrap()
}

#[test]
fn a_tree_ends_at_another_session_of_any_agent_whatever_the_filter() {
    let world = World::new();
    let mut outer = world.claude("outer", json!({}));
    let mut shell = outer.process.child();
    let (mut server, mut inner) = (shell.child(), shell.child());
    let mut inner_server = inner.child();
    world.autohand(inner.pid, "inner", json!({}));
    assert_eq!(ports(&world, "show outer"), json!([]));

    let own = listed(vec![
        server.listen(),
        outer.process.listen(),
        server.listen(),
    ]);
    let inners = listed(vec![inner.listen(), inner_server.listen()]);
    world.process().listen();
    assert_eq!(ports(&world, "show outer"), own);
    assert_eq!(ports(&world, "show outer --agent claude"), own);
    assert_eq!(
        shell.sh("$SQ whoami --json -o ports").quiet().json()["ports"],
        own
    );
    assert_eq!(ports(&world, "show inner"), inners);
}

#[test]
fn the_squadrant_that_measures_is_no_part_of_its_session() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let own = claude.process.sh("exec $SQ whoami --json -o memory");
    let from_inside = own.quiet().json()["memory"].as_u64().unwrap();
    let from_outside = memory(&world, "cart");
    assert!(from_inside < 2 * from_outside, "{from_inside} bytes");
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn memory_and_cpu_time_include_the_children() {
    let world = World::new();
    let mut claude = world.claude("big", json!({}));
    let alone = memory(&world, "big");
    let mut children = [(); 4].map(|()| claude.process.child());
    assert!(memory(&world, "big") > 3 * alone);
    let shown = world.run("-o name,memory --no-header").quiet().stdout;
    assert!(shown.ends_with(" MiB\n"), "{shown}");
    assert!(
        world
            .run("show big -o memory")
            .quiet()
            .stdout
            .ends_with(" MiB\n")
    );

    // The kernel ends it once it has used a second.
    children[0].sh("sh -c 'ulimit -c 0; ulimit -t 1; while :; do :; done'; sh -c 'ulimit -c 0; ulimit -t 1; while :; do :; done'; true");
    assert!(world.only_row()["cpu_time"].as_u64().unwrap() >= 1);
}

#[test]
fn sessions_in_one_process_share_its_figures_and_a_dead_one_has_none() {
    let world = World::new();
    let mut host = codex::start(&world, "app-server --managed-daemon");
    for number in [1, 2] {
        codex::hold(&world, &mut host, number);
    }
    let port = listed(vec![host.listen()]);
    let [one, two] = world.rows_of(&host).try_into().unwrap();
    assert!(one["memory"].is_u64());
    assert_has(&two, json!({"memory": one["memory"], "ports": port}));
    world
        .run(&format!("whoami --pid {}", host.pid))
        .fails(1, "has 2 sessions");

    let mut claude = world.claude("dead", json!({}));
    claude.process.kill();
    assert_has(
        &world.rows("--agent claude")[0],
        json!({"memory": null, "cpu_time": null, "ports": null}),
    );
}

#[test]
fn a_new_port_is_an_event_and_more_memory_is_not() {
    let world = World::new();
    let mut claude = world.claude("dev", json!({}));
    let watch = world.spawn("watch --json -o name,memory,cpu_time,ports");
    let joined = watch.event();
    let mut children = [(); 4].map(|()| claude.process.child());
    let port = listed(vec![children[3].listen()]);
    let updated = watch.event();
    assert_has(
        &updated,
        json!({"type": "session_peer_updated", "changed": ["ports"]}),
    );
    assert_eq!(updated["peer"]["ports"], port);
    assert!(updated["peer"]["memory"].as_u64() > joined["peer"]["memory"].as_u64());
    children[3].kill();
    assert_eq!(watch.event()["peer"]["ports"], json!([]));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn whoami_finds_the_session_above_any_process_by_ancestry_alone() {
    let world = World::new();
    let (mut web, mut api) = (
        world.claude("web", json!({})),
        world.claude("api", json!({})),
    );
    let mut shell = web.process.child();
    let (server, browser) = (shell.child(), world.process());
    api.process.export("CLAUDE_PID", api.process.pid);
    let mut ask = |pids: String| {
        api.process.sh(&format!(
            "$SQ whoami --json -o name,via,is_self --pid {pids}"
        ))
    };

    let expected = json!({"name": "web", "via": "ancestor", "is_self": false});
    assert_eq!(ask(server.pid.to_string()).quiet().json(), expected);
    // `lsof -t` prints a line for each worker, and for each client too.
    assert_eq!(
        ask(format!("'{}\n{}\n{}'", browser.pid, shell.pid, server.pid))
            .quiet()
            .json(),
        expected
    );
    assert_eq!(
        ask(format!("{} {}", browser.pid, web.process.pid))
            .quiet()
            .json(),
        expected
    );
    ask(format!("{},$$", server.pid))
        .says("web")
        .fails(3, "api");
    ask(browser.pid.to_string()).fails(
        1,
        &format!("pid {} is not inside an agent session", browser.pid),
    );
    ask("2147483647".to_owned()).fails(1, "no process has pid 2147483647");
    ask("''".to_owned()).fails(2, "no pid");
    ask("0".to_owned()).fails(2, "'0' is not a pid");
}
