//! What the stand-in can do only on Unix.

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Output};

use nix::sys::resource::{UsageWho, getrusage};
use nix::unistd::{self, ForkResult};
use serde_json::{Value, from_value, json};

use super::Reply;

pub fn connect_to_test(socket: &str) -> io::Result<UnixStream> {
    close_inherited_descriptors();
    UnixStream::connect(socket)
}

/// Another test's terminal may have leaked into this process, which would then pass for a terminal itself.
#[allow(unsafe_code)]
fn close_inherited_descriptors() {
    for descriptor in 3..1024 {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { nix::libc::close(descriptor) };
    }
}

pub fn set_name(command: &mut Command, name: &str) {
    command.arg0(name);
}

/// Gives the exit code as a shell would.
pub fn run_script(mut shell: Command, script: &str) -> io::Result<(Option<i32>, Output)> {
    let output = shell.arg0("sh").args(["-c", script]).output()?;
    let code = output
        .status
        .code()
        .or(output.status.signal().map(|signal| 128 + signal));
    Ok((code, output))
}

#[derive(Default)]
pub struct Resources {
    listeners: Vec<UnixListener>,
    descriptors: Vec<OwnedFd>,
}

impl Resources {
    pub fn obey(&mut self, action: &str, request: &Value) -> Reply {
        match action {
            "fork" => return self.fork(),
            "take a terminal" => return self.take_terminal(),
            "measure" => return peak_memory_of_children(),
            "limit" => limit_memory(from_value(request["bytes"].clone())?)?,
            "bind" => {
                let path: String = from_value(request["path"].clone())?;
                self.listeners.push(UnixListener::bind(path)?);
            }
            other => return Err(format!("it can't {other}").into()),
        }
        Ok(Value::Null)
    }

    pub fn connect(&mut self, path: &str) -> io::Result<()> {
        self.descriptors.push(UnixStream::connect(path)?.into());
        Ok(())
    }

    pub fn accept(&mut self) -> io::Result<()> {
        let listener = self.listeners.last().ok_or(io::ErrorKind::NotConnected)?;
        self.descriptors.push(listener.accept()?.0.into());
        Ok(())
    }

    /// The first terminal that a session's leader opens becomes its controlling one.
    fn take_terminal(&mut self) -> Reply {
        let terminal = nix::pty::openpty(None, None)?;
        let device = unistd::ttyname(&terminal.slave)?;
        unistd::setsid()?;
        self.descriptors
            .push(File::options().read(true).write(true).open(&device)?.into());
        // Unlike the original, the clone is not inherited.
        self.descriptors.push(terminal.master.try_clone()?);
        Ok(json!(device))
    }

    /// The copy runs no program of its own, and ends when this process does.
    #[allow(unsafe_code)]
    fn fork(&mut self) -> Reply {
        let (mut reader, writer) = io::pipe()?;
        // SAFETY: the copy only closes, reads and exits, which needs no lock that another thread may hold.
        match unsafe { unistd::fork() }? {
            ForkResult::Parent { child } => {
                self.descriptors.push(writer.into());
                Ok(json!(child.as_raw()))
            }
            ForkResult::Child => {
                drop(writer);
                let _ = reader.read(&mut [0]);
                // SAFETY: it takes no pointer, and runs none of the parent's exit handlers.
                unsafe { nix::libc::_exit(0) }
            }
        }
    }
}

/// macOS maps gigabytes of shared libraries into every process, so there the tests only measure.
fn limit_memory(bytes: u64) -> nix::Result<()> {
    use nix::sys::resource::{Resource, setrlimit};
    if cfg!(target_os = "linux") {
        setrlimit(Resource::RLIMIT_AS, bytes, bytes)
    } else {
        Ok(())
    }
}

fn peak_memory_of_children() -> Reply {
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok(json!(
        getrusage(UsageWho::RUSAGE_CHILDREN)?.max_rss() * unit
    ))
}
