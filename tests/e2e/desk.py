"""A user's desk. The test's own tmux plays the terminal windows, and a second tmux is the user's."""

import shlex
import subprocess
import time
import uuid
from collections.abc import Callable

from agents import AgentTest


class DeskTest(AgentTest):
    def setUp(self) -> None:
        super().setUp()
        self.write(".bashrc", "PS1='ready$ '\n")
        # Relative and with a space, which is the hardest socket to find.
        self.users_tmux = ["tmux", "-u", "-f", "/dev/null", "-S", "../my socket"]

    def user(self, *arguments: object) -> str:
        """A command for the user's tmux."""
        return self.call(*self.users_tmux, *arguments).stdout.strip()

    def pane(self, *how: str, command: str = "exec bash") -> str:
        """Opens a pane in the user's tmux, as with `new-session` or `split-window`, and gives its id."""
        return self.user(*how, "-d", "-P", "-F", "#{pane_id}", "-c", self.project, command)

    def shown(self, pane: str) -> str:
        return self.user("capture-pane", "-pJt", pane)

    def tell(self, pane: str, text: str, ready: str) -> None:
        """Sends a line to a real agent, once its screen shows `ready`."""
        self.until(ready, lambda: ready in self.shown(pane))
        self.user("send-keys", "-t", pane, "-l", text)
        self.until(text, lambda: text in self.shown(pane))
        # Agents take an Enter that comes right after the text for part of a paste.
        time.sleep(0.6)
        self.user("send-keys", "-t", pane, "Enter")

    def starter(self) -> tuple[str, Callable[[], int]]:
        """A command that becomes a stand-in's process, and a function that waits for its pid."""
        note = self.scratch / uuid.uuid4().hex[:8]
        script = self.write(f"{note.name}.sh", f"echo $$ >{note}; exec sleep 600")
        return f"sh {script}", lambda: int(self.until("a pid", lambda: note.exists() and note.read_text()))

    def agent_pane(self, name: str, *how: str, status: str = "waiting", age: int = 0) -> str:
        """A pane with a stand-in below its shell."""
        command, pid = self.starter()
        pane = self.pane(*how, command=f"{command}; true")
        self.stand_in(name, status, age, pid=pid())
        return pane

    def window(self, width: int = 100) -> str:
        """A terminal window with a shell that is in no tmux."""
        return self.open_pane("env -u TMUX -u TMUX_PANE bash", "ready$", width)

    def attach(self, session: str) -> str:
        """A terminal window with a client of the user's tmux."""
        window = self.window()
        self.type(window, shlex.join([*self.users_tmux, "attach", "-t", session]))
        self.until("the client", lambda: self.place(window))
        return window

    def type(self, window: str, line: str) -> None:
        self.keys(window, "-l", line)
        self.keys(window, "Enter")

    def place(self, window: str) -> tuple[str, ...]:
        """The session and the pane that the client in this window shows."""
        tty = self.tmux("display", "-pt", window, "#{pane_tty}").strip()
        clients = self.user("list-clients", "-F", "#{client_tty}\t#{session_name}\t#{pane_id}")
        return next((tuple(line.split("\t")[1:]) for line in clients.splitlines() if line.startswith(f"{tty}\t")), ())

    def arrives(self, window: str, pane: str) -> str:
        """Waits until the window shows the pane, and gives the session that it does so in."""
        self.until(f"{window} at {pane}", lambda: self.place(window)[1:] == (pane,))
        return self.place(window)[0]

    def jump(self, *arguments: str, code: int = 0) -> subprocess.CompletedProcess[str]:
        """From no terminal at all, as a desktop's hotkey would."""
        return self.call(self.program, "jump", *arguments, code=code)
