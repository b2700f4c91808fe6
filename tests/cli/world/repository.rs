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

    /// A running session that has been given a prompt.
    pub fn at_work(&self, agent: &'static str) -> Talk<'_> {
        let mut talk = self.talk(agent);
        talk.log(Step::Prompt("go"));
        talk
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
        let text = fs::read_to_string(self.world.shop.join(relative)).unwrap_or_default();
        self.put(relative, &format!("{text}by {}\n", self.agent))
    }

    /// Gives a file this text with its write tool.
    pub fn put(&mut self, relative: &str, text: &str) -> &mut Self {
        let path = self.world.shop.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        self.save(Tool::Write(&path, text), &path, text)
    }

    /// Replaces the first `old` in a file with its edit tool.
    pub fn edit(&mut self, relative: &str, old: &str, new: &str) -> &mut Self {
        let path = self.world.shop.join(relative);
        let text = fs::read_to_string(&path).unwrap();
        assert!(text.contains(old), "{relative} has no {old:?}");
        self.save(
            Tool::Edit(&path, old, new),
            &path,
            &text.replacen(old, new, 1),
        )
    }

    fn save(&mut self, tool: Tool<'_>, path: &Path, text: &str) -> &mut Self {
        self.log(Step::Call(tool));
        fs::write(path, text).unwrap();
        self.log(Step::Result(tool, true));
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
