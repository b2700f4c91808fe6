//! `wait`.

use crate::world::*;

fn waiting(world: &World, arguments: &str) -> Stream {
    world.spawn_settled(&format!("wait {arguments} --json"))
}

#[test]
fn it_returns_the_row_once_a_status_is_reached() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "busy"}));
    assert_has(&world.run("wait cart --until busy --json").quiet().json(), json!({"status": "busy"}));
    world.run("wait cart --until idle --timeout 50ms").fails(124, "timed out; 'cart' is busy");
    world.run("wait nobody --until idle").exits(1);

    let mut wait = waiting(&world, "cart --status busy --until idle,shell");
    cart.update(json!({"status": "shell", "name": "renamed"}));
    assert_has(&wait.event(), json!({"status": "shell", "name": "renamed"}));
    assert_eq!(wait.code(), 0);
}

#[test]
fn next_needs_a_change_even_one_too_quick_to_see() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({}));
    world.run("wait cart --next --until idle --timeout 0.1").exits(124);
    let mut wait = waiting(&world, "cart --next --until idle");
    // This one times out whenever the change comes. Its end gives the other a chance to go wrong.
    let brief = waiting(&world, "cart --next --until idle --timeout 0.5");
    cart.update(json!({"statusUpdatedAt": ago(-1)}));
    brief.outcome().fails(124, "timed out");
    assert!(wait.is_running(), "a timestamp alone is no turn");
    cart.update(json!({"promptedAt": ago(-2), "statusUpdatedAt": ago(-3)}));
    assert_eq!(wait.code(), 0);
}

#[test]
fn a_reused_name_never_satisfies_it() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "busy"}));
    let (mut for_idle, mut for_end) =
        (waiting(&world, "cart --until idle"), waiting(&world, "cart --until idle,ended"));
    let _namesake = world.claude("cart", json!({}));
    cart.process.kill();
    assert_eq!((for_idle.code(), for_end.code()), (4, 0));
    assert_has(&for_end.event(), json!({"pid": cart.process.pid, "health": "dead"}));
}

#[test]
fn clear_ends_it() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "busy"}));
    let mut wait = waiting(&world, "cart --until idle");
    cart.update(json!({"status": "idle", "sessionId": "new"}));
    assert_eq!(wait.code(), 4);
}

#[test]
fn a_status_that_the_agent_can_not_report_is_called_out() {
    let world = World::new();
    let process = world.process();
    world.autohand(process.pid, "auto", json!({}));
    world.run("wait auto --until shell").fails(2, "autohand can't report shell");
    world.run("wait auto --until shell,busy").warns("autohand can't report shell");
}
