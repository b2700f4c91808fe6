use super::*;
use crate::transcript::request::{CountsIn, RequestCount, RunningTotal, Tokens};

fn at(second: i64) -> Option<Timestamp> {
    Some(Timestamp::from_second(second).unwrap())
}

fn request(model: &str, input: i64) -> Request {
    let tokens = Tokens {
        input,
        ..Tokens::default()
    };
    Request {
        tokens,
        model: Some(model.into()),
        ..Request::default()
    }
}

/// A reply at this second, which is its id too.
fn reply(second: i64, input: i64) -> Line {
    let request = Request {
        id: Some(RequestId::of(second)),
        ..request("big", input)
    };
    Line {
        time: at(second),
        entries: vec![request.into()],
    }
}

fn of_other_process(mut line: Line) -> Line {
    line.entries.insert(0, Entry::OfOtherProcess);
    line
}

/// A total of tokens and dollars for each model.
fn total(began: i64, sums: &[(&str, i64, f64)]) -> Line {
    let to_sum = |&(model, input, cost): &(&str, i64, f64)| Request {
        cost: Some(cost),
        count: RequestCount::Unknown,
        ..request(model, input)
    };
    let total = RunningTotal {
        began: at(began),
        sums: sums.iter().map(to_sum).collect(),
    };
    Line {
        time: None,
        entries: vec![Entry::Total(total)],
    }
}

fn ledger(lines: impl IntoIterator<Item = Line>) -> Ledger {
    let mut ledger = Ledger::default();
    for line in lines {
        ledger.take(line);
    }
    ledger
}

/// Each request as `SECOND MODEL TOKENS $COST`, with `*` if it counts only in its own session.
fn settle(ledger: Ledger, parents: &mut ParentTotals) -> Vec<String> {
    let show = |request: Request| {
        let second = request.time.unwrap().as_second();
        let (model, tokens) = (request.model.unwrap(), request.tokens.total());
        let cost = request.cost.map(|cost| format!(" ${cost}"));
        let mark = if request.counts_in == CountsIn::Session {
            "*"
        } else {
            ""
        };
        format!(
            "{second} {model} {tokens}{}{mark}",
            cost.unwrap_or_default()
        )
    };
    ledger.settle(parents).into_iter().map(show).collect()
}

fn settle_alone(lines: impl IntoIterator<Item = Line>) -> Vec<String> {
    settle(ledger(lines), &mut ParentTotals::default())
}

#[test]
fn of_the_entries_with_one_id_the_largest_counts_however_far_apart() {
    let lines = [
        reply(1, 10),
        reply(2, 5),
        reply(1, 30),
        reply(1, 20),
        reply(3, 0),
    ];
    assert_eq!(settle_alone(lines), ["1 big 30", "2 big 5"]);
}

#[test]
fn a_total_adds_what_was_not_logged_and_shares_out_each_models_cost() {
    let sums = [("big", 100, 10.0), ("small", 7, 1.0)];
    assert_eq!(
        settle_alone([reply(1, 30), reply(2, 50), total(0, &sums)]),
        ["1 big 30 $3", "2 big 50 $5", "2 big 20 $2", "2 small 7 $1"]
    );
}

#[test]
fn a_total_under_another_models_name_counts_nothing_twice() {
    let sums = [("proxy", 90, 9.0), ("small", 10, 1.0)];
    assert_eq!(
        settle_alone([reply(1, 80), total(0, &sums)]),
        ["1 big 80 $8", "1 big 20 $2"]
    );
}

#[test]
fn a_total_goes_on_from_the_last_one_only_if_it_began_with_that() {
    let lines = |began| {
        let second_total = total(began, &[("big", 50, 5.0)]);
        [
            reply(1, 20),
            total(0, &[("big", 20, 2.0)]),
            reply(5, 10),
            second_total,
        ]
    };
    assert_eq!(
        settle_alone(lines(0)),
        ["1 big 20 $2", "5 big 10 $1", "5 big 20 $2"]
    );
    assert_eq!(
        settle_alone(lines(4)),
        ["1 big 20 $2", "5 big 10 $1", "5 big 40 $4"]
    );
}

#[test]
fn a_total_that_is_logged_again_adds_nothing() {
    let totals = [20, 50, 20, 50].map(|tokens| total(0, &[("big", tokens, tokens as f64)]));
    let lines = [reply(1, 20)].into_iter().chain(totals);
    assert_eq!(settle_alone(lines), ["1 big 20 $20", "1 big 30 $30"]);
}

#[test]
fn the_requests_of_a_killed_run_get_none_of_the_next_runs_cost() {
    let lines = [reply(1, 40), reply(2, 30), total(0, &[("big", 30, 3.0)])];
    assert_eq!(settle_alone(lines), ["1 big 40", "2 big 30 $3"]);
    let with_title = [reply(1, 40), reply(2, 30), total(0, &[("big", 35, 3.0)])];
    assert_eq!(settle_alone(with_title), ["1 big 40", "2 big 30 $3"]);
}

#[test]
fn two_sums_of_one_model_are_one() {
    let first_run = [reply(1, 10), total(0, &[("big", 10, 1.0)])];
    let second_run = [
        reply(2, 30),
        total(0, &[("big", 10, 1.0), ("big", 30, 3.0)]),
    ];
    let lines = first_run.into_iter().chain(second_run);
    assert_eq!(settle_alone(lines), ["1 big 10 $1", "2 big 30 $3"]);
}

#[test]
fn a_sub_agent_that_outlasts_the_last_reply_is_in_that_runs_total() {
    let mut session = ledger([reply(1, 10), total(0, &[("big", 40, 4.0)]), reply(9, 5)]);
    session.add_subagent(ledger([reply(1, 10), reply(3, 30), reply(10, 7)]));
    assert!(session.is_cost_behind());
    assert_eq!(
        settle(session, &mut ParentTotals::default()),
        ["1 big 10 $1", "3 big 30 $3", "9 big 5", "10 big 7"]
    );
}

#[test]
fn older_sub_agents_are_needed_only_for_a_run_that_ends_in_the_period() {
    let session = ledger([
        reply(10, 1),
        total(0, &[]),
        reply(20, 1),
        reply(30, 1),
        total(0, &[]),
    ]);
    for (since, needed) in [(5, 0), (25, 10), (35, 35)] {
        assert_eq!(
            Some(session.needs_subagents_since(at(since).unwrap())),
            at(needed)
        );
    }
}

#[test]
fn a_forks_total_goes_on_from_its_parents_at_the_time_of_the_fork() {
    let fork = || {
        let copy = of_other_process(reply(1, 10));
        ledger([copy, reply(7, 20), total(0, &[("big", 80, 8.0)])])
    };
    let mut parents = ParentTotals::default();
    let first_run = [reply(1, 10), total(0, &[("big", 50, 5.0)])];
    let second_run = [reply(5, 3), total(0, &[("big", 53, 5.3)])];
    ledger(first_run.into_iter().chain(second_run)).settle(&mut parents);
    assert_eq!(
        settle(fork(), &mut parents),
        ["1 big 10", "7 big 20 $2", "7 big 10 $1"]
    );

    // Without the parent's log, nothing tells whose the rest is.
    assert_eq!(
        settle(fork(), &mut ParentTotals::default()),
        ["1 big 10 $1", "7 big 20 $2", "7 big 50 $5*"]
    );
}

#[test]
fn a_log_that_begins_with_a_summary_is_a_forks() {
    let summary = Line {
        time: at(2),
        entries: vec![Entry::Compacted(None)],
    };
    let lines = [summary, reply(7, 20), total(0, &[("big", 80, 8.0)])];
    assert_eq!(settle_alone(lines), ["7 big 20 $2", "7 big 60 $6*"]);
}

#[test]
fn a_later_session_of_one_process_is_no_fork() {
    let lines = [
        of_other_process(reply(7, 20)),
        total(6, &[("big", 30, 3.0)]),
    ];
    assert_eq!(settle_alone(lines), ["7 big 20 $2", "7 big 10 $1"]);
}

#[test]
fn repeated_requests_count_only_where_there_are_no_others() {
    let repeated = || Line {
        time: at(1),
        entries: vec![Entry::RequestRepeated(Box::new(request("big", 9)))],
    };
    assert_eq!(settle_alone([repeated()]), ["1 big 9"]);
    assert_eq!(settle_alone([reply(1, 10), repeated()]), ["1 big 10"]);
}
