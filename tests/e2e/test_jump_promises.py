"""Traces `jump` and `top`, which may start the terminal's control program and otherwise only read."""

import re

from desk import DeskTest


class JumpPromises(DeskTest):
    def setUp(self):
        super().setUp()
        self.pane("new-session", "-s", "work")
        self.target = self.agent_pane("fix-login", "new-window")
        self.client = self.attach("work")
        self.log = self.scratch / "trace"
        # A child is followed up to its execve, from where on it is tmux.
        self.traced = f"strace -f -qq -s 300 --detach-on=execve -o {self.log} {self.program}"

    def programs(self):
        """Checks the trace, and gives the names of the programs that were started."""
        calls = re.findall(r"^\d+ +(\w+)\((.*)", self.log.read_text(), re.MULTILINE)
        for name, rest in calls:
            self.assertNotRegex(name, "^(connect|bind|mkdir|unlink|rename|link|symlink|chmod|flock|ptrace|tg?kill)")
            if name == "openat" and '"/dev/null"' not in rest:
                self.assertNotRegex(rest, r'O_WRONLY|O_RDWR|O_CREAT|/environ"|/mem"|"/dev/pts')
            elif name == "ioctl":
                self.assertNotIn("TIOCSTI", rest)
            elif name == "kill":
                self.assertRegex(rest, r"^[1-9]\d*, 0\b")
        return [rest.split('"')[1].rsplit("/", 1)[1] for name, rest in calls if name == "execve"][1:]

    def test_jump_starts_only_tmux(self):
        self.sh(f"{self.traced} jump --print")
        self.assertEqual(self.programs(), ["tmux"])
        self.sh(f"{self.traced} jump")
        self.assertEqual(self.programs(), ["tmux", "tmux"])
        self.arrives(self.client, self.target)

    def test_top_starts_nothing_until_a_jump(self):
        for key, expected in (("q", []), ("Enter", ["tmux", "tmux"])):
            self.type(self.client, f"clear; {self.traced} top --quit-on-jump; touch ~/{key}")
            self.until("top", lambda: self.user("display", "-pt", "work", "#{alternate_on}") == "1")
            self.keys(self.client, key)
            self.until("its end", (self.home / key).exists)
            self.assertEqual(self.programs(), expected)
        self.arrives(self.client, self.target)
