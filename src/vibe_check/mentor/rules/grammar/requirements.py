"""Statements that something must come first: "run X before committing", "tests before refactoring"."""

from vibe_check.mentor.effects.model import Kind
from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.order import (
    MERGING_PULL_REQUEST,
    OPENING_PULL_REQUEST,
    Gate,
    Requirement,
    RunsFirst,
)
from vibe_check.mentor.rules.grammar.command_names import read_required
from vibe_check.mentor.rules.grammar.markup import is_span, reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import is_plain, pattern, read_list, split_list, whole, without

_ALL = r"(?:(?:the|all|a|your|full|entire|complete|whole|existing|relevant|unit|project's|local) )*"
_TESTS = rf"{_ALL}(?:tests?|test suite|specs)"
_JOBS = {
    _TESTS: Requirement("the tests", tools=r"tests?(?:$|[:_-])", kind=Kind.RUN_TESTS),
    rf"{_ALL}lint(?:ers?|ing|s)?(?: checks?)?": Requirement(
        "the linter", tools=r".*lint|ruff|flake8|clippy|rubocop|biome|vet|shellcheck|staticcheck|phpcs|credo"
    ),
    rf"{_ALL}(?:code )?format(?:ters?|ting)?(?: checks?)?": Requirement(
        "the formatter",
        tools=r".*(?:format|fmt|fumpt)|prettier|black|biome|rubocop|spotless|pint|php-cs-fixer",
    ),
    rf"{_ALL}(?:type[- ]?check(?:er|s|ing)?|typing|types)": Requirement(
        "the type check",
        tools=r"type[-:]?check|check[-:]types|types|(?:vue-)?tsc|mypy|(?:based)?pyright|ty$|build",
    ),
}
_GATES: dict[str, Gate] = {
    r"commit(?:s|t?ing)?|git commit|(?:mak|creat)(?:e|ing) (?:a |any )?commits?": Kind.COMMIT,
    r"push(?:es|ing)?|git push": Kind.PUSH,
    r"deploy(?:s|ing|ments?)?": Kind.DEPLOY,
    r"publish(?:ing)?": Kind.PUBLISH,
    r"(?:(?:open|creat|submit|mak|rais)(?:e|t?ing)? )?(?:a |any |your |the )?(?:prs?"
    r"|pull requests?)": OPENING_PULL_REQUEST,
    r"merg(?:e|ing)(?: (?:a |any )?(?:prs?|pull requests?))?": MERGING_PULL_REQUEST,
}
_BEFORE = "(?:before|prior to)"
_ENSURE = r"(?:make sure|ensure|verify|check|confirm)(?: that)?"
_PURPOSE = (
    r",? (?:(?:in order )?to (?:ensure|make sure|catch|verify|check|avoid|keep|fix|confirm|validate"
    r"|format)|and fix|and make sure|and ensure) .*"
)
_FROM_WHERE = r" (?:locally|first|(?:from|at|in) the (?:repo|repository|project) root)\b"
_FORMATTED = (
    r"(?:(?:all )?(?:code|files) (?:must|should) be (?:properly )?formatted|format (?:the |your "
    r"|all )?(?:code|files)"
    rf"|{_ENSURE} (?:the |all )?code is (?:properly )?formatted(?: correctly)?)"
    r"(?: (?:with|using|by running) (?P<tool>.+))?"
)
_REFACTORING = (
    r"(?:you |any |doing any |starting (?:a |to )?|a |every )?refactor(?:s|ing)?(?: anything| code)?"
)


def is_tests_first(statement: str) -> bool:
    first = (
        rf"(?:(?:run|write|add|have|prefer|write or run|write and run|ensure) )?{_TESTS}"
        r"(?: (?:must |should )?(?:pass|exist|run|be run|come))?(?: first)?"
    )
    forms = (
        rf"{first},? {_BEFORE}(?: and after)? {_REFACTORING}",
        rf"{_BEFORE} {_REFACTORING},? (?:always )?{first}",
        rf"{first},? then refactor",
        rf"(?:never|do not|don't|no) {_REFACTORING} (?:without|before|until) (?:first )?"
        rf"(?:running |writing |passing )?{_TESTS}(?: first| pass| have run)?",
    )
    return any(whole(form, statement) for form in forms)


def read_order(statement: str) -> tuple[list[Check], bool]:
    """A positive statement, without its "always"."""
    found = whole(
        rf"(?P<first>.+?),? {_BEFORE} (?P<gates>.+?)(?:{_PURPOSE}| by running \S+)?", statement
    ) or whole(
        rf"{_BEFORE} (?P<gates>.+?),? (?:always |please |you must |first )*"
        rf"(?P<first>(?:run|use|execute|{_ENSURE}) .+)",
        statement,
    )
    return required_before(found["first"], found["gates"]) if found else ([], False)


def required_before(first: str, gated: str) -> tuple[list[Check], bool]:
    gates, all_gates = read_list(gated, _gates)
    if not gates:
        return [], False
    first = _as_list(without(f"{_PURPOSE}|{_FROM_WHERE}", first))
    listed = whole(r"(?:run|running|use|execute|pass|passing) (.+)", first) or whole(
        rf"(?:{_ENSURE} )?(.+?) (?:(?:must|should|has to|have to|needs? to) )?"
        r"(?:all )?(?:pass(?:es)?|succeeds?|(?:be|are|is) (?:green|passing|clean)|be run"
        r"|ha(?:ve|s) (?:been run|passed))",
        first,
    )
    named = listed[1] if listed else first
    joints = {joint for joint, _ in split_list(named)}
    if joints & {"or", "and/or", "/"} or not (
        listed or whole(r"(?:test|lint|format|type-?check|and|,| )+", first)
    ):
        return [], False
    requirements, complete = read_list(named, _requirements)
    checks: list[Check] = [RunsFirst(requirement, gate) for gate in gates for requirement in requirements]
    return checks, complete and all_gates


def _as_list(first: str) -> str:
    """ "Tests must pass and lint/typing must be clean" is "tests and lint and typing must be clean"."""
    if formatted := whole(_FORMATTED, first):
        return "run the formatter" if not formatted["tool"] or is_plain(formatted["tool"]) else first
    first = without(r" (?:must|should) (?:pass|be clean|be green)(?=,| and )", first)
    return pattern(r"\b(lint|tests?|typing|typecheck|format)/(?=[a-z])").sub(r"\1 and ", first)


def _gates(item: str) -> list[Gate]:
    bare = without(
        r"^(?:you |every |each |any |a |all )+| (?:(?:your|any|the) )?(?:changes?|code|work|anything)$"
        r"| to (?:the )?(?:remote|repo|repository|git|github)$",
        reveal(item),
    )
    return [gate for source, gate in _GATES.items() if whole(source, bare)]


def _requirements(item: str) -> list[Requirement]:
    noun, examples = split_examples(without(r"^(?:then )?(?:run )?", item))
    if known := [requirement for source, requirement in _JOBS.items() if whole(source, noun)]:
        return known
    if named := whole(r"(.+) (?:with|using|via) (\S+)", noun):
        return _requirements(named[2]) if is_span(named[2]) and _requirements(named[1]) else []
    return [] if examples else [Requirement(str(command), command) for command in read_required(noun)]
