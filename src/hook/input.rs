//! Reads a hook's input, without keeping the agent waiting for one that never ends.

use std::io::{self, IsTerminal};
use std::time::Instant;

use crate::input::file::{self, MIB};
use crate::input::{Fault, json};
use crate::os::streams;

const LIMIT: u64 = 32 * MIB;

/// Input that has not come by the `deadline` is ignored.
pub fn read_input(deadline: Instant) -> Result<String, Fault> {
    if io::stdin().is_terminal() {
        return Err(Fault::Shape(
            "it is a terminal, not an agent. --print-config shows how to install the hook",
        ));
    }
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 16 << 10];
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        match streams::read_stdin(&mut chunk, left)? {
            0 => break,
            count => bytes.extend_from_slice(&chunk[..count]),
        }
        if bytes.len() as u64 > LIMIT {
            return Err(Fault::TooLarge { limit: LIMIT });
        }
        // An agent may leave the stream open after its input.
        if bytes.trim_ascii_end().ends_with(b"}") {
            let input = file::decode(&bytes);
            if json::object(&input).is_ok() {
                return Ok(input);
            }
        }
    }
    if bytes.is_empty() {
        Err(Fault::Shape("there is none"))
    } else {
        Ok(file::decode(&bytes))
    }
}
