//! What scripts and status bars use: `summary`, `--count`, `--quiet`, `--template`, and looser selectors.

use crate::world::*;

#[test]
fn a_summary_counts_the_running() {
    let world = World::new();
    assert_eq!(world.run("summary").quiet().stdout, "");
    let mut sessions = ["waiting", "waiting", "busy", "idle", "busy"]
        .map(|status| world.claude(status, json!({"status": status})));
    world.transcript(&sessions[3], &[failure()]);
    sessions[4].process.kill();
    for (flags, printed) in [
        ("", "2 waiting, 1 busy, 1 failed\n"),
        ("--status busy", "1 busy\n"),
        ("-o total,shell", "4 total\n"),
        (
            "--csv",
            "waiting,busy,shell,idle,unknown,failed,total,asked\n2,1,0,1,0,1,4,0\n",
        ),
        ("--json -o total", "{\"total\":4}\n"),
        ("--template '{waiting}/{total}'", "2/4\n"),
    ] {
        assert_eq!(
            world.run(&format!("summary {flags}")).quiet().stdout,
            printed,
            "{flags}"
        );
    }
}

pub fn failure() -> Value {
    json!({"type": "assistant", "timestamp": iso(0), "isApiErrorMessage": true, "apiErrorStatus": 429,
        "message": {"model": "<synthetic>", "content": [{"type": "text", "text": "Too many requests"}]}})
}

#[test]
fn count_and_quiet_say_only_how_many() {
    let world = World::new();
    let _sessions = [
        world.claude("a", json!({})),
        world.claude("b", json!({"status": "busy"})),
    ];
    for (arguments, printed, code) in [
        ("--count", "2\n", 0),
        ("peers --count --status busy --json", "1\n", 0),
        ("--count --status waiting", "0\n", 0),
        ("-q", "", 0),
        ("sessions --quiet --status waiting", "", 1),
        ("sources -q", "", 0),
    ] {
        let outcome = world.run(arguments).exits(code);
        assert_eq!(
            (&*outcome.stdout, &*outcome.stderr),
            (printed, ""),
            "{arguments}"
        );
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_template_quotes_for_its_reader() {
    let world = World::new();
    let cwd = "/it's\n$(a) \\b\x1b";
    let _claude = world.claude("=#[x] 'y'", json!({"cwd": cwd}));
    let line = |template: &str| {
        world
            .run(&format!("--template '{template}'"))
            .quiet()
            .stdout
    };
    assert_eq!(
        line("{{{NAME}}} {cwd} <{role}>"),
        "{=#[x] 'y'} /it's\\n$(a) \\\\b\\u001b <>\n"
    );
    assert_eq!(
        line("{name:tmux} {role:json} {name:json}"),
        "=##[x] 'y' null \"=#[x] 'y'\"\n"
    );
    let words = line("{name:sh} {cwd:sh} {role:sh}");
    assert_eq!(words.lines().count(), 1);
    assert_eq!(
        world.sh(&format!("printf '<%s>' {words}")).quiet().stdout,
        format!("<=#[x] 'y'><{cwd}><>")
    );

    for (template, cause) in [
        ("{nme}", "unknown column 'nme'"),
        ("{name", "never closed"),
        ("{name:zsh}", "sh, tmux, json"),
    ] {
        world
            .run(&format!("--template '{template}'"))
            .fails(2, cause);
    }
    world.run("--template x --json").exits(2);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn a_selector_may_be_a_terminal_and_a_near_miss_gets_a_hint() {
    let world = World::new();
    let mut process = world.process();
    let terminal = process.take_terminal();
    let _sessions = [
        world.claude_in(process, "fix-login", json!({})),
        world.claude("lab 👩\u{200d}🔬", json!({})),
    ];
    for selector in [&terminal, terminal.trim_start_matches("/dev/")] {
        assert_has(
            &world.run(&format!("show {selector} --json")).quiet().json(),
            json!({"name": "fix-login"}),
        );
    }
    world.run("show 'lab 👩\u{200d}🔬'").quiet();
    for near in ["fix-logn", "Fix-Login", "login"] {
        world
            .run(&format!("show {near}"))
            .fails(1, "did you mean 'fix-login'?");
    }
    world
        .run("show fix-login --status busy")
        .fails(1, "the filters leave it out");
    assert!(
        !world
            .run("show checkout")
            .exits(1)
            .stderr
            .contains("did you mean")
    );
}

#[test]
fn flags_may_come_before_the_command() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    assert_eq!(
        world
            .run("--tsv --null peers show cart -o name,role")
            .quiet()
            .stdout,
        "name\trole\ncart\tpeers\n"
    );
    world.run("--status busy whoami").fails(2, "--status");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn rows_that_are_too_wide_are_wrapped() {
    let world = World::new();
    let claude = world.claude("fix-login", json!({}));
    world.transcript(
        &claude,
        &[wrote(
            world.write("shop/src/checkout/payment/provider/cart.rs", ""),
        )],
    );
    let screen = world.on_terminal(
        30,
        "NO_COLOR=1 $SQ guard src/checkout/payment/provider/cart.rs",
    );
    assert!(
        screen.contains("cart.rs") && screen.lines().all(|line| line.chars().count() <= 30),
        "{screen}"
    );
}
