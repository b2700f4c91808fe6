//! A process that stands in for an agent in `tests/cli`, under whatever name and arguments it is given.
//!
//! It connects to the socket in `STAND_IN_SOCKET`, and ends when that closes. A request is a line of JSON
//! that names what to `do`. The reply is a line with `ok` or `error`.
//!
//! It is declared as an example, because `cargo test` builds those and `cargo install` leaves them out.

#[cfg(windows)]
mod small_shell;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::collections::HashMap;
use std::error::Error;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Command;

use serde_json::{Value, from_value, json};

type Reply = Result<Value, Box<dyn Error>>;

/// What it holds open.
#[derive(Default)]
struct StandIn {
    files: HashMap<String, File>,
    listeners: Vec<TcpListener>,
    connections: Vec<TcpStream>,
    /// Whether its newest listener is one of `listeners`.
    has_listened_last: bool,
    system: system::Resources,
}

fn main() -> Result<(), Box<dyn Error>> {
    let socket = std::env::var("STAND_IN_SOCKET").or(Err("only the tests start this program"))?;
    let mut test = &system::connect_to_test(&socket)?;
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

impl StandIn {
    fn obey(&mut self, request: &Value) -> Reply {
        let text = |field: &str| {
            request[field]
                .as_str()
                .ok_or(format!("the request has no {field}"))
        };
        match text("do")? {
            "run" => return run(request),
            "start" => return start(command(request)?),
            "listen" => return self.listen(),
            "append" => self
                .file(text("path")?)?
                .write_all(text("text")?.as_bytes())?,
            "lock" => self.file(text("path")?)?.try_lock()?,
            "close" => _ = self.files.remove(text("path")?).ok_or("it is not open")?,
            "enter" => std::env::set_current_dir(text("path")?)?,
            "accept" => self.accept()?,
            "connect" => self.connect(text("address")?)?,
            other => {
                self.has_listened_last &= other != "bind";
                return self.system.obey(other, request);
            }
        }
        Ok(Value::Null)
    }

    fn file(&mut self, path: &str) -> io::Result<&File> {
        if !self.files.contains_key(path) {
            // Windows locks no file that is open only for appending.
            self.files.insert(
                path.to_owned(),
                File::options()
                    .create(true)
                    .read(cfg!(windows))
                    .append(true)
                    .open(path)?,
            );
        }
        Ok(&self.files[path])
    }

    fn listen(&mut self) -> Reply {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        self.listeners.push(listener);
        self.has_listened_last = true;
        Ok(json!(port))
    }

    fn connect(&mut self, address: &str) -> io::Result<()> {
        match address.parse::<u16>() {
            Ok(port) => self
                .connections
                .push(TcpStream::connect((Ipv4Addr::LOCALHOST, port))?),
            Err(_) => self.system.connect(address)?,
        }
        Ok(())
    }

    /// Accepts a connection at the socket that it has bound last.
    fn accept(&mut self) -> io::Result<()> {
        match self.listeners.last() {
            Some(listener) if self.has_listened_last => self.connections.push(listener.accept()?.0),
            _ => self.system.accept()?,
        }
        Ok(())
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
    system::set_name(&mut command, name);
    command.args(arguments).envs(variables);
    Ok(command)
}

fn run(request: &Value) -> Reply {
    let script = request["script"]
        .as_str()
        .ok_or("the request has no script")?;
    let mut variables: HashMap<String, String> = std::env::vars().collect();
    variables.remove("STAND_IN_SOCKET");
    variables.extend(from_value::<HashMap<_, _>>(request["variables"].clone())?);
    let mut shell = Command::new("/bin/sh");
    shell
        .env_clear()
        .envs(variables)
        .current_dir(std::env::current_dir()?);
    let (code, output) = system::run_script(shell, script)?;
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
