//! The programs that are known to write no file.

use crate::shell::program::Program;

/// Whether the program writes nothing with these arguments. Making a directory loses nothing.
pub fn only_reads(program: &Program<'_>) -> bool {
    let any_argument = |is_unsafe: fn(&str) -> bool| {
        let mut arguments = program.arguments.iter();
        arguments.any(|argument| is_unsafe(argument.text()))
    };
    match program.name {
        "awk" | "gawk" => !any_argument(|text| {
            text == "-f" || text.contains("system") || text.contains("print") && is_redirected(text)
        }),
        "sed" | "gsed" => !any_argument(|text| text == "-f" || is_writing_sed_script(text)),
        "find" => !any_argument(|text| text.starts_with("-fprint") || text == "-fls"),
        "fd" => !program.options("").has("x X exec exec-batch"),
        "rg" => !any_argument(|text| text.starts_with("--pre")),
        "tree" => !program.has_argument("-o"),
        "uniq" => program.options("f s w").operands.len() < 2,
        name => never_writes(name),
    }
}

/// Whether something after a `print` of awk may send its text to a file or a command.
fn is_redirected(script: &str) -> bool {
    let (_, printed) = script.split_once("print").unwrap_or_default();
    printed.contains(['>', '|'])
}

/// sed's `w` writes a file, as a command and as a flag of `s`.
fn is_writing_sed_script(script: &str) -> bool {
    script.match_indices("w ").any(|(index, _)| {
        let before = script[..index].trim_end_matches(['g', 'p', 'i']);
        !before.ends_with(char::is_alphabetic)
    })
}

#[rustfmt::skip]
fn never_writes(name: &str) -> bool {
    matches!(name,
        // The shell's own.
        ":" | "true" | "false" | "test" | "[" | "echo" | "printf" | "cd" | "pushd" | "popd" | "pwd"
        | "export" | "local" | "declare" | "typeset" | "readonly" | "unset" | "set" | "shopt"
        | "read" | "shift" | "exit" | "return" | "break" | "continue" | "wait" | "jobs" | "type"
        | "command"
        // These look at files.
        | "ls" | "cat" | "head" | "tail" | "nl" | "wc" | "grep" | "egrep" | "fgrep" | "diff" | "cmp"
        | "stat" | "file" | "du" | "df" | "od" | "strings" | "md5sum" | "shasum" | "sha256sum"
        | "basename" | "dirname" | "realpath" | "readlink" | "which" | "mkdir" | "mktemp"
        // These filter text.
        | "jq" | "cut" | "tr" | "sort" | "column" | "paste" | "comm" | "tac" | "rev" | "seq"
        // These look at the machine.
        | "date" | "sleep" | "uname" | "whoami" | "id" | "printenv" | "ps" | "pgrep" | "pidof"
        | "lsof" | "squadrant"
    )
}
