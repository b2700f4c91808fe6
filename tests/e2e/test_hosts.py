"""--host, through the real ssh to a real sshd for each machine."""

import contextlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

from machines import Network
from sealed import SealedTest
from test_promises import ALLOWED

NUSHELL = "nushell-0.115.1/node_modules/@nushell/linux-x64/bin/nu"
# What it takes to start a process and to end it.
STARTING = {"pipe2", "socketpair", "dup2", "chdir", "setsid", "getppid", "wait4"}
HOSTILE = 'it\'s \\ "a" $(touch pwned) `touch pwned` !x\n; touch pwned'


def running(*names):
    """The pids of the processes with one of these names. A zombie has ended."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, rest = stat.read_text().split("(", 1)[1].rsplit(") ", 1)
            if name in names and rest[0] != "Z":
                found.append(int(stat.parent.name))
    return found


class WithMachines:
    """For a SealedTest."""

    def setUp(self):
        super().setUp()
        self.network = Network(self.scratch / "machines", self.home)

    def machine(self, name, program=None, script=None, server="", **options):
        """One that has this build, or another `program`, or a shell `script` under its name."""
        # The default exchange takes ten times the work.
        machine = self.network.add(name, server=f"KexAlgorithms curve25519-sha256\n{server}", **options)
        if script:
            program = self.write(f"{name}.sh", f"#!/bin/sh\n{script}\n")
            program.chmod(0o755)
        machine.install(program or self.program)
        return machine

    def session_on(self, machine, name, *arguments, **fields):
        """A stand-in for Claude in that machine's code/shop. It returns the path of its record."""
        record = self.stand_in(name, *arguments, **{"cwd": str(machine.home / "code/shop")} | fields)
        relative = f".claude/sessions/{record['pid']}.json"
        (machine.home / relative).parent.mkdir(parents=True, exist_ok=True)
        return (self.home / relative).rename(machine.home / relative)

    def change(self, record, **fields):
        draft = record.with_suffix(".draft")
        draft.write_text(json.dumps(json.loads(record.read_text()) | {"statusUpdatedAt": time.time() * 1000} | fields))
        draft.rename(record)

    def ask(self, *arguments, code=0, **options):
        # The suite's machine may be slow. The tests of the timeout give their own.
        patience = [] if "--host-timeout" in arguments else ["--host-timeout", "60"]
        return self.call(self.program, *arguments, *patience, code=code, **options)

    def table(self, columns, *arguments, **options):
        done = self.ask(*arguments, "-o", columns, "--json", **options)
        self.assertEqual(done.stderr, "")
        return [tuple(row.values()) for row in json.loads(done.stdout)]

    def follow(self, *arguments):
        """A running squadrant, and a function that gives the lines that it has written to either stream."""
        log = self.scratch / f"follow-{time.monotonic_ns()}"
        with log.open("w") as file:
            process = self.spawn(self.program, *arguments, stdout=file, stderr=file)
        return process, lambda: log.read_text().split("\n")[:-1]

    def is_followed(self, count=1):
        """Each host starts a watch of its own once it has given a first answer."""
        lines = []
        for pid in running("squadrant"):
            with contextlib.suppress(OSError):
                lines.append(Path(f"/proc/{pid}/cmdline").read_text())
        return sum("watch\0--columns=status" in line for line in lines) == count


class Listing(WithMachines, SealedTest):
    def test_three_hosts_and_this_one_are_one_table(self):
        a, b, c = self.machine("a"), self.machine("b"), self.machine("c")
        self.session_on(a, "cart", "waiting", age=300, pid=os.getpid())
        self.stand_in("here", "waiting", age=200, pid=os.getpid())
        self.session_on(a, "docs", "busy", cwd="/srv/docs")
        self.session_on(b, "cart", "idle")
        self.session_on(c, "login", "waiting", age=100)
        hosts = ["--host", "a,b", "--host", "c,local,a"]

        self.assertEqual(
            self.table("host,name,is_self", *hosts, "--status", "waiting", "--sort", "-status_age"),
            [("a", "cart", False), ("local", "here", True), ("c", "login", False)],
        )
        self.assertEqual(self.table("name", *hosts, "--project", "DOCS"), [("docs",)])
        self.assertEqual(self.table("host", "--host", "b"), [("b",)])
        plain, merged = (json.loads(self.ask("--json", *flags).stdout) for flags in ([], hosts))
        self.assertEqual(list(merged[0]), [*plain[0], "host"])
        self.assertIn(plain[0]["key"], [row["key"] for row in merged])
        self.assertRegex(self.ask(*hosts).stdout, r"(?s)^HOST +NAME.*\nc +login ")
        self.assertEqual(self.ask("summary", *hosts).stdout, "3 waiting, 1 busy, 1 idle\n")

        self.assertRegex(self.ask("show", "cart", *hosts, code=3).stderr, r"(?s)on a\b.*on b\b")
        key = next(row["key"] for row in merged if row["host"] == "b")
        self.assertEqual(json.loads(self.ask("show", key, *hosts, "--json").stdout)["host"], "b")
        self.network.alias("twin", a)
        self.assertEqual(len(set(self.table("key", "--host", "a,twin"))), 4)
        self.assertEqual(running("ssh"), [])

    def test_a_path_is_resolved_on_each_host(self):
        a, c = self.machine("a"), self.machine("c")
        for machine in (a, c):
            (machine.home / "disk/shop/src").mkdir(parents=True)
            self.call("git", "init", "-q", machine.home / "disk/shop")
            (machine.home / "code").symlink_to("disk")
            self.session_on(machine, "inside", cwd=str(machine.home / "disk/shop/src"))
            self.session_on(machine, "namesake", cwd="/srv/shop")
        for flags, expected in [
            (["--project", "."], [("a", "inside"), ("c", "inside")]),
            (["--cwd", "~/code"], [("a", "inside"), ("c", "inside")]),
            (["--cwd", a.home / "code"], [("a", "inside")]),
            (["--cwd", "/srv", "--project", "shop"], [("a", "namesake"), ("c", "namesake")]),
            (["--cwd", "/srv", "--project", "other"], []),
        ]:
            self.assertEqual(self.table("host,name", "--host", "a,c", "--sort", "host", *flags), expected, flags)

    def test_a_hosts_tree_warnings_and_costly_columns(self):
        for machine in (self.machine("a"), self.machine("b")):
            shell = self.spawn("sh", "-c", "sleep 600 & echo $!; wait", stdout=subprocess.PIPE)
            self.session_on(machine, "child", age=60, pid=int(shell.stdout.readline()))
            self.session_on(machine, "parent", pid=shell.pid)
            (machine.home / ".claude/sessions/99999.json").write_text("{")
        hosts = ["--host", "a,b", "--sort", "host"]
        done = self.ask(*hosts, "--tree", "-o", "name")
        self.assertEqual(done.stdout.split("\n")[1:-1], ["parent", "└─ child"] * 2)
        self.assertRegex(done.stderr, r"^(squadrant: warning: (a|b):/\S+/99999.json: [^\n]+\n){2}$")
        for name in ("a", "b"):
            (self.network.directory / name / ".claude/sessions/99999.json").unlink()

        rows = self.table("host,health,inferred,memory", *hosts, "--agent", "qwen,claude", "--status", "idle")
        self.assertEqual([row[:3] for row in rows], [("a", "live", [])] * 2 + [("b", "live", [])] * 2)
        self.assertGreater(rows[0][3], 0)
        self.assertEqual(self.table("name", *hosts, "--agent", "qwen"), [])

    def test_history(self):
        a, _ = self.machine("a"), self.machine("old", script="echo 'error: unrecognized subcommand' >&2; exit 2")
        (a.home / "shop").mkdir()
        for number, prompt in enumerate(["first", "second"]):
            ident = f"0000000{number}-0000-4000-8000-000000000000"
            when = time.time() - 7200 + number * 5400
            row = {"type": "user", "sessionId": ident, "cwd": str(a.home / "shop"), "message": {"content": prompt}}
            log = a.home / f".claude/projects/shop/{ident}.jsonl"
            log.parent.mkdir(parents=True, exist_ok=True)
            log.write_text(json.dumps(row | {"timestamp": time.strftime("%FT%TZ", time.gmtime(when))}) + "\n")
            os.utime(log, (when, when))
        self.network.alias("twin", a)
        self.assertEqual(self.table("instruction", "history", "--host", "a"), [("second",), ("first",)])
        self.assertEqual(self.table("instruction", "history", "--host", "a", "--since", "1h"), [("second",)])
        self.assertEqual(self.table("instruction", "history", "--host", "a,twin", "--limit", "2"), [("second",)] * 2)
        done = self.ask("history", "--host", "a,old", "--json", code=7)
        self.assertEqual(
            done.stderr, "squadrant: warning: old: its squadrant is too old for this command; upgrade it\n"
        )
        self.assertEqual(json.loads(done.stdout)[0]["resume_command"], f"cd {a.home}/shop && claude --resume {ident}")
        self.assertRegex(
            self.ask("recap", "--host", "a", "--since", "1h").stdout, r"^shop on a\n· .*\n +prompt +second\n$"
        )

    def test_each_login_shell(self):
        shells = {name: shutil.which(name) for name in ("bash", "dash", "fish", "tcsh", "zsh")} | {
            "nu": self.tools / NUSHELL
        }
        interactive = "RequestTTY force\nRemoteCommand tmux\nLocalForward 2201 127.0.0.1:2201\nExitOnForwardFailure yes"
        for name, shell in shells.items():
            machine = self.machine(name, shell=shell, client=interactive)
            machine.install(self.program, f"bin/{HOSTILE}")
            for noisy in (".bashrc", ".zshenv", ".cshrc", ".config/fish/config.fish"):
                (machine.home / noisy).parent.mkdir(parents=True, exist_ok=True)
                (machine.home / noisy).write_text("echo -n '[motd'\n")
            self.session_on(machine, name, cwd=f"/srv/{HOSTILE}")
            self.session_on(machine, "elsewhere")
        flags = ["--host", ",".join(shells), "--cwd", f"/srv/{HOSTILE}", "--sort", "host"]
        for program in ([], ["--remote-program", f"~/bin/{HOSTILE}"]):
            self.assertEqual(self.table("host,name", *flags, *program), [(name, name) for name in sorted(shells)])
        missing = self.ask(*flags, "--remote-program", "nothing", code=7).stderr
        self.assertEqual(missing.count("nothing is not installed there"), len(shells))
        self.assertEqual(list(self.scratch.rglob("pwned")), [])

    def test_a_bastion_that_takes_few_logins_at_once(self):
        gate, inner = self.machine("gate", server="MaxStartups 3"), self.machine("inner")
        self.session_on(inner, "cart")
        self.network.alias("h*", inner, "ProxyJump gate")
        names = [f"h{number}" for number in range(8)]
        self.assertEqual(self.table("host", "--host", ",".join(names), "--sort", "host"), [(name,) for name in names])
        self.assertIn("MaxStartups", gate.config.with_suffix(".log").read_text())


class Failures(WithMachines, SealedTest):
    def test_each_costs_one_warning_and_no_other_row(self):
        good = self.machine("good")
        self.session_on(good, "cart")
        self.network.add("bare")
        self.machine("garbage", script=r"printf '\033[2J\377 [1,'")
        self.machine("huge", script="exec yes")
        self.machine("npm", script="echo \"error: unknown command '$1'\" >&2; exit 1")
        self.machine("crash", script="echo 'out of memory' >&2; exit 101")
        self.machine("down").stop()
        self.machine("locked", server="AuthorizedKeysFile none")
        self.network.alias("stranger", good, "HostKeyAlias unknown")
        expected = {
            "nowhere": "no such host; check the name",
            "bare": "squadrant is not installed there; install it",
            "garbage": "its answer is not squadrant's",
            "huge": "its answer is over the limit of 64 MiB",
            "npm": "another program answered, probably the npm package",
            "crash": "squadrant failed there with status 101 (out of memory)",
            "down": "the connection was refused",
            "locked": "no key was accepted",
            "stranger": "its host key, or its jump host's, is not known",
        }
        done = self.ask("--host", ",".join(["good", *expected]), "-o", "name", "--tsv", "--no-header", code=7)
        self.assertEqual(done.stdout, "cart\n")
        for line, (host, cause) in zip(done.stderr.splitlines(), expected.items(), strict=True):
            self.assertTrue(line.startswith(f"squadrant: warning: {host}: {cause}"), line)
        for command in (["show", "cart"], ["show", "other"], ["summary"], ["wait", "cart"], ["wait", "other"]):
            self.assertEqual(self.ask(*command, "--host", "good,down", code=7).stderr.count("warning"), 1, command)
        self.assertEqual(running("ssh"), [])

    def test_a_frozen_program_server_or_master(self):
        self.stand_in("here")
        self.machine("program", script="exec sleep 600")
        self.machine("server").server.send_signal(signal.SIGSTOP)
        shared = self.machine("shared", client="ControlPath /tmp/master")
        master = self.spawn("ssh", "-MN", "shared")
        self.until("the master", Path("/tmp/master").exists)
        self.assertEqual(self.table("name", "--host", "shared"), [])
        self.assertEqual(shared.config.with_suffix(".log").read_text().count("Accepted publickey"), 1)
        master.send_signal(signal.SIGSTOP)

        done = self.ask("--host", "local,program,server,shared", "--host-timeout", "1.5", "--count", code=7)
        self.assertEqual(done.stdout, "1\n")
        self.assertEqual(
            [line.split(";")[0] for line in done.stderr.splitlines()],
            [f"squadrant: warning: {host}: no answer in 1.5s" for host in ("program", "server", "shared")],
        )
        self.assertEqual(running("ssh"), [master.pid])

    def test_a_jump_host_never_prompts(self):
        self.machine("gate", server="AuthorizedKeysFile none\nPasswordAuthentication yes")
        self.machine("inner", client="ProxyJump gate")
        asker = self.write("ask.sh", "#!/bin/sh\ntouch ~/asked\n")
        asker.chmod(0o755)
        line = f"DISPLAY=:0 SSH_ASKPASS={asker} squadrant --host inner --host-timeout 60; echo exit $?"
        screen = self.screen(self.open_pane(line, "exit 7"))
        self.assertIn("inner: no key was accepted", screen)
        self.assertNotIn("password", screen)
        self.assertFalse((self.home / "asked").exists())


class Following(WithMachines, SealedTest):
    def expect(self, lines, *parts):
        self.until(parts, lambda: any(all(part in line for part in parts) for line in lines()))

    def test_watch_rides_out_a_dropped_connection(self):
        machine = self.machine("a")
        cart, docs = self.session_on(machine, "cart", "busy"), self.session_on(machine, "docs")
        flags = ["--host", machine.name, "--host-timeout", "60", "--cwd", "~/code"]
        watch, lines = self.follow("watch", *flags, "--tsv", "--no-header", "-o", "name,status,health")
        self.expect(lines, "initial\tdocs")
        self.change(cart, status="waiting")
        self.expect(lines, "cart\twaiting\tlive")
        self.assertEqual(machine.config.with_suffix(".log").read_text().count("Accepted publickey"), 1)

        machine.stop()
        self.expect(lines, "docs\tidle\tunknown")
        docs.unlink()
        self.change(cart, status="idle")
        self.assertFalse([line for line in lines() if "left" in line])
        machine.start()
        self.expect(lines, "ended\tdocs")
        self.change(cart, cwd="/srv")
        self.expect(lines, "unmatched\tcart")
        watch.terminate()

        events = [line.split("\t") for line in lines()]
        self.assertEqual([event[0] for event in events].count("session_awareness_error"), 1)
        self.assertEqual(
            [" ".join(event[2:]) for event in events if event[3] == "cart"],
            [
                "initial cart busy live",
                "status cart waiting live",
                "health cart waiting unknown",
                "status; health cart idle live",
                "unmatched cart idle live",
            ],
        )

    def test_watch_notices_a_frozen_connection_and_a_host_that_comes_late(self):
        machine = self.machine("a")
        cart = self.session_on(machine, "cart")
        machine.stop()
        _, lines = self.follow("watch", "--host", "a", "--host-timeout", "5")
        self.expect(lines, "a: the connection was refused")
        machine.start()
        self.expect(lines, "cart (claude on a)", "initial")
        for pid in machine.connections():
            os.kill(pid, signal.SIGSTOP)
        self.expect(lines, "a: no answer in 5s")
        self.expect(lines, "health: live")
        os.kill(int(cart.stem), signal.SIGKILL)
        self.expect(lines, "cart", "died")
        self.assertEqual(sum("left" in line for line in lines()), 1)

    def test_wait_rides_out_a_dropped_connection(self):
        machine = self.machine("box")
        cart, docs = self.session_on(machine, "cart", "busy"), self.session_on(machine, "docs", age=60)
        flags = ["--host", "box", "--host-timeout", "60", "-o", "name,status,health", "--tsv", "--no-header"]
        finished, said = self.follow("wait", "cart", *flags)
        turned, turn_said = self.follow("wait", "docs", "--next", *flags)
        ended, end_said = self.follow("wait", "cart", "--until", "ended", *flags)
        self.until("three waits", lambda: self.is_followed(3))
        machine.stop()
        for lines in (said, turn_said, end_said):
            self.expect(lines, "warning: box: ")
        self.change(cart, status="idle")
        self.change(docs)
        machine.start()
        self.assertEqual((finished.wait(60), said()[1:]), (0, ["cart\tidle\tlive"]))
        self.assertEqual((turned.wait(60), turn_said()[1:]), (0, ["docs\tidle\tlive"]))
        self.assertIsNone(ended.poll())
        cart.unlink()
        self.assertEqual((ended.wait(60), end_said()[1:]), (0, ["cart\tunknown\tdead"]))

    def test_top(self):
        machine = self.machine("box")
        self.session_on(machine, "cart", "waiting", tmux="main:@1.%4")
        pane = self.open_pane("squadrant top --host box --host-timeout 60; echo exit $?", "cart")
        self.assertRegex(self.screen(pane), r"(?s)HOST.*box")
        self.keys(pane, "Enter")
        self.see(pane, "is on box")
        machine.stop()
        self.see(pane, "unknown")
        machine.start()
        self.until("the host again", lambda: "unknown" not in self.screen(pane))
        self.keys(pane, "q")
        self.see(pane, "exit 0")
        self.assertEqual(running("ssh"), [])


class WaysOut(WithMachines, SealedTest):
    """The hosts are frozen, so that no ssh ends by itself. Each is reached through a second ssh."""

    def setUp(self):
        super().setUp()
        self.gate = self.machine("gate")
        self.inner = self.machine(
            "inner", client="ProxyJump gate\nControlMaster auto\nControlPath /tmp/m\nControlPersist yes"
        )
        self.cart = self.session_on(self.inner, "cart", "busy")
        self.flags = ["--host", "inner", "--host-timeout", "600"]

    def freeze(self):
        self.until("a first answer", self.is_followed)
        self.assertEqual(len(running("ssh")), 2)
        frozen = self.gate.connections()
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
        return frozen

    def check_gone(self, frozen):
        self.until("no ssh", lambda: not running("ssh"), seconds=20)
        for pid in frozen:
            os.kill(pid, signal.SIGKILL)
        self.until("nothing left on the host", lambda: not running("squadrant"))

    def test_signals(self):
        for command, how, code in [
            ("watch", signal.SIGINT, 0), ("watch", signal.SIGTERM, 0), ("watch", signal.SIGHUP, -1),
            ("wait cart", signal.SIGINT, -2), ("wait cart", signal.SIGTERM, -15),
        ]:  # fmt: skip
            with self.subTest(command=command, how=how):
                # A background job inherits SIGINT ignored.
                process = self.spawn("env", "--default-signal", self.program, *command.split(), *self.flags)
                frozen = self.freeze()
                process.send_signal(how)
                self.assertEqual(process.wait(60), code)
                self.check_gone(frozen)

    def test_a_signal_while_connecting(self):
        with socket.create_server(("127.0.0.1", 2300)) as silent:
            self.network.alias("silent", self.inner, "Port 2300")
            self.network.alias("behind", self.inner, "ProxyJump silent")
            for host, how in (("behind", signal.SIGTERM), ("silent", signal.SIGKILL)):
                process = self.spawn(self.program, "--host", host, "--host-timeout", "600")
                with silent.accept()[0]:
                    process.send_signal(how)
                    self.assertEqual(process.wait(60), -how)
                    self.check_gone([])

    def test_sigkill(self):
        process = self.spawn(self.program, "watch", *self.flags)
        self.until("a first answer", self.is_followed)
        process.kill()
        self.check_gone([])

    def test_a_reader_that_leaves_and_a_wait_that_is_over(self):
        watch = self.spawn(self.program, "watch", *self.flags, stdout=subprocess.PIPE)
        frozen = self.freeze()
        watch.stdout.close()
        self.assertEqual(watch.wait(60), 0)
        self.check_gone(frozen)
        self.call(self.program, "wait", "cart", "--timeout", "0", *self.flags, code=124)
        self.check_gone([])

    def test_top(self):
        for way in ("signal", "hang-up"):
            pane = self.open_pane(f"squadrant top {' '.join(self.flags)}; echo exit $?; stty", "cart")
            frozen = self.freeze()
            if way == "signal":
                top = next(pid for pid in running("squadrant") if "top" in Path(f"/proc/{pid}/cmdline").read_text())
                os.kill(top, signal.SIGTERM)
                self.see(pane, "exit 0")
                self.see(pane, "baud")
                self.assertNotIn("-icanon", self.screen(pane))
            else:
                self.tmux("kill-session", "-t", pane)
            self.check_gone(frozen)


class Nushell(WithMachines, SealedTest):
    def test_the_module_and_the_plugin(self):
        self.session_on(self.machine("a"), "cart", "waiting", age=600)
        self.stand_in("here")
        # Only the shell's own variable leads to the host.
        self.network.client_config.rename(self.home / "ssh config")
        prelude = f"$env.SQUADRANT_SSH = r#'ssh -F '{self.home}/ssh config' '#"
        listing = "squadrant sessions --host [a local nowhere] --host-timeout 1min"
        query = f"{listing} | where status_age > 5min | select host name | to nuon"
        completion = "'squadrant sessions --host lo' | commandline complete | to nuon"
        for way, flags, load in [
            ("module", [], f"use {self.stage}/completions/squadrant.nu *"),
            ("plugin", ["--plugins", f"[{self.stage}/plugin/nu_plugin_squadrant]"], "$env.PATH = [/usr/bin /bin]"),
        ]:
            with self.subTest(way):
                script = f"{load}; {prelude}; print ({query}); print ({completion})"
                done = self.call(self.tools / NUSHELL, "--no-config-file", *flags, "-c", script)
                self.assertEqual(done.stdout, "[[host, name]; [a, cart]]\n[local]\n")
                self.assertRegex(done.stderr, r"^squadrant: warning: nowhere: no such host[^\n]+\n$")
                self.assertEqual(running("ssh"), [])


class Promises(WithMachines, SealedTest):
    def test_it_starts_only_ssh_and_looks_up_nothing_of_a_hosts(self):
        machine = self.machine("a")
        pid = self.session_on(machine, "cart", "busy").stem
        for arguments in ["--long", f"show {pid}", "watch | head -1", f"wait {pid} --appear 1m --until busy"]:
            with self.subTest(arguments):
                log = self.scratch / "trace"
                command, *rest = arguments.split("|")
                strace = f"strace -f -b execve -qq -s 300 -o {log} {self.program} {command} --host a --host-timeout 60"
                self.sh("|".join([strace, *rest]))
                trace = log.read_text()
                calls = re.findall(r"^(\d+) +(\w+)\((.*)", trace, re.MULTILINE)
                self.assertEqual({name for _, name, _ in calls} - set(ALLOWED.split()) - STARTING, set())
                started = [(child, rest) for child, name, rest in calls if name == "execve"][1:]
                self.assertEqual({Path(rest.split('"')[1]).name for _, rest in started}, {"ssh"})
                (ssh,) = {child for child, _ in started}
                self.assertEqual(set(re.findall(r" kill\((-?\d+)", trace)), {f"-{ssh}"})
                for _, name, rest in calls:
                    if name not in ("read", "write"):
                        self.assertNotRegex(
                            rest, rf"O_WRONLY|O_RDWR|O_CREAT|AF_INET|/proc/{pid}\b|/\.ssh|{machine.home}"
                        )
