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

/// The arguments of each command in a page's console blocks, with the output that is shown for it.
fn examples<'a>(page: &'a str, prompt: &str) -> Vec<(&'a str, &'a str)> {
    let mut examples = Vec::new();
    for rest in page.split("```console\n").skip(1) {
        let (block, _) = rest.split_once("```").unwrap();
        for example in block.split(prompt).skip(1) {
            let (line, shown) = example.split_once('\n').unwrap();
            let arguments = line.split('#').next().unwrap();
            examples.push((arguments, shown.trim_end()));
        }
    }
    examples
}

#[test]
#[cfg_attr(windows, ignore = "needs a terminal device")]
fn each_command_prints_what_the_page_shows() {
    let (world, demo) = (World::new(), example("demo", "examples/demo.rs"));
    // It is about noon in this zone, so no conversation crosses midnight.
    let zone = format!("NOON{}", Timestamp::now().as_second() % 86_400 / 3600 - 12);
    for (page, prompt, count) in [
        ("docs/tour.md", "$ demo", 9),
        ("README.md", "$ squadrant", 4),
    ] {
        let text = std::fs::read_to_string(Path::new(ROOT).join(page)).unwrap();
        let examples = examples(&text, prompt);
        assert_eq!(examples.len(), count, "{page}");
        for (arguments, shown) in examples {
            // `guard` exits 5 for what it finds.
            let line = format!(
                "TZ={zone} NO_COLOR=1 '{}' {arguments} 2>&1 || [ $? = 5 ]",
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
