//! Three sessions and a person edit the same files, with real git and rustfmt in between.
//!
//! Each name that anybody writes is a marker, `AUTHOR_NUMBER`, so a line shows whose it is.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;

use crate::world::*;

const FILES: [&str; 2] = ["cart.rs", "till.rs"];
const PERSON: &str = "person";
const SEEDS: u64 = 6;
const ROUNDS: usize = 4;
const STEPS_IN_ROUND: usize = 8;

fn markers(text: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let is_marker = |word: &&str| {
        word.split_once('_')
            .is_some_and(|(_, number)| number.parse::<u32>().is_ok())
    };
    words.filter(is_marker).map(String::from).collect()
}

fn author(marker: &str) -> &str {
    marker.split('_').next().unwrap()
}

/// The statements of a file, each with all its lines.
fn statements(text: &str) -> Vec<&str> {
    let statement = |(start, _)| {
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        &text[line_start..start + text[start..].find(";\n").unwrap() + 2]
    };
    text.match_indices("let ").map(statement).collect()
}

struct Game<'a> {
    world: &'a World,
    talks: Vec<Talk<'a>>,
    random: fastrand::Rng,
    count: u32,
    /// Everybody who has ever replaced or deleted a statement with a marker.
    removers: HashMap<String, BTreeSet<&'static str>>,
    /// The markers that each marker's statement has had before.
    ancestors: HashMap<String, BTreeSet<String>>,
    /// What has been done, for the message of a failure.
    history: Vec<String>,
}

impl Game<'_> {
    fn marker(&mut self, author: &str) -> String {
        self.count += 1;
        format!("{author}_{}", self.count)
    }

    /// A statement as rustfmt would not leave it. A long one is broken into several lines.
    fn statement(&mut self, author: &str) -> String {
        let arguments: Vec<_> = (0..self.random.usize(1..8))
            .map(|_| format!("&{}.total", self.marker(author)))
            .collect();
        format!(
            "  let {}=compute( {} );\n",
            self.marker(author),
            arguments.join(",")
        )
    }

    fn function(&mut self, author: &str) -> String {
        let body = self.statement(author) + &self.statement(author);
        format!("\nfn {}()\n{{\n{body}}}\n", self.marker(author))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.world.shop.join(file)).unwrap()
    }

    fn edit(&mut self) {
        let file = FILES[self.random.usize(..FILES.len())];
        let player = self.random.usize(..=self.talks.len());
        let name = self.talks.get(player).map_or(PERSON, |talk| talk.agent);
        let text = self.read(file);
        let all = statements(&text);
        let old = all[self.random.usize(..all.len())];
        let new = match self.random.u8(..6) {
            0 if all.len() > 4 => String::new(),
            0 | 1 => self.statement(name),
            2 => old.to_owned() + &self.statement(name),
            3 => self.statement(name) + old,
            4 => old.replacen(&markers(old).pop_first().unwrap(), &self.marker(name), 1),
            _ => return self.append_function(player, name, file),
        };
        if !new.contains(old) {
            self.note_replacement(name, old, &new);
        }
        self.history
            .push(format!("{name} in {file}: {old:?} to {new:?}"));
        match self.talks.get_mut(player) {
            Some(talk) => _ = talk.edit(file, old, &new),
            None => {
                _ = self
                    .world
                    .write(&format!("shop/{file}"), text.replacen(old, &new, 1))
            }
        }
    }

    fn note_replacement(&mut self, name: &'static str, old: &str, new: &str) {
        let mut replaced = markers(old);
        for marker in markers(old) {
            replaced.extend(self.ancestors.get(&marker).into_iter().flatten().cloned());
        }
        for marker in &replaced {
            self.removers
                .entry(marker.clone())
                .or_default()
                .insert(name);
        }
        for marker in markers(new) {
            self.ancestors.insert(marker, replaced.clone());
        }
    }

    fn append_function(&mut self, player: usize, name: &str, file: &str) {
        let command = format!("cat >>{file} <<'END'\n{}END", self.function(name));
        self.run(player, &command);
    }

    fn run(&mut self, player: usize, command: &str) {
        self.history.push(format!("player {player}: {command}"));
        match self.talks.get_mut(player) {
            Some(talk) => _ = talk.run(command),
            None => self.world.by_hand(command),
        }
    }

    /// Does something that moves the clocks.
    fn disturb(&mut self) {
        let file = FILES[self.random.usize(..FILES.len())];
        let command = match self.random.u8(..9) {
            0 => format!("git commit -q --allow-empty -m part {file}"),
            1 => "git commit -q --allow-empty --amend -m again".to_owned(),
            2 => {
                let name = self.marker("upstream");
                self.world.by_hand(&format!(
                    "cd ../up; echo >{name}; git add .; git commit -qm up"
                ));
                "git pull -q --rebase --autostash . up".to_owned()
            }
            3 => "git stash -q; git stash pop -q || true".to_owned(),
            4 => format!("git restore {file}"),
            5 => format!("touch {file}"),
            6 => {
                let id = &self.talks[self.random.usize(..self.talks.len())].id;
                format!("$SQ diff {id} | git apply --cached && git commit -qm own || true")
            }
            _ => {
                let rustfmt = Path::new(env!("CARGO")).with_file_name("rustfmt");
                assert!(rustfmt.exists(), "this test needs rustfmt");
                // One owner's part of a file need not be valid Rust, and may have been restored.
                format!("{} {file} || true", rustfmt.display())
            }
        };
        let player = self.random.usize(..=self.talks.len());
        self.run(player, &command);
    }

    /// Each session's patch has all that it has put in. It has nothing that another has put in or
    /// taken out, unless a warning says that the two can't be parted.
    fn check_owners(&self, file: &str) {
        let committed = markers(&self.world.sh(&format!("git show HEAD:{file}")).stdout);
        let present = markers(&self.read(file));
        for talk in &self.talks {
            let patch = self
                .world
                .run(&format!("diff {} -- {file}", talk.id))
                .exits(0);
            let context = format!(
                "{}'s patch:\n{}{}\nafter:\n{}",
                talk.agent,
                patch.stdout,
                patch.stderr,
                self.history.join("\n")
            );
            let marked = |mark: char| {
                markers(
                    &Vec::from_iter(patch.stdout.lines().filter(|line| line.starts_with(mark)))
                        .join("\n"),
                )
            };
            let is_tied = patch.stderr.contains("can't be parted");
            let added = marked('+');
            for marker in present.difference(&committed) {
                let is_own = author(marker) == talk.agent;
                assert!(
                    is_own || is_tied || !added.contains(marker),
                    "{marker} is in {context}"
                );
                let is_altered = statements(&self.read(file)).iter().any(|statement| {
                    statement.contains(marker) && self.is_altered_by_hand(statement)
                });
                assert!(
                    !is_own || is_altered || added.contains(marker),
                    "{marker} is missing from {context}"
                );
            }
            for marker in added.intersection(&committed) {
                assert!(
                    marked('-').contains(marker),
                    "{marker} is doubled by {context}"
                );
            }
            for marker in marked('-').intersection(&present) {
                assert!(added.contains(marker), "{marker} is lost by {context}");
            }
            for marker in marked('-').difference(&present) {
                assert!(
                    is_tied || self.removers[marker].contains(talk.agent),
                    "{marker} is taken out by {context}"
                );
            }
        }
    }

    /// No log shows what a person has done to a session's line, so the line may become nobody's.
    fn is_altered_by_hand(&self, statement: &str) -> bool {
        let all = markers(statement);
        let is_changed_by_hand = |step: &String| {
            step.starts_with(PERSON)
                && !markers(step).is_disjoint(&all)
                && step.matches("let ").count() == 2
        };
        self.history.iter().any(is_changed_by_hand)
    }

    /// The owners' patches add up to the working tree, in one piece and one after the other.
    fn check_patches(&self) {
        let apply = "git apply --cached 2>../error || grep -q -E 'No valid patches|unrecognized input' ../error";
        let mut in_turn: Vec<_> = self
            .talks
            .iter()
            .map(|talk| format!("$SQ diff --unstaged {} | {apply}", talk.id))
            .collect();
        in_turn.push(format!("$SQ diff --unstaged | {apply}"));
        for script in [format!("$SQ diff | {apply}"), in_turn.join("\n")] {
            let outcome = self.world.sh(&format!("set -e; export GIT_INDEX_FILE=../index; git read-tree HEAD\n{script}\ngit diff --exit-code"));
            assert_eq!(
                outcome.code,
                0,
                "{outcome:?}\nafter:\n{}",
                self.history.join("\n")
            );
        }
    }
}

fn play(seed: u64) {
    let world = World::with_commit(&FILES);
    let agents = [["claude", "codex", "gemini"], ["opencode", "pi", "copilot"]][seed as usize % 2];
    let mut game = Game {
        world: &world,
        talks: agents.map(|agent| world.at_work(agent)).into(),
        random: fastrand::Rng::with_seed(seed),
        count: 1000,
        removers: HashMap::new(),
        ancestors: HashMap::new(),
        history: vec![format!("seed {seed}")],
    };
    for file in FILES {
        world.write(
            &format!("shop/{file}"),
            (0..3).map(|_| game.function("base")).collect::<String>(),
        );
    }
    world.by_hand(
        "git commit -qam base; git worktree add -q ../up; git commit -q --allow-empty -m own",
    );
    for _ in 0..ROUNDS {
        for _ in 0..STEPS_IN_ROUND {
            if game.random.u8(..3) == 0 {
                game.disturb();
            } else {
                game.edit();
            }
        }
        for file in FILES {
            game.check_owners(file);
        }
        game.check_patches();
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn no_line_goes_to_the_wrong_owner_and_the_patches_add_up() {
    std::thread::scope(|scope| {
        for seed in 0..SEEDS {
            scope.spawn(move || play(seed));
        }
    });
}
