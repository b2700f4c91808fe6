//! `recap`, `sessions --since`, and the columns that need git.

use crate::world::*;

fn recap_of(world: &World, talk: &Talk<'_>) -> Value {
    let rows = world.run("recap --json --cwd ~").exits(0).rows();
    rows.into_iter().find(|row| row["id"] == *talk.id).unwrap()
}

fn last_commit(world: &World) -> String {
    world.sh("git log -1 --format='%h %s'").stdout.trim().into()
}

#[test]
fn every_agent_has_its_own_commits_and_files_while_it_runs_and_after() {
    for agent in AGENTS {
        let world = World::with_commit(&["a.rs", "b.rs", "c.rs"]);
        let mut talk = world.at_work(agent);
        talk.write("a.rs").run("git commit -qam Mine");
        let commit = last_commit(&world);
        world.by_hand("git commit -q --allow-empty -m Theirs; echo more >>c.rs");
        talk.write("b.rs").log(Step::Reply("It works."));
        let expected = json!({
            "agent": agent, "first_prompt": "go", "reply_start": "It works.",
            "commits": [commit], "uncommitted": ["b.rs"],
        });
        assert_has(&recap_of(&world, &talk), expected.clone());
        talk.exit();
        assert_has(&recap_of(&world, &talk), expected);

        world.by_hand("git checkout -q b.rs");
        assert_eq!(recap_of(&world, &talk)["uncommitted"], json!([]), "{agent}");
    }
}

#[test]
fn an_earlier_reply_is_not_shown_as_the_answer_to_the_last_prompt() {
    for agent in AGENTS {
        let world = World::new();
        let mut talk = world.at_work(agent);
        talk.log(Step::Reply("It works."));
        talk.log(Step::Prompt("Now deploy it."));
        let expected =
            json!({"agent": agent, "instruction": "Now deploy it.", "reply_start": null});
        assert_has(&recap_of(&world, &talk), expected);
        talk.log(Step::Reply("It is live."));
        assert_eq!(
            recap_of(&world, &talk)["reply_start"],
            "It is live.",
            "{agent}"
        );
    }
}

#[test]
fn files_in_another_repository_have_whole_paths() {
    let world = World::with_commit(&["a.rs"]);
    world.by_hand("git init -q ../docs");
    let mut talk = world.at_work("claude");
    talk.write("../docs/cart.md");
    let expected = json!([world.path("docs/cart.md")]);
    assert_eq!(recap_of(&world, &talk)["uncommitted"], expected);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn only_a_request_for_those_columns_runs_git() {
    let world = World::with_commit(&["a.rs"]);
    let mut talk = world.at_work("claude");
    talk.write("a.rs");
    world.script("bin/git", "echo broken >&2; exit 1");
    let with_broken_git = |arguments: &str| world.sh(&format!("PATH=~/bin:$PATH $SQ {arguments}"));
    assert_eq!(
        with_broken_git("--long --json").quiet().rows()[0].get("uncommitted"),
        None
    );
    let rows = with_broken_git("-o uncommitted --json")
        .warns("broken")
        .rows();
    assert_eq!(rows, [json!({"uncommitted": null})]);
    world.run("watch -o commits").fails(2, "commits");
}

#[test]
fn since_adds_the_sessions_that_have_ended_by_then() {
    let world = World::new();
    let _running = world.claude("running", json!({}));
    for (name, age) in [("recent", 600), ("old", 9000)] {
        let rows = [
            json!({"type": "user", "cwd": world.shop, "timestamp": iso(age), "message": {"content": name}}),
        ];
        let log = world.write_lines(&format!(".claude/projects/p/{name}.jsonl"), &rows);
        age_file(&log, age.try_into().unwrap());
    }
    assert_eq!(world.names(""), ["running"]);
    assert_eq!(
        column(&world.rows("--cwd ~ --since 1h"), "first_prompt"),
        ["null", "recent"]
    );
    assert_eq!(world.rows("--cwd ~ --since 1d").len(), 3);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn people_get_a_block_for_each_session_with_those_that_need_them_first() {
    let world = World::with_commit(&["a.rs", "b.rs"]);
    let mut done = world.at_work("pi");
    done.write("a.rs").run("git commit -qam 'Round once'");
    done.write("b.rs").log(Step::Reply("It **works**.")).exit();
    let mut asking = world.at_work("claude");
    asking.log(Step::Reply("Redis is slow. Shall I use a file?"));
    let _unused = world.claude("unused", json!({}));

    let screen = world.on_terminal(80, "cd /; $SQ recap --cwd ~ --color never");
    // The rest of a heading has an age and an id.
    let without_details = |line: &str| match line.chars().next() {
        Some('?' | '·') => line.split("  ").next().unwrap().to_owned(),
        _ => line.to_owned(),
    };
    let lines: Vec<_> = screen.lines().map(without_details).collect();
    let commit = format!("  commits      {}", last_commit(&world));
    assert_eq!(
        lines,
        [
            "shop",
            "? claude",
            "  asks         Shall I use a file?",
            "  prompt       go",
            "  reply        Redis is slow. Shall I use a file?",
            "",
            "· shop",
            "  prompt       go",
            "  reply        It works.",
            &commit,
            "  uncommitted  b.rs",
            "",
            "Also running, with nothing new: unused",
        ]
    );
}

#[test]
fn an_empty_recap_says_why() {
    World::new()
        .run("recap --since 2h")
        .warns("no session was active in the last 2h");
}

#[test]
fn a_merge_is_a_commit_and_so_is_a_scripts_unless_it_is_only_quoted() {
    let world = World::with_commit(&["a.rs"]);
    let past = format!("GIT_COMMITTER_DATE='{} +0000'", ago(600) / 1000);
    world.by_hand(&format!(
        "git checkout -qb side; {past} git commit -q --allow-empty -m Side; git checkout -q main"
    ));
    let quoted = format!(
        "[side {}",
        world.sh("git log -1 --format='%h] %s' side").stdout
    );
    let mut talk = world.at_work("claude");
    talk.run("git merge -q --no-ff --no-edit side");
    let merge = last_commit(&world);
    assert_eq!(recap_of(&world, &talk)["commits"], json!([merge]));

    talk.log(Step::Call(Tool::Shell("./release")));
    let output = quoted + &world.sh("git commit --allow-empty -m Release").stdout;
    let result = json!([{"type": "tool_result", "tool_use_id": "c3", "content": output}]);
    let row = json!({"type": "user", "timestamp": iso(0), "message": {"content": result}});
    append(&talk.log, lines(&[row]));
    assert_eq!(
        recap_of(&world, &talk)["commits"],
        json!([last_commit(&world), merge])
    );
}

#[test]
fn a_secret_that_one_line_of_a_block_names_is_masked_in_the_others() {
    let world = World::with_commit(&["a.rs"]);
    let mut talk = world.talk("claude");
    talk.log(Step::Prompt("the db password is Tr0ub4dor9"))
        .log(Step::Reply("Noted."))
        .log(Step::Prompt("go on"))
        .run("git commit -q --allow-empty -m 'Drop Tr0ub4dor9'")
        .log(Step::Reply("Shall I keep Tr0ub4dor9?"));
    let shown = world.run("recap").quiet().stdout;
    assert!(!shown.contains("Tr0ub4dor9"), "{shown}");
    assert_eq!(shown.matches("***").count(), 3, "{shown}");
}

#[test]
fn a_crash_is_told_from_an_exit() {
    let world = World::new();
    let mut claude = world.claude("cart", json!({"status": "busy"}));
    world.transcript(
        &claude,
        &[json!({"type": "user", "timestamp": iso(9), "message": {"content": "go"}})],
    );
    claude.process.kill();
    let shown = world.run("recap").quiet().stdout;
    assert!(shown.contains("· cart  died"), "{shown}");
}

#[test]
fn markdown_has_only_the_columns_that_people_read() {
    let shown = World::new().run("recap --format markdown").quiet().stdout;
    assert!(
        shown.starts_with("| name | agent | status | project | asking |"),
        "{shown}"
    );
}

#[test]
fn a_block_names_its_own_servers() {
    let world = World::new();
    let mut sessions = ["cart", "till"].map(|name| world.claude(name, json!({"status": "busy"})));
    let mut server = sessions[0].process.child_program("vite", "vite");
    let line = format!(
        "  servers      vite :{} (pid {})\n",
        server.listen(),
        server.pid
    );
    assert!(
        world
            .run("recap --where name=cart")
            .quiet()
            .stdout
            .ends_with(&line)
    );
    assert!(
        !world
            .run("recap --where name=till")
            .quiet()
            .stdout
            .contains("servers")
    );
}
