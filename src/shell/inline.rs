//! The files that a program on the command line spells and may write, as in `python -c`.

use super::options::Options;
use super::program::Program;
use super::target::Action;
use crate::shell::target::Target;

/// With none of these, a program writes no file.
const WRITES: &[&str] = &[
    "write_text",
    "write_bytes",
    "writeFile",
    "createWriteStream",
    "File.write",
    "IO.write",
    "Bun.write",
    "writeTextFile",
    "file_put_contents",
    "inplace=True",
    "truncate",
    "unlink",
    "os.remove",
    "rename",
    "os.replace",
    "shutil.",
    "rmSync",
    "copyFile",
    "File.delete",
    "FileUtils.",
];
/// The modes of `open` that overwrite.
const MODES: &[&str] = &["w", "wb", "wt", "w+", "r+", "rb+", "r+b", ">"];
/// With one of these, a directory goes as a whole.
const RECURSIVE: &[&str] = &["rmtree", "rmSync", "rm_r", "shutil.move"];

pub fn targets(program: &Program<'_>) -> Vec<Target> {
    let flags: &[&str] = match program
        .name
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
    {
        "python" => &["c"],
        "node" | "bun" | "perl" | "ruby" => &["e", "eval", "E"],
        "php" => &["r"],
        _ => return Vec::new(),
    };
    let options = Options::parse(program.arguments, flags);
    let on_input = program
        .input
        .filter(|_| matches!(options.operands[..], [] | ["-", ..]));
    let Some(code) = options.value(flags).or(on_input) else {
        return Vec::new();
    };
    let literals = literals(code);
    let is_mode = |(before, text, _): &Literal<'_>| {
        MODES.contains(text) && before.trim_end().ends_with([',', '=', '('])
    };
    if !WRITES.iter().any(|call| code.contains(call)) && !literals.iter().any(is_mode) {
        return Vec::new();
    }
    let spelled = literals
        .iter()
        .filter(|literal| !is_only_read(literal) && !is_mode(literal))
        .map(|(_, text, _)| *text);
    let is_recursive = RECURSIVE.iter().any(|call| code.contains(call));
    let paths = spelled
        .chain(options.operands)
        .filter(|text| may_be_path(text));
    paths
        .map(|path| Target {
            is_recursive,
            ..Target::new(path, Action::Blind)
        })
        .collect()
}

/// The code before a string, the string, and the code after it.
type Literal<'a> = (&'a str, &'a str, &'a str);

/// The strings that end on their own line. Each line is read afresh, since a longer text may hold any quote.
fn literals(code: &str) -> Vec<Literal<'_>> {
    let mut literals = Vec::new();
    for mut rest in code.lines() {
        while let Some(start) = rest.find(['"', '\'', '`'])
            && let Some((text, after)) = rest[start + 1..].split_once(&rest[start..=start])
        {
            literals.push((&rest[..start], text, after));
            rest = after;
        }
    }
    literals
}

fn is_only_read((before, _, after): &Literal<'_>) -> bool {
    let is_opened_to_read = || {
        after.starts_with(')')
            || after.trim_start_matches([',', ' ']).get(1..2) == Some("r") && !after.contains('+')
    };
    before.ends_with("readFileSync(")
        || before.ends_with("File.read(")
        || after.starts_with(").read_")
        || before.ends_with("open(") && is_opened_to_read()
}

fn may_be_path(text: &str) -> bool {
    text.len() <= 255
        && text.contains(char::is_alphanumeric)
        && !text.contains(|c: char| "\\;:=<>|*?".contains(c))
}
