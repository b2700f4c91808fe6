//! opencode's processes, and the log that they share.

use std::path::PathBuf;

use jiff::Timestamp;
use rusqlite::Connection;

use super::{StandIn, Value, World, ago, append, json};

/// `opencode ARGUMENTS`, which has logged nothing yet.
pub fn start(world: &World, arguments: &str) -> StandIn {
    world.directory(".local/share/opencode");
    world.program("opencode", &format!("opencode {arguments}"))
}

pub fn log_path(world: &World) -> PathBuf {
    world
        .directory(".local/share/opencode/log")
        .join("opencode.log")
}

/// Logs the start of a run in `shop`. It is a process's own if it began when that started.
pub fn begin(world: &World, run: &str, began: Timestamp) {
    let fields = format!(
        "run={run} message=\"creating instance\" directory={}",
        world.shop.display()
    );
    append(
        &log_path(world),
        format!("timestamp={began:.3} level=INFO {fields}\n"),
    );
}

/// Logs a line with these `key=value` fields.
pub fn log(world: &World, fields: &str) {
    append(
        &log_path(world),
        format!("timestamp={:.3} level=INFO {fields}\n", Timestamp::now()),
    );
}

/// opencode's database, held open as opencode holds it, so that its rows are in the write-ahead log.
pub struct Database {
    pub path: PathBuf,
    pub connection: Connection,
}

impl Database {
    /// With one session, `ses_a`.
    pub fn new(world: &World, title: &str) -> Self {
        let database = Self::of(world, "opencode");
        database.session("ses_a", title);
        database
    }

    /// An empty one, of opencode or of its fork.
    pub fn of(world: &World, agent: &str) -> Self {
        let path = world
            .directory(&format!(".local/share/{agent}"))
            .join(format!("{agent}.db"));
        let database = Self {
            connection: Connection::open(&path).unwrap(),
            path,
        };
        let (shop, now) = (world.shop.display(), ago(0));
        let schema = format!("
            PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE session (id TEXT PRIMARY KEY, title, model, revert, tokens_input DEFAULT 900,
                tokens_output DEFAULT 90, tokens_reasoning DEFAULT 0, tokens_cache_read DEFAULT 9, tokens_cache_write DEFAULT 0,
                parent_id, version, directory DEFAULT '{shop}', time_created DEFAULT {now}, time_updated DEFAULT {now});
            CREATE TABLE message (id TEXT PRIMARY KEY, session_id, time_created, data);
            CREATE INDEX message_order ON message (session_id, time_created, id);
            CREATE TABLE part (id TEXT PRIMARY KEY, message_id, data);
            CREATE INDEX part_order ON part (message_id, id);");
        database.connection.execute_batch(&schema).unwrap();
        database
    }

    pub fn session(&self, id: &str, title: &str) {
        let model = json!({"providerID": "local", "id": "big"}).to_string();
        self.connection
            .execute(
                "INSERT INTO session (id, title, model) VALUES (?, ?, ?)",
                [id, title, &model],
            )
            .unwrap();
    }

    /// Adds a session's message of this number, or replaces it.
    pub fn message(&self, session: &str, number: u8, data: Value, parts: &[Value]) {
        let id = format!("msg_{number:03}");
        let transaction = self.connection.unchecked_transaction().unwrap();
        transaction
            .execute(
                "REPLACE INTO message VALUES (?, ?, ?, ?)",
                (&id, session, number, data.to_string()),
            )
            .unwrap();
        transaction
            .execute("DELETE FROM part WHERE message_id = ?", [&id])
            .unwrap();
        for (index, part) in parts.iter().enumerate() {
            transaction
                .execute(
                    "INSERT INTO part VALUES (?, ?, ?)",
                    (format!("{id}_{index}"), &id, part.to_string()),
                )
                .unwrap();
        }
        transaction
            .execute(
                "UPDATE session SET time_updated = ? WHERE id = ?",
                (ago(0), session),
            )
            .unwrap();
        transaction.commit().unwrap();
    }
}
