use super::*;
use crate::discover::SessionVariable;
use crate::session::{Health, Parent, ProcessState, Session, Status};

/// The agent `naming` tells its children their session, and the agent `silent` does not.
const VARIABLE_SETS: &[VariableSet] = &[
    VariableSet {
        name: "naming",
        variables: &[SessionVariable::id("SESSION_ID")],
        is_supervisor: false,
    },
    VariableSet {
        name: "silent",
        variables: &[],
        is_supervisor: false,
    },
];

fn key(id: &str) -> Key {
    Key::new("", None, &[Some(id)])
}

fn report(agent: &'static str, pid: i64, id: &str) -> SessionReport {
    let session = Session {
        key: key(id),
        agent: agent.into(),
        id: Some(id.to_owned()),
        name: Some(id.to_owned()),
        pid: Pid::new(pid),
        process: ProcessState::Alive,
        health: Health::Live,
        ..Session::default()
    };
    SessionReport {
        session,
        ..SessionReport::default()
    }
}

fn in_daemon(mut report: SessionReport, status: Status) -> SessionReport {
    report.local.hosting = Hosting::Daemon;
    report.status = status;
    report
}

fn reports() -> Vec<SessionReport> {
    let mut subagent = report("silent", 50, "subagent");
    let parent = Parent {
        key: Some(key("parent")),
        ..Parent::default()
    };
    subagent.parent = Some(parent.into());
    vec![
        report("naming", 10, "outer"),
        report("silent", 20, "inner"),
        in_daemon(report("naming", 30, "named-busy"), Status::Busy),
        in_daemon(report("naming", 30, "named-idle"), Status::Idle),
        in_daemon(report("silent", 40, "silent-busy"), Status::Busy),
        in_daemon(report("silent", 40, "silent-idle"), Status::Idle),
        report("silent", 50, "parent"),
        subagent,
    ]
}

/// Chooses for a process with these ancestors, nearest first, and this value of `SESSION_ID`.
fn choose(ancestors: &[i64], session_id: Option<&str>) -> Result<ChosenSession, String> {
    let mut variables = vec![("HOME".into(), "/home".into())];
    if let Some(id) = session_id {
        variables.push(("SESSION_ID".into(), id.into()));
    }
    let lineage: Vec<_> = ancestors.iter().filter_map(|&pid| Pid::new(pid)).collect();
    let origin = ProcessOrigin {
        context: &Context::new(variables, None, 99),
        lineage: &lineage,
        daemons: &[],
        variable_sets: VARIABLE_SETS,
    };
    choose_session(&reports(), &origin)
}

#[test]
fn the_nearest_agent_and_its_own_variables_decide() {
    for (ancestors, session_id, expected, via) in [
        (&[10][..], None, "outer", VIA_ANCESTOR),
        (&[10], Some("outer"), "outer", "SESSION_ID"),
        (&[10], Some("unknown"), "outer", VIA_ANCESTOR),
        (&[], Some("outer"), "outer", "SESSION_ID"),
        // The inner agent has only inherited the variable.
        (&[20, 10], Some("outer"), "inner", VIA_ANCESTOR),
        (&[30], Some("named-idle"), "named-idle", "SESSION_ID"),
        (&[40], None, "silent-busy", VIA_ANCESTOR),
        (&[50], None, "parent", VIA_ANCESTOR),
    ] {
        let chosen = choose(ancestors, session_id).unwrap();
        assert_eq!(chosen.key, key(expected), "{ancestors:?} {session_id:?}");
        assert_eq!(chosen.via, via, "{ancestors:?} {session_id:?}");
    }
}

#[test]
fn a_clue_that_points_elsewhere_is_noted() {
    for (session_id, conflict) in [
        ("unknown", "SESSION_ID names no running session"),
        (
            "named-idle",
            "the nearest agent above, pid 10, is another session",
        ),
    ] {
        let chosen = choose(&[10], Some(session_id)).unwrap();
        assert_eq!(chosen.conflicts, [conflict]);
    }
}

#[test]
fn a_failure_says_what_was_tried() {
    for (ancestors, session_id, reason) in [
        (&[][..], None, "no ancestor process is an agent"),
        (&[], None, "none of these is set: SESSION_ID"),
        (&[], Some("unknown"), "SESSION_ID names no running session"),
        (&[30], None, "pid 30, has 2 sessions"),
    ] {
        let error = choose(ancestors, session_id).err().unwrap();
        assert!(error.contains(reason), "{error}");
    }
}
