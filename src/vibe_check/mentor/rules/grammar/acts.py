"""What a rule forbids or asks about: from one verb and its object to checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from vibe_check.mentor.rules.checks import Check
from vibe_check.mentor.rules.checks.commands import CommandPattern, Runs
from vibe_check.mentor.rules.checks.content import Library
from vibe_check.mentor.rules.checks.files import Files, Handling
from vibe_check.mentor.rules.checks.places import PROJECT
from vibe_check.mentor.rules.grammar import code_names, git_acts, outside_acts, secret_acts
from vibe_check.mentor.rules.grammar.command_names import PACKAGE_MANAGERS, read_commands
from vibe_check.mentor.rules.grammar.file_names import read_exception, read_places
from vibe_check.mentor.rules.grammar.markup import reveal, split_examples
from vibe_check.mentor.rules.grammar.phrases import read_list, split_list, whole, without

_BY_HAND = r"\b(?:directly|manually|by hand)\b"
_HANDLINGS: dict[Handling, str] = {
    "touch": r"touch|mess with|(?:make|do) (?:any )?(?:changes?|edits?|modifications?) (?:to|in|inside|under)"
    r"|write (?:anything )?(?:to|in|into|inside|under)|work (?:in|on)",
    "edit": r"edit|modify|change|alter|update|overwrite|rewrite|hand-edit|weaken",
    "delete": r"delete|remove|erase|wipe",
    "move": r"move|rename",
    "create": r"create|add|put|place|write|save",
    "read": r"read|open|view|look at|look in|print|access",
}
_ANY_FILE = r"(?:any |a |the )?(?:existing |new )?(?:files?|anything|director(?:y|ies)|folders?)"
_LIBRARIES = (
    "requests|httpx|aiohttp|urllib3|unittest|pandas|numpy|polars|pydantic|sqlalchemy|flask|django"
    "|fastapi|pickle"
    "|axios|lodash|underscore|moment|dayjs|date-fns|jquery|redux|mobx|zustand|express|enzyme"
    "|styled-components"
    "|bootstrap|tailwindcss|node-fetch|tensorflow|torch|argparse|mongoose|sequelize|typeorm|react|vue"
)
PACKAGE_WORK = (
    r" (?:for|to) (?:(?:all|any|python|js|node|add|adding|install|installing|manage|managing|or|and|new) )*"
    r"(?:package management|dependency management|packages?|dependenc(?:y|ies)|deps|installs|anything"
    r"|everything)"
    r"(?: management| installation| operations)?$| as (?:the|a|your) package manager$"
)


@dataclass(frozen=True, slots=True)
class RuleAct:
    checks: tuple[Check, ...] = ()
    is_complete: bool = False
    """False if an item of its list was not understood."""


def read_act(phrase: str) -> RuleAct:
    """`phrase` begins with a verb in its base form."""
    plain = without(_BY_HAND, phrase)
    # "Never add dependencies by hand" is about how, which only some checks can tell.
    readers: list[Callable[[str], tuple[list[Check], bool]]] = [
        _files,
        _commands,
        git_acts.on_branch,
        code_names.read,
    ]
    if plain == phrase:
        readers = [git_acts.read, secret_acts.read, outside_acts.read, *readers]
    elif whole(rf"(?:{_HANDLINGS['read']}) .+", plain):
        return RuleAct()  # "Don't read `.env` directly" is about the code that is written.
    for read in readers:
        checks, complete = read(plain)
        if checks:
            if plain != phrase:
                checks = [
                    replace(check, typed_only=True) if isinstance(check, Runs) else check for check in checks
                ]
            return RuleAct(tuple(checks), complete)
    return RuleAct()


def read_tools(text: str, *, is_run: bool = False) -> tuple[list[Check], bool]:
    """Programs and libraries, as objects of "use" or "run"."""
    narrowed = without(PACKAGE_WORK, text)
    noun, examples = split_examples(narrowed)
    if examples and whole(r"(?:\w+ ){0,3}(?:commands?|tools?|package managers?|operations?|scripts?)", noun):
        listed = [check for _, item in split_list(examples) for check in _tool(item, is_run=is_run)]
        return _merged(listed), False
    checks, complete = read_list(noun, lambda item: _tool(item, is_run=is_run))
    # In "git or svn hooks", the last word belongs to both.
    if not complete and "`" not in noun and len(list(split_list(noun))[-1][1].split()) > 1:
        return [], False
    managers = {name for family in PACKAGE_MANAGERS for name in family}
    programs = {named.words[0] for check in checks if isinstance(check, Runs) for named in check.forbidden}
    return ([], False) if narrowed != text and not programs <= managers else (_merged(checks), complete)


def _tool(item: str, *, is_run: bool) -> list[Check]:
    if whole(r"(?:git )?force[- ]push(?:es|ing)?", item):
        return git_acts.read("force-push")[0]
    if commands := read_commands(item, is_run=is_run):
        return [Runs(tuple(commands))]
    library = whole(rf"(?:the )?({_LIBRARIES})(?:\.js)?(?: library| package| module)?", reveal(item))
    return [Library((library[1].lower(),))] if library and not is_run else []


def _merged(checks: list[Check]) -> list[Check]:
    commands: list[CommandPattern] = [
        named for check in checks if isinstance(check, Runs) for named in check.forbidden
    ]
    others = [check for check in checks if not isinstance(check, Runs)]
    return [Runs(tuple(commands)), *others] if commands else others


def _commands(phrase: str) -> tuple[list[Check], bool]:
    if found := whole(
        r"(?:(?:run|execute|install) (?:anything|commands|any commands?|packages) (?:with|using|via)) (.+)",
        phrase,
    ):
        is_install = phrase.startswith("install")
        return read_tools(f"{found[1]} for packages") if is_install else read_tools(found[1])
    if found := whole(
        r"(run|execute|invoke|call|issue|use|pass|do|perform|import|add|install|introduce) (.+)", phrase
    ):
        checks, complete = read_tools(found[2], is_run=found[1] in ("run", "execute"))
        if found[1] in ("import", "add", "install", "introduce"):
            return [check for check in checks if isinstance(check, Library)], complete
        return checks, complete
    # The command may be its own verb: "never `git push`", "never rm -rf".
    return read_tools(phrase) if not whole(rf"(?:{_LIBRARIES})\b.*", phrase) else ([], False)


def _files(phrase: str) -> tuple[list[Check], bool]:
    for handling, verbs in _HANDLINGS.items():
        if found := whole(rf"(?:{verbs}) (.+)", phrase):
            if phrase.startswith("write") and handling == "create" and " outside " in phrase:
                handling = "touch"
            checks, complete = _handled(handling, found[1], verb=phrase.split()[0])
            if checks:
                return checks, complete
    return [], False


def _handled(handling: Handling, text: str, verb: str) -> tuple[list[Check], bool]:
    if outside := whole(
        rf"(?:(?:{_ANY_FILE}|code) )?(?:outside(?: of)?|other than|except(?: for)?|but) (.+)", text
    ):
        allowed, complete = read_places(outside[1])
        return ([Files(handling, spared=tuple(allowed))] if allowed and complete else []), True
    named, spared = read_exception(text)
    if spared is None:
        return [], False
    if whole(rf"{_ANY_FILE}(?:(?: or| and|,) {_ANY_FILE})*|(?:any |the )?code", named):
        is_meant = (
            handling != "read" and not named.endswith("code") and verb not in ("add", "put", "place", "save")
        )
        is_meant &= not (named == "anything" and verb in ("write", "create", "change", "update"))
        return ([Files(handling, spared=spared)] if is_meant else []), True
    places, complete = read_places(named, by_examples=handling != "create")
    if PROJECT in places:
        return [], False
    if handling == "edit":
        places = [
            replace(place, existing_only=True) if place.label == "migrations" else place for place in places
        ]
    return ([Files(handling, tuple(dict.fromkeys(places)), spared)] if places else []), complete
