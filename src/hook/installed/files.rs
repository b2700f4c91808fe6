//! Reads a file of settings as strictly as its agent does.

use std::io::Read;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

pub use super::inspection::file_name;
use super::inspection::{Problem, SETTINGS_LIMIT, unreadable};
use crate::input::{Fault, file};

/// The departures from standard JSON that an agent accepts.
#[derive(Clone, Copy)]
pub struct JsonDialect {
    pub byte_order_mark: bool,
    pub comments: bool,
    pub trailing_commas: bool,
}

impl JsonDialect {
    pub const STRICT: Self = Self {
        byte_order_mark: false,
        comments: false,
        trailing_commas: false,
    };
    pub const LENIENT: Self = Self {
        byte_order_mark: true,
        comments: true,
        trailing_commas: true,
    };

    /// Reads a file. If a key occurs twice, the last counts, as in JavaScript.
    pub fn read(self, path: &Path) -> Result<Value, Problem> {
        let bytes = read_bytes(path)?;
        if !self.byte_order_mark && encoding_rs::Encoding::for_bom(&bytes).is_some() {
            return Err(Problem::broken(format!(
                "{} has a byte order mark; save it as plain UTF-8",
                file_name(path)
            )));
        }
        let text = file::decode(&bytes);
        if self.comments {
            jsonc_parser::parse_to_serde_value(&text, &self.parse_options())
                .map_err(|error| invalid(path, "JSON", error.line_display()))
        } else {
            serde_json::from_str(&text).map_err(|error| invalid(path, "JSON", error.line()))
        }
    }

    /// Gives null for a file that is missing or invalid, since such a file sets nothing.
    pub fn read_if_valid(self, path: &Path) -> Value {
        self.read(path).unwrap_or_default()
    }

    fn parse_options(self) -> ParseOptions {
        ParseOptions {
            allow_comments: self.comments,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        }
    }
}

pub fn read_toml(path: &Path) -> Result<Value, Problem> {
    let text = read_text(path)?;
    toml::from_str(&text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = 1 + text[..offset].matches('\n').count();
        invalid(path, "TOML", line)
    })
}

pub fn read_text(path: &Path) -> Result<String, Problem> {
    Ok(file::decode(&read_bytes(path)?))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Problem> {
    read_up_to_limit(path).map_err(|fault| Problem::Broken(unreadable(path, &fault)))
}

fn read_up_to_limit(path: &Path) -> Result<Vec<u8>, Fault> {
    let (file, _) = file::open(path)?;
    let mut bytes = Vec::new();
    file.take(SETTINGS_LIMIT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn invalid(path: &Path, language: &str, line: usize) -> Problem {
    let name = file_name(path);
    Problem::broken(format!("{name} is not valid {language}; mend line {line}"))
}

/// The check for an agent that loads only files with one of these extensions.
pub fn require_extension(path: &Path, extensions: &[&str]) -> Result<(), Problem> {
    let extension = path.extension().unwrap_or_default();
    if extensions.iter().any(|loaded| extension == *loaded) {
        return Ok(());
    }
    Err(Problem::broken(format!(
        "{} is not loaded, since its name doesn't end in .{}",
        file_name(path),
        extensions[0]
    )))
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
