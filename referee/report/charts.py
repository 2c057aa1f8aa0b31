"""Curves as SVG. The style sheet gives the colours, and says which size and interval to show."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import leather  # type: ignore[import-untyped]
import numpy as np
from markupsafe import Markup
from msgspec import Struct

from referee.report import words
from referee.report.curves import Curve


class Trace(Struct):
    name: str
    player: int
    """The row in the standings, which also picks the colour."""
    curve: Curve


class _Size(NamedTuple):
    name: str
    width: int
    height: int
    letters: int
    """The most in a line's label."""


_SIZES = _Size("wide", 1040, 400, 18), _Size("narrow", 400, 340, 8)
_LETTER, _LINE = 7.5, 14
"""About the room that a label takes."""
_TRAILING_DIGITS = re.compile(r'(?<=\.[0-9])[0-9]+(?=")')


def chart(hands: Sequence[int], traces: Sequence[Trace], title: str) -> Markup:
    """One picture for wide screens and one for narrow, since text in SVG shrinks with it."""
    curves = [trace.curve for trace in traces]
    values = [0, *[v for curve in curves for v in (*curve.totals, *curve.lows, *curve.highs)]]
    low, high = min(values), max(*values, min(values) + 1)
    drawing = leather.Chart()
    drawing.set_x_scale(_Snug(0, max(hands[-1], 1), whole=True))
    drawing.set_y_scale(_Snug(low, high))
    drawing.add_x_axis(tick_formatter=_tick)
    drawing.add_y_axis(tick_formatter=_tick)
    shape = _Traces(hands, traces)
    drawing.add_series(leather.Series([(0, low), (hands[-1], high)]), shape)

    pictures = []
    for size in _SIZES:
        shape.letters = min(size.letters, max(len(trace.name) for trace in traces))
        # Leather leaves a twentieth of the width all round: the labels get more, and the rest less.
        width = size.width - shape.letters * _LETTER
        margin = width / 20
        sides = margin - 6, margin - 10, size.width - 2 * margin + 26, size.height + 20
        box = " ".join([f"{side:.0f}" for side in sides])
        attributes = {"class": size.name, "viewBox": box, "role": "img", "aria-label": title}
        picture = ET.Element("svg", attributes)
        picture.append(drawing.to_svg_group(width, size.height + 2 * margin))
        pictures.append(_TRAILING_DIGITS.sub("", ET.tostring(picture, encoding="unicode")))
    return Markup("".join(pictures))


def _tick(value: Decimal, *_: int) -> str:
    number = float(value)
    power = min(len(f"{abs(number):.0f}") - 1, 14) // 3
    return f"{number / 1000**power:g}{' kMGT'[power]}".strip().replace("-", words.MINUS)


class _Snug(leather.Linear):  # type: ignore[misc]
    """A scale that ends with the data, where leather's own goes on to the next tick."""

    def __init__(self, low: float, high: float, *, whole: bool = False) -> None:
        super().__init__(low, high)
        self._low, self._span, self._whole = low, high - low, whole

    def project(self, value: float, start: float, end: float) -> float:
        return start + (end - start) * (float(value) - self._low) / self._span

    def ticks(self) -> list[Decimal]:
        inside = filter(self.contains, super().ticks())
        return [tick for tick in inside if not (self._whole and tick % 1)]


class _Traces(leather.Shape):  # type: ignore[misc]
    """Lines, each with its interval as a band, and its name at its end in place of a legend."""

    def __init__(self, hands: Sequence[int], traces: Sequence[Trace]) -> None:
        self._hands, self._traces = hands, traces
        self.letters = 0

    def validate_series(self, series: Any) -> None:
        """The series only spans the axes."""

    def to_svg(
        self, width: float, height: float, x_scale: Any, y_scale: Any, *_: Any
    ) -> ET.Element:
        xs = [x_scale.project(hands, 0, width) for hands in self._hands]

        def ys(values: list[float]) -> list[float]:
            return [y_scale.project(value, height, 0) for value in values]

        def points(values: list[float]) -> list[str]:
            pairs = zip(xs[len(xs) - len(values) :], ys(values), strict=True)
            return [f"{x:.1f},{y:.1f}" for x, y in pairs]

        group = ET.Element("g")
        ends = ys([trace.curve.totals[-1] for trace in self._traces])
        for trace, end, y in zip(self._traces, ends, _spread(ends, height), strict=True):
            marks = {"class": f"trace c{trace.player % 8}", "data-player": str(trace.player)}
            drawn, curve = ET.SubElement(group, "g", marks), trace.curve
            if curve.lows:
                band = points(curve.highs) + points(curve.lows)[::-1]
                ET.SubElement(drawn, "polygon", points=" ".join(band))
            ET.SubElement(drawn, "polyline", points=" ".join(points(curve.totals)))
            ET.SubElement(drawn, "path", d=f"M{xs[-1]:.1f},{end:.1f}l8,{y - end:.1f}")
            label = ET.SubElement(drawn, "text", x=str(xs[-1] + 10), y=str(y + 4))
            label.text = words.clipped(trace.name, self.letters)
        group[:] = group[::-1]  # The leader's line lies on top.
        return group


def _spread(ends: list[float], height: float) -> Iterator[float]:
    """Heights for the labels, in the lines' order and near their ends, but not overlapping."""
    order = np.argsort(ends, kind="stable")
    offsets = _LINE * np.arange(len(ends))
    wished = np.array(ends)[order] - offsets
    pushed_down = np.maximum.accumulate(wished)
    pushed_up = np.minimum.accumulate(wished[::-1])[::-1]
    placed = ((pushed_down + pushed_up) / 2).clip(0, height - offsets[-1]) + offsets
    yield from placed[np.argsort(order)].tolist()
