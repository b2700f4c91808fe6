"""Completion at a real prompt, and the manual."""

from powershell import PowerShellTest
from sealed import SealedTest

HOSTILE = "x $(touch pwned); `touch pwned` 'a' \"b\" !! * (c) a:b\\"


class Completions:
    def type_and_run(self, pane, typed):
        """Types a line in which each tab completes, runs it, and returns what it printed."""
        result = self.home / "result"
        result.unlink(missing_ok=True)
        for piece in typed.split("\t")[:-1]:
            self.keys(pane, "-l", piece)
            self.see(pane, piece.strip())
            before = self.screen(pane)
            self.keys(pane, "Tab")
            self.until(f"a completion of {piece!r}", lambda before=before: self.screen(pane) != before, seconds=20)
            # Elvish may open a menu, even for one candidate.
            if "COMPLETING" in self.screen(pane):
                self.keys(pane, "Enter")
        self.keys(pane, "-l", typed.split("\t")[-1] + f" --tsv --no-header >{result}")
        self.keys(pane, "Enter")
        printed = self.until(f"the result of {typed!r}", lambda: result.exists() and result.read_text(), seconds=20)
        self.assertNotIn("warning", self.screen(pane).split("--tsv")[0])
        self.keys(pane, "clear", "Enter")
        self.until("a clear screen", lambda: "--tsv" not in self.screen(pane))
        return printed.strip()

    def test_completing(self):
        self.stand_in("fix the cart", "waiting")
        self.stand_in(HOSTILE, "busy", cwd=str(self.home / "my api"))
        self.write(".claude/sessions/9.json", "[]")
        pane = self.open_pane(self.start(self.stage / "completions"), "ready>", width=250)
        for typed, expected in [
            ("squadrant show fi\t -o name", "fix the cart"),
            ("squadrant show x\t -o agent,proj\t", "claude\tmy api"),
            ("squadrant sess\t --statu\t wai\t -o name", "fix the cart"),
            ("squadrant --project my\t -o status", "busy"),
            ("squadrant --status=idle,bu\t --sort -nam\t -o status", "busy"),
            *self.quoted,
        ]:
            self.assertEqual(self.type_and_run(pane, typed), expected, typed)
        self.assertTrue(self.type_and_run(pane, "squadrant --status waiting -o +bran\t").endswith("\tmain"))
        self.assertFalse((self.project / "pwned").exists())

        self.keys(pane, "-l", "squadrant show ")
        self.keys(pane, "Tab", "Tab")
        self.see(pane, "claude, busy")


QUOTED = (
    ('squadrant show "fix t\t -o name', "fix the cart"),
    ("squadrant show fix\\ t\t -o name", "fix the cart"),
    ("squadrant show 'x\t -o status", "busy"),
    ('squadrant show "x\t -o status', "busy"),
)


class Bash(Completions, SealedTest):
    quoted = QUOTED

    def start(self, scripts):
        self.write(".bashrc", f"PS1='ready> '; source {scripts}/squadrant.bash")
        return "bash"


class Zsh(Completions, SealedTest):
    quoted = QUOTED

    def start(self, scripts):
        self.write(".zshrc", f"PS1='ready> '; fpath=({scripts} $fpath); autoload compinit; compinit -u")
        return "zsh"


class Fish(Completions, SealedTest):
    quoted = QUOTED

    def start(self, scripts):
        self.write(
            ".config/fish/config.fish",
            f"function fish_prompt; echo 'ready> '; end; set fish_autosuggestion_enabled 0; source {scripts}/squadrant.fish",
        )
        (self.home / ".local/share/fish/generated_completions").mkdir(parents=True)
        return "fish"


class Elvish(Completions, SealedTest):
    quoted = ()

    def start(self, scripts):
        self.write(
            ".config/elvish/rc.elv", f"set edit:prompt = {{ put 'ready> ' }}; eval (slurp <{scripts}/squadrant.elv)"
        )
        return "elvish"


class PowerShell(Completions, PowerShellTest):
    quoted = (
        ('squadrant show "fix t\t -o name', "fix the cart"),
        ("squadrant show 'x\t -o status", "busy"),
        ('squadrant show "x\t -o status', "busy"),
    )

    def start(self, scripts):
        self.write(
            ".config/powershell/profile.ps1",
            "function prompt { 'ready> ' }\n"
            "Set-PSReadLineOption -PredictionSource None\n"
            "Set-PSReadLineKeyHandler -Key Tab -Function MenuComplete\n"
            "squadrant completions powershell | Out-String | Invoke-Expression\n",
        )
        return "pwsh -NoLogo"

    def test_the_word_at_the_cursor_is_completed(self):
        self.stand_in("café ‘au’ lait")
        script = (self.stage / "completions/squadrant.ps1").read_text()
        self.assert_is_for_windows_powershell(script)
        # Each line has a bar at the cursor.
        expected = {
            "squadrant show caf|": "squadrant show 'café ‘‘au’’ lait'",
            "squadrant show 'café ‘‘a|": "squadrant show 'café ‘‘au’’ lait'",
            "squadrant show 'caf|'": "squadrant show 'café ‘‘au’’ lait'",
            "squadrant show |": "squadrant show 'café ‘‘au’’ lait'",
            "squadrant.exe sess| --json": "squadrant.exe sessions --json",
            "cd .; squadrant --status=wai|": "cd .; squadrant --status=waiting",
            "squadrant --status busy,|": "squadrant --status busy,idle",
            "squadrant --status idle,waiting,bu|": "squadrant --status idle,waiting,busy",
            "squadrant -o +pid,bran| --json": "squadrant -o +pid,branch --json",
        }
        self.write("code/shop/lines", "\n".join(expected))
        # Windows PowerShell passes arguments in the legacy way, and reads output in a code page.
        script += """
            $PSNativeCommandArgumentPassing = 'Legacy'
            [Console]::OutputEncoding = [Text.Encoding]::Latin1
            Get-Content lines | ForEach-Object {
                $line = $_.Replace('|', '')
                $found = TabExpansion2 $line $_.IndexOf('|')
                $rest = $line.Remove($found.ReplacementIndex, $found.ReplacementLength)
                $rest.Insert($found.ReplacementIndex, $found.CompletionMatches[0].CompletionText)
            } | Set-Content completed
        """
        self.powershell(script)
        self.assertEqual((self.project / "completed").read_text().splitlines(), list(expected.values()))


class Manual(SealedTest):
    def test_pages_are_clean_and_complete(self):
        pages = sorted((self.stage / "man").glob("*.1"))
        self.assertEqual(len(pages), 25)
        self.assertEqual(self.call("mandoc", "-Tlint", "-Wwarning", *pages).stdout, "")
        main = self.call("mandoc", "-Tascii", self.stage / "man/squadrant.1").stdout
        for section in ("COLUMNS", "HEALTH", "ENVIRONMENT", "FILES", "EXIT", "EXAMPLES"):
            self.assertIn("".join(f"{letter}\b{letter}" for letter in section), main)
