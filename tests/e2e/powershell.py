"""The real PowerShell 7, which also stands in for Windows PowerShell 5.1."""

from subprocess import CompletedProcess

from sealed import SealedTest

# The operators that came after 5.1: && || ?? ??= ?. ?[ and the ternary one.
FIND_NEWER_SYNTAX = """
$tokens = $errors = $null
$null = [Management.Automation.Language.Parser]::ParseInput($env:SCRIPT, [ref]$tokens, [ref]$errors)
$errors | ForEach-Object Message
$newer = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket'
$tokens | Where-Object { "$($_.Kind)" -in $newer } | ForEach-Object Text
"""


class PowerShellTest(SealedTest):
    def setUp(self) -> None:
        super().setUp()
        prefix = self.tools / "powershell-7.6.6"
        self.env["PATH"] += f":{prefix}/bin"
        self.env |= {
            "DOTNET_ROOT": str(prefix / "lib/dotnet"),
            "POWERSHELL_TELEMETRY_OPTOUT": "1",
            "POWERSHELL_UPDATECHECK": "Off",
        }

    def powershell(self, script: str, **options: object) -> CompletedProcess:
        return self.call("pwsh", "-NoProfile", "-NonInteractive", "-Command", script, **options)

    def newer_syntax(self, script: str) -> list[str]:
        """The parser's errors, and the operators that Windows PowerShell lacks."""
        return self.powershell(FIND_NEWER_SYNTAX, env=self.env | {"SCRIPT": script}).stdout.splitlines()

    def assert_is_for_windows_powershell(self, script: str) -> None:
        self.assertEqual(self.newer_syntax(script), [], script)
