//! The least that any lister must do: read each record and its process's stat line, and stat its socket.
//!
//! With `--processes` it also reads each process's command line, as it takes to find the other agents.
//! It prints a line for each session and process, so that the benchmark can count them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

const SOCKET_KEY: &str = r#""messagingSocketPath":""#;

fn main() -> io::Result<()> {
    let registry = std::env::home_dir()
        .unwrap_or_default()
        .join(".claude/sessions");
    let (mut record, mut stat, mut out) = ([0; 4096], [0; 1024], Vec::new());
    for entry in fs::read_dir(&registry)? {
        let path = entry?.path();
        let pid = path.file_stem().unwrap_or_default().to_string_lossy();
        let record = read(&path, &mut record)?;
        read(Path::new(&format!("/proc/{pid}/stat")), &mut stat)?;
        let socket = record
            .split_once(SOCKET_KEY)
            .and_then(|(_, rest)| rest.split('"').next());
        fs::metadata(socket.unwrap_or_default())?;
        writeln!(out, "{pid}")?;
    }
    if std::env::args().any(|argument| argument == "--processes") {
        read_command_lines(&mut out)?;
    }
    io::stdout().write_all(&out)
}

fn read_command_lines(out: &mut Vec<u8>) -> io::Result<()> {
    let mut line = [0; 4096];
    for entry in fs::read_dir("/proc")? {
        if let Ok(pid) = entry?.file_name().to_string_lossy().parse::<u32>() {
            read(Path::new(&format!("/proc/{pid}/cmdline")), &mut line)?;
            writeln!(out, "{pid}")?;
        }
    }
    Ok(())
}

fn read<'a>(path: &Path, buffer: &'a mut [u8]) -> io::Result<&'a str> {
    let length = File::open(path)?.read(buffer)?;
    std::str::from_utf8(&buffer[..length]).map_err(io::Error::other)
}
