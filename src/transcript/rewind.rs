//! Leaves out the turns that a later line has taken back.

use std::mem;

use super::entry::{Entry, Line, Rewind};

/// How many lines back the point of a rewind is looked for.
const MAX_REWIND: usize = 5000;

/// Takes lines newest first, and passes on those that no later one has taken back.
#[derive(Default)]
pub struct Rewinder {
    /// The rewind whose point has not been reached yet.
    open: Option<Rewind>,
    /// The lines taken since that rewind. They are dropped if its point is found.
    held: Vec<Line>,
}

impl Rewinder {
    /// Takes the next older line, and gives those that are now known to count, newest first.
    pub fn take(&mut self, line: Line) -> Vec<Line> {
        match &self.open {
            None => self.release(line),
            Some(Rewind::After(id)) if has_id(&line, id) => {
                // Lines without a prompt are no turn, but a side branch such as a parallel result.
                if self.held.iter().any(has_prompt) {
                    self.held.clear();
                }
                self.release(line)
            }
            Some(Rewind::From(id)) if has_id(&line, id) => self.drop_held(),
            Some(Rewind::Turns(1)) if has_prompt(&line) => self.drop_held(),
            Some(_) if self.held.len() < MAX_REWIND => {
                self.hold(line);
                Vec::new()
            }
            Some(_) => self.release(line),
        }
    }

    /// The lines that are still held when the log ends. Their rewind led nowhere, so they count.
    pub fn finish(self) -> Vec<Line> {
        self.held
    }

    fn hold(&mut self, line: Line) {
        if let Some(Rewind::Turns(count)) = &mut self.open
            && has_prompt(&line)
        {
            *count -= 1;
        }
        let has_only_id = line
            .entries
            .iter()
            .all(|entry| matches!(entry, Entry::Id(_)));
        if !has_only_id {
            self.held.push(line);
        }
    }

    /// Gives the held lines and this one, whose own rewind is then the open one.
    fn release(&mut self, line: Line) -> Vec<Line> {
        self.open = line.entries.iter().find_map(|entry| match entry {
            Entry::Rewind(rewind) => Some(rewind.clone()),
            _ => None,
        });
        self.held.push(line);
        mem::take(&mut self.held)
    }

    fn drop_held(&mut self) -> Vec<Line> {
        *self = Self::default();
        Vec::new()
    }
}

fn has_prompt(line: &Line) -> bool {
    let mut entries = line.entries.iter();
    entries.any(|entry| matches!(entry, Entry::Prompt(_)))
}

fn has_id(line: &Line, wanted: &str) -> bool {
    let mut entries = line.entries.iter();
    entries.any(|entry| matches!(entry, Entry::Id(id) if id == wanted))
}
