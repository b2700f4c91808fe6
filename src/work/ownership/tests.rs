//! The policy's table. An answer has a word for each changed line: its sign, and its owner.
//!
//! The sessions are `a`, `b` and `c`, and `.` is nobody. `?` marks an inferred owner, and `&`
//! another whose work the line can't be parted from.

use jiff::Timestamp;

use super::*;
use crate::input::edit::TextChange;
use crate::shell::target::Action;

/// What a session did, and how that stands to the file's times.
struct Step {
    session: usize,
    kind: WriteKind,
    is_last_change: bool,
    is_after_base: bool,
}

fn step(session: char, kind: WriteKind) -> Step {
    Step {
        session: session as usize - 'a' as usize,
        kind,
        is_last_change: false,
        // Text needs no clock, so most cases do without.
        is_after_base: false,
    }
}

fn edit(session: char, old: &str, new: &str) -> Step {
    let (old, new) = (old.to_owned(), new.to_owned());
    step(session, WriteKind::Edit(TextChange::Replace { old, new }))
}

fn overwrite(session: char, text: &str) -> Step {
    step(
        session,
        WriteKind::Edit(TextChange::Overwrite(text.to_owned())),
    )
}

fn command(session: char, text: &str, action: Action) -> Step {
    let command = NamingCommand {
        text: text.into(),
        action,
        succeeded: true,
        removes: text.starts_with("rm "),
        source: None,
    };
    step(session, WriteKind::Command(command))
}

impl Step {
    fn recent(self) -> Self {
        Self {
            is_after_base: true,
            ..self
        }
    }

    fn last(self) -> Self {
        Self {
            is_last_change: true,
            ..self.recent()
        }
    }
}

fn claim(session: usize, second: usize) -> Claim {
    Claim {
        session,
        written_at: Timestamp::from_second(second as i64).unwrap(),
        is_inferred: false,
    }
}

/// The evidence of `steps`, which are oldest first.
fn evidence(steps: &[Step]) -> Evidence<'_> {
    let writes = steps.iter().enumerate().rev().map(|(second, step)| Write {
        claim: claim(step.session, second),
        kind: &step.kind,
        is_exact: true,
        is_last_change: step.is_last_change,
        has_created_file: false,
        is_after_base: step.is_after_base,
    });
    Evidence {
        writes: writes.collect(),
        ..Evidence::default()
    }
}

fn text_change<'a>(old: &'a str, new: &'a str) -> FileChange<'a> {
    FileChange {
        texts: Some((old.as_bytes(), new.as_bytes())),
        has_new_contents: true,
        ..FileChange::default()
    }
}

fn name(claim: Option<Claim>) -> String {
    match claim {
        Some(claim) => format!(
            "{}{}",
            (b'a' + claim.session as u8) as char,
            if claim.is_inferred { "?" } else { "" }
        ),
        None => ".".to_owned(),
    }
}

fn answer(ownership: &Ownership<'_>) -> String {
    let mut words = Vec::new();
    for (side, sign) in ownership
        .lines
        .iter()
        .flat_map(OwnedLines::sides)
        .zip(['-', '+'])
    {
        for line in side.changed_lines() {
            let mut owners = vec![name(side.claims[line])];
            for (_, tied) in side.ties.iter().filter(|(tied_line, _)| *tied_line == line) {
                if !owners.contains(&name(*tied)) {
                    owners.push(name(*tied));
                }
            }
            words.push(format!("{sign}{}", owners.join("&")));
        }
    }
    words.extend(
        ownership
            .parts
            .iter()
            .map(|(part, claim)| format!("{part:?}:{}", name(*claim))),
    );
    words.join(" ")
}

/// Each case has its name, the old and the new text, the steps and the answer.
fn check(cases: Vec<(&str, &str, &str, Vec<Step>, &str)>) {
    let mut wrong = Vec::new();
    for (name, old, new, steps, expected) in cases {
        let found = answer(&of(&text_change(old, new), &evidence(&steps)));
        if found != expected {
            wrong.push(format!("{name}: {found}, and not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const BASE: &str = "let net = price(item);\nlet tax = rate * net;\nreturn net + tax;\n";

#[test]
#[rustfmt::skip]
fn a_line_is_the_sessions_whose_edit_made_it() {
    check(vec![
        ("neighbours", BASE, "let net = cost(item);\nreturn net + tax + fee;\n",
            vec![edit('a', "let net = price(item);", "let net = cost(item);"), edit('b', "let tax = rate * net;\n", "")],
            "-a -b -. +a +."),
        ("a few letters inside a line", BASE, "let net = prices(item);\nlet tax = rate * net;\nreturn net + tax;\n",
            vec![edit('a', "ice", "ices")], "-a +a"),
        ("a deletion inside a line", BASE, "let net = price(item);\nlet tax = net;\nreturn net + tax;\n",
            vec![edit('a', "rate * ", "")], "-a +a"),
        ("every occurrence", BASE, "let sum = price(item);\nlet tax = rate * sum;\nreturn sum + tax;\n",
            vec![edit('a', "net", "sum")], "-a -a -a +a +a +a"),
        ("every occurrence, inside words too", "wrap_all(all)\nkept\nall = ctx\n", "wrap_ctx(ctx)\nkept\nctx = ctx\n", vec![edit('a', "all", "ctx")], "-a -a +a +a"),
        ("only a sign", BASE, "let net = price(item);\nlet tax = rate * net;\nreturn net - tax;\n",
            vec![edit('a', "net + tax", "net - tax")], "-a +a"),
        ("only indentation", "if x:\ny()\nz()\n", "if x:\n\ty()\nz()\n", vec![edit('a', "if x:\ny()\n", "if x:\n  y()\n")], "-a +a"),
        ("only a blank line", "x\ny\n", "x\n\ny\n", vec![edit('a', "x\ny\n", "x\n\ny\n")], "+a"),
        ("only the last line break", "x\n", "x", vec![edit('a', "x\n", "x")], "-a +a"),
        ("CRLF", "x\r\ny\r\n", "x\r\nnew\r\ny\r\n", vec![overwrite('a', "x\nnew\ny\n")], "+a"),
        ("the same text twice", "x\n", "x\nsay(hello)\n",
            vec![edit('a', "x\n", "x\nsay(hello)\n"), edit('b', "", "say(hello)\n")], "+b"),
        ("the same line in two places", "first\n\nsecond\n", "first\nbreak\n\nsecond\nbreak\n",
            vec![edit('a', "first\n", "first\nbreak\n"), edit('b', "second\n", "second\nbreak\n")], "+a +b"),
        ("a line inside another's", "", "fn total() {\n  log(it);\n  sum(all)\n}\n",
            vec![edit('a', "", "fn total() {\n  sum(all)\n}\n"), edit('b', "  sum(all)\n", "  log(it);\n  sum(all)\n")], "+a +b +a +a"),
        ("brackets and blank lines", "x\n", "x\n\nfn one() {\n}\n\nfn two() {\n}\n",
            vec![edit('a', "x\n", "x\n\nfn one() {\n}\n"), edit('b', "one() {\n}\n", "one() {\n}\n\nfn two() {\n}\n")], "+a +a +a +b +b +b"),
        ("indenting another's line", "", "if ready {\n  start_the_engine();\n}\n",
            vec![edit('a', "", "start_the_engine();\n"), edit('b', "start_the_engine();\n", "if ready {\n  start_the_engine();\n}\n")], "+b +a&b +b"),
        ("a replacement that was deleted", BASE, "let tax = rate * net;\nreturn net + tax;\n",
            vec![edit('a', "let net = price(item);\n", "let net = 0;\n"), edit('b', "let net = 0;\n", "")], "-a"),
    ]);
}

#[test]
#[rustfmt::skip]
fn the_line_that_an_edit_only_holds_on_to_is_not_its_own() {
    const FEE: &str = "let fee = flat_rate();";
    let by_a = || edit('a', "start", &format!("start\n{FEE}")).recent();
    let by_b = |end: &str| edit('b', FEE, &format!("{FEE}\ncharge(customer);{end}")).last();
    let both = "start\nlet fee = flat_rate();\ncharge(customer);\nend\n";
    check(vec![
        ("another session's", "start\nend\n", both, vec![by_a(), by_b("")], "+a +b"),
        ("a person's", "start\nend\n", both, vec![by_b("")], "+. +b"),
        ("with CRLF", "start\r\nend\r\n", &both.replace('\n', "\r\n"), vec![by_a(), by_b("")], "+a +b"),
        ("with a blank line", "start\nend\n", &both.replace("end", "\nend"), vec![by_a(), by_b("\n")], "+a +b +b"),
        ("above a deletion", "start\ncharge(customer);\nend\n", "start\nlet fee = flat_rate();\nend\n",
            vec![by_a(), edit('b', &format!("{FEE}\ncharge(customer);"), FEE).last()], "-b +a"),
        ("unless it gets its break", "start", "start\nlet fee = flat_rate();", vec![by_a()], "-a +a +a"),
        ("unless it is broken there", "start end\n", "start\nlet fee = flat_rate(); end\n", vec![by_a()], "-a +a +a"),
    ]);
}

#[test]
#[rustfmt::skip]
fn each_owner_keeps_its_own_brackets() {
    check(vec![
        ("one function in place of another", "fn subtotal() {\n  add_all(items)\n}\n", "fn shipping() {\n  weigh(parcel)\n}\n",
            vec![edit('a', "fn subtotal() {\n  add_all(items)\n}\n", ""), edit('b', "", "fn shipping() {\n  weigh(parcel)\n}\n")],
            "-a -a -a +b +b +b"),
        ("a test above another", "}\n\n", "}\n\n#[test]\nfn is_free() {\n}\n\n#[test]\nfn is_empty() {\n}\n",
            vec![edit('a', "}\n\n", "}\n\n#[test]\nfn is_empty() {\n}\n"), edit('b', "\n#[test]\nfn is_empty() {\n", "\n#[test]\nfn is_free() {\n}\n\n#[test]\nfn is_empty() {\n")],
            "+b +b +b +b +a +a +a"),
        ("around lines by hand", "", "fn shipping() {\n  if far {\n    toll()\n  }\n}\n", vec![edit('a', "", "fn shipping() {\n  free(all)\n}\n").recent()], "+a +. +. +. +a"),
        ("beside reformatted lines", "fn subtotal_of_all()\n{\nadd_all(items)\n}\n",
            "fn subtotal_of_all() {\n  add_all(items)\n}\nfn shipping()\n{\nweigh(parcel)\n}\n",
            vec![edit('a', "", "fn shipping()\n{\nweigh(parcel)\n}\n")], "-. -. -. +. +. +a +a +a +a"),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_overwrite_gets_only_what_no_older_edit_explains() {
    check(vec![
        ("after an edit", "x\ny\n", "x\none\ntwo\n", vec![edit('a', "x\ny\n", "x\none\n"), overwrite('b', "x\none\ntwo\n")], "-a +a +b"),
        ("after an overwrite", "", "one\ntwo\n", vec![overwrite('a', "one\n"), overwrite('b', "one\ntwo\n")], "+a +b"),
        ("before an edit", "", "one\ntwo\n", vec![overwrite('a', "one\n"), edit('b', "one\n", "one\ntwo\n")], "+a +b"),
        ("that only deletes", "x\ny\n", "x\n", vec![overwrite('a', "x\n").recent()], "-a"),
        ("from before the line was committed", "x\ny\n", "x\n", vec![overwrite('a', "x\n")], "-."),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_formatter_changes_no_owner() {
    check(vec![
        ("quotes and breaks", "", "const zones = {\n  eu: \"vat\",\n};\n", vec![edit('a', "", "const zones={eu:'vat'}\n")], "+a +a +a"),
        ("a line that grew too long", "call(first, second);\n", "call(\n  first,\n  second + surcharge,\n);\n",
            vec![edit('a', "second", "second + surcharge")], "-a +a +a +a +a"),
        ("a line that was broken, beyond a brace that moved", "fn total()\n{\nadd(first_of_the_items,second_item)\n",
            "fn total() {\n  add(\n    other_item,\n    second_item,\n  )\nfn more()\n{\n",
            vec![edit('a', "  add(\n    first_of_the_items,\n    second_item,\n", "  add(\n    other_item,\n    second_item,\n")], "-. -a +. +a +a +a +a +."),
        ("two broken lines with a word in common", "add(first_of_the_items,cart.net)\nadd(last_of_the_items,cart.tax)\n",
            "add(\n  one,\n  cart.net,\n)\nadd(\n  two,\n  cart.tax,\n)\n",
            vec![edit('a', "  first_of_the_items,\n  cart.net,\n", "  one,\n  cart.net,\n"), edit('b', "  last_of_the_items,\n  cart.tax,\n", "  two,\n  cart.tax,\n")],
            "-a -b +a +a +a +a +b +b +b +b"),
        ("lines that were joined", "call(\n  first,\n  second_and_long,\n);\n", "call(first, two);\n",
            vec![edit('a', "  second_and_long,\n", "  two,\n")], "-a -a -a -a +a"),
        ("lines that nobody edited", "a=1\nb=2\n", "a = 1\nb = 2\nnew = 3\n", vec![edit('a', "b=2\n", "b=2\nnew=3\n")], "-. -. +. +. +a"),
        ("a committed edit", "total=price+shipping\n", "total = price + shipping\n", vec![edit('a', "", "total=price+shipping\n")], "-. +."),
    ]);
}

#[test]
#[rustfmt::skip]
fn an_edit_that_is_gone_or_committed_claims_nothing() {
    check(vec![
        ("undone, and changed by hand", BASE, "let net = 7;\nlet tax = rate * net;\nreturn net + tax;\n",
            vec![edit('a', "let net = price(item);", "let net = cost(item);")], "-. +."),
        ("a deletion undone, and changed by hand", BASE, "let net = price(items);\nlet tax = rate * net;\nreturn net + tax;\n",
            vec![edit('a', "let net = price(item);\n", "")], "-. +."),
        ("committed, and extended by hand", BASE, "let net = price(item) * count;\nlet tax = rate * net;\nreturn net + tax;\n",
            vec![edit('a', "", "let net = price(item);\n"), edit('b', "let net = 0", "let net = price(item)")], "-. +."),
        ("committed, and copied by hand", BASE, "let net = price(item);\nlet tax = rate * net;\nreturn net + tax;\nlet tax = rate * net;\n",
            vec![edit('a', "", BASE)], "+."),
        ("a committed patch of a common line, repeated by hand", "open(first);\nflush();\nsync_all();\nopen(second);\nflush();\n",
            "open(first);\nflush();\nsync_all();\nopen(second);\nflush();\nsync_all();\n",
            vec![edit('a', "flush();\n", "flush();\nsync_all();\n")], "+."),
        ("a line by hand in the edit's context", "x\n", "x\nby hand\nmine\n", vec![edit('a', "x\nby hand\n", "x\nby hand\nmine\n")], "+. +a"),
        ("committed and since rewritten", "entries\n", "entries\nif (entries.length === 0) {\n  return null;\n}\n",
            vec![edit('a', "", "const entries = await readAllEntries(folder);\nif (entries.length === 0) {\n  throw new Error(message);\n}\n")], "+. +. +."),
        ("the start of another word", "x\n", "x\nprepare_order_12\n", vec![edit('a', "", "prepare_order_1")], "+."),
        ("a common line elsewhere", "x\ny\nlast line of all\n", "x\ny\nlast line of all\nbreak\n", vec![edit('a', "x\ny\n", "x\nbreak\ny\n")], "+."),
    ]);
}

#[test]
fn a_small_part_of_a_committed_edit_counts_only_with_a_new_name() {
    let calls = |name: &str, numbers: std::ops::Range<usize>| -> String {
        let line = |number| format!("{name}(order, {number}, warehouse);\n");
        numbers.map(line).collect()
    };
    let committed = calls("reserve", 0..70) + &calls("reserve", 71..96);
    // One line of the edit is gone. Its end was never committed, or is back by hand.
    for (name, is_the_sessions) in [("deliver", true), ("reserve", false)] {
        let end = calls(name, 96..128);
        let steps = [edit('a', "", &(calls("reserve", 0..96) + &end))];
        let new = committed.clone() + &end;
        let owners = of(&text_change(&committed, &new), &evidence(&steps)).owners();
        assert_eq!(owners.has(0), is_the_sessions, "{name}");
    }
}

#[test]
fn a_long_edit_keeps_each_line_that_is_left_of_it() {
    let line = |name: &str, number: usize| format!("{name}(order_number, {number});\n");
    let written: String = (1000..1600).map(|number| line("reserve", number)).collect();
    let new: String = (1000..1600)
        .map(|number| line(["reserve", "cancel", "refund"][number % 3], number))
        .collect();
    let steps = [edit('a', "", &written).recent()];
    let owners = of(&text_change("", &new), &evidence(&steps)).owners();
    assert_eq!(owners.sessions[0].lines.added, 200);
}

#[test]
#[rustfmt::skip]
fn lines_with_two_owners_work_are_tied() {
    check(vec![
        ("two parts of a line", "sum = price + tax\n", "sum = cost + vat\n", vec![edit('a', "price", "cost"), edit('b', "tax", "vat")], "-a&b +b&a"),
        ("one after the other", "let x = first_try();\n", "let x = third_try();\n",
            vec![edit('a', "first_try", "second_try"), edit('b', "second_try", "third_try")], "-a&b +b&a"),
        ("a part of another's new line", "", "let total = price + vat;\n",
            vec![edit('a', "", "let total = price + tax;\n"), edit('b', "tax", "vat")], "+b&a"),
        ("all of another's new line", "", "let fee = flat_rate();\n",
            vec![edit('a', "", "let total = price + tax;\n"), edit('b', "let total = price + tax;\n", "let fee = flat_rate();\n")], "+b"),
        ("a line that another has moved", "first\nlast\n", "first\nlast\naudit_trail(text)\n",
            vec![edit('a', "first\n", "audit_trail(text)\nfirst\n").recent(), edit('b', "audit_trail(text)\nfirst\n", "first\n"), edit('b', "last\n", "last\naudit_trail(text)\n")], "+b&a"),
        ("a line altered by hand", "", "fn count_the_retries() {\n  let attempts = 5;\n}\n",
            vec![edit('a', "", "fn count_the_retries() {\n  let attempts = 3;\n}\n")], "+a +.&a +a"),
        ("a line that was altered by hand before", "let limit = 1;\n", "let max_limit = 2;\n",
            vec![edit('a', "let limit = 2;\n", "let max_limit = 2;\n")], "-.&a +a&."),
        ("the same among reformatted lines", "let limit=1;\nlet other=3;\n", "let max_limit = 2;\nlet other = 3;\n",
            vec![edit('a', "let limit = 2;\n", "let max_limit = 2;\n")], "-.&a -. +a&. +."),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_command_or_a_tool_without_text_gets_the_other_lines() {
    let sed = |script: &str| command('b', &format!("sed -i {script} f"), Action::Blind);
    let by_a = || edit('a', "x\n", "x\nmine\n");
    check(vec![
        ("as the file changed", "x\nkept\ny\n", "x\nmine\nkept\n", vec![by_a(), sed("4d").last()], "-b +a"),
        ("after a line was added by hand", "x\nkept\n", "kept\nby hand\n", vec![sed("1d").last()], "-b +."),
        ("that changed nothing", "x\n", "x\nby hand\n", vec![sed("s/y/z/").last()], "+b?"),
        ("before the file changed again", "x\ny\n", "x\n", vec![sed("2d").recent()], "-b?"),
        ("before the last commit", "x\ny\n", "x\n", vec![sed("2d")], "-."),
        ("that spells its lines", "old\nkept\n", "new\nkept\nby hand\n", vec![sed("s/old/new/")], "-b +b +."),
        ("that spells some lines", "x\n", "by hand\nx\nmore\n", vec![command('b', "echo more >>f", Action::Edit).last()], "+. +b"),
        ("that is logged twice", "x\n", "by hand\nx\nmore\n",
            vec![command('b', "echo more >>f", Action::Edit).last(), command('b', "echo more >>f", Action::Edit).last()], "+. +b"),
        ("whose own lines have been committed", "new\n", "new\nby hand\n", vec![Step { is_last_change: true, ..sed("s/old/new/") }], "+b?"),
        ("with a pattern", "version = 1\n", "version = 2\n", vec![sed("'s/= .*/= 2/'").recent()], "-b +b"),
        ("a tool", "x\n", "x\nmine\nother\n", vec![step('b', WriteKind::Tool).recent(), by_a().last()], "+a +b"),
        ("two tools", "x\n", "y\n", vec![step('a', WriteKind::Tool).recent(), step('b', WriteKind::Tool).last()], "-b&a +b&a"),
        ("while another's tool wrote", "x\nkept\ny\n", "x\nmine\nkept\n", vec![by_a().last(), sed("4d").last()], "-. +a"),
    ]);
}

#[test]
fn a_deleted_file_is_the_deleters_whatever_was_done_to_it() {
    let change = FileChange {
        is_deleted: true,
        ..text_change("x\ny\n", "")
    };
    let steps = [
        edit('a', "x\ny\n", "x\n"),
        command('b', "rm f", Action::Replace),
    ];
    assert_eq!(answer(&of(&change, &evidence(&steps))), "-b -b");
    assert_eq!(answer(&of(&change, &evidence(&steps[..1]))), "-. -.");
    let written_again = [
        command('b', "rm f", Action::Replace),
        overwrite('a', "x\ny\n"),
    ];
    assert_eq!(answer(&of(&change, &evidence(&written_again))), "-. -.");
}

#[test]
fn what_is_no_line_has_an_owner_too() {
    let change = FileChange {
        has_new_contents: true,
        has_new_mode: true,
        ..FileChange::default()
    };
    let steps = [step('a', WriteKind::Chmod), overwrite('b', "\0").last()];
    assert_eq!(answer(&of(&change, &evidence(&steps))), "Contents:b Mode:a");
}

#[test]
fn a_program_that_ran_alone_gets_only_a_file_in_which_no_session_has_lines() {
    let run = |session, is_git| ProgramRun {
        claim: claim(session, 9),
        is_git,
    };
    let steps = [edit('a', "x\n", "x\nmine\n")];
    for (steps, programs, expected) in [
        (&steps[..0], vec![run(1, false)], "+b? +b?"),
        (&steps[..], vec![run(1, false)], "+a +."),
        (&steps[..0], vec![run(1, false), run(2, false)], "+. +."),
        (&steps[..0], vec![run(1, true)], "+. +."),
    ] {
        let evidence = Evidence {
            programs,
            ..evidence(steps)
        };
        assert_eq!(
            answer(&of(&text_change("x\n", "x\nmine\nother\n"), &evidence)),
            expected
        );
    }
}

#[test]
fn a_formatters_traces_are_no_work() {
    let steps = [edit('a', "kept\n", "kept\nmine\n")];
    for (new, is_work) in [
        ("a = 1\nkept\nmine\n", false),
        ("a = 2\nkept\nmine\n", true),
    ] {
        let owners = of(&text_change("a=1\nkept\n", new), &evidence(&steps)).owners();
        assert_eq!(
            owners.unowned,
            Some(LineCounts {
                added: 1,
                removed: 1
            })
        );
        assert_eq!(owners.has_unowned_work, is_work);
    }
}

/// Texts of a few tokens repeat themselves everywhere, and so meet every edge of a match.
#[test]
fn any_edits_give_each_changed_line_just_one_owner() {
    const PIECES: [&str; 12] = [
        "a",
        "b",
        "long_name",
        "é",
        " ",
        "\n",
        "\n",
        "\r\n",
        "}",
        "(",
        "=",
        "other_long_name ",
    ];
    let mut random = fastrand::Rng::with_seed(0);
    let text = |random: &mut fastrand::Rng, most: usize| -> Vec<&str> {
        (0..random.usize(..most))
            .map(|_| PIECES[random.usize(..PIECES.len())])
            .collect()
    };
    for _ in 0..3000 {
        let mut pieces = text(&mut random, 30);
        let old = pieces.concat();
        let mut steps = Vec::new();
        for _ in 0..random.usize(1..6) {
            let start = random.usize(..=pieces.len());
            let end = random.usize(start..=pieces.len().min(start + 8));
            let put_in = text(&mut random, 8);
            let taken_out: String = pieces.splice(start..end, put_in.clone()).collect();
            let session = random.char('a'..='c');
            let step = match random.u8(..6) {
                0 => continue,
                1 => overwrite(session, &pieces.concat()),
                2 => command(session, &put_in.concat(), Action::Blind),
                _ => edit(session, &taken_out, &put_in.concat()),
            };
            steps.push(if random.bool() { step.recent() } else { step });
        }
        let new = pieces.concat();
        let owners = of(&text_change(&old, &new), &evidence(&steps)).owners();
        let counts = owners
            .sessions
            .iter()
            .map(|owner| owner.lines)
            .chain(owners.unowned);
        let growth: isize = counts
            .map(|lines| lines.added as isize - lines.removed as isize)
            .sum();
        assert_eq!(
            growth,
            new.lines().count() as isize - old.lines().count() as isize,
            "{old:?} to {new:?}"
        );
    }
}
