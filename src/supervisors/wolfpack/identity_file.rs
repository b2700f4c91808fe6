//! Finds and reads the file in which Wolfpack names its terminals.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use super::entry;
use super::spec::MAX_BYTES;
use crate::base::error::Warning;
use crate::discover::{Findings, SessionReport};
use crate::input::{Fault, file, json};
use crate::os::context::Context;

const VALID_PORTS: RangeInclusive<i64> = 1..=65_535;

/// The path of the identity file, which need not exist.
pub fn locate(context: &Context, findings: &mut Findings) -> Option<PathBuf> {
    if let Some(path) = context.path_var("WOLFPACK_SESSION_IDENTITY_PATH") {
        return Some(path);
    }
    // Wolfpack doesn't pass this variable to its sessions, so inside one only the config helps.
    let dev_dir = context
        .path_var("WOLFPACK_DEV_DIR")
        .or_else(|| configured_dev_dir(context, findings))
        .or_else(|| context.in_home("Dev"))?;
    Some(dev_dir.join(".wolfpack/session-identities.json"))
}

fn configured_dev_dir(context: &Context, findings: &mut Findings) -> Option<PathBuf> {
    let config_path = context.in_home(".wolfpack/config.json")?;
    findings.or_warn(&config_path, read_dev_dir(context, &config_path))
}

fn read_dev_dir(context: &Context, config_path: &Path) -> Result<PathBuf, Fault> {
    let contents = file::read(config_path, MAX_BYTES)?;
    let config = json::object(&contents.text)?;
    let dev_dir = config.get("devDir").exact();
    let dev_dir = dev_dir.and_then(|path| context.configured_path(&path));
    // Wolfpack ignores the whole config unless it has a valid port.
    match (dev_dir, config.get("port").count()) {
        (Some(dev_dir), Some(port)) if VALID_PORTS.contains(&port) => Ok(dev_dir),
        _ => Err(Fault::Shape(
            "it needs an absolute devDir and a port from 1 to 65535",
        )),
    }
}

/// A report for each terminal in the identity file.
pub fn read(path: &Path, warnings: &mut Vec<Warning>) -> Result<Vec<SessionReport>, Fault> {
    let contents = file::read(path, MAX_BYTES)?;
    let entries = entry::parse_state_file(&contents.text)?
        .items()
        .ok_or(Fault::Shape("it has no list of sessions"))?;
    let owner = contents.uid;
    let reports =
        entry::parse_entries(&entries, path, owner, warnings, entry::parse_identity_entry);
    Ok(reports)
}
