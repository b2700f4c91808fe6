//! A Qwen session's chat, `chats/<id>.jsonl`, with the files of its sub-agents in `subagents/<id>`.

use std::path::{Path, PathBuf};

use super::chat::FORMAT;
use crate::discover::Scan;
use crate::input::file;
use crate::transcript::{Transcript, with_subagents};

pub fn of(scan: &Scan, chat: &Path) -> impl Transcript + use<> {
    with_subagents(scan.log(chat, &FORMAT), |own, since| {
        own.siblings_since(subagent_files(own.path(), ".jsonl"), &FORMAT, since)
    })
}

pub fn subagent_records(chat: &Path) -> Vec<PathBuf> {
    subagent_files(chat, ".meta.json")
}

fn subagent_files(chat: &Path, ending: &str) -> Vec<PathBuf> {
    let Some((project, id)) = chat.ancestors().nth(2).zip(chat.file_stem()) else { return Vec::new() };
    file::children(&project.join("subagents").join(id), |name| name.ends_with(ending))
}
