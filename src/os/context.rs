//! The caller's environment, and the paths and programs that it leads to.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::base::error::Error;
use crate::base::path;
use crate::os::{self, Pid, drives, files};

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
    /// A caller with these variables, running as `pid`. `cwd` is `None` if it has been deleted.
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
        context.home = context
            .path_var(os::HOME_VARIABLE)
            .or_else(os::account_home);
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
        context.variables.retain(|(key, _)| !is_named(key, name));
        context.variables.push((name.into(), value.into()));
        context
    }

    /// A variable's value. An empty one counts as unset, as it does for the agents.
    pub(crate) fn var(&self, name: &str) -> Option<&OsStr> {
        let (_, value) = self.variables.iter().find(|(key, _)| is_named(key, name))?;
        if value.is_empty() { None } else { Some(value) }
    }

    /// A variable's value, if it is UTF-8.
    pub(crate) fn text_var(&self, name: &str) -> Option<&str> {
        self.var(name)?.to_str()
    }

    /// A variable's value as an absolute path.
    pub(crate) fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.absolute(Path::new(self.var(name)?)).ok()
    }

    /// The path in `variable`, else `default` under the home directory.
    pub(crate) fn path_var_or_in_home(&self, variable: &str, default: &str) -> Option<PathBuf> {
        self.path_var(variable).or_else(|| self.in_home(default))
    }

    /// A path under the home directory. `None` if the user has none.
    pub(crate) fn in_home(&self, relative: &str) -> Option<PathBuf> {
        Some(self.home.as_ref()?.join(relative))
    }

    /// Resolves a path that a person wrote in a config file. `None` for a relative one, since the
    /// directory that it starts from is not known.
    pub(crate) fn configured_path(&self, written: &str) -> Option<PathBuf> {
        let path = Path::new(written.trim());
        if path.is_absolute() || path.starts_with("~") {
            self.absolute(path).ok()
        } else {
            None
        }
    }

    /// A command that runs `program` with the caller's variables, in the caller's directory.
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.variables.iter().cloned());
        if let Some(cwd) = &self.cwd
            && cwd.is_dir()
        {
            command.current_dir(cwd);
        }
        command
    }

    /// The executables of this name on the `PATH`. Relative entries are skipped, since they would
    /// find a program in any checkout.
    pub(crate) fn find_programs(&self, name: &str) -> Vec<PathBuf> {
        let mut programs = Vec::new();
        for directory in std::env::split_paths(self.var("PATH").unwrap_or_default()) {
            for suffix in files::PROGRAM_SUFFIXES {
                let path = directory.join(format!("{name}{suffix}"));
                if path.is_absolute() && path.is_file() && files::may_execute(&path) {
                    programs.push(path);
                }
            }
        }
        programs
    }

    /// The zone that `TZ` gives by name or by a POSIX rule, or else that of the system.
    pub(crate) fn time_zone(&self) -> TimeZone {
        if let Some(value) = self.text_var("TZ") {
            if let Ok(zone) = TimeZone::get(value.trim_start_matches(':')) {
                return zone;
            }
            if let Ok(zone) = TimeZone::posix(value) {
                return zone;
            }
        }
        TimeZone::system()
    }

    pub(crate) fn cwd(&self) -> Result<&Path, Error> {
        self.cwd
            .as_deref()
            .ok_or_else(|| Error::failure("the current directory no longer exists"))
    }

    /// Expands a leading `~`, and anchors a relative path at `directory`, as a shell there would.
    pub(crate) fn resolve_from(&self, directory: &Path, path: &Path) -> PathBuf {
        let joined = self
            .expand_tilde(path)
            .unwrap_or_else(|| path::join(directory, path));
        if cfg!(windows) {
            // Git Bash has paths such as `/c/src`.
            return drives::locate(&joined).into_owned();
        }
        joined
    }

    /// Expands a leading `~`, and anchors a relative path at the working directory.
    pub(crate) fn absolute(&self, path: &Path) -> Result<PathBuf, Error> {
        let located = drives::locate(path);
        let absolute = match self.expand_tilde(path) {
            Some(expanded) => expanded,
            None if located.is_absolute() || path::is_of_windows(path) => located.into_owned(),
            None => self.cwd()?.join(path),
        };
        // This drops each `.`, and repeated or trailing slashes.
        Ok(absolute.components().collect())
    }

    /// `None` if the path doesn't start with `~`, or the user has no home directory.
    fn expand_tilde(&self, path: &Path) -> Option<PathBuf> {
        let below_home = path.strip_prefix("~").ok()?;
        Some(self.home.as_ref()?.join(below_home))
    }
}

/// Windows ignores the letter case of a variable's name, and usually has `Path`.
fn is_named(variable: &OsStr, name: &str) -> bool {
    if cfg!(windows) {
        variable.eq_ignore_ascii_case(name)
    } else {
        variable == name
    }
}
