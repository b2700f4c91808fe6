//! Queries another program's SQLite database while it is in use, with plain reads and nothing else.
//!
//! Opened in the usual way, even read-only, SQLite takes locks and creates files. So it is given a
//! snapshot instead, whose pages are fetched as it asks for them.

mod budget;
mod snapshot;
#[cfg(test)]
mod tests;
pub mod wal;

use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};

use self::budget::Budget;
pub use self::snapshot::Revision;
use self::snapshot::Snapshot;
use super::{Fault, file};
use crate::os::vfs;

const LONGEST_VALUE: u64 = 64 * file::MIB;
/// How many of SQLite's instructions run between two looks at the clock.
const STEPS_A_CHECK: i32 = 100;
const ATTEMPTS: usize = 5;

pub struct Database {
    path: PathBuf,
    tables: &'static [&'static str],
    snapshot: Option<Arc<Snapshot>>,
    /// The connection holds the schema and the pages that were read, for as long as the revision stays.
    connection: Option<Connection>,
}

impl Database {
    /// Opens nothing yet. No query can read a table that is not among `tables`.
    pub fn new(path: PathBuf, tables: &'static [&'static str]) -> Self {
        Self {
            path,
            tables,
            snapshot: None,
            connection: None,
        }
    }

    /// While this stays the same, so does every answer.
    pub fn revision(&mut self) -> Result<Revision, Fault> {
        Ok(self.refresh(Budget::start())?.revision())
    }

    /// Runs `query` on the last commit, and again if the owner moved pages meanwhile.
    pub fn read<T>(
        &mut self,
        query: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let budget = Budget::start();
        for _ in 0..ATTEMPTS {
            let snapshot = self.refresh(budget)?;
            let answer = self.connect(&snapshot, budget).and_then(&query);
            if snapshot.is_intact() {
                return answer.map_err(fault);
            }
            self.snapshot = None;
        }
        Err(Fault::Shape("it is rewritten faster than it can be read"))
    }

    fn refresh(&mut self, budget: Budget) -> Result<Arc<Snapshot>, Fault> {
        if let Some(snapshot) = self
            .snapshot
            .as_ref()
            .filter(|snapshot| snapshot.is_current())
        {
            return Ok(snapshot.clone());
        }
        let earlier = self.snapshot.take();
        let snapshot = Arc::new(Snapshot::take(&self.path, earlier.as_deref(), budget)?);
        if earlier.is_none_or(|earlier| earlier.revision() != snapshot.revision()) {
            self.connection = None;
        }
        Ok(self.snapshot.insert(snapshot).clone())
    }

    fn connect(
        &mut self,
        snapshot: &Arc<Snapshot>,
        budget: Budget,
    ) -> rusqlite::Result<&Connection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => confine(vfs::connect(snapshot.clone())?, self.tables)?,
        };
        let connection = self.connection.insert(connection);
        connection.progress_handler(STEPS_A_CHECK, Some(move || budget.is_spent()))?;
        Ok(connection)
    }
}

/// The schema is as untrusted as the rows: a view could give a table of credentials a harmless name.
fn confine(
    mut connection: Connection,
    tables: &'static [&'static str],
) -> rusqlite::Result<Connection> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE as i32)?;
    connection.authorizer(Some(move |context: AuthContext| match context.action {
        AuthAction::Select | AuthAction::Function { .. } => Authorization::Allow,
        AuthAction::Read { table_name, .. } if tables.contains(&table_name) => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(connection)
}

/// SQLite's own messages can quote the file.
fn fault(error: rusqlite::Error) -> Fault {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => Fault::Shape("not an SQLite database"),
        Some(ErrorCode::DatabaseCorrupt) => Fault::Shape("the database is corrupt"),
        Some(ErrorCode::OperationInterrupted) => budget::SPENT,
        Some(ErrorCode::TooBig) => Fault::TooLarge {
            limit: LONGEST_VALUE,
        },
        Some(ErrorCode::SystemIoFailure) => Fault::Io("input/output error".to_owned()),
        _ => Fault::Unrecognised,
    }
}
