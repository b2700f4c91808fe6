//! What only Windows has: named pipes, creation times, shims, and several spellings of one path.

use std::fs::{self, File};

use crate::world::*;

/// The ways in which agents, hooks and Git Bash write a path.
fn spellings(path: &std::path::Path) -> [String; 5] {
    let usual = path.to_str().unwrap();
    let slashed = usual.replace('\\', "/");
    let in_git_bash = format!("/{}{}", slashed[..1].to_lowercase(), &slashed[2..]);
    [
        usual.to_owned(),
        format!(r"\\?\{usual}"),
        usual.to_lowercase(),
        slashed,
        in_git_bash,
    ]
}

#[test]
fn a_named_pipe_is_a_signal_and_is_never_connected_to() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let pipe = claude.text("messagingSocketPath").to_owned();
    assert_has(
        &world.only_row(),
        json!({"socket": "present", "health": "live", "address": pipe}),
    );
    // Nor is a pipe opened where a record has it for a directory.
    claude.update(json!({"cwd": pipe}));
    world.run("--long --json").exits(0);

    // The pipe takes one client, so this would fail after another.
    let _client = File::open(&pipe).unwrap();
    assert_has(&world.only_row(), json!({"socket": "present"}));
    claude.update(json!({"messagingSocketPath": format!("{pipe}-gone")}));
    assert_has(
        &world.only_row(),
        json!({"socket": "missing", "health": "degraded"}),
    );
}

#[test]
fn a_process_is_known_by_its_creation_time() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let created: u64 = claude.text("procStart").parse().unwrap();
    let [right, earlier] = [created, created - 1].map(|time| time.to_string());
    for (fields, process) in [
        (json!({"procStart": earlier}), "reused"),
        (json!({"procStartFt": right}), "alive"),
        // Older versions count from the year 1.
        (
            json!({"procStartFt": null, "procStart": "639200000000000000"}),
            "alive",
        ),
    ] {
        claude.update(fields);
        assert_has(&world.only_row(), json!({"process": process}));
    }
}

#[test]
fn a_pid_between_two_real_ones_is_no_process() {
    let world = World::new();
    let claude = world.claude("cart", json!({"pid": null}));
    let neighbour = claude
        .path
        .with_file_name(format!("{}.json", claude.process.pid + 1));
    fs::rename(&claude.path, neighbour).unwrap();
    assert_has(&world.only_row(), json!({"process": "gone"}));
}

#[test]
fn the_profile_is_the_home_whatever_git_bash_has_set() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    let names = world.sh("HOME=~/shop $SQ --template {name}").quiet().stdout;
    assert_eq!(names, "cart\n");
}

#[test]
fn a_shim_is_no_second_session() {
    let world = World::new();
    world.directory(".codex");
    let mut shim = world.program("codex", "codex exec go");
    let codex = shim.child_program("codex", "codex exec go");
    let [row] = world.own_rows("").try_into().unwrap();
    assert_has(&row, json!({"agent": "codex", "pid": codex.pid}));
}

#[test]
fn a_codex_thread_is_found_without_its_lock_being_tried() {
    let world = World::new();
    let mut host = codex::start(&world, "exec go");
    let id = "019b0000-0000-7000-8000-000000000001";
    // The file is only open, so a reader that tried the lock would get it, and see no thread.
    host.open(&codex::lock_path(&world, id));
    assert_has(&world.rows_of(&host)[0], json!({"id": id}));
}

#[test]
fn a_directory_is_the_same_in_every_spelling() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    for spelling in spellings(&world.shop) {
        claude.update(json!({"cwd": spelling}));
        // Only Git Bash writes this one, and no agent takes its directory from there.
        if !spelling.starts_with('/') {
            assert_has(&world.only_row(), json!({"cwd": world.shop}));
        }
        assert_has(
            &world.only_row(),
            json!({"project": "shop", "worktree": world.shop, "branch": "main"}),
        );
        claude.update(json!({"cwd": world.shop}));
        for flag in ["--cwd", "--project"] {
            assert_eq!(
                world.names(&format!("{flag} '{spelling}'")),
                ["cart"],
                "{flag} {spelling}"
            );
        }
    }
}

#[test]
fn a_write_has_its_owner_in_every_spelling() {
    for index in 0..5 {
        let world = World::with_commit(&["src/Cart.rs"]);
        let path = world.path("shop/src/Cart.rs");
        let spelling = &spellings(&path)[index];
        let tool = Tool::Write(spelling.as_ref(), "new\n");
        let mut talk = world.at_work("claude");
        talk.log(Step::Call(tool));
        fs::write(&path, "new\n").unwrap();
        talk.log(Step::Result(tool, true));

        assert_has(&world.only_row(), json!({"paths_written": ["src/Cart.rs"]}));
        let [row] = world
            .run("changes --json")
            .quiet()
            .rows()
            .try_into()
            .unwrap();
        assert_has(
            &row,
            json!({"path": "src/Cart.rs", "agent": "claude", "inferred": false}),
        );
        let patch = talk.sh("$SQ diff").quiet().stdout;
        assert!(patch.contains("+++ b/src/Cart.rs\n"), "{spelling}: {patch}");
        world.by_hand("git checkout -q .");
        world.recover();
        assert_eq!(fs::read_to_string(&path).unwrap(), "new\n", "{spelling}");
    }
}

#[test]
fn git_bash_is_stopped_at_a_peers_file_however_it_names_it() {
    let world = World::with_commit(&["src/deep/Cart.rs", "src/deep/till.rs"]);
    let mut peer = world.at_work("codex");
    peer.write("src/deep/Cart.rs");
    let mut commands: Vec<String> = [
        "rm src/deep/Cart.rs",
        "rm SRC/deep/cart.RS",
        r"rm 'src\deep\Cart.rs'",
        "rm src/*/C*.rs",
        "rm -r ../shop/src",
        "rm ~/shop/src/deep/Cart.rs",
        r#"rm "$PWD/src/deep/Cart.rs""#,
        "cp src/deep/till.rs src/deep/Cart.rs",
        "find . -path './src/deep/C*' -delete",
        "git diff --name-only | xargs rm",
        "rm $(git rev-parse --show-toplevel)/src/deep/Cart.rs",
        "cd src && git checkout -- deep/Cart.rs",
        "git.exe reset --hard",
        "/usr/bin/rm.exe src/deep/Cart.rs",
        "'C:/Program Files/Git/cmd/git.exe' stash",
    ]
    .map(String::from)
    .into();
    for directory in spellings(&world.path("shop/src")) {
        commands.push(format!("echo >'{directory}/deep/Cart.rs'"));
        commands.push(format!("cd '{directory}' && rm deep/Cart.rs"));
        commands.push(format!("git -C '{directory}' restore ."));
        // In a pattern, a question mark is a wildcard.
        if !directory.contains('?') {
            commands.push(format!("rm '{directory}'/deep/C*"));
        }
    }
    let mut me = world.at_work("claude");
    commands.retain(|command| !is_stop(&me.hook(command)));
    assert!(commands.is_empty(), "these were let through: {commands:#?}");
    for harmless in [
        "rm src/deep/till.rs",
        "cat src/deep/Cart.rs >/dev/null 2>NUL",
        "echo >/tmp/x",
    ] {
        assert!(!is_stop(&me.hook(harmless)), "{harmless}");
    }
}

#[test]
fn a_files_name_may_be_in_another_letter_case() {
    let world = World::with_commit(&["Plan É.txt"]);
    let mut peer = world.at_work("codex");
    peer.write("Plan É.txt");
    let rows = world.run("changes --json 'plan é.TXT'").quiet().rows();
    assert_eq!(column(&rows, "path"), ["Plan É.txt"]);
    assert!(is_stop(&world.hook("rm 'plan é.TXT'")));
}

#[test]
fn cmd_in_git_bash_gets_a_copy() {
    let world = World::with_commit(&["notes"]);
    world.write("shop/notes", "by hand\n");
    assert_eq!(world.hook("cmd //c del notes"), "");
    world.by_hand("rm notes");
    assert_eq!(world.run("recover --print notes").stdout, "by hand\n");
}

#[test]
fn a_powershell_command_gets_a_copy_from_which_the_work_comes_back() {
    let world = World::with_commit(&["src/cart.rs"]);
    world.write("shop/src/cart.rs", "by hand\n");
    let mut codex = world.at_work("codex");
    assert!(!is_stop(&codex.hook(r"Remove-Item -Recurse .\src")));
    world.by_hand("git checkout -q .");
    let [row] = world
        .run("recover --json")
        .quiet()
        .rows()
        .try_into()
        .unwrap();
    assert_has(&row, json!({"path": "src/cart.rs", "source": "copy"}));
    world.recover();
    assert_eq!(
        fs::read_to_string(world.path("shop/src/cart.rs")).unwrap(),
        "by hand\n"
    );
}

#[test]
fn a_patch_applies_in_a_tree_that_git_keeps_with_crlf() {
    let world = World::with_commit(&["src/cart.rs"]);
    world.by_hand("git config core.autocrlf true; rm src/cart.rs; git checkout -q .");
    let mut claude = world.at_work("claude");
    claude.put("src/cart.rs", "old\r\nnew\r\n");
    let [row] = world
        .run("changes --json")
        .exits(0)
        .rows()
        .try_into()
        .unwrap();
    assert_has(&row, json!({"agent": "claude", "added": 1, "removed": 0}));
    claude.sh("$SQ diff | git apply --cached").exits(0);
    assert_eq!(world.sh("git show :src/cart.rs").stdout, "old\nnew\n");

    world.hook("make");
    world.by_hand("git reset -q --hard");
    world.recover();
    assert_eq!(
        fs::read_to_string(world.path("shop/src/cart.rs")).unwrap(),
        "old\r\nnew\r\n"
    );
}

#[test]
fn a_servers_port_and_memory_are_seen() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({}));
    let mut server = claude.process.child_program("vite", "vite");
    let port = server.listen().to_string();
    let row = world.only_row();
    assert_has(&row, json!({"ports": [port]}));
    assert!(row["memory"].as_u64() > Some(1 << 20), "{row}");
}

#[test]
fn what_windows_lacks_says_so() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    world
        .run("jump cart")
        .fails(2, "jump does not work on Windows");
    let sources = world.run("sources --json").exits(0).rows();
    let wolfpack = sources.iter().find(|row| row["source"] == "wolfpack");
    assert_has(wolfpack.unwrap(), json!({"state": "unsupported"}));
}

#[test]
fn doctor_finds_the_process_table_git_and_this_program() {
    let world = World::new();
    let directory = std::path::absolute(PROGRAM).unwrap().with_file_name("");
    let script = format!(
        r#"PATH="{};$PATH" $SQ doctor --json"#,
        directory.display().to_string().trim_end_matches('\\')
    );
    let checks = world.sh(&script).rows();
    for name in ["processes", "git", "PATH", "copies"] {
        let check = checks.iter().find(|row| row["check"] == name);
        assert_has(check.unwrap(), json!({"state": "ok"}));
    }
}
