//! The table, JSON, CSV and TSV.

use unicode_width::UnicodeWidthStr;

use crate::world::*;

const STANDARD: &str = "name,agent,status,health,project,pid,id,cwd,waiting_for,status_age,note,address,process,socket,\
freshness,reported_status,started_at,updated_at,status_updated_at,kind,entrypoint,version,peer_protocol,name_source,uid,\
socket_mode,is_self,parent,parent_name,supervisor,role,key";
const OTHERS: &str = "phase,instruction,command,paths_written,claims,repo,worktree,branch,model,context_tokens,total_tokens,\
context_left,message_count,tty,tmux,proc_start,supervisor_id,supervisor_name,external_id,record,host,observed_at,\
asking,tool,last_reply,error,context_window,inferred,memory,cpu_time,ports,resume_command,\
first_prompt,match,cost,quota_used,quota_resets_at,permission_mode,subagents,pull_request,\
question,task,tasks_done,tasks_total";

#[test]
fn the_columns_and_their_order_are_fixed() {
    let world = World::new();
    assert_eq!(world.run("--csv").quiet().stdout, format!("{STANDARD}\n"));
    assert_eq!(
        world.run("--csv --long").stdout,
        format!("{STANDARD},{OTHERS}\n")
    );
    assert_eq!(
        world.run("--csv -o +branch,pid").stdout,
        format!("{STANDARD},branch\n")
    );
    assert_eq!(world.run("--tsv -o PID,name -o pid").stdout, "pid\tname\n");
    assert_eq!(
        column(&world.run("columns --json").rows(), "name").join(","),
        format!("{STANDARD},{OTHERS},commits,uncommitted,reply_start")
    );
}

#[test]
fn no_rows_is_empty_data_or_one_line_that_says_why() {
    let world = World::new();
    assert_eq!(world.run("--json").quiet().stdout, "[]\n");
    assert_eq!(world.run("--format jsonl").quiet().stdout, "");
    world
        .run("")
        .warns("no agent sessions found")
        .fails(0, "squadrant sources");
    let _claude = world.claude("cart", json!({"messagingSocketPath": rooted("/gone")}));
    world.run("--status busy").warns("1 session filtered out");
    world
        .run("--live-only")
        .warns("--live-only hides 1 running session");
    world.run("--live-only --json").quiet();
}

#[test]
fn hostile_text_is_one_inert_cell() {
    let world = World::new();
    let _claude = world.claude(
        "=SUM(A1)\x1b[31m,\n\"é\"\u{202e}",
        json!({"cwd": "/a\tb\\c\x1b\u{202e}", "startedAt": 0}),
    );
    let run = |flags: &str| {
        world
            .run(&format!("-o name,cwd,role,started_at --no-header {flags}"))
            .quiet()
            .stdout
    };
    assert_eq!(
        run("--csv"),
        "\"'=SUM(A1), \"\"é\"\"\",/a\\tb\\c\\u001b\\u202e,,1970-01-01T00:00:00.000Z\n"
    );
    assert_eq!(
        run("--tsv --null NA"),
        "'=SUM(A1), \"é\"\t/a\\tb\\\\c\\u001b\\u202e\tNA\t1970-01-01T00:00:00.000Z\n"
    );
    assert_eq!(run("--format jsonl"), r#"{"name":"=SUM(A1), \"é\"","cwd":"/a\u0009b\\c\u001b\u202e","role":null,"started_at":"1970-01-01T00:00:00.000Z"}"#.to_owned() + "\n");
    assert_eq!(
        run(""),
        "=SUM(A1), \"é\"  /a\\tb\\c\\u001b\\u202e  -  1970-01-01T00:00:00Z\n"
    );
}

#[test]
fn excel_gets_a_mark_crlf_and_local_times() {
    let world = World::new();
    let _claude = world.claude("＝é", json!({"startedAt": 0}));
    let sheet = world
        .sh("TZ=JST-9 $SQ --excel --delimiter ';' -o name,started_at")
        .quiet();
    assert_eq!(
        sheet.stdout,
        "\u{feff}name;started_at\r\n'＝é;1970-01-01 09:00:00\r\n"
    );
    world
        .run("--json --excel")
        .fails(2, "--excel applies only to CSV");
    world.run("--delimiter ab").fails(2, "one ASCII character");
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn the_table_aligns_by_cells_and_fits_any_terminal() {
    let world = World::new();
    let deep = world.directory("shop/a/rather/long/way/down/in/the/tree");
    let _sessions = ["cart", "結帳修正", "🚀 ui", &"long ".repeat(30)]
        .map(|name| world.claude(name, json!({"cwd": deep})));
    let _waiting = world.claude(
        "asks",
        json!({"status": "waiting", "waitingFor": "permission prompt", "messagingSocketPath": rooted("/gone")}),
    );
    for width in [20, 60, 80, 200] {
        let screen = world.on_terminal(width, "NO_COLOR=1 $SQ");
        assert!(
            screen.lines().all(|line| line.width() <= width.into()),
            "{screen}"
        );
        if width >= 60 {
            let starts: Vec<_> = screen
                .lines()
                .filter_map(|line| Some(line[..line.find("claude")?].width()))
                .collect();
            assert_eq!(starts, [starts[0]; 5], "{screen}");
            assert!(
                ["! waiting", "permission prompt", "its socket is missing"]
                    .iter()
                    .all(|text| screen.contains(text)),
                "{screen}"
            );
        }
    }
    let piped = world.run("").stdout;
    assert!(
        piped.contains(&"long ".repeat(30))
            && piped.contains("~/shop/a/rather/long/way/down/in/the/tree"),
        "{piped}"
    );
    assert_eq!(piped.lines().count(), 6);
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn colour_is_for_terminals_unless_asked() {
    let world = World::new();
    let _claude = world.claude("cart", json!({}));
    let has_colour = |text: String| text.contains('\x1b');
    assert!(
        has_colour(world.on_terminal(80, "$SQ")) && has_colour(world.run("--color always").stdout)
    );
    assert!(
        !has_colour(world.on_terminal(80, "NO_COLOR=1 $SQ; $SQ --color never; $SQ --json"))
            && !has_colour(world.run("").quiet().stdout)
    );
}

#[test]
fn a_short_id_is_long_enough_to_select_its_session() {
    let world = World::new();
    let _sessions = [("a", "0123456789-a-0000"), ("b", "0123456789-b-0000")].map(|(name, id)| {
        world.claude(
            name,
            json!({"sessionId": id, "status": name.replace('a', "busy")}),
        )
    });
    assert!(world.run("--status busy").stdout.contains(" 0123456789-a "));
}
