//! What the caller is about to do: as it was written, and then with every path resolved.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::footprint::Footprint;
use super::git_command::{self, Mutation};
use crate::base::error::Error;
use crate::collect::PathResolver;
use crate::input::script::effect::Effects;
use crate::input::script::program::Unseen;
use crate::input::script::target::{Action, Target};
use crate::input::script::walk;
use crate::os::context::Context;
use crate::session::peers::{Reach, is_peer};
use crate::session::{Place, Session};

pub struct Plan {
    /// The caller's directory.
    pub cwd: PathBuf,
    paths: Vec<PathBuf>,
    /// The directory that the command starts in, and what it does.
    directory: PathBuf,
    targets: Vec<Target>,
    git: Vec<Mutation>,
}

pub struct Intent {
    pub here: Arc<Place>,
    pub writes: Footprint,
    /// The working trees that it is in or writes to, by their top.
    pub trees: HashMap<PathBuf, Arc<Place>>,
    pub git: Vec<GitChange>,
}

pub struct GitChange {
    pub subcommand: String,
    pub reach: Reach,
    pub place: Arc<Place>,
}

impl Plan {
    /// `directory` is where the command starts, relative to `cwd`.
    pub fn new(cwd: PathBuf, paths: &[PathBuf], command: &str, directory: &Path) -> Self {
        Self {
            paths: paths.to_vec(),
            directory: cwd.join(directory),
            targets: Effects::of(command, Path::new(""), walk::BUDGET, &mut Unseen)
                .writes()
                .cloned()
                .collect(),
            git: git_command::mutations(command),
            cwd,
        }
    }

    pub fn changes_nothing(&self) -> bool {
        self.paths.is_empty() && self.targets.is_empty() && self.git.is_empty()
    }

    pub fn resolve(&self, context: &Context) -> Result<Intent, Error> {
        let absolute = |from: &Path, path: &Path| {
            if path.starts_with("~") { context.absolute(path) } else { Ok(from.join(path)) }
        };
        let resolver = &mut PathResolver::default();
        let here = resolver.place(&self.cwd);
        let trees = HashMap::from([(here.tree().to_owned(), Arc::clone(&here))]);
        let mut intent = Intent { here, trees, writes: Footprint::default(), git: Vec::new() };
        for path in &self.paths {
            let real = resolver.resolve(&absolute(&self.cwd, path)?);
            intent.add_path(real, resolver);
        }
        for target in &self.targets {
            let is_pattern = target.is_pattern();
            let target = Target { path: absolute(&self.directory, &target.path)?, ..target.clone() };
            let real = resolver.resolve_target(&target);
            if is_pattern { intent.add_pattern(&real, resolver) } else { intent.add_path(real, resolver) }
        }
        for Mutation { subcommand, reach, directory, made } in &self.git {
            let place = resolver.place(&absolute(&self.directory, directory)?);
            let is_in_new_repository = match made {
                Some(top) => resolver.resolve(&absolute(&self.directory, top)?) != place.tree(),
                None => false,
            };
            if !is_in_new_repository {
                intent.git.push(GitChange { subcommand: subcommand.clone(), reach: *reach, place });
            }
        }
        Ok(intent)
    }
}

impl Intent {
    fn add_path(&mut self, path: PathBuf, resolver: &mut PathResolver) {
        self.add_tree(path.parent().unwrap_or(&path), resolver);
        self.writes.add(path);
    }

    fn add_pattern(&mut self, path: &Path, resolver: &mut PathResolver) {
        let directory = path
            .ancestors()
            .find(|ancestor| !Target::new(ancestor, Action::Edit).is_pattern())
            .unwrap_or(path);
        self.add_tree(directory, resolver);
        self.writes.add_pattern(path.to_owned());
    }

    fn add_tree(&mut self, directory: &Path, resolver: &mut PathResolver) {
        let place = resolver.place(directory);
        self.trees.insert(place.tree().to_owned(), place);
    }

    /// Whether the session works in a tree that is written to, or in a directory that would go as a whole.
    pub fn may_disturb(&self, session: &Session) -> bool {
        session.local.place.as_deref().is_some_and(|place| {
            (self.trees.contains_key(place.tree()) || self.writes.covers(place.tree()))
                && is_peer(session, place, Reach::Worktree)
        })
    }
}
