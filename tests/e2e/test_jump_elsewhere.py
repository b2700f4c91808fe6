"""`jump` in a real kitty and a real zellij."""

import json
import os
import re
import subprocess

from desk import DeskTest


class ElsewhereTest(DeskTest):
    def jump_patiently(self, name, complaint="^$"):
        """On a loaded machine, these terminals can miss the deadline, and zellij can leave a pane's command out."""

        def attempt():
            done = self.spawn(self.program, "jump", name, stderr=subprocess.PIPE, text=True)
            return re.search(complaint, done.communicate()[1])

        self.until(f"{complaint} for {name}", attempt)


class Kitty(ElsewhereTest):
    def start_kitty(self, name, *options):
        """A kitty with a stand-in in its first window."""
        command, pid = self.starter()
        self.spawn("kitty", "--config", "NONE", *options, "sh", "-c", f"{command}; true")
        self.stand_in(name, pid=pid())

    def kitty(self, *arguments):
        return self.call("kitty", "@", "--to", "unix:/tmp/my kitty", *arguments).stdout

    def in_front(self):
        [frame] = json.loads(self.kitty("ls"))
        [tab] = (tab for tab in frame["tabs"] if tab["is_active_tab"])
        return next(window["id"] for window in tab["windows"] if window["is_active_window"])

    def test_it_finds_the_tab_and_the_window(self):
        self.spawn("Xvfb", ":7", "-screen", "0", "640x480x24", "-nolisten", "tcp")
        self.until("a display", lambda: os.path.exists("/tmp/.X11-unix/X7"))
        self.env["DISPLAY"] = ":7"
        self.start_kitty("first", "-o", "allow_remote_control=socket-only", "--listen-on", "unix:/tmp/my kitty")
        command, pid = self.starter()
        second = int(self.kitty("launch", "--type=tab", "sh", "-c", f"{command}; true"))
        self.stand_in("second", pid=pid())
        self.kitty("launch", "--match", f"window_id:{second}", "sleep", "600")
        for name, window in (("first", 1), ("second", second)):
            self.assertNotEqual(self.in_front(), window)
            self.jump_patiently(name)
            self.assertEqual(self.in_front(), window)

        self.start_kitty("deaf")
        self.assertRegex(self.jump("deaf", code=2).stderr, r"in kitty on /dev/pts/\d+, but it has no socket")


class Zellij(ElsewhereTest):
    def zellij(self, *arguments):
        return self.call("zellij", "--session", "my work", "action", *arguments).stdout

    def focused(self):
        return self.until("a client", lambda: re.search(r"terminal_\d+", self.zellij("list-clients")))[0]

    def agent_in(self, window, action, name, directory, seconds):
        """Opens a pane, with a stand-in that runs `sleep SECONDS` in the directory."""
        if action:
            before = self.focused()
            self.zellij(action)
            self.until("a new pane", lambda: self.focused() != before)
        note = self.scratch / name
        self.type(window, f"mkdir -p {directory}; cd {directory}; sh -c 'echo $$ >{note}; exec sleep {seconds}'")
        self.stand_in(name, pid=int(self.until(name, lambda: note.exists() and note.read_text())))
        return self.focused()

    def test_it_goes_only_where_it_is_sure(self):
        self.add_to_path(self.tools / "zellij-0.43.1/bin")
        self.write(".config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\n")
        window = self.open_pane("zellij --session 'my work'", "ready$")
        first = self.agent_in(window, None, "first", "~/a", 600)
        second = self.agent_in(window, "new-tab", "second", "~/a", 601)
        self.agent_in(window, "new-tab", "twin-1", "~/b", 600)
        self.agent_in(window, "new-tab", "twin-2", "~/b", 600)
        self.agent_in(window, "new-pane", "beside", "~/c", 600)
        for name, pane in (("first", first), ("second", second)):
            self.jump_patiently(name)
            self.until(name, lambda pane=pane: self.focused() == pane)
        self.jump_patiently("twin-1", "no single pane has its directory and command")
        self.jump_patiently("beside", "it shares tab 4")
        self.assertEqual(self.focused(), second)
