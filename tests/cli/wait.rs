//! `wait`.

use crate::scripts::failure;
use crate::world::*;

fn waiting(world: &World, arguments: &str) -> Stream {
    world.spawn_settled(&format!("wait {arguments} --json"))
}

#[test]
fn it_returns_the_row_once_a_status_is_reached() {
    let world = World::new();
    let mut cart = world.claude("cart", json!({"status": "busy"}));
    assert_has(
        &world.run("wait cart --until busy --json").quiet().json(),
        json!({"status": "busy"}),
    );
    world
        .run("wait cart --until idle --timeout 50ms")
        .fails(124, "timed out; 'cart' is busy");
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
    world
        .run("wait cart --next --until idle --timeout 0.1")
        .exits(124);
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
    let (mut for_idle, mut for_end) = (
        waiting(&world, "cart --until idle"),
        waiting(&world, "cart --until idle,ended"),
    );
    let _namesake = world.claude("cart", json!({}));
    cart.process.kill();
    assert_eq!((for_idle.code(), for_end.code()), (4, 0));
    assert_has(
        &for_end.event(),
        json!({"pid": cart.process.pid, "health": "dead"}),
    );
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
    world
        .run("wait auto --until shell")
        .fails(2, "autohand can't report shell");
    world
        .run("wait auto --until shell,busy")
        .warns("autohand can't report shell");
}

#[test]
fn many_are_waited_for_and_each_row_is_as_it_was_then() {
    let world = World::new();
    let [mut a, mut b] = ["a", "b"].map(|name| world.claude(name, json!({"status": "busy"})));
    let (all, any) = (waiting(&world, "a b"), waiting(&world, "b a --any"));
    world
        .run("wait a b --timeout 50ms")
        .fails(124, "'a' is busy; 'b' is busy");
    a.update(json!({"status": "waiting"}));
    assert_eq!(column(&any.outcome().exits(0).rows(), "name"), ["a"]);
    std::fs::remove_file(&b.path).unwrap();
    b.process.kill();
    let rows = all.outcome().exits(0).rows();
    assert_eq!(
        (column(&rows, "status"), column(&rows, "health")),
        (
            vec!["waiting".into(), "unknown".into()],
            vec!["live".into(), "dead".into()]
        )
    );
}

#[test]
fn filters_choose_every_running_match_but_the_caller() {
    let world = World::new();
    let [mut own, _other] =
        ["own", "other"].map(|name| world.claude(name, json!({"status": "busy"})));
    assert_eq!(
        column(
            &own.process
                .sh("$SQ wait --running --until busy --json")
                .quiet()
                .rows(),
            "name"
        ),
        ["other"]
    );
    assert!(
        world
            .run("wait --status idle --json")
            .quiet()
            .rows()
            .is_empty()
    );
    world
        .run("wait --status idle --any")
        .fails(1, "no running session");
    world.run("wait").fails(2, "--running means all");
}

#[test]
fn one_that_ends_fails_all_but_not_any() {
    let world = World::new();
    let [mut a, mut b] = ["a", "b"].map(|name| world.claude(name, json!({"status": "busy"})));
    let (all, any) = (
        waiting(&world, "a b --until idle"),
        waiting(&world, "a b --until idle --any"),
    );
    a.process.kill();
    all.outcome().fails(4, "'a' has ended");
    b.update(json!({"status": "idle"}));
    assert_eq!(column(&any.outcome().exits(0).rows(), "name"), ["b"]);
}

#[test]
fn a_session_may_appear_below_its_launcher() {
    let world = World::new();
    let mut launcher = world.process();
    let wait = waiting(&world, &format!("{} --appear 1m", launcher.pid));
    let _claude = world.claude_in(launcher.child(), "late", json!({}));
    assert_has(&wait.outcome().exits(0).json(), json!({"name": "late"}));

    world
        .run("wait never --appear 50ms")
        .fails(1, "no session matches");
    let mut gone = world.process();
    gone.kill();
    assert_eq!(
        column(
            &world
                .run(&format!("wait {} late --appear 1m --json", gone.pid))
                .quiet()
                .rows(),
            "name"
        ),
        ["late"]
    );
    world
        .run(&format!("wait {} --appear 1m --until idle", gone.pid))
        .fails(4, "has ended");
    world
        .run(&format!("wait {}", gone.pid))
        .fails(1, "no session matches");
}

#[test]
fn check_sees_a_failure_even_if_the_session_left_at_once() {
    let world = World::new();
    let headless = world.claude("headless", json!({"status": "busy"}));
    let wait = waiting(&world, "headless --check -o name,error");
    world.transcript(&headless, &[failure()]);
    std::fs::remove_file(&headless.path).unwrap();
    let outcome = wait
        .outcome()
        .exits(6)
        .says("'headless' failed: 429 Too many requests");
    assert_has(&outcome.json(), json!({"error": "429 Too many requests"}));
    let _well = world.claude("well", json!({}));
    world.run("wait well --check").quiet();
}
