//! The agents that are known by their process alone. Each has a rule in `recognition`.

use super::{Driver, scanned};
use crate::collect::reading::Reading;
use crate::collect::survey::Survey;
use crate::session::Status;

const XDG_DATA: Base = Some(("XDG_DATA_HOME", ".local/share"));

/// A variable, and where under the home directory it points if it is not set. `None` is the home directory.
type Base = Option<(&'static str, &'static str)>;

/// An agent, and the directory that shows that it is installed.
#[derive(Clone, Copy)]
pub struct ProcessOnly(&'static str, Base, &'static str);

pub const ALL: &[ProcessOnly] = &[
    ProcessOnly("cursor", None, ".cursor"),
    ProcessOnly("amp", XDG_DATA, "amp"),
    ProcessOnly("droid", Some(("FACTORY_HOME_OVERRIDE", "")), ".factory"),
    ProcessOnly("auggie", None, ".augment"),
    ProcessOnly("kiro", None, ".kiro"),
    ProcessOnly("goose", XDG_DATA, "goose"),
    ProcessOnly("crush", XDG_DATA, "crush"),
    ProcessOnly("cline", None, ".cline"),
    ProcessOnly("aider", None, ".aider"),
];

impl Driver for ProcessOnly {
    fn name(&self) -> &'static str {
        self.0
    }

    fn statuses(&self) -> &'static [Status] {
        &[]
    }

    fn read(&self, survey: &Survey, reading: &mut Reading) {
        let Self(_, base, directory) = *self;
        let context = survey.context;
        let base =
            base.map_or_else(|| context.home.clone(), |(variable, usual)| context.location(variable, usual));
        scanned::read(self, base.map(|base| base.join(directory)), reading, |_, reading| {
            scanned::sessions(survey, self, reading).into_iter().map(|(claim, _)| claim).collect()
        });
    }
}
