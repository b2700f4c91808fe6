//! The Nushell plugin: squadrant's listings as typed tables, straight from the library.

mod caller;
mod command;
mod value;

use nu_plugin::{MsgPackSerializer, Plugin, PluginCommand, serve_plugin};

use command::Command;

/// `watch` is left to the module: Nushell never drops a plugin's stream once it goes quiet.
const COMMANDS: &[&str] = &[
    "sessions",
    "summary",
    "whoami",
    "show",
    "peers",
    "history",
    "changes",
    "worktrees",
    "log",
    "processes",
    "doctor",
    "sources",
    "columns",
];

pub(crate) struct Squadrant;

impl Plugin for Squadrant {
    fn version(&self) -> String {
        env!("CARGO_PKG_VERSION").into()
    }

    fn commands(&self) -> Vec<Box<dyn PluginCommand<Plugin = Self>>> {
        let offered = squadrant::signatures("squadrant")
            .into_iter()
            .filter(|signature| COMMANDS.contains(&signature.name.as_str()));
        offered
            .map(|signature| Box::new(Command::new(signature)) as _)
            .collect()
    }
}

fn main() {
    serve_plugin(&Squadrant, MsgPackSerializer);
}
