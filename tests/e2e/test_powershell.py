"""The lines that squadrant writes for PowerShell, in the real one."""

import json
from pathlib import Path

from powershell import PowerShellTest

# What each agent makes of a hook's line on Windows. Codex feeds the input through a pipe.
WRAPPED = {
    "copilot": "LINE",
    "claude": "LINE\n; if (-not $?) { if ($LASTEXITCODE -eq 2) { exit 2 } }",
    "codex": "[Console]::In.ReadLine() | LINE\nif ($?) { exit 0 }\nif ($LASTEXITCODE) { exit $LASTEXITCODE }\nexit 1",
    "gemini": "LINE; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }",
}


class HookLines(PowerShellTest):
    def printed(self, agent):
        return json.loads(self.call(self.program, "guard", "--hook", agent, "--print-config").stdout)["hooks"]

    def scripts(self):
        """Each script that an agent gives PowerShell, with the input for a write of a peer's file."""
        plugin = json.loads((self.stage / "clone/plugin/hooks/hooks.json").read_text())["hooks"]
        write = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": "café.txt"}}
        in_gemini = write | {"hook_event_name": "BeforeTool", "tool_name": "write_file"}
        for agent, line, call in [
            ("claude", self.printed("claude")["PreToolUse"][0]["hooks"][0]["command"], write),
            ("claude", plugin["PreToolUse"][0]["hooks"][0]["command"], write),
            ("codex", plugin["PreToolUse"][0]["hooks"][0]["command"], write),
            ("copilot", self.printed("copilot")["preToolUse"][0]["powershell"], write),
            ("gemini", self.printed("gemini")["BeforeTool"][0]["hooks"][0]["command"], in_gemini),
        ]:
            yield WRAPPED[agent].replace("LINE", line), json.dumps(call | {"cwd": str(self.project)}) + "\n"

    def test_each_stops_a_call(self):
        self.assertEqual(self.newer_syntax("squadrant guard || true"), ["||"])
        self.wrote(self.stand_in("writer", "busy"), ["café.txt"])
        for script, call in self.scripts():
            self.assert_is_for_windows_powershell(script)
            reply = self.powershell(script, input=call).stdout
            self.assertTrue(reply.isascii(), reply)
            self.assertRegex(reply, '"(ask|deny)"', script)
            self.assertIn("café.txt", str(json.loads(reply)))

    def test_a_missing_or_old_program_blocks_nothing(self):
        scripts = list(self.scripts())
        self.env["PATH"] = self.env["PATH"].replace(str(self.program.parent), str(self.home / "bin"))
        for script, call in scripts:
            self.assertIn("not recognized", self.powershell(script, input=call, code=0).stderr)
        self.write("bin/squadrant", "#!/bin/sh\necho unknown flag >&2; exit 2").chmod(0o755)
        for script, call in scripts:
            self.assertIn("unknown flag", self.powershell(script, input=call, code=0).stderr)


class Quoting(PowerShellTest):
    def test_a_value_stays_text(self):
        names = [f"a{quote}; ni pwned; {quote}b" for quote in "'‘’‚‛\"“”„"]
        names += ["$(ni pwned) `n $HOME @(1) # \\", "{0} 🦀"]
        # A character that can't be printed calls for another kind of string.
        names += [f"{name}\n\x1b\u202e\U000e0041." for name in names]
        for name in names:
            self.stand_in("quoted", cwd=f"/{name}")
        script = self.call(self.program, "--template", "Write-Output {cwd:powershell}").stdout
        self.assertEqual(len(script.splitlines()), len(names))
        self.assert_is_for_windows_powershell(script)
        printed = self.powershell(f"& {{ {script} }} | ConvertTo-Json").stdout
        self.assertCountEqual(json.loads(printed), [f"/{name}" for name in names])
        self.assertFalse((self.project / "pwned").exists())

    def test_a_resume_line_keeps_to_its_directory_and_leaves_no_profile_set(self):
        line = (Path(__file__).parent / "resume.ps1").read_text()
        self.assert_is_for_windows_powershell(line)
        self.write("bin/agent", '#!/bin/sh\necho "${PWD##*/}|$*|$PROFILE_DIR|${OTHER_DIR-unset}"; exit $CODE').chmod(
            0o755
        )
        self.add_to_path(self.home / "bin")

        def printed(code):
            variables = {"OTHER_DIR": "mine", "CODE": str(code)}
            script = line + '"$env:OTHER_DIR $(Test-Path env:PROFILE_DIR)"'
            return self.powershell(script, env=self.env | variables).stdout.splitlines()

        restored = "mine False"
        self.assertEqual(printed(0), [restored])
        name = "it's [a] ‘b’; $(c)"
        (self.project / "src" / name).mkdir(parents=True)
        first, second = (f"{name}|{words}|work/$me’s|unset" for words in ("unarchive 0123e456", "--resume=0123e456"))
        self.assertEqual(printed(0), [first, second, restored])
        self.assertEqual(printed(1), [first, restored])
