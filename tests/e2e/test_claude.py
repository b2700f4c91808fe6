"""Real Claude Code, in its oldest and newest supported versions."""

import json
import os
import signal
import time

from agents import AgentTest


class Lifecycle:
    version = ""

    def test_lifecycle(self):
        self.use_claude(self.version)
        pane = self.open_pane("claude --name first", "❯")
        first = self.row(
            name="first", status="idle", health="live", project="shop", branch="main", version=self.version
        )
        self.assertEqual(first["tty"], self.tmux("display", "-pt", pane, "#{pane_tty}").strip())

        turn = self.play(pane, holds=True)
        self.row(key=first["key"], status="busy", instruction=turn.prompt)
        turn.release.set()
        self.row(key=first["key"], status="idle", model="mock", context_tokens=1000)

        script, answer = self.probe("whoami")
        turn = self.play(pane, ("Bash", {"command": script}))
        self.row(key=first["key"], status="waiting", waiting_for="permission prompt")
        self.approve(pane)
        self.assertEqual((answer()["key"], answer()["is_self"], answer()["note"]), (first["key"], True, None))
        self.reach(turn)
        self.row(key=first["key"], status="idle")

        turn = self.reach_headless()
        self.row(entrypoint="sdk-cli", health="live", status=self.headless_status)
        theirs = json.loads(self.sh("claude agents --json"))
        self.assertEqual(len(theirs), 2)
        self.assertCountEqual(
            [(row["id"], row["pid"]) for row in self.rows()], [(row["sessionId"], row["pid"]) for row in theirs]
        )
        turn.release.set()
        self.until("-p to end", lambda: len(self.rows()) == 1)

        waiter = self.spawn(self.program, "wait", "first", "--until", "busy")
        self.say(pane, "/clear")
        cleared = self.until("a new id", lambda: next((row for row in self.rows() if row["id"] != first["id"]), None))
        self.assertEqual(cleared["pid"], first["pid"])
        self.assertEqual(waiter.wait(10), 4)

        self.row(key=cleared["key"], status="idle")
        os.kill(first["pid"], signal.SIGKILL)
        dead = self.row(key=cleared["key"], health="dead", status="unknown", reported_status="idle")
        self.assertIn(str(first["pid"]), dead["note"])

    def reach_headless(self):
        turn = self.model.step(holds=True)
        self.spawn("claude", "-p", turn.prompt)
        return self.reach(turn)

    def test_writes_of_a_subagent(self):
        self.use_claude(self.version)
        pane = self.open_pane("claude --permission-mode acceptEdits", "❯")
        self.reach(self.play(pane, ("Write", {"file_path": f"{self.project}/own.txt", "content": "1"})))
        self.row(status="idle", paths_written=["own.txt"])
        inner = self.model.step(("Write", {"file_path": f"{self.project}/sub.txt", "content": "2"}))
        outer = self.play(
            pane, ("Agent", {"description": "write", "prompt": inner.prompt, "subagent_type": "general-purpose"})
        )
        self.reach(inner)
        self.row(paths_written=["sub.txt", "own.txt"], instruction=outer.prompt)


class Old(Lifecycle, AgentTest):
    version, headless_status = "2.1.227", "unknown"


class New(Lifecycle, AgentTest):
    version, headless_status = "2.1.358", "busy"

    def test_a_turn_with_a_background_subagent_finishes_once(self):
        self.use_claude(self.version)
        pane = self.open_pane("claude", "❯")
        self.row(status="idle")
        log = self.scratch / "events"
        with log.open("w") as events:
            self.spawn(self.program, "watch", stdout=events)
        self.until("the first event", log.read_text)
        inner, turn = self.model.step(holds=True), self.model.step(None)
        turn.call = ("Agent", {"prompt": inner.prompt, "description": turn.prompt, "subagent_type": "general-purpose"})
        self.say(pane, turn.prompt)
        self.reach(inner)
        self.see(pane, "done")
        inner.release.set()
        self.until("its end", lambda: "finished" in log.read_text())
        time.sleep(4)
        self.assertEqual(log.read_text().count("finished"), 1, log.read_text())


class Hook(AgentTest):
    def test_two_sessions_in_one_repository(self):
        printed = self.call(self.program, "guard", "--hook", "claude", "--print-config").stdout
        self.use_claude("2.1.358", **json.loads(printed))
        start = "claude --permission-mode acceptEdits --name"
        cart = f"{self.project}/cart.txt"
        writer = self.open_pane(f"{start} writer", "❯")
        # The others edit only the last line, so the first keeps the file the writer's.
        turn = self.reach(self.play(writer, ("Write", {"file_path": cart, "content": "cart\none"}), holds=True))
        self.row(name="writer", status="busy", paths_written=["cart.txt"])

        def edit(pane, old, new):
            self.reach(self.play(pane, ("Read", {"file_path": cart})))
            self.see(pane, "done")
            return self.play(pane, ("Edit", {"file_path": cart, "old_string": old, "new_string": new}))

        warned = self.open_pane(f"{start} warned", "❯")
        self.reach(edit(warned, "one", "two"))
        self.see(warned, 'cart.txt of "writer" (claude, busy)')
        heard = "".join(self.model.heard)
        self.assertIn("other agent sessions share this working tree", heard)
        self.assertIn("another session is working on cart.txt", heard)
        self.assertEqual((self.project / "cart.txt").read_text(), "cart\ntwo")

        log = self.scratch / "events"
        with log.open("w") as events:
            self.spawn(self.program, "watch", "--json", "--status", "waiting", stdout=events)
        stopped = self.open_pane(f"SQUADRANT_AWARENESS=coordinate {start} stopped", "❯")
        attempt = edit(stopped, "two", "three")
        event = json.loads(self.until("an event", log.read_text).splitlines()[0])
        self.assertEqual(
            (event["type"], event["peer"]["name"], event["peer"]["status"]),
            ("session_peer_joined", "stopped", "waiting"),
        )
        self.see(stopped, "another session is working on cart.txt")
        self.assertEqual((self.project / "cart.txt").read_text(), "cart\ntwo")

        turn.release.set()
        self.approve(stopped)
        self.reach(attempt)
        self.assertEqual((self.project / "cart.txt").read_text(), "cart\nthree")
