//! The Nushell plugin: squadrant's listings as typed tables, straight from the library.

mod arguments;
mod caller;
mod command;
mod signature;
mod value;

use nu_plugin::{MsgPackSerializer, Plugin, PluginCommand, serve_plugin};

use command::RowCommand;

pub(crate) struct Squadrant;

impl Plugin for Squadrant {
    fn version(&self) -> String {
        env!("CARGO_PKG_VERSION").into()
    }

    fn commands(&self) -> Vec<Box<dyn PluginCommand<Plugin = Self>>> {
        let mut commands: Vec<Box<dyn PluginCommand<Plugin = Self>>> = Vec::new();
        for signature in squadrant::signatures("squadrant") {
            if signature.is_in_plugin {
                commands.push(Box::new(RowCommand::new(signature)));
            }
        }
        commands
    }
}

fn main() {
    serve_plugin(&Squadrant, MsgPackSerializer);
}
