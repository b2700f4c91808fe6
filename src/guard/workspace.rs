//! What the guard looks up while it checks one call: paths, sessions and git's status, each once.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use super::deadline::Deadlines;
use crate::base::error::Error;
use crate::base::time;
use crate::collect::PathResolver;
use crate::input::git::Worktree;
use crate::input::git_status::StatusEntry;
use crate::os::context::Context;
use crate::os::normal_form;
use crate::session::{self, Health, Order, Place, Query, Session, column};
use crate::work::activity::FileActivity;
use crate::work::attribution::Attribution;
use crate::work::files::{self, REACH};
use crate::work::git::Git;
use crate::work::worktrees;

/// The uncommitted and the ignored files of a tree, by their absolute paths.
pub type Status = Rc<BTreeMap<PathBuf, StatusEntry>>;

/// The running sessions, and later perhaps ended ones.
pub struct Company<'a> {
    pub attribution: Attribution<'a>,
    /// The caller's index among the sessions.
    pub caller: Option<usize>,
}

impl Company<'_> {
    pub fn sessions(&self) -> &[Session] {
        self.attribution.sessions()
    }

    pub fn caller(&self) -> Option<&Session> {
        self.sessions().get(self.caller?)
    }

    /// The running sessions other than the caller, each with its index.
    pub fn others(&self) -> impl Iterator<Item = (usize, &Session)> {
        let all = self.sessions().iter().enumerate();
        all.filter(|(_, session)| session.is_running() && !session.is_self)
    }

    /// What a session has done since a time. `None` if its log can't be read.
    pub fn activity(
        &self,
        context: &Context,
        session: &Session,
        since: jiff::Timestamp,
    ) -> Option<FileActivity> {
        let log = self.attribution.listing.transcripts.get(&session.key)?;
        FileActivity::read(context, session, log.as_ref(), since).ok()
    }
}

/// What a hook is told of its caller.
#[derive(Clone, Default)]
pub struct Caller {
    pub agent: &'static str,
    /// The caller's session, which its ancestors may not tell.
    pub session_id: Option<String>,
    /// The model chooses the hook's directory for each call, so no session need work there.
    pub chooses_cwd: bool,
}

pub struct Workspace<'a> {
    pub context: &'a Context,
    pub resolver: PathResolver,
    pub here: Arc<Place>,
    pub deadlines: Deadlines,
    pub caller: Caller,
    /// Why git could not say what is uncommitted somewhere.
    pub failure: Option<Error>,
    pub query: Query,
    git: Git<'a>,
    company: Option<Company<'a>>,
    statuses: HashMap<(PathBuf, Vec<OsString>), Option<Status>>,
    is_worked_in: HashMap<PathBuf, bool>,
}

impl<'a> Workspace<'a> {
    pub fn new(context: &'a Context, cwd: &Path, caller: Caller, deadlines: Deadlines) -> Self {
        let mut resolver = PathResolver::default();
        Self {
            context,
            here: resolver.place(cwd),
            resolver,
            deadlines,
            caller,
            failure: None,
            query: Query {
                columns: vec![column::NAME, column::STATUS],
                order: Some(Order::default()),
                ..Query::default()
            },
            git: Git::until(context, deadlines.looking),
            company: None,
            statuses: HashMap::new(),
            is_worked_in: HashMap::new(),
        }
    }

    /// A path of a command as an absolute one. Its links stay.
    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.context.resolve_from(Path::new("/"), path)
    }

    /// A path of a command as an absolute one without links.
    pub fn resolve(&mut self, path: &Path) -> PathBuf {
        self.resolver.resolve(&self.absolute(path))
    }

    pub fn is_late(&self) -> bool {
        Instant::now() > self.deadlines.looking
    }

    pub fn company(&mut self) -> &mut Company<'a> {
        let id = self.caller.session_id.as_deref();
        self.company.get_or_insert_with(|| {
            let mut attribution = Attribution::of_running(self.context, self.query.clone());
            let caller = mark_caller(&mut attribution.listing.sessions, id);
            end_replaced(&mut attribution.listing.sessions);
            Company {
                attribution,
                caller,
            }
        })
    }

    /// The sessions, if anything has needed them.
    pub fn known_company(&self) -> Option<&Company<'a>> {
        self.company.as_ref()
    }

    /// The working tree that a directory is in.
    pub fn tree(&mut self, directory: &Path) -> Option<Arc<Worktree>> {
        let tree = self.resolver.place(directory).worktree.clone()?;
        if tree.is_bare { None } else { Some(tree) }
    }

    /// Whether a tree holds the whole home directory. Its untracked files are everything that the
    /// user has, and count as outside git.
    pub fn holds_home(&mut self, tree: &Worktree) -> bool {
        let home = self
            .context
            .home
            .as_ref()
            .map(|home| self.resolver.resolve(home));
        home.is_some_and(|home| home.starts_with(&tree.root))
    }

    /// Runs git in a tree. `None` if that fails, or if no session works there: git runs the filters
    /// that a repository names, and the user has not yet agreed to anything in a strange one.
    pub fn ask<T>(
        &mut self,
        tree: &Worktree,
        question: impl FnOnce(Git<'a>) -> Result<T, Error>,
    ) -> Option<T> {
        if !self.is_worked_in(tree) {
            return None;
        }
        let answer = if self.is_late() {
            Err(Error::failure("there was no time left for git"))
        } else {
            question(self.git)
        };
        answer
            .map_err(|error| _ = self.failure.get_or_insert(error))
            .ok()
    }

    pub fn status(&mut self, tree: &Worktree) -> Option<Status> {
        self.status_of(tree, &tree.root, &[])
    }

    /// The files that some pathspecs match, as seen from `directory`.
    pub fn status_of(
        &mut self,
        tree: &Worktree,
        directory: &Path,
        pathspecs: &[String],
    ) -> Option<Status> {
        let directory = if pathspecs.is_empty() {
            &tree.root
        } else {
            directory
        };
        let question = (
            directory.to_owned(),
            Vec::from_iter(pathspecs.iter().map(OsString::from)),
        );
        if let Some(known) = self.statuses.get(&question) {
            return known.clone();
        }
        let holds_home = self.holds_home(tree);
        let status = self.ask(tree, |git| {
            if holds_home {
                files::tracked_status(git, directory, &question.1)
            } else {
                files::status(git, directory, &question.1)
            }
        });
        let by_path = |entry: StatusEntry| (normal_form(tree.root.join(&entry.path)), entry);
        let status =
            status.map(|status| Rc::new(status.entries.into_iter().map(by_path).collect()));
        self.statuses.insert(question, status.clone());
        status
    }

    /// The working trees of the caller's repository, and those that sessions run in.
    pub fn known_trees(&mut self) -> Vec<Arc<Worktree>> {
        let places = self
            .company()
            .sessions()
            .iter()
            .filter_map(|session| session.local.place.as_ref());
        let mut trees: Vec<_> = places.filter_map(|place| place.worktree.clone()).collect();
        if let Some(own) = self.here.worktree.clone() {
            trees.extend(self.linked_trees(&own));
            trees.push(own);
        }
        trees.retain(|tree| !tree.is_bare);
        trees
    }

    /// The trees that `git worktree add` has made for a repository.
    pub fn linked_trees(&mut self, tree: &Worktree) -> Vec<Arc<Worktree>> {
        if !tree.common_dir.join("worktrees").exists() {
            return Vec::new();
        }
        let listed = self
            .ask(tree, |git| worktrees::list(git, tree))
            .unwrap_or_default();
        let linked = listed.into_iter().filter(|listed| !listed.is_main);
        linked
            .filter_map(|listed| listed.worktree.map(Arc::new))
            .collect()
    }

    fn is_worked_in(&mut self, tree: &Worktree) -> bool {
        if let Some(known) = self.is_worked_in.get(&tree.root) {
            return *known;
        }
        let is_worked_in = self.is_callers(tree) || self.is_any_sessions(tree);
        self.is_worked_in.insert(tree.root.clone(), is_worked_in);
        is_worked_in
    }

    fn is_callers(&mut self, tree: &Worktree) -> bool {
        is_related(&self.here, tree)
            && (!self.caller.chooses_cwd || self.company().caller.is_none())
    }

    /// A session works where it runs, and wherever it has already written a file or run a program.
    fn is_any_sessions(&mut self, tree: &Worktree) -> bool {
        let context = self.context;
        let company = self.company();
        let mut places = company
            .sessions()
            .iter()
            .filter_map(|session| session.local.place.as_ref());
        if places.any(|place| is_related(place, tree)) {
            return true;
        }
        let since = time::before(company.attribution.listing.now, REACH);
        let others = company.others().map(|(_, session)| session);
        for session in company.caller().into_iter().chain(others) {
            let activity = company
                .activity(context, session, since)
                .unwrap_or_default();
            let mut places = activity.places();
            places.extend(activity.git_directories.iter().map(PathBuf::as_path));
            if places.iter().any(|place| place.starts_with(&tree.root)) {
                return true;
            }
        }
        false
    }
}

/// Whether a tree is of a place's repository, or is one of its submodules.
fn is_related(place: &Place, tree: &Worktree) -> bool {
    let own = place.worktree.as_ref();
    own.is_some_and(|own| tree.common_dir.starts_with(&own.common_dir))
}

/// A session that its user has left counts as ended, or it would stop the one that follows it.
/// A sub-agent that is still at work keeps it running.
fn end_replaced(sessions: &mut [Session]) {
    for session in sessions {
        if session.local.is_replaced && session.status == session::Status::Idle && !session.is_self
        {
            session.health = Health::Dead;
        }
    }
}

/// Of two sessions with the caller's id, only the ancestry can tell which calls.
fn mark_caller(sessions: &mut [Session], id: Option<&str>) -> Option<usize> {
    let mut caller = None;
    let mut best = (false, false);
    for (index, session) in sessions.iter_mut().enumerate() {
        let rank = (id.is_some_and(|id| session.has_id(id)), session.is_self);
        if rank > best {
            (best, caller) = (rank, Some(index));
        }
        session.is_self = false;
    }
    sessions[caller?].is_self = true;
    caller
}
