"""Judges a row against the truth, and sums the verdicts up."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]


@dataclass
class Has:
    """Text with this in it."""

    part: str

    def __eq__(self, value: object) -> bool:
        return isinstance(value, str) and self.part in value


@dataclass
class Within:
    """A part of this text. Of a path, which an agent may log in full, only the last part counts."""

    whole: str

    def __eq__(self, value: object) -> bool:
        return isinstance(value, str) and Path(value).name in self.whole


@dataclass
class Among:
    values: range

    def __eq__(self, value: object) -> bool:
        return value in self.values


@dataclass
class Not:
    """Anything else, even null."""

    stale: object

    def __eq__(self, value: object) -> bool:
        return self.stale != value


@dataclass
class Cell:
    agent: str
    scene: str
    # `right`, `declared` or `wrong`.
    verdict: str
    # Seconds from a dialog on the screen to `waiting` in the row.
    delay: float | None = None

    def save(self, scratch: Path) -> None:
        with (scratch / "cells").open("a") as cells:
            cells.write(json.dumps(asdict(self)) + "\n")


def load(scratch: Path) -> list[Cell]:
    """The cells that one try of a test saved in its scratch directory."""
    if not (scratch / "cells").exists():
        return []
    return [Cell(**json.loads(line)) for line in (scratch / "cells").read_text().splitlines()]


def differences(row: Row, truth: Row) -> Row:
    return {column: row.get(column) for column, value in truth.items() if value != row.get(column)}


def admits(row: Row, truth: Row, note: str | None) -> bool:
    """Whether a row that is not right says so."""
    if note:
        return note in (row.get("note") or "")
    return bool(row) and all(value in (None, "unknown") for value in differences(row, truth).values())


def report(cells: list[Cell]) -> None:
    """Prints the table of the cells, if there are any. A dash is a scene that the agent doesn't have."""
    if not cells:
        return
    texts = {(c.scene, c.agent): c.verdict + ("" if c.delay is None else f" {c.delay:.1f} s") for c in cells}
    agents = sorted({cell.agent for cell in cells})
    fullest = Counter(cell.agent for cell in cells).most_common(1)[0][0]
    scenes = dict.fromkeys(cell.scene for cell in sorted(cells, key=lambda cell: cell.agent != fullest))
    lines = [["", *agents]] + [[scene, *(texts.get((scene, agent), "-") for agent in agents)] for scene in scenes]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())
    counts = Counter(cell.verdict for cell in cells)
    print("truth table:", ", ".join(f"{counts[verdict]} {verdict}" for verdict in ("right", "declared", "wrong")))
