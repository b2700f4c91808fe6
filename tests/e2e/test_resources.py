"""Memory, CPU time and ports of a real agent's process tree, against ps and ss, and what reading them takes."""

import json
import re
import socket
import sys
import unittest

import test_promises
from agents import AgentTest

# The server holds 100 MiB, and listens on IPv4 while a worker of its own listens on IPv6.
# It works for a little over two seconds, since the kernel may report two as 1.99, which ps shows as 1.
SERVER = """
import os, socket, time
held = b"x" * (100 << 20)
while time.process_time() < 2.2:
    pass
family, port = (socket.AF_INET, 3000) if os.fork() else (socket.AF_INET6, 3001)
listener = socket.create_server(("", port), family=family)
time.sleep(600)
"""


class Resources(AgentTest):
    def ps(self, root):
        """The pids of a tree, its resident bytes and its CPU seconds."""
        table = [list(map(int, line.split())) for line in self.sh("ps ax S -o pid=,ppid=,rss=,times=").splitlines()]
        tree = [row for row in table if row[0] == root]
        for parent in tree:
            tree.extend(row for row in table if row[1] == parent[0])
        pids, _, resident, seconds = zip(*tree, strict=True)
        return pids, sum(resident) * 1024, sum(seconds)

    def ss(self, pids):
        listeners = re.findall(r":(\d+) .*pid=(\d+)", self.sh("ss -Hltnp"))
        return sorted({port for port, pid in listeners if int(pid) in pids}, key=int)

    def test_they_agree_with_ps_and_ss(self):
        self.use_claude("2.1.358", permissions={"defaultMode": "default", "allow": ["Bash"]})
        pane = self.open_pane("claude", "❯")
        command = f"{sys.executable} {self.write('server.py', SERVER)}"
        self.reach(self.play(pane, ("Bash", {"command": command, "run_in_background": True})))
        session = self.row(agent="claude", ports=["3000", "3001"])

        def agree():
            [row] = self.rows()
            pids, resident, seconds = self.ps(row["pid"])
            self.assertEqual(row["ports"], self.ss(pids))
            # Both figures move, and ps rounds each process's time down.
            return abs(row["memory"] - resident) < 0.02 * resident and 2 <= seconds <= row["cpu_time"] <= seconds + len(
                pids
            )

        self.until("ps to agree", agree)
        self.assertGreater(session["memory"], 200 << 20)
        holders = "$(ss -Hltnp 'sport >= 3000 and sport <= 3001' | grep -oP 'pid=\\K\\d+')"
        self.assertEqual(json.loads(self.sh(f'squadrant whoami --json --pid "{holders}"'))["id"], session["id"])


class Traced(unittest.TestCase):
    def test_resources_history_and_usage_only_read_and_only_when_asked(self):
        promises = test_promises.Promises()
        promises.setUp()
        promises.arrange_every_source()
        prompt = {"type": "user", "cwd": str(promises.project), "message": {"role": "user", "content": "go"}}
        promises.write(".claude/projects/p/recent.jsonl", prompt)
        promises.sh("touch -d '8 days ago' ~/.claude/projects/p/old.jsonl")

        def opened(arguments):
            calls = promises.trace(arguments)
            self.assertEqual({name for name, _ in calls} - set(test_promises.ALLOWED.split()), set())
            self.assertEqual([name for name, _ in calls].count("execve"), 1)
            for name, rest in calls:
                promises.check_call(name, rest)
            return " ".join(rest for name, rest in calls if name == "openat")

        with socket.create_server(("127.0.0.1", 0)), socket.create_server(("::", 0), family=socket.AF_INET6):
            self.assertIn("/proc/net/tcp6", opened("-o memory,cpu_time,ports,resume_command"))
            self.assertNotIn("/proc/net/tcp", opened("-o memory,cpu_time"))
            self.assertNotRegex(opened("--agent claude"), "/proc/net/tcp|/children")
            self.assertNotIn("/proc/net/tcp", opened("whoami --pid $PPID"))
        for command in ("history --long", "usage --since 7d --by session"):
            files = opened(command)
            self.assertIn("recent.jsonl", files)
            self.assertNotIn("old.jsonl", files)
