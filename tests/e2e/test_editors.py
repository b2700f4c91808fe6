"""Real agents as editors run them, and in a container: each session is one right row, from idle through waiting to its end."""

import json
import os
import signal
import urllib.request

from agents import AgentTest
from client import Client


class Served(AgentTest):
    def history(self):
        return [row["id"] for row in json.loads(self.call(self.program, "history", "--json").stdout)]

    def follow(self, session, say, command, approve):
        """`say` starts a turn, `command` is a shell call that asks and then writes a.txt, and `approve` answers."""
        step = self.model.step()
        say(step.prompt)
        self.row(id=session, status="idle", instruction=step.prompt, cwd=str(self.project), health="live")
        step = self.model.step(command)
        say(step.prompt)
        self.assertIn("a.txt", self.row(id=session, status="waiting", waiting_for="permission prompt")["asking"])
        self.assertNotIn(session, self.history())
        approve()
        self.reach(step)
        row = self.row(id=session, status="idle", paths_written=["a.txt"])
        [change] = json.loads(self.call(self.program, "changes", "--json").stdout)
        self.assertEqual((change["path"], change["id"]), ("a.txt", session))
        return row

    def end(self, row):
        os.kill(row["pid"], signal.SIGKILL)
        self.until("its end", lambda: row["id"] in self.history())


class Editors(Served):
    def test_claude_in_stream_json(self):
        self.use_claude("2.1.358")
        session = "0b5a7c1e-5d0f-4a55-9a0e-3f1c2d7b8e64"
        flags = "--output-format stream-json --verbose --input-format stream-json --permission-prompt-tool stdio"
        claude = Client(self, "claude", *flags.split(), "--session-id", session)

        def approve():
            asked = claude.take(lambda message: message["type"] == "control_request")
            answer = {"behavior": "allow", "updatedInput": asked["request"]["input"]}
            response = {"subtype": "success", "request_id": asked["request_id"], "response": answer}
            claude.send({"type": "control_response", "response": response})

        def say(text):
            claude.send({"type": "user", "message": {"role": "user", "content": text}})

        self.end(self.follow(session, say, ("Bash", {"command": "echo x >a.txt"}), approve))

    def test_codex_app_server(self):
        self.use_codex()
        codex = Client(self, "codex", "app-server", cwd="/")
        codex.call("initialize", clientInfo={"name": "editor", "title": "editor", "version": "1"})
        codex.send({"method": "initialized"})
        thread = codex.call("thread/start", cwd=str(self.project))["thread"]["id"]

        def approve():
            asked = codex.take(lambda message: "requestApproval" in message.get("method", ""))
            codex.send({"id": asked["id"], "result": {"decision": "accept"}})

        def say(text):
            codex.call("turn/start", threadId=thread, input=[{"type": "text", "text": text}])

        arguments = {"cmd": "echo x >a.txt", "sandbox_permissions": "require_escalated", "justification": "to write"}
        self.end(self.follow(thread, say, ("exec_command", arguments), approve))

    def test_opencode_serve(self):
        self.use_opencode(bash="ask")
        self.spawn("opencode", "serve", "--port", "4711", cwd=self.home)

        def http(path, body=None, seconds=60):
            data = None if body is None else json.dumps(body).encode()
            url = f"http://127.0.0.1:4711{path}?directory={self.project}"
            request = urllib.request.Request(url, data, {"content-type": "application/json"})
            return json.loads(urllib.request.urlopen(request, timeout=seconds).read() or "null")

        def is_up():
            try:
                return http("/global/health", seconds=3)
            except OSError:
                return None

        self.until("the server", is_up)
        session = http("/session", {})["id"]

        def say(text):
            http(f"/session/{session}/prompt_async", {"parts": [{"type": "text", "text": text}]})

        def approve():
            http(f"/permission/{http('/permission')[0]['id']}/reply", {"reply": "once"})

        self.end(self.follow(session, say, ("bash", {"command": "echo x >a.txt", "description": "write"}), approve))

    def check_acp(self, *command):
        agent = Client(self, *command, cwd=self.home)
        agent.call("initialize", protocolVersion=1, clientCapabilities={})
        session = agent.call("session/new", cwd=str(self.project), mcpServers=[])["sessionId"]

        def approve():
            asked = agent.take(lambda message: message.get("method") == "session/request_permission")
            once = next(option["optionId"] for option in asked["params"]["options"] if option["kind"] == "allow_once")
            agent.send(
                {"jsonrpc": "2.0", "id": asked["id"], "result": {"outcome": {"outcome": "selected", "optionId": once}}}
            )

        def say(text):
            agent.post("session/prompt", sessionId=session, prompt=[{"type": "text", "text": text}])

        row = self.follow(session, say, ("run_shell_command", {"command": "echo x >a.txt"}), approve)
        self.assertEqual(len(self.rows()), 1)
        self.end(row)

    def test_gemini_acp(self):
        self.use_gemini()
        self.check_acp("gemini", "--acp")

    def test_qwen_acp(self):
        self.use_qwen()
        self.check_acp("qwen", "--acp")


# A root of its own, with the project at /workspace and a home at /home/dev.
CONTAINER = """
root=$(mktemp -d) && mount -t tmpfs none $root && cd $root
mkdir -p usr etc dev proc tmp workspace home/dev old .$TOOLS
for path in /usr /etc /dev $TOOLS; do mount --rbind $path .$path; done
for name in bin lib lib64 sbin; do ln -s usr/$name $name; done
mount --bind $HOME/code/shop workspace && mount -t proc proc proc
if [ $1 = shared ]; then mount --bind $HOME home/dev; else cp -r $HOME/.c* home/dev; fi
pivot_root . old && umount -l /old && cd /workspace
HOME=/home/dev $2
"""


class Containers(Served):
    def check(self, home, command, ready, call):
        self.env["TOOLS"] = str(self.tools)
        script = self.write("container.sh", CONTAINER)
        # A plain listing looks for containers only on a machine that has a runtime for them.
        os.mkdir("/run/containerd")
        pane = self.open_pane(f"unshare --pid --fork --mount --kill-child sh -e {script} {home} '{command}'", ready)
        step = self.play(pane, call)
        row = self.row(status="waiting", health="live", cwd=str(self.project), instruction=step.prompt)
        self.assertRegex(self.sh(f"cat /proc/{row['pid']}/status"), r"NSpid:\t\d+\t\d+")
        self.until("the call", lambda: self.keys(pane, "Enter") or step.reached.wait(1))
        self.row(id=row["id"], status="idle", paths_written=["a.txt"])
        self.assertIn("work_at_risk", self.call(self.program, "guard", "--command", "rm a.txt", code=5).stdout)
        self.call("pkill", "-KILL", "-x", "unshare")
        self.until("its end", lambda: not self.rows("--health", "live"))

    def check_claude(self, home):
        self.use_claude("2.1.358")
        state = json.loads((self.home / ".claude.json").read_text())
        self.write(".claude.json", state | {"projects": {"/workspace": {"hasTrustDialogAccepted": True}}})
        self.check(home, "claude", "❯", ("Write", {"file_path": "/workspace/a.txt", "content": "x"}))

    def test_claude_with_a_shared_home(self):
        self.check_claude("shared")

    def test_claude_with_its_own_home(self):
        self.check_claude("own")

    def test_codex_with_its_own_home(self):
        self.use_codex()
        settings = self.home / ".codex/config.toml"
        settings.write_text(settings.read_text().replace(str(self.project), "/workspace"))
        arguments = {"cmd": "echo x >a.txt", "sandbox_permissions": "require_escalated", "justification": "to write"}
        self.check("own", "codex", "mock default", ("exec_command", arguments))
