//! Completions, man pages and Nushell's commands, all derived from the grammar and the specs.

pub mod complete;
pub mod embed;
pub mod man;
mod nushell;
mod roff;
pub mod signature;
pub mod suggest;
mod values;

use super::spec::Grammar;
use crate::base::vocabulary::vocabulary;

vocabulary! {
    pub enum CompletionShell {
        Bash = "bash", "a completion script";
        Zsh = "zsh", "a completion script";
        Fish = "fish", "a completion script";
        Elvish = "elvish", "a completion script";
        Powershell = "powershell", "a completion script";
        Nushell = "nushell", "a module with typed commands and completions";
    }
}

/// The script that a shell loads. Each only hands the line to the program, because clap_complete's
/// own scripts would put a session's name on the command line unquoted.
pub fn script(shell: CompletionShell, grammar: Grammar) -> String {
    let program = grammar.root.get_name().to_owned();
    let template = match shell {
        CompletionShell::Bash => include_str!("scripts/bash.in"),
        CompletionShell::Zsh => include_str!("scripts/zsh.in"),
        CompletionShell::Fish => include_str!("scripts/fish.in"),
        CompletionShell::Elvish => include_str!("scripts/elvish.in"),
        CompletionShell::Powershell => include_str!("scripts/powershell.in"),
        CompletionShell::Nushell => &nushell::module(&program, &signature::from_grammar(grammar)),
    };
    template.replace("@PROGRAM@", &program)
}
