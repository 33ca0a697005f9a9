"""Charts as inline SVG. Colours come from the style sheet, so they follow light and dark."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from markupsafe import Markup

_WIDTH, _HEIGHT = 420, 190
_TOP, _RIGHT, _BOTTOM = 12, 14, 26
_DIGIT_WIDTH = 7.5


@dataclass(frozen=True, slots=True)
class Point:
    time: float
    value: float
    label: str
    href: str


@dataclass(frozen=True, slots=True)
class Scale:
    low: float
    high: float
    start: float
    end: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return round(self.start + share * (self.end - self.start), 1)


def round_ticks(low: float, high: float) -> list[float]:
    """A few evenly spaced, round numbers that reach past both ends."""
    span = max(high - low, abs(high) * 1e-9) if high - low > 1e-12 else abs(high) / 10 + 1
    power = 10.0 ** math.floor(math.log10(span / 4))
    step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= span / 4)
    first = math.floor(low / step)
    return [number * step for number in range(first, max(math.ceil(high / step), first + 1) + 1)]


def line_chart(points: Sequence[Point], title: str) -> Markup:
    """Points in order of time. Each is a link, with its label as a tooltip."""
    ticks = round_ticks(min(point.value for point in points), max(point.value for point in points))
    decimals = max(0, -math.floor(math.log10(ticks[1] - ticks[0]) + 1e-6))
    labels = [f"{tick:,.{decimals}f}" if abs(tick) < 1e15 else f"{tick:.4g}" for tick in ticks]
    left = max(map(len, labels)) * _DIGIT_WIDTH + 12
    x = Scale(points[0].time, points[-1].time, left + 6, _WIDTH - _RIGHT)
    y = Scale(ticks[0], ticks[-1], _HEIGHT - _BOTTOM, _TOP)
    parts = [
        Markup(
            '<path class="grid" d="M{0} {1}H{2}"/><text x="{3}" y="{1}" dy="4" text-anchor="end">{4}</text>'
        ).format(left, y(tick), _WIDTH, left - 8, label)
        for tick, label in zip(ticks, labels, strict=True)
    ]
    form = "%Y-%m-%d" if x.high - x.low > 3 * 86400 else "%Y-%m-%d %H:%M"
    parts += [
        Markup('<text x="{}" y="{}" text-anchor="{}">{}</text>').format(
            at, _HEIGHT - 5, anchor, datetime.fromtimestamp(moment, UTC).strftime(form)
        )
        for moment, at, anchor in ((x.low, left, "start"), (x.high, _WIDTH, "end"))
    ]
    line = " ".join(f"{x(point.time)},{y(point.value)}" for point in points)
    parts.append(Markup('<polyline class="line" points="{}"/>').format(line))
    parts += [
        Markup(
            '<a href="{}" tabindex="-1"><circle cx="{}" cy="{}" r="4"><title>{}</title></circle></a>'
        ).format(point.href, x(point.time), y(point.value), point.label)
        for point in points
    ]
    return Markup('<svg class="chart" viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>').format(
        _WIDTH, _HEIGHT, title, Markup().join(parts)
    )
