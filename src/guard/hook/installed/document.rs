//! Reads a file of settings as strictly as its agent does.

use std::io::Read;
use std::path::Path;

use jsonc_parser::ParseOptions;
use serde_json::Value;

use super::inspection::{LIMIT, Problem, name};
use crate::input::{Fault, file};

#[derive(Clone, Copy)]
pub struct Json {
    pub byte_order_mark: bool,
    pub comments: bool,
    pub trailing_commas: bool,
}

impl Json {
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

    /// Of two equal keys the last counts, as in JavaScript.
    pub fn read(self, path: &Path) -> Result<Value, Problem> {
        let text = text(path, self.byte_order_mark)?;
        let invalid = |line| {
            Problem::broken(format!(
                "{} is not valid JSON; mend line {line}",
                name(path)
            ))
        };
        if !self.comments {
            return serde_json::from_str(&text).map_err(|error| invalid(error.line()));
        }
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: self.trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        jsonc_parser::parse_to_serde_value(&text, &options)
            .map_err(|error| invalid(error.line_display()))
    }

    /// Null for a file that is missing or invalid, since that sets nothing.
    pub fn read_if_valid(self, path: &Path) -> Value {
        self.read(path).unwrap_or_default()
    }
}

pub fn toml(path: &Path) -> Result<Value, Problem> {
    let text = text(path, true)?;
    toml::from_str(&text).map_err(|error| {
        let line = 1 + text[..error.span().map_or(0, |span| span.start)]
            .matches('\n')
            .count();
        Problem::broken(format!(
            "{} is not valid TOML; mend line {line}",
            name(path)
        ))
    })
}

pub fn text(path: &Path, takes_byte_order_mark: bool) -> Result<String, Problem> {
    let bytes = bytes(path)
        .map_err(|fault| Problem::broken(format!("{} can't be read: {fault}", name(path))))?;
    if !takes_byte_order_mark && encoding_rs::Encoding::for_bom(&bytes).is_some() {
        return Err(Problem::broken(format!(
            "{} has a byte order mark; save it as plain UTF-8",
            name(path)
        )));
    }
    Ok(file::decode(&bytes))
}

fn bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    let mut bytes = Vec::new();
    file::open(path)?.0.take(LIMIT).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The items of a list. Any other value has none.
pub fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
