//! The files that a program on the command line spells and may write, as in `python -c`.

use crate::shell::effect::Effect;
use crate::shell::program::Program;
use crate::shell::target::{Action, Target};
use crate::shell::value::Value;

/// These functions overwrite or remove the file that is their first argument.
#[rustfmt::skip]
const REPLACING: &[&str] = &[
    "writeFile", "writeFileSync", "createWriteStream", "File.write", "IO.write", "Bun.write",
    "writeTextFile", "file_put_contents", "unlink", "unlinkSync", "os.remove", "rmSync", "rmtree",
    "File.delete",
];
/// These methods of a path overwrite or remove it.
const REPLACING_METHODS: &[&str] = &["write_text", "write_bytes", "unlink"];
/// These write files in some other way.
#[rustfmt::skip]
const WRITING: &[&str] = &[
    "inplace=True", "truncate", "rename", "os.replace", "shutil.", "copyFile", "FileUtils.",
];
/// With one of these, a directory goes as a whole.
const RECURSIVE: &[&str] = &["rmtree", "rmSync", "rm_r", "shutil.move"];
/// The modes of `open` that overwrite, and those that change a part.
const OVERWRITING_MODES: &[&str] = &["w", "wb", "wt", "w+", ">"];
const UPDATING_MODES: &[&str] = &["r+", "rb+", "r+b"];
/// With none of these, a program reads no file.
const READING: &[&str] = &["read", "load", "get_contents", "for ", "inplace", "<"];

/// A string in the code.
struct Literal<'a> {
    before: &'a str,
    text: &'a str,
    /// The rest of the line.
    after: &'a str,
}

/// `None` for any other program.
pub fn effects(program: &Program<'_>) -> Option<Vec<Effect>> {
    let language = program
        .name
        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let code_options = match language {
        "python" => "c",
        "node" | "bun" | "perl" | "ruby" => "e eval E",
        "php" => "r",
        _ => return None,
    };
    let options = program.options(code_options);
    let code = match (options.value(code_options), &options.operand_texts()[..]) {
        (Some(code), _) => code.text(),
        (None, [] | ["-", ..]) => program.input?,
        (None, _) => return None,
    };

    let mut effects = Vec::new();
    let literals = literals(code);
    if may_write(code, &literals) {
        let is_recursive = contains_any(code, RECURSIVE);
        let operands = options
            .operands
            .iter()
            .filter_map(|operand| operand.known());
        let mut files = spelled_files(code, &literals);
        files.extend(operands.map(|name| (name, Action::Blind)));
        for (name, action) in files.into_iter().filter(|(name, _)| may_be_path(name)) {
            let target = Target {
                is_recursive,
                ..Target::new("", action)
            };
            effects.extend(program.writes(&Value::from(name), target));
        }
    }
    effects.push(program.unseen());
    Some(effects)
}

fn may_write(code: &str, literals: &[Literal<'_>]) -> bool {
    let mut lists = [REPLACING, REPLACING_METHODS, WRITING].into_iter();
    lists.any(|calls| contains_any(code, calls)) || literals.iter().any(Literal::is_writing_mode)
}

/// A file is replaced only if the code doesn't read it. Otherwise it is edited.
fn spelled_files<'a>(code: &str, literals: &[Literal<'a>]) -> Vec<(&'a str, Action)> {
    let reads_files = contains_any(code, READING);
    let mut files = Vec::new();
    let mut mentions = foldhash::HashMap::<&str, usize>::default();
    for literal in literals {
        *mentions.entry(literal.text).or_default() += 1;
    }
    for literal in literals {
        if literal.is_only_read() || literal.is_writing_mode() {
            continue;
        }
        let is_replaced = if reads_files {
            literal.is_replaced() && mentions[literal.text] == 1
        } else {
            literal.is_replaced() || literal.is_assigned() && !contains_any(code, WRITING)
        };
        let action = if is_replaced {
            Action::Replace
        } else {
            Action::Blind
        };
        files.push((literal.text, action));
    }
    files
}

/// The strings that end on their own line. Each line is read afresh, since a longer text may hold
/// any quote.
fn literals(code: &str) -> Vec<Literal<'_>> {
    let mut literals = Vec::new();
    for mut rest in code.lines() {
        while let Some(start) = rest.find(['"', '\'', '`'])
            && let Some((text, after)) = rest[start + 1..].split_once(&rest[start..=start])
        {
            literals.push(Literal {
                before: rest[..start].trim_end(),
                text,
                after,
            });
            rest = after;
        }
    }
    literals
}

impl Literal<'_> {
    fn is_writing_mode(&self) -> bool {
        (OVERWRITING_MODES.contains(&self.text) || UPDATING_MODES.contains(&self.text))
            && self.before.ends_with([',', '=', '('])
    }

    /// The string that follows as the next argument, which is the mode in a call of `open`.
    fn mode(&self) -> Option<&str> {
        let next = self.after.strip_prefix(',')?.trim_start();
        let next = next.strip_prefix("mode=").unwrap_or(next);
        next.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    }

    fn is_argument_of(&self, function: &str) -> bool {
        self.before.trim_end_matches('(').ends_with(function)
    }

    fn is_only_read(&self) -> bool {
        let is_opened_to_read = self.after.starts_with(')')
            || self
                .mode()
                .is_some_and(|mode| matches!(mode, "r" | "rb" | "rt"));
        self.is_argument_of("readFileSync")
            || self.is_argument_of("File.read")
            || self.after.starts_with(").read_")
            || self.is_argument_of("open") && is_opened_to_read
    }

    fn is_replaced(&self) -> bool {
        let method = self.after.strip_prefix(").").unwrap_or_default();
        self.mode()
            .is_some_and(|mode| OVERWRITING_MODES.contains(&mode))
            || REPLACING.iter().any(|call| self.is_argument_of(call))
            || REPLACING_METHODS
                .iter()
                .any(|name| method.starts_with(name))
    }

    /// Whether a variable gets the string, as in `path = "a"` or `path = Path("a")`.
    fn is_assigned(&self) -> bool {
        self.before.ends_with('=') || self.is_argument_of("Path")
    }
}

fn contains_any(code: &str, texts: &[&str]) -> bool {
    texts.iter().any(|text| code.contains(text))
}

fn may_be_path(text: &str) -> bool {
    text.len() <= 255
        && text.contains(char::is_alphanumeric)
        && !text.contains(|c: char| "\\;:=<>|*?".contains(c))
}
