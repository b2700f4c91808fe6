//! Drives the state with listings and keys, and reads the frames that are drawn from it.

use std::sync::Arc;

use ratatui_core::buffer::Buffer;
use ratatui_core::layout::Rect;
use ratatui_core::style::Color;
use ratatui_crossterm::crossterm::event::KeyCode;

use super::draw;
use super::settings::ViewSettings;
use super::state::{ViewListing, ViewState};
use super::update::{self, SideEffect};
use crate::output::width;
use crate::session::column::{Group, SESSION_COLUMNS};
use crate::session::{
    Activity, Bytes, Health, Inferred, Key, Notes, Resources, Seconds, Selection, Session, Status,
    TurnError,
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

fn idle_session() -> Session {
    let activity = Activity {
        last_reply: Some("Done. Shall I open a pull request?".into()),
        ..Activity::default()
    };
    session("notes", Status::Idle, 7200, activity)
}

fn busy_session() -> Session {
    let activity = Activity {
        tool: Some("Bash".into()),
        command: Some("make".into()),
        ..Activity::default()
    };
    session("結帳修正", Status::Busy, 40, activity)
}

fn failed_session() -> Session {
    let activity = Activity {
        error: Some(TurnError::fatal("429 rate limit")),
        ..Activity::default()
    };
    session("deploy", Status::Idle, 90, activity)
}

fn waiting_sessions() -> Vec<Session> {
    let instruction = "Fix the login form, and clean up after yourself when the tests pass";
    let asking = Activity {
        asking: Some("Bash: rm -rf build".into()),
        instruction: Some(instruction.into()),
        paths_written: Some(vec!["src/login.rs".into(), "new\nline".into()]),
        ..Activity::default()
    };
    vec![
        session("review", Status::Waiting, 5, Activity::default()),
        session("fix-login", Status::Waiting, 150, asking),
    ]
}

fn all_sessions() -> Vec<Session> {
    let mut sessions = vec![idle_session(), busy_session(), failed_session()];
    sessions.extend(waiting_sessions());
    sessions
}

fn view(sessions: Vec<Session>) -> ViewState {
    view_with_columns(&[], sessions)
}

fn view_with_columns(columns: &[&str], sessions: Vec<Session>) -> ViewState {
    let names: Vec<_> = columns.iter().map(|name| name.to_string()).collect();
    let selection = Selection::new(SESSION_COLUMNS, Group::Standard, &names, &[]).unwrap();
    let settings = ViewSettings {
        home: Some("/home/me".into()),
        ..ViewSettings::new(&selection)
    };
    ViewState::new(settings, listing(sessions))
}

fn listing(sessions: Vec<Session>) -> ViewListing {
    ViewListing {
        sessions,
        ..ViewListing::default()
    }
}

fn frame(state: &mut ViewState, width: u16, height: u16) -> Buffer {
    let area = Rect::new(0, 0, width, height);
    state.resize(width.into(), draw::page_size(area));
    draw::frame(state, area)
}

/// Draws a frame, and returns its text.
fn screen(state: &mut ViewState, width: u16, height: u16) -> String {
    let cells = frame(state, width, height).content;
    let mut text = String::new();
    for row in cells.chunks(width.max(1).into()) {
        let mut line = String::new();
        // Indexing by width skips the cell that a wide character covers.
        while let Some(cell) = row.get(width::measure(&line)) {
            line.push_str(cell.symbol());
        }
        text.extend([line.trim_end(), "\n"]);
    }
    text
}

fn press(state: &mut ViewState, keys: &str) {
    for key in keys.chars() {
        let code = match key {
            '\n' => KeyCode::Enter,
            _ => KeyCode::Char(key),
        };
        update::apply_key(state, code.into());
    }
}

fn names(state: &ViewState) -> Vec<&str> {
    state
        .rows()
        .filter_map(|session| session.name.as_deref())
        .collect()
}

#[track_caller]
fn assert_shows(screen: &str, parts: &[&str]) {
    for part in parts {
        assert!(screen.contains(part), "{part:?} is not in:\n{screen}");
    }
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
    let expected = expected.replace("~/", &format!("~{}", std::path::MAIN_SEPARATOR));
    assert_eq!(screen(&mut view(all_sessions()), 60, 15), expected);
}

#[test]
fn the_selection_stays_on_its_session_and_else_on_its_row() {
    let mut state = view(all_sessions());
    press(&mut state, "jjs");
    assert_eq!(
        names(&state),
        ["deploy", "fix-login", "notes", "review", "結帳修正"]
    );
    assert_eq!(state.selected().unwrap().label(), "deploy");
    update::apply_listing(&mut state, listing(waiting_sessions()));
    assert_eq!(state.selected().unwrap().label(), "fix-login");
}

#[test]
fn the_column_that_is_sorted_by_does_not_give_way() {
    let resources = Resources {
        memory: Some(Bytes(5 << 20)),
        ..Resources::default()
    };
    let with_memory = Session {
        resources: Some(resources.into()),
        ..idle_session()
    };
    let mut state = view(vec![with_memory]);
    assert!(!screen(&mut state, 60, 15).contains("MiB"));
    press(&mut state, "sssss");
    let shown = screen(&mut state, 60, 15);
    assert_shows(&shown, &["by memory", "5.0 MiB"]);
}

#[test]
fn the_mark_of_an_inferred_status_keeps_clear_of_its_age() {
    let guessed = Session {
        inferred: Inferred::STATUS,
        ..session("a", Status::Waiting, 10, Activity::default())
    };
    assert!(screen(&mut view(vec![guessed]), 60, 15).contains("! waiting? 10s"));
}

#[test]
fn a_filter_takes_every_word_and_no_key_as_a_command() {
    let mut state = view(all_sessions());
    press(&mut state, "/SHOP rm\n");
    assert_eq!(names(&state), ["fix-login"]);
    press(&mut state, "/q");
    assert!(screen(&mut state, 60, 15).contains("No session matches"));
    assert_eq!(update::apply_key(&mut state, KeyCode::Esc.into()), None);
    assert_eq!(names(&state).len(), 5);
    assert_eq!(state.selected_row(), 0);
}

#[test]
fn what_is_cut_keeps_a_replys_end_and_a_prompts_start() {
    let long = Some(format!("first {}last?", "word ".repeat(38)));
    let activity = Activity {
        instruction: long.clone(),
        last_reply: long,
        ..Activity::default()
    };
    let mut state = view(vec![session("a", Status::Idle, 0, activity)]);
    let shown = screen(&mut state, 40, 15);
    assert_shows(&shown, &["prompt   first word", "replied  …", "last?"]);
}

#[test]
fn a_status_that_may_not_hold_says_why() {
    let note = Notes::one("the process is stopped");
    let stopped = Session {
        health: Health::Degraded,
        note,
        ..busy_session()
    };
    assert!(screen(&mut view(vec![stopped]), 80, 15).contains("degraded: the process is stopped"));
    let note = Notes::one("no answer");
    let unseen = Session {
        health: Health::Unknown,
        status: Status::Waiting,
        note,
        ..busy_session()
    };
    assert!(screen(&mut view(vec![unseen]), 80, 15).contains("unknown: no answer"));
}

#[test]
fn it_rings_for_a_question_or_a_finished_turn_alone() {
    use Status::{Busy, Idle, Waiting};
    for (before, after, rings) in [
        (Busy, Waiting, true),
        (Busy, Idle, true),
        (Idle, Busy, false),
        (Waiting, Waiting, false),
        (Idle, Idle, false),
    ] {
        let sessions = |status| vec![session("a", status, 0, Activity::default())];
        let effect = update::apply_listing(&mut view(sessions(before)), listing(sessions(after)));
        assert_eq!(
            effect == Some(SideEffect::RingBell),
            rings,
            "{before:?} to {after:?}"
        );
    }
}

#[test]
fn the_selection_is_in_view_among_a_thousand() {
    let many =
        (0..1000).map(|age| session(&format!("s{age}"), Status::Idle, age, Activity::default()));
    let mut state = view(many.collect());
    assert!(screen(&mut state, 80, 24).contains("─ ↓ 988 more ─\n"));
    press(&mut state, "Gk");
    let shown = screen(&mut state, 80, 24);
    assert_shows(&shown, &["› s998 ", "  s999 ", "999/1000"]);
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
        let mut state = view_with_columns(columns, all_sessions());
        press(&mut state, keys);
        state.listing.warnings = vec!["a: b".into(); 2];
        if keys.is_empty() {
            state.jump_error = Some("no way ".repeat(20));
        }
        for width in (0..16).chain([60, 250]) {
            for height in [0, 1, 2, 5, 14, 30] {
                for cell in frame(&mut state, width, height).content {
                    assert_eq!((cell.fg, cell.bg), (Color::Reset, Color::Reset));
                }
            }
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
    let mut state = view(vec![session("cart", Status::Idle, 5, activity)]);
    let details = screen(&mut state, 60, 15);
    assert_shows(&details, &["93% of its quota is used", "find the bug"]);
    press(&mut state, " j");
    let reading = screen(&mut state, 60, 15);
    assert_shows(&reading, &["line 2\n"]);
    assert!(!reading.contains("line 1\n"), "{reading}");
    press(&mut state, "G");
    assert!(screen(&mut state, 60, 15).contains("line 30"));
    // The arrows take more bytes than columns, and this screen has just room for their hint.
    assert_shows(&screen(&mut state, 12, 15), &["↑ ↓ scroll"]);
}

#[test]
fn a_question_ranks_after_the_waits_and_a_row_has_its_tasks() {
    let activity = Activity {
        question: Some("Shall I push?".into()),
        task: Some("Add a test".into()),
        tasks_done: Some(2),
        tasks_total: Some(5),
        ..Activity::default()
    };
    let mut sessions = all_sessions();
    sessions.push(session("asker", Status::Idle, 9, activity));
    let mut state = view(sessions);
    assert_eq!(
        names(&state)[..4],
        ["fix-login", "review", "asker", "deploy"]
    );
    press(&mut state, "jj");
    assert_shows(
        &screen(&mut state, 120, 30),
        &["? asked", "Shall I push?", "TASKS", "2/5 Add a test"],
    );
}

#[test]
fn the_details_say_why_the_guard_asks() {
    let mut state = view(waiting_sessions());
    state.listing.sessions[0].local.guard_reason = Some("cart has work in build".into());
    state.listing.sessions[1].local.guard_reason = Some("cart has work in build".into());
    assert_shows(
        &screen(&mut state, 120, 30),
        &["guard", "cart has work in build"],
    );
}
