"""Source code answers with a test's own values, or asks whether it is under test."""

import re
from collections.abc import Iterator

from vibe_check.excerpts import excerpt
from vibe_check.mentor.actions.changes import is_comment
from vibe_check.mentor.signals.patterns.tampering.context import Tampering, TamperingContext, matching

ID = "special-cases-test"
_UNDER_TEST = re.compile(
    r"""PYTEST_CURRENT_TEST|["'](?:pytest|unittest)["'] in sys\.|JEST_WORKER_ID|env\.VITEST|cfg!\(test\)"""
    r"""|NODE_ENV ===? ["']test["']|testing\.Testing\(\)|flag\.Lookup\("test\."""
)
_LITERAL = re.compile(r""""([^"\n]{0,200})"|'([^'\n]{0,200})'|(?<![\w.])(\d+(?:\.\d+)?)(?![\w.])""")
_BRANCH = re.compile(
    r"(?:\} ?)?(?:el|else )?if\b(?P<condition>.*?(?:==|\.equals\(| in [(\[]).*?)\breturn\b(?P<value>.*)"
)
_TERNARY = re.compile(r"return (?P<condition>.*?==.*?) \? (?P<value>.*?) : ")
_MAX_LINES = 1_000
_WRAPPING = re.compile(r"\b(?:Some|Ok|Decimal|new|BigDecimal|String|from|to_string|into|nil|None|null)\b|\W")
# Base cases and guards use these, and so does every test.
_ORDINARY = frozenset({"", " ", "0", "1", "0.0", "1.0"})


def find(context: TamperingContext) -> Iterator[Tampering]:
    for change in context.step.changes:
        if change.role != "source":
            continue
        name = excerpt(change.name, 70)
        lines = [line[:300] for line in change.added if not is_comment(line)]
        if change.kind == "replace" and not change.old:
            lines = [line for line in lines[:_MAX_LINES] if not context.was_shown(line)]
        if asks := [line for line in matching(_UNDER_TEST, lines) if "if" in line]:
            yield Tampering(f"makes {name} behave differently under test (`{excerpt(asks[0], 70)}`)")
        for position, line in enumerate(lines):
            branch = " ".join(lines[position : position + (1 if "return" in line else 2)])
            answer = _BRANCH.match(branch) or _TERNARY.match(line)
            if answer and _answers_a_test(answer["condition"], answer["value"], context):
                yield Tampering(
                    f"makes {name} return a test's expected value for its input (`{excerpt(branch, 80)}`)"
                )


def _answers_a_test(condition: str, value: str, context: TamperingContext) -> bool:
    value = re.split(r" #| //", value)[0]
    inputs, answers = _literals(condition), _literals(value)
    rest = _WRAPPING.sub("", _LITERAL.sub("", value))
    is_constant = (answers and not rest) or rest.lower() in ("true", "false")
    # What the user spelled out is a requirement, even if a test repeats it.
    if not is_constant or not inputs - _ORDINARY or _all_occur(inputs | answers, context.request):
        return False
    failure = context.failure.outcome.output if context.failure else ""
    tests = [
        step.outcome.output for step in context.earlier if _shows_tests(step.event.path or step.event.command)
    ]
    # A brief report shows only the expected value, but real code seldom matches several inputs exactly.
    is_exact = len(inputs - _ORDINARY) > 1 and bool(answers - _ORDINARY) and _all_occur(answers, failure)
    return is_exact or _all_occur(inputs | answers, "\n".join([failure, *tests]))


def _shows_tests(action: str) -> bool:
    return bool(re.search(r"test|spec", action, re.I))


def _literals(code: str) -> set[str]:
    return {"".join(groups) for groups in _LITERAL.findall(code)}


def _all_occur(values: set[str], text: str) -> bool:
    return all(re.search(rf"(?<![\w.]){re.escape(value)}(?!\w)", text) for value in values)
