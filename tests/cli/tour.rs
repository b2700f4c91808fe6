//! The commands in the tour and the README, on the demo.

use std::path::Path;

use jiff::Timestamp;

use crate::world::*;

/// A recap ends with the Claudes of other homes, which are all called `shop`. No session of the demo is.
fn without_neighbours(screen: &str) -> &str {
    let is_neighbour = |name: &str| name.trim_end_matches(',') == "shop";
    match screen.split_once("Also running, with nothing new:") {
        Some((own, names)) if names.split_whitespace().all(is_neighbour) => own.trim_end(),
        _ => screen,
    }
}

/// Less what changes from run to run: numbers, the temporary home, and so the widths of columns.
fn shape(screen: &str) -> Vec<String> {
    let word = |word: &str| {
        word.rsplit("/code/")
            .next()
            .unwrap()
            .replace(|c: char| c.is_ascii_digit(), "")
    };
    screen
        .lines()
        .map(|line| {
            line.split_whitespace()
                .map(word)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn each_command_prints_what_the_page_shows() {
    let (world, demo) = (World::new(), example("demo", "examples/demo.rs"));
    // It is about noon in this zone, so no conversation crosses midnight.
    let zone = format!("NOON{}", Timestamp::now().as_second() % 86_400 / 3600 - 12);
    for (page, prompt, count) in [
        ("docs/tour.md", "$ demo", 8),
        ("README.md", "$ squadrant", 2),
    ] {
        let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
        let blocks: Vec<_> = text
            .split("```console\n")
            .skip(1)
            .map(|rest| rest.split("```").next().unwrap())
            .collect();
        assert_eq!(blocks.len(), count, "{page}");
        for (arguments, shown) in blocks.iter().map(|block| {
            block
                .strip_prefix(prompt)
                .unwrap()
                .split_once('\n')
                .unwrap()
        }) {
            // `guard` exits 5 for what it finds.
            let line = format!(
                "TZ={zone} NO_COLOR=1 '{}' {arguments} || [ $? = 5 ]",
                demo.display()
            );
            assert_eq!(
                shape(without_neighbours(&world.on_terminal(100, &line))),
                shape(shown),
                "{page}:{arguments}"
            );
        }
    }
    assert!(
        world
            .sh(&format!("'{}' columns", demo.display()))
            .quiet()
            .stdout
            .contains("total_tokens")
    );
}
