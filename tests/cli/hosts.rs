//! `--host`, with a script in the place of ssh. The end-to-end suite has the real one.

use squadrant::{Context, Reply};

use crate::world::*;

/// Takes a host's name for its home in /tmp, and notes its arguments.
const SSH: &str = r#"printf '%s\n' "$@" >"$HOME/arguments"
while [ "$1" != -- ]; do shift; done
HOME=/tmp/$2 exec "$3"
"#;

/// A machine with the program in ~/.cargo/bin, and its name.
pub fn machine() -> (World, String) {
    let world = World::new();
    symlink(PROGRAM, world.directory(".cargo/bin").join("squadrant")).unwrap();
    let name = world.home.file_name().unwrap().to_str().unwrap().to_owned();
    (world, name)
}

fn ssh(world: &World) -> String {
    format!("sh '{}'", world.write("fake ssh", SSH).display())
}

fn run(world: &World, arguments: &str) -> Outcome {
    world.sh(&format!(
        "SQUADRANT_SSH=\"{}\" exec $SQ {arguments}",
        ssh(world)
    ))
}

#[test]
fn rows_are_merged_and_host_is_the_last_default_column() {
    let here = World::new();
    let (there, name) = machine();
    let _claudes = [
        here.claude("b", json!({})),
        there.claude("a", json!({})),
        there.claude("c", json!({})),
    ];
    let rows = run(&here, &format!("--host local,{name} --sort name --json"))
        .quiet()
        .rows();
    assert_eq!(column(&rows, "host"), [&name, "local", &name]);

    let header = |flags: &str| {
        run(&here, &format!("--csv {flags}"))
            .stdout
            .lines()
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(header("--host local"), header("") + ",host");
    assert_eq!(
        header("--host local -o +branch"),
        header("") + ",branch,host"
    );
    assert_eq!(header("--host local --long"), header("--long"));
    assert_eq!(header("--host local -o name"), "name");
}

#[test]
fn ssh_gets_the_host_as_an_operand_and_local_needs_none() {
    let here = World::new();
    run(&here, "--host local --json").quiet();
    assert!(!here.home.join("arguments").exists());
    let (_there, name) = machine();
    run(&here, &format!("--host {name} --json")).quiet();
    let arguments = std::fs::read_to_string(here.home.join("arguments")).unwrap();
    assert!(
        arguments.contains("\nBatchMode=yes\n")
            && arguments.ends_with(&format!("\n--\n{name}\nsh\n"))
    );
}

#[test]
fn bad_flags_are_usage_errors() {
    let world = World::new();
    for (arguments, cause) in [
        ("--host=-V", "can't start with a dash"),
        ("--host a,,b", "expected a host's name"),
        ("--host 'a b'", "separate several with commas"),
        ("--host 'a$(b)'", "no spaces, quotes or shell operators"),
        ("--host a --host-timeout 0", "a timeout above zero"),
        ("watch --peers --host a", "cannot be used with"),
        ("peers --host a", "unexpected argument"),
    ] {
        run(&world, arguments).fails(2, cause);
    }
    assert!(!world.home.join("arguments").exists());
    world
        .sh("SQUADRANT_SSH=\"ssh 'a\" $SQ --host a")
        .fails(2, "SQUADRANT_SSH is not a command");
}

#[test]
fn a_failed_host_is_exit_7_even_where_nothing_matched() {
    let world = World::new();
    for arguments in [
        "",
        "--quiet",
        "show cart",
        "summary",
        "wait cart",
        "wait --running",
    ] {
        let outcome = world.sh(&format!(
            "SQUADRANT_SSH=/nowhere/ssh $SQ {arguments} --host a"
        ));
        let outcome = outcome
            .exits(7)
            .says("a: /nowhere/ssh is not installed here");
        assert!(
            !outcome.stderr.contains("no agent sessions found"),
            "{outcome:?}"
        );
    }
}

#[test]
fn a_host_program_gets_the_rows_with_its_callers_variables() {
    let here = World::new();
    let (there, name) = machine();
    let _claude = there.claude("cart", json!({}));
    let variables = [
        ("HOME", here.home.display().to_string()),
        ("SQUADRANT_SSH", ssh(&here)),
    ];
    let variables = variables
        .into_iter()
        .chain([("PATH", "/usr/bin:/bin".to_owned())]);
    let context = Context::new(
        variables.map(|(name, value)| (name.into(), value.into())),
        None,
        1,
    );
    let outcome = squadrant::ask(
        &context,
        &[
            format!("--host={name},{name}/shop"),
            "--columns=name".into(),
        ],
    );
    assert!(matches!(outcome.reply, Ok(Reply::Rows(rows)) if rows.len() == 1));
    assert!(
        matches!(&outcome.warnings[..], [warning] if warning.contains("shop: squadrant is not installed")),
        "{:?}",
        outcome.warnings
    );
}

#[test]
fn hosts_complete_from_the_ssh_config() {
    let world = World::new();
    world.write(
        ".ssh/config",
        "Host gpu1 gpu2 *.corp -x\nInclude conf.d/*/*.conf\n",
    );
    world.write(".ssh/conf.d/home/a.conf", "Host laptop\n");
    let complete = |typed: &str| {
        let lines = world
            .run(&format!(
                "__complete words squadrant watch --host '{typed}'"
            ))
            .quiet()
            .stdout;
        lines
            .lines()
            .map(|line| line.split('\t').next().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    assert_eq!(complete(""), ["local", "gpu1", "gpu2", "laptop"]);
    assert_eq!(complete("local,g"), ["local,gpu1", "local,gpu2"]);
}

#[test]
fn a_refused_key_is_not_offered_again_while_other_hosts_are_retried() {
    let world = World::new();
    let ssh = r#"while [ "$1" != -- ]; do shift; done; echo >>"$HOME/$2"
        case $2 in key) echo 'Permission denied (publickey).';; known) echo 'Host key verification failed.';; esac >&2
        exit 255"#;
    let ssh = world.script("ssh", ssh);
    let _watch = Stream::start(world.command(PROGRAM).env("SQUADRANT_SSH", ssh).args([
        "watch",
        "--host",
        "key,known,down",
    ]));
    let tries = |host| {
        std::fs::read(world.home.join(host))
            .unwrap_or_default()
            .len()
    };
    eventually(|| (tries("down") >= 3 && tries("key") > 0 && tries("known") > 0).then_some(()));
    assert_eq!((tries("key"), tries("known")), (1, 1));
}

#[test]
fn a_huge_array_from_a_host_is_refused_in_little_memory() {
    let world = World::new();
    world.write("array", format!("[{}0]\n", "0,".repeat(30_000_000)));
    world.script("huge", "cat ~/array");
    let outcome = world
        .process()
        .sh_within(MEMORY_CAP, "$SQ --host box --remote-program ~/huge --json");
    outcome.exits(7).says("over the limit");
}

#[test]
fn an_agent_that_a_host_does_not_know_is_no_failure() {
    let here = World::new();
    let (there, name) = machine();
    let _claude = there.claude("cart", json!({}));
    let program = there.script(
        "picky",
        &format!("case $* in *--agent*) exit 2;; esac; exec '{PROGRAM}' \"$@\""),
    );
    let flags = format!(
        "--host {name} --remote-program {} --json",
        program.display()
    );
    assert_eq!(
        column(
            &run(&here, &format!("{flags} --agent claude"))
                .quiet()
                .rows(),
            "name"
        ),
        ["cart"]
    );
    assert!(
        run(&here, &format!("{flags} --agent pi"))
            .quiet()
            .rows()
            .is_empty()
    );
}

#[test]
fn a_host_that_is_too_old_gets_one_message() {
    let here = World::new();
    let (there, name) = machine();
    let program = there.script("old", &format!("exec '{PROGRAM}' \"$@\" --columns=not_yet"));
    let outcome = run(
        &here,
        &format!(
            "--host {name} --remote-program {} --json",
            program.display()
        ),
    )
    .exits(7);
    assert!(
        outcome
            .stderr
            .ends_with("is too old for this command; upgrade it\n"),
        "{outcome:?}"
    );
    assert_eq!(outcome.stderr.lines().count(), 1);
}

#[test]
fn a_guessed_status_stays_a_guess() {
    let here = World::new();
    let (there, name) = machine();
    let row = json!([{"key": "k1", "agent": "kimi", "status": "idle", "health": "live", "inferred": ["status"]}]);
    let program = there.script(
        "guessing",
        &format!("case $* in *inferred*) echo '{row}';; esac"),
    );
    let table = run(
        &here,
        &format!("--host {name} --remote-program {}", program.display()),
    )
    .quiet()
    .stdout;
    assert!(table.contains("idle?"), "{table}");
}

#[test]
fn a_recap_has_a_hosts_ended_sessions_and_their_work() {
    let here = World::new();
    let (there, name) = machine();
    there.configure_git();
    there.by_hand("git init -q");
    let mut talk = there.at_work("claude");
    talk.write("a.rs").log(Step::Reply("It works.")).exit();
    let arguments = format!("recap --host {name} --cwd {}", there.home.display());
    let shown = run(&here, &arguments).quiet().stdout;
    assert!(shown.starts_with(&format!("shop on {name}\n")), "{shown}");
    assert!(
        shown.ends_with("It works.\n  uncommitted  a.rs\n"),
        "{shown}"
    );
}

#[test]
fn a_host_that_lacks_a_column_of_the_table_is_still_listed() {
    let here = World::new();
    let (there, name) = machine();
    let _claude = there.claude("cart", json!({}));
    let script = format!(r#"case "$*" in *question*) exit 2;; esac; exec '{PROGRAM}' "$@""#);
    let program = there.script("old", &script);
    let arguments = format!("--host {name} --remote-program {}", program.display());
    assert!(run(&here, &arguments).quiet().stdout.contains("cart"));
}
