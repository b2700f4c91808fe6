//! Weeks of copies, on a clock and with a capacity of the test's own.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::{SignedDuration, Timestamp};

use super::copy::{self, Request, Wanted};
use super::journal::Journal;
use super::record::{Call, StoredPath, Tree};
use super::space::{Stored, choose_evictions};
use super::{Store, contents};
use crate::input::file::MIB;

const FILES: usize = 20;
const FORTNIGHT: SignedDuration = SignedDuration::from_hours(14 * 24);

fn copy_all(store: &Store, root: &Path) {
    let deadline = Instant::now() + Duration::from_secs(600);
    let wanted = |file: usize| Wanted {
        path: file.to_string().into(),
        intent: None,
        is_named: false,
        deadline,
    };
    let request = Request {
        tree: Tree {
            root: StoredPath::new(root),
            repository: None,
        },
        head: None,
        call: &Call::default(),
        files: (0..FILES).map(wanted).collect(),
    };
    assert!(copy::make(store, &request, deadline).missed.is_empty());
}

/// Changes a file and makes a copy twice an hour for 30 days. File 0 never changes. Returns the age
/// of the oldest version that can still be read.
fn use_for_a_month(capacity: u64) -> SignedDuration {
    let directory = tempfile::tempdir().unwrap();
    let root = directory.path();
    let mut random = fastrand::Rng::with_seed(1);
    let mut store = Store {
        folder: root.join("state"),
        keep: FORTNIGHT,
        capacity,
        now: Timestamp::now(),
        complaint: None,
    };
    for file in 0..FILES {
        fs::write(root.join(file.to_string()), format!("file {file}")).unwrap();
    }
    for round in 0..30 * 48 {
        let text = format!("round {round}\n").repeat(random.usize(1..3000));
        fs::write(root.join(random.usize(1..FILES).to_string()), text).unwrap();
        store.now += SignedDuration::from_mins(30);
        copy_all(&store, root);
        assert!(round % 10 != 0 || store.size() <= capacity);
    }

    let mut oldest = store.now;
    for version in Journal::of(&store, root).versions(Timestamp::MIN, &mut Vec::new()) {
        let name = version.file.sha256.unwrap();
        if version.next.is_none() {
            let present = fs::read(root.join(version.file.path.to_path())).unwrap();
            assert!(contents::load(&store, &name).unwrap() == present);
        } else if contents::path_of(&store, &name).exists() {
            contents::load(&store, &name).unwrap();
            oldest = oldest.min(version.last.time());
        }
    }
    store.now.duration_since(oldest)
}

#[test]
fn copies_go_after_a_fortnight_but_not_while_the_file_has_them() {
    let age = use_for_a_month(1000 * MIB);
    assert!(
        (age - FORTNIGHT).abs() <= SignedDuration::from_hours(2),
        "{age}"
    );
}

#[test]
fn a_full_folder_stays_under_its_capacity_and_keeps_the_newest() {
    let hours = use_for_a_month(4 * MIB).as_hours();
    assert!((24..7 * 24).contains(&hours), "{hours}");
}

#[test]
fn large_files_go_first_while_they_fill_half_of_the_folder() {
    let stored = |(second, mebibytes): (i64, u64)| Stored {
        path: PathBuf::from(second.to_string()),
        charge: mebibytes * MIB,
        last_used: Timestamp::from_second(second).unwrap(),
    };
    for (capacity, expected) in [(20, "2"), (100, "1")] {
        let files = [(3, 8), (2, 8), (1, 1)].map(stored).into();
        let chosen = choose_evictions(files, MIB, capacity * MIB);
        assert_eq!(
            Vec::from_iter(chosen.iter().map(|file| &file.path)),
            [Path::new(expected)]
        );
    }
}
