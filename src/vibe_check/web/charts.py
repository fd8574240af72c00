"""Where the marks of a chart go. Coordinates are percentages, so that it fits any width."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby

from vibe_check.store.browsing import RiskReading
from vibe_check.store.recurrences import DAY_SECONDS

_MAX_TICKS = 7
_TICK_GAPS = (1, 2, 5, 10, 20, 50, 100, 200, 500)


@dataclass(frozen=True, slots=True)
class Point:
    x: float
    y: float
    step: int
    reading: RiskReading


@dataclass(frozen=True, slots=True)
class RiskChart:
    points: Sequence[Point]
    ticks: Mapping[int, float]
    """The x of some steps."""
    unit: str

    @property
    def line(self) -> str:
        return " ".join(["0,100" if self.points[0].step == 1 else "", *(f"{p.x},{p.y}" for p in self.points)])

    @property
    def area(self) -> str:
        return f"{self.line} {self.points[-1].x},100 0,100"

    @property
    def marks(self) -> list[Point]:
        return [point for point in self.points if point.reading.decision != "proceed"]

    @property
    def peak(self) -> Point:
        return max(self.points, key=lambda point: point.reading.risk)


@dataclass(frozen=True, slots=True)
class Bar:
    x: float
    width: float
    height: float
    label: str
    count: int


def risk_chart(readings: Sequence[RiskReading]) -> RiskChart | None:
    """Events that share a step, such as a held action and the next try, are spread across it."""
    if not readings:
        return None
    has_steps = any(reading.step is not None for reading in readings)
    steps = _steps(readings) if has_steps else range(1, len(readings) + 1)
    first, span = steps[0] - 1, max(steps) - steps[0] + 1
    points = []
    for step, group in groupby(zip(steps, readings, strict=True), key=lambda pair: pair[0]):
        within = [reading for _, reading in group]
        for position, reading in enumerate(within, 1):
            x = (step - 1 + position / len(within) - first) / span
            points.append(Point(round(100 * x, 2), round(100 * (1 - reading.risk), 1), step, reading))
    gap = next((gap for gap in _TICK_GAPS if span / gap <= _MAX_TICKS), span)
    ticked = range(first + gap - first % gap, first + span + 1, gap)
    ticks = {step: round(100 * (step - first) / span, 2) for step in ticked}
    return RiskChart(points, ticks, "step" if has_steps else "plan check")


def daily_bars(counts: Mapping[int, int]) -> list[Bar]:
    slot, highest = 100 / len(counts), max(*counts.values(), 1)
    bars = []
    for position, (day, count) in enumerate(counts.items()):
        date = datetime.fromtimestamp(day * DAY_SECONDS, UTC)
        x, height = round((position + 0.15) * slot, 2), round(100 * count / highest, 1)
        bars.append(Bar(x, round(0.7 * slot, 2), height, f"{date.day} {date:%b}", count))
    return bars


def _steps(readings: Sequence[RiskReading]) -> list[int]:
    """What is not an action, such as a plan check, stands with the step before it."""
    steps = [next(reading.step for reading in readings if reading.step is not None) or 1]
    for reading in readings:
        steps.append(max(steps[-1], reading.step or 0))
    return steps[1:]
