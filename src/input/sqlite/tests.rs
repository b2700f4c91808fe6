//! In these tests a real SQLite writes a database, and the snapshot must agree with it.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use tempfile::TempDir;

use super::*;
use crate::os::System;

struct Fixture {
    folder: TempDir,
    owner: Connection,
    database: SqliteReader,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.db");
        let owner = Connection::open(&path).unwrap();
        let fixture = Self {
            folder,
            owner,
            database: SqliteReader::new(path, &["note", "alias"]),
        };
        fixture.write(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE note (text); CREATE TABLE credential (token);
             INSERT INTO note VALUES ('first');
             CREATE VIEW alias AS SELECT token AS text FROM credential",
        );
        fixture
    }

    fn write(&self, sql: &str) {
        self.owner.execute_batch(sql).unwrap();
    }

    /// The owner's last act is to move the log into the database, and to delete it.
    fn close_owner(&mut self) {
        self.owner = Connection::open_in_memory().unwrap();
    }

    fn query(&mut self, sql: &str) -> Result<String, Fault> {
        self.database
            .read(|connection| connection.query_row(sql, [], |row| row.get(0)))
    }

    fn newest_note(&mut self) -> Result<String, Fault> {
        self.query("SELECT text FROM note ORDER BY rowid DESC")
    }

    fn open_for_writing(&self, name: &str) -> File {
        File::options()
            .write(true)
            .open(self.folder.path().join(name))
            .unwrap()
    }
}

fn overwrite(mut file: &File, offset: u64, bytes: &[u8]) {
    file.seek(SeekFrom::Start(offset)).unwrap();
    file.write_all(bytes).unwrap();
}

#[test]
fn every_commit_is_seen_through_checkpoints_and_new_logs() {
    let mut fixture = Fixture::new();
    let modes = ["PASSIVE", "RESTART", "TRUNCATE"];
    for round in 0..30 {
        let mode = modes[round % modes.len()];
        let text = round.to_string().repeat(round * 500 + 1);
        fixture.write(&format!("INSERT INTO note VALUES ('{text}')"));
        assert_eq!(fixture.newest_note().as_ref(), Ok(&text));
        if round % 2 == 0 {
            fixture.write(&format!("PRAGMA wal_checkpoint({mode})"));
            assert_eq!(fixture.newest_note(), Ok(text));
        }
    }
}

#[test]
fn the_revision_moves_with_commits_alone() {
    let mut fixture = Fixture::new();
    let before = fixture.database.revision().unwrap();
    // A small cache spills the open transaction into the log.
    fixture.write(
        "PRAGMA cache_size = 1; BEGIN; INSERT INTO note VALUES (zeroblob(900000)), ('second')",
    );
    assert!(
        fixture
            .open_for_writing("a.db-wal")
            .metadata()
            .unwrap()
            .len()
            > 500_000
    );
    assert_eq!(fixture.database.revision(), Ok(before));
    assert_eq!(fixture.newest_note(), Ok("first".into()));
    fixture.write("COMMIT");
    assert_ne!(fixture.database.revision(), Ok(before));
    assert_eq!(fixture.newest_note(), Ok("second".into()));
}

#[test]
fn a_torn_frame_ends_the_log() {
    let mut fixture = Fixture::new();
    fixture.write("INSERT INTO note VALUES ('torn')");
    let log = fixture.open_for_writing("a.db-wal");
    overwrite(&log, log.metadata().unwrap().len() - 100, b"?");
    assert_eq!(fixture.newest_note(), Ok("first".into()));
}

#[test]
fn a_checkpoint_under_a_query_makes_it_start_over() {
    let Fixture {
        folder: _folder,
        owner,
        mut database,
    } = Fixture::new();
    let attempts = Cell::new(0);
    let answer = database.read(|connection| {
        attempts.set(attempts.get() + 1);
        if attempts.get() == 1 {
            owner
                .execute_batch("UPDATE note SET text = 'moved'; PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        connection.query_row("SELECT text FROM note", [], |row| row.get::<_, String>(0))
    });
    assert_eq!(answer, Ok("moved".into()));
    assert_eq!(attempts.get(), 2);
}

#[test]
fn a_closed_database_of_any_size_is_read_and_gains_no_file() {
    let mut fixture = Fixture::new();
    fixture.close_owner();
    fixture.open_for_writing("a.db").set_len(8 << 30).unwrap();
    assert_eq!(fixture.newest_note(), Ok("first".into()));
    assert_eq!(file::names(fixture.folder.path()).unwrap(), ["a.db"]);
}

#[test]
fn only_the_named_tables_can_be_read() {
    let mut fixture = Fixture::new();
    fixture.write("INSERT INTO credential VALUES ('secret')");
    for sql in [
        "SELECT token FROM credential",
        "SELECT text FROM alias",
        "SELECT (SELECT token FROM credential) FROM note",
        "DELETE FROM note RETURNING text",
    ] {
        assert_eq!(fixture.query(sql), Err(Fault::Unrecognised), "{sql}");
    }
}

#[test]
fn an_endless_query_is_stopped() {
    let mut fixture = Fixture::new();
    fixture.write(&"INSERT INTO note SELECT text FROM note;".repeat(12));
    assert_eq!(
        fixture.query("SELECT max(a.text || b.text || c.text) FROM note a, note b, note c"),
        Err(budget::TIMED_OUT)
    );
    assert_eq!(fixture.newest_note(), Ok("first".into()));
}

#[test]
fn damage_is_named() {
    let mut fixture = Fixture::new();
    fixture.close_owner();
    let path = fixture.folder.path().join("a.db");
    overwrite(&fixture.open_for_writing("a.db"), 4096, &[0xff; 4096]);
    assert_eq!(
        fixture.newest_note(),
        Err(Fault::Shape("the database is corrupt"))
    );
    fs::write(&path, "some other file ".repeat(99)).unwrap();
    assert_eq!(
        fixture.newest_note(),
        Err(Fault::Shape("not an SQLite database"))
    );
    // On Windows the writer keeps the file from going.
    if System::CURRENT != System::Windows {
        fs::remove_file(&path).unwrap();
        assert_eq!(fixture.newest_note(), Err(Fault::Absent));
    }
}
