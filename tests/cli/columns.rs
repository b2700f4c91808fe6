//! A value, and the order of the rows, never depend on which other columns were asked for.

use crate::world::*;

/// `--long`, with the columns that it leaves out.
const ALL: &str = "--long -o +commits,uncommitted,reply_start";

/// Compares each column, asked for alone, with itself among all.
fn compare_every_column(query: &str) {
    let world = World::new();
    let mut everyone = world.everyone();
    let mut list = |columns: &str| {
        everyone
            .claude
            .process
            .sh(&format!("exec $SQ sessions --json {query} {columns}"))
            .exits(0)
            .rows()
    };
    let mut long = list(ALL);
    assert!(long.len() >= 4, "{long:#?}");
    for name in column(&world.run("columns --json").quiet().rows(), "name") {
        let values = |rows: &[Value]| {
            rows.iter()
                .map(|row| row[&name].clone())
                .collect::<Vec<_>>()
        };
        let (before, alone) = (values(&long), values(&list(&format!("-o {name}"))));
        if alone == before {
            continue;
        }
        // Some values move by themselves, as ages do. Then they have moved among all too.
        long = list(ALL);
        let after = values(&long);
        let fits = |row: usize| {
            let has_moved = before[row] != after[row] && !alone[row].is_null();
            alone[row] == before[row] || alone[row] == after[row] || has_moved
        };
        assert!(
            alone.len() == after.len() && (0..alone.len()).all(fits),
            "{name} is {} alone, but {} among all, for {:?}",
            json!(alone),
            json!(after),
            column(&long, "agent")
        );
    }
}

#[test]
fn each_column_is_the_same_alone_for_every_agent() {
    compare_every_column("--cwd ~");
}

#[test]
fn each_column_is_the_same_alone_in_a_sort_with_ties() {
    compare_every_column("--cwd ~ --sort status");
}

/// A filter on the directory could hide that a column forgets to ask for it.
#[test]
fn each_column_is_the_same_alone_without_a_filter_on_the_place() {
    compare_every_column("--agent claude,autohand");
}

#[test]
fn those_comparisons_cover_every_agent() {
    let world = World::new();
    let _everyone = world.everyone();
    let rows = world.own_rows("");
    for source in world.run("sources --json").exits(0).rows() {
        let name = &source["source"];
        let has_it = |row: &Value| {
            row["id"].is_string() && (row["agent"] == *name || row["supervisor"] == *name)
        };
        assert!(
            source["note"]
                .as_str()
                .is_some_and(|note| note.contains("process alone"))
                || source["state"] == "unsupported"
                || rows.iter().any(has_it),
            "give {name} a session in tests/cli/world/everyone.rs"
        );
    }
}

#[test]
fn tokens_are_found_in_the_turn_before_the_open_one() {
    let world = World::new();
    let mut host = codex::start(&world, "--no-daemon");
    let id = codex::hold(&world, &mut host, 1);
    let rows = [
        codex::prompt(&world, "one"),
        codex::reply(900),
        codex::prompt(&world, "two"),
    ];
    codex::rollout(&world, &id, json!({}), &rows.concat());
    for columns in ["total_tokens", "total_tokens,paths_written"] {
        let [row] = world
            .run(&format!("--json --cwd ~ -o {columns}"))
            .exits(0)
            .rows()
            .try_into()
            .unwrap();
        assert_has(&row, json!({"total_tokens": 900}));
    }
}

#[test]
fn ties_are_broken_alike_whatever_is_shown() {
    let world = World::new();
    let _sessions = [("old", "zoo", 100), ("new", "api", 1)].map(|(name, cwd, age)| {
        world.claude(
            name,
            json!({"cwd": world.directory(cwd), "startedAt": ago(age)}),
        )
    });
    for columns in ["name", "name,project"] {
        let rows = world
            .run(&format!("--json --sort status -o {columns}"))
            .quiet()
            .rows();
        assert_eq!(column(&rows, "name"), ["new", "old"], "{columns}");
    }
}
