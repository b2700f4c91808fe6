"""The plugin and the module, in real Nushell."""

import json
import os
import re
import time
from datetime import UTC, datetime

from sealed import SealedTest

HOSTILE = 'a "b" $(touch pwned) (touch pwned)'
ANSWER_AT_ONCE = ("sessions", "summary", "whoami", "show", "peers", "history", "sources", "columns")
ANSWER_AT_ONCE += ("changes", "worktrees", "log", "processes", "doctor", "recover", "recap", "usage")


class Nushell:
    """What holds for both ways in."""

    def setUp(self):
        super().setUp()
        self.cart = self.stand_in("fix cart", "waiting", age=600, sessionId="0123e456-a", waitingFor="dialog open")
        self.stand_in("other", cwd=str(self.home / "api"), status=None)
        self.stand_in(HOSTILE, age=60, messagingSocketPath="/gone")
        activity = {"phase": "editing", "pathsWritten": ["a.ts"]}
        record = {
            "pid": self.cart["pid"],
            "sessionId": "auto",
            "workspaceRoot": str(self.project),
            "contextPercent": 90,
        }
        self.write(
            ".autohand/active-agents/a.json",
            record | {"pid": self.spawn("sleep", "600").pid, "activity": activity, "updatedAt": "2100-01-01T00:00:00Z"},
        )

    def nu(self, script, code=0):
        return self.call(*self.command(script), code=code)

    def value(self, script):
        return self.nu(f"{script} | to nuon").stdout.strip()

    def test_pipelines(self):
        for script, expected in [
            ("squadrant sessions | where health == live | get name", '[other, "fix cart", shop]'),
            ("squadrant sessions | where cwd =~ api | where note !~ x | get name", "[other]"),
            ("squadrant sessions | where status_age > 5min | get name", '["fix cart"]'),
            ("squadrant sessions --agent claude | sort-by started_at | first | get name", '"fix cart"'),
            ("squadrant sessions | group-by project | columns", "[api, shop]"),
            ("squadrant sessions --status [busy shell]", "[]"),
            (
                "squadrant sessions --status waiting,idle --sort -status_age --stale-after 5min -o name | first",
                '{name: "fix cart"}',
            ),
            ("cd ../..; mkdir api; cd api; squadrant sessions --project . | get name", "[other]"),
            ("squadrant show 0123e456 -o role,claims,peer_protocol", '{role: "", claims: [], peer_protocol: null}'),
            (
                "squadrant show auto -o context_left,paths_written | describe",
                '"record<context_left: float, paths_written: list<string>>"',
            ),
            (f"let pid = {self.cart['pid']}; squadrant show $pid | get name", '"fix cart"'),
            (
                f"$env.CLAUDE_PID = '{self.cart['pid']}'; squadrant whoami -o name,via",
                '{name: "fix cart", via: CLAUDE_PID}',
            ),
            ("squadrant peers | get paths_written | flatten", '["a.ts"]'),
            ("squadrant sources | first | get statuses", "[idle, busy, shell, waiting]"),
            ("squadrant summary -o waiting,total", "{waiting: 1, total: 4}"),
            (
                "[(squadrant sessions --count) (squadrant peers -q) (squadrant sessions -q --status busy)]",
                "[4, true, false]",
            ),
            ("squadrant show other --template '{status}' | str trim", '"unknown"'),
            ("squadrant columns | first | get standard", "true"),
        ]:
            with self.subTest(script):
                self.assertEqual(self.value(script), expected)
        self.assertEqual(
            self.nu("print -n (squadrant sessions --csv -o name)").stdout,
            self.call(self.program, "--csv", "-o", "name").stdout,
        )

        self.stand_in("around", pid=os.getpid())
        self.assertEqual(self.value("squadrant whoami -o name,via"), "{name: around, via: ancestor}")

    def test_text_is_taken_as_typed(self):
        for name in ("2026-01-02", "1.10", "007", "5min"):
            self.stand_in(name, cwd=str(self.home / name))
            for script in (f"sessions --project {name} | first", f"sessions --project={name} | first", f"show {name}"):
                self.assertEqual(self.nu(f"squadrant {script} | get name").stdout.strip(), name, script)

    def test_resources_and_history(self):
        prompt = {"type": "user", "cwd": str(self.project), "message": {"role": "user", "content": "go"}}
        for session in ("a1", "a2"):
            self.write(f".claude/projects/p/{session}.jsonl", prompt)
        for script, expected in [
            (
                "squadrant show 0123e456 -o memory,cpu_time,ports | describe",
                '"record<memory: filesize, cpu_time: duration, ports: list<any>>"',
            ),
            ("squadrant sessions -o memory | where memory > 100kb and memory < 100mb | length", "4"),
            (f"let pid = {self.cart['pid']}; squadrant whoami --pid $pid | get name", '"fix cart"'),
            (f"squadrant whoami --pid [1 {self.cart['pid']}] | get name", '"fix cart"'),
            ("let n = 1; squadrant history --since 1hr --limit $n | length", "1"),
            (
                "squadrant history --sort id -n 1 | where updated_at > (date now) - 1hr | get resume_command",
                f'["cd {self.project} && claude --resume a1"]',
            ),
        ]:
            with self.subTest(script):
                self.assertEqual(self.value(script), expected)

    def log_a_failed_call(self):
        call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "make"}}
        result = {"type": "tool_result", "tool_use_id": "a", "is_error": True}
        rows = [
            {"type": role, "message": {"role": role, "content": [part]}, "timestamp": datetime.now(UTC).isoformat()}
            for role, part in (("assistant", call), ("user", result))
        ]
        self.write(".claude/projects/p/0123e456-a.jsonl", "".join(f"{json.dumps(row)}\n" for row in rows))

    def test_log(self):
        self.log_a_failed_call()
        failures = "squadrant log --since 2h | where kind == call and failed == true | group-by name"
        self.assertEqual(self.value(f"{failures} | get 'fix cart' | get text"), "[make]")
        self.assertEqual(
            self.value("squadrant log 0123e456 -o time,duration | first | describe"),
            '"record<time: datetime, duration: duration>"',
        )

    def test_usage(self):
        now = time.strftime("%FT%TZ", time.gmtime())
        message = {"id": "m", "model": "big", "content": [], "usage": {"input_tokens": 40, "output_tokens": 2}}
        self.write(".claude/projects/p/spent.jsonl", {"type": "assistant", "timestamp": now, "message": message})
        self.write("prices.json", {"big": {"input_cost_per_token": 1, "output_cost_per_token": 1}})
        usage = "squadrant usage --since 2day --by [day model] --prices ~/prices.json"
        self.assertEqual(self.value(f"{usage} | where cost > 1 and inferred == [cost] | get total_tokens"), "[42]")
        self.assertEqual(
            self.value(f"{usage} | select day requests cost | first | describe"),
            '"record<day: string, requests: int, cost: float>"',
        )

    def test_work(self):
        self.wrote(self.cart, ["cart.rs"])
        for script, expected in [
            ("squadrant changes | where written_at > (date now) - 1hr | get name", '["fix cart"]'),
            ("squadrant worktrees | where changes == 1 | get state", "[active]"),
            ("squadrant recap | where name == 'fix cart' | get uncommitted.0", '["cart.rs"]'),
            ("squadrant processes --orphaned", "[]"),
            ("squadrant doctor | where check == git | get state", "[ok]"),
        ]:
            with self.subTest(script):
                self.assertEqual(self.value(script), expected)

    def test_errors_and_warnings(self):
        self.assertRegex(
            self.nu("squadrant show nobody", code=1).stderr, r"(?s)show nobody.*[-─] no session matches 'nobody'"
        )
        self.assertIn("did you mean name", self.nu("squadrant sessions -o nme", code=1).stderr)
        self.assertIn("valid values", self.nu("squadrant sessions --status asleep", code=1).stderr)
        self.write(".claude/sessions/9.json", "[]")
        done = self.nu("squadrant sessions | length")
        self.assertEqual(done.stdout.strip(), "4")
        self.assertIn("9.json: not a JSON object", done.stderr)

    def test_values_equal_the_programs(self):
        types = {
            column["name"]: column["type"] for column in json.loads(self.call(self.program, "columns", "--json").stdout)
        }
        times = " ".join(name for name, kind in types.items() if kind == "datetime")
        as_text = "{|time| if $time != null { $time | date to-timezone UTC | format date '%FT%T%.3fZ' } }"
        script = f"squadrant sessions --long | each {{|row| [{times}] | reduce --fold $row {{|name, row| $row | update $name (do {as_text} ($row | get $name)) }} }} | to json"
        for ours, theirs in zip(json.loads(self.nu(script).stdout), self.rows(), strict=True):
            self.assertEqual(list(ours), list(theirs))
            self.assertAlmostEqual((ours.pop("status_age") or 0) / 1e9, theirs["status_age"] or 0, delta=30)
            del ours["observed_at"], ours["memory"], ours["cpu_time"]
            absent = {"string": "", "list<string>": []}
            self.assertEqual(
                ours, {name: absent.get(types[name]) if theirs[name] is None else theirs[name] for name in ours}
            )

    def test_no_flag_is_missing(self):
        listed = "scope commands | where name starts-with 'squadrant ' | each {|c| [$c.name ($c.signatures | values | first | get parameter_name)] } | to json"
        commands = dict(json.loads(self.nu(listed).stdout))
        self.assertCountEqual(commands, [f"squadrant {name}" for name in self.offered])
        for name, flags in commands.items():
            usage = self.call(self.program, name.split()[1], "-h").stdout
            expected = set(re.findall(r"^ +(?:-\w, )?--([\w-]+)", usage, re.MULTILINE)) - {"help"}
            self.assertTrue(expected <= set(flags), f"{name} lacks {expected - set(flags)}")


class Completing:
    def test_completion(self):
        for line, expected in [
            ("squadrant sessions --health d", ["degraded", "dead"]),
            ("squadrant sessions --status idle,w", ["idle,waiting"]),
            ("squadrant sessions --columns +bra", ["+branch"]),
            ("squadrant sessions --project sh", ["shop"]),
            ("squadrant show fi", ['"fix cart"']),
        ]:
            with self.subTest(line):
                self.assertCountEqual(
                    json.loads(self.nu(f"'{line}' | commandline complete | to json").stdout), expected
                )
        offered = json.loads(self.nu("'squadrant show ' | commandline complete | to json").stdout)
        self.assertIn(
            HOSTILE, [json.loads(self.nu(f"squadrant show {word} | get name | to json").stdout) for word in offered]
        )
        self.assertFalse((self.project / "pwned").exists())


class Module(Nushell):
    offered = (*ANSWER_AT_ONCE, "watch", "wait", "guard", "diff", "jump", "top", "completions", "man")

    def command(self, script):
        return [
            self.tools / self.shell,
            "--no-config-file",
            "-c",
            f"use {self.stage}/completions/squadrant.nu *; {script}",
        ]

    def test_awareness(self):
        self.assertEqual(
            self.value(
                "squadrant watch --status waiting | first | select type peer.status_age timestamp | values | each { describe }"
            ),
            "[string, duration, datetime]",
        )
        self.assertEqual(
            self.value("squadrant wait 'fix cart' --until waiting --timeout 1min | get status"), '"waiting"'
        )
        self.assertEqual(self.value("squadrant wait 0123e456 auto --any | get name"), '["fix cart"]')
        hook = """'{"hook_event_name":"SessionStart"}' | squadrant guard --hook claude"""
        self.assertIn("fix cart", self.nu(hook).stdout)
        self.assertIn("timed out", self.nu("squadrant wait 'fix cart' --until idle --timeout 50ms", code=1).stderr)
        self.write("code/shop/a.ts", "uncommitted")
        self.assertEqual(self.value("squadrant guard a.ts | where kind == file_collision | get path"), '["a.ts"]')
        self.assertIn(".TH", self.nu("squadrant man").stdout)

    def test_following_a_log(self):
        self.log_a_failed_call()
        self.assertEqual(self.value("squadrant log 0123e456 --follow | first | get time | describe"), '"datetime"')


class ModuleOn111(Module, SealedTest):
    shell = "nushell-0.111.0/bin/nu"


class ModuleOn115(Completing, Module, SealedTest):
    shell = "nushell-0.115.1/node_modules/@nushell/linux-x64/bin/nu"


class Plugin(Completing, Nushell, SealedTest):
    offered = ANSWER_AT_ONCE

    def command(self, script):
        # The plugin needs no `squadrant` on PATH.
        plugin = self.stage / "plugin/nu_plugin_squadrant"
        return [
            "env",
            "PATH=/usr/bin:/bin",
            self.tools / ModuleOn115.shell,
            "--no-config-file",
            "--plugins",
            f"[{plugin}]",
            "-c",
            script,
        ]
