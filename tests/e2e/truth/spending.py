"""The scenes for `usage`, in a sitting of their own. After each exit its sums must be what the model has served."""

import json
import time

from model import OUTPUT, UNCACHED, Served

from truth.cell import Row, differences
from truth.script import DEADLINE, Script, Seat, unique

# Some agents compact only a conversation of some length, and take only a summary of some length.
FILLER = " ".join(f"Line {number * 37} of file {number} is sound." for number in range(25)) + " "
# An agent has made its side requests once it has been silent for this many seconds.
SILENCE = 2


class Spending(Script):
    def play_all(self) -> None:
        self.wrong = []
        self.model.growth = 10
        self.described.set_up(self)
        seat = self.sit(self.described.start)
        self.converse(seat)
        if self.described.delegate:
            self.delegate(seat)
        self.compact(seat)
        self.expect_while_running()
        self.expect_sums("usage: sub-agent, compaction", seat)

        seat = self.reopen(self.described.resume, seat)
        self.converse(seat)
        if not isinstance(self.described.fork, str):
            self.fork_from_within(seat)
        self.expect_sums("usage: resume", seat)
        if isinstance(self.described.fork, str):
            seat = self.reopen(self.described.fork, seat)
            self.compact(seat)
            self.expect_sums("usage: fork", seat)
        sessions = [row for row in self.rows("--since", "1h") if not row["parent"]]
        self.assertEqual(len(sessions), 2 if self.described.fork else 1, sessions)
        self.assertFalse(self.wrong, "\n\n" + "\n\n".join(self.wrong))

    def converse(self, seat: Seat) -> None:
        last_word = unique("fine")
        self.prompt(seat, ending=FILLER + last_word)
        self.see(seat.pane, last_word[len("fine-") :])
        self.await_silence()

    def compact(self, seat: Seat) -> None:
        self.await_silence()
        self.converse(seat)
        before = len(self.model.served)
        self.say(seat.pane, self.described.compact[0] if self.described.compact else self.described.summarise)
        self.until("the request for a summary", lambda: len(self.model.served) > before)
        self.await_silence()
        self.converse(seat)

    def reopen(self, command: str, old: Seat) -> Seat:
        seat = self.sit(command.format(id=old.id))
        seat.id = old.id
        return seat

    def fork_from_within(self, seat: Seat) -> None:
        if self.described.fork:
            command, *keys = self.described.fork
            self.say(seat.pane, command)
            time.sleep(SILENCE)
            self.press(seat, tuple(keys))
            time.sleep(SILENCE)
            self.converse(seat)

    def await_silence(self) -> None:
        count = None
        while count != len(self.model.served):
            count = len(self.model.served)
            time.sleep(SILENCE)

    def is_logged(self, served: Served) -> bool:
        return not any(words in served.gist() for words in self.described.unlogged)

    def truth(self) -> Row:
        prompts = [served.prompt_tokens for served in self.model.served if self.is_logged(served)]
        total = sum(prompts) + OUTPUT * len(prompts)
        truth = {
            "cache_read_tokens": sum(prompts) - UNCACHED * len(prompts),
            "output_tokens": OUTPUT * len(prompts),
            "total_tokens": total,
        }
        return truth | ({"cost": total / 1e6, "requests_without_cost": 0} if self.described.knows_prices else {})

    def expect_while_running(self) -> None:
        """Some requests may only be logged at the exit, but none may count twice."""
        rows = json.loads(self.call(self.program, "usage", "--by", "session", "--running", "--json").stdout)
        truth = self.truth()["total_tokens"]
        is_right = len(rows) == 1 and truth / 2 < rows[0]["total_tokens"] <= truth
        self.record("usage: while it runs", "right" if is_right else "wrong", f"{rows}, not up to {truth}")

    def expect_sums(self, scene: str, seat: Seat) -> None:
        self.say(seat.pane, self.described.quit)
        # Leaving a fork may only lead back to its parent.
        again = ("C-u", self.described.quit, "Enter")
        self.insist(seat, again, "the exit", lambda: "has exited" in self.screen(seat.pane))
        deadline = time.monotonic() + DEADLINE
        while True:
            done = self.call(self.program, "usage", "--by", "agent", "--json")
            [row] = json.loads(done.stdout)
            is_right = not differences(row, self.truth()) and not done.stderr
            if is_right or time.monotonic() > deadline:
                break
            time.sleep(0.2)
        requests = [f"{it.prompt_tokens} {self.is_logged(it)} {it.gist()[-300:]}" for it in self.model.served]
        why = "\n".join([f"{row}, not {self.truth()}", done.stderr, *requests])
        self.record(scene, "right" if is_right else "wrong", why)
