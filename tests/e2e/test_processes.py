"""What real agents leave running."""

import json
import os
import re
import signal

from agents import AgentTest


def runs(pid):
    return os.path.exists(f"/proc/{pid}/cwd")


class Leaves:
    names_mcp_servers = True

    def setUp(self):
        super().setUp()
        self.server = self.stage / "e2e/server.py"
        self.set_up(["-B", str(self.server), str(self.project / "mcp"), "mcp"])

    def started(self, name):
        note = self.project / name
        pid, port = self.until(name, lambda: note.exists() and note.read_text()).split()
        return int(pid), [port]

    def listed(self, *flags):
        rows = json.loads(self.call(self.program, "processes", "--json", *flags).stdout)
        return {row["pid"]: row for row in rows}

    def check(self, end):
        pane = self.open_pane(f"{self.start}; echo it has exited", self.ready)
        command = f"setsid nohup python3 -B {self.server} dev >/dev/null 2>&1 & tmux -L own new -d 'sleep 600'; sleep 1"
        self.reach(self.play(pane, (self.tool, {self.argument: command})))
        session = self.row(agent=self.agent, status="idle", last_reply="done")
        servers = dict([self.started("dev"), self.started("mcp")])
        rows = self.listed()
        for pid, ports in servers.items():
            self.assertEqual([rows[pid][name] for name in ("id", "ports", "orphaned")], [session["id"], ports, False])
        self.assertEqual(self.listed("--orphaned"), {})

        end(pane, session["pid"])
        self.until("its end", lambda: not runs(session["pid"]))
        survivors = {pid: ports for pid, ports in servers.items() if runs(pid)}
        self.assertIn(self.started("dev")[0], survivors)
        if not self.names_mcp_servers:
            survivors.pop(self.started("mcp")[0], None)
        orphans = self.listed("--orphaned")
        self.assertEqual({pid: row["ports"] for pid, row in orphans.items()}, survivors)
        self.assertEqual({row["id"] for row in orphans.values()}, {session["id"]})
        page = (self.stage / "docs/recipes.md").read_text()
        self.sh(re.search(r"## End the orphans.*?```sh\n(.*?)```", page, re.DOTALL)[1])
        self.until("the orphans to end", lambda: not any(map(runs, survivors)))
        self.sh("tmux -L own has-session")

    def test_after_a_clean_exit(self):
        self.check(lambda pane, _: self.say(pane, self.quit))

    def test_after_sigkill(self):
        self.check(lambda _, pid: os.kill(pid, signal.SIGKILL))


class Claude(Leaves, AgentTest):
    agent, tool, argument, ready, quit = "claude", "Bash", "command", "❯", "/exit"
    start = "IS_SANDBOX=1 claude --dangerously-skip-permissions --mcp-config ~/mcp.json"

    def set_up(self, arguments):
        self.use_claude("2.1.358", skipDangerousModePermissionPrompt=True)
        self.write("mcp.json", {"mcpServers": {"test": {"command": "python3", "args": arguments}}})


class Codex(Leaves, AgentTest):
    agent, tool, argument, ready, quit = "codex", "exec_command", "cmd", "mock default", "/quit"
    # It gives them no variable, so docs/processes.md says that they have no row once it is gone.
    names_mcp_servers = False
    start = "codex --no-daemon --dangerously-bypass-approvals-and-sandbox"

    def set_up(self, arguments):
        self.use_codex()
        with (self.home / ".codex/config.toml").open("a") as config:
            config.write(f'\nmcp_servers.test = {{ command = "python3", args = {json.dumps(arguments)} }}')
