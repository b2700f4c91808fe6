"""Measures the column `question` against labelled replies, and prints its precision and recall.

Usage: questions.py PROGRAM HOME [-v]   (HOME as for compare.py; -v prints each reply that is judged wrongly)

questions.tsv has no text of the replies, only the start of the SHA-256 of each. Its labels are model-labelled.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from compare import run


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def find_questions(program: str, replies: dict[str, str]) -> dict[str, str | None]:
    """Makes each reply the last of an idle session, whose process is this one."""
    with tempfile.TemporaryDirectory() as home:
        logs = Path(home, ".claude/projects/-")
        records = Path(home, ".claude/sessions")
        logs.mkdir(parents=True)
        records.mkdir()
        found = {}
        for id, reply in replies.items():
            record = {"pid": os.getpid(), "sessionId": id, "cwd": "/", "status": "idle"}
            (records / f"{os.getpid()}.json").write_text(json.dumps(record))
            row = {"type": "assistant", "message": {"content": [{"type": "text", "text": reply}]}}
            (logs / f"{id}.jsonl").write_text(json.dumps(row) + "\n")
            command = [program, "show", id, "-o", "question", "--json"]
            done = subprocess.run(command, env={"HOME": home}, capture_output=True, check=True)
            found[id] = json.loads(done.stdout)["question"]
        return found


def main(program: str, home: str, *flags: str) -> None:
    labelled = [line.split() for line in Path(__file__).with_suffix(".tsv").read_text().splitlines()[1:]]
    texts = {digest(row["text"]): row["text"] for row in run(program, home, "log", "--kind", "reply")}
    found = find_questions(program, {id: texts[id] for id, _, _ in labelled if id in texts})
    for name in ("tune", "test"):
        counts: Counter[tuple[bool, bool]] = Counter()
        for id, group, label in labelled:
            if group == name and id in found:
                counts[label == "asks", found[id] is not None] += 1
                if "-v" in flags and (label == "asks") != (found[id] is not None):
                    print(name, label, repr(found[id]), repr(texts[id][-300:]))
        right, false, missed = counts[True, True], counts[False, True], counts[True, False]
        print(f"{name}: {counts.total()} replies, precision {right}/{right + false}, recall {right}/{right + missed}")


if __name__ == "__main__":
    main(*sys.argv[1:])
