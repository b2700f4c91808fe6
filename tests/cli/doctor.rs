//! `doctor`, with each fault arranged that needs no namespace. `tests/e2e` has the others.

use std::collections::BTreeMap;
use std::fs;

use regex_lite::Regex;

use crate::world::*;

const SETTINGS: &str = ".claude/settings.json";
/// Both programs and nothing else, whatever the machine has installed.
const USUAL_PATH: &str = "PATH=~/with-squadrant:~/with-git";

/// A home with a session and the guard, in which `doctor` finds no fault.
struct Healthy {
    world: World,
    /// Claude's settings, with the guard's hook.
    settings: Value,
    _session: Claude,
}

impl Healthy {
    fn new() -> Self {
        let world = World::new();
        symlink(PROGRAM, world.directory("with-squadrant").join("squadrant")).unwrap();
        world.script("with-git/git", r#"PATH=/usr/bin:/bin exec git "$@""#);
        let settings = world.run("guard --hook claude --print-config").json();
        world.write(SETTINGS, settings.to_string());
        let healthy = Self {
            _session: world.claude("secret-plan", json!({})),
            world,
            settings,
        };
        assert_eq!(healthy.faults(USUAL_PATH), BTreeMap::new());
        healthy
    }

    /// `STATE: DETAIL` for each check that is not `ok`, when `doctor` runs with these variables.
    #[track_caller]
    fn faults(&self, variables: &str) -> BTreeMap<String, String> {
        let outcome = self.world.sh(&format!("{variables} $SQ doctor --json"));
        assert_eq!(outcome.stderr, "");
        for private in [self.world.home.to_str().unwrap(), "shop", "secret-plan"] {
            assert!(!outcome.stdout.contains(private), "{}", outcome.stdout);
        }
        let rows = outcome.rows();
        let has_failed = rows.iter().any(|row| row["state"] == "failed");
        outcome.exits(i32::from(has_failed));

        let mut faults = BTreeMap::new();
        for row in &rows {
            let [check, state, detail] =
                ["check", "state", "detail"].map(|name| row[name].as_str().unwrap());
            // "claude sessions" judges every Claude on the machine, the contributor's own too.
            if state != "ok" && check != "claude sessions" {
                faults.insert(check.to_owned(), format!("{state}: {detail}"));
            }
        }
        faults
    }

    #[track_caller]
    fn assert_only_fault(&self, variables: &str, check: &str, pattern: &str) {
        let faults = self.faults(variables);
        assert_eq!(Vec::from_iter(faults.keys()), [check], "{faults:#?}");
        assert_matches(&faults[check], pattern);
    }
}

#[track_caller]
fn assert_matches(text: &str, pattern: &str) {
    let is_match = Regex::new(pattern).unwrap().is_match(text);
    assert!(is_match, "{text:?} does not match {pattern:?}");
}

#[test]
fn no_git_and_no_program_on_the_path() {
    let home = Healthy::new();
    home.assert_only_fault(
        "PATH=~/with-squadrant",
        "git",
        "^failed: git is not on the PATH",
    );

    let faults = home.faults("PATH=~/with-git");
    assert_matches(&faults["PATH"], "^warning: hooks find no squadrant");
    assert_matches(&faults["claude guard"], "^warning: .*not on the PATH");

    home.world.script("other/squadrant", "");
    let faults = home.faults("PATH=~/with-git:~/other:~/with-squadrant");
    assert_matches(&faults["PATH"], "^warning: hooks find another");
    assert_matches(&faults["claude guard"], "^warning: .*another program");
}

#[test]
fn a_git_that_is_too_old_or_refuses_the_repository() {
    let home = Healthy::new();
    home.assert_only_fault(
        &format!("{USUAL_PATH} GIT_TEST_ASSUME_DIFFERENT_OWNER=1"),
        "git",
        "^failed: git refuses this repository.*safe.directory",
    );

    home.world.script("with-git/git", "echo git version 2.25.1");
    home.assert_only_fault(USUAL_PATH, "git", "^failed: git version 2.25.1 is too old");
}

#[test]
fn logs_are_called_understood_only_if_there_are_some() {
    let world = World::new();
    world.directory(".claude");
    let detail = || {
        let rows = world.run("doctor --json").rows();
        let row = rows.iter().find(|row| row["check"] == "claude logs");
        row.unwrap()["detail"].as_str().unwrap().to_owned()
    };
    assert_matches(&detail(), "^no session of the last week was found");

    let prompt = json!({"type": "user", "cwd": "/code/shop", "message": {"content": "Fix it."}});
    world.write_lines(".claude/projects/-code-shop/a.jsonl", &[prompt]);
    assert_eq!(detail(), "the logs of the last week are understood");
}

#[test]
fn a_log_that_is_not_understood() {
    let home = Healthy::new();
    let rows = vec![json!({"kind": "novel", "version": "9.9.9"}); 9];
    home.world
        .write_lines(".claude/projects/-code-shop/a.jsonl", &rows);
    home.assert_only_fault(USUAL_PATH, "claude logs", r"^failed: .*claude 9\.9\.9");
}

#[test]
fn a_record_and_a_folder_that_cannot_be_read() {
    let home = Healthy::new();
    home.world.bait();
    home.assert_only_fault(USUAL_PATH, "claude logs", "^warning: a file can't be used");

    fs::remove_dir_all(home.world.path(".claude/sessions")).unwrap();
    home.world.write(".claude/sessions", "");
    home.assert_only_fault(
        USUAL_PATH,
        "claude logs",
        "^failed: ~/.claude/sessions can't be read",
    );
}

#[test]
fn a_guard_that_is_missing_or_would_not_run() {
    let home = Healthy::new();
    let only_mentioned =
        json!({"permissions": {"allow": ["Bash(squadrant guard --hook claude --print-config)"]}});
    let plugin_off = json!({"enabledPlugins": {"squadrant@squadrant": false}});
    let hooks_off = merged(home.settings.clone(), json!({"disableAllHooks": true}));
    let mut cut_short = home.settings.to_string();
    cut_short.pop();

    for (settings, pattern) in [
        (
            "{}".to_owned(),
            "^warning: it is not installed in your own settings; .*claude plugin install",
        ),
        (only_mentioned.to_string(), "^warning"),
        (plugin_off.to_string(), "^warning"),
        (
            hooks_off.to_string(),
            "^failed: .*your settings turn all hooks off",
        ),
        (cut_short, "^failed: .*not valid JSON"),
    ] {
        home.world.write(SETTINGS, settings);
        home.assert_only_fault(USUAL_PATH, "claude guard", pattern);
    }
}
