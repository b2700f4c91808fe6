//! How a hook is installed in an agent.

use std::path::PathBuf;

use super::installed::{Inspection, Problem};
use crate::os::context::Context;

pub struct Setup {
    /// The settings that run this command.
    pub settings: fn(&str) -> String,
    /// What to do with them.
    pub advice: &'static str,
    /// The folder of the user's settings, if it is not the agent's home.
    pub folder: fn(&Context) -> Option<PathBuf>,
    /// The file in which those settings are, and work.
    pub pasted: fn(&Inspection<'_>) -> Result<PathBuf, Problem>,
    pub plugin: Option<Plugin>,
}

pub struct Plugin {
    /// The commands that install it, in a clone.
    pub commands: &'static str,
    pub check: fn(&Inspection<'_>) -> Result<(), Problem>,
}

impl Setup {
    pub const DEFAULT: Self = Self {
        settings: str::to_owned,
        advice: "",
        folder: |_| None,
        pasted: |_| Err(Problem::Absent),
        plugin: None,
    };
}
