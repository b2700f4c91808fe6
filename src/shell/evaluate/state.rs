//! The state of a shell, and the states in which a command may leave it.

use std::path::Path;
use std::rc::Rc;

use foldhash::HashMap;

use crate::shell::syntax::Command;
use crate::shell::value::{Location, Value};

/// After this many directories that the shell may be in, any more are unknown.
const MAX_DIRECTORIES: usize = 8;

/// A shell's state. A subshell works on a copy, which costs nothing until it is changed.
#[derive(Clone)]
pub struct Shell(Rc<State>);

#[derive(Clone)]
pub struct State {
    /// Each directory that the shell may be in. While a command is evaluated, there is just one.
    pub directories: Vec<Location>,
    pub previous: Location,
    pub pushed: Vec<Location>,
    /// A variable has one value, unless it is a list.
    pub variables: HashMap<String, Rc<[Value]>>,
    pub functions: HashMap<String, Rc<Command>>,
    /// `set -e` is on.
    pub exits_on_error: bool,
}

impl std::ops::Deref for Shell {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Shell {
    pub fn new(directory: &Path) -> Self {
        Self(Rc::new(State {
            directories: vec![Location::Known(directory.to_owned())],
            previous: Location::Unknown,
            pushed: Vec::new(),
            variables: HashMap::default(),
            functions: HashMap::default(),
            exits_on_error: false,
        }))
    }

    pub fn change(&mut self) -> &mut State {
        Rc::make_mut(&mut self.0)
    }

    pub fn directory(&self) -> &Location {
        &self.directories[0]
    }

    pub fn in_directory(mut self, directory: Location) -> Self {
        if self.directories != std::slice::from_ref(&directory) {
            self.change().directories = vec![directory];
        }
        self
    }

    pub fn set(&mut self, name: &str, values: Vec<Value>) {
        self.change()
            .variables
            .insert(name.to_owned(), values.into());
    }

    /// The state of a shell that is in one of these two states.
    fn merge(mut self, other: &Self) -> Self {
        if Rc::ptr_eq(&self.0, &other.0) {
            return self;
        }
        let state = self.change();
        for directory in &other.directories {
            let is_full = state.directories.len() >= MAX_DIRECTORIES;
            let directory = if is_full {
                &Location::Unknown
            } else {
                directory
            };
            if !state.directories.contains(directory) {
                state.directories.push(directory.clone());
            }
        }
        if state.previous != other.previous {
            state.previous = Location::Unknown;
        }
        for (name, values) in &mut state.variables {
            if other.variables.get(name) != Some(values) {
                *values = [Value::UNKNOWN].into();
            }
        }
        for name in other.variables.keys() {
            if !state.variables.contains_key(name) {
                state
                    .variables
                    .insert(name.clone(), [Value::UNKNOWN].into());
            }
        }
        state.functions.extend(other.functions.clone());
        state.exits_on_error &= other.exits_on_error;
        self
    }
}

/// Merges two states, of which each may be impossible.
pub fn merge(one: Option<Shell>, other: Option<Shell>) -> Option<Shell> {
    match (one, other) {
        (Some(one), Some(other)) => Some(one.merge(&other)),
        (one, other) => one.or(other),
    }
}

/// How a command may end. With neither state, the script doesn't go on after it.
#[derive(Default)]
pub struct Flow {
    pub success: Option<Shell>,
    pub failure: Option<Shell>,
}

impl Flow {
    /// `succeeds` is `None` if only running the command would tell.
    pub fn new(shell: Shell, succeeds: Option<bool>) -> Self {
        match succeeds {
            Some(true) => Self {
                success: Some(shell),
                failure: None,
            },
            Some(false) => Self {
                success: None,
                failure: Some(shell),
            },
            None => Self {
                success: Some(shell.clone()),
                failure: Some(shell),
            },
        }
    }

    pub fn succeeded(shell: Shell) -> Self {
        Self::new(shell, Some(true))
    }

    pub fn either(shell: Shell) -> Self {
        Self::new(shell, None)
    }

    /// Adds other ways in which the command may end.
    pub fn add(&mut self, other: Self) {
        self.success = merge(self.success.take(), other.success);
        self.failure = merge(self.failure.take(), other.failure);
    }

    /// The state after the command, however it has ended.
    pub fn afterwards(self) -> Option<Shell> {
        merge(self.success, self.failure)
    }
}
