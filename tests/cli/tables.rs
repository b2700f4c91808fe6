//! Whole tables, against their snapshots. `INSTA_UPDATE=always cargo test tables` rewrites those.

use std::path::Path;

use crate::world::*;

const HOUR: i64 = 3600;
const WIDTHS: [u16; 5] = [40, 60, 80, 120, 200];
/// No process has it, and it makes the column as wide on every machine.
const WIDEST_PID: u32 = 9_999_999;

/// Each age is half an hour short of its next change.
fn record(id: &str, hours: i64, fields: Value) -> Value {
    let since = ago(hours * HOUR + HOUR / 2);
    let id = format!("{id}-0000-4000-8000-000000000000");
    merged(
        json!({"sessionId": id, "startedAt": since, "statusUpdatedAt": since}),
        fields,
    )
}

fn prompt(text: &str) -> Value {
    json!({"type": "user", "message": {"role": "user", "content": text}})
}

/// The running sessions' processes.
fn cast(world: &World) -> Vec<StandIn> {
    let asks = json!({"status": "waiting", "waitingFor": "permission prompt"});
    let mut waiting = world.claude("fix-login", record("7f3a9c1e", 5, asks));
    let call = json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "rm -rf build"}});
    let reply = json!({"type": "assistant", "message": {"role": "assistant", "model": "opus", "content": [call]}});
    world.transcript(
        &waiting,
        &[
            prompt("Find out why the login form forgets the password, and fix it"),
            reply,
        ],
    );

    let linked = json!({"status": "busy", "cwd": world.worktree("shop-checkout", "checkout")});
    let busy = world.claude_in(
        waiting.process.child(),
        "結帳修正",
        record("c05d22b8", 1, linked),
    );
    let written =
        ["src/cart.rs", "src/total.rs"].map(|path| wrote(Path::new(busy.text("cwd")).join(path)));
    world.transcript(
        &busy,
        &[&[prompt("修正結帳頁面的總額")], &written[..]].concat(),
    );

    world.repository("docs");
    let deep = json!({"cwd": world.directory("docs/site/content/releases/drafts"), "messagingSocketPath": rooted("/gone")});
    let idle = world.claude(
        "write-the-release-notes-for-the-spring",
        record("19be6f04", 30, deep),
    );

    let crashed = record(
        "5a60d3f2",
        2,
        json!({"pid": WIDEST_PID, "name": "crashed", "status": "busy", "cwd": world.repository("api")}),
    );
    world.write(
        &format!(".claude/sessions/{WIDEST_PID}.json"),
        crashed.to_string(),
    );

    let autohand = world.process();
    world.autohand(
        autohand.pid,
        "e4417a5d",
        json!({"activity": {"instruction": "Migrate the database"}}),
    );
    vec![waiting.process, busy.process, idle.process, autohand]
}

#[track_caller]
fn assert_table(name: &str, arguments: &str) {
    let world = World::new();
    let processes = cast(&world);
    let mut tables = String::new();
    for width in WIDTHS {
        let screen = world.on_terminal(width, &format!("$SQ {arguments} --color never"));
        tables += &format!(
            "{:-<1$}\n{screen}\n",
            format!("{width} columns "),
            usize::from(width)
        );
    }
    tables += &format!("piped\n{}", world.run(arguments).quiet().stdout);
    tables = tables.replace(world.home.to_str().unwrap(), "/home");
    for (process, letter) in processes.iter().zip('a'..) {
        tables = tables.replace(
            &format!(" {:>7} ", process.pid),
            &format!("   pid {letter} "),
        );
    }

    insta::assert_snapshot!(name, tables);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn the_default_table() {
    assert_table("default", "");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_tree() {
    assert_table("tree", "--tree");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn added_columns() {
    assert_table("added", "-o +branch,model");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn chosen_columns() {
    assert_table(
        "chosen",
        "-o name,status,status_age,cwd,instruction,paths_written",
    );
}
