//! What an evaluation carries along: its effects so far, the streams, and its limits.

use std::mem;
use std::rc::Rc;

use super::overlay::Overlay;
use super::state::Shell;
use crate::shell::effect::{Effect, Effects};
use crate::shell::machine::{Machine, Presence};
use crate::shell::value::{Location, Value};

/// What a command costs of the budget, however short it is.
pub const COMMAND_COST: usize = 256;
/// How deep commands, functions, runners and other shells are followed.
const MAX_DEPTH: usize = 64;

pub struct Evaluator<'m> {
    /// `None` for a command in a log.
    pub machine: Option<&'m mut dyn Machine>,
    pub files: Overlay,
    /// The standard input of the command at hand, if it is known.
    pub input: Option<Rc<str>>,
    /// What has been printed so far. `None` where nothing takes the output.
    pub printed: Option<Value>,
    /// A condition is being evaluated, in which a failure never ends the shell.
    pub is_condition: bool,
    /// The state in which `return` has left the function at hand.
    pub returned: Option<Shell>,
    /// The state in which `continue` or `break` has left this round of a loop.
    pub continued: Option<Shell>,
    effects: Effects,
    budget: usize,
    depth: usize,
}

impl<'m> Evaluator<'m> {
    pub fn new(machine: Option<&'m mut dyn Machine>, budget: usize) -> Self {
        Self {
            machine,
            files: Overlay::default(),
            input: None,
            printed: None,
            is_condition: false,
            returned: None,
            continued: None,
            effects: Effects::default(),
            budget,
            depth: 0,
        }
    }

    pub fn finish(mut self, is_whole: bool) -> Effects {
        self.effects.is_cut |= !is_whole;
        self.effects
    }

    pub fn add(&mut self, effects: impl IntoIterator<Item = Effect>) {
        for effect in effects {
            self.spend(match &effect {
                Effect::Text(edit) => edit.change.size() / 16,
                _ => 32,
            });
            self.files.take(&effect);
            self.effects.list.push(effect);
        }
    }

    /// Notes that a part of the script is too large to follow.
    pub fn cut(&mut self) {
        self.effects.is_cut = true;
    }

    /// Takes from the budget, and says whether the evaluation may go on.
    pub fn spend(&mut self, cost: usize) -> bool {
        self.budget = self.budget.saturating_sub(cost);
        if self.budget == 0 {
            self.cut();
        }
        self.budget > 0
    }

    /// Evaluates one more command, unless a limit has been reached.
    pub fn nested<T: Default>(&mut self, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth >= MAX_DEPTH || !self.spend(COMMAND_COST) {
            self.cut();
            return T::default();
        }
        self.depth += 1;
        let result = evaluate(self);
        self.depth -= 1;
        result
    }

    /// Evaluates something whose output is taken, or with `is_taken` false goes nowhere.
    pub fn capturing<T>(
        &mut self,
        is_taken: bool,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> (T, Value) {
        let outer = mem::replace(&mut self.printed, is_taken.then_some(Value::EMPTY));
        let result = evaluate(self);
        let printed = mem::replace(&mut self.printed, outer);
        (result, printed.unwrap_or(Value::UNKNOWN))
    }

    pub fn with_input<T>(
        &mut self,
        input: Option<Rc<str>>,
        evaluate: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = mem::replace(&mut self.input, input);
        let result = evaluate(self);
        self.input = outer;
        result
    }

    pub fn print(&mut self, output: &Value) {
        if self.spend(output.text().len() / 16)
            && let Some(printed) = &mut self.printed
        {
            printed.append(output);
        }
    }

    /// What is at a place when the script gets this far. `None` if that is not known.
    pub fn presence(&self, location: &Location) -> Option<Presence> {
        self.files
            .presence(location.known()?, self.machine.as_deref()?)
    }
}
