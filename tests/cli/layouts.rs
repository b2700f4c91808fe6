//! Real git decides which repository, working tree and branch a directory has, in every layout.

use std::path::{Path, PathBuf};

use crate::world::*;

struct Layout {
    name: &'static str,
    /// Makes the layout in an empty directory, beside the repository `origin`.
    script: &'static str,
    /// The directories to look from.
    directories: &'static [&'static str],
}

// A reftable needs git 2.45, so `tests/e2e/test_reftable.py` has that layout, with a pinned git.
const LAYOUTS: &[Layout] = &[
    Layout {
        name: "plain",
        script: "git clone -q ../origin r; mkdir -p r/a/b",
        directories: &["r", "r/a/b", "."],
    },
    Layout {
        name: "unborn",
        script: "git init -q r",
        directories: &["r"],
    },
    Layout {
        name: "detached",
        script: "git clone -q ../origin r; git -C r switch -qd",
        directories: &["r"],
    },
    Layout {
        name: "sha256",
        script: "git init -q --object-format=sha256 r
                 git -C r commit -qm x --allow-empty
                 git -C r switch -qd",
        directories: &["r"],
    },
    Layout {
        name: "packed",
        script: "git clone -q ../origin r; git -C r pack-refs --all",
        directories: &["r"],
    },
    Layout {
        name: "nested",
        script: "git init -q r; git init -q r/in",
        directories: &["r", "r/in"],
    },
    Layout {
        name: "linked",
        script: "git clone -q ../origin r
                 git -C r worktree add -q ../w
                 git -C r worktree add -q in/v",
        directories: &["r", "w", "r/in/v"],
    },
    Layout {
        name: "relative",
        script: "git clone -q ../origin r
                 git -C r worktree add -q ../w
                 echo gitdir: ../r/.git/worktrees/w >w/.git",
        directories: &["r", "w"],
    },
    Layout {
        name: "pruned",
        script: "git clone -q ../origin r; git -C r worktree add -q w; rm -r r/.git/worktrees",
        directories: &["r/w"],
    },
    Layout {
        name: "separate",
        script: "git clone -q --separate-git-dir store ../origin r
                 git -C r worktree add -q ../w",
        directories: &["r", "w"],
    },
    Layout {
        name: "bare",
        script: "git clone -q --bare ../origin r.git; git -C r.git worktree add -q ../w",
        directories: &["r.git", "r.git/refs", "w"],
    },
    Layout {
        name: "bare-unnamed",
        script: "git init -q r; git clone -q --bare ../origin r/store",
        directories: &["r/store", "r"],
    },
    Layout {
        name: "bare-hidden",
        script: "git clone -q --bare ../origin r/.bare
                 echo gitdir: .bare >r/.git
                 git -C r worktree add -q w",
        directories: &["r", "r/w"],
    },
    Layout {
        name: "bare-dot-git",
        script: "git clone -q --bare ../origin r/.git; git -C r worktree add -q w",
        directories: &["r", "r/w"],
    },
    Layout {
        name: "submodule",
        script: "git init -q r
                 git -C r submodule -q add ~/layouts/origin s
                 git -C r/s worktree add -q ../../w",
        directories: &["r", "r/s", "w"],
    },
    Layout {
        name: "deinit",
        script: "git init -q r
                 git -C r submodule -q add ~/layouts/origin s
                 git -C r submodule -q deinit -f s",
        directories: &["r/s"],
    },
    Layout {
        name: "core-worktree",
        script: "git init -q r/meta; git -C r/meta config core.worktree ../..",
        directories: &["r/meta"],
    },
    Layout {
        name: "worktree-config",
        script: "git init -q r/m
                 cd r/m
                 git config extensions.worktreeConfig on
                 git config --worktree core.worktree ../..",
        directories: &["r/m"],
    },
    Layout {
        name: "symlink",
        script: "git clone -q ../origin r
                 mv r/.git s
                 ln -s ../s r/.git
                 git -C r worktree add -q ../w",
        directories: &["r", "w"],
    },
    Layout {
        name: "symlinked-head",
        script: "git clone -q ../origin r; ln -sf refs/heads/main r/.git/HEAD",
        directories: &["r"],
    },
    Layout {
        name: "shared-store",
        script: "git clone -q ../origin r
                 mv r/.git/objects o
                 ln -s ../../o r/.git/objects
                 ln -s r link",
        directories: &["r", "link"],
    },
    Layout {
        name: "stray-empty",
        script: "git init -q r; mkdir -p r/a/.git alone/.git",
        directories: &["r/a", "alone"],
    },
    Layout {
        name: "stray-head",
        script: "git init -q r; mkdir -p r/a/.git; cp r/.git/HEAD r/a/.git; cp r/.git/HEAD r/a",
        directories: &["r/a"],
    },
    Layout {
        name: "stray-bad-head",
        script: "git init -q r; git init -q r/a; echo nonsense >r/a/.git/HEAD",
        directories: &["r/a"],
    },
    Layout {
        name: "stray-no-refs",
        script: "git init -q r; git init -q r/a; rm -r r/a/.git/refs",
        directories: &["r/a"],
    },
    Layout {
        name: "stray-file",
        script: "git init -q r; mkdir r/a r/b; touch r/a/.git; echo nonsense >r/b/.git",
        directories: &["r/a", "r/b"],
    },
    Layout {
        name: "stray-link",
        script: "git init -q r; mkdir r/a; ln -s nowhere r/a/.git",
        directories: &["r/a"],
    },
    Layout {
        name: "stray-fifo",
        script: "git init -q r; mkdir r/a; mkfifo r/a/.git",
        directories: &["r/a"],
    },
];

/// A directory in which a session runs.
struct Place {
    /// The session's name.
    name: String,
    directory: PathBuf,
    /// The git directory that all working trees of its repository share.
    common_dir: Option<PathBuf>,
    _session: Claude,
}

/// What git prints in `directory`, if it succeeds.
fn git(world: &World, directory: &Path, arguments: &str) -> Option<String> {
    let mut command = world.command("git");
    command.current_dir(directory).args(arguments.split(' '));
    let outcome = Outcome::from(command.output().unwrap());
    if outcome.code == 0 {
        Some(outcome.stdout.trim().to_owned())
    } else {
        None
    }
}

fn run_in(world: &World, directory: &Path, arguments: &str) -> Outcome {
    world.sh(&format!(
        "cd '{}' && exec $SQ {arguments}",
        directory.display()
    ))
}

/// Makes every layout, and starts a session in each of its directories.
fn make_places(world: &World) -> Vec<Place> {
    world.by_hand("git clone -q . ~/layouts/origin");
    let mut places = Vec::new();
    for layout in LAYOUTS {
        let root = world.directory(&format!("layouts/{}", layout.name));
        world.by_hand(&format!("cd '{}'; {}", root.display(), layout.script));
        for relative in layout.directories {
            let name = format!("{}/{relative}", layout.name);
            let directory: PathBuf = root.join(relative).components().collect();
            let common_dir = git(world, &directory, "rev-parse --git-common-dir")
                .map(|path| directory.join(path).canonicalize().unwrap());
            places.push(Place {
                _session: world.claude(&name, json!({"cwd": directory})),
                name,
                directory,
                common_dir,
            });
        }
    }
    places
}

fn check_row(world: &World, place: &Place, row: &Value) {
    let worktree = git(world, &place.directory, "rev-parse --show-toplevel");
    let branch = git(world, &place.directory, "symbolic-ref --short -q HEAD");
    assert_has(row, json!({"worktree": worktree, "branch": branch}));
    assert_eq!(row["repo"].is_null(), place.common_dir.is_none(), "{row:#}");
}

/// The peers are the sessions of the same repository, or outside git those of the same directory.
fn check_peers(world: &World, place: &Place, places: &[Place]) {
    let is_peer = |other: &&Place| match place.common_dir {
        Some(_) => other.common_dir == place.common_dir,
        None => other.directory == place.directory,
    };
    let peers = places.iter().filter(is_peer);
    let mut expected: Vec<_> = peers.map(|peer| peer.name.clone()).collect();
    expected.sort();

    let listing = run_in(world, &place.directory, "peers --repo --json").exits(0);
    let mut listed = column(&listing.rows(), "name");
    listed.sort();
    assert_eq!(listed, expected, "the peers of {}", place.name);
}

fn check_head(world: &World, place: &Place) {
    let guard = run_in(world, &place.directory, "guard --json --head 0000000").exits(0);
    let is_right = match git(world, &place.directory, "rev-parse --verify -q HEAD") {
        Some(head) => guard.stdout.contains(&head[..12]),
        None => guard.stderr.contains("not checked"),
    };
    assert!(is_right, "the HEAD of {}: {guard:#?}", place.name);
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn each_directory_is_where_git_says() {
    let world = World::with_commit(&["file"]);
    let places = make_places(&world);
    let rows = world.rows("");
    for place in &places {
        let row = rows.iter().find(|row| row["name"] == place.name).unwrap();
        check_row(&world, place, row);
        check_peers(&world, place, &places);
        check_head(&world, place);
    }
}

#[test]
#[cfg_attr(windows, ignore = "needs a Unix program")]
fn a_worktree_belongs_to_the_project_of_its_repository_or_submodule() {
    let world = World::with_commit(&["file"]);
    world.by_hand(
        "git worktree add -q ../fix -b fix/login
         git init -q -b trunk ../lib
         git -C ../lib commit -q --allow-empty -m start
         git submodule -q add ../lib
         git -C lib worktree add -q --detach ../../lib-fix",
    );
    for (directory, project, repo, branch) in [
        ("fix", "shop", "shop", Some("fix/login")),
        ("shop/lib", "lib", "shop/lib", Some("trunk")),
        ("lib-fix", "lib", "shop/lib", None),
    ] {
        let session = world.claude("cart", json!({"cwd": world.home.join(directory)}));
        assert_has(
            &world.only_row(),
            json!({"project": project, "repo": world.home.join(repo), "branch": branch}),
        );
        std::fs::remove_file(session.path).unwrap();
    }
}
