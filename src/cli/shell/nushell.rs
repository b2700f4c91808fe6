//! Generates the Nushell module.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::signature::{Flag, FlagValue, Signature, TEXT_FLAGS};
use crate::base::vocabulary::Vocabulary;

pub fn module(program: &str, commands: &[Signature]) -> String {
    let mut types = BTreeMap::new();
    for command in commands {
        for (name, kind) in &command.columns {
            // A name has the type that it has first, except in the commands that are listed with it.
            if types.entry((*name).to_owned()).or_insert(kind) != &kind {
                types.insert(format!("{}-{name}", command.name), kind);
            }
        }
    }
    let types: String = types
        .iter()
        .map(|(name, kind)| format!("    {name}: \"{}\"\n", kind.word()))
        .collect();
    let helpers = include_str!("scripts/nushell.in")
        .replace("@TYPES@", &types)
        .replace("@TEXT_FLAGS@", &TEXT_FLAGS.join(" "));
    helpers
        + &commands
            .iter()
            .map(|command| definition(command, program))
            .collect::<String>()
}

fn definition(command: &Signature, program: &str) -> String {
    let Signature { name, about, .. } = command;
    let mut out = format!("\n# {about}\n#\n# Examples:\n");
    for (purpose, line) in &command.examples {
        let _ = writeln!(out, "#   {line}  # {purpose}");
    }
    // A command without rows has nothing to convert.
    let is_programs_own = command.columns.is_empty() || name == "top";
    let keyword = if is_programs_own { "extern" } else { "def" };
    let _ = writeln!(out, "export {keyword} \"{program} {name}\" [");
    if let Some(Flag {
        name, about, value, ..
    }) = &command.operand
    {
        let parameter = match value {
            FlagValue::Paths => format!("...{name}: path"),
            FlagValue::List => format!("...{name}: any@complete-line"),
            _ if is_programs_own => format!("{name}?: string@complete-line"),
            _ => format!("{name}: any@complete-line"),
        };
        let _ = writeln!(out, "    {parameter}  # {about}");
    }
    for flag in &command.flags {
        let short = flag
            .short
            .map(|letter| format!(" (-{letter})"))
            .unwrap_or_default();
        let shape = match flag.value {
            FlagValue::Switch => "",
            FlagValue::Number => ": int",
            FlagValue::Text => ": string@complete-line",
            FlagValue::List | FlagValue::Paths | FlagValue::Duration => ": any@complete-line",
        };
        let _ = writeln!(out, "    --{}{short}{shape}  # {}", flag.name, flag.about);
    }
    out + &if is_programs_own {
        "]\n".to_owned()
    } else {
        format!("] {{\n{}}}\n", body(command))
    }
}

fn body(command: &Signature) -> String {
    let field = |flag: &Flag| {
        let variable = format!("${}", flag.name.replace('-', "_"));
        match flag.value {
            FlagValue::List => {
                format!(
                    "        \"{}\": (all-as-typed {variable} (metadata {variable}).span)\n",
                    flag.name
                )
            }
            _ => format!("        \"{}\": {variable}\n", flag.name),
        }
    };
    let flags: String = command.flags.iter().map(field).collect();
    let name = &command.name;
    let call = match &command.operand {
        _ if name == "watch" => "stream watch $flags [] {|event| typed-event $event }".to_owned(),
        Some(Flag { name: operand, .. }) => {
            let span = format!("(metadata ${operand}).span");
            let arguments = format!("{name} $flags (all-as-typed ${operand} {span})");
            let call = format!("$input | call {arguments} {span}");
            match name.as_str() {
                "log" => format!(
                    "if $follow {{ stream {arguments} {{|row| typed-row $row log }} }} else {{ {call} }}"
                ),
                _ => call,
            }
        }
        None => format!("$input | call {name} $flags [] (metadata $columns).span"),
    };
    format!("    let input = $in\n    let flags = {{\n{flags}    }}\n    {call}\n")
}
