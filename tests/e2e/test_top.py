"""`top` in a real tmux."""

import os
import re
import signal
import sys
from pathlib import Path

from desk import DeskTest

KEYS = "q quit"


class TopTest(DeskTest):
    def top(self, flags="", width=100):
        """A window with `top` in it, started from a shell."""
        window = self.window(width)
        self.type(window, f"stty -g >~/before; squadrant top {flags}")
        self.see(window, KEYS)
        return window

    def top_pid(self):
        return int(self.sh("pgrep -x squadrant"))

    def update(self, record, **fields):
        self.write(f".claude/sessions/{record['pid']}.json", record | fields)

    def lists(self, window, *names):
        """Waits for exactly these rows. The chosen one's name starts with `›`."""

        def rows():
            table = re.search(r"^  NAME .*?\n(.*?)^─", self.screen(window), re.MULTILINE | re.DOTALL)
            return table and [line.replace("› ", "›").split()[0] for line in table[1].splitlines()]

        self.until(names, lambda: rows() == list(names))

    def assert_restored(self, window):
        modes = "#{alternate_on} #{cursor_flag} #{wrap_flag}"
        self.until("the shell's screen", lambda: self.tmux("display", "-pt", window, modes) == "0 1 1\n")
        self.until("a prompt", lambda: self.screen(window).endswith("ready$"))
        self.type(window, "echo code=$? modes=$(stty -g | cmp - ~/before && echo same)")
        self.see(window, "modes=same")


class Top(TopTest):
    def test_it_follows_sessions_and_the_choice_follows_its_own(self):
        window = self.top("--bell")
        self.see(window, "No agent is running")
        rests = self.stand_in("rests", age=500)
        self.lists(window, "›rests")
        works = self.stand_in("結帳", "busy")
        self.lists(window, "結帳", "›rests")
        self.assertEqual(self.tmux("display", "-pt", window, "#{window_bell_flag}"), "0\n")
        self.update(rests, status="waiting", waitingFor="input needed")
        self.lists(window, "›rests", "結帳")
        self.see(window, "asks     input needed")
        self.until("the bell", lambda: self.tmux("display", "-pt", window, "#{window_bell_flag}") == "1\n")

        self.keys(window, "j")
        self.lists(window, "rests", "›結帳")
        self.keys(window, "r")
        self.lists(window, "›結帳", "rests")
        self.type(window, "/WAIT")
        self.lists(window, "›rests")
        self.keys(window, "Escape")
        self.lists(window, "結帳", "›rests")
        os.kill(works["pid"], signal.SIGKILL)
        self.lists(window, "›rests")

        broken = self.write(".claude/sessions/7.json", "[]")
        self.see(window, "7.json: not a JSON object")
        broken.unlink()
        self.until("the warning to go", lambda: "warning" not in self.screen(window))

    def test_it_takes_filters_columns_and_an_order(self):
        for name, status in (("a", "busy"), ("b", "idle"), ("c", "busy")):
            self.stand_in(name, status)
        window = self.top("--status busy -o name,pid --sort -name")
        self.lists(window, "›c", "a")
        self.assertRegex(self.screen(window), r"\n  NAME +PID\n")

    def test_it_shows_the_cpu_and_memory_of_each_session(self):
        self.stand_in("rests")
        hog = self.spawn(sys.executable, "-c", "held = b'x' * (200 << 20)\nwhile True: pass")
        self.stand_in("works", "busy", pid=hog.pid)
        window = self.top()
        for row in (r"rests .* 0% +[\d.]+ [KM]iB", r"works .* [1-9]\d*% +2\d\d(\.\d)? MiB"):
            self.until(row, lambda row=row: re.search(row, self.screen(window)))
        hog.kill()

    def test_it_survives_any_size(self):
        self.stand_in("fix-login", "waiting", waitingFor="permission prompt")
        window = self.top()
        for width, height in ((250, 60), (1, 1), (60, 20), (5, 3), (80, 24)):
            self.tmux("resize-window", "-t", window, "-x", width, "-y", height)
            if width >= 60:
                rule = re.compile(rf"^─.{{{width - 2}}}─$", re.MULTILINE)
                self.until(f"{width} columns", lambda rule=rule: rule.search(self.screen(window)))
                self.assertRegex(self.screen(window), "fix-login +! waiting .* permission prompt")

    def test_every_way_out_restores_the_terminal(self):
        for way in ("q", "C-c", signal.SIGTERM, signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
            with self.subTest(way):
                window = self.top()
                self.keys(window, way) if isinstance(way, str) else os.kill(self.top_pid(), way)
                self.assert_restored(window)
                self.see(window, "code=0")

    def test_it_can_be_suspended(self):
        window = self.top()
        for number, suspend in enumerate(
            (lambda: self.keys(window, "C-z"), lambda: os.kill(self.top_pid(), signal.SIGTSTP))
        ):
            suspend()
            self.assert_restored(window)
            self.stand_in(f"meanwhile-{number}")
            self.type(window, "clear; fg")
            self.see(window, f"meanwhile-{number}")
        self.keys(window, "q")
        self.assert_restored(window)

    def test_a_hang_up_ends_it_even_without_the_signal(self):
        for wrapper in ("", "setsid --wait"):
            window = self.open_pane(f"{wrapper} squadrant top", KEYS)
            process = Path(f"/proc/{self.top_pid()}")
            self.tmux("new-session", "-d")
            self.tmux("kill-session", "-t", window)
            self.until("its end", lambda process=process: not process.exists())

    def test_enter_attaches_and_comes_back_and_a_failure_is_shown(self):
        self.pane("new-session", "-s", "work")
        target = self.agent_pane("fix-login", "new-window")
        self.stand_in("headless", "busy")
        window = self.top()
        self.lists(window, "›fix-login", "headless")
        self.keys(window, "Enter")
        self.arrives(window, target)
        self.keys(window, "C-b", "d")
        self.lists(window, "›fix-login", "headless")
        self.keys(window, "Down", "Enter")
        self.see(window, "can't jump to headless: it has no terminal")
        self.keys(window, "q")
        self.assert_restored(window)


class TopBesideClaude(TopTest):
    def test_a_popup_shows_the_question_and_goes_there(self):
        self.use_claude("2.1.358")
        self.pane("new-session", "-s", "work")
        self.user("bind", "-n", "F5", "display-popup", "-E", "-w", "95%", "-h", "90%", "squadrant top --quit-on-jump")
        window = self.attach("work")
        claude = self.pane("new-window", command="claude")
        self.row(agent="claude", status="idle")
        step = self.model.step(("Bash", {"command": "touch approved", "description": "Make a file"}))
        self.tell(claude, step.prompt, ready="❯")
        self.keys(window, "F5")
        for text in ("1 waiting", "asks     Bash: touch approved", f"prompt   {step.prompt}"):
            self.see(window, text)
        self.keys(window, "Enter")
        self.arrives(window, claude)
        self.see(window, "Do you want")
        self.until("the popup to close", lambda: KEYS not in self.screen(window))
