"""Compares `squadrant log` with what expected.py reads from the same logs, and prints a table of the differences.

Usage: compare.py PROGRAM HOME [-v]   (HOME has the logs in the agents' own folders; -v prints each difference)
"""

import json
import re
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import expected
from expected import Json, Row

COUNTS = ("sessions", "rows", "missing", "extra", "wrong outcome", "calls", "no text", "failed commands", "unmarked")


def run(program: str, home: str, *arguments: str) -> list[Json]:
    command = [program, *arguments, "--since", "9999d", "--format", "jsonl"]
    done = subprocess.run(command, env={"HOME": home}, capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.split(b"\n") if line]


def letters(text: str) -> str:
    """A text without its colours, its white space and its signs, which squadrant may drop. A mask stays."""
    return re.sub(r"\x1b\[[\d;]*m|[^\w*]", "", text)


def agrees(shown: Json, row: Row) -> bool:
    if (shown["kind"], shown["tool"], bool(shown["subagent"])) != (row.kind, row.tool, row.by_subagent):
        return False
    text, truth = letters(shown["text"] or ""), letters(row.text)
    if truth == text or (row.kind == "call" and not row.is_command and truth in text):
        return True
    # A mask stands for anything, so only the parts between masks must be there.
    parts = text.split("***")
    if row.kind == "call" and not row.is_command:
        return len(parts) > 1 and truth[: len(parts[0])][:20] in text
    return len(parts) > 1 and all(part.strip("*") in truth for part in parts)


def pair(shown: list[Json], truth: list[Row]) -> tuple[list[tuple[Json, Row]], list[Row]]:
    """Takes from `shown` the first row that agrees with each true one. Those whose whole text is known go first."""
    by_text = defaultdict(list)
    for row in shown:
        by_text[row["kind"], row["tool"], bool(row["subagent"]), letters(row["text"] or "")].append(row)
    pairs, rest, missing = [], [], []
    for row in truth:
        same = by_text[row.kind, row.tool, row.by_subagent, letters(row.text)]
        if same and (row.kind != "call" or row.is_command):
            pairs.append((same.pop(0), row))
        else:
            rest.append(row)
    paired = {id(row) for row, _ in pairs}
    shown[:] = [row for row in shown if id(row) not in paired]
    for row in rest:
        index = next((index for index, other in enumerate(shown) if agrees(other, row)), None)
        if index is None:
            missing.append(row)
        else:
            pairs.append((shown.pop(index), row))
    return pairs, missing


def compare(shown: list[Json], truth: list[Row]) -> tuple[Counter[str], list[str]]:
    calls = [row for row in shown if row["kind"] == "call"]
    counts = Counter({"sessions": 1, "rows": len(truth), "calls": len(calls)})
    pairs, missing = pair(shown, truth)
    differences = [("missing", row) for row in missing] + [("extra", row) for row in shown]
    differences += [("no text", row) for row in calls if not row["text"]]
    differences += [("wrong outcome", (row, true)) for row, true in pairs if row["failed"] != true.failed]
    differences += [("unmarked", true) for row, true in pairs if true.is_command and true.failed and not row["failed"]]
    differences += [("unmarked", true) for true in missing if true.is_command and true.failed]
    counts["failed commands"] = sum(bool(row.is_command and row.failed) for row in truth)
    counts.update(kind for kind, _ in differences)
    return counts, [f"{kind}: {row}" for kind, row in differences]


def main(program: str, home: str, *flags: str) -> None:
    shown = defaultdict(list)
    for row in run(program, home, "log"):
        if row["kind"] in ("prompt", "reply", "call"):
            shown[row["agent"], row["id"]].append({"subagent": None} | row)
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for session in run(program, home, "history", "-o", "agent,id,record"):
        agent, id = session["agent"], session["id"]
        counts, differences = compare(shown[agent, id], expected.of_session(agent, Path(session["record"]), id))
        totals[agent] += counts
        if "-v" in flags:
            for difference in differences:
                print(agent, id, difference)
    totals["all"] = sum(totals.values(), Counter())
    print("| agent |", " | ".join(COUNTS), "|")
    for agent, counts in totals.items():
        print(f"| {agent} |", " | ".join(f"{counts[name]:,}" for name in COUNTS), "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
