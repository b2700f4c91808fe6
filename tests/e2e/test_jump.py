"""`jump` in a real tmux."""

import json
import os
import signal

from desk import DeskTest


class Jump(DeskTest):
    def test_from_inside_only_the_users_client_moves(self):
        home = self.pane("new-session", "-s", "home")
        other = self.pane("new-session", "-s", "other")
        odd = "a; kill-server `touch ran` 'b"
        self.pane("new-session", "-s", odd, "-n", "-x y")
        target = self.agent_pane(odd, "split-window", "-t", "$2")
        mine, theirs = self.attach("home"), self.attach("other")
        self.user("send-keys", "-t", home, "squadrant jump kill-serv", "Enter")
        self.assertEqual(self.arrives(mine, target), odd)
        self.assertEqual(self.place(theirs), ("other", other))
        self.assertFalse((self.project / "ran").exists())

    def test_from_outside_it_attaches(self):
        zoomed = self.pane("new-session", "-s", "work")
        target = self.agent_pane("fix-login", "split-window", "-t", "work")
        self.user("resize-pane", "-Z", "-t", zoomed)
        self.assertIn("no terminal here", self.jump(code=2).stderr)

        window = self.window()
        self.type(window, "squadrant jump; echo back=$?")
        self.arrives(window, target)
        self.assertEqual(self.user("display", "-pt", target, "#{window_zoomed_flag} #{pane_width}"), "1 100")
        self.keys(window, "C-b", "d")
        self.see(window, "back=0")

        nested = self.open_pane("squadrant jump", "[work]")
        self.arrives(nested, target)

    def test_one_key_visits_all_who_wait(self):
        self.pane("new-session", "-s", "work")
        second = self.agent_pane("second", "new-window", age=60)
        first = self.agent_pane("first", "new-window", age=600)
        self.agent_pane("rests", "new-window", status="idle", age=6000)
        third = self.agent_pane("third", "new-session", age=6)
        self.stand_in("has-no-terminal", "waiting", age=100)
        self.user("bind", "-n", "F5", "run-shell", "squadrant jump 2>/dev/null")
        window = self.attach("work")
        for pane in (first, second, third, first):
            self.keys(window, "F5")
            self.arrives(window, pane)

    def test_a_question_comes_after_the_waits(self):
        self.pane("new-session", "-s", "work")
        self.agent_pane("rests", "new-window", status="idle", age=6000)
        asked = self.agent_pane("asked", "new-window", status="idle", age=600)
        reply = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Shall I push?"}]}}
        self.write(f".claude/projects/p/{self.row(name='asked')['id']}.jsonl", json.dumps(reply) + "\n")
        self.assertIn(asked, self.jump("--print").stdout)
        waits = self.agent_pane("waits", "new-window", age=6)
        self.assertIn(waits, self.jump("--print").stdout)

    def test_a_status_takes_the_place_of_waiting(self):
        self.pane("new-session", "-s", "work")
        self.agent_pane("asks", "new-window")
        target = self.agent_pane("broke", "new-window", status="idle")
        failure = {"type": "assistant", "isApiErrorMessage": True, "message": {"content": "Overloaded"}}
        self.write(f".claude/projects/p/{self.row(name='broke')['id']}.jsonl", json.dumps(failure) + "\n")
        self.assertIn(target, self.jump("--print", "--status", "failed").stdout)
        self.assertIn("no running session has that status", self.jump("--status", "busy", code=1).stderr)

    def test_a_popup_moves_its_own_client(self):
        self.pane("new-session", "-s", "home")
        other = self.pane("new-session", "-s", "other")
        target = self.agent_pane("fix-login", "new-session")
        self.user("bind", "-n", "F5", "display-popup", "-E", "echo asking; read line; squadrant jump")
        mine = self.attach("home")
        self.keys(mine, "F5")
        self.see(mine, "asking")
        theirs = self.attach("other")
        self.type(theirs, "echo later$?")
        self.see(theirs, "later0")
        self.keys(mine, "Enter")
        self.arrives(mine, target)
        self.assertEqual(self.place(theirs), ("other", other))

    def test_grouped_sessions_keep_their_own_clients(self):
        start = self.pane("new-session", "-s", "left")
        target = self.agent_pane("fix-login", "new-window")
        self.user("new-session", "-d", "-s", "right", "-t", "left")
        windows = {name: self.attach(name) for name in ("left", "right")}
        for mine, theirs in (("left", "right"), ("right", "left")):
            self.type(windows[mine], "squadrant jump")
            self.assertEqual(self.arrives(windows[mine], target), mine)
            self.assertEqual(self.place(windows[theirs]), (theirs, start))
            self.user("select-window", "-t", f"{mine}:0")

    def test_an_editors_terminal_is_in_the_editors_pane(self):
        self.pane("new-session", "-s", "work")
        command, pid = self.starter()
        editor = self.pane("new-window", command=f"nvim -u NONE -i NONE -c 'terminal {command}'")
        self.stand_in("in-editor", pid=pid())
        self.assertNotEqual(self.row(name="in-editor")["tty"], self.user("display", "-pt", editor, "#{pane_tty}"))
        window = self.attach("work")
        self.jump("editor")
        self.arrives(window, editor)

    def test_a_newer_server_is_steered_with_its_own_program(self):
        self.users_tmux[0] = str(self.tools / "tmux-3.6a/bin/tmux")
        start = self.pane("new-session", "-s", "work")
        target = self.agent_pane("fix-login", "new-window")
        window = self.attach("work")
        printed = self.jump("--print").stdout
        self.assertRegex(printed, r"^\S+/tmux-3.6a/bin/tmux -S '.*/my socket' switch-client ")
        self.assertEqual(self.place(window), ("work", start))
        self.sh(printed)
        self.arrives(window, target)

    def test_what_it_is_not_sure_of_it_refuses(self):
        start = self.pane("new-session", "-s", "work")
        window = self.attach("work")
        self.assertIn("no session is waiting", self.jump(code=1).stderr)

        command, pid = self.starter()
        terminal = f"import pty; pty.spawn({command.split()})"
        self.pane("new-window", command=f'python3 -c "{terminal}"')
        self.stand_in("own-window", pid=pid())
        tty = self.row(name="own-window")["tty"]
        self.assertIn(f"it runs in python3 on {tty}, which squadrant can't control", self.jump("own", code=2).stderr)

        self.agent_pane("frozen", "new-window")
        server = int(self.user("display", "-p", "#{pid}"))
        os.kill(server, signal.SIGSTOP)
        self.assertIn("tmux gave no answer in 2 s", self.jump(code=2).stderr)
        os.kill(server, signal.SIGCONT)

        command, pid = self.starter()
        self.spawn(*self.users_tmux, "display-popup", command)
        self.stand_in("popped-up", pid=pid())
        self.assertIn("not in any pane", self.jump("popped", code=2).stderr)
        self.assertEqual(self.place(window), ("work", start))


class JumpToCodex(DeskTest):
    READY = "mock default"

    def codex(self):
        """A new interface's pane, and its thread's id."""
        known = {row["id"] for row in self.rows()}
        pane = self.pane("new-window", command="codex")
        self.until("Codex", lambda: self.READY in self.shown(pane))
        [thread] = self.until("its thread", lambda: {row["id"] for row in self.rows()} - known)
        return pane, thread

    def test_a_thread_is_found_by_directory_and_then_by_title(self):
        self.use_codex()
        self.pane("new-session", "-s", "work")
        window = self.attach("work")
        first, first_thread = self.codex()
        self.row(tty=self.user("display", "-pt", first, "#{pane_tty}"), inferred=["tty"])
        self.jump(first_thread)
        self.arrives(window, first)

        second, second_thread = self.codex()
        self.assertEqual([row["tty"] for row in self.rows()], [None, None])
        self.assertIn("no single Codex interface", self.jump(second_thread, code=2).stderr)
        self.tell(first, "/rename a name | that is far too long for the title of any terminal", self.READY)
        self.until("the title", lambda: "a name" in self.user("display", "-pt", first, "#{pane_title}"))
        self.row(id=first_thread, name="a name | that is far too long for the title of any terminal")
        for selector, pane in ((second_thread, second), ("too long", first)):
            self.jump(selector)
            self.arrives(window, pane)

        # The thread outlives its interface, and the other one is not its own.
        self.user("kill-pane", "-t", first)
        self.until("one interface", lambda: self.sh("ps -eo tty=,comm= | grep -c 'pts.*codex'") == "1\n")
        self.jump(first_thread, code=2)
