//! Writes Markdown in which the users' text stays text.

use super::{Style, table};
use crate::session::column::{RowTable, Value};

pub fn table(rows: &RowTable, style: &Style) -> String {
    let mut out = String::new();
    if style.header {
        let names: Vec<_> = rows.headings.iter().map(|heading| heading.name).collect();
        out += &header(&names);
    }
    for values in rows.rows() {
        out += &row(values.map(|(_, value)| value));
    }
    out
}

pub fn header(names: &[&str]) -> String {
    format!(
        "| {} |\n|{}\n",
        names.join(" | "),
        " --- |".repeat(names.len())
    )
}

pub fn row<'a>(values: impl Iterator<Item = Value<'a>>) -> String {
    let cells: Vec<_> = values.map(|value| cell(&value)).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn cell(value: &Value<'_>) -> String {
    match value {
        Value::Null => String::new(),
        Value::Text(text) => {
            let lines = text
                .lines()
                .map(|line| cell_text(&Value::Text(line.into())));
            lines.collect::<Vec<_>>().join("<br>")
        }
        _ => cell_text(value),
    }
}

fn cell_text(value: &Value<'_>) -> String {
    escape(&table::show_value(value))
}

/// Puts a backslash before each character that could be markup within a line.
pub fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        if r"\`*_[]<>|~&$#".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A quotation ends with its last line, whatever is left open in it.
pub fn quotation(text: &str) -> String {
    let lines = text
        .lines()
        .map(|line| format!("> {line}").trim_end().to_owned() + "\n");
    lines.collect()
}

/// A text of one line as code.
pub fn code(text: &str) -> String {
    let ticks = "`".repeat(longest_run_of_ticks(text) + 1);
    let margin = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{margin}{text}{margin}{ticks}")
}

/// A block of code, with each line after `indent`.
pub fn code_block(text: &str, language: &str, indent: &str) -> String {
    let fence = "`".repeat(longest_run_of_ticks(text).max(2) + 1);
    let mut block = format!("{indent}{fence}{language}\n");
    for line in text.lines() {
        block += &format!("{indent}{line}\n");
    }
    block + indent + &fence + "\n"
}

fn longest_run_of_ticks(text: &str) -> usize {
    let runs = text.split(|c| c != '`');
    runs.map(str::len).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_breaks_out_of_its_place() {
        let text = Value::Text("a|b\n<img> [x](y)".into());
        assert_eq!(cell(&text), r"a\|b<br>\<img\> \[x\](y)");
        assert_eq!(code("echo `date`"), "`` echo `date` ``");
        assert_eq!(code_block("```", "sh", " "), " ````sh\n ```\n ````\n");
        assert_eq!(quotation("```\n\n# You"), "> ```\n>\n> # You\n");
    }
}
