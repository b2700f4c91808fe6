//! The program's name.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::Path;

pub const NAME: &str = "squadrant";

/// The name that the program runs under. An odd name is not used, since it goes into shell scripts.
pub fn program_name(arguments: &[OsString]) -> &str {
    let name = arguments
        .first()
        .and_then(|path| Path::new(path).file_name()?.to_str());
    match name {
        Some(name) if is_plain(name) => name.strip_suffix(EXE_SUFFIX).unwrap_or(name),
        _ => NAME,
    }
}

fn is_plain(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    name.starts_with(|c: char| c.is_ascii_alphanumeric()) && name.chars().all(is_allowed)
}
