//! Reads a hook's input, without keeping the agent waiting for one that never ends.

use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use crate::input::Fault;
use crate::input::file::{self, MIB};
use crate::os::streams;

const LIMIT: u64 = 32 * MIB;
/// Input that has not come by then is ignored.
const TIMEOUT: Duration = Duration::from_secs(3);

pub fn read_input() -> Result<String, Fault> {
    if io::stdin().is_terminal() {
        return Err(Fault::Shape(
            "it is a terminal, not an agent. --print-config shows how to install the hook",
        ));
    }
    let started = Instant::now();
    let mut bytes = Vec::new();
    let mut chunk = vec![0; 16 << 10];
    while let Some(left) = TIMEOUT.checked_sub(started.elapsed()) {
        match streams::read_stdin(&mut chunk, left)? {
            0 => break,
            count => bytes.extend_from_slice(&chunk[..count]),
        }
        if bytes.len() as u64 > LIMIT {
            return Err(Fault::TooLarge { limit: LIMIT });
        }
    }
    if bytes.is_empty() {
        Err(Fault::Shape("there is none"))
    } else {
        Ok(file::decode(&bytes))
    }
}
