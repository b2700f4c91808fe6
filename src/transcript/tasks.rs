//! The list of tasks that a model keeps for itself.

use crate::base::text;
use crate::input::json::{Json, Object};

/// The names that agents give a task's text.
const TITLE_NAMES: [&str; 5] = ["subject", "content", "title", "step", "description"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskState {
    Pending,
    InProgress,
    Done,
    /// The task has been cancelled or deleted, and counts no more.
    Dropped,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub id: Option<String>,
    /// Not safe to show.
    pub title: String,
    pub state: TaskState,
}

#[derive(Clone, Debug)]
pub enum TaskChange {
    /// The whole list.
    Replace(Vec<Task>),
    Add(Task),
    Update {
        id: String,
        title: Option<String>,
        state: Option<TaskState>,
    },
}

/// How far a list has come.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaskProgress {
    /// The task in progress, or else the next one. Safe to show.
    pub current: Option<String>,
    pub done: i64,
    pub total: i64,
}

impl TaskState {
    pub fn parse(word: &str) -> Self {
        match word {
            "in_progress" => Self::InProgress,
            "completed" | "done" => Self::Done,
            "cancelled" | "deleted" => Self::Dropped,
            _ => Self::Pending,
        }
    }

    fn mark(self) -> char {
        match self {
            Self::Pending => '☐',
            Self::InProgress => '▸',
            Self::Done => '✓',
            Self::Dropped => '✗',
        }
    }
}

impl Task {
    pub fn new(title: String, status: &str) -> Self {
        Self {
            id: None,
            title,
            state: TaskState::parse(status),
        }
    }

    pub fn parse(item: &Object<'_>) -> Option<Self> {
        let title = TITLE_NAMES
            .iter()
            .find_map(|name| item.get(name).string())?;
        Some(Self {
            id: item.get("id").string(),
            ..Self::new(title, &item.get("status").exact().unwrap_or_default())
        })
    }

    /// `None` unless each item of the array is a task.
    pub fn parse_list(items: Json<'_>) -> Option<Vec<Self>> {
        let items = items.items()?.into_iter();
        items.map(|item| Self::parse(&item.object())).collect()
    }
}

impl TaskChange {
    /// Whether no older change matters. A numbered list begins with its first task.
    pub fn is_beginning(&self) -> bool {
        match self {
            Self::Replace(_) => true,
            Self::Add(task) => task.id.as_deref() == Some("1"),
            Self::Update { .. } => false,
        }
    }
}

/// A list as one text, such as `✓ read  ▸ fix  ☐ test`.
pub fn describe(tasks: &[Task]) -> String {
    let items = tasks
        .iter()
        .map(|task| format!("{} {}", task.state.mark(), task.title));
    items.collect::<Vec<_>>().join("  ")
}

/// Plays the changes, oldest first. `None` if they leave no task.
pub fn progress<'a>(changes: impl Iterator<Item = &'a TaskChange>) -> Option<TaskProgress> {
    let mut tasks = Vec::new();
    for change in changes {
        apply(&mut tasks, change);
    }
    TaskProgress::of(&tasks)
}

fn apply(tasks: &mut Vec<Task>, change: &TaskChange) {
    match change {
        TaskChange::Replace(list) => tasks.clone_from(list),
        TaskChange::Add(task) => {
            // An agent clears a list once all of it is done.
            if !tasks.iter().rev().any(is_open) {
                tasks.clear();
            }
            tasks.push(task.clone());
        }
        TaskChange::Update { id, title, state } => {
            if let Some(task) = tasks.iter_mut().rfind(|task| task.id.as_ref() == Some(id)) {
                task.state = state.unwrap_or(task.state);
                if let Some(title) = title {
                    task.title.clone_from(title);
                }
            }
        }
    }
}

fn is_open(task: &Task) -> bool {
    matches!(task.state, TaskState::Pending | TaskState::InProgress)
}

impl TaskProgress {
    pub fn of(tasks: &[Task]) -> Option<Self> {
        let in_state = |state| tasks.iter().filter(move |task| task.state == state);
        let total = tasks.len() - in_state(TaskState::Dropped).count();
        if total == 0 {
            return None;
        }
        let current = in_state(TaskState::InProgress)
            .chain(in_state(TaskState::Pending))
            .next();
        Some(Self {
            current: current.and_then(|task| text::clean_prose(&task.title)),
            done: in_state(TaskState::Done).count() as i64,
            total: total as i64,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(id: &str) -> TaskChange {
        TaskChange::Add(Task {
            id: Some(id.into()),
            ..Task::new(format!("task {id}"), "pending")
        })
    }

    fn set(id: &str, status: &str) -> TaskChange {
        TaskChange::Update {
            id: id.into(),
            title: None,
            state: Some(TaskState::parse(status)),
        }
    }

    #[test]
    fn the_changes_add_up_to_a_list() {
        for (changes, expected) in [
            (
                vec![add("1"), add("2"), set("1", "completed")],
                (Some("task 2"), 1, 2),
            ),
            (
                vec![add("1"), add("2"), set("2", "in_progress")],
                (Some("task 2"), 0, 2),
            ),
            (
                vec![add("1"), add("2"), set("1", "deleted"), set("2", "done")],
                (None, 1, 1),
            ),
            (
                vec![add("1"), set("1", "completed"), add("2")],
                (Some("task 2"), 0, 1),
            ),
        ] {
            let found = progress(changes.iter()).unwrap();
            assert_eq!(
                (found.current.as_deref(), found.done, found.total),
                expected
            );
        }
        assert_eq!(progress([set("1", "completed")].iter()), None);
    }
}
