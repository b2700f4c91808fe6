//! Another home, whose sessions run beside every test as a developer's own would.
//!
//! A test that counts them as its own then fails each time, and not only when another test happens to overlap it.

use std::process::Stdio;
use std::sync::Once;

use super::{World, opencode};

/// Starts them once. They stay until the last test has ended.
pub fn start() {
    static STARTED: Once = Once::new();

    STARTED.call_once(|| {
        let world = World::empty();
        let sessions = (
            world.everyone(),
            world.program("claude", "claude"),
            opencode::start(&world, "serve"),
        );
        // Nothing is dropped as the tests exit, so a shell waits for their end of a pipe to close.
        let mut sweeper = world.command("/bin/sh");
        sweeper
            .args(["-c", r#"read -r _; rm -rf "$0""#])
            .arg(&world.home);
        let sweeper = sweeper.stdin(Stdio::piped()).spawn().unwrap();
        std::mem::forget((world, sessions, sweeper));
    });
}
