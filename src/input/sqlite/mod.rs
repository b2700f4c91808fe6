//! Queries another program's SQLite database while it is in use, with nothing but plain reads.
//!
//! When it opens a database in the usual way, even read-only, SQLite takes locks and creates files.
//! So it is given a snapshot instead, whose pages are fetched as it asks for them.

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

use self::budget::TimeBudget;
use self::snapshot::DatabaseSnapshot;
pub use self::snapshot::Revision;
use super::{Fault, file};
use crate::os::vfs;

const MAX_VALUE_SIZE: u64 = 64 * file::MIB;
/// How many of SQLite's instructions run between two looks at the clock.
const STEPS_PER_TIME_CHECK: i32 = 100;
/// How often a query is run before giving up on a database that keeps changing under it.
const MAX_ATTEMPTS: usize = 5;

/// A database that another program owns.
pub struct SqliteReader {
    path: PathBuf,
    tables: &'static [&'static str],
    snapshot: Option<Arc<DatabaseSnapshot>>,
    /// The connection caches the schema and the pages, so it is kept until the revision changes.
    connection: Option<Connection>,
}

impl SqliteReader {
    /// Opens nothing yet. No query can read a table that is not among `tables`.
    pub fn new(path: PathBuf, tables: &'static [&'static str]) -> Self {
        Self {
            path,
            tables,
            snapshot: None,
            connection: None,
        }
    }

    /// The current revision. Every query gives the same answer until the revision changes.
    pub fn revision(&mut self) -> Result<Revision, Fault> {
        let snapshot = self.current_snapshot(TimeBudget::start())?;
        Ok(snapshot.revision())
    }

    /// Runs `query` on the last commit, and again if the owner overwrote its pages meanwhile.
    pub fn read<T>(
        &mut self,
        query: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let budget = TimeBudget::start();
        for _ in 0..MAX_ATTEMPTS {
            let snapshot = self.current_snapshot(budget)?;
            let answer = self.connect(&snapshot, budget).and_then(&query);
            if snapshot.is_intact() {
                return answer.map_err(to_fault);
            }
            self.snapshot = None;
        }
        Err(Fault::Shape("it is rewritten faster than it can be read"))
    }

    fn current_snapshot(&mut self, budget: TimeBudget) -> Result<Arc<DatabaseSnapshot>, Fault> {
        if let Some(snapshot) = &self.snapshot
            && snapshot.is_current()
        {
            return Ok(Arc::clone(snapshot));
        }
        let earlier = self.snapshot.take();
        let snapshot = Arc::new(DatabaseSnapshot::take(
            &self.path,
            earlier.as_deref(),
            budget,
        )?);
        let earlier_revision = earlier.map(|earlier| earlier.revision());
        if earlier_revision != Some(snapshot.revision()) {
            self.connection = None;
        }
        self.snapshot = Some(Arc::clone(&snapshot));
        Ok(snapshot)
    }

    /// Opens or reuses the connection, and has it interrupt a query once the budget is spent.
    fn connect(
        &mut self,
        snapshot: &Arc<DatabaseSnapshot>,
        budget: TimeBudget,
    ) -> rusqlite::Result<&Connection> {
        let connection = match self.connection.take() {
            Some(connection) => connection,
            None => restrict_to_tables(vfs::connect(snapshot.clone())?, self.tables)?,
        };
        let connection = self.connection.insert(connection);
        connection.progress_handler(STEPS_PER_TIME_CHECK, Some(move || budget.is_spent()))?;
        Ok(connection)
    }
}

/// Lets queries read `tables` and do nothing else. Views are turned off because the schema is
/// untrusted too: a view could give a table of credentials a harmless name.
fn restrict_to_tables(
    mut connection: Connection,
    tables: &'static [&'static str],
) -> rusqlite::Result<Connection> {
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MAX_VALUE_SIZE as i32)?;
    connection.authorizer(Some(move |context: AuthContext| match context.action {
        AuthAction::Select | AuthAction::Function { .. } => Authorization::Allow,
        AuthAction::Read { table_name, .. } if tables.contains(&table_name) => Authorization::Allow,
        _ => Authorization::Deny,
    }))?;
    Ok(connection)
}

/// Goes by the error's code alone, because SQLite's messages can quote the file.
fn to_fault(error: rusqlite::Error) -> Fault {
    match error.sqlite_error_code() {
        Some(ErrorCode::NotADatabase) => Fault::Shape("not an SQLite database"),
        Some(ErrorCode::DatabaseCorrupt) => Fault::Shape("the database is corrupt"),
        Some(ErrorCode::OperationInterrupted) => budget::TIMED_OUT,
        Some(ErrorCode::TooBig) => Fault::TooLarge {
            limit: MAX_VALUE_SIZE,
        },
        Some(ErrorCode::SystemIoFailure) => Fault::Io("input/output error".to_owned()),
        _ => Fault::Unrecognised,
    }
}
