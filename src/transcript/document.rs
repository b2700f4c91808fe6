//! A transcript that can only be read as a whole, such as one JSON document or a compressed log.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::entry::Line;
use super::fold::Fold;
use super::handle::{Direction, LineVisitor, Transcript};
use super::summary::LogSummary;
use crate::input::Fault;
use crate::session::Fields;

pub struct Document {
    pub path: PathBuf,
    /// Parses the whole file into lines, oldest first.
    pub parse: fn(&Path, Fields) -> Result<Vec<Line>, Fault>,
}

impl Transcript for Document {
    fn path(&self) -> &Path {
        &self.path
    }

    fn summary(&self, fields: Fields) -> Result<Arc<LogSummary>, Fault> {
        let mut fold = Fold::new(fields);
        self.read(Direction::Backward, fold.wanted(), &mut |line| {
            fold.take(&line)
        })?;
        Ok(Arc::new(fold.finish(true, 0)))
    }

    fn read(
        &self,
        direction: Direction,
        fields: Fields,
        visit: LineVisitor<'_>,
    ) -> Result<(), Fault> {
        let mut lines = (self.parse)(&self.path, fields)?;
        if direction == Direction::Backward {
            lines.reverse();
        }
        let _ = lines.into_iter().try_for_each(visit);
        Ok(())
    }
}
