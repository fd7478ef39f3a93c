"""Draws the table of docs/performance.md as docs/performance.svg."""

import math
import re
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
ROW = re.compile(r"^\| `([\w-]+)` \|.*?\*\*([\d.]+)\*\*.*?\*\*([\d.]+)\*\*", re.MULTILINE)
TICKS = (1, 3, 10, 30, 100, 300)
SERIES = (("1 thread", "#2d6a4f"), ("2 threads", "#95d5b2"))
WIDTH, LEFT, TOP, ROW_HEIGHT, BAR_HEIGHT, DECADE = 760, 170, 56, 30, 11, 200


def position(ratio: float) -> int:
    return round(LEFT + DECADE * math.log10(ratio))


def text(x: int, y: int, words: object, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def bar(start: int, end: int, y: int, colour: str) -> str:
    size = f'width="{abs(end - start)}" height="{BAR_HEIGHT}"'
    return f'<rect x="{min(start, end)}" y="{y}" {size} fill="{colour}"/>'


def main() -> None:
    rows = ROW.findall((DOCS / "performance.md").read_text())
    bottom = TOP + ROW_HEIGHT * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 10}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(LEFT, 20, "Times faster than the fastest peer (logarithmic)"),
    ]
    for place, (name, colour) in enumerate(SERIES):
        x = WIDTH - 220 + 100 * place
        parts += [bar(x, x + 12, 10, colour), text(x + 16, 20, name)]
    for tick in TICKS:
        line = f'<path d="M{position(tick)} {TOP - 6}V{bottom}" stroke="#ddd"/>'
        parts += [line, text(position(tick), TOP - 12, tick, "middle")]
    for row, (workload, *ratios) in enumerate(rows):
        top = TOP + ROW_HEIGHT * row
        parts.append(text(LEFT - 10, top + 15, workload, "end"))
        for place, (ratio, (_, colour)) in enumerate(zip(ratios, SERIES, strict=True)):
            y, end = top + (BAR_HEIGHT + 1) * place, position(float(ratio))
            parts += [bar(LEFT, end, y, colour), text(max(LEFT, end) + 4, y + 10, ratio)]
    (DOCS / "performance.svg").write_text("\n".join([*parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
