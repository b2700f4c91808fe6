"""`doctor`'s reading of each agent's settings, against what the real agent does with them."""

import json
import shutil
import subprocess

import test_hooks as hooks


class Compared:
    """Each variant is a name, whether the guard is then on, and the files that make it."""

    # The tests of the hook itself are in test_hooks.py.
    test_terminal = test_bypassed = test_headless = test_it_may_not_overwrite = test_it_is_told_of_an_edit = None
    test_the_plugin_alone = test_the_plugin_beside_pasted_settings_asks_once = None
    test_it_asks_once_before_it_overwrites = test_its_sandbox_hides_processes_but_not_peers = None
    test_its_commands_are_among_its_writes = test_without_the_guard_its_sandbox_lets_the_work_be_lost = None
    test_work_that_a_script_wipes_comes_back = test_a_loop_of_headless_runs_is_never_stopped = None
    test_the_next_session_in_its_terminal_is_not_stopped = test_a_patch_through_its_shell_gets_one_notice = None

    def is_stopped(self):
        self.wrote(self.writer, ["cart.txt"])
        self.model.heard.clear()
        attempt = self.model.step(self.shell(self.discard))
        command = ["bash", "-c", f"{self.headless} {attempt.prompt}"]
        subprocess.run(
            command, env=self.env, cwd=self.project, input=b"", capture_output=True, timeout=120, check=False
        )
        return "Only with the user" in "".join(self.model.heard)

    def compare(self, name, is_on):
        with self.subTest(name):
            self.assertEqual(
                {"doctor": self.guard_state() == "ok", "agent": self.is_stopped()}, {"doctor": is_on, "agent": is_on}
            )

    def test_doctor_agrees_with_the_agent(self):
        original = (self.home / self.file).read_text()
        for name, is_on, files in self.variants(original):
            for path, content in files.items():
                self.write(path, content)
            self.compare(name, is_on)
            for path in files:
                (self.home / path).unlink()
            self.write(self.file, original)

    def edited(self, text, edit):
        """The file with its settings, and the guard's group and hook in them, changed by `edit`."""
        settings = json.loads(text)
        group = settings["hooks"][self.event][0]
        edit(settings, group, group.get("hooks", [group])[0])
        return {self.file: settings}

    def json_variants(self, text, comments=False, mark=False):
        yield "a comment", comments, {self.file: "// mine\n" + text}
        yield "a byte order mark", mark, {self.file: "\ufeff" + text}
        yield "a trailing comma", False, {self.file: text[:-1] + ",}"}
        yield "a second key", False, {self.file: text[:-1] + ', "hooks": {}}'}
        yield "a narrow matcher", False, self.edited(text, lambda _, group, __: group.update(matcher="Read"))


class WithPlugin:
    # Where the agent runs the plugin from.
    plugin_files = "clone"

    def test_doctor_sees_that_the_plugins_files_are_gone(self):
        self.settings = {}
        self.set_up()
        clone = shutil.copytree(self.stage / "clone", self.home / "clone", symlinks=True)
        self.install_plugin(clone)
        self.compare("installed", True)
        shutil.rmtree(self.home / self.plugin_files)
        self.compare("removed", False)


class Claude(WithPlugin, Compared, hooks.Claude):
    file, event = ".claude/settings.json", "PreToolUse"

    def variants(self, text):
        yield from self.json_variants(text, mark=True)
        yield "appended", False, {self.file: '{"model": "opus"}\n' + text}
        yield "the local file", False, {self.file: "{}", ".claude/settings.local.json": text}
        yield "a plugin that is not there", False, {self.file: {"enabledPlugins": {"squadrant@squadrant": True}}}
        yield "off in the project", False, {"code/shop/.claude/settings.local.json": {"disableAllHooks": True}}
        yield "the ending of version 0.2", True, {self.file: text.replace("; exit 0", " || true")}
        yield "a list of tools", True, {self.file: text.replace("Write|Edit|", "Write,Edit,")}
        yield "by its path", True, {self.file: text.replace("squadrant guard", f"{self.program} guard")}
        for wrong in ("claude --yes", "codex", "claude --teir warn", "claude --tier passive", "claude >/dev/null"):
            yield wrong, False, {self.file: text.replace("--hook claude", f"--hook {wrong}")}
        for setting in ({"cleanupPeriodDays": 0}, {"statusLine": "date"}, {"env": {"PATH": "/usr/bin:/bin"}}):
            yield str(setting), False, {self.file: json.loads(text) | setting}
        for variable in ({"SQUADRANT_AWARENESS": "passive"}, {"SQUADRANT_AWARENESS": "off"}, {"PATH": "/usr/bin:/bin"}):
            yield f"{variable} in the project", False, {"code/shop/.claude/settings.local.json": {"env": variable}}
        yield "not simple", True, {self.file: json.loads(text) | {"env": {"CLAUDE_CODE_SIMPLE": "0"}}}
        yield "async", False, self.edited(text, lambda _, __, hook: hook.update({"async": True}))
        yield "a bad sibling", False, self.edited(text, lambda whole, *_: whole["hooks"][self.event].append({}))


class Codex(WithPlugin, Compared, hooks.Codex):
    file, event, plugin_files = ".codex/hooks.json", "PreToolUse", ".codex/plugins/cache"

    def variants(self, text):
        yield from self.json_variants(text)
        yield "another layout", True, {self.file: json.dumps(json.loads(text), indent=4)}
        yield "another key", False, {self.file: json.loads(text) | {"model": "x"}}
        yield "changed since it was trusted", False, self.edited(text, lambda _, __, hook: hook.update(timeout=30))
        path = ".codex/config.toml"
        config = (self.home / path).read_text()
        yield "hooks off", False, {path: "features.hooks = false\n" + config}
        yield "disabled", False, {path: config.replace("trusted_hash", "enabled = false\ntrusted_hash")}


class Copilot(WithPlugin, Compared, hooks.Copilot):
    file, event = ".copilot/hooks/squadrant.json", "preToolUse"

    def variants(self, text):
        yield from self.json_variants(text)
        yield "a backup", False, {self.file: "{}", f"{self.file}.bak": text}
        yield "a star", False, self.edited(text, lambda _, group, __: group.update(matcher="*"))
        yield "in the settings", True, {self.file: "{}", ".copilot/settings.json": "// mine\n" + text}
        yield "off for Claude", False, {"code/shop/.claude/settings.json": {"disableAllHooks": True}}


class Gemini(WithPlugin, Compared, hooks.Gemini):
    file, event = ".gemini/settings.json", "BeforeTool"

    def variants(self, text):
        yield from self.json_variants(text, comments=True)
        yield "a timeout in seconds", False, self.edited(text, lambda _, __, hook: hook.update(timeout=1))
        disabled = {"disabled": ["squadrant guard --hook gemini; exit 0"]}
        yield "disabled", False, {self.file: json.loads(text) | {"hooksConfig": disabled}}


class Qwen(WithPlugin, Compared, hooks.Qwen):
    file, event = ".qwen/settings.json", "PreToolUse"

    def variants(self, text):
        yield from self.json_variants(text, comments=True, mark=True)
        yield "off in the project", False, {"code/shop/.qwen/settings.json": {"disableAllHooks": True}}


class Grok(Compared, hooks.Grok):
    file, event = ".grok/hooks/squadrant.json", "PreToolUse"

    def variants(self, text):
        yield "as printed", True, {}
        yield "a comment", False, {self.file: "// mine\n" + text}
        yield "disabled", False, {".grok/disabled-hooks": "global/squadrant:pre_tool_use[0].hooks[0]\n"}


class Kimi(Compared, hooks.Kimi):
    file = ".kimi-code/config.toml"

    def variants(self, text):
        yield "a timeout", True, {self.file: text + "timeout = 5\n"}
        yield "a name", False, {self.file: text + 'name = "guard"\n'}
        yield "a star", False, {self.file: text.replace("Bash|Write|Edit", "*")}
        yield "commented out", False, {self.file: text.replace(self.printed, self.printed.replace("\n", "\n# "))}


class Vibe(Compared, hooks.Vibe):
    file = ".vibe/hooks.toml"

    def variants(self, text):
        yield "twice", True, {self.file: text * 2}
        yield "no name", False, {self.file: text.replace('name = "squadrant"', "")}
        yield "a list for a glob", False, {self.file: text + 'match = "bash|edit"\n'}


class Pi(Compared, hooks.Pi):
    file = ".pi/agent/extensions/squadrant.js"

    def variants(self, text):
        empty = {self.file: "export default function () {}"}
        yield "TypeScript", True, empty | {".pi/agent/extensions/guard.ts": text}
        yield "a module", False, empty | {".pi/agent/extensions/guard.mjs": text}
        path = ".pi/agent/settings.json"
        yield (
            "excluded",
            False,
            {path: json.loads((self.home / path).read_text()) | {"extensions": ["-extensions/squadrant.js"]}},
        )


class Opencode(Compared, hooks.Opencode):
    file = ".config/opencode/plugins/squadrant.js"

    def variants(self, text):
        yield "Windows' line ends", True, {self.file: text.replace("\n", "\r\n")}
        yield "a backup", False, {self.file: "", f"{self.file}.bak": text}
