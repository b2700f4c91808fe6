//! Promises that hold for any input. The seed is fixed, so a failure can be repeated.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::world::*;

fn check<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let config = Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    runner
        .run(&strategy, |value| {
            test(value);
            Ok(())
        })
        .unwrap();
}

fn hostile_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\x1b[31m", "\x1b]0;", "\x07", "\u{9b}", "\u{202e}", "\u{2066}", "\u{200b}", "\u{61c}",
        "\n", "\r", "\t", "\0", "\x7f", "\"", ",", "\\", "=", "'", "結", "🚀", " ",
    ];
    let piece = prop_oneof![3 => proptest::sample::select(pieces.to_vec()).prop_map(String::from), 1 => "[a-z]{1,4}", 1 => any::<char>().prop_map(String::from)];
    proptest::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

fn is_dangerous(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

#[test]
fn no_bytes_in_any_file_cause_a_panic_or_change_another_row() {
    let world = World::new();
    let _good = world.claude("good", json!({"status": null}));
    let other = world.claude("other", json!({"cwd": world.worktree("w", "w")}));
    let terminal = json!({"wolfpackSessionId": "w", "projectPath": "/a", "parentSession": {"wolfpackSessionId": "w"}});
    let files = [
        other.path.clone(),
        world.transcript(
            &other,
            &[
                wrote("/a"),
                json!({"type": "assistant", "message": {"model": "m", "usage": {"input_tokens": 1}}}),
            ],
        ),
        world.autohand(other.process.pid, "a", json!({"activity": {"pathsWritten": ["a"]}})),
        world.write(
            "Dev/.wolfpack/session-identities.json",
            json!({"schemaVersion": 1, "sessions": [terminal]}).to_string(),
        ),
        world.write(
            ".wolfpack/agent-runtime-state.json",
            r#"{"schemaVersion":1,"sessions":{"w":{"state":"idle","observedAt":1}}}"#,
        ),
        world.write(".wolfpack/config.json", r#"{"devDir":"~/Dev","port":1}"#),
        world.write(".config/squadrant/config.json", r#"{"projects":{"p":{"path":"/nowhere/at/all"}}}"#),
        world.write(
            ".config/squadrant/state/liveness.json",
            r#"[{"role":"captain","sessionId":"a","pid":1}]"#,
        ),
        world.write(".config/squadrant/state/p/t.json", r#"{"id":"t","sessionId":"a"}"#),
        world.path("w/.git"),
        world.path("shop/.git/worktrees/w/HEAD"),
    ];
    let good_row = || {
        let rows = world.run("--json --long").exits(0).rows();
        merged(
            rows.into_iter().find(|row| row["name"] == "good").unwrap(),
            json!({"observed_at": null}),
        )
    };
    let expected = good_row();
    let insertion = prop_oneof![
        proptest::collection::vec(any::<u8>(), 0..20),
        r#"[0-9e\-"\[\]{}:,\\/.]{0,24}"#.prop_map(String::into_bytes)
    ];
    check(
        200,
        (
            0..files.len(),
            any::<proptest::sample::Index>(),
            0..40_usize,
            insertion,
        ),
        |(file, at, cut, inserted)| {
            let original = std::fs::read(&files[file]).unwrap();
            let (mut spoiled, at) = (original.clone(), at.index(original.len()));
            spoiled.splice(at..original.len().min(at + cut), inserted);
            std::fs::write(&files[file], spoiled).unwrap();
            age_file(&files[file], 5);
            assert_eq!(good_row(), expected);
            std::fs::write(&files[file], original).unwrap();
        },
    );
}

#[test]
fn no_output_holds_a_control_or_bidi_character_from_an_agent() {
    let world = World::new();
    let process = world.process();
    check(25, hostile_text(), |text| {
        let cwd = format!("{}/{text}", world.shop.display());
        let fields = [
            "name",
            "sessionId",
            "status",
            "waitingFor",
            "kind",
            "version",
            "tmux",
            "procStart",
            "messagingSocketPath",
        ];
        let record: BTreeMap<_, _> = fields
            .iter()
            .map(|field| (*field, &text))
            .chain([("cwd", &cwd)])
            .collect();
        world.write(
            &format!(".claude/sessions/{}.json", process.pid),
            json!(record).to_string(),
        );
        let activity = json!({"phase": text, "instruction": text, "command": text, "pathsWritten": [text], "claims": [text]});
        world.autohand(
            process.pid,
            "a",
            json!({"model": text, "activity": activity, "communication": {"alias": text}}),
        );
        let bad = world.write(
            &format!(
                ".autohand/active-agents/{}x.json",
                text.replace(|c| !may_be_in_name(c), "")
            ),
            "[]",
        );
        age_file(&bad, 5);
        let show = format!("show {}", process.pid);
        let mut all = String::new();
        for arguments in ["", "-l", "-l --json", "-l --csv", "peers", "guard"] {
            let outcome = world.run(arguments).exits(0).says("active-agents");
            assert_ne!(outcome.stdout, "", "{arguments}");
            all += &(outcome.stdout + &outcome.stderr);
        }
        // Two sessions have this pid, so it shows the one that runs or names both.
        let shown = world.run(&show);
        assert!(matches!(shown.code, 0 | 3), "{shown:#?}");
        let words = world.run("__complete words squadrant show ''").exits(0);
        assert_ne!(words.stdout, "");
        all += &(shown.stdout + &shown.stderr + &words.stdout.replace('\t', " ") + &words.stderr);
        assert!(
            !all.chars().any(|c| c != '\n' && is_dangerous(c)),
            "{all:?}"
        );
        assert_eq!(
            world
                .run("--tsv -o name,cwd")
                .exits(0)
                .stdout
                .chars()
                .filter(|c| is_dangerous(*c))
                .collect::<String>(),
            "\t\n".repeat(3)
        );
        std::fs::remove_file(bad).unwrap();
    });
}

/// Reads a TSV cell back, by the documented escapes.
fn unescape(cell: &str) -> String {
    serde_json::from_str(&format!("\"{}\"", cell.replace('"', "\\\""))).unwrap()
}

#[test]
fn csv_tsv_and_json_read_back_to_the_same_values() {
    let world = World::new();
    let claude = std::cell::RefCell::new(world.claude("cart", json!({})));
    check(50, (hostile_text(), hostile_text()), |(name, directory)| {
        let cwd = format!("/{directory}");
        claude
            .borrow_mut()
            .update(json!({"name": name, "cwd": cwd}));
        let print = |format: &str| {
            world
                .run(&format!("-o name,cwd --no-header --format {format}"))
                .quiet()
        };
        let row = print("jsonl").json();
        assert_eq!(row["cwd"], cwd);
        let name = row["name"].as_str().unwrap_or_default();
        let guarded = if name.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{name}")
        } else {
            name.to_owned()
        };

        let tsv = print("tsv").stdout;
        assert_eq!(
            tsv.strip_suffix('\n')
                .unwrap()
                .split('\t')
                .map(unescape)
                .collect::<Vec<_>>(),
            [guarded.clone(), cwd]
        );
        let csv = print("csv").stdout;
        let cells: Vec<_> = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(csv.as_bytes())
            .records()
            .map(Result::unwrap)
            .collect();
        // CSV has TSV's escapes, but leaves a backslash as it is.
        assert_eq!(
            cells,
            [tsv.trim_end_matches('\n')
                .replace(r"\\", r"\")
                .split('\t')
                .collect::<Vec<_>>()]
        );
    });
}

#[test]
fn replaying_the_events_rebuilds_the_listing() {
    check(
        8,
        proptest::collection::vec((0..3_usize, 0..6_usize, 0..30_u64), 1..20),
        |steps| {
            let world = World::new();
            let selection = "-o key,name,status,id --status idle,busy";
            let watch = world.spawn(&format!("watch --json {selection}"));
            let mut sessions = [0, 1, 2].map(|number| world.claude(&number.to_string(), json!({})));
            for (serial, (index, action, pause)) in steps.into_iter().enumerate() {
                let claude = &mut sessions[index];
                match action {
                    0..3 => claude.update(json!({"status": (["idle", "busy", "waiting"][action])})),
                    3 => claude.update(json!({"sessionId": serial.to_string()})),
                    4 => _ = std::fs::remove_file(&claude.path),
                    _ => claude.process.kill(),
                }
                std::thread::sleep(std::time::Duration::from_millis(pause));
            }
            // The look that sees the second change to this session began after all the steps.
            let mut last = world.claude("last", json!({}));
            let mut replayed = BTreeMap::new();
            for status in ["idle", "busy", "idle"] {
                last.update(json!({"status": status}));
                loop {
                    let event = watch.change();
                    let (key, peer) = (event["peer"]["key"].to_string(), event["peer"].clone());
                    let previous = if event["type"] == "session_peer_left" {
                        replayed.remove(&key)
                    } else {
                        replayed.insert(key, peer.clone())
                    };
                    assert_eq!(
                        previous.is_none(),
                        event["type"] == "session_peer_joined",
                        "{event}"
                    );
                    if peer["name"] == "last" && peer["status"] == status {
                        break;
                    }
                }
            }
            assert_eq!(
                replayed.into_values().collect::<Vec<_>>(),
                world.run(&format!("--json --sort key {selection}")).rows()
            );
        },
    );
}

fn may_be_in_name(c: char) -> bool {
    let is_refused_by_windows = c < ' ' || r#"<>:"\|?*"#.contains(c);
    !(c == '/' || c == '\0' || cfg!(windows) && is_refused_by_windows)
}
