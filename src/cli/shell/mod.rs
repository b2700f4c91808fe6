//! What makes squadrant native in a shell, all derived from the grammar and the column tables.

pub mod complete;
pub mod embed;
pub mod man;
mod nushell;
pub mod signature;

use crate::base::vocabulary::vocabulary;

vocabulary! {
    pub enum Shell {
        Bash = "bash", "a completion script";
        Zsh = "zsh", "a completion script";
        Fish = "fish", "a completion script";
        Elvish = "elvish", "a completion script";
        Powershell = "powershell", "a completion script";
        Nushell = "nushell", "a module with typed commands and completions";
    }
}

/// Each script only hands the line to the program. clap_complete's own scripts would put a session's
/// name on the command line unquoted.
pub fn script(shell: Shell, grammar: clap::Command) -> String {
    let program = &grammar.get_name().to_owned();
    let template = match shell {
        Shell::Bash => include_str!("scripts/bash.in"),
        Shell::Zsh => include_str!("scripts/zsh.in"),
        Shell::Fish => include_str!("scripts/fish.in"),
        Shell::Elvish => include_str!("scripts/elvish.in"),
        Shell::Powershell => include_str!("scripts/powershell.in"),
        Shell::Nushell => &nushell::module(program, &signature::of(grammar)),
    };
    template.replace("@PROGRAM@", program)
}
