//! The flag `--where`.

use std::path::{Path, PathBuf};

use crate::base::error::Error;
use crate::collect::{self, PathResolver};
use crate::os::context::Context;
use crate::session::WaitingFor;
use crate::session::column::Column;
use crate::session::condition::{Condition, ConditionContext};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters")]
pub struct WhereFlags {
    /// Only rows that pass this test of any column: 'memory>1G', 'name~cart', 'error!=null'
    #[arg(long = "where", id = "where", value_name = "TEST")]
    pub tests: Vec<String>,
}

impl WhereFlags {
    /// Parses each test as a condition on one of these columns.
    pub fn parse<T>(
        &self,
        columns: &[&'static Column<T>],
        context: &Context,
    ) -> Result<Vec<Condition<T>>, Error> {
        if self.tests.is_empty() {
            return Ok(Vec::new());
        }
        let cwd = context.cwd().ok();
        let setting = ConditionContext {
            now: (context.clock)(),
            zone: context.time_zone(),
            home: context.home.clone(),
            cwd: cwd.map(Path::to_owned),
            tree: cwd.and_then(find_tree_root),
            usual_values,
        };
        self.tests
            .iter()
            .map(|test| Condition::parse(test, columns, &setting))
            .collect()
    }
}

fn find_tree_root(directory: &Path) -> Option<PathBuf> {
    let place = PathResolver::default().place(directory);
    Some(place.worktree.as_ref()?.root.clone())
}

fn usual_values(column: &str) -> Vec<&'static str> {
    match column {
        "agent" => collect::agent_names(),
        "waiting_for" => WaitingFor::KNOWN.iter().map(WaitingFor::words).collect(),
        _ => Vec::new(),
    }
}
