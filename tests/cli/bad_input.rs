//! A bad file costs one warning that names it and the cause, and nothing else.

use std::fs;
use std::path::Path;

use crate::world::*;

const NO_FILE_MAY_GROW: &str = "trap '' XFSZ; ulimit -f 0";

#[cfg(unix)]
fn secret_beside(path: &Path) -> std::path::PathBuf {
    let secret = path.with_extension("key");
    fs::write(&secret, r#"{"name":"hunter2"}"#).unwrap();
    secret
}

fn capped(world: &World, arguments: &str) -> Outcome {
    world
        .process()
        .sh_within(MEMORY_CAP, &format!("exec $SQ {arguments}"))
}

#[test]
fn each_kind_of_bad_file_costs_one_warning() {
    type Spoil = fn(&Path);
    let kinds: &[(Spoil, &str)] = &[
        (|path| fs::write(path, "").unwrap(), "empty"),
        (
            |path| fs::write(path, r#"{"token":"hunter2"#).unwrap(),
            "cut short",
        ),
        (
            |path| fs::write(path, r#""hunter2""#).unwrap(),
            "not a JSON object",
        ),
        (
            |path| fs::write(path, "{hunter2}").unwrap(),
            "invalid JSON at line 1",
        ),
        (
            |path| fs::write(path, r#"{"a":"#.repeat(100_000)).unwrap(),
            "deeper than the limit of 128",
        ),
        (huge, "larger than the limit"),
        #[cfg(unix)]
        (fifo, "not a regular file"),
        (|path| fs::create_dir(path).unwrap(), "not a regular file"),
        #[cfg(unix)]
        (
            |path| symlink("/dev/zero", path).unwrap(),
            "not a regular file",
        ),
        #[cfg(unix)]
        (|path| symlink(path, path).unwrap(), "symbolic links"),
        #[cfg(unix)]
        (
            |path| symlink(secret_beside(path), path).unwrap(),
            "may hold secrets",
        ),
        #[cfg(target_os = "linux")]
        (
            |path| symlink("/proc/self/environ", path).unwrap(),
            "may hold secrets",
        ),
    ];
    let files = [
        ".claude/sessions/7.json",
        ".autohand/active-agents/a.json",
        ".config/squadrant/config.json",
        ".config/squadrant/state/shop/task.json",
        #[cfg(unix)]
        ".wolfpack/config.json",
        #[cfg(unix)]
        "Dev/.wolfpack/session-identities.json",
    ];
    for (file, (spoil, cause)) in files
        .iter()
        .flat_map(|file| kinds.iter().map(move |kind| (file, kind)))
    {
        let world = World::new();
        let _good = world.claude("good", json!({}));
        let path = world.write(file, "");
        fs::remove_file(&path).unwrap();
        spoil(&path);
        let listing = capped(&world, "--json").warns(cause).says(file);
        assert_eq!(column(&listing.rows(), "name"), ["good"]);
        assert!(!listing.stderr.contains("hunter2"));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a FIFO")]
fn a_transcript_of_any_size_or_kind_keeps_its_row() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    let path = world.transcript(&claude, &[]);
    huge(&path);
    assert_has(
        &capped(&world, "--json --long").quiet().rows()[0],
        json!({"health": "live", "model": null}),
    );
    fs::remove_file(&path).unwrap();
    fifo(&path);
    assert_eq!(
        capped(&world, "--json --long")
            .warns("not a regular file")
            .rows()
            .len(),
        1
    );
    world.run("--json").quiet();
}

#[test]
fn what_follows_the_first_object_is_ignored() {
    let world = World::new();
    let claude = world.claude("cart", json!({}));
    for tail in [r#"75,"waitingFor":"dialog open"}"#, "\0\0\0"] {
        fs::write(&claude.path, format!("{}{tail}", claude.record)).unwrap();
        assert_has(&world.only_row(), json!({"name": "cart", "status": "idle"}));
    }
}

#[test]
fn invalid_unicode_never_costs_a_row() {
    let world = World::new();
    let claude = world.claude("NAME", json!({}));
    let record = claude.record.to_string();
    let (before, after) = record.split_once("NAME").unwrap();
    for name in [&br"deploy \ud83d"[..], b"deploy \xff"] {
        fs::write(
            &claude.path,
            [before.as_bytes(), name, after.as_bytes()].concat(),
        )
        .unwrap();
        assert_has(&world.only_row(), json!({"name": "deploy \u{fffd}"}));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a FIFO")]
fn only_records_are_opened() {
    let world = World::new();
    // Opening any of these would be a warning.
    for name in ["123.abcdef.key", "pid-123.json", "notes.txt", ".json"] {
        fifo(&world.directory(".claude/sessions").join(name));
    }
    assert!(world.rows("").is_empty());
    symlink(
        world.write("secret.key", r#"{"name":"hunter2"}"#),
        world.path(".claude/sessions/7.json"),
    )
    .unwrap();
    assert!(
        world
            .run("--json")
            .warns("may hold secrets")
            .rows()
            .is_empty()
    );
}

#[test]
fn a_pid_out_of_range_and_an_id_with_a_separator_go_nowhere() {
    let world = World::new();
    for pid in ["0", "4294967297"] {
        let path = world.write(&format!(".claude/sessions/{pid}.json"), "{}");
        assert!(
            world
                .run("--json")
                .warns("not a valid pid")
                .rows()
                .is_empty()
        );
        fs::remove_file(path).unwrap();
    }
    let claude = world.claude("cart", json!({"sessionId": "../escaped"}));
    world.write_lines(".claude/projects/escaped.jsonl", &[wrote("/a")]);
    world.transcript(&claude, &[wrote("/a")]);
    assert_has(&world.only_row(), json!({"paths_written": null}));
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_closed_pipe_is_silent_and_a_failed_write_is_exit_2() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    for arguments in [
        "sessions",
        "--json",
        "--csv",
        "--tsv",
        "man",
        "--help",
        "watch --json",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        Outcome::from(
            world
                .command(PROGRAM)
                .args(arguments.split(' '))
                .stdout(writer)
                .output()
                .unwrap(),
        )
        .quiet();
        world
            .sh(&format!("{NO_FILE_MAY_GROW}; $SQ {arguments} >~/out"))
            .fails(2, "file too large");
        #[cfg(target_os = "linux")]
        world
            .run(&format!("{arguments} >/dev/full"))
            .fails(2, "no space left");
    }
    world
        .sh(&format!("{NO_FILE_MAY_GROW}; $SQ show nobody 2>~/out"))
        .exits(1);
}

#[test]
#[cfg_attr(windows, ignore = "Windows deletes no directory that a process is in")]
fn a_deleted_directory_matters_only_where_it_is_needed() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    let from_nowhere = |arguments| {
        world.sh(&format!(
            "mkdir ~/gone; cd ~/gone; rmdir ~/gone; exec $SQ {arguments}"
        ))
    };
    assert_eq!(from_nowhere("--json").quiet().rows().len(), 1);
    for arguments in ["--project .", "peers", "guard a"] {
        from_nowhere(arguments).fails(2, "the current directory no longer exists");
    }
}

#[test]
fn a_registry_that_is_no_directory_is_unreadable() {
    let world = World::new();
    world.write(".claude/sessions", "");
    assert_has(
        &world
            .run("sources --json")
            .warns(".claude/sessions: not a directory")
            .rows()[0],
        json!({"source": "claude", "state": "unreadable"}),
    );
}
