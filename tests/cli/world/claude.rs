//! Claude Code's records and transcripts.

use std::fs;
use std::path::{Path, PathBuf};

use super::{StandIn, Value, World, ago, eventually, iso, json, kernel, merged};

/// A stand-in for Claude Code, with its record and socket.
pub struct Claude {
    pub process: StandIn,
    pub record: Value,
    pub path: PathBuf,
}

impl World {
    /// An idle, live session in `shop`, unless `fields` say otherwise.
    pub fn claude(&self, name: &str, fields: Value) -> Claude {
        self.claude_in(self.process(), name, fields)
    }

    pub fn claude_in(&self, process: StandIn, name: &str, fields: Value) -> Claude {
        let pid = process.pid;
        let record = json!({
            "pid": pid, "sessionId": format!("{pid:08x}-0000-4000-8000-000000000000"), "name": name, "cwd": self.shop,
            "procStart": kernel::proc_start(pid), "startedAt": ago(0), "updatedAt": ago(0), "statusUpdatedAt": ago(0),
            "status": "idle", "kind": "interactive", "version": "2.1.358",
            "messagingSocketPath": self.socket(&format!("{pid}.sock")),
        });
        let mut claude = Claude {
            process,
            record,
            path: self
                .directory(".claude/sessions")
                .join(format!("{pid}.json")),
        };
        claude.update(fields);
        claude
    }

    /// Writes a Claude session's transcript where Claude would.
    pub fn transcript(&self, claude: &Claude, rows: &[Value]) -> PathBuf {
        let slug = claude
            .text("cwd")
            .replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.write_lines(
            &format!(".claude/projects/{slug}/{}.jsonl", claude.text("sessionId")),
            rows,
        )
    }

    /// Has a Claude session write its name into these files of `shop`, and log only that.
    pub fn write_as(&self, claude: &Claude, files: &[&str]) {
        let mut rows = Vec::new();
        for file in files {
            let path = self.shop.join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(&path, format!("{}\n", claude.text("name"))).unwrap();
            rows.push(wrote(path));
        }
        self.transcript(claude, &rows);
    }
}

impl Claude {
    pub fn update(&mut self, fields: Value) {
        self.record = merged(self.record.take(), fields);
        // Only the tests of torn writes should meet one.
        let draft = self.path.with_extension("draft");
        fs::write(&draft, self.record.to_string()).unwrap();
        // Windows replaces no file while anybody reads it.
        eventually(|| fs::rename(&draft, &self.path).ok());
    }

    pub fn text(&self, field: &str) -> &str {
        self.record[field].as_str().unwrap()
    }
}

/// The row that Claude logs after a successful write.
pub fn wrote(path: impl AsRef<Path>) -> Value {
    json!({"type": "user", "timestamp": iso(0), "toolUseResult": {"type": "create", "filePath": path.as_ref()},
        "message": {"role": "user", "content": [{"type": "tool_result", "content": "ok"}]}})
}
