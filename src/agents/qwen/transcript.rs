//! A Qwen session's chat, `chats/<id>.jsonl`, with the files of its sub-agents in `subagents/<id>`.

use std::path::{Path, PathBuf};

use super::chat::FORMAT;
use crate::discover::Scan;
use crate::input::{Fault, file};
use crate::transcript::{Transcript, with_subagents};

pub fn of(scan: &Scan, chat: &Path) -> impl Transcript + use<> {
    with_subagents(scan.log(chat, &FORMAT), |own, since| {
        Ok(own.siblings_since(subagent_files(own.path(), ".jsonl")?, &FORMAT, since))
    })
}

pub fn subagent_records(chat: &Path) -> Result<Vec<PathBuf>, Fault> {
    subagent_files(chat, ".meta.json")
}

fn subagent_files(chat: &Path, ending: &str) -> Result<Vec<PathBuf>, Fault> {
    let Some((project, id)) = chat.ancestors().nth(2).zip(chat.file_stem()) else {
        return Ok(Vec::new());
    };
    file::children(&project.join("subagents").join(id), |name| {
        name.ends_with(ending)
    })
}
