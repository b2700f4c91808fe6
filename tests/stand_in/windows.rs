//! The stand-in on Windows, which has no fork, no terminal device and no limit on memory.

use std::io;
use std::net::TcpStream;
use std::process::{Command, Output};

use serde_json::Value;

use super::Reply;
use super::small_shell::Shell;

pub fn connect_to_test(address: &str) -> io::Result<TcpStream> {
    TcpStream::connect(address)
}

/// The first word of a command line is the executable's path on Windows.
pub fn set_name(_command: &mut Command, _name: &str) {}

pub fn run_script(shell: Command, script: &str) -> io::Result<(Option<i32>, Output)> {
    let output = Shell::like(&shell).run(script);
    Ok((output.status.code(), output))
}

#[derive(Default)]
pub struct Resources {}

impl Resources {
    pub fn obey(&mut self, action: &str, _request: &Value) -> Reply {
        Err(format!("it can't {action} on Windows").into())
    }

    pub fn connect(&mut self, _path: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn accept(&mut self) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
