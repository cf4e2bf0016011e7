"""A drawing surface that merges shapes of one style into one path, since the PDF pays per node."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from markupsafe import Markup, escape

from featureaudit.report.charts.lettering import SIZE, fit, measure
from featureaudit.report.text import printable

NARROW, WIDE = 420, 800
# Colours are attributes, which every renderer reads; the page's dark mode selects on them.
INK, MUTED, RULE, GREY, PAPER = "#1d2733", "#5a6675", "#e0e4e9", "#b4bdc8", "#fff"
PALETTE = ("#1f6fb2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")  # After Okabe and Ito.
ALERT = "#b93815"

Point = tuple[float, float]


def colour(place: int) -> str:
    return PALETTE[place] if place < len(PALETTE) else (GREY, MUTED, INK)[place % 3]


class Canvas:
    """The grid is painted first, then each style in the order of its first use, then the text."""

    def __init__(self, width: float) -> None:
        self.width = width
        self.height = 0.0
        self._paths: defaultdict[str, list[str]] = defaultdict(list)
        self._texts: defaultdict[str, list[str]] = defaultdict(list)

    def box(self, fill: str, corner: Point, opposite: Point, opacity: float = 1) -> None:
        (x, y), (x2, y2) = corner, opposite
        left, top, right, bottom = min(x, x2), min(y, y2), max(x, x2), max(y, y2)
        outline = f"M{_n(left)} {_n(top)}H{_n(right)}V{_n(bottom)}H{_n(left)}z"
        self._paths[_fill(fill, opacity)].append(outline)

    def area(self, fill: str, points: Iterable[Point], opacity: float) -> None:
        self._paths[_fill(fill, opacity)].append(f"{_through(points)}z")

    def line(
        self, stroke: str, points: Iterable[Point], width: float = 1, dashed: bool = False
    ) -> None:
        style = f'fill="none" stroke="{stroke}" stroke-width="{width}" stroke-linejoin="round"'
        self._paths[style + ' stroke-dasharray="4 3"' * dashed].append(_through(points))

    def dot(self, stroke: str, at: Point, size: float = 6, opacity: float = 1) -> None:
        style = f'stroke="{stroke}" stroke-width="{size}" stroke-linecap="round"'
        style += f' stroke-opacity="{opacity}"' if opacity < 1 else ""
        self._paths[style].append(f"M{_n(at[0])} {_n(at[1])}h.1")

    def text(
        self, words: str, at: Point, anchor: str = "start", fill: str = MUTED, slanted: bool = False
    ) -> None:
        """`at` is on the text's middle line."""
        if not words.strip():
            return
        x, y = _n(at[0]), _n(at[1] + SIZE / 3)
        turn = f' transform="rotate(-50 {x} {y})"' if slanted else ""
        element = f'<text x="{x}" y="{y}"{turn}>{escape(printable(words))}</text>'
        self._texts[f'fill="{fill}" text-anchor="{anchor}"'].append(element)

    def lines(self, lines: Sequence[str], at: Point, anchor: str, fill: str = INK) -> None:
        """Several lines, centred on `at` from top to bottom."""
        for place, words in enumerate(lines):
            self.text(words, (at[0], at[1] + (place - (len(lines) - 1) / 2) * SIZE), anchor, fill)

    def paragraph(self, words: str, most_lines: int = 2, fill: str = MUTED) -> None:
        """Add text across the canvas, below what is there."""
        for line in fit(words, self.width, most_lines) if words else ():
            self.text(line, (0, self.height + 7), fill=fill)
            self.height += 15

    def legend(self, entries: Sequence[tuple[str, str]]) -> None:
        """Add (name, colour) keys below what is there."""
        x = 0.0
        for name, fill in entries:
            (name,) = fit(name, self.width - 16)
            if x and x + 14 + measure(name) > self.width:
                x, self.height = 0, self.height + 16
            self.box(fill, (x, self.height + 3), (x + 9, self.height + 12))
            self.text(name, (x + 13, self.height + 7.5), fill=INK)
            x += 26 + measure(name)
        self.height += 19 if entries else 0

    @property
    def content(self) -> Markup:
        grid_first = sorted(self._paths.items(), key=lambda path: RULE not in path[0])
        paths = (f'<path {style} d="{"".join(d)}"/>' for style, d in grid_first)
        texts = "".join(f"<g {style}>{''.join(t)}</g>" for style, t in self._texts.items())
        font = f'font-family="Audit Sans,Arial,sans-serif" font-size="{SIZE}"'
        return Markup("".join(paths) + (f"<g {font}>{texts}</g>" if texts else ""))

    def svg(self, description: str = "") -> Markup:
        role = Markup('role="img" aria-label="{}"').format(printable(description))
        return Markup('<svg viewBox="0 0 {} {}" {}>{}</svg>').format(
            _n(self.width),
            _n(self.height),
            role if description else Markup('aria-hidden="true"'),
            self.content,
        )


def _n(coordinate: float) -> str:
    return f"{coordinate:.1f}".removesuffix(".0")


def _through(points: Iterable[Point]) -> str:
    return "M" + " ".join(f"{_n(x)} {_n(y)}" for x, y in points)


def _fill(fill: str, opacity: float) -> str:
    return f'fill="{fill}"' + (f' fill-opacity="{opacity:.2f}"' if opacity < 1 else "")
