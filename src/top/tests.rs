//! Drives the state with looks and keys, and reads the frames that are drawn from it.

use std::sync::Arc;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Color;
use ratatui_crossterm::crossterm::event::KeyCode;

use super::draw;
use super::settings::Settings;
use super::state::{Snapshot, State};
use super::update::{self, Effect};
use crate::output::width;
use crate::session::column::{Group, SESSION_COLUMNS};
use crate::session::{
    Activity, Bytes, Health, Inferred, Key, Notes, Seconds, Selection, Session, Status, TurnError,
    Usage,
};

fn session(name: &str, status: Status, age: i64, activity: Activity) -> Session {
    Session {
        key: Key::new(name, None, &[]),
        name: Some(name.into()),
        agent: "claude".into(),
        project: Some("shop".into()),
        cwd: Some("/home/me/shop".into()),
        health: Health::Live,
        status,
        status_age: Some(Seconds(age)),
        activity: Some(Arc::new(activity)),
        ..Session::default()
    }
}

fn cast() -> Vec<Session> {
    let some = |text: &str| Some(text.to_owned());
    let asks = Activity {
        asking: some("Bash: rm -rf build"),
        instruction: some("Fix the login form, and clean up after yourself when the tests pass"),
        paths_written: Some(vec!["src/login.rs".into(), "new\nline".into()]),
        ..Activity::default()
    };
    vec![
        session(
            "notes",
            Status::Idle,
            7200,
            Activity {
                last_reply: some("Done. Shall I open a pull request?"),
                ..Activity::default()
            },
        ),
        session(
            "結帳修正",
            Status::Busy,
            40,
            Activity {
                tool: some("Bash"),
                command: some("make"),
                ..Activity::default()
            },
        ),
        session(
            "deploy",
            Status::Idle,
            90,
            Activity {
                error: Some(TurnError::last("429 rate limit")),
                ..Activity::default()
            },
        ),
        session("review", Status::Waiting, 5, Activity::default()),
        session("fix-login", Status::Waiting, 150, asks),
    ]
}

fn state(columns: &[&str], sessions: Vec<Session>) -> State {
    let names: Vec<_> = columns.iter().map(|name| name.to_string()).collect();
    let selection = Selection::new(SESSION_COLUMNS, Group::Standard, &names, &[]).unwrap();
    State::new(
        Settings {
            home: Some("/home/me".into()),
            ..Settings::new(&selection)
        },
        snapshot(sessions),
    )
}

fn snapshot(sessions: Vec<Session>) -> Snapshot {
    Snapshot {
        sessions,
        ..Snapshot::default()
    }
}

fn frame(state: &mut State, width: u16, height: u16) -> Buffer {
    let area = Rect::new(0, 0, width, height);
    state.width = area.width.into();
    state.set_page(draw::page(area));
    draw::frame(state, area)
}

fn screen(state: &mut State, width: u16, height: u16) -> String {
    let mut text = String::new();
    for row in frame(state, width, height)
        .content
        .chunks(width.max(1).into())
    {
        let mut line = String::new();
        while let Some(cell) = row.get(width::of(&line)) {
            line.push_str(cell.symbol());
        }
        text.extend([line.trim_end(), "\n"]);
    }
    text
}

fn press(state: &mut State, keys: &str) {
    for key in keys.chars() {
        update::key(
            state,
            if key == '\n' {
                KeyCode::Enter
            } else {
                KeyCode::Char(key)
            }
            .into(),
        );
    }
}

fn names(state: &State) -> Vec<&str> {
    state
        .rows()
        .filter_map(|session| session.name.as_deref())
        .collect()
}

#[test]
fn sixty_columns_say_who_needs_what_and_where() {
    let expected = "  squadrant   2 waiting   1 failed  1 busy  1 idle  by need
  NAME         STATUS        PROJECT  DOING
› fix-login  ! waiting   2m  shop     Bash: rm -rf build
  review     ! waiting   5s  shop
  deploy     × failed    1m  shop     429 rate limit
  結帳修正   ● busy     40s  shop     Bash: make
  notes      ○ idle      2h  shop     Shall I open a pull …

─ fix-login · ~/shop · claude ──────────────────────────────
  asks     Bash: rm -rf build
  prompt   Fix the login form, and clean up after yourself
           when the tests pass
  wrote    src/login.rs, new\\nline

  enter jump  space read  / filter  s sort  ? help  q quit
";
    assert_eq!(screen(&mut state(&[], cast()), 60, 15), expected);
}

#[test]
fn the_choice_stays_on_its_session_and_else_on_its_row() {
    let mut state = state(&[], cast());
    press(&mut state, "jjs");
    assert_eq!(
        names(&state),
        ["deploy", "fix-login", "notes", "review", "結帳修正"]
    );
    assert_eq!(state.chosen().unwrap().label(), "deploy");
    update::listing(&mut state, snapshot(cast().split_off(3)));
    assert_eq!(state.chosen().unwrap().label(), "fix-login");
}

#[test]
fn the_column_that_is_sorted_by_does_not_give_way() {
    let usage = Usage {
        memory: Some(Bytes(5 << 20)),
        ..Usage::default()
    };
    let weighed = Session {
        usage: Some(usage.into()),
        ..cast().remove(0)
    };
    let mut state = state(&[], vec![weighed]);
    assert!(!screen(&mut state, 60, 15).contains("MiB"));
    press(&mut state, "sssss");
    let shown = screen(&mut state, 60, 15);
    assert!(
        shown.contains("by memory") && shown.contains("5.0 MiB"),
        "{shown}"
    );
}

#[test]
fn the_mark_of_an_inferred_status_keeps_clear_of_its_age() {
    let guessed = Session {
        inferred: Inferred::STATUS,
        ..session("a", Status::Waiting, 10, Activity::default())
    };
    assert!(screen(&mut state(&[], vec![guessed]), 60, 15).contains("! waiting? 10s"));
}

#[test]
fn a_filter_takes_every_word_and_no_key_as_a_command() {
    let mut state = state(&[], cast());
    press(&mut state, "/SHOP rm\n");
    assert_eq!(names(&state), ["fix-login"]);
    press(&mut state, "/q");
    assert!(screen(&mut state, 60, 15).contains("No session matches"));
    assert_eq!(update::key(&mut state, KeyCode::Esc.into()), None);
    assert_eq!((names(&state).len(), state.cursor()), (5, 0));
}

#[test]
fn what_is_cut_keeps_a_replys_end_and_a_prompts_start() {
    let long = Some(format!("first {}last?", "word ".repeat(38)));
    let activity = Activity {
        instruction: long.clone(),
        last_reply: long,
        ..Activity::default()
    };
    let shown = screen(
        &mut state(&[], vec![session("a", Status::Idle, 0, activity)]),
        40,
        15,
    );
    assert!(
        shown.contains("prompt   first word")
            && shown.contains("replied  …")
            && shown.contains("last?"),
        "{shown}"
    );
}

#[test]
fn a_status_that_may_not_hold_says_why() {
    let note = Notes::one("the process is stopped");
    let stopped = Session {
        health: Health::Degraded,
        note,
        ..cast().remove(1)
    };
    assert!(
        screen(&mut state(&[], vec![stopped]), 80, 15).contains("degraded: the process is stopped")
    );
    let note = Notes::one("no answer");
    let unseen = Session {
        health: Health::Unknown,
        status: Status::Waiting,
        note,
        ..cast().remove(1)
    };
    assert!(screen(&mut state(&[], vec![unseen]), 80, 15).contains("unknown: no answer"));
}

#[test]
fn it_rings_for_a_question_or_a_finished_turn_alone() {
    use Status::Busy;
    use Status::Idle;
    use Status::Waiting;
    for (before, after, rings) in [
        (Busy, Waiting, true),
        (Busy, Idle, true),
        (Idle, Busy, false),
        (Waiting, Waiting, false),
        (Idle, Idle, false),
    ] {
        let listing = |status| vec![session("a", status, 0, Activity::default())];
        let effect = update::listing(&mut state(&[], listing(before)), snapshot(listing(after)));
        assert_eq!(
            effect == Some(Effect::Ring),
            rings,
            "{before:?} to {after:?}"
        );
    }
}

#[test]
fn the_choice_is_in_view_among_a_thousand() {
    let many =
        (0..1000).map(|age| session(&format!("s{age}"), Status::Idle, age, Activity::default()));
    let mut state = state(&[], many.collect());
    assert!(screen(&mut state, 80, 24).contains("─ ↓ 988 more ─\n"));
    press(&mut state, "Gk");
    let shown = screen(&mut state, 80, 24);
    assert!(
        shown.contains("› s998 ") && shown.contains("  s999 ") && shown.contains("999/1000"),
        "{shown}"
    );
}

#[test]
fn every_size_and_mode_can_be_drawn_without_colour() {
    let all: Vec<_> = SESSION_COLUMNS
        .iter()
        .map(|column| column.heading.name)
        .collect();
    for (columns, keys) in [
        (&[][..], ""),
        (&all, ""),
        (&[], "?"),
        (&[], "/結"),
        (&[], "/none"),
    ] {
        let mut state = state(columns, cast());
        press(&mut state, keys);
        state.snapshot.warnings = vec!["a: b".into(); 2];
        state.failure = keys.is_empty().then(|| "no way ".repeat(20));
        for (width, height) in (0..16)
            .chain([60, 250])
            .flat_map(|width| [0, 1, 2, 5, 14, 30].map(|height| (width, height)))
        {
            let cells = frame(&mut state, width, height).content;
            assert!(
                cells
                    .iter()
                    .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
            );
        }
    }
}

#[test]
fn space_shows_the_whole_reply_and_a_near_limit_is_named() {
    let reply = (1..=30).map(|line| format!("line {line}\n")).collect();
    let activity = Activity {
        whole_reply: Some(reply),
        quota_used: Some(93.0),
        subagents: Some(vec!["find the bug".into()]),
        ..Activity::default()
    };
    let mut state = state(&[], vec![session("cart", Status::Idle, 5, activity)]);
    let details = screen(&mut state, 60, 15);
    assert!(
        details.contains("93% of its quota is used") && details.contains("find the bug"),
        "{details}"
    );
    press(&mut state, " j");
    let reading = screen(&mut state, 60, 15);
    assert!(
        reading.contains("line 2\n") && !reading.contains("line 1\n"),
        "{reading}"
    );
    press(&mut state, "G");
    assert!(screen(&mut state, 60, 15).contains("line 30"));
}
