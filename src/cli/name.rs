//! The program's name.

use std::ffi::OsString;
use std::path::Path;

pub const NAME: &str = "squadrant";

/// The name that the program runs under. It goes into shell scripts, so an odd one is not used.
pub fn program_name(arguments: &[OsString]) -> &str {
    let name = arguments
        .first()
        .and_then(|path| Path::new(path).file_name()?.to_str());
    let is_plain = |name: &&str| {
        name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.filter(is_plain).unwrap_or(NAME)
}
