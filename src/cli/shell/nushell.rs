//! Generates the Nushell module.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::signature::{Flag, FlagValue, Signature, TEXT_FLAGS, signatures};
use crate::base::vocabulary::Vocabulary;

pub fn module(program: &str) -> String {
    let commands = signatures(program);
    let types: BTreeMap<_, _> = commands.iter().flat_map(|command| command.columns.iter().copied()).collect();
    let types: String =
        types.iter().map(|(name, kind)| format!("    {name}: \"{}\"\n", kind.word())).collect();
    let helpers = include_str!("scripts/nushell.in")
        .replace("@TYPES@", &types)
        .replace("@TEXT_FLAGS@", &TEXT_FLAGS.join(" "));
    helpers + &commands.iter().map(|command| definition(command, program)).collect::<String>()
}

fn definition(command: &Signature, program: &str) -> String {
    let Signature { name, about, .. } = command;
    let mut out = format!("\n# {about}\n#\n# Examples:\n");
    for (purpose, line) in &command.examples {
        let _ = writeln!(out, "#   {line}  # {purpose}");
    }
    // A command without rows has nothing to convert.
    let keyword = if command.columns.is_empty() { "extern" } else { "def" };
    let _ = writeln!(out, "export {keyword} \"{program} {name}\" [");
    if let Some(Flag { name, about, value, .. }) = &command.operand {
        let parameter = if *value == FlagValue::List {
            format!("...{name}: path")
        } else {
            format!("{name}: any@complete-line")
        };
        let _ = writeln!(out, "    {parameter}  # {about}");
    }
    for flag in &command.flags {
        let short = flag.short.map(|letter| format!(" (-{letter})")).unwrap_or_default();
        let shape = match flag.value {
            FlagValue::Switch => "",
            FlagValue::Text => ": string@complete-line",
            FlagValue::List | FlagValue::Duration => ": any@complete-line",
        };
        let _ = writeln!(out, "    --{}{short}{shape}  # {}", flag.name, flag.about);
    }
    out + &if command.columns.is_empty() { "]\n".to_owned() } else { format!("] {{\n{}}}\n", body(command)) }
}

fn body(command: &Signature) -> String {
    let field = |flag: &Flag| format!("        \"{}\": ${}\n", flag.name, flag.name.replace('-', "_"));
    let flags: String = command.flags.iter().map(field).collect();
    let name = &command.name;
    let call = match &command.operand {
        _ if name == "watch" => format!("stream {name} $flags"),
        Some(Flag { name: operand, value: FlagValue::List, .. }) => {
            format!("call {name} $flags ${operand} (metadata $columns).span")
        }
        Some(Flag { name: operand, .. }) => {
            format!(
                "let span = (metadata ${operand}).span\n    call {name} $flags [(as-typed ${operand} $span)] $span"
            )
        }
        None => format!("call {name} $flags [] (metadata $columns).span"),
    };
    format!("    let flags = {{\n{flags}    }}\n    {call}\n")
}
