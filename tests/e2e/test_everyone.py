"""Real agents side by side, and with no terminal."""

import json
import subprocess
from functools import partial
from itertools import takewhile

import test_promises
from agents import AgentTest
from truth.agents import claude, codex, copilot, gemini, kilo, kimi, opencode, pi, qwen, vibe


class Everyone(AgentTest):
    trace = test_promises.Promises.trace
    check_call = test_promises.Promises.check_call

    def test_each_has_exactly_one_row_and_is_only_read(self):
        described = [it.DESCRIPTION for it in (claude, codex, opencode, gemini, pi, copilot, qwen, vibe, kimi, kilo)]
        for agent in described:
            agent.set_up(self)
        panes = {agent.agent: self.open_pane(agent.start, agent.ready) for agent in described}
        for name in ("copilot", "qwen", "vibe", "kimi", "kilo"):
            step = self.play(panes[name])
            self.row(agent=name, status="idle", instruction=step.prompt, last_reply=step.ending)
        self.assertEqual(sorted(row["agent"] for row in self.rows()), sorted(panes))

        [record] = self.home.glob(".qwen/sessions/*.json")
        token = json.loads(record.read_text())["ipcToken"]
        for arguments in ("--long --json", "sources", "history --long", "watch --long | head -1"):
            calls = self.trace(arguments)
            self.assertEqual({name for name, _ in calls} - set(test_promises.ALLOWED.split()), set())
            for name, rest in calls:
                self.check_call(name, rest)
            self.assertNotIn(token, self.sh(f"squadrant {arguments}"))

    def test_geminis_launcher_is_never_a_row(self):
        self.use_gemini()
        self.use_node_24()
        self.stand_in("first")
        watch = self.spawn(self.program, "watch", "--json", stdout=subprocess.PIPE)
        watch.stdout.readline()
        step = self.model.step(holds=True)
        launcher = self.spawn("gemini", "-p", step.prompt)
        self.reach(step)
        session = self.row(agent="gemini")["pid"]
        step.release.set()
        launcher.wait(60)
        self.stand_in("last")
        peers = (json.loads(line)["peer"] for line in watch.stdout)
        self.assertEqual({peer["pid"] for peer in takewhile(lambda peer: peer["name"] != "last", peers)}, {session})


class Headless(AgentTest):
    def check(self, described, command, **expected):
        described.set_up(self)
        # One wait covers both its start and its first call.
        self.until = partial(self.until, seconds=180)
        script, answer = self.probe("whoami", "--long")
        step = self.model.step(described.shell.call(script), holds=True)
        self.spawn(*command.split(), step.prompt)
        row = answer()
        self.assertEqual(row, row | expected | {"agent": described.agent, "cwd": str(self.project)})
        row = self.row(pid=row["pid"], status="busy", instruction=step.prompt)
        self.assertEqual(row["id"], described.find_id(self.home, step.prompt))

    def test_copilot(self):
        self.check(copilot.DESCRIPTION, "copilot --allow-all -p", via="COPILOT_AGENT_SESSION_ID")

    def test_qwen(self):
        self.check(qwen.DESCRIPTION, "qwen -y -p", via="QWEN_CODE_SESSION_ID")

    def test_vibe(self):
        self.check(vibe.DESCRIPTION, "vibe --auto-approve -p", via="ancestor")

    def test_kimi(self):
        self.check(kimi.DESCRIPTION, "kimi -p", via="ancestor")
