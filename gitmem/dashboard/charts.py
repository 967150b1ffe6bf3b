"""Geometry for the drawings. Templates turn it into SVG."""

import math
from collections.abc import Sequence
from typing import NamedTuple


class Axis(NamedTuple):
    ticks: list[float]

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value / 2 - self.ticks[0] / 2) / (self.ticks[-1] / 2 - self.ticks[0] / 2)

    @property
    def origin(self) -> float:
        """What the labels count from. Large values that lie close together would all read the same."""
        return self.ticks[0] if len(set(map(_short, self.ticks))) < len(self.ticks) else 0

    def label(self, value: float) -> str:
        return f"+{value - self.origin:,.4g}" if self.origin else _short(value)


def _short(value: float) -> str:
    return f"{value:,.0f}" if value == round(value) and abs(value) < 1e8 else f"{value:.6g}"


def axis(values: Sequence[float], *, whole: bool = False) -> Axis:
    """About four round steps that cover the values."""
    low, high = (max(-1e300, min(1e300, float(edge(values)))) for edge in (min, max))
    if high - low <= max(abs(high) * 1e-13, 1e-300):
        margin = abs(high) / 10 if abs(high) > 1e-200 else 1
        low, high = low - margin, high + margin
    rough = max((high - low) / 4, whole)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    return Axis([count * step for count in range(math.floor(low / step), math.ceil(high / step) + 1)])
