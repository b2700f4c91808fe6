//! The generated files that are committed, and the help.

use std::path::Path;

use crate::world::*;

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn completions_man_pages_and_plugins_have_not_drifted() {
    let world = World::new();
    let regenerated = world.sh(&format!("SQUADRANT=$SQ '{ROOT}/scripts/generate' ~ && cd && for part in completions man hooks plugin/hooks; do diff -r $part '{ROOT}'/$part || exit; done"));
    assert_eq!(
        (regenerated.code, &*regenerated.stdout),
        (0, ""),
        "run scripts/generate: {}",
        regenerated.stderr
    );
    assert_eq!(
        world.run("man").quiet().stdout,
        std::fs::read_to_string(Path::new(ROOT).join("man/squadrant.1")).unwrap()
    );
}

#[test]
fn the_docs_describe_every_column_as_the_program_does() {
    let page = std::fs::read_to_string(Path::new(ROOT).join("docs/columns.md")).unwrap();
    for column in World::new().run("columns --json").rows() {
        let [name, kind, description] =
            ["name", "type", "description"].map(|field| column[field].as_str().unwrap().to_owned());
        assert!(
            page.contains(&format!("| `{name}` | `{kind}` | {description} |")),
            "{name} is missing in docs/columns.md"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a symbolic link")]
fn help_and_scripts_follow_the_name_that_it_runs_under() {
    let world = World::new();
    symlink(PROGRAM, world.home.join("sq")).unwrap();
    for arguments in [
        "--help",
        "show --help",
        "completions bash",
        "completions zsh",
        "completions fish",
        "completions nushell",
    ] {
        let text = world.sh(&format!("~/sq {arguments}")).quiet().stdout;
        assert!(
            text.contains("sq ") && !text.contains("squadrant "),
            "{text}"
        );
    }
    world.sh("~/sq show x").fails(1, "sq: no session");
}

#[test]
fn a_commands_help_opens_with_its_line_in_the_list() {
    let world = World::new();
    let list = world.run("--help").quiet().stdout;
    for command in squadrant::signatures("$SQ") {
        let help = world.run(&format!("{} -h", command.name)).quiet().stdout;
        let entry = list
            .lines()
            .find_map(|line| line.strip_prefix(&format!("  {} ", command.name)))
            .unwrap();
        assert_eq!(help.lines().next(), Some(entry.trim()));
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn every_command_has_examples_and_they_run() {
    let world = World::with_commit(&["src/cart.rs"]);
    let mut claude = world.claude("fix-login", json!({}));
    world.write_as(&claude, &["src/cart.rs"]);
    world.bait();
    for command in squadrant::signatures("$SQ") {
        assert!(
            world
                .run(&format!("{} --help", command.name))
                .quiet()
                .stdout
                .contains("Examples:\n  # ")
        );
        for (_, line) in &command.examples {
            // `watch` runs until it is interrupted, and `--next` until the session moves.
            if command.name == "watch" || line.contains("--next") {
                let mut stream = Stream::start(
                    world
                        .command("/bin/sh")
                        .args(["-c", &format!("exec {line} 2>&1")]),
                );
                while !stream.line().contains(BAIT) {}
                assert!(stream.is_running(), "{line}");
            } else if ["top", "jump"].contains(&&*command.name) {
                // Their flags are accepted, and only a terminal is missing.
                let refusal = claude.process.sh(line).stderr;
                assert!(
                    refusal.contains(" terminal")
                        || refusal.contains("can't jump")
                        || refusal.contains("is waiting"),
                    "{refusal}"
                );
            } else if command.name == "doctor" {
                // It fails beside any Claude of another home's.
                assert!(
                    claude.process.sh(line).stdout.contains("claude guard"),
                    "{line}"
                );
            } else if command.name == "recover" {
                // Each example has some lost work to find.
                world.write("shop/.env", "KEY=1\n");
                world.hook("make");
                world.by_hand("rm .env");
                let is_before_any_copy = line.contains("--at");
                claude
                    .process
                    .sh(line)
                    .exits(if is_before_any_copy { 1 } else { 0 });
            } else {
                claude.process.sh(line).exits(0);
            }
        }
    }
}

#[test]
fn the_short_help_fits_a_small_screen_and_names_every_command() {
    let help = World::new().run("-h").quiet().stdout;
    assert!(
        help.lines().count() <= 23 && help.lines().all(|line| line.len() <= 80),
        "{help}"
    );
    for command in squadrant::signatures("$SQ") {
        assert!(
            help.contains(&format!(" {}", command.name)),
            "{}",
            command.name
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn the_manual_names_no_file_of_the_checkout_and_the_plugins_have_the_version() {
    World::new()
        .sh(&format!("! grep -r 'docs/' '{ROOT}/man'"))
        .quiet();
    for manifest in [
        "plugin/.claude-plugin/plugin.json",
        "gemini-extension.json",
        "qwen-extension.json",
    ] {
        let fields: Value =
            serde_json::from_slice(&std::fs::read(Path::new(ROOT).join(manifest)).unwrap())
                .unwrap();
        assert_eq!(fields["version"], env!("CARGO_PKG_VERSION"), "{manifest}");
    }
}
