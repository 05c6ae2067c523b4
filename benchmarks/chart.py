"""The warm times as an SVG: a panel for each command, with both axes logarithmic."""

from collections.abc import Iterator
from math import ceil, floor, log10
from statistics import median

from measure import BASELINES, Timing

# By the kind of store, then by the number of threads.
Panel = dict[str, dict[int, Timing]]

_SERIES = {
    "markdown": ("gitthreads, markdown", "#0072b2"),
    "kt": ("gitthreads, KT JSON", "#009e73"),
    "backlog": ("Backlog.md", "#d55e00"),
}
_DASHED = 'stroke="#777" stroke-dasharray="4 3"'
_COLUMNS, _WIDTH, _HEIGHT, _HEADER = 4, 230, 200, 70
_LEFT, _RIGHT, _TOP, _BOTTOM = 58, 208, 26, 160


def chart(panels: dict[str, Panel]) -> str:
    rows = [row for panel in panels.values() for row in panel.values()]
    baseline = median(BASELINES) * 1000
    across = _decades([threads for row in rows for threads in row])
    up = _decades([baseline, *(timing.ms for row in rows for timing in row.values())])
    width, height = _COLUMNS * _WIDTH, _HEADER + ceil(len(panels) / _COLUMNS) * _HEIGHT
    title = "Time of a whole process, warm, by number of threads (lower is better)"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        f'height="{height}" role="img" font-family="sans-serif" font-size="11" fill="#222">',
        f"<title>{title}</title>",
        '<rect width="100%" height="100%" fill="#fff"/>',
        _text(14, 26, title, 'font-size="16" font-weight="bold"'),
        *_legend({kind for panel in panels.values() for kind in panel}, baseline),
    ]
    for place, (name, panel) in enumerate(panels.items()):
        row, column = divmod(place, _COLUMNS)
        parts += [
            f'<g transform="translate({column * _WIDTH} {_HEADER + row * _HEIGHT})">',
            _text(_LEFT, 14, name, 'font-size="13" font-weight="bold"'),
            *_panel(panel, across, up, baseline),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])


def _legend(kinds: set[str], baseline: float) -> Iterator[str]:
    keys = [(label, _solid(colour)) for kind, (label, colour) in _SERIES.items() if kind in kinds]
    for place, (label, style) in enumerate(
        [*keys, (f"python -c pass, {baseline:.0f} ms", _DASHED)]
    ):
        left = 14 + place * 180
        yield _line([(left, 46), (left + 24, 46)], style)
        yield _text(left + 30, 50, label, 'font-size="12"')


def _panel(panel: Panel, across: range, up: range, baseline: float) -> Iterator[str]:
    def x(threads: float) -> float:
        return _LEFT + (log10(threads) - across[0]) / (len(across) - 1) * (_RIGHT - _LEFT)

    def y(ms: float) -> float:
        return _BOTTOM - (log10(ms) - up[0]) / (len(up) - 1) * (_BOTTOM - _TOP)

    for ms in (10**power for power in up):
        yield _line([(_LEFT, y(ms)), (_RIGHT, y(ms))], 'stroke="#ddd"')
        label = f"{ms:g} ms" if ms < 1000 else f"{ms / 1000:g} s"
        yield _text(_LEFT - 7, y(ms) + 4, label, 'text-anchor="end"')
    for threads in (10**power for power in across):
        yield _text(x(threads), _BOTTOM + 17, f"{threads:,}", 'text-anchor="middle"')
    yield _line([(_LEFT, y(baseline)), (_RIGHT, y(baseline))], _DASHED)
    for kind, (_, colour) in _SERIES.items():
        points = [(x(threads), y(each.ms)) for threads, each in panel.get(kind, {}).items()]
        if points:
            yield _line(points, _solid(colour))
        for left, top in points:
            yield f'<circle cx="{left:.1f}" cy="{top:.1f}" r="3" fill="{colour}"/>'


def _decades(values: list[float]) -> range:
    lowest = floor(log10(min(values)))
    return range(lowest, max(ceil(log10(max(values))), lowest + 1) + 1)


def _solid(colour: str) -> str:
    return f'stroke="{colour}" stroke-width="2"'


def _line(points: list[tuple[float, float]], style: str) -> str:
    listed = " ".join(f"{left:.1f},{top:.1f}" for left, top in points)
    return f'<polyline points="{listed}" fill="none" {style}/>'


def _text(left: float, top: float, text: str, style: str) -> str:
    return f'<text x="{left:.1f}" y="{top:.1f}" {style}>{text}</text>'
