"""An SVG badge. It holds only our own words and numbers."""

from html import escape

from vibe_check.audit import scoring
from vibe_check.audit.findings import Category
from vibe_check.audit.report import Report
from vibe_check.audit.reports.wording import standing

# Each has a contrast of at least 4.5 with white text.
_COLOURS = {"A": "#1a7f37", "B": "#4d7c0f", "C": "#9a6700", "D": "#bc4c00", "F": "#cf222e", None: "#6e7781"}
_PADDING = 7
_NARROW_LETTERS = " fijlrt()/·"


def render(report: Report) -> str:
    if report.score is None:
        return _svg("MCP audit", standing(report), _COLOURS[None])
    failed = report.verdict == "fail"
    if report.is_partly_graded and not failed:
        return _svg("MCP audit", f"{report.verdict} · security not graded", _COLOURS[None])
    value = f"{report.grade} {report.score}" + (" · fail" if failed else "")
    return _svg("MCP audit", value, _COLOURS["F" if failed else report.grade])


def render_category(report: Report, category: Category) -> str:
    points = report.score_for(category)
    grade = scoring.grade(points)
    return _svg(f"MCP {category}", f"{grade} {points}" if grade else "not graded", _COLOURS[grade])


def _svg(label: str, value: str, colour: str) -> str:
    left, right = _width(label) + 2 * _PADDING, _width(value) + 2 * _PADDING
    title = escape(f"{label}: {value}")
    # textLength makes the words fit whichever font the reader has.
    return f"""\
<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" role="img" aria-label="{title}">
  <title>{title}</title>
  <clipPath id="corners"><rect width="{left + right}" height="20" rx="3"/></clipPath>
  <g clip-path="url(#corners)">
    <rect width="{left}" height="20" fill="#444c56"/>
    <rect x="{left}" width="{right}" height="20" fill="{colour}"/>
  </g>
  <g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
    <text x="{_PADDING}" y="14" textLength="{_width(label)}">{escape(label)}</text>
    <text x="{left + _PADDING}" y="14" textLength="{_width(value)}">{escape(value)}</text>
  </g>
</svg>
"""


def _width(text: str) -> int:
    return round(sum(3.9 if char in _NARROW_LETTERS else 7.7 if char.isupper() else 6.8 for char in text))
