//! Everything that squadrant knows about its caller.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use nix::unistd::{AccessFlags, access};

use crate::base::error::Error;
use crate::os::{self, Pid};

/// The caller: its environment, working directory, process and clock.
///
/// The library looks nowhere else for these, so a plugin can answer for the shell that calls it.
#[derive(Clone)]
pub struct Context {
    variables: Vec<(OsString, OsString)>,
    cwd: Option<PathBuf>,
    pub(crate) home: Option<PathBuf>,
    pub(crate) pid: Option<Pid>,
    pub(crate) clock: fn() -> Timestamp,
}

impl Context {
    /// A caller with these variables, in this directory (`None` if it was deleted), running as `pid`.
    pub fn new(
        variables: impl IntoIterator<Item = (OsString, OsString)>,
        cwd: Option<PathBuf>,
        pid: u32,
    ) -> Self {
        let mut context = Self {
            variables: variables.into_iter().collect(),
            cwd,
            home: None,
            pid: Pid::new(pid.into()),
            clock: Timestamp::now,
        };
        context.home = context.path_var("HOME").or_else(os::account_home);
        context
    }

    /// This process as the caller.
    pub fn current() -> Self {
        Self::new(
            std::env::vars_os(),
            std::env::current_dir().ok(),
            std::process::id(),
        )
    }

    /// The same caller, with one variable set.
    pub(crate) fn with_variable(&self, name: &str, value: &str) -> Self {
        let mut context = self.clone();
        context.variables.retain(|(key, _)| key != name);
        context.variables.push((name.into(), value.into()));
        context
    }

    /// A variable's value. An empty one counts as unset, as it does for the agents.
    pub(crate) fn var(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.variables.iter().find(|(key, _)| key == name)?;
        (!value.is_empty()).then_some(value)
    }

    pub(crate) fn text_var(&self, name: &str) -> Option<&str> {
        self.var(name)?.to_str()
    }

    pub(crate) fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.absolute(Path::new(self.var(name)?)).ok()
    }

    /// The path in `variable`, else `default` under the home directory.
    pub(crate) fn location(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.path_var(variable).or_else(|| self.in_home(default))
    }

    pub(crate) fn in_home(&self, relative: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(relative))
    }

    /// A path that a person wrote in a config file. A relative one means nothing to another program.
    pub(crate) fn configured_path(&self, written: &str) -> Option<PathBuf> {
        let path = Path::new(written.trim());
        self.absolute(path)
            .ok()
            .filter(|_| path.is_absolute() || path.starts_with("~"))
    }

    /// A program as the caller would start it.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned());
        if let Some(cwd) = self.cwd.as_ref().filter(|cwd| cwd.is_dir()) {
            command.current_dir(cwd);
        }
        command
    }

    /// The programs of this name on the PATH. A relative entry would find one in any checkout, and is passed over.
    pub(crate) fn programs(&self, name: &str) -> Vec<PathBuf> {
        let directories = std::env::split_paths(self.var("PATH").unwrap_or_default());
        let paths = directories
            .filter(|directory| directory.is_absolute())
            .map(|directory| directory.join(name));
        paths
            .filter(|path| path.is_file() && access(path, AccessFlags::X_OK).is_ok())
            .collect()
    }

    pub(crate) fn time_zone(&self) -> TimeZone {
        let named = |name: &str| {
            TimeZone::get(name.trim_start_matches(':'))
                .or_else(|_| TimeZone::posix(name))
                .ok()
        };
        self.text_var("TZ")
            .and_then(named)
            .unwrap_or_else(TimeZone::system)
    }

    pub(crate) fn cwd(&self) -> Result<&Path, Error> {
        self.cwd
            .as_deref()
            .ok_or_else(|| Error::failure("the current directory no longer exists"))
    }

    /// What a path means to a shell in `directory`.
    pub(crate) fn seen_from(&self, directory: &Path, path: &Path) -> PathBuf {
        match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => directory.join(path),
        }
    }

    /// Expands a leading `~`, and anchors a relative path at the working directory.
    pub(crate) fn absolute(&self, path: &Path) -> Result<PathBuf, Error> {
        let whole = match (path.strip_prefix("~"), &self.home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ if path.is_absolute() => path.to_owned(),
            _ => self.cwd()?.join(path),
        };
        Ok(whole.components().collect())
    }
}
