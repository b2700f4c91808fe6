"""The scenes for what `log` and `recap` tell of a session, in a sitting of their own."""

import json
import time

from truth.cell import Has, Not, Row, differences
from truth.description import Dialog
from truth.script import DEADLINE, IDLE, Script, Seat


class Words(Script):
    def play_all(self) -> None:
        self.wrong = []
        self.described.set_up(self)
        seat = self.sit(self.described.start)
        self.finish(seat, self.prompt(seat))
        for scene in (self.failure, self.commit, self.search, self.tasks, self.subagent, self.refusal_with_words):
            scene(seat)
        self.own_command(seat)
        self.assertFalse(self.wrong, "\n\n" + "\n\n".join(self.wrong))

    def failure(self, seat: Seat) -> None:
        command = "sh -c 'echo no rule >&2; exit 3'"
        self.carry_out(seat, self.described.shell, command)
        self.expect_in_log("failed call", seat, {"text": command, "failed": True, "error": Has("no rule")})

    def commit(self, seat: Seat) -> None:
        for flags, subject in (("-m", "Aloud"), ("-qm", "Quietly")):
            self.carry_out(seat, self.described.shell, f"git commit --allow-empty {flags} {subject}")
        truth = self.sh("git log -2 --format='%h %s'").splitlines()
        rows = json.loads(self.call(self.program, "recap", "--json").stdout)
        found = [row["commits"] for row in rows if row["id"] == seat.id]
        self.record("commits", "right" if found == [truth] else "wrong", f"{found}, not {truth}")

    def search(self, seat: Seat) -> None:
        if self.described.search:
            self.carry_out(seat, self.described.search, "round_total")
            self.expect_in_log("search", seat, {"kind": "call", "text": Has("round_total"), "subagent": None})

    def tasks(self, seat: Seat) -> None:
        for change in self.described.tasks:
            self.carry_out(seat, change if isinstance(change, Dialog) else lambda _, call=change: call, "")
        if self.described.tasks:
            self.expect("task list", seat, IDLE | {"task": "fix", "tasks_done": 1, "tasks_total": 3}, lasting=0)

    def subagent(self, seat: Seat) -> None:
        if not self.described.delegate:
            return
        inner = self.delegate(seat)
        self.expect_in_log("sub-agent's call", seat, {"text": Has("inner_total"), "subagent": Not(None), "id": seat.id})
        self.row(id=seat.id, status="idle")
        strays = [
            row for row in self.log_rows() if row["kind"] != "call" and row["text"] in (inner.prompt, inner.ending)
        ]
        self.record("sub-agent's words", "wrong" if strays else "right", f"{strays} are in the log")

    def refusal_with_words(self, seat: Seat) -> None:
        if self.described.explain:
            step = self.open_dialog(seat, self.described.shell, "sh -c 'rm cart'")
            time.sleep(1)
            self.press(seat, self.described.explain)
            self.say(seat.pane, "keep the cart")
            self.finish(seat, step)
            self.expect_in_log("refusal with words", seat, {"kind": "prompt", "text": "keep the cart"})
            self.expect_in_log("refused call", seat, {"text": "sh -c 'rm cart'", "failed": True, "error": Not(None)})

    def own_command(self, seat: Seat) -> None:
        if self.described.logs_own_commands:
            self.row(id=seat.id, status="idle")
            self.press(seat, ("!",))
            self.say(seat.pane, "echo mine")
            self.expect_in_log("own command", seat, {"kind": "prompt", "text": "!echo mine"})

    def log_rows(self, *selector: str) -> list[Row]:
        return json.loads(self.call(self.program, "log", *selector, "--json").stdout)

    def expect_in_log(self, scene: str, seat: Seat, truth: Row) -> None:
        """The session's log must come to have exactly one such row."""
        deadline = time.monotonic() + DEADLINE
        while True:
            rows = self.log_rows(seat.id)
            is_right = sum(not differences(row, truth) for row in rows) == 1
            if is_right or time.monotonic() > deadline:
                break
            time.sleep(0.2)
        self.record(scene, "right" if is_right else "wrong", f"{rows[-4:]} have not one {truth}")
