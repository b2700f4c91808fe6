//! A real SQLite writes, and the snapshot must agree with it.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};

use tempfile::TempDir;

use super::*;

struct Fixture {
    folder: TempDir,
    owner: Connection,
    database: Database,
}

impl Fixture {
    fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("a.db");
        let owner = Connection::open(&path).unwrap();
        let fixture = Self {
            folder,
            owner,
            database: Database::new(path, &["note", "alias"]),
        };
        fixture.write(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE note (text); CREATE TABLE credential (token); INSERT INTO note VALUES ('first');
             CREATE VIEW alias AS SELECT token AS text FROM credential",
        );
        fixture
    }

    fn write(&self, sql: &str) {
        self.owner.execute_batch(sql).unwrap();
    }

    fn ask(&mut self, sql: &str) -> Result<String, Fault> {
        self.database
            .read(|connection| connection.query_row(sql, [], |row| row.get(0)))
    }

    fn newest(&mut self) -> Result<String, Fault> {
        self.ask("SELECT text FROM note ORDER BY rowid DESC")
    }

    fn file(&self, name: &str) -> File {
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
    for (round, mode) in ["PASSIVE", "RESTART", "TRUNCATE"]
        .iter()
        .cycle()
        .take(30)
        .enumerate()
    {
        let text = round.to_string().repeat(round * 500 + 1);
        fixture.write(&format!("INSERT INTO note VALUES ('{text}')"));
        assert_eq!(fixture.newest().as_ref(), Ok(&text));
        if round % 2 == 0 {
            fixture.write(&format!("PRAGMA wal_checkpoint({mode})"));
            assert_eq!(fixture.newest(), Ok(text));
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
    assert!(fixture.file("a.db-wal").metadata().unwrap().len() > 500_000);
    assert_eq!(
        (fixture.database.revision(), fixture.newest()),
        (Ok(before), Ok("first".into()))
    );
    fixture.write("COMMIT");
    assert_ne!(fixture.database.revision(), Ok(before));
    assert_eq!(fixture.newest(), Ok("second".into()));
}

#[test]
fn a_torn_frame_ends_the_log() {
    let mut fixture = Fixture::new();
    fixture.write("INSERT INTO note VALUES ('torn')");
    let log = fixture.file("a.db-wal");
    overwrite(&log, log.metadata().unwrap().len() - 100, b"?");
    assert_eq!(fixture.newest(), Ok("first".into()));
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
        if attempts.replace(attempts.get() + 1) == 0 {
            owner
                .execute_batch("UPDATE note SET text = 'moved'; PRAGMA wal_checkpoint(TRUNCATE)")?;
        }
        connection.query_row("SELECT text FROM note", [], |row| row.get::<_, String>(0))
    });
    assert_eq!((answer, attempts.get()), (Ok("moved".into()), 2));
}

#[test]
fn a_closed_database_of_any_size_is_read_and_gains_no_file() {
    let mut fixture = Fixture::new();
    fixture.owner = Connection::open_in_memory().unwrap();
    fixture.file("a.db").set_len(8 << 30).unwrap();
    assert_eq!(fixture.newest(), Ok("first".into()));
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
        assert_eq!(fixture.ask(sql), Err(Fault::Unrecognised), "{sql}");
    }
}

#[test]
fn an_endless_query_is_stopped() {
    let mut fixture = Fixture::new();
    fixture.write(&"INSERT INTO note SELECT text FROM note;".repeat(12));
    assert_eq!(
        fixture.ask("SELECT max(a.text || b.text || c.text) FROM note a, note b, note c"),
        Err(budget::SPENT)
    );
    assert_eq!(fixture.newest(), Ok("first".into()));
}

#[test]
fn damage_is_named() {
    let mut fixture = Fixture::new();
    fixture.owner = Connection::open_in_memory().unwrap();
    let path = fixture.folder.path().join("a.db");
    overwrite(&fixture.file("a.db"), 4096, &[0xff; 4096]);
    assert_eq!(
        fixture.newest(),
        Err(Fault::Shape("the database is corrupt"))
    );
    fs::write(&path, "some other file ".repeat(99)).unwrap();
    assert_eq!(
        fixture.newest(),
        Err(Fault::Shape("not an SQLite database"))
    );
    fs::remove_file(&path).unwrap();
    assert_eq!(fixture.newest(), Err(Fault::Absent));
}
