"""Traces every reading command over every source, and checks what it asked of the kernel."""

import json
import os
import re
import shutil
import socket
import sqlite3
import threading
import time
from pathlib import Path

from sealed import SealedTest

# All that it may do: read, look, wait, manage its own memory and threads, and ask the broker.
# restart_syscall is the kernel resuming a wait that a signal interrupted, such as the SIGCHLD of an ended ssh.
ALLOWED = """
execve exit exit_group brk mmap munmap mremap mprotect madvise arch_prctl set_tid_address set_robust_list rseq
prlimit64 rt_sigaction rt_sigprocmask sigaltstack futex clone clone3 prctl sched_getaffinity sched_yield getrandom
getpid gettid geteuid uname getcwd clock_gettime clock_nanosleep access faccessat2 openat close read pread64 lseek write fstat
newfstatat statx getdents64 readlink readlinkat ioctl fcntl poll ppoll kill socket connect sendto recvfrom
setsockopt inotify_init1 inotify_add_watch inotify_rm_watch epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
restart_syscall
"""


class Promises(SealedTest):
    def program_called(self, executable, name, script):
        if not (self.home / executable).exists():
            shutil.copy("/bin/sh", self.home / executable)
        return self.spawn(name, *script, executable=self.home / executable, stdin=os.pipe()[0])

    def serve_broker(self, sessions):
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(str(self.home / ".wolfpack/broker.sock"))
        listener.listen()
        reply = json.dumps({"id": 1, "status": "ok", "payload": {"sessions": sessions}}).encode()

        def serve():
            while True:
                with listener.accept()[0] as client:
                    client.recv(100)
                    client.sendall(b"\x02" + len(reply).to_bytes(4) + reply)

        threading.Thread(target=serve, daemon=True).start()

    def arrange_database(self, path):
        """It stays open, so its rows are in its write-ahead log."""
        self.database = sqlite3.connect(path)
        self.database.executescript("""
            PRAGMA journal_mode = WAL;
            CREATE TABLE session (id, title, model, revert, tokens_input, tokens_output, tokens_reasoning,
                tokens_cache_read, tokens_cache_write, parent_id, time_updated);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, data);
            INSERT INTO session (id, title) VALUES ('ses_a', 'stored');
        """)

    def arrange_every_source(self):
        now, cwd = time.strftime("%FT%TZ", time.gmtime()), str(self.project)
        self.stand_in("own", age=60, pid=os.getpid())
        peer = self.stand_in("peer", "busy", age=9000)
        self.write(".claude/sessions/99999.json", {})
        self.write(f".claude/sessions/{peer['pid']}.abcdef.key", "secret")
        self.write(f".claude/projects/p/{peer['sessionId']}.jsonl", {"toolUseResult": {"filePath": f"{cwd}/a"}})
        self.write(".autohand/active-agents/a.json", {"pid": self.spawn("sleep", "600").pid, "sessionId": "a"})
        self.write(".config/squadrant/config.json", {"projects": {"shop": {"path": cwd}}})
        self.write(".config/squadrant/state/shop/t.json", {"id": "t", "sessionId": "a"})
        self.write(".wolfpack/agent-runtime-state.json", {"schemaVersion": 1, "sessions": {}})
        self.write(
            "Dev/.wolfpack/session-identities.json", {"schemaVersion": 1, "sessions": [{"wolfpackSessionId": "w"}]}
        )
        self.serve_broker([{"id": "w", "pid": self.spawn("sleep", "600").pid, "cwd": cwd}])
        self.write(".codex/auth.json", "secret")
        self.program_called(
            "codex", "codex", ["-c", f"exec 3>{self.write('.codex/thread-writer-locks/t.lock', '')}; flock 3; read x"]
        )
        self.program_called("opencode", "opencode", ["-s"])
        self.arrange_database(self.write(".local/share/opencode/opencode.db", ""))
        self.write(
            ".local/share/opencode/log/opencode.log",
            f'timestamp={now} run=r message="creating instance" directory={cwd}\n'
            f"timestamp={now} run=r message=loop session.id=ses_a step=0\n",
        )
        self.program_called("node", "node", ["-s", "/bin/gemini"])
        self.write(".gemini/projects.json", {"projects": {cwd: "shop"}})
        self.write(".gemini/tmp/shop/chats/session.jsonl", {"sessionId": "g", "startTime": now})
        self.program_called("node", "pi", ["-s"])
        self.write(
            f".pi/agent/sessions/-{cwd.replace('/', '-')}--/p.jsonl",
            {"type": "session", "id": "p", "timestamp": now, "cwd": cwd},
        )
        self.write(".aider/analytics.json", {})
        self.program_called("python3", "python3", ["-s", "/bin/aider"])
        self.until("every agent", lambda: len({row["agent"] for row in self.rows()}) == 8)
        self.row(agent="opencode", name="stored")

    def trace(self, arguments, stdin=""):
        log = self.scratch / "trace"
        self.call("sh", "-c", f"strace -f -qq -s 300 -o {log} {self.program} {arguments}", input=stdin)
        return re.findall(r"^\d+ +(\w+)\((.*)", log.read_text(), re.MULTILINE)

    def test_it_only_reads(self):
        self.arrange_every_source()
        for arguments in [
            "", "--long --excel", "whoami --long", "show peer", "peers --repo", "sources", "columns", "guard a --head abcd --command 'git push; pkill x'",
            "guard --hook claude", "watch --peers --long | head -1", "wait peer --until idle --timeout 1 || true", "completions bash", "man",
            "__complete words squadrant show ''", "summary", "--count", "--template '{name:sh}'", "wait --any --timeout 1 || true",
            "watch --on ended | true", "log", "log --patch --format markdown", "--since 1d --long", "history --grep cart", "--where 'memory>1'", "guard --hook gemini --print-config",
            *(f"guard --hook {agent}" for agent in ("codex", "gemini", "qwen", "copilot")),
        ]:  # fmt: skip
            with self.subTest(arguments):
                calls = self.trace(arguments, self.hook("ls"))
                self.assertEqual({name for name, _ in calls} - set(ALLOWED.split()), set())
                self.assertEqual([name for name, _ in calls].count("execve"), 1)
                for name, rest in calls:
                    self.check_call(name, rest)

    def test_an_environment_is_read_and_never_shown(self):
        self.arrange_every_source()
        detached = int(self.sh("CLAUDE_CODE_SESSION_ID=gone KEY=hunter2 sleep 600 >/dev/null 2>&1 & echo $!"))
        for arguments in ("processes --long", f"whoami --pid {detached} || true"):
            calls = self.trace(arguments)
            self.assertEqual({name for name, _ in calls} - set(ALLOWED.split()), set())
            self.assertIn(f'"/proc/{detached}/environ"', str(calls))
            self.assertNotIn("hunter2", str([rest for name, rest in calls if name == "write"]))
            for name, rest in calls:
                self.check_call(name, rest.replace('/environ"', '"'))

    def test_its_git_only_reads(self):
        self.sh(
            "echo old >a && git add a && git commit -qm a && git worktree add -q ../linked && touch -d yesterday ../linked/a"
        )
        self.wrote(self.stand_in("peer"), ["a", "b"])
        self.sh(r"git add a && printf 'x\r\n' >crlf && printf '\0' >binary")
        self.call(self.program, "guard", "--hook", "claude", input=self.hook("make"))
        self.sh(f"rm crlf && git config core.fsmonitor 'touch {self.home}/ran'")
        for arguments in (
            "changes --repo",
            "changes --commit HEAD",
            "diff",
            "diff peer --unstaged",
            "worktrees",
            "recap",
            "recover",
            "recover --patch --at 0s",
            "doctor",
            "guard --yes --command 'rm -r a *; git checkout main .; git clean -f'",
        ):
            calls = self.trace(arguments)
            started = {Path(rest.split('"')[1]).name for name, rest in calls if name == "execve"}
            self.assertEqual(started, {"squadrant", "git"})
            self.assertFalse([call for call in calls if re.match("unlink|rename|mkdir|link|flock|connect", call[0])])
            self.assertFalse(
                [rest for name, rest in calls if re.search("O_CREAT|O_WRONLY", rest) and "/dev/null" not in rest]
            )
        self.assertFalse((self.home / "ran").exists())
        calls = self.trace("guard --hook claude", self.hook("ls | tail; git log"))
        self.assertFalse([rest for name, rest in calls[1:] if name == "execve" or ".claude" in rest])

    def hook(self, command):
        return json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": command}})

    def test_the_hook_writes_only_in_its_folder(self):
        self.wrote(self.stand_in("peer"), ["a"])
        self.write(".ssh/id_ed25519", "secret")
        calls = self.trace("guard --hook claude", self.hook("make; rm -r a ~/.ssh"))
        changes = [
            rest
            for name, rest in calls
            if re.match("unlink|rename|mkdir|rmdir|link|symlink", name) or re.search("O_CREAT|O_WRONLY|O_RDWR", rest)
        ]
        paths = {path for rest in changes for path in re.findall('"(.*?)"', rest)}
        above = {"/dev/null", f"{self.home}/.local", f"{self.home}/.local/state"}
        self.assertTrue(paths - above)
        for path in paths - above:
            self.assertTrue(path.startswith(f"{self.home}/.local/state/squadrant"), path)
        self.assertFalse([rest for name, rest in calls if name == "openat" and "id_ed25519" in rest])

    def test_a_full_disk_spoils_no_copy_and_blocks_no_call(self):
        def reply(command):
            return self.call(self.program, "guard", "--hook", "claude", input=self.hook(command)).stdout

        self.sh("mkdir -p ~/.local/state && mount -t tmpfs -o size=256k none ~/.local/state && echo early >early")
        self.addCleanup(self.sh, "umount ~/.local/state")
        self.assertEqual(reply("make"), "")
        self.sh("cat /dev/zero >~/.local/state/filler 2>/dev/null; seq 100000 >late")
        self.assertEqual(reply("make"), "")
        self.assertIn("No copy can be kept", reply("rm late"))
        self.assertNotIn("permissionDecision", reply("rm early"))
        self.sh("rm early && squadrant recover --patch | git apply")
        self.assertEqual(self.sh("cat early; ls ~/.local/state/squadrant/v1/partial"), "early\n")

    def check_call(self, name, rest):
        if name == "openat":
            self.assertNotRegex(rest, r'O_WRONLY|O_RDWR|O_CREAT|O_TRUNC|\.key"|/environ"|/mem"|auth\.json|-shm"')
        elif name.startswith("clone"):
            self.assertIn("CLONE_THREAD", rest)
        elif name == "fcntl":
            self.assertNotRegex(rest, "LK|LEASE")
        elif name == "kill":
            self.assertRegex(rest, r"^[1-9]\d*, 0\b")
        elif name == "socket":
            self.assertIn("AF_UNIX", rest)
        elif name == "connect":
            self.assertIn("broker.sock", rest)

    def test_it_reads_no_more_than_it_needs(self):
        def opened(arguments):
            return [rest.split('"')[1] for name, rest in self.trace(arguments) if name == "openat"]

        others = [self.stand_in(f"other-{number}", age=60) for number in range(5)]
        self.assertNotIn("/proc", opened("--long"), "no process scan without an agent that needs one")
        self.arrange_every_source()
        self.assertEqual(opened("--long").count("/proc"), 1)
        self.assertFalse([path for path in opened("-o id,status") if "opencode.db" in path])
        self.assertFalse(
            [path for path in opened("--json") if "/.claude/projects/" in path and path.endswith(".jsonl")]
        )
        self.assertFalse([path for path in opened("whoami") for other in others if f"/proc/{other['pid']}/" in path])
