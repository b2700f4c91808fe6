//! The handle to one of opencode's databases, which have the conversations.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rusqlite::{Connection, Params, Row};

use super::window::ModelChoice;
use crate::base::parallel::lock;
use crate::input::Fault;
use crate::input::sqlite::{self, Revision};
use crate::session::Fields;
use crate::transcript::LogSummary;

/// No other table may be read, since some hold credentials.
const TABLES: &[&str] = &[
    "session",
    "message",
    "part",
    "todo",
    "session_v2",
    "session_message",
];

/// Messages are read this many to a query, so that no session is too long for the time limit.
pub const MESSAGES_PER_QUERY: usize = 16;

/// The databases that are in use, by their paths.
#[derive(Default)]
pub struct DatabaseCache(Mutex<HashMap<PathBuf, Arc<OpencodeDatabase>>>);

impl DatabaseCache {
    pub fn get(&self, path: &Path) -> Arc<OpencodeDatabase> {
        let mut databases = lock(&self.0);
        let database = databases
            .entry(path.to_owned())
            .or_insert_with(|| Arc::new(OpencodeDatabase::new(path)));
        Arc::clone(database)
    }

    pub fn keep_only(&self, paths: &HashSet<&Path>) {
        lock(&self.0).retain(|path, _| paths.contains(path.as_path()));
    }
}

/// A database, which is opened by its first query.
pub struct OpencodeDatabase {
    pub path: PathBuf,
    state: Mutex<DatabaseState>,
}

struct DatabaseState {
    file: sqlite::SqliteReader,
    /// The revision of the file that the `summaries` were read from.
    revision: Option<Revision>,
    /// The summaries by the id of their session and the fields that were wanted.
    summaries: HashMap<(String, Fields), Result<StoredSummary, Fault>>,
}

/// Where a session stands, by the database.
#[derive(Clone)]
pub struct StoredSummary {
    pub summary: LogSummary,
    pub model: Option<ModelChoice>,
}

impl OpencodeDatabase {
    pub fn new(path: &Path) -> Self {
        let state = DatabaseState {
            file: sqlite::SqliteReader::new(path.to_owned(), TABLES),
            revision: None,
            summaries: HashMap::new(),
        };
        Self {
            path: path.to_owned(),
            state: Mutex::new(state),
        }
    }

    pub fn query<T>(&self, query: impl Fn(&Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        lock(&self.state).file.read(query)
    }

    /// Runs one statement, and parses all its rows.
    pub fn query_rows<T>(
        &self,
        sql: &str,
        parameters: impl Params + Copy,
        parse: impl Fn(&Row) -> T,
    ) -> Result<Vec<T>, Fault> {
        self.query(|connection| select_all(connection, sql, parameters, &parse))
    }

    /// Returns what `read` gives for a session, and runs that again only once the database has
    /// changed. `read` gives `None` if there is no such session, which is [`Fault::Absent`].
    pub fn cached_summary(
        &self,
        id: &str,
        fields: Fields,
        read: impl Fn(&Connection) -> rusqlite::Result<Option<StoredSummary>>,
    ) -> Result<StoredSummary, Fault> {
        let state = &mut *lock(&self.state);
        let revision = Some(state.file.revision()?);
        if state.revision != revision {
            state.revision = revision;
            state.summaries.clear();
        }
        state
            .summaries
            .entry((id.to_owned(), fields))
            .or_insert_with(|| state.file.read(read)?.ok_or(Fault::Absent))
            .clone()
    }
}

/// Runs one statement within a query, and parses all its rows.
pub fn select_all<T>(
    connection: &Connection,
    sql: &str,
    parameters: impl Params,
    parse: impl Fn(&Row) -> T,
) -> rusqlite::Result<Vec<T>> {
    let mut statement = connection.prepare(sql)?;
    let rows = statement.query_map(parameters, |row| Ok(parse(row)))?;
    rows.collect()
}
