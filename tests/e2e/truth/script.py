"""The scenes that every agent goes through, in one sitting."""

import json
import os
import signal
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from agents import AgentTest
from model import OUTPUT, TOKENS, Call, Step

from truth.cell import Among, Cell, Has, Not, Row, Within, admits, differences
from truth.description import OLD, Description, Dialog

# How long a row may take to come right. Delays are reported, not judged: the machine may be loaded.
DEADLINE = int(os.environ.get("TRUTH_DEADLINE", "40"))
IDLE = {"status": "idle", "waiting_for": None, "asking": None, "tool": None, "command": None, "error": None}
BUSY = {"status": "busy", "waiting_for": None, "asking": None, "question": None, "error": None}


@dataclass
class Seat:
    """A terminal with the agent in it, and the id of its session once the script knows that."""

    pane: str
    tty: str
    id: str | None = None


@dataclass
class Job:
    """A command that prints nothing, and runs until it is told to end."""

    command: str
    started: Path
    gate: Path


class Script(AgentTest):
    name: str
    described: Description

    def play_all(self) -> None:
        self.wrong: list[str] = []
        for scene in self.described.declared:
            self.assertIn(scene, (self.stage / "docs/sources.md").read_text(), "the docs must declare it too")
        self.described.set_up(self)
        seat = self.sit(self.described.start)
        self.expect("idle", seat, IDLE | {"instruction": None})
        for scene in (self.reply, self.tool, self.edit, self.question, self.log, self.own_lines, self.refusal):
            scene(seat)
        self.escape(seat)
        self.api_error(seat)
        self.compaction(seat)
        first = seat.id
        self.new_session(seat)
        seat = self.resume(seat, first)
        self.two_in_one_directory(seat)
        self.assertFalse(self.wrong, "\n\n" + "\n\n".join(self.wrong))

    # The scenes

    def reply(self, seat: Seat) -> None:
        step = self.reach(self.prompt(seat, holds=True, ending="Shall I go on?"))
        self.expect("thinking", seat, BUSY | {"instruction": step.prompt, "tool": None}, lasting=3)
        step.release.set()
        self.see(seat.pane, "Shall I go on?")
        self.expect("reply", seat, IDLE | {"last_reply": step.ending, "context_tokens": Not(None)})
        self.expect("closing question", seat, IDLE | {"question": step.ending}, lasting=0)

    def tool(self, seat: Seat) -> None:
        job, step = self.start_job(seat, "approval")
        running = {"tool": Not(None), "command": job.command, "instruction": step.prompt}
        self.expect("silent tool", seat, BUSY | running, lasting=self.described.patience)
        job.gate.touch()
        self.finish(seat, step)

    def edit(self, seat: Seat) -> None:
        if dialog := self.described.edit:
            step = self.open_dialog(seat, dialog, str(self.home / "notes.txt"))
            self.expect_wait("edit approval", seat, "permission prompt", "notes.txt")
            self.answer(seat, dialog, dialog.accept)
            self.finish(seat, step)

    def question(self, seat: Seat) -> None:
        if dialog := self.described.question:
            step = self.open_dialog(seat, dialog, "Which colour?")
            self.expect_wait("question", seat, "input needed", "Which colour?")
            self.answer(seat, dialog, dialog.accept)
            self.finish(seat, step)
            self.expect("answer", seat, IDLE | {"instruction": step.prompt})

    def log(self, seat: Seat) -> None:
        """`log` and `total_tokens` against what the model has exchanged so far."""
        steps = self.model.steps.values()
        # The agent may count its side requests, as for a title.
        tokens = range(sum(1 + step.called for step in steps) * TOKENS, len(self.model.served) * (TOKENS + OUTPUT) + 1)
        self.expect("total tokens", seat, IDLE | {"total_tokens": Among(tokens)})
        truth = []
        for step in steps:
            truth.append(("prompt", step.prompt))
            truth += [("call", Within(json.dumps(step.call)))] if step.call else []
            truth += [("prompt", "red")] if "Which colour?" in json.dumps(step.call) else []
            truth.append(("reply", step.ending))
        rows = json.loads(self.call(self.program, "log", seat.id, "--json").stdout)
        said = [(row["kind"], row["text"]) for row in rows]
        is_right = said == truth and not any(row["failed"] for row in rows)
        self.record("log", "right" if is_right else "wrong", f"{rows}, not {truth}")

    def own_lines(self, seat: Seat) -> None:
        """The agent writes last, so a write whose text is not found would take the line by hand too."""
        path = self.write("code/shop/cart.js", f"{OLD}\nexport default total;\n")
        self.sh("git add cart.js && git commit -qm cart && echo '// by hand' >>cart.js")
        if self.described.read:
            self.carry_out(seat, self.described.read, str(path))
        self.carry_out(seat, self.described.replace, str(path))
        self.expect_lines("lines of an edit", {seat.id: (1, 1), None: (1, 0)})
        self.carry_out(seat, self.described.shell, "cat >>cart.js <<'END'\nreport(total);\nEND")
        self.expect_lines("lines of a command", {seat.id: (2, 1), None: (1, 0)})

    def refusal(self, seat: Seat) -> None:
        if isinstance(dialog := self.described.shell, Dialog):
            step = self.open_dialog(seat, dialog, self.job().command)
            self.answer(seat, dialog, dialog.decline)
            self.expect("refusal", seat, IDLE | {"instruction": step.prompt}, lasting=3)

    def escape(self, seat: Seat) -> None:
        step = self.reach(self.prompt(seat, holds=True))
        self.press(seat, self.described.interrupt)
        self.expect("Escape in a reply", seat, IDLE)
        # Some agents put the prompt back for editing.
        self.keys(seat.pane, "C-e", "C-u")

        job, step = self.start_job(seat)
        self.press(seat, self.described.interrupt)
        self.expect("Escape in a tool", seat, IDLE | {"instruction": step.prompt})
        job.gate.touch()

    def api_error(self, seat: Seat) -> None:
        self.finish(seat, self.prompt(seat, ending=unique("fine")))
        self.reach(self.prompt(seat, ending=400))
        self.expect("API error", seat, IDLE | {"error": Has(self.described.error), "context_tokens": Not(None)})
        step = self.reach(self.prompt(seat, holds=True))
        self.expect("turn after an error", seat, BUSY | {"instruction": step.prompt})
        step.release.set()
        self.finish(seat, step)

    def compaction(self, seat: Seat) -> None:
        if self.described.compact:
            command, done = self.described.compact
            step = self.finish(seat, self.prompt(seat, tokens=50_000))
            full = Among(range(50_000, 50_010))
            self.expect("large context", seat, IDLE | {"context_tokens": full, "last_reply": step.ending})
            self.say(seat.pane, command)
            self.see(seat.pane, done)
            self.expect("compaction", seat, IDLE | {"context_tokens": Not(full), "instruction": step.prompt})

    def new_session(self, seat: Seat) -> None:
        old, seat.id = seat.id, None
        if "new session" in self.described.declared:
            # The note rests on the terminal's time, which Linux moves only every 8 s.
            time.sleep(10)
        self.say(seat.pane, self.described.new)
        self.insist(seat, ("Enter",), "an empty screen", lambda: "fine-" not in self.screen(seat.pane))
        self.expect("new session", seat, IDLE | {"id": Not(old), "instruction": None})
        step = self.finish(seat, self.prompt(seat))
        self.assertNotEqual(seat.id, old)
        self.expect("new session, prompted", seat, IDLE | {"instruction": step.prompt})

    def resume(self, old: Seat, session: str | None) -> Seat:
        self.say(old.pane, self.described.quit)
        self.see(old.pane, "has exited")
        seat = self.sit(self.described.resume.format(id=session))
        seat.id = session
        # While it loads the session, an agent may remove the log that it began with.
        self.expect("resume", seat, IDLE, lasting=0)
        step = self.finish(seat, self.prompt(seat))
        self.assertEqual(self.id_of(step), session)
        self.expect("resume, prompted", seat, IDLE | {"instruction": step.prompt})
        return seat

    def two_in_one_directory(self, first: Seat) -> None:
        second = self.sit(self.described.start)
        self.finish(second, self.prompt(second))
        if isinstance(dialog := self.described.shell, Dialog):
            asked = self.job().command
            self.open_dialog(second, dialog, asked)
            other = {"status": "waiting", "command": asked}
        else:
            other = IDLE
        job, _ = self.start_job(first)
        self.expect("two in one directory: one", first, BUSY | {"command": job.command}, lasting=3)
        self.expect("two in one directory: other", second, other)

        pid = self.row_of(first)["pid"]
        os.kill(pid, signal.SIGKILL)
        self.until("its row to stop running", lambda: pid not in [row["pid"] for row in self.rows("--running")])
        statuses = {row["status"] for row in self.rows() if row["pid"] == pid}
        self.record("SIGKILL", "right" if statuses <= {"unknown"} else "wrong", f"it is still {statuses}")

    # Driving the agent

    def sit(self, command: str) -> Seat:
        pane = self.open_pane(f"{command}; echo it has exited", self.described.ready)
        return Seat(pane, self.tmux("display", "-pt", pane, "#{pane_tty}").strip())

    def prompt(self, seat: Seat, call: Call | None = None, **how: object) -> Step:
        step = self.model.step(call, **{"ending": unique("fine")} | how)
        self.keys(seat.pane, "-l", step.prompt)
        self.insist(seat, ("C-u", step.prompt), "the prompt", lambda: step.prompt in self.screen(seat.pane))
        time.sleep(0.6)
        self.keys(seat.pane, "Enter")
        self.insist(seat, ("Enter",), "the model to hear", lambda: any(step.prompt in it for it in self.model.heard))
        seat.id = seat.id or self.id_of(step)
        return step

    def id_of(self, step: Step) -> str:
        return self.until("the prompt in its log", lambda: self.described.find_id(self.home, step.prompt))

    def finish(self, seat: Seat, step: Step) -> Step:
        self.see(seat.pane, step.ending)
        return step

    def job(self) -> Job:
        name = self.project / unique("job")
        job = Job(f"sh {name.name}.sh", name.with_suffix(".started"), name.with_suffix(".gate"))
        name.with_suffix(".sh").write_text(f"touch {job.started}; until [ -e {job.gate} ]; do sleep 1; done\n")
        return job

    def start_job(self, seat: Seat, approval_scene: str | None = None) -> tuple[Job, Step]:
        job, shell = self.job(), self.described.shell
        if isinstance(shell, Dialog):
            step = self.open_dialog(seat, shell, job.command)
            if approval_scene:
                self.expect_wait(approval_scene, seat, "permission prompt", job.command)
            self.answer(seat, shell, shell.accept)
        else:
            step = self.prompt(seat, shell(job.command))
        self.until("the command to start", job.started.exists)
        return job, step

    def carry_out(self, seat: Seat, tool: Dialog | Callable[[str], Call], subject: str) -> None:
        if isinstance(tool, Dialog):
            step = self.open_dialog(seat, tool, subject)
            self.answer(seat, tool, tool.accept)
        else:
            step = self.prompt(seat, tool(subject))
        self.finish(seat, step)
        self.row(id=seat.id, status="idle", instruction=step.prompt)

    def delegate(self, seat: Seat) -> Step:
        """Has a sub-agent search for `inner_total`, and returns that one's step."""
        look = self.described.looks or self.described.search
        inner = self.model.step(look("inner_total"), ending=unique("inner"))
        inner.delegated = True
        turn = self.prompt(seat, self.described.delegate(inner.prompt))
        if shows := self.described.delegation_shows:
            self.see(seat.pane, shows)
            self.answer(seat, replace(self.described.shell, shows=shows), self.described.shell.accept)
        self.reach(inner)
        self.finish(seat, turn)
        return inner

    def open_dialog(self, seat: Seat, dialog: Dialog, subject: str) -> Step:
        step = self.prompt(seat, dialog.call(subject))
        self.see(seat.pane, dialog.shows)
        return step

    def answer(self, seat: Seat, dialog: Dialog, keys: tuple[str, ...]) -> None:
        time.sleep(0.5)
        self.press(seat, keys)
        self.insist(seat, keys, "the dialog to close", lambda: dialog.shows not in self.screen(seat.pane))

    def insist(self, seat: Seat, keys: tuple[str, ...], what: str, has_worked: Callable[[], bool]) -> None:
        """Presses the keys again until they work. Agents drop keys while they start, and as a dialog opens."""
        again = time.monotonic() + 4

        def probe() -> bool:
            nonlocal again
            if has_worked():
                return True
            if time.monotonic() > again:
                self.press(seat, keys)
                again = time.monotonic() + 4
            return False

        self.until(what, probe)

    def press(self, seat: Seat, keys: tuple[str, ...]) -> None:
        """One at a time, or two Escapes would be read as one key."""
        for key in keys:
            self.keys(seat.pane, key)
            time.sleep(0.3)

    # Judging the row

    def row_of(self, seat: Seat) -> Row:
        """By its terminal, or else by its id. Where a daemon holds a session with no prompt, it is the newest."""
        rows = sorted(self.rows("--running"), key=lambda row: row["started_at"] or "", reverse=True)
        seated = [row for row in rows if row["tty"] == seat.tty]
        unseated = [row for row in rows if row["tty"] is None and seat.id in (None, row["id"])]
        return next(iter(seated + unseated), {})

    def expect_wait(self, scene: str, seat: Seat, waiting_for: str, subject: str) -> None:
        truth = {"status": "waiting", "waiting_for": waiting_for, "asking": Has(subject), "tool": Not(None)}
        self.expect(scene, seat, truth, lasting=2, is_timed=True)

    def expect(self, scene: str, seat: Seat, truth: Row, lasting: float = 1, is_timed: bool = False) -> None:
        """The row must come to have these values, and then keep them for `lasting` seconds."""
        truth = {"agent": self.described.agent, "cwd": str(self.project)} | ({"id": seat.id} if seat.id else {}) | truth
        truth |= dict.fromkeys(self.described.lacks)

        def judge() -> tuple[str, Row]:
            time.sleep(0.1)
            row = self.row_of(seat)
            if not differences(row, truth):
                return "right", row
            is_declared = scene in self.described.declared and admits(row, truth, self.described.declared[scene])
            return "declared" if is_declared else "wrong", row

        started = time.monotonic()
        verdict, row = judge()
        while verdict == "wrong" and time.monotonic() < started + DEADLINE:
            verdict, row = judge()
        arrived = time.monotonic()
        while verdict != "wrong" and time.monotonic() < arrived + lasting:
            verdict, row = judge()
        found = differences(row, truth)
        wanted = {column: truth[column] for column in found}
        why = f"{found}, not {wanted}; note: {row.get('note')}\n{self.screen(seat.pane)[-600:]}"
        self.record(scene, verdict, why, arrived - started if is_timed and verdict == "right" else None)

    def expect_lines(self, scene: str, truth: dict[str | None, tuple[int, int]]) -> None:
        """`changes` must give each id these added and removed lines, for certain."""
        rows = json.loads(self.call(self.program, "changes", "--json", "cart.js").stdout)
        found = {row["id"]: (row["added"], row["removed"]) for row in rows if not row["inferred"]}
        self.record(scene, "right" if found == truth else "wrong", f"{rows}, not {truth}")

    def record(self, scene: str, verdict: str, why: str, delay: float | None = None) -> None:
        Cell(self.name, scene, verdict, delay).save(self.scratch)
        if verdict == "wrong":
            self.wrong.append(f"{scene}: {why}")


def unique(word: str) -> str:
    return f"{word}-{uuid.uuid4().hex[:6]}"
