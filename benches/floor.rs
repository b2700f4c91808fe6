//! The least that any lister must do: read each record and its process's stat line, and stat its socket.
//!
//! With `--processes` it also reads each process's command line, as it takes to find the other agents.
//! With `--long` it also reads each session's transcript and list of children, and looks for its sub-agents.
//! It prints a line for each session and process, so that the benchmark can count them.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

fn main() -> io::Result<()> {
    let mode = std::env::args().nth(1).unwrap_or_default();
    let profile = std::env::home_dir().unwrap_or_default().join(".claude");
    let (mut record, mut stat, mut out) = ([0; 4096], [0; 1024], Vec::new());
    let mut transcript = Vec::new();
    for entry in fs::read_dir(profile.join("sessions"))? {
        let path = entry?.path();
        let pid = path.file_stem().unwrap_or_default().to_string_lossy();
        let record = read(&path, &mut record)?;
        read(Path::new(&format!("/proc/{pid}/stat")), &mut stat)?;
        fs::metadata(text_after(record, r#""messagingSocketPath":""#))?;
        if mode == "--long" {
            read_details(&profile, &pid, record, &mut transcript)?;
        }
        writeln!(out, "{pid}")?;
    }
    if mode == "--processes" {
        read_command_lines(&mut out)?;
    }
    io::stdout().write_all(&out)
}

fn read_details(profile: &Path, pid: &str, record: &str, buffer: &mut Vec<u8>) -> io::Result<()> {
    let children = format!("/proc/{pid}/task/{pid}/children");
    read(Path::new(&children), &mut [0; 1024])?;
    let slug = text_after(record, r#""cwd":""#).replace('/', "-");
    let id = text_after(record, r#""sessionId":""#);
    let session = profile.join(format!("projects/{slug}/{id}"));
    buffer.clear();
    File::open(session.with_extension("jsonl"))?.read_to_end(buffer)?;
    fs::exists(session.join("subagents"))?;
    Ok(())
}

fn text_after<'a>(record: &'a str, key: &str) -> &'a str {
    let (_, rest) = record.split_once(key).unwrap_or_default();
    rest.split('"').next().unwrap_or_default()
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
