"""The real Wolfpack server and broker."""

import json
import os
import signal
import socket
import urllib.request

from agents import AgentTest

PORT = 18790


class Wolfpack(AgentTest):
    def start(self, **variables):
        self.use_claude("2.1.358")
        # Wolfpack starts each session in a login shell, which resets PATH.
        self.write(".bash_profile", f"export PATH={self.env['PATH']}\n")
        self.write(".wolfpack/config.json", {"devDir": str(self.project.parent), "port": PORT})
        self.identities = self.project.parent / ".wolfpack/session-identities.json"
        programs = self.tools / "wolfpack-1.6.22/node_modules/wolfpack-bridge-linux-x64"
        self.broker = self.spawn(programs / "wolfpack-broker")
        self.until("the broker", (self.home / ".wolfpack/broker.sock").exists)
        self.spawn(programs / "wolfpack", env=self.env | {"WOLFPACK_SERVICE": "1"} | variables)
        self.until("the server", self.is_listening)

    def is_listening(self):
        with socket.socket() as client:
            return client.connect_ex(("127.0.0.1", PORT)) == 0

    def post(self, route, **body):
        request = urllib.request.Request(
            f"http://127.0.0.1:{PORT}/api/{route}", json.dumps(body).encode(), {"Content-Type": "application/json"}
        )
        urllib.request.urlopen(request, timeout=30).close()

    def test_sessions_and_their_ends(self):
        self.start()
        self.post("session-create", project="shop", harness="claude")
        parent = self.row(supervisor_name="shop", version="2.1.358", status="idle", supervisor="wolfpack")
        self.assertEqual(len(self.rows()), 1)
        for selector in ("shop", parent["supervisor_id"], parent["id"], parent["name"]):
            self.assertEqual(self.sh(f"squadrant show {selector} -o key --tsv --no-header").strip(), parent["key"])

        self.post("session-open", project="shop", parentSession="shop")
        child = self.row(
            supervisor_name="shop-sub-agent", version="2.1.358", parent=parent["id"], parent_name=parent["name"]
        )
        self.assertIn(f"└─ {child['name']}", self.sh("squadrant --tree").splitlines()[2])

        self.post("session-create", project="shop", harness="shell")
        shell = self.row(agent="shell", health="live", status="unknown")
        self.assertEqual(len(self.rows()), 3)
        os.kill(shell["pid"], signal.SIGKILL)
        self.row(key=shell["key"], health="dead", note="Wolfpack's broker no longer lists it")
        self.assertIn(shell["id"], self.identities.read_text())

        self.broker.kill()
        self.broker.wait()
        self.row(id=parent["supervisor_id"], health="dead", note="Wolfpack's broker is not running")
        self.until("no running row", lambda: not self.rows("--running"))

    def test_memory_mode(self):
        self.start(WOLFPACK_SESSION_IDENTITY_MODE="memory")
        self.post("session-create", project="shop", harness="shell")
        self.row(name="shop", agent="shell", health="live", cwd=str(self.project))
        self.assertFalse(self.identities.exists())
