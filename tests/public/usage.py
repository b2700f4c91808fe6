"""Compares each day's tokens in `squadrant usage` with those in ccusage, and prints the days that differ.

Usage: usage.py PROGRAM HOME CCUSAGE   (HOME has the logs in the agents' own folders)
"""

import json
import subprocess
import sys

# Each count, by its name here and in ccusage.
COUNTS = {
    "input_tokens": "inputTokens",
    "cache_write_tokens": "cacheCreationTokens",
    "cache_read_tokens": "cacheReadTokens",
    "output_tokens": "outputTokens",
}


def run(home: str, *command: str) -> str:
    return subprocess.check_output([*command, "--json"], env={"HOME": home, "TZ": "UTC"}, text=True)


def main(program: str, home: str, ccusage: str) -> None:
    for agent in ("claude", "codex"):
        our_rows = json.loads(run(home, program, "usage", "--since", "9999d", "--agent", agent))
        their_rows = json.loads(run(home, ccusage, agent, "daily", "--offline"))["daily"]
        ours, theirs = {row["day"]: row for row in our_rows}, {row["date"]: row for row in their_rows}
        days = sorted(ours.keys() | theirs.keys())
        print(f"{agent}: {len(days)} days, {sum(row['total_tokens'] for row in ours.values())} tokens")
        for day in days:
            more = {
                name: ours.get(day, {}).get(name, 0) - theirs.get(day, {}).get(their_name, 0)
                for name, their_name in COUNTS.items()
            }
            if any(more.values()):
                print(f"  {day}: squadrant has more by {more}")


main(*sys.argv[1:])
