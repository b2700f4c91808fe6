//! Generates the Nushell module: the helpers in `scripts/nushell.in`, and a definition per command.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::signature::{Flag, FlagValue, Signature};
use crate::base::vocabulary::Vocabulary;
use crate::cli::spec::Returns;

/// With one of these flags, a command returns the program's text instead of typed rows.
const TEXT_FLAGS: &str = "format json csv tsv excel delimiter template hook";

pub fn module(program: &str, commands: &[Signature]) -> String {
    let mut module = include_str!("scripts/nushell.in")
        .replace("@TYPES@", &column_types(commands))
        .replace("@TEXT_FLAGS@", TEXT_FLAGS);
    for command in commands {
        module += &definition(command, program);
    }
    module
}

/// The fields of a record with each column's type. The first command that has a column decides its
/// type. A later command in which the type differs gets a field `COMMAND-COLUMN`.
fn column_types(commands: &[Signature]) -> String {
    let mut types = BTreeMap::new();
    for command in commands {
        for &(name, kind) in &command.columns {
            let usual = *types.entry(name.to_owned()).or_insert(kind);
            if kind != usual {
                types.insert(format!("{}-{name}", command.name), kind);
            }
        }
    }
    let mut fields = String::new();
    for (name, kind) in types {
        let _ = writeln!(fields, "    {name}: \"{}\"", kind.word());
    }
    fields
}

fn definition(command: &Signature, program: &str) -> String {
    let Signature { name, about, .. } = command;
    let mut out = format!("\n# {about}\n#\n# Examples:\n");
    for (purpose, line) in &command.examples {
        let _ = writeln!(out, "#   {line}  # {purpose}");
    }
    let parameters = parameters(command);
    // A command without rows has nothing to convert, so it is only declared.
    if command.returns == Returns::NoRows {
        let _ = writeln!(out, "export extern \"{program} {name}\" [\n{parameters}]");
    } else {
        let _ = writeln!(out, "export def \"{program} {name}\" [\n{parameters}] {{");
        let _ = writeln!(out, "{}}}", body(command));
    }
    out
}

fn parameters(command: &Signature) -> String {
    let mut out = String::new();
    if let Some(operand) = &command.operand {
        let name = &operand.name;
        let parameter = match operand.value {
            FlagValue::Paths => format!("...{name}: path"),
            FlagValue::List => format!("...{name}: any@complete-line"),
            _ if command.returns == Returns::NoRows => format!("{name}?: string@complete-line"),
            _ => format!("{name}: any@complete-line"),
        };
        let _ = writeln!(out, "    {parameter}  # {}", operand.about);
    }
    for flag in &command.flags {
        let short = match flag.short {
            Some(letter) => format!(" (-{letter})"),
            None => String::new(),
        };
        let shape = match flag.value {
            FlagValue::Switch => "",
            FlagValue::Number => ": int",
            FlagValue::Text => ": string@complete-line",
            FlagValue::List | FlagValue::Paths | FlagValue::Duration => ": any@complete-line",
        };
        let _ = writeln!(out, "    --{}{short}{shape}  # {}", flag.name, flag.about);
    }
    out
}

fn body(command: &Signature) -> String {
    let flags: String = command.flags.iter().map(flag_field).collect();
    let call = call(command);
    format!("    let input = $in\n    let flags = {{\n{flags}    }}\n    {call}\n")
}

/// The flag's line in the record `$flags`.
fn flag_field(flag: &Flag) -> String {
    let variable = format!("${}", flag.name.replace('-', "_"));
    let value = match flag.value {
        FlagValue::List => format!("(all-as-typed {variable} (metadata {variable}).span)"),
        _ => variable,
    };
    format!("        \"{}\": {value}\n", flag.name)
}

/// The expression that runs the program.
fn call(command: &Signature) -> String {
    let name = &command.name;
    // An error points at the operand, or else at `--columns`, which every command with rows has.
    let (operands, span) = match &command.operand {
        Some(operand) => {
            let span = format!("(metadata ${}).span", operand.name);
            (format!("(all-as-typed ${} {span})", operand.name), span)
        }
        None => ("[]".to_owned(), "(metadata $columns).span".to_owned()),
    };
    let arguments = format!("{name} $flags {operands}");
    if command.returns == Returns::Events {
        return format!("stream {arguments} {{|event| typed-event $event }}");
    }
    let call = format!("$input | call {arguments} {span}");
    if command.flags.iter().any(|flag| flag.name == "follow") {
        let stream = format!("stream {arguments} {{|row| typed-row $row {name} }}");
        return format!("if $follow {{ {stream} }} else {{ {call} }}");
    }
    call
}
