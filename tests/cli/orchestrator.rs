//! The orchestrator's captains and crews.

use crate::world::*;

fn task(world: &World, project: &str, id: &str, fields: Value) {
    let task = merged(
        json!({"id": id, "name": "fix-login", "project": project, "state": "working", "cwd": world.shop}),
        fields,
    );
    world.write(
        &format!(".config/squadrant/state/{project}/{id}.json"),
        task.to_string(),
    );
}

#[test]
fn a_crew_resolves_to_its_socket() {
    let world = World::new();
    let [shop, api, _bystander] =
        ["one", "two", "same-directory"].map(|name| world.claude(name, json!({})));
    task(
        &world,
        "shop",
        "t1",
        json!({"messagingSocketPath": shop.text("messagingSocketPath")}),
    );
    task(
        &world,
        "shop",
        "t0",
        json!({"messagingSocketPath": shop.text("messagingSocketPath"), "state": "done", "name": "earlier"}),
    );
    task(
        &world,
        "api",
        "t2",
        json!({"sessionId": api.text("sessionId"), "pid": api.process.pid}),
    );
    task(
        &world,
        "api",
        "t3",
        json!({"sessionId": shop.text("sessionId"), "pid": 1}),
    );
    task(&world, "shop", "t4", json!({"name": "no-session"}));

    let rows = world.rows("--sort name");
    assert_eq!(column(&rows, "supervisor_id"), ["t1", "null", "t2"]);
    assert_has(
        &rows[2],
        json!({"supervisor": "squadrant", "role": "crew", "supervisor_name": "fix-login", "project": "api"}),
    );
    world.run("show fix-login").exits(3);
    let address = world
        .run("show fix-login --project shop -o address --csv --no-header")
        .quiet()
        .stdout;
    assert_eq!(address.trim(), shop.text("messagingSocketPath"));
}

#[test]
fn a_captain_is_known_by_its_socket_or_its_id() {
    let world = World::new();
    let projects = json!({"my shop": {"path": rooted("/a"), "captainName": "boss"}, "web": {"path": rooted("/b"), "captainName": "web-captain"}});
    world.write(
        ".config/squadrant/config.json",
        json!({"projects": projects}).to_string(),
    );
    let _by_socket = world.claude(
        "a",
        json!({"messagingSocketPath": world.socket("squadrant-captain-my-shop.sock")}),
    );
    let [live, noted] = ["b", "c"].map(|name| world.claude(name, json!({})));
    let entry = json!({"project": "web", "role": "captain", "pid": live.process.pid, "sessionId": live.text("sessionId")});
    world.write(
        ".config/squadrant/state/liveness.json",
        json!([entry]).to_string(),
    );
    world.write(
        ".config/squadrant/state/api/captain.json",
        json!({"sessionId": noted.text("sessionId")}).to_string(),
    );

    let rows = world.rows("--sort name");
    assert_eq!(column(&rows, "role"), ["captain"; 3]);
    assert_eq!(column(&rows, "project"), ["my shop", "web", "api"]);
    assert_eq!(
        column(&rows, "supervisor_name"),
        ["boss", "web-captain", "null"]
    );
}
