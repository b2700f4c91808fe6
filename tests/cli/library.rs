//! Tests `ask`, which runs a command inside another program.

use std::sync::mpsc;

use squadrant::{Context, Error, Reply};

use crate::world::*;

/// Asks on another thread, because a command that is wrongly let through may never return.
#[track_caller]
fn ask(world: &World, line: &str) -> Result<Reply, Error> {
    let variables = ["HOME", "USERPROFILE"].map(|name| (name.into(), world.home.clone().into()));
    let context = Context::new(variables, Some(world.shop.clone()), std::process::id());
    let arguments: Vec<_> = line.split_whitespace().map(String::from).collect();
    let (sender, reply) = mpsc::channel();
    std::thread::spawn(move || {
        let outcome = squadrant::ask(&context, &arguments);
        let _ = sender.send(outcome.reply);
    });
    reply
        .recv_timeout(PATIENCE)
        .unwrap_or_else(|_| panic!("`{line}` did not return"))
}

#[test]
fn ask_answers_the_commands_that_return_rows() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    for line in ["", "sessions", "peers", "sources", "columns", "guard a.rs"] {
        assert!(
            matches!(ask(&world, line), Ok(Reply::Rows(rows)) if !rows.is_empty()),
            "{line}"
        );
    }
    assert!(matches!(ask(&world, "show cart"), Ok(Reply::Row(_))));
    assert!(
        matches!(ask(&world, "-o name --csv"), Ok(Reply::Text(text)) if text == "name\ncart\n")
    );
}

#[test]
fn ask_refuses_the_commands_that_return_none_or_have_a_side_effect() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    let pages = world.directory("pages");
    for line in [
        "watch",
        "wait cart --until idle",
        "man",
        &format!("man --out-dir {}", pages.display()),
        "completions bash",
        "guard --hook claude",
    ] {
        let Err(error) = ask(&world, line) else {
            panic!("`{line}` was run");
        };
        assert!(
            error
                .to_string()
                .contains("only the commands that return rows"),
            "{line}: {error}"
        );
    }
    assert_eq!(pages.read_dir().unwrap().count(), 0);
}
