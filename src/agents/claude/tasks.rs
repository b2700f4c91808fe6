//! Claude's newer tools for tasks, each call of which changes one task.

use crate::input::json::Object;
use crate::transcript::has;
use crate::transcript::tasks::{Task, TaskChange, TaskState};

/// Whether a line may have a call of a tool for tasks, its failure, or a result that tells of tasks.
pub fn may_be_in(line: &[u8]) -> bool {
    has!(line, r#""name":"T"#)
        || has!(line, r#""toolUseResult":{"task"#)
        || has!(line, r#""is_error":true"#)
}

/// The change that a call of `TaskUpdate` with these arguments asks for.
pub fn parse_update(arguments: &Object<'_>) -> Option<TaskChange> {
    let status = arguments.get("status").exact();
    Some(TaskChange::Update {
        id: arguments.get("taskId").string()?,
        title: arguments.get("subject").string(),
        state: status.as_deref().map(TaskState::parse),
    })
}

/// The change in a `toolUseResult`. Only the result of `TaskCreate` has the new task's id, and
/// that of `TaskList` also shows what teammates have done.
pub fn parse_result(result: &Object<'_>) -> Option<TaskChange> {
    if let Some(tasks) = Task::parse_list(result.get("tasks")) {
        return Some(TaskChange::Replace(tasks));
    }
    let task = result.get("task").object();
    // The results of `TaskGet` and `TaskOutput` have a `task` too.
    if !task.get("status").is_null() {
        return None;
    }
    Task::parse(&task).map(TaskChange::Add)
}
