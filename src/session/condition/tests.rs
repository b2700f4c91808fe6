//! Tests as people type them, on one session.

use super::*;
use crate::os::Pid;
use crate::session::Session;
use crate::session::column::SESSION_COLUMNS;

fn holds(typed: &str) -> Result<bool, String> {
    let setting = ConditionContext {
        now: jiff::Timestamp::from_second(1_800_000_000).unwrap(),
        zone: jiff::tz::TimeZone::UTC,
        home: Some("/home/a".into()),
        cwd: Some("/home/a/code".into()),
        tree: None,
        usual_values: |column| match column {
            "agent" => vec!["falcon", "otter"],
            _ => Vec::new(),
        },
    };
    let session = Session {
        name: Some("Café, again".into()),
        agent: "falcon".into(),
        id: Some("9e3779b9-7f4a".into()),
        pid: Pid::new(1234),
        cwd: Some("/home/a/code/shop".into()),
        ..Session::default()
    };
    let condition =
        Condition::parse(typed, SESSION_COLUMNS, &setting).map_err(|error| error.to_string())?;
    Ok(condition.holds(&session))
}

#[test]
fn each_spelling_of_a_true_test_holds() {
    #[rustfmt::skip]
    let tests = [
        "error=", "error=null", "error == NULL", "error=''", "cost=none",
        "name!=null", "name<>alice", "name!==alice",
        "name=cafe\u{301}, again", "name=“Café, again”", "name=caf*", "name=[bc]af*",
        "name~CAFÉ", "name!~tea", "name=~^caf|tea", "error!~x",
        "agent=otter,falcon", "agent=[otter, 'falcon']", "agent=otter|falcon",
        "agent=otter or falcon", "agent!=otter,wren",
        "pid=7,1234", "id=9e3779b9", "status=idle,unknown",
        "cwd=~/code/shop", "cwd=~/code/", "cwd=./shop", "cwd=code/shop", "cwd=../code/shop",
        "cwd=~/*/shop", "cwd~~/code", "cwd!=~",
    ];
    for typed in tests {
        assert_eq!(holds(typed), Ok(true), "{typed}");
    }
}

#[test]
fn a_false_test_does_not() {
    for typed in [
        "error!=null",
        "error='null'",
        "name='caf*'",
        "agent!=otter,falcon",
        "agent='falco'",
        "id=9e3",
        "cwd=~/code",
        "cwd=.",
    ] {
        assert_eq!(holds(typed), Ok(false), "{typed}");
    }
}

#[test]
fn what_would_silently_match_nothing_is_refused_with_the_right_spelling() {
    for (typed, advice) in [
        ("agent=falco", "did you mean 'falcon'"),
        ("agent=falcon-code", "did you mean 'falcon'"),
        ("started_at=today", "started_at>=today"),
        ("error=true", "error!=null"),
        ("version=>2", "write >="),
        ("name~^caf", "use =~"),
        ("name~*caf*", "use =~"),
        ("name=~(", "invalid regular expression"),
        ("name~caf,tea", "use =~"),
        ("name=~/caf/", "without slashes"),
        ("name=%caf%", "name~TEXT"),
        ("cwd=*.{rs,ts}", "write each value out"),
        ("paths_written>5", "paths_written!=null"),
        ("pid=1,234", "without commas"),
        ("name='a' or name='b'", "two tests"),
        ("name=a agent=falcon", "two tests"),
        ("status=idle,wating", "valid values"),
    ] {
        let error = holds(typed).expect_err(typed);
        assert!(error.contains(advice), "{typed}: {error}");
    }
}
