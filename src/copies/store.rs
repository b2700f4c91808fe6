//! Where the copies lie, and for how long.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::base::{text, time};
use crate::input::file::MIB;
use crate::os::context::Context;
use crate::os::files;

pub const KEEP_VARIABLE: &str = "SQUADRANT_KEEP";
const DEFAULT_KEEP: SignedDuration = SignedDuration::from_hours(14 * 24);
/// Each version of the format has a folder of its own, so no release touches another's files.
const FORMAT_FOLDER: &str = "v1";
/// This leaves room under 1 GiB for the directories themselves.
const CAPACITY: u64 = 1000 * MIB;

pub struct Store {
    /// squadrant's own folder.
    pub folder: PathBuf,
    pub keep: SignedDuration,
    pub capacity: u64,
    pub now: Timestamp,
    /// Why [`KEEP_VARIABLE`] was not taken, if it was not.
    pub complaint: Option<String>,
}

impl Store {
    /// `None` if the user has no home directory.
    pub fn locate(context: &Context) -> Option<Self> {
        // A relative path would put the copies into whichever tree a hook runs in.
        let chosen = context.text_var("XDG_STATE_HOME");
        let state = chosen.and_then(|path| context.configured_path(path));
        let state = state.or_else(|| context.in_home(".local/state"))?;
        let keep = context
            .text_var(KEEP_VARIABLE)
            .map_or(Ok(DEFAULT_KEEP), parse_keep);
        Some(Self {
            folder: state.join("squadrant"),
            keep: *keep.as_ref().unwrap_or(&DEFAULT_KEEP),
            capacity: CAPACITY,
            now: (context.clock)(),
            complaint: keep.err(),
        })
    }

    pub fn is_on(&self) -> bool {
        !self.keep.is_zero()
    }

    pub(super) fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.folder.join(FORMAT_FOLDER).join(relative)
    }

    /// How often a journal begins a new part, and expired files are removed.
    pub(super) fn period(&self) -> SignedDuration {
        (self.keep / 10).min(SignedDuration::from_hours(1))
    }

    /// Whether the folder could be made and written to. Nothing is written to find out.
    pub fn is_writable(&self) -> bool {
        let own = self.path("");
        let nearest = own.ancestors().find(|path| path.symlink_metadata().is_ok());
        nearest.is_some_and(|path| path.is_dir() && files::may_write(path))
    }

    /// The bytes of all files in the folder.
    pub fn size(&self) -> u64 {
        let entries = WalkDir::new(&self.folder).into_iter().flatten();
        let found = entries.filter_map(|entry| entry.metadata().ok());
        found
            .filter(|found| found.is_file())
            .map(|found| found.len())
            .sum()
    }

    /// The folders that a later release has written in a format of its own.
    pub fn unknown_formats(&self) -> Vec<PathBuf> {
        let is_other = |name: &str| name.starts_with('v') && name != FORMAT_FOLDER;
        crate::input::file::children(&self.folder, is_other).unwrap_or_default()
    }
}

/// A bare number is days, since nobody wants copies for 30 seconds.
fn parse_keep(typed: &str) -> Result<SignedDuration, String> {
    let days = typed.trim().parse::<f64>().map(|days| format!("{days}d"));
    time::parse_duration(days.as_deref().unwrap_or(typed)).map_err(|_| {
        let typed = text::escape(typed);
        format!(
            "{KEEP_VARIABLE} is '{typed}', and no time such as 3d, so copies are kept for 14 days"
        )
    })
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    let mut hex = String::new();
    for byte in Sha256::digest(bytes) {
        let _ = write!(hex, "{byte:02x}");
    }
    hex
}

/// A file name that stands for some text, such as a path.
pub fn name_for(bytes: &[u8]) -> String {
    digest(bytes)[..32].to_owned()
}
