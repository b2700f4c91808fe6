#!/usr/bin/env python3
"""Rewrites docs/top.svg: runs the demo's `top` in a tmux of its own, and draws what that shows."""

import html
import re
import subprocess
import tempfile
import time
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COLUMNS, LINES = 104, 21
CELL_WIDTH, CELL_HEIGHT, MARGIN = 8.43, 19, 14
FONT = "'DejaVu Sans Mono', ui-monospace, Menlo, Consolas, monospace"


@dataclass(frozen=True)
class Theme:
    ink: str
    paper: str
    colors: dict[int, str]


DARK = Theme(
    "#d8dee9", "#1b1f27", {0: "#1b1f27", 1: "#f2777a", 2: "#8fd18a", 5: "#d2a0e0", 6: "#7fd1e0", 11: "#ffd866"}
)


@dataclass(frozen=True)
class Pen:
    ink: int | None = None
    paper: int | None = None
    bold: bool = False
    dim: bool = False
    reverse: bool = False

    def after(self, parameters: str) -> "Pen":
        """The pen after one SGR sequence."""
        pen, codes = self, iter(int(code or 0) for code in parameters.split(";"))
        for code in codes:
            match code:
                case 0:
                    pen = Pen()
                case 1 | 2 | 7:
                    pen = replace(pen, **{{1: "bold", 2: "dim", 7: "reverse"}[code]: True})
                case 38 | 48:
                    _, color = next(codes), next(codes)
                    pen = replace(pen, ink=color) if code == 38 else replace(pen, paper=color)
                case 39:
                    pen = replace(pen, ink=None)
                case 49:
                    pen = replace(pen, paper=None)
                case _:
                    raise ValueError(f"no way to draw SGR {code}")
        return pen


def cells(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def runs(screen: str) -> Iterator[tuple[int, int, str, Pen]]:
    """Each stretch of text in one pen, with its column and line."""
    pen = Pen()
    for line, content in enumerate(screen.splitlines()):
        column = 0
        for parameters, text in re.findall(r"\x1b\[([\d;]*)m|([^\x1b]+)", content):
            if text:
                yield column, line, text, pen
                column += cells(text)
            else:
                pen = pen.after(parameters)


def shapes(column: int, line: int, text: str, pen: Pen, theme: Theme) -> Iterator[str]:
    ink = theme.ink if pen.ink is None else theme.colors[pen.ink]
    paper = theme.paper if pen.paper is None else theme.colors[pen.paper]
    if pen.reverse:
        ink, paper = paper, ink
    top = MARGIN + line * CELL_HEIGHT
    if paper != theme.paper:
        box = f'x="{MARGIN + column * CELL_WIDTH:.1f}" y="{top}" width="{cells(text) * CELL_WIDTH:.1f}"'
        yield f'<rect {box} height="{CELL_HEIGHT}" fill="{paper}" shape-rendering="crispEdges"/>'
    look = f'fill="{ink}"' + ' font-weight="bold"' * pen.bold + ' opacity=".6"' * pen.dim
    # Each phrase is placed and stretched by itself, so that any font keeps the columns.
    for phrase in re.finditer(r"[!-~]+(?: [!-~]+)*|─+|\S", text):
        left = MARGIN + (column + cells(text[: phrase.start()])) * CELL_WIDTH
        place = f'x="{left:.1f}" y="{top + 14}" textLength="{cells(phrase[0]) * CELL_WIDTH:.1f}"'
        yield f"<text {place} {look}>{html.escape(phrase[0])}</text>"


def svg(screen: str, columns: int, lines: int, theme: Theme) -> str:
    width, height = round(columns * CELL_WIDTH + 2 * MARGIN), lines * CELL_HEIGHT + 2 * MARGIN
    size = f'width="{width}" height="{height}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" font-family="{FONT}" font-size="14">',
        f'<rect {size} rx="8" fill="{theme.paper}"/>',
        *(shape for run in runs(screen) for shape in shapes(*run, theme)),
        "</svg>\n",
    ]
    return "\n".join(parts)


def capture() -> str:
    subprocess.run(["cargo", "build", "--quiet", "--example", "demo"], cwd=ROOT, check=True)
    with tempfile.TemporaryDirectory() as directory:

        def tmux(*arguments: str) -> str:
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{directory}/socket", *arguments]
            return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout

        tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(LINES), "NO_COLOR= cargo run -q --example demo -- top")
        try:
            while "waiting" not in (screen := tmux("capture-pane", "-p", "-e", "-N")):
                time.sleep(0.1)
            return screen
        finally:
            tmux("send-keys", "q")


if __name__ == "__main__":
    (ROOT / "docs/top.svg").write_text(svg(capture(), COLUMNS, LINES, DARK))
