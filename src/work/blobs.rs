//! Reads files from commits, all through one git process.

use std::path::{Path, PathBuf};

use super::git::Git;
use crate::base::error::Error;
use crate::base::path::spelled;
use crate::base::text;
use crate::os::child_guard::ChildGuard;

pub struct BlobReader<'a> {
    git: Git<'a>,
    directory: PathBuf,
    child: ChildGuard,
}

impl<'a> BlobReader<'a> {
    pub fn start(git: Git<'a>, directory: &Path) -> Result<Self, Error> {
        Ok(Self {
            git,
            directory: directory.to_owned(),
            child: git.spawn(directory, "cat-file", &["--batch"])?,
        })
    }

    /// The file at `path`, from the top of the tree, in a commit. `None` if it is not there.
    pub fn read(&mut self, commit: &str, path: &Path) -> Result<Option<Vec<u8>>, Error> {
        let path = spelled(path);
        let name = [commit.as_bytes(), b":", path.as_os_str().as_encoded_bytes()].concat();
        // Git takes one name on each line.
        if name.contains(&b'\n') {
            return Ok(None);
        }
        self.child.write_input([&name, &b"\n"[..]].concat());

        self.wait_until(|output| output.contains(&b'\n'))?;
        let end = memchr::memchr(b'\n', &self.child.output).unwrap_or_default();
        let header: Vec<_> = self.child.output.drain(..=end).collect();
        let header = text::lossy(&header);
        // The answer is `ID KIND SIZE`, or the name and `missing`.
        let fields: Vec<_> = header.trim_end().split(' ').collect();
        let [_, kind, size] = fields[..] else {
            return Ok(None);
        };
        let Ok(size) = size.parse::<usize>() else {
            return Ok(None);
        };
        self.wait_until(|output| output.len() > size)?;
        let mut contents = std::mem::take(&mut self.child.output);
        contents.truncate(size);
        Ok((kind == "blob").then_some(contents))
    }

    fn wait_until(&mut self, has_come: impl Fn(&[u8]) -> bool) -> Result<(), Error> {
        while !has_come(&self.child.output) {
            if !self.child.wait_for_output(self.git.deadline) {
                self.git.finish(&mut self.child, &self.directory)?;
                return Err(Error::failure("git has stopped answering"));
            }
        }
        Ok(())
    }
}
