//! Real git, and sessions that really do what they log.

use std::time::Duration;

use super::*;

/// Lets the kernel's clock for files move on, so that what follows is told from what came before.
fn tick() {
    std::thread::sleep(Duration::from_millis(25));
}

/// Git can commit and add a local submodule, and starts nothing in the background.
const GIT_CONFIG: &str = r#"
[user]
name = t
email = t@example.invalid
[init]
defaultBranch = main
[protocol "file"]
allow = always
[gc]
auto = 0
[maintenance]
auto = false
"#;

impl World {
    pub fn configure_git(&self) {
        self.write(".gitconfig", GIT_CONFIG);
    }

    /// `shop` has these files in a commit of an hour ago.
    pub fn with_commit(files: &[&str]) -> Self {
        let world = Self::new();
        world.configure_git();
        for path in files {
            world.write(&format!("shop/{path}"), "old\n");
        }
        world.by_hand(&format!(
            "git init -q; git add -A; GIT_COMMITTER_DATE='{} +0000' git commit -qm first",
            ago(3600) / 1000
        ));
        world
    }

    #[track_caller]
    pub fn by_hand(&self, script: &str) {
        self.sh(&format!("set -e; {script}")).exits(0);
        tick();
    }
}

impl Talk<'_> {
    /// Adds a line to a file with its write tool.
    pub fn write(&mut self, relative: &str) -> &mut Self {
        let path = self.world.shop.join(relative);
        self.log(Step::Call(Tool::Write(&path)));
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        append(&path, format!("by {}\n", self.agent));
        self.log(Step::Result(Tool::Write(&path), true));
        tick();
        self
    }

    pub fn run(&mut self, command: &str) -> &mut Self {
        self.log(Step::Call(Tool::Shell(command)));
        let succeeded = self.world.sh(command).code == 0;
        self.log(Step::Result(Tool::Shell(command), succeeded));
        tick();
        self
    }

    /// Runs a script below its process, as its tools and hooks are run.
    pub fn sh(&mut self, script: &str) -> Outcome {
        let process = self
            .claude
            .as_mut()
            .map_or_else(|| &mut self.processes[0], |claude| &mut claude.process);
        process.sh(script).within(&self.world.home)
    }
}
