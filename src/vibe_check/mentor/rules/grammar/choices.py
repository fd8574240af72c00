"""Statements that pick a tool: "use X, not Y", "prefer X over Y", "always use X"."""

from dataclasses import dataclass

from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.commands import CommandPattern, Runs
from vibe_check.mentor.rules.grammar.acts import PACKAGE_WORK, read_tools
from vibe_check.mentor.rules.grammar.code_names import read_constructs
from vibe_check.mentor.rules.grammar.command_names import PACKAGE_MANAGERS, is_program, read_commands
from vibe_check.mentor.rules.grammar.markup import reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import is_plain, spans, split_list, whole, without
from vibe_check.mentor.rules.model import Force

_USE = (
    r"(?:(?:we|you|this (?:project|repo|repository)) )?(?:must |should )?(?:always |only |exclusively )?"
    r"(?P<verb>uses?|run|prefer|favou?r|stick (?:to|with))(?: using| to use| only)?"
)
_CHANGES_PACKAGES = ("install", "add", "remove", "uninstall", "ci", "update")


@dataclass(frozen=True, slots=True)
class ToolChoice:
    force: Force
    checks: tuple[Check, ...]
    rejected: str = ""
    is_complete: bool = True


def read_choice(statement: str) -> ToolChoice | None:
    found = whole(
        rf"(?:{_USE} )?(?P<chosen>.+?),? (?:(?:and |but )?(?:not|never)(?: use)?|instead of"
        r"|rather than|in place of|(?P<weak>over|to(?= \S+$))) (?P<rejected>.+)",
        statement,
    ) or whole(rf"(?P<weak>)instead of (?:using )?(?P<rejected>.+?),? {_USE} (?P<chosen>.+)", statement)
    if found is None:
        return _sole_manager(statement)
    verb = (found["verb"] or "").lower()
    is_preference = verb.startswith(("prefer", "favo"))
    chosen = without(rf"{PACKAGE_WORK}| (?:only|exclusively)$", found["chosen"])
    if (found["weak"] == "to" and not is_preference) or not (verb or is_program(chosen)):
        return None
    if not (is_plain(chosen) or read_commands(chosen, is_run=True)):
        return None
    rejected = without(r"^(?:using|running|calling) | (?:directly|instead)$", found["rejected"])
    # Beside a program, "python" and "find" are programs too. In "use Go, not Python" neither is.
    is_tool = bool(read_commands(chosen, is_run=False)) or reveal(chosen)[:6] == reveal(rejected)[:6]
    is_run = verb == "run" or (is_tool and all(is_program(item) for _, item in split_list(rejected)))
    checks, complete = read_tools(rejected, is_run=is_run)
    if not checks and verb != "run":
        checks, complete = read_constructs(rejected)
    return ToolChoice("reflect" if is_preference else "block", tuple(checks), rejected, complete)


def recommended(statement: str) -> list[CommandPattern]:
    """The commands that a statement tells the agent to use."""
    found = whole(
        rf"(?:instead,? )?(?:{_USE}|go through) (?P<chosen>.+?)"
        r"(?:,? (?:(?:and |but )?(?:not|never)|instead|rather than|over|for|to|when|if)\b.*)?",
        statement,
    ) or whole(r"(?P<chosen>\S+),? not .+|instead of .+ use (?P<last>.+)", statement)
    if found is None:
        return []
    chosen = split_examples(found["chosen"] or found["last"])[0]
    items = spans(chosen) or [item for _, item in split_list(chosen)]
    return [command for item in items for command in read_commands(item, is_run=True)]


def _sole_manager(statement: str) -> ToolChoice | None:
    """A project has one package manager, so choosing one rules out installing with its rivals."""
    found = whole(
        rf"{_USE} (?P<chosen>\S+)(?: only| exclusively)?|(?P<alone>\S+) only",
        without(PACKAGE_WORK, statement),
    )
    chosen = reveal(found["chosen"] or found["alone"]).lower() if found else ""
    family = next((family for family in PACKAGE_MANAGERS if chosen in family), None)
    if (
        found is None
        or family is None
        or chosen in ("pip", "conda")
        or (found["verb"] or "").lower() == "run"
    ):
        return None
    rivals = [rival for rival in family if rival not in (chosen, "conda")]
    forbidden = tuple(
        CommandPattern((rival, subcommand)) for rival in rivals for subcommand in _CHANGES_PACKAGES
    )
    check = Runs(forbidden, label=f"installing packages with {', '.join(rivals[:-1])} or {rivals[-1]}")
    is_firm = whole(r".*\b(?:only|exclusively|must|always)\b.*", statement) and not whole(
        r".*prefer.*", statement
    )
    return ToolChoice("block" if is_firm else "reflect", (check,))
