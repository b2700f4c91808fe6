//! A process that stands in for an agent in `tests/cli`, under whatever name and arguments it is given.
//!
//! It connects to the socket in `STAND_IN_SOCKET`, and ends when that closes. A request is a line of JSON
//! that names what to `do`. The reply is a line with `ok` or `error`.
//!
//! It is declared as an example, because `cargo test` builds those and `cargo install` leaves them out.

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Command;

use nix::sys::resource::{UsageWho, getrusage};
use nix::unistd::{self, ForkResult};
use serde_json::{Value, from_value, json};

type Reply = Result<Value, Box<dyn Error>>;

/// What it holds open.
#[derive(Default)]
struct StandIn {
    files: HashMap<String, File>,
    descriptors: Vec<OwnedFd>,
}

fn main() -> Result<(), Box<dyn Error>> {
    close_inherited_descriptors();
    let socket = std::env::var_os("STAND_IN_SOCKET").ok_or("only the tests start this program")?;
    let mut test = &UnixStream::connect(socket)?;
    let mut stand_in = StandIn::default();
    for request in BufReader::new(test).lines().map_while(Result::ok) {
        let reply = match stand_in.obey(&serde_json::from_str(&request)?) {
            Ok(value) => json!({"ok": value}),
            Err(error) => json!({"error": error.to_string()}),
        };
        if test.write_all(format!("{reply}\n").as_bytes()).is_err() {
            break;
        }
    }
    Ok(())
}

/// Another test's terminal may have leaked into this process, which would then pass for a terminal itself.
#[allow(unsafe_code)]
fn close_inherited_descriptors() {
    for descriptor in 3..1024 {
        // SAFETY: nothing in this process owns a descriptor yet.
        unsafe { nix::libc::close(descriptor) };
    }
}

impl StandIn {
    fn obey(&mut self, request: &Value) -> Reply {
        let text = |field: &str| {
            request[field]
                .as_str()
                .ok_or(format!("the request has no {field}"))
        };
        match text("do")? {
            "run" => return run(command(request)?),
            "start" => return start(command(request)?),
            "fork" => return self.fork(),
            "listen" => return self.listen(),
            "take a terminal" => return self.take_terminal(),
            "measure" => return peak_memory_of_children(),
            "append" => self
                .file(text("path")?)?
                .write_all(text("text")?.as_bytes())?,
            "lock" => self.file(text("path")?)?.try_lock()?,
            "close" => _ = self.files.remove(text("path")?).ok_or("it is not open")?,
            "enter" => std::env::set_current_dir(text("path")?)?,
            "bind" => self
                .descriptors
                .push(UnixListener::bind(text("path")?)?.into()),
            "accept" => self.accept()?,
            "connect" => self.connect(text("address")?)?,
            "limit" => limit_memory(from_value(request["bytes"].clone())?)?,
            other => return Err(format!("it can't {other}").into()),
        }
        Ok(Value::Null)
    }

    fn file(&mut self, path: &str) -> io::Result<&File> {
        if !self.files.contains_key(path) {
            self.files.insert(
                path.to_owned(),
                File::options().create(true).append(true).open(path)?,
            );
        }
        Ok(&self.files[path])
    }

    fn listen(&mut self) -> Reply {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        self.descriptors.push(listener.into());
        Ok(json!(port))
    }

    /// Accepts a connection at the socket that it has bound last.
    fn accept(&mut self) -> Result<(), Box<dyn Error>> {
        let listener = self
            .descriptors
            .last()
            .ok_or("it has no socket")?
            .try_clone()?;
        let connection = match UnixListener::from(listener.try_clone()?) {
            unix if unix.local_addr().is_ok() => unix.accept()?.0.into(),
            _ => TcpListener::from(listener).accept()?.0.into(),
        };
        self.descriptors.push(connection);
        Ok(())
    }

    fn connect(&mut self, address: &str) -> io::Result<()> {
        self.descriptors.push(match address.parse::<u16>() {
            Ok(port) => TcpStream::connect((Ipv4Addr::LOCALHOST, port))?.into(),
            Err(_) => UnixStream::connect(address)?.into(),
        });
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

fn command(request: &Value) -> Result<Command, Box<dyn Error>> {
    let words: Vec<String> = from_value(request["words"].clone())?;
    let variables: HashMap<String, String> = from_value(request["variables"].clone())?;
    let (name, arguments) = words.split_first().ok_or("the command line is empty")?;
    let mut command = Command::new(
        request["executable"]
            .as_str()
            .ok_or("the request has no executable")?,
    );
    command
        .arg0(name)
        .args(arguments)
        .env_remove("STAND_IN_SOCKET")
        .envs(variables);
    Ok(command)
}

fn run(mut command: Command) -> Reply {
    let output = command.output()?;
    let code = output
        .status
        .code()
        .or(output.status.signal().map(|signal| 128 + signal));
    Ok(json!([
        code,
        String::from_utf8(output.stdout)?,
        String::from_utf8(output.stderr)?
    ]))
}

fn start(mut command: Command) -> Reply {
    let mut child = command.spawn()?;
    let pid = child.id();
    std::thread::spawn(move || child.wait());
    Ok(json!(pid))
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
